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
