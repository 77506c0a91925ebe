import pytest

from assistant.engine.core.errors import Refusal


@pytest.fixture
def selling(shop):
    shop.sell("TEA", "A", 10)
    shop.sell("TEA", "B", 5)
    shop.sell("JAM", "A", 2)
    shop.sell("MOP", "A", 1)
    return shop


def test_the_default_is_the_next_seven_days_over_every_location(selling):
    text = selling.ask("forecast", product="TEA").text
    assert text.startswith("Expect to sell about 105 units (Tea) over 2030-03-06 to 2030-03-12")


def test_a_period_may_start_later(selling):
    assert "about 30 units" in selling.ask("forecast", (10, 11), product="TEA").text


def test_a_period_that_has_begun_is_forecast_for_its_rest(selling):
    text = selling.ask("forecast", (-5, 1), product="TEA").text
    assert "about 30 units" in text
    assert "rest of the period" in text


def test_groups_are_ranked_and_limited(selling):
    result = selling.ask("forecast", group_by=("product",), order="least", limit=2)
    assert [row[:2] for row in result.tables[0].rows] == [["Mop", 7], ["Jam", 14]]
    assert result.keys == {"product": ["MOP", "JAM"]}


def test_products_without_a_category_are_a_group_of_their_own(selling):
    [table] = selling.ask("forecast", group_by=("category",)).tables
    assert [row[:2] for row in table.rows] == [["Food", 119], [None, 7]]


def test_the_export_has_a_row_for_each_shelf_inside_its_range(selling):
    rows = selling.export("forecast", days=3)
    assert [(row["sku"], row["location"], row["units"]) for row in rows] == [
        ("JAM", "A", 6),
        ("MOP", "A", 3),
        ("TEA", "A", 30),
        ("TEA", "B", 15),
    ]
    assert all(row["low"] < row["units"] < row["high"] for row in rows)


def test_todays_unfinished_sales_are_not_learned_from(selling):
    selling.sell("TEA", "A", 1, days=[0])
    assert "about 105 units" in selling.ask("forecast", product="TEA").text


def test_days_not_yet_imported_are_not_taken_as_no_sales(shop):
    shop.sell("TEA", "A", 10, days=range(-60, -10))
    text = shop.ask("forecast").text
    assert "about 70 units" in text
    assert "only up to 2030-02-23" in text


def test_a_product_that_stopped_selling_differs_from_one_never_sold(shop):
    shop.sell("TEA", "A", 10)
    shop.sell("JAM", "A", 10, days=[-200])
    assert shop.ask("forecast", product="JAM").text.startswith("No sales are expected")
    with pytest.raises(Refusal, match="no sales on record"):
        shop.ask("forecast", product="MOP")


def test_missing_or_old_sales_are_refused(shop):
    with pytest.raises(Refusal, match="No past sales"):
        shop.ask("forecast")
    with pytest.raises(Refusal, match="No past sales"):
        shop.export("forecast")
    shop.sell("TEA", "A", 10, days=[-90])
    with pytest.raises(Refusal, match="Sales end on 2029-12-06"):
        shop.ask("forecast")


@pytest.mark.parametrize(("days", "reason"), [((-9, -1), "is over"), ((0, 900), "no further")])
def test_a_period_out_of_reach_is_refused(selling, days, reason):
    with pytest.raises(Refusal, match=reason):
        selling.ask("forecast", days)
