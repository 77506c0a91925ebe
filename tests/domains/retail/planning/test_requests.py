import pytest

from assistant.engine.core.algebra import Change, Compare, MeasureOf, Query, Rank
from tests.domains.retail.planning.conftest import measure, query

FEBRUARY = {"start": "2031-02-01", "end": "2031-02-28"}
JANUARY = {"start": "2031-01-01", "end": "2031-01-31"}
HARMONICA = {"product": ["T33"]}
UNITS, REVENUE, ON_HAND = (MeasureOf(name=name) for name in ("units", "revenue", "on_hand"))


@pytest.mark.parametrize(
    ("wordings", "expected"),
    [
        (
            "harmonica stock except Bath and York|除了巴斯和约克，口琴库存多少|"
            "巴斯和约克不算，口琴还有多少",
            query("on_hand", include=HARMONICA, exclude={"location": ["BAT", "YRK"]}),
        ),
        (
            "harmonica stock in the warehouse|仓库里口琴还有多少",
            query("on_hand", include={**HARMONICA, "location": ["ON"]}),
        ),
        (
            "harmonica stock by store|口琴各门店库存",
            query("on_hand", by=["location"], include={**HARMONICA, "kind": ["store"]}),
        ),
        (
            "harmonica stock by store, including the warehouse|口琴各门店库存，包括仓库",
            query("on_hand", by=["location"], include=HARMONICA),
        ),
        ("口琴去掉预留的还有多少可以卖", query("available", include=HARMONICA)),
        (
            "3 worst sellers last month|上个月销量最差的三个商品",
            query(
                "units",
                by=["product"],
                period=FEBRUARY,
                rank=Rank(figure=UNITS, direction="least", n=3),
            ),
        ),
        (
            "West revenue last month year on year|上个月西区销售额同比",
            Query(
                figures=[Change(of=REVENUE, base="year")],
                include={"region": ["West"]},
                period=FEBRUARY,
            ).stored(),
        ),
        (
            "revenue in February vs January|how much did revenue grow from January to February",
            Query(figures=[Change(of=REVENUE, base=JANUARY)], period=FEBRUARY).stored(),
        ),
        (
            "which products have fewer than 5 units in Bath|巴斯哪些商品库存不到五个",
            query(
                "on_hand",
                by=["product"],
                include={"location": ["BAT"]},
                where=[Compare(left=ON_HAND, op="<", right=5)],
            ),
        ),
        (
            "send 2 cases of harmonicas to Bath from York|从约克调两箱口琴给巴斯",
            {
                "tool": "create_transfer",
                "include": HARMONICA,
                "roles": {"from": "YRK", "to": "BAT"},
                "quantity": 2,
                "unit": "case",
            },
        ),
        (
            "order 40 harmonicas for York, sorry, 60|给约克订40个口琴，不对，60个|"
            "order 60 harmonicas for York, not 40",
            {"tool": "create_order", "include": {**HARMONICA, "location": ["YRK"]}, "quantity": 60},
        ),
    ],
)
def test_wordings_of_one_request_give_the_same_plan(shop, chat, wordings, expected):
    for message in wordings.split("|"):
        assert type(chat)(shop)(message) == [expected], message


@pytest.mark.parametrize(
    "message",
    [
        "revenue over the summer",
        "revenue in the busiest fiscal quarter of the decade",
        "revenue last month except 2031-02-14",
        "revenue for the last two weeks of January",
        "how many harmonicas in red",
        "harmonica stock last month",
        "how many people visited York last week",
        "what is the capital of Peru",
        "how many of those are left",
    ],
)
def test_what_cannot_be_honoured_gets_no_figure(chat, message):
    chat(message)
    assert chat.reply.status in ("clarify", "declined")


def test_one_message_can_ask_for_a_figure_and_a_rule(chat):
    figure, rule = chat("How many harmonicas are in York? And who has to approve a write-off?")
    assert figure == query("on_hand", include={**HARMONICA, "location": ["YRK"]})
    assert rule == {"tool": "documents", "text": "who has to approve a write-off?"}


def test_a_preamble_is_not_a_second_question(chat):
    (step,) = chat("York is nearly out of harmonicas, who can spare some?")
    assert step["tool"] == "spare"


def test_missing_parts_of_a_transfer_are_asked_for_in_turn(chat):
    (step,) = chat("transfer harmonicas to Bath", "4", "York")
    assert (step["quantity"], step["roles"]) == (4, {"from": "YRK", "to": "BAT"})
    assert chat.reply.status == "confirm"


@pytest.mark.parametrize(
    ("message", "agrees"),
    [
        ("Yes please.", True),
        ("好的，调吧", True),
        ("no thanks", False),
        ("先不订了", False),
        ("yes?", None),
        ("yes, but make it 9", None),
        ("no, to Bath", None),
        ("可以吗", None),
        ("ok what about York", None),
    ],
)
def test_only_a_plain_yes_is_a_yes(shop, message, agrees):
    assert shop.services.reader.agrees(message) is agrees


@pytest.mark.parametrize(
    ("message", "start", "end"),
    [
        ("revenue Oct-Dec 2030", "2030-10-01", "2030-12-31"),
        ("revenue after March 1", "2031-03-02", "2031-03-12"),
        ("3月1号之后的销售额", "2031-03-02", "2031-03-12"),
        ("revenue over Easter (April 19 to 22)", "2030-04-19", "2030-04-22"),
        ("截至昨天本月销售额", "2031-03-01", "2031-03-12"),
        ("what did we take over 2030", "2030-01-01", "2030-12-31"),
        ("revenue since the start of the year", "2031-01-01", "2031-03-12"),
        ("revenue for the previous calendar month", "2031-02-01", "2031-02-28"),
    ],
)
def test_a_period_is_read_as_one_run_of_days(chat, message, start, end):
    (step,) = chat(message)
    assert step == query("revenue", period={"start": start, "end": end})


@pytest.mark.parametrize(
    "message",
    [
        "revenue before February",
        "2月之前的销售额",
    ],
)
def test_a_part_that_cannot_be_honoured_is_not_passed_over(chat, message):
    chat(message)
    assert chat.reply.status == "clarify"


def test_before_a_coming_day_means_from_today(chat):
    (step,) = chat("what is due to arrive before March 20")
    assert step["period"] == {"start": "2031-03-12", "end": "2031-03-20"}


def test_a_week_is_not_compared_with_itself(chat):
    (step,) = chat("did revenue grow last week compared with the previous week")
    assert step["period"] == {"start": "2031-03-03", "end": "2031-03-09"}
    assert step["figures"] == [{"kind": "change", "of": measure("revenue")}]


@pytest.mark.parametrize(
    ("message", "order", "limit"),
    [("上个月销售额最高的五个单品", "most", 5), ("三个门店上个月谁的销售额最低", "least", 1)],
)
def test_a_number_is_a_limit_only_where_it_counts_the_ranked(chat, message, order, limit):
    (step,) = chat(message)
    assert Query(**step).rank == Rank(figure=REVENUE, direction=order, n=limit)


@pytest.mark.parametrize(
    ("message", "revenue"),
    [
        ("revenue in 2029", 2988),
        ("2030年的销售额", 2988 + 33 + 100 + 105),
        ("total revenue ever", 5 * 2988 + 33 + 100 + 105 + 32 + 240),
    ],
)
def test_any_year_can_be_asked_about(chat, message, revenue):
    chat(message)
    assert chat.figure == revenue


@pytest.mark.parametrize(
    ("message", "figure", "dates"),
    [
        ("revenue over Easter", 33, "2030-04-21"),
        ("what was our revenue on Black Friday", 100, "2030-11-29"),
        ("revenue on Christmas Day", 105, "2030-12-25"),
        ("wooden trains sold between Christmas and 5 January", 7, "2030-12-25 to 2031-01-05"),
        ("春节的销售额", 32, "2031-01-22 至 2031-01-25"),
        ("黑五的销售额", 100, "2030-11-29"),
    ],
)
def test_a_holiday_is_answered_with_its_dates_said_back(chat, message, figure, dates):
    chat(message)
    assert chat.figure == figure
    assert dates in chat.reply.text


def test_a_round_quantity_is_no_year(chat):
    assert chat("order 2000 harmonicas for York")[0]["quantity"] == 2000


def test_the_coming_days_are_never_answered_with_past_sales(chat):
    coming = {"start": "2031-03-12", "end": "2031-03-18"}
    assert (chat("wooden train sales, next 7 days") or chat("the first one")) == [
        {"tool": "forecast", "include": {"product": ["T20"]}, "period": coming}
    ]


@pytest.mark.parametrize(
    "message",
    [
        "how many wooden trains got returned last month",
        "which cashier sold the most harmonicas in York",
        "上个月的营业额里刷卡的有多少",
    ],
)
def test_what_the_tables_do_not_record_gets_no_figure(chat, message):
    chat(message)
    assert chat.reply.status == "declined"


@pytest.mark.parametrize(("words", "levels"), [("少过15", [3, 6, 10, 13]), ("多过20", [23, 36])])
def test_a_dialect_comparison_keeps_its_direction(chat, words, levels):
    chat(f"约克哪些商品库存{words}件")
    assert sorted(level for _, level in chat.rows) == levels


@pytest.mark.parametrize(
    ("message", "before", "after"),
    [
        ("write off 3 harmonicas at York, they got wet", 17, 14),
        ("decrease the harmonica stock in Bath by 2", 4, 2),
        ("knock off 4 harmonicas from Bristol's count", 31, 27),
        ("add 5 to the harmonica count at York", 17, 22),
        ("约克的口琴盘亏3个", 17, 14),
        ("巴斯口琴库存减2个", 4, 2),
        ("布里斯托的陀螺要报废7个", 10, 3),
    ],
)
def test_a_change_by_an_amount_is_never_proposed_as_a_count(chat, message, before, after):
    chat(message)
    assert (chat.reply.status, *chat.rows[0][2:4]) == ("confirm", before, after)


@pytest.mark.parametrize(
    "message",
    [
        "adjust harmonicas at York 3",
        "found 3 harmonicas at York",
        "3 harmonicas returned at York",
        "don't write off the 3 harmonicas at York",
        "did we write off 3 harmonicas at York?",
        "2 of the 5 harmonicas at York are broken",
        "raise the reorder point of harmonicas at York by 3",
        "set the harmonica price to 7 and the cost to 3",
        "set the harmonica price to 7 from next Monday",
        "约克的口琴摔坏了一箱半",
        "口琴一箱进价改成50",
    ],
)
def test_a_number_whose_meaning_is_in_doubt_is_not_proposed(chat, message):
    chat(message)
    assert chat.reply.status in ("declined", "clarify"), chat.reply.text


@pytest.mark.parametrize(
    ("messages", "tool", "quantity", "arguments"),
    [
        (["约克口琴调整3个", "过期了"], "adjust_stock", 3, {"reason": "expiry"}),
        (["only 3 harmonicas left at York, the rest were stolen"], "correct_count", 3, None),
        (["口琴售价改成7块5"], "set_price", 7.5, None),
        (["forecast harmonicas", "and down 10%"], "forecast", None, {"demand_change": -10}),
        (["what should York order if sales fall", "15%"], "reorder", None, {"demand_change": -15}),
        (["what should York order", "with a budget of 2000"], "reorder", None, {"budget": 2000}),
        (["如果交期是三周，约克该补什么"], "reorder", None, {"lead_days": 21}),
    ],
)
def test_a_reason_a_price_or_an_assumption_reaches_the_tool(
    chat, messages, tool, quantity, arguments
):
    (step,) = chat(*messages)
    assert (step["tool"], step.get("quantity"), step.get("arguments")) == (
        tool,
        quantity,
        arguments,
    )


@pytest.mark.parametrize(
    "message", ["what should York order if it snows", "who can spare harmonicas if demand doubles"]
)
def test_an_assumption_that_cannot_be_applied_is_asked_about(chat, message):
    chat(message)
    assert (chat.reply.status, "apply" in chat.reply.text) == ("clarify", True)


@pytest.mark.parametrize(
    "message", ["set harmonicas at York to 3, some were broken", "约克的口琴库存改成3个，摔坏了"]
)
def test_a_count_may_give_damage_as_its_reason(chat, message):
    (step,) = chat(message)
    assert (step["tool"], step["quantity"]) == ("correct_count", 3)


@pytest.mark.parametrize(
    "messages",
    [("could you print KT-4410 for me",), ("when is KT-4410 due", "把这张单打印一下")],
)
def test_an_order_is_printed_and_not_placed_again(chat, messages):
    assert [step["tool"] for step in chat(*messages)] == ["print_order"]
    assert chat.rows[-1][-3:] == [30, None, 240]
