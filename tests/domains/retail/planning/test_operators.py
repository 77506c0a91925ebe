"""Each operator of the algebra, asked for in words. The values follow from conftest.py's tables.

In February, Bristol took 1,110, Bath 996 and York 1,122. In January, the three took 3,020.
"""

import pytest

ENGLISH_AND_CHINESE = pytest.mark.parametrize("language", [0, 1], ids=["en", "zh"])


@ENGLISH_AND_CHINESE
@pytest.mark.parametrize(
    ("wordings", "figure"),
    [
        ("what share of last month's revenue came from York|上个月约克的销售额占比是多少", 34.76),
        (
            "how many more harmonicas does Bristol have than Bath|布里斯托的口琴库存比巴斯多多少",
            31 - 4,
        ),
        ("ratio of York's revenue to Bath's last month|上个月约克的销售额是巴斯的几倍", 1.127),
        ("average revenue per store last month|上个月平均每家门店的销售额是多少", 1076),
        ("median revenue per store last month|上个月各门店销售额的中位数", 1110),
        ("how many products are out of stock in Bath|巴斯有多少个商品缺货", 1),
        ("revenue in February vs January|2月销售额比1月增长了多少", 6.89),
        ("revenue on weekends in February|2月周末的销售额", 240),
        ("units sold on weekdays in February|2月工作日的销量", 282),
    ],
)
def test_the_reply_leads_with_the_figure_that_was_asked_for(chat, wordings, language, figure):
    chat(wordings.split("|")[language])
    assert chat.figure == figure


@ENGLISH_AND_CHINESE
@pytest.mark.parametrize(
    ("wordings", "values"),
    [
        (
            "best selling product in each store last month by units|每个店上个月卖得最好的商品",
            [33, 36, 40],
        ),
        (
            "which store had the second highest revenue last month|上个月销售额第二高的门店是哪家",
            [1110],
        ),
        (
            "which stores had above average revenue last month|上个月哪些门店的销售额高于平均",
            [1110, 1122],
        ),
        ("products priced under 5 with more than 90 in stock|售价低于5元且库存超过90的商品", [94]),
    ],
)
def test_a_list_has_the_rows_that_rank_or_pass(chat, wordings, language, values):
    chat(wordings.split("|")[language])
    assert chat.reply.status == "answered", chat.reply.text
    assert sorted(row[-1] for row in chat.rows) == values


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("which Games products did not sell last month", "Green Marbles"),
        ("上个月哪些游戏类商品没有卖出", "绿色玻璃弹珠"),
    ],
)
def test_what_did_not_sell_is_listed(chat, message, name):
    chat(message)
    assert [row[0] for row in chat.rows] == [name]


@pytest.mark.parametrize(
    ("message", "product"),
    [("why did revenue go up last month", "Harmonica"), ("上个月销售额为什么涨了", "儿童口琴")],
)
def test_why_names_what_adds_most_to_the_change(chat, message, product):
    chat(message)
    assert (chat.figure, chat.rows) == (3228 - 3020, [[product, 240, 0, 240]])


@pytest.mark.parametrize(
    "message", ["which products are low or out of stock in Bath", "巴斯哪些商品库存偏低或者缺货"]
)
def test_or_lists_what_passes_either_test(chat, message):
    chat(message)
    assert chat.figure == len(chat.rows) == 5  # One of the five is out of stock.
