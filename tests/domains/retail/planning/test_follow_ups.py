import pytest

from assistant.agent.state import overwriting
from tests.domains.retail.planning.conftest import measure

IN_YORK = "how many wooden trains in York"
FEW_IN_BATH = "which products have fewer than 5 units in Bath"
TOP = "top 3 sellers last month"


@pytest.mark.parametrize(
    ("messages", "name", "include"),
    [
        ([IN_YORK, "那口琴呢"], "on_hand", {"product": ["T33"], "location": ["YRK"]}),
        ([IN_YORK, "and the West?"], "on_hand", {"product": ["T20"], "region": ["West"]}),
        ([IN_YORK, "I meant Bath, not York"], "on_hand", {"product": ["T20"], "location": ["BAT"]}),
        ([IN_YORK, "and across the whole chain?"], "on_hand", {"product": ["T20"]}),
        ([IN_YORK, "上个月卖了多少"], "units", {"product": ["T20"], "location": ["YRK"]}),
        ([IN_YORK, "how many harmonicas do we have"], "on_hand", {"product": ["T33"]}),
        ([IN_YORK, "total revenue last month"], "revenue", None),
        (
            [IN_YORK, "thanks", "what about Bath"],
            "on_hand",
            {"product": ["T20"], "location": ["BAT"]},
        ),
        ([TOP, "how many of the second one do we have"], "on_hand", {"product": ["T22"]}),
        ([TOP, "它们库存多少"], "on_hand", {"product": ["T30", "T22", "T20"]}),
        (["poster paint 1L stock", "and the 3L?"], "on_hand", {"product": ["T11"]}),
        (
            ["my store is Bath", "how many harmonicas do we have here"],
            "on_hand",
            {"product": ["T33"], "location": ["BAT"]},
        ),
        (
            ["we call the harmonica tin sandwich", "tin sandwich stock"],
            "on_hand",
            {"product": ["T33"]},
        ),
    ],
)
def test_a_follow_up_keeps_what_it_should_and_no_more(chat, messages, name, include):
    (step,) = chat(*messages)
    assert (step["figures"], step.get("include")) == ([measure(name)], include)


def test_the_period_before_is_a_new_period_unless_it_is_compared(chat):
    (moved,) = chat("revenue last month", "and the month before?")
    (compared,) = chat("revenue last month", "compared with the month before?")
    assert (moved["period"]["start"], moved["figures"]) == ("2031-01-01", [measure("revenue")])
    assert compared["period"]["start"] == "2031-02-01"
    assert compared["figures"] == [{"kind": "change", "of": measure("revenue")}]


def test_they_are_the_supplier_and_not_its_one_product(chat):
    (step,) = chat("who supplies the wooden train", "what is their on-time rate")
    assert step["include"] == {"supplier": ["Kestrel Toys"]}


def test_it_after_a_list_is_asked_about(chat):
    assert chat("what is running low", "how many of it are in the warehouse") == []
    assert chat.reply.status == "clarify"


@pytest.mark.parametrize(
    "message", ["back to the first product, how many in Bath", "最开始问的那个商品在巴斯还有多少"]
)
def test_the_first_product_comes_from_the_summary(chat, message):
    chat(IN_YORK, *["harmonica stock", "revenue last month"] * 6)
    assert chat(message)[0]["include"] == {"product": ["T20"], "location": ["BAT"]}


def test_with_the_summary_emptied_the_first_product_is_asked_about(chat):
    chat(IN_YORK, *["harmonica stock", "revenue last month"] * 3)
    chat.runner.graph.update_state(
        {"configurable": {"thread_id": chat.thread}}, overwriting(summary_messages=[])
    )
    assert chat("back to the first product, how many in Bath") == []


def test_a_follow_up_to_a_missed_message_does_not_go_back_to_the_subject_before(chat):
    assert chat(IN_YORK, "how many kites in York", "how many of them are reserved") == []
    assert chat.reply.status == "clarify"
    assert chat("harmonica")[0]["include"]["product"] == ["T33"]


def test_there_is_the_last_place_named(chat):
    (step,) = chat(IN_YORK, "what is the price of the harmonica", "how many do we have over there")
    assert step["include"] == {"product": ["T33"], "location": ["YRK"]}


def test_a_term_that_is_taken_back_is_not_asked_for(chat):
    (step,) = chat("revenue last month", "units rather than revenue")
    assert step["figures"] == [measure("units")]


def test_leaving_out_the_reserved_does_not_leave_out_the_store(chat):
    (step,) = chat("口琴约克去掉预留后有几个")
    assert (step["figures"], step["include"]["location"]) == ([measure("available")], ["YRK"])


def test_a_breakdown_is_not_taken_for_a_no(chat):
    assert chat("上个月销售额", "按类别分")[0]["by"] == ["category"]


@pytest.mark.parametrize(
    "message", ["now the whole chain rather than York", "不要只看约克，所有店加起来"]
)
def test_widening_from_a_store_does_not_leave_it_out(chat, message):
    (step,) = chat("how many wooden trains did York sell last month", message)
    assert "location" not in step["include"] and "exclude" not in step


@pytest.mark.parametrize(
    ("messages", "rows"),
    [
        (["which store had the highest revenue last month", "and the lowest?"], [["Bath", 996]]),
        (["上个月哪家店销售额最高", "最低的呢"], [["巴斯", 996]]),
    ],
)
def test_a_ranking_is_flipped(chat, messages, rows):
    chat(*messages)
    assert chat.rows == rows


@pytest.mark.parametrize(
    ("messages", "rows"),
    [
        ([FEW_IN_BATH, "and in York?"], [["Stock Car", 3]]),
        ([FEW_IN_BATH, "only the Games ones"], [["Harmonica", 4]]),
        (["巴斯哪些商品库存不到五个", "约克呢"], [["改装赛车", 3]]),
        (["巴斯哪些商品库存不到五个", "只看游戏类"], [["儿童口琴", 4]]),
    ],
)
def test_a_list_keeps_its_test_under_another_filter(chat, messages, rows):
    chat(*messages)
    assert chat.rows == rows


@pytest.mark.parametrize(
    "messages",
    [
        ["top 2 products by units sold last month", "and their total?"],
        ["上个月销量前两名的商品", "加起来一共多少"],
    ],
)
def test_a_total_is_of_the_rows_that_were_shown(chat, messages):
    chat(*messages)
    assert chat.figure == 99 + 75


@pytest.mark.parametrize(
    "messages",
    [
        ["Games revenue in York last month", "now for all categories"],
        ["上个月约克游戏类的销售额", "不限类别呢"],
    ],
)
def test_one_filter_is_dropped_and_the_others_stay(chat, messages):
    (step,) = chat(*messages)
    assert (step["include"], chat.figure) == ({"location": ["YRK"]}, 1122)
