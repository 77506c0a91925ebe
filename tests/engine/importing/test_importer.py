import csv
import io
from dataclasses import replace
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.engine.core.errors import AssistantError, DeclarationError
from assistant.engine.importing.exporting import write_csv, write_xlsx
from assistant.engine.importing.summary import BadRows, Counts

TOOLS = "tag,name,deposit,powered\nT1,Saw,5,no\nT2,Drill,20.50,yes\n"
HIRES = "ticket,tool,out,fee\n1,T1,2026-01-05,3\n2,drill,2026-01-06,4\n"


def test_tables_are_found_by_their_columns_and_loaded_things_first(shed):
    shed.write("in/a.csv", HIRES)
    shed.write("in/b.csv", TOOLS)
    shed.write("in/readme.txt", "Exported on Monday")
    shed.write("in/~$lock.xlsx", "x")
    summary = shed.run(shed.folder / "in")
    assert [sheet.table for sheet in summary.sheets] == ["tools", "hires"]
    assert summary.passed_over == ["readme.txt is no table."]
    assert shed.rows("tools") == [("T1", "Saw", 5, False), ("T2", "Drill", Decimal("20.5"), True)]
    assert [row[1] for row in shed.rows("hires")] == ["T1", "T2"]


def test_a_thing_that_a_row_names_is_created(shed):
    shed.load("ticket,tool,tool name,out\n1,T9,Ladder,2026-01-05\n")
    assert shed.rows("tools") == [("T9", "Ladder", None, False)]


def test_a_name_that_two_things_share_is_not_guessed(shed):
    shed.load("tag,name,deposit\nT1,Saw,1\nT2,Saw,2\n")
    with pytest.raises(BadRows, match='"Saw" could be any of T1, T2'):
        shed.load("ticket,tool,out\n1,Saw,2026-01-05\n")


def test_the_same_file_twice_changes_nothing(shed):
    paths = shed.write("a.csv", TOOLS), shed.write("b.csv", HIRES)
    shed.run(*paths)
    version = shed.storage.data_version()
    again = shed.run(*paths)
    assert version is not None
    assert shed.storage.data_version() == version
    assert again.sheets[1].counts == {"hires": Counts(unchanged=2)}
    assert str(again).endswith("Nothing changed.")


def test_a_later_file_replaces_only_the_rows_and_columns_that_it_has(shed):
    shed.load(HIRES)
    version = shed.storage.data_version()
    summary = shed.load("ticket,tool,out\n1,T1,2026-02-01\n3,T1,2026-02-02\n")
    assert summary.sheets[0].counts == {"hires": Counts(added=1, changed=1)}
    assert [(row[2].month, row[5]) for row in shed.rows("hires")] == [(2, 3), (1, 4), (2, None)]
    assert shed.storage.data_version() != version


def test_one_bad_row_stops_every_file_and_is_named(shed):
    paths = (
        shed.write("a.csv", TOOLS),
        shed.write("b.csv", HIRES + "3,T1,2026-01-07,free\n4,T1,,1\n"),
    )
    with pytest.raises(BadRows) as error:
        shed.run(*paths)
    assert str(error.value).splitlines()[1:] == [
        '  b.csv, row 4, column "fee": "free" is not a number.',
        '  b.csv, row 5, column "out": the out is missing.',
    ]
    assert shed.rows("tools") == []
    assert shed.storage.is_empty()


def test_bad_rows_can_be_skipped_and_leave_nothing_behind(shed):
    summary = shed.load(HIRES + "3,T7,never,1\n", skip_bad_rows=True)
    assert [row[0] for row in shed.rows("hires")] == [1, 2]
    assert "T7" not in [row[0] for row in shed.rows("tools")]
    assert "Skipped 1: could not be read (row 4)" in str(summary)


def test_two_rows_with_one_key_are_refused_where_nothing_adds_up(shed):
    with pytest.raises(BadRows, match="several rows have the ticket 1"):
        shed.load(HIRES + "1,T2,2026-01-09,1\n")


def test_a_dry_run_reports_the_same_and_writes_nothing(shed):
    flags = {"columns": {"Label": "name"}}
    dry = shed.load("tag,Label,Shelf,deposit\nT1,Saw,3,1\n", dry_run=True, **flags)
    assert shed.storage.is_empty()
    assert str(dry).splitlines() == [
        "data.csv → tools (1 row)",
        "  Columns: tag, Label → name, deposit",
        "  Left out: Shelf",
        "  tools: 1 added",
        "Dry run: nothing was written.",
    ]
    assert shed.load("tag,Label,Shelf,deposit\nT1,Saw,3,1\n", **flags).sheets == dry.sheets


def test_a_table_and_a_mapping_are_remembered_for_the_same_header(shed):
    shed.load(
        "Nr,Was,Wann\n1,T1,2026-01-05\n",
        table="hires",
        columns={"nr": "ticket", "Was": "tool", "Wann": "out"},
    )
    shed.load("Nr,Was,Wann\n2,T1,2026-01-06\n", name="next.csv")
    assert [row[0] for row in shed.rows("hires")] == [1, 2]


def test_a_value_can_stand_for_a_missing_column(shed):
    shed.load("ticket,tool\n1,T1\n", values={"out": "2026-01-05"})
    assert shed.rows("hires")[0][2] == date(2026, 1, 5)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"table": "sheds"}, "Choose tools, hires"),
        ({"table": "hires"}, "no column for ticket"),
        ({"columns": {"name": "label"}}, "no field label"),
        ({"columns": {"Label": "name"}}, 'No file has a column "Label"'),
        ({"encoding": "klingon"}, "no text encoding"),
    ],
)
def test_a_wrong_option_is_named(shed, flags, cause):
    with pytest.raises(AssistantError, match=cause):
        shed.load(TOOLS, **flags)


def test_progress_is_told_as_a_long_file_streams(shed):
    seen = []
    path = shed.write(
        "long.csv", "ticket,tool,out\n" + "".join(f"{n},T,2026-01-05\n" for n in range(9000))
    )
    shed.run(path, progress=lambda name, rows: seen.append((name, rows)))
    assert seen == [("long.csv", 4000), ("long.csv", 8000), ("long.csv", 9000)]


def test_synonyms_are_data(shed):
    shed.write(
        "layouts/words.toml", '[plain.tools.headers]\ntag = ["Asset No"]\ndeposit = ["押金"]\n'
    )
    shed.imports = replace(shed.imports, layouts=shed.folder / "layouts")
    shed.load("ASSET_NO,押金（元）\nT1,5\n")
    assert shed.rows("tools") == [("T1", "T1", 5, False)]


@pytest.mark.parametrize(
    "layout", ['[plain.tools.headers]\ntga = ["x"]', "[plain.tools]\nheadres = 1"]
)
def test_a_slip_in_a_layout_is_named(shed, layout):
    shed.write("layouts/words.toml", layout)
    shed.imports = replace(shed.imports, layouts=shed.folder / "layouts")
    with pytest.raises(DeclarationError, match=r"tga|headres"):
        shed.load(TOOLS)


def test_an_export_has_a_byte_order_mark_and_no_formulas(shed):
    shed.load("tag,name,deposit\nT1,=SUM(A1),-2\nT2,@电钻,1\n")
    assert shed.export("tools") == (
        "\ufefftag,name,deposit,powered\nT1,'=SUM(A1),-2,False\nT2,'@电钻,1,False\n"
    )


def test_an_exported_workbook_keeps_text_as_text(shed):
    path = shed.folder / "tools.xlsx"
    write_xlsx(path, "tools", ["tag", "name", "deposit"], [("00410", "=SUM(A1)", Decimal("1.5"))])
    cells = openpyxl.load_workbook(path).active[2]
    assert [(c.value, c.data_type) for c in cells] == [
        ("00410", "s"),
        ("=SUM(A1)", "s"),
        (1.5, "n"),
    ]
    shed.run(path)
    assert shed.rows("tools") == [("00410", "=SUM(A1)", Decimal("1.5"), False)]


NAMES = st.text("=+-@'\",;| \\09aé电", min_size=1, max_size=6).filter(lambda t: t == t.strip())
MONEY = st.decimals(-(10**6), 10**6, places=3)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(NAMES, MONEY), min_size=1, max_size=6))
def test_what_is_exported_is_imported_unchanged(new_shed, values):
    rows = [(f"T{n}", name, money, bool(n % 2)) for n, (name, money) in enumerate(values)]
    text, shed = io.StringIO(), new_shed()
    write_csv(text, ["tag", "name", "deposit", "powered"], rows)
    shed.load(text.getvalue())
    assert shed.rows("tools") == rows
    assert not any(row[1][0] in "=+-@" for row in csv.reader(io.StringIO(shed.export("tools"))))
