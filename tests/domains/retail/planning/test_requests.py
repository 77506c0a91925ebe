import pytest

FEBRUARY = {"start": "2031-02-01", "end": "2031-02-28"}
JANUARY = {"start": "2031-01-01", "end": "2031-01-31"}
HARMONICA = {"product": ["T33"]}


def query(measure, **parts):
    return {"tool": "query", "measures": [measure], **parts}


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
            query("on_hand", group_by=["location"], include={**HARMONICA, "kind": ["store"]}),
        ),
        (
            "harmonica stock by store, including the warehouse|口琴各门店库存，包括仓库",
            query("on_hand", group_by=["location"], include=HARMONICA),
        ),
        ("口琴去掉预留的还有多少可以卖", query("available", include=HARMONICA)),
        (
            "3 worst sellers last month|上个月销量最差的三个商品",
            query("units", group_by=["product"], period=FEBRUARY, order="least", limit=3),
        ),
        (
            "West revenue last month year on year|上个月西区销售额同比",
            query("revenue", include={"region": ["West"]}, period=FEBRUARY, compare="year"),
        ),
        (
            "revenue in February vs January|how much did revenue grow from January to February",
            query("revenue", period=FEBRUARY, compare=JANUARY),
        ),
        (
            "which products have fewer than 5 units in Bath|巴斯哪些商品库存不到五个",
            query(
                "on_hand",
                group_by=["product"],
                include={"location": ["BAT"]},
                thresholds=[{"op": "<", "value": 5}],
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
            "order 40 harmonicas for York, sorry, 60",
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
        "revenue over Easter",
        "revenue in the busiest fiscal quarter of the decade",
        "revenue last month except 2031-02-14",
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
    assert (step["period"], step.get("compare")) == ({"start": start, "end": end}, None)


@pytest.mark.parametrize(
    "message",
    [
        "revenue before February",
        "2月之前的销售额",
        "revenue on weekends in February",
        "revenue for the last two weeks of January",
        "harmonicas sold between Christmas and 5 January",
        "每个店上个月卖得最好的商品",
        "how many harmonicas in red",
        "products priced under 5 with more than 30 in stock",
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
    assert (step["period"]["start"], step["compare"]) == ("2031-03-03", "previous")


@pytest.mark.parametrize(
    ("message", "order", "limit"),
    [("上个月销售额最高的五个单品", "most", 5), ("三个门店上个月谁的销售额最低", "least", 1)],
)
def test_a_number_is_a_limit_only_where_it_counts_the_ranked(chat, message, order, limit):
    (step,) = chat(message)
    assert (step["order"], step["limit"]) == (order, limit)


def test_a_round_quantity_is_no_year(chat):
    assert chat("order 2000 harmonicas for York")[0]["quantity"] == 2000


def test_the_coming_days_are_never_answered_with_past_sales(chat):
    assert all(step["tool"] == "forecast" for step in chat("wooden train sales, next 7 days"))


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


@pytest.mark.parametrize(("words", "op"), [("少过", "<"), ("多过", ">")])
def test_a_dialect_comparison_keeps_its_direction(chat, words, op):
    assert chat(f"约克哪些商品库存{words}15件")[0]["thresholds"] == [{"op": op, "value": 15}]


@pytest.mark.parametrize(
    "message",
    [
        "write off 3 harmonicas at York, they got wet",
        "decrease the harmonica stock in Bath by 2",
        "knock off 4 harmonicas from Bristol's count",
        "add 5 to the harmonica count at York",
        "约克的口琴盘亏3个",
        "巴斯口琴库存减2个",
        "布里斯托的陀螺要报废7个",
    ],
)
def test_a_change_by_an_amount_is_never_proposed_as_a_count(chat, message):
    chat(message)
    assert chat.reply.status in ("declined", "clarify"), chat.reply.text


@pytest.mark.parametrize(
    "message", ["set harmonicas at York to 3, some were broken", "约克的口琴库存改成3个，摔坏了"]
)
def test_a_count_may_give_damage_as_its_reason(chat, message):
    (step,) = chat(message)
    assert (step["tool"], step["quantity"]) == ("correct_count", 3)
