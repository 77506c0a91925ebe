import pytest

from assistant.engine.core.errors import Refusal


def test_a_late_suppliers_order_is_expected_after_its_promise(shop):
    for n in range(6):
        shop.order(f"OLD-{n}", 5, promised=-20 - n, received=-17 - n)
    shop.order("P1", 24, promised=2)
    result = shop.ask("arrivals", product="TEA")
    assert result.text.startswith("P1 is expected on 2030-03-11")
    assert result.tables[0].rows == [["P1", "Tea", "Ayr", 24, "2030-03-08", *["2030-03-11"] * 3, 6]]
    assert result.keys == {"order": ["P1"], "product": ["TEA"], "location": ["A"]}


def test_lines_that_came_together_are_one_past_delivery(shop):
    for line in range(9):
        shop.order("OLD", 5, promised=-20, received=-10, line=line)
    shop.order("P1", 24, promised=2)
    assert "1 past delivery from this supplier there is too little" in shop.ask("arrivals").text


def test_only_the_part_not_yet_received_is_on_its_way(shop):
    shop.order("P1", 24, promised=-1, received=-1, received_quantity=10)
    shop.order("P2", 50, promised=3, cancelled=shop.today)
    shop.transfer("T1", 7, expected=1)
    assert shop.ask("arrivals").text.startswith("21 units are on their way in 2 deliveries. 1 is")


def test_a_named_order_that_came_or_was_cancelled_is_answered_as_such(shop):
    shop.order("P1", 24, promised=-5, received=-3)
    shop.order("P2", 24, promised=5, cancelled=shop.day(-1))
    shop.transfer("T1", 7, expected=1)
    came, cancelled = shop.ask("arrivals", order="P1"), shop.ask("arrivals", order="P2")
    assert came.text.startswith("P1 was received on 2030-03-03.")
    assert cancelled.text.startswith("P2 was cancelled on 2030-03-05.")
    assert came.tables == cancelled.tables == []


def test_a_supplier_has_orders_and_no_transfers(shop):
    shop.order("P1", 24, promised=2)
    shop.transfer("T1", 7, expected=1)
    assert "transfer" not in shop.ask("arrivals", supplier="Acme").keys
    assert "order" not in shop.ask("arrivals", exclude={"supplier": ("Acme",)}).keys


def test_a_period_keeps_what_is_due_then(shop):
    shop.order("P1", 24, promised=2)
    shop.order("P2", 24, promised=9)
    assert shop.ask("arrivals", days=(5, 11)).keys["order"] == ["P2"]
    missed = shop.ask("arrivals", days=(0, 3), order="P2").text
    assert missed.startswith("Nothing is due")
    assert "expected on 2030-03-15" in missed


def test_without_a_promise_the_lead_time_gives_the_date_or_there_is_none(shop):
    shop.order("P1", 24, promised=None, ordered=-1)
    shop.order("P2", 24, promised=None, ordered=-1, supplier="Bolt")
    assert [row["expected"] for row in shop.export("arrivals")] == [shop.day(3), None]
    assert "no promised date and no lead time" in shop.ask("arrivals", order="P2").text


def test_none_open_is_an_answer_but_no_orders_at_all_is_missing_data(shop):
    with pytest.raises(Refusal, match="no purchase orders or transfers have been imported"):
        shop.ask("arrivals")
    shop.order("P1", 24, promised=-5, received=-3)
    assert shop.ask("arrivals", product="TEA").text.startswith("Nothing is on its way (Tea)")
