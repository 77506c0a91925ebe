"""Undoing a change, and reading the ledger."""

from string import Formatter

import pytest

from assistant.domains.retail import DOMAIN
from assistant.engine.core.errors import Refusal
from assistant.engine.core.values import Period
from assistant.engine.core.wording import CJK
from tests.domains.retail.actions.small_store import march, request


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("tool", "named"),
    [
        ("receive_transfer", {"transfer": "M7", "quantity": 4}),
        ("cancel_transfer", {"transfer": "M7"}),
        ("receive_order", {"order": "P/0099"}),
        ("cancel_order", {"order": "P/0099"}),
        ("correct_count", {"product": "JAM", "location": "B", "quantity": 9}),
        ("correct_count", {"product": "JAM", "location": "C", "quantity": 9}),
    ],
)
def test_undo_restores_every_row_and_only_adds_to_the_ledger(store, tool, named, language):
    store.language = language
    before = store.state()
    store.do(tool, **named)
    written = store.rows("select * from ledger order by id")
    assert store.state() != before
    assert bool(CJK.search(store.do("undo").text)) == (language == "zh")
    assert store.state() == before
    assert store.rows("select * from ledger order by id")[: len(written)] == written
    reversed_ids = store.rows("select reverses from ledger where reverses > 0 order by 1")
    assert reversed_ids == store.rows(f"select id from ledger where kind = '{tool}' order by 1")


def test_undoing_a_new_order_cancels_it_and_keeps_its_number(store):
    before = store.stock()
    store.do("create_transfer", 5, "AB", product="TEA")
    store.do("create_order", 5, product="TEA", location="A")
    assert store.do("undo").text.startswith("Undid order APO-1002 of 5 units")
    assert store.do("undo").text.startswith("Undid transfer ATR-1001 of 5 units")
    assert store.stock() == before
    assert store.rows("select transfer from transfers where cancelled is not null") == [
        ("ATR-1001",)
    ]
    with pytest.raises(Refusal, match="no such change"):
        store.preview("undo")
    assert store.do("create_transfer", 5, "AB", product="TEA").keys["transfer"] == ["ATR-1003"]


def test_undoing_a_second_receipt_restores_the_date_of_the_first(store):
    store.do("receive_transfer", 4, transfer="M7")
    store.today = march(14)
    store.do("receive_transfer", transfer="M7")
    store.do("undo")
    assert store.rows("select received, received_quantity from transfers") == [("2025-03-12", 4)]


def test_another_users_change_is_undone_only_by_its_number(store):
    store.do("cancel_transfer", transfer="M7")
    store.user = "bo"
    with pytest.raises(Refusal, match="no such change"):
        store.preview("undo")
    with pytest.raises(Refusal, match="no change to P/0099"):
        store.preview("undo", order="P/0099")
    assert "made by ana on 2025-03-12" in store.preview("undo", transfer="M7").text


def test_a_transfer_that_someone_has_received_since_cannot_be_undone(store):
    store.do("create_transfer", 5, "AB", product="TEA")
    store.user = "bo"
    store.do("receive_transfer", 2, transfer="ATR-1001")
    store.user = "ana"
    with pytest.raises(Refusal, match="ATR-1001 has changed since"):
        store.preview("undo")


def test_a_receipt_whose_units_have_moved_on_cannot_be_undone(store):
    store.do("receive_order", order="P/0099", product="TEA")
    store.do("create_transfer", 20, "BC", product="TEA")
    with pytest.raises(Refusal, match="Birch has 45 of Nettle Tea available, so 60 cannot"):
        store.preview("undo", order="P/0099")


def test_undo_never_spoils_a_later_count_or_import(store):
    store.do("receive_transfer", transfer="M7")
    store.do("correct_count", 8, product="JAM", location="B")
    with pytest.raises(Refusal, match="counted or imported since"):
        store.preview("undo", transfer="M7")
    store.record_import("JAM", "B", 0)
    with pytest.raises(Refusal, match="counted or imported since"):
        store.preview("undo")


def test_the_ledger_tells_who_when_and_why_newest_first(store):
    store.do("create_transfer", 5, "AB", product="TEA")
    store.do("undo")
    store.user = "bo"
    store.do("correct_count", 97, product="TEA", location="A", text="Three split")
    result = store.preview("ledger", product="TEA", location="A")
    assert result.text.endswith(
        "Latest: count, Nettle Tea at Alder, by bo on 2025-03-12. "
        "On hand: -3. Reason: “Three split”."
    )
    assert [(*row[2:4], *row[6:]) for row in result.tables[0].rows] == [
        ("bo", "count", 97, -3, None, "Three split"),
        ("ana", "undo of transfer sent", 5, 5, "ATR-1001", None),
        ("ana", "transfer sent", 5, -5, "ATR-1001", None),
        ("local", "import", None, 100, None, None),
    ]


def test_the_ledger_is_narrowed_by_order_period_and_limit(store):
    store.do("receive_order", order="P/0099")
    store.today = march(13)
    store.do("cancel_transfer", transfer="M7")

    def references(asked):
        return [row[8] for table in store.run(asked).tables for row in table.rows]

    everything = request("ledger")
    assert references(everything) == ["M7", "P/0099", "P/0099", "P/0099"]
    assert references(everything.but(limit=2)) == ["M7", "P/0099"]
    assert references(everything.but(period=Period(start=march(13), end=march(20)))) == ["M7"]
    assert references(request("ledger", transfer="M7")) == ["M7"]
    assert references(request("ledger", location="C")) == []
    assert "leaves out 5 from imports" in store.run(everything).text


def test_both_languages_of_a_template_take_the_same_values():
    names = [name for name in DOMAIN.templates if name.startswith(("action.", "ledger."))]
    assert names
    for name in names:
        english, chinese = (
            {field for _, field, *_ in Formatter().parse(DOMAIN.templates[name][language]) if field}
            for language in ("en", "zh")
        )
        assert english == chinese, name
