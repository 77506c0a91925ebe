"""Several lines stand or fall together, and an amendment keeps its order's number."""

import pytest

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import MAX_LINES
from tests.domains.retail.actions.small_store import march

TEA, JAM, POT = ({"product": sku} for sku in ("TEA", "JAM", "POT"))
ORDER = """select line, sku, quantity, promised, cancelled from purchase_orders
    where "order" = 'P/0099' order by 1"""


def test_there_is_one_order_for_each_supplier_and_one_transfer_for_each_route(store):
    store.do("create_order", 6, location="A", lines=[TEA, POT | {"supplier": "Pots Ltd"}, JAM])
    store.do("create_transfer", 2, "AB", lines=[TEA, TEA | {"route": "AC"}, JAM])
    made = "select reference, sku from ledger where batch is not null order by id"
    assert store.rows(made) == [
        *[("APO-1001", "TEA"), ("APO-1002", "POT"), ("APO-1001", "JAM")],
        *[("ATR-1003", "TEA"), ("ATR-1004", "TEA"), ("ATR-1003", "JAM")],
    ]
    store.do("undo", transfer="ATR-1004")
    assert store.stock()["TEA", "A"] == 98


@pytest.mark.parametrize(
    ("tool", "lines", "reason"),
    [
        ("create_transfer", [TEA, JAM, TEA], "Line 2, Quince Jam: .* 30 of"),
        ("create_transfer", [TEA, TEA], "Line 2, Nettle Tea: .* 90"),
        ("correct_count", [TEA, JAM, TEA], "Line 3, Nettle Tea: Line 1 is about the same"),
        ("create_order", [TEA] * (MAX_LINES + 1), "at most 2,000 lines"),
    ],
)
def test_one_bad_line_names_itself(store, tool, lines, reason):
    place = {"route": "AB"} if tool == "create_transfer" else {"location": "A"}
    with pytest.raises(Refusal, match=reason):
        store.preview(tool, 50, lines=lines, **place)


def test_an_amendment_changes_adds_and_drops_lines_and_can_be_undone(store):
    before = store.rows(ORDER)
    lines = [TEA | {"quantity": -4, "adds": True}, JAM | {"quantity": 0}, POT | {"quantity": 3}]
    store.do("amend_order", order="P/0099", lines=lines)
    assert store.rows(ORDER) == [
        (1, "TEA", 32, "2025-03-15", None),
        (2, "JAM", 12, "2025-03-13", "2025-03-12"),
        (3, "TEA", 24, "2025-03-13", None),
        (4, "POT", 3, "2025-03-15", None),
    ]
    store.do("undo")
    assert store.rows(ORDER) == [*before, (4, "POT", 3, "2025-03-15", "2025-03-12")]


def test_an_amendment_keeps_what_has_arrived_and_takes_no_past_date(store):
    store.do("receive_order", 8, product="JAM", supplier="Leafworks")
    with pytest.raises(Refusal, match="cannot go below 8"):
        store.preview("amend_order", 7, order="P/0099", product="JAM")
    with pytest.raises(Refusal, match="has passed"):
        store.preview("amend_order", order="P/0099", due=march(11))


def test_goods_with_several_open_lines_are_offered_as_options_that_keep_the_quantity(store):
    assert "several open lines" in store.preview("receive_order", 4, order="P/0099").text
    asked = store.preview("receive_order", 4, product="JAM")
    assert asked.options == ["Receive P/0099, Quince Jam, Birch", "Receive M7, Quince Jam, Birch"]
    store.confirm(store.run(asked.readings[1]))
    assert store.rows("select received_quantity from transfers") == [(4,)]
