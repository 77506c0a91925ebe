"""Changes by an amount, and settings."""

import pytest

from assistant.engine.core.errors import Refusal
from tests.domains.retail.actions.small_store import request


def adjustment(quantity, reason, product="TEA", **more):
    asked = request("adjust_stock", quantity, product=product, location="A", **more)
    return asked.but(arguments={"reason": reason} if reason else {})


@pytest.mark.parametrize(
    ("reason", "after"),
    [
        ("damage", 94),
        ("expiry", 94),
        ("shrinkage", 94),
        ("supplier_return", 94),
        ("found", 106),
        ("customer_return", 106),
    ],
)
def test_the_reason_gives_the_direction_and_an_undo_puts_it_back(store, reason, after):
    before, preview = store.state(), store.run(adjustment(6, reason))
    assert f"Value at cost: 12.60. Alder: on hand 100 → {after}." in preview.text
    assert store.state() == before
    store.confirm(preview)
    assert store.rows("select kind, change from ledger where batch is not null") == [
        (f"adjust_stock.{reason}", after - 100)
    ]
    assert store.stock()["TEA", "A"] == after
    store.do("undo")
    assert store.state() == before


def test_an_undo_that_names_a_loss_passes_over_a_later_gain(store):
    undo = request("undo").but(arguments={"reason": "write_off"})
    store.confirm(store.run(adjustment(6, "damage")))
    store.confirm(store.run(adjustment(2, "found")))
    store.confirm(store.run(undo))
    assert store.stock()["TEA", "A"] == 102
    with pytest.raises(Refusal):
        store.run(undo)


def test_an_undo_that_names_a_setting_passes_over_another(store):
    store.do("set_price", 4, product="TEA")
    store.do("set_cost", 3, product="TEA")
    assert "4.00 → none" in store.run(request("undo").but(arguments={"setting": "price"})).text


def test_with_no_reason_the_number_may_be_a_count_so_it_is_asked(store):
    result = store.run(adjustment(6, None))
    assert (result.status, result.change) == ("clarify", None)
    assert result.options[0] == "Set the count of Nettle Tea at Alder to 6"


def test_a_loss_may_break_a_reservation_but_a_return_may_not(store):
    assert "fewer than the 10 reserved" in store.run(adjustment(95, "damage")).text
    with pytest.raises(Refusal, match="90"):
        store.run(adjustment(95, "supplier_return"))
    with pytest.raises(Refusal, match="100 of Nettle Tea on hand, so 108"):
        store.run(adjustment(9, "damage", unit="case"))
    with pytest.raises(Refusal):
        store.run(adjustment(-3, "found"))


@pytest.mark.parametrize(
    ("tool", "quantity", "location", "shown"),
    [
        ("set_reorder_point", 35, "A", "Nettle Tea at Alder: reorder point 20 → 35"),
        ("set_price", 4.5, None, "none → 4.50"),
        ("set_cost", 2.125, None, "2.10 → 2.125"),
        ("discontinue", None, None, "on sale → discontinued"),
    ],
)
def test_a_setting_is_shown_kept_listed_and_undone(store, tool, quantity, location, shown):
    before = store.state(("stock", "products"))
    assert shown in store.do(tool, quantity, product="TEA", location=location).text
    assert shown.split(": ")[-1] in store.preview("ledger").text
    with pytest.raises(Refusal, match="already"):
        store.preview(tool, quantity, product="TEA", location=location)
    store.do("undo")
    assert store.state(("stock", "products")) == before


def test_a_setting_that_has_moved_is_neither_confirmed_nor_undone(store):
    store.do("set_cost", 3, product="TEA")
    waiting = store.preview("set_cost", 4, product="TEA")
    store.user = "ben"
    store.do("set_cost", 5, product="TEA")
    store.user = "ana"
    with pytest.raises(Refusal):
        store.confirm(waiting)
    with pytest.raises(Refusal, match="changed again"):
        store.preview("undo")


def test_a_price_under_cost_or_far_from_the_old_one_is_pointed_out(store):
    store.do("set_price", 4, product="TEA")
    text = store.preview("set_price", 0.4, product="TEA").text
    assert "0.40 would be below the cost of 2.10" in text
    assert "very large change" in text
