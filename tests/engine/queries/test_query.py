"""The query tool, on a domain that is not retail."""

import pytest

from assistant.engine.core.errors import InvalidPlan, Refusal
from assistant.engine.core.plan import Threshold
from assistant.engine.core.values import Period


def march(first, last):
    return Period(start=f"2031-03-{first:02}", end=f"2031-03-{last:02}")


def rows(result):
    return result.tables[0].rows


def test_each_fact_is_summed_before_it_meets_another(ask):
    result = ask("copies", "holds", "loans", group_by=("branch",))
    assert rows(result) == [["West", 9, 9, 1], ["East", 6, 1, 3]]


def test_a_derived_figure_divides_the_sums_and_shows_them(ask):
    text = ask("holds_per_copy", include={"book": ("A",)}).text
    assert text.startswith("Holds per copy 2 (Atlas")
    assert text.endswith("Based on 10 holds and 5 copies.")


def test_a_dimension_is_reached_through_its_owner(ask):
    assert rows(ask("copies", group_by=("genre",))) == [
        ["(not given)", 8],
        ["Maps", 5],
        ["Nature", 2],
    ]
    assert ask("copies", include={"author": ("O'Day",)}).text.startswith("8 copies (O'Day")


def test_an_exclusion_keeps_things_that_have_no_value(ask):
    assert ask("copies", exclude={"genre": ("Maps",)}).text.startswith("10 copies (not counting")


def test_a_key_is_data_and_never_sql(ask):
    assert ask("copies", include={"book": ("' OR 1=1 --",)}).text.startswith("None")


def test_a_name_is_text_and_never_a_template(ask):
    assert "Clouds {0} [n:x|y] is highest" in ask("copies", group_by=("book",), order="most").text


def test_a_day_with_no_rows_is_zero_in_a_trend(ask):
    result = ask("loans", group_by=("day",), period=march(1, 4))
    assert [count for _, count in rows(result)] == [1, 0, 2, 0]
    assert (result.chart.kind, result.chart.series) == ("line", {"loans": [1, 0, 2, 0]})


def test_a_mean_is_over_the_rows_and_not_over_the_groups(ask):
    result = ask("loan_days", group_by=("book",))
    assert rows(result) == [["Atlas", 5.5]]
    assert ask("loan_days", include={"book": ("B",)}).text.startswith("None")


def test_the_least_borrowed_book_may_have_no_loans(ask):
    assert ask("loans", group_by=("book",), order="least", limit=1).keys == {"book": ["C"]}


def test_keys_follow_the_rows_so_that_the_second_one_means_the_second_row(ask):
    result = ask("copies", group_by=("book",), order="least")
    assert result.keys == {"book": ["B", "A", "C"]}
    assert [count for _, count in rows(result)] == [2, 5, 8]


def test_thresholds_all_hold_at_once(ask):
    between = (Threshold(op=">", value=2), Threshold(op="<=", value=1e40))
    assert set(ask("copies", group_by=("book",), thresholds=between).keys["book"]) == {"A", "C"}


def test_a_condition_is_judged_at_its_own_grain_for_another_fact(ask):
    assert ask(condition="all_out").keys == {"book": ["A"], "branch": ["W"]}
    assert ask("holds", condition="all_out").text.startswith("9 holds")


def test_a_comparison_with_nothing_gives_no_percentage(ask):
    text = ask("loans", period=march(11, 11), compare="previous").text
    assert text.startswith("No percentage can be given: 1 loan, against 0")


def test_a_period_beyond_the_rows_is_unknown_and_not_zero(ask):
    with pytest.raises(Refusal, match="It covers 2031-03-01 to 2031-03-11"):
        ask("loans", period=march(20, 25))


def test_a_snapshot_never_sums_over_time(ask):
    with pytest.raises(InvalidPlan, match="'month' is not a valid group_by"):
        ask("copies", group_by=("month",))


def test_a_thing_goes_by_its_name_in_the_replys_language(ask):
    assert ask("copies", include={"book": ("A",)}, language="zh").text.startswith(
        "馆藏 5 册（地图册"
    )
