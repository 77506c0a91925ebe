"""Words that settle a reading, whatever the scorer makes of them."""

import pytest

from assistant.engine.core.algebra import Query

RISERS = "which 2 products grew most in February against January"


@pytest.mark.parametrize(
    ("messages", "direction"),
    [
        (["which product's revenue plunged the most in February against January"], "least"),
        ([RISERS], "most"),
        ([RISERS, "which dropped the most"], "least"),
        (["list the games from the cheapest to the dearest"], "least"),
        (["list the games from the dearest to the cheapest"], "most"),
    ],
)
def test_the_direction_of_a_ranking(chat, messages, direction):
    assert Query.model_validate(chat(*messages)[0]).rank.direction == direction


@pytest.mark.parametrize(
    ("message", "keys"),
    [
        ('list the products whose name contains "ope"', ["T60", "T61"]),
        ("列出名称含有“木制”的商品", ["T20", "T21"]),
    ],
)
def test_a_name_that_contains_some_letters(chat, message, keys):
    assert chat(message)[0]["include"] == {"product": keys}


def test_a_plain_number_beside_a_figure_is_its_value(chat):
    chat("which products have a case pack of 10")
    assert sorted(row[0] for row in chat.rows) == ["Wooden Train", "Wooden Train Track"]


def test_what_is_coming_stays_at_the_place_asked_about(chat):
    (step,) = chat("when do the wooden trains get to York", "how many are on the way")
    assert (step["include"], chat.figure) == ({"product": ["T20"], "location": ["YRK"]}, 30)


def test_another_supplier_leaves_the_category_in_place(chat):
    (step,) = chat("list the vehicles from Kestrel Toys", "what about Otter Works")
    assert step["include"] == {"category": ["Vehicles"], "supplier": ["Otter Works"]}


def test_saturdays_and_sundays_of_a_month(chat):
    chat("units sold on Saturdays and Sundays in February")
    assert chat.figure == 40


@pytest.mark.parametrize(
    "message",
    [
        "products that are either in Games or priced above 10",
        "what is the age of the stock of harmonicas",
        "口琴的库龄是多少",
    ],
)
def test_what_cannot_be_said_gets_no_figure(chat, message):
    chat(message)
    assert chat.reply.status in ("clarify", "declined")


def test_between_two_days_of_a_month_is_a_period(chat):
    (step,) = chat("revenue between 1 and 14 February")
    assert (step["period"]["end"], chat.figure) == ("2031-02-14", 2988)


@pytest.mark.parametrize(("side", "op"), [("以上", ">"), ("以下", "<")])
def test_the_word_after_the_average_gives_the_side(chat, side, op):
    (step,) = chat(f"哪些门店上个月的销售额在平均线{side}")
    assert step["where"][0]["op"] == op


def test_including_widens_a_list_and_does_not_narrow_it(chat):
    chat("list the locations including warehouses")
    assert len(chat.rows) == 4


def test_a_figure_that_is_out_by_an_amount_is_not_set_to_it(chat):
    chat("Correct the Bath harmonica stock, it's 8 out")
    assert chat.reply.status == "clarify"
