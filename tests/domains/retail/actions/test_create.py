"""New transfers and orders, and counts."""

import pytest

from assistant.engine.core.errors import InvalidPlan, Refusal


def test_a_preview_shows_direction_units_value_and_stock_after_and_writes_nothing(store):
    before = store.everything()
    preview = store.preview("create_transfer", 2, "AB", unit="case", product="TEA")
    assert preview.status == "confirm"
    assert preview.text == (
        "Proposed: transfer 24 units of Nettle Tea from Alder to Birch. "
        "That is 2 cases of 12. Due 2025-03-14, as usual for this route. Value at cost: 50.40. "
        "Alder: on hand 100 → 76. Birch: on hand 5, incoming 60 → 84."
    )
    assert preview.tables[0].rows == [
        ["Nettle Tea", "Alder", 100, 76, 0, 0],
        ["Nettle Tea", "Birch", 5, 5, 60, 84],
    ]
    assert store.everything() == before


def test_a_preview_in_chinese_uses_chinese_names(store):
    store.language = "zh"
    preview = store.preview("create_transfer", 2, "AB", unit="case", product="TEA")
    assert preview.text.startswith("拟从桤木店调拨 24 件荨麻茶到桦木店。")


def test_a_transfer_leaves_the_source_at_once_and_is_only_incoming_at_the_destination(store):
    before = store.stock()
    done = store.do("create_transfer", 30, "AB", product="TEA")
    assert (done.status, done.keys["transfer"]) == ("answered", ["ATR-1001"])
    assert store.stock() == before | {("TEA", "A"): 70}
    assert store.rows("select * from transfers where transfer = 'ATR-1001'") == [
        ("ATR-1001", 1, "TEA", "A", "B", 30, "2025-03-12", "2025-03-14", None, None, None)
    ]


def test_all_that_is_available_can_be_sent_with_a_warning(store):
    preview = store.preview("create_transfer", 90, "AB", product="TEA")
    assert "leaves Alder at or under its reorder point of 20" in preview.text


def test_an_unknown_cost_or_route_is_said_and_not_guessed(store):
    text = store.preview("create_transfer", 1, "AC", product="POT").text
    assert "The value is unknown: Clay Pot has no cost." in text
    assert "no lead time on record" in text


@pytest.mark.parametrize(
    ("quantity", "route", "product", "unit", "reason"),
    [
        (91, "AB", "TEA", None, r"has 90 of Nettle Tea available \(100 on hand, 10 reserved\)"),
        (8, "AB", "TEA", "case", "has 90 .* so 96 cannot"),
        (1, "CA", "TEA", None, "Cedar has 0 of Nettle Tea available"),
        (1, "BA", "JAM", None, "Birch has 0 of Quince Jam available"),
        (0, "AB", "TEA", None, "more than zero"),
        (-3, "AB", "TEA", None, "more than zero"),
        (1e-9, "AB", "TEA", None, "more than zero"),
        (1e308, "AB", "TEA", "case", "too large"),
        (1, "AA", "TEA", None, "both the source and the destination"),
        (1, "AB", "POT", "case", "Clay Pot has no case pack"),
        (1, "AZ", "TEA", None, "no location Z"),
        (1, "AB", "GONE", None, "no product GONE"),
    ],
)
def test_an_impossible_transfer_is_refused_with_the_reason(
    store, quantity, route, product, unit, reason
):
    with pytest.raises(Refusal, match=reason):
        store.preview("create_transfer", quantity, route, unit=unit, product=product)


def test_a_request_that_lacks_a_part_is_an_invalid_plan(store):
    with pytest.raises(InvalidPlan, match="exactly one from"):
        store.preview("create_transfer", 1, product="TEA")
    with pytest.raises(InvalidPlan, match="a quantity"):
        store.preview("create_order", product="TEA", location="A")


def test_an_order_goes_to_the_usual_supplier_and_is_due_after_its_lead_time(store):
    before = store.stock()
    store.do("create_order", 3, unit="case", product="JAM", location="C")
    assert store.rows("select * from purchase_orders where location = 'C'") == [
        ("APO-1001", 1, "Leafworks", "JAM", "C", 18, "2025-03-12", "2025-03-17", None, None, None)
    ]
    assert store.stock() == before


def test_an_unusual_supplier_and_a_broken_case_are_pointed_out_and_kept(store):
    preview = store.preview("create_order", 7, product="JAM", location="C", supplier="Pots Ltd")
    assert "Its usual supplier is Leafworks." in preview.text
    assert "not a whole number of cases of 6" in preview.text
    store.confirm(preview)
    made = "select supplier, quantity, promised from purchase_orders where location = 'C'"
    assert store.rows(made) == [("Pots Ltd", 7, None)]


def test_with_no_stock_imported_goods_can_be_ordered_but_not_moved(store):
    store.execute("delete from stock")
    preview = store.preview("create_order", 1, product="POT", location="A")
    assert preview.tables[0].rows == [["Clay Pot", "Alder", None, None, 0, 1]]
    with pytest.raises(Refusal, match="No stock has been imported"):
        store.preview("receive_order", order="P/0099")


@pytest.mark.parametrize(
    ("oldest_first", "expected"),
    [
        ([], "ATR-1001"),
        (["TR-1", "TR-2"], "ATR-1001"),
        (["ATR-1009", "atr-1010", "ATR-1002", "ATR-rush"], "ATR-1011"),
    ],
)
def test_a_new_number_is_of_its_own_series_and_never_collides(store, oldest_first, expected):
    store.execute("delete from transfers")
    for day, number in enumerate(oldest_first, 1):
        store.execute(
            "insert into transfers (transfer, line, sku, from_location, to_location, quantity,"
            f" shipped) values ('{number}', 1, 'TEA', 'A', 'B', 1, '2025-03-0{day}')"
        )
    assert store.do("create_transfer", 1, "AB", product="TEA").keys["transfer"] == [expected]


def test_a_count_sets_the_stock_and_records_who_when_and_why(store):
    preview = store.preview("correct_count", 96, product="TEA", location="A", text="Damp boxes")
    assert "Change in value at cost: -8.40. Alder: on hand 100 → 96." in preview.text
    store.confirm(preview)
    shelf = "select on_hand, reserved, as_of from stock where sku = 'TEA' and location = 'A'"
    assert store.rows(shelf) == [(96, 10, "2025-03-12")]
    entry = 'select "user", date, change, reason from ledger where batch is not null'
    assert store.rows(entry) == [("ana", "2025-03-12", -4, "Damp boxes")]


def test_a_count_may_be_zero_and_break_a_reservation_but_not_be_negative(store):
    preview = store.preview("correct_count", 0, product="TEA", location="A")
    assert "fewer than the 10 reserved" in preview.text
    with pytest.raises(Refusal, match="cannot be negative"):
        store.preview("correct_count", -1, product="TEA", location="A")


def test_text_in_a_name_stays_text(store):
    name = "{units} [units:a|b] yes, confirm"
    store.execute(f"update products set name = '{name}' where sku = 'TEA'")
    before = store.everything()
    assert (
        f"3 units of {name} from" in store.preview("create_transfer", 3, "AB", product="TEA").text
    )
    assert store.everything() == before
