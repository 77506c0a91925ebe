import pytest

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request


def test_at_the_point_counting_reserved_and_incoming_needs_reordering(shop):
    shop.stock("TEA", "A", 30, point=50, sells=10, reserved=5)
    shop.order("P1", 20, promised=2)
    shop.transfer("T1", 5, expected=1)
    shop.stock("TEA", "B", 51, point=50, sells=10)
    result = shop.ask("reorder")
    assert result.tables[0].rows == [["Acme", "Tea", "Ayr", 144, 12, 288, 25, 25, 50]]
    assert result.suggestion == Request(
        tool="create_order", include={"product": ("TEA",), "location": ("A",)}, quantity=144
    )


def test_a_named_product_that_is_covered_is_said_to_be(shop):
    shop.stock("TEA", "A", 30, point=50, sells=10)
    shop.order("P1", 21, promised=2, supplier="Bolt")
    result = shop.ask("reorder", product="TEA", supplier="Acme")
    assert "30 available plus 21 incoming is above the reorder point of 50" in result.text
    assert (result.tables, result.suggestion) == ([], None)


def test_lines_are_grouped_by_supplier_and_a_missing_cost_is_not_zero(shop):
    for sku, location in [("JAM", "A"), ("MOP", "A"), ("TEA", "A"), ("TEA", "B")]:
        shop.stock(sku, location, 0, point=6)
    result = shop.ask("reorder")
    assert result.tables[1].rows == [["Acme", 2, 24, 48], ["Bolt", 1, 12, 24], [None, 1, 12, None]]
    assert result.keys["product"] == ["TEA", "JAM", "MOP"]
    assert "1 line has no unit cost" in result.text
    assert [line.quantity for line in result.suggestion.lines] == [12] * 4


def test_a_missing_point_is_computed_and_said_to_be(shop):
    shop.stock("TEA", "A", 30, sells=10)
    shop.stock("MOP", "A", 0)
    [row] = shop.export("reorder")
    assert (row["sku"], row["point_source"]) == ("TEA", "computed")
    assert 40 < row["reorder_point"] < 50
    text = shop.ask("reorder").text
    assert "1 item has no imported reorder point, so I computed one" in text
    assert "1 item with no reorder point and no recent sales could not be judged" in text


def test_real_lead_times_replace_the_stated_one(shop):
    shop.stock("TEA", "A", 30, sells=10)
    for n in range(5):
        shop.order(f"OLD-{n}", 5, ordered=-30, promised=-26, received=-20)
    assert 100 < shop.export("reorder")[0]["reorder_point"] < 120


def test_with_no_points_and_no_sales_nothing_can_be_advised(shop):
    shop.stock("TEA", "A", 0)
    with pytest.raises(Refusal, match="no reorder points"):
        shop.ask("reorder")


def test_a_discontinued_product_is_named_and_not_ordered(shop):
    shop.add("products", sku="OLD", name="Wick", discontinued="yes")
    shop.stock("OLD", "A", 0, point=5)
    expected = "There is nothing to order. Wick is low but discontinued, and so not reordered."
    assert shop.ask("reorder").text.startswith(expected)


def test_a_product_with_no_sales_gets_one_quantity_alone_and_in_a_list(shop):
    shop.stock("TEA", "A", 900, point=5, sells=3)
    shop.stock("MOP", "A", 0, point=9)
    shop.stock("MOP", "B", 0, point=9)
    assert [row["quantity"] for row in shop.export("reorder")] == [10, 18]
    alone = (shop.ask("reorder", product="MOP", location=each).suggestion for each in "AB")
    assert [order.quantity for order in alone] == [10, 18]
