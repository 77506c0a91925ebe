"""An order as its supplier gets it, and what goods are worth beside a rule."""

import io
from datetime import datetime
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from assistant.domains.retail import DOMAIN
from assistant.engine.core.errors import Refusal
from assistant.engine.core.forms import as_page, as_workbook
from tests.domains.retail.actions.small_store import march, request


def form_of(store, number):
    with store.database.read() as connection:
        return DOMAIN.forms["order"](number, store.context(connection))


def test_what_the_lines_share_stands_above_them_and_the_amounts_add_up(store):
    form = form_of(store, "P/0099")
    assert list(form.details.values()) == ["P/0099", "Leafworks", march(8), "Birch"]
    assert form.lines == [
        [1, "TEA", "Nettle Tea", march(15), 3, 36, Decimal("2.10"), Decimal("75.60")],
        [2, "JAM", "Quince Jam", march(13), 2, 12, Decimal("3.05"), Decimal("36.60")],
        [3, "TEA", "Nettle Tea", march(13), 2, 24, Decimal("2.10"), Decimal("50.40")],
    ]
    assert form.totals == [None, None, "Total", None, None, 72, None, Decimal("162.60")]


def test_a_cancelled_part_and_a_missing_cost_are_left_out_and_noted(store):
    store.do("receive_order", 6, order="P/0099", product="TEA")
    store.do("cancel_order", order="P/0099", product="TEA")
    store.execute("update products set unit_cost = null where sku = 'JAM'")
    store.execute("update products set unit_cost = 1275 where sku = 'TEA'")
    form = form_of(store, "P/0099")
    assert [line[-3:] for line in form.lines] == [
        [12, None, None],
        [6, Decimal("0.1275"), Decimal("0.77")],
    ]
    assert form.notes[1:] == [
        "The total leaves out 1 line with no price.",
        "What was cancelled of 2 lines is left out.",
        "Already received: 6 units.",
    ]


def test_an_unknown_or_cancelled_order_is_refused(store):
    store.do("cancel_order", order="P/0099")
    for number, reason in (("P/0099", "is cancelled"), ("P/7", "P/7")):
        with pytest.raises(Refusal, match=reason):
            form_of(store, number)


def test_names_stay_text_and_figures_stay_numbers(store):
    store.execute("update products set name = '=1+<b>1' where sku = 'TEA'")
    form = form_of(store, "P/0098")
    assert b">=1+&lt;b&gt;1<" in as_page(form)
    sheet = load_workbook(io.BytesIO(as_workbook(form))).active
    rows = [[cell for cell in row if cell is not None] for row in sheet.values]
    assert ["Order date", datetime(2025, 3, 1)] in rows
    assert [1, "TEA", "=1+<b>1", 2, 24, 2.1, 50.4] in rows
    assert ["Total", 24, 50.4] in rows
    assert "f" not in {cell.data_type for row in sheet.rows for cell in row}


def test_goods_are_valued_by_the_unit_or_the_case(store):
    asked = [(30, None, "JAM"), (2, "case", "TEA"), (3, None, "POT")]
    with store.database.read() as connection:
        said = [
            DOMAIN.worth(request("documents", n, unit=unit, product=sku), store.context(connection))
            for n, unit, sku in asked
        ]
    assert said == [
        "The value at cost of 30 units of Quince Jam is 91.50.",
        "The value at cost of 24 units of Nettle Tea is 50.40. That is 2 cases of 12.",
        "I cannot value that: Clay Pot has no cost or no case pack on record.",
    ]
