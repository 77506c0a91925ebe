import pytest

from assistant.engine.core.errors import Refusal


@pytest.mark.parametrize(
    ("quantity", "last_day", "verdict"),
    [
        (10, 1, "Yes, you can promise 10"),
        (45, 1, "Yes, if you reserve"),
        (60, 6, "Yes, you can promise 60 by 2030-03-12 (Tea), even with late deliveries"),
        (60, 3, "Probably"),
        (140, 3, "Only by holding stock back"),
        (160, 3, "No, you cannot promise 160 by 2030-03-09 (Tea): you would be about 50 short"),
    ],
)
def test_a_promise_counts_other_sales_and_late_deliveries(shop, quantity, last_day, verdict):
    shop.stock("TEA", "A", 50, sells=10)
    shop.order("P1", 100, promised=3)
    result = shop.ask("promise", (0, last_day), product="TEA", quantity=quantity)
    assert result.text.startswith(verdict)


def test_a_no_gives_the_first_day_with_enough(shop):
    shop.stock("TEA", "A", 5, sells=10)
    shop.order("P1", 100, promised=6)
    result = shop.ask("promise", (0, 2), product="TEA", quantity=30)
    assert "There should be enough on 2030-03-12" in result.text


def test_cases_are_case_packs_and_reserved_units_are_not_free(shop):
    shop.stock("TEA", "A", 30, reserved=10)
    text = shop.ask("promise", product="TEA", quantity=2, unit="case").text
    assert text.startswith("No, you cannot promise 24 by 2030-03-06 (Tea): you would be about 4")
    assert "No past sales" in text


@pytest.mark.parametrize(
    ("asked", "reason"),
    [({"quantity": 0}, "more than zero"), ({"quantity": 1, "unit": "case"}, "no case size")],
)
def test_a_quantity_that_means_nothing_is_refused(shop, asked, reason):
    shop.stock("MOP", "A", 30)
    with pytest.raises(Refusal, match=reason):
        shop.ask("promise", product="MOP", **asked)
