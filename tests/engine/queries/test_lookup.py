"""The lookup tool, on a domain that is not retail."""

import pytest

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Threshold
from assistant.engine.core.values import Period


def test_one_field_of_one_record_needs_no_table(ask):
    result = ask(record="book", fields=("price",), include={"book": ("B",)})
    assert (result.text, result.tables) == ("Price 12.50 (Birds).", [])


def test_a_record_that_was_found_by_a_filter_is_named(ask):
    result = ask(record="book", fields=("price",), include={"genre": ("Maps",)})
    assert result.text == "Atlas: price 30.00 (Maps)."


def test_a_blank_field_is_said_to_be_blank(ask):
    with pytest.raises(Refusal, match="The data has no price"):
        ask(record="book", fields=("price",), include={"book": ("C",)})
    assert ask(record="book", fields=("price",)).text.endswith(": no price on record.")


def test_a_threshold_says_how_many_records_it_could_not_judge(ask):
    result = ask(record="book", fields=("price",), thresholds=(Threshold(op="<", value=20),))
    assert result.text == ("1 book with price under 20: Birds. 1 row has no price and is left out.")


def test_a_list_is_newest_first_and_its_limit_leaves_the_count_alone(ask):
    result = ask(record="loan", limit=2)
    assert result.text.startswith("4 loans")
    assert result.keys["loan"] == ["L4", "L2"]


def test_a_condition_can_have_a_date_of_its_own(ask):
    due = Period(start="2031-03-10", end="2031-03-10")
    assert ask(record="loan", condition="overdue", period=due).keys["loan"] == ["L3"]


def test_records_are_counted_by_thing(ask):
    assert ask(record="loan", group_by=("branch",)).tables[0].rows == [["East", 3], ["West", 1]]
    fewest = ask(record="loan", condition="overdue", group_by=("branch",), order="least", limit=1)
    assert fewest.text == "East is lowest: 0 loans overdue."


def test_a_count_of_none_is_a_figure_and_a_list_of_none_is_said(ask):
    none = {"record": "loan", "condition": "overdue", "include": {"branch": ("E",)}}
    assert ask(**none, count=True).text == "0 loans overdue (East)."
    assert ask(**none).text == "None overdue (East)."
