"""Receiving and cancelling."""

import pytest

from assistant.engine.core.errors import Refusal

ARRIVED = "select received_quantity from purchase_orders where \"order\" = 'P/0099' order by line"


def test_receiving_an_order_books_in_every_line(store):
    before = store.stock()
    done = store.do("receive_order", order="P/0099")
    assert done.text.startswith("Received 72 units of 2 products at Birch on order P/0099.")
    assert store.stock() == before | {("TEA", "B"): 65, ("JAM", "B"): 10}
    with pytest.raises(Refusal, match="received in full"):
        store.preview("receive_order", order="P/0099")


def test_a_part_fills_the_line_that_was_due_first_and_leaves_the_rest_open(store):
    done = store.do("receive_order", 30, order="P/0099", product="TEA")
    assert done.tables[1].rows == [["Nettle Tea", "Birch", 5, 35, 60, 30]]
    assert store.rows(ARRIVED) == [(6,), (None,), (24,)]
    store.do("receive_order", order="P/0099", product="TEA")
    assert store.rows(ARRIVED) == [(36,), (None,), (24,)]


def test_fractions_add_up_to_a_whole_delivery(store):
    store.do("create_transfer", 0.3, "AC", product="TEA")
    store.do("receive_transfer", 0.1, transfer="ATR-1001")
    store.do("receive_transfer", 0.2, transfer="ATR-1001")
    assert store.stock()["TEA", "C"] == 0.3
    with pytest.raises(Refusal, match="received in full"):
        store.preview("receive_transfer", transfer="ATR-1001")


def test_a_cancelled_transfer_returns_only_what_has_not_arrived(store):
    before = store.stock()
    store.do("receive_transfer", 1, unit="case", transfer="M7")
    store.do("cancel_transfer", transfer="M7")
    assert store.stock() == before | {("JAM", "A"): 34, ("JAM", "B"): 4}
    for tool in ("receive_transfer", "cancel_transfer"):
        with pytest.raises(Refusal, match="was cancelled"):
            store.preview(tool, transfer="M7")


def test_one_product_can_be_cancelled_from_an_order_and_no_stock_moves(store):
    before = store.stock()
    store.do("cancel_order", order="P/0099", product="JAM")
    cancelled = "select sku, cancelled from purchase_orders where cancelled is not null"
    assert store.rows(cancelled) == [("JAM", "2025-03-12")]
    assert store.stock() == before


@pytest.mark.parametrize(
    ("tool", "named", "reason"),
    [
        ("receive_transfer", {"transfer": "M7", "quantity": 11}, "only 10 of Quince Jam still"),
        ("receive_transfer", {"transfer": "M7", "quantity": 0}, "more than zero"),
        ("receive_transfer", {"transfer": "M7", "product": "TEA"}, "holds Quince Jam at Birch"),
        ("receive_transfer", {"transfer": "M7", "route": "BA"}, "no such line"),
        ("receive_transfer", {"transfer": "M6"}, "no transfer M6"),
        ("receive_order", {"order": "P/0099", "location": "A"}, "no such line"),
        ("cancel_order", {"order": "P/0098"}, "received in full"),
        ("cancel_transfer", {"transfer": "M7", "quantity": 4}, "cancelled whole"),
    ],
)
def test_what_is_not_still_to_come_is_refused_with_the_reason(store, tool, named, reason):
    with pytest.raises(Refusal, match=reason):
        store.preview(tool, **named)
