import pytest
from sqlalchemy import func, insert, select

from assistant.domains.retail import tables
from assistant.domains.retail.facts import SALES
from assistant.kit import Request, missing_days

HISTORY = range(-84, 0)


def sell(shop, **days_at):
    """Ten units of tea on each of these days."""
    for location, days in days_at.items():
        shop.stock("TEA", location, 200)
        shop.sell("TEA", location, 10, days)
    days = select(tables.sales.c.date, tables.sales.c.location)
    with shop.database.write() as connection:
        connection.execute(insert(tables.sales_days).from_select(["date", "location"], days))


def without(days):
    return [day for day in HISTORY if day not in days]


def gaps(shop, **include):
    """The last 28 days' gaps as offsets from today, and the daily demand that they leave."""
    with shop.database.read() as connection:
        scope = shop.context(connection, "en").scope(Request(tool="query", include=include))
        period = scope.last_days(28)
        found = missing_days(SALES, scope, period, connection)
        daily = select(func.sum(tables.sales.c.quantity / found.days_of_row()))
        demand = connection.scalar(daily.where(SALES.date >= period.start, *scope.filters(SALES)))
    every = {"all": found.everywhere, **found.at}
    offsets = {key: sorted((day - shop.today).days for day in days) for key, days in every.items()}
    return {key: days for key, days in offsets.items() if days}, pytest.approx(demand)


def test_days_that_no_location_has_are_missing_everywhere(shop):
    sell(shop, A=without([-9, -8]), B=without([-9, -8]))
    assert gaps(shop) == ({"all": [-9, -8]}, 20)


def test_a_late_till_is_missing_only_where_it_bears(shop):
    sell(shop, A=HISTORY, B=without([-2, -1]))
    assert gaps(shop) == ({"B": [-2, -1]}, 20)
    assert gaps(shop, region=("South",)) == ({"all": [-2, -1]}, 10)
    assert gaps(shop, location=("A",), product=("TEA",)) == ({}, 10)


def test_regular_closed_days_are_no_gaps_though_the_shop_once_opened(shop):
    sell(shop, A=[n for n in HISTORY if shop.day(n).weekday() != 6 or n == -73])
    assert gaps(shop) == ({}, 240 / 28)


def test_a_slow_location_has_real_zeros_and_only_a_long_break_is_missing(shop):
    sell(shop, A=HISTORY, B=range(-84, 0, 3), C=[*range(-84, -23, 3), -3])
    assert gaps(shop)[0] == {"C": list(range(-23, -3))}


def test_missing_days_lower_neither_the_forecast_nor_demand(shop):
    sell(shop, A=HISTORY, B=without(range(-12, -3)))
    assert [row["units"] for row in shop.export("forecast")] == [70, 70]
    note = "No sales data was imported for Bath on 9 days (2030-02-22 to 2030-03-02)."
    assert note in shop.ask("forecast").text
    assert "20 days of cover" in shop.ask("runout", product="TEA", location="B").text
    assert "imported" not in shop.ask("forecast", location="A").text


def test_days_that_are_yet_to_be_imported_do_not_stretch_the_cover(shop):
    sell(shop, A=without([-2, -1]))
    text = shop.ask("runout", product="TEA", location="A").text
    assert "20 days of cover" in text
    assert "No sales data was imported for 2 days" in text
