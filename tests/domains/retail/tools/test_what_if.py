"""Assumptions, last year's figure, and the review of reorder points."""

import pytest

from assistant.engine.core.errors import Refusal


def ordered(shop, **arguments):
    result = shop.ask("reorder", arguments=arguments)
    [table] = [each for each in result.tables if "Product" in each.columns]
    at = [table.columns.index(name) for name in ("Product", "Units to order")]
    return {row[at[0]]: row[at[1]] for row in table.rows}


def test_a_change_in_demand_is_said_back_beside_the_usual_figure(shop):
    shop.stock("TEA", "A", 100, sells=10)
    text = shop.ask("forecast", product="TEA", arguments={"demand_change": -30}).text
    assert text.startswith("Assuming demand is down 30% (nothing is saved):")
    assert "about 49 " in text.lower()
    assert "Without the assumption it is about 70." in text
    with pytest.raises(Refusal, match="from -99"):
        shop.ask("forecast", arguments={"demand_change": -150})


def test_doubled_demand_runs_out_in_half_the_time(shop):
    shop.stock("TEA", "A", 105, sells=10)
    usual, doubled = (
        shop.ask("runout", product="TEA", location="A", arguments=arguments).text
        for arguments in ({}, {"demand_change": 100})
    )
    assert (str(shop.day(10)) in usual, str(shop.day(5)) in doubled) == (True, True)


def test_orders_follow_the_cover_the_lead_time_and_the_budget(shop):
    shop.stock("TEA", "A", 30, point=40, sells=10)
    shop.stock("JAM", "A", 2, point=7, sells=1)
    assert ordered(shop) == {"Tea": 156, "Jam": 24}
    assert ordered(shop, cover_days=28) == {"Tea": 252, "Jam": 36}
    # Ten more days are 100 more units, less what the last case had over.
    assert 252 <= ordered(shop, lead_days=14)["Tea"] == ordered(shop, delay_days=10)["Tea"] <= 276
    # Jam has the least cover, so it is served first. A case costs 24.
    assert ordered(shop, budget=130) == {"Jam": 24, "Tea": 36}
    assert "No order fits" in shop.ask("reorder", arguments={"budget": 20}).text


@pytest.mark.parametrize(("then", "told"), [(40, True), (11, False)])
def test_a_very_different_year_before_is_given_too(shop, then, told):
    shop.stock("TEA", "A", 100, sells=10)
    shop.sell("TEA", "A", then, range(-375, -350))
    text = shop.ask("forecast", product="TEA", days=(0, 6)).text
    assert (f"these dates sold {7 * then} (" in text, "A year before" in text) == (told, told)


def test_reorder_points_far_from_the_computed_ones_are_offered_as_changes(shop):
    shop.stock("TEA", "A", 100, point=10, sells=10)
    shop.stock("TEA", "B", 100, point=45, sells=10)
    shop.stock("TEA", "C", 0, point=400, sells=10)
    result = shop.ask("review_points")
    [(_, location, held, computed, demand, lead_days)] = result.tables[0].rows
    assert (location, held, demand, lead_days) == ("Ayr", 10, 10, 4)
    assert 40 <= computed <= 55
    assert (result.suggestion.tool, result.suggestion.quantity) == ("set_reorder_point", computed)
    assert "1 out of stock is not lowered" in result.text
