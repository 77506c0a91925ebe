import csv
import gzip
import io
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
import xlwt

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.delimited import MOST_TEXT_BYTES

HEADER = ["tag", "name", "deposit"]
WESTERN = [["00410", 'Scie à métaux, 12"', "1234.5"], ["4006381333931", "Größe L", "-3"]]
CHINESE = [["00410", "电钻 (大号)", "1234.5"], ["4006381333931", "T型扳手", "-3"]]


def stored(rows):
    return [(tag, name, Decimal(deposit), False) for tag, name, deposit in rows]


def text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def xlsx(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def xls(rows):
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("one")
    for r, row in enumerate(rows):
        for c, value in enumerate(row):
            style = xlwt.easyxf(num_format_str="D-MMM-YY" if isinstance(value, date) else "General")
            sheet.write(r, c, value, style)
    book.save(out)
    return out.getvalue()


def html(rows):
    body = "".join("<tr>" + "".join(f"<td>{c}</td>" for c in row) + "</tr>" for row in rows)
    return f"<html><body><table>{body}</table></body></html>"


def office_xml(rows):
    cell = '<Cell><Data ss:Type="String">{}</Data></Cell>'
    body = "".join(f"<Row>{''.join(map(cell.format, row))}</Row>" for row in rows)
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return (
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        f'<Worksheet ss:Name="one"><Table>{body}</Table></Worksheet></Workbook>'
    )


WAYS_TO_SAVE = {
    "plain": text,
    "bom": lambda rows: text(rows).encode("utf-8-sig"),
    "utf-16 tabs": lambda rows: text(rows, delimiter="\t").encode("utf-16"),
    "utf-16 without a mark": lambda rows: text(rows).encode("utf-16-be"),
    "code page": lambda rows: text(rows).encode("gbk" if rows[1:] == CHINESE else "cp1252"),
    "semicolons": lambda rows: "sep=;\n" + text(rows, delimiter=";"),
    "bars": lambda rows: text(rows, delimiter="|", lineterminator="\n").rstrip(),
    "old mac": lambda rows: text(rows, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "padded": lambda rows: text([[f" {cell}\t" for cell in row] + [""] for row in rows]),
    "upper case": lambda rows: text([[cell.upper() for cell in rows[0]], *rows[1:]]),
    "reversed": lambda rows: text([row[::-1] for row in rows]),
    "guarded": lambda rows: text([rows[0], *([f'="{r[0]}"', *r[1:]] for r in rows[1:])]),
    "report": lambda rows: text(
        [
            ["Shed list, spring"],
            ["Printed:", "2026-01-01"],
            [],
            *rows[:2],
            ["", "", ""],
            rows[0],
            rows[2],
            ["Total", "", "1231.5"],
            ["Printed by: office"],
        ]
    ),
    "xlsx": lambda rows: xlsx(notes=[["Read me"]], list=rows, empty=[]),
    "xls": xls,
    "web page": html,
    "office xml": office_xml,
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("rows", [WESTERN, CHINESE], ids=["western", "chinese"])
def test_a_table_is_the_same_however_it_is_saved(shed, way, rows):
    shed.load(WAYS_TO_SAVE[way]([HEADER, *rows]), name="export.dat")
    assert shed.rows("tools") == stored(rows)


def test_an_encoding_is_judged_by_the_whole_file(shed):
    filler = [[f"A{n}", "Claw hammer with a steel shaft " * 32, "1"] for n in range(4500)]
    shed.load(text([HEADER, *filler, ["Z", "Crème", "1"]]).encode("cp1252"))
    assert shed.rows("tools")[-1][1] == "Crème"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "gbk"])
def test_a_large_table_is_judged_by_a_sample_of_whole_characters(shed, monkeypatch, encoding):
    monkeypatch.setattr("assistant.engine.importing.delimited._CHUNK_BYTES", 1024)
    rows = [[f"A{n:03}", f"大号电钻 {n}", "1"] for n in range(200)]
    shed.load(text([HEADER, *rows]).encode(encoding))
    assert shed.rows("tools") == stored(rows)


def test_an_unknown_encoding_is_asked_for(shed):
    content = "tag,name,deposit\nA,молоток большой,1\n".encode("cp1251")
    with pytest.raises(AssistantError, match="--encoding"):
        shed.load(content)
    shed.load(content, encoding="cp1251")
    assert shed.rows("tools")[0][1] == "молоток большой"


def test_a_named_encoding_is_used_in_place_of_the_likeliest(shed):
    shed.load("tag,name,deposit\nA,ドライバー,1\n".encode("cp932"), encoding="cp932")
    assert shed.rows("tools")[0][1] == "ドライバー"


def test_a_cell_of_several_lines_becomes_one_line(shed):
    shed.load('tag,name,deposit\nA,"Claw\r\nhammer",1\n')
    assert shed.rows("tools")[0][1] == "Claw hammer"


@pytest.mark.parametrize("save", [lambda rows: xlsx(one=rows), xls], ids=["xlsx", "xls"])
def test_a_workbook_s_numbers_and_dates_are_taken_as_they_are(shed, save):
    rows = [["ticket", "tool", "out", "hours"], [1, 4006381333931, datetime(2026, 3, 4, 9), 1.234]]
    shed.load(save(rows), name="book.xlsx")
    assert shed.rows("hires") == [(1, "4006381333931", date(2026, 3, 4), None, 1.234, None)]


def test_a_workbook_s_padded_codes_and_merged_cells_read_as_they_look(shed):
    def dress(book):
        book["one"]["B2"].number_format = "00000"
        book["one"].merge_cells("C2:C3")

    rows = [["ticket", "tool", "out"], [1, 410, date(2026, 3, 4)], [2, "B", None]]
    shed.load(xlsx(dress, one=rows), name="book.xlsx")
    day = date(2026, 3, 4)
    assert [row[:3] for row in shed.rows("hires")] == [(1, "00410", day), (2, "B", day)]


def test_a_hidden_sheet_is_read_only_when_it_is_named(shed):
    def hide(book):
        book["old"].sheet_state = "hidden"

    content = xlsx(hide, new=[HEADER, ["A", "Saw", 1]], old=[HEADER, ["B", "Awl", 1]])
    assert shed.load(content, name="book.xlsx").passed_over == ["book.xlsx [old] is hidden."]
    assert [row[0] for row in shed.rows("tools")] == ["A"]
    shed.load(content, name="book.xlsx", sheets=("Old",))
    assert [row[0] for row in shed.rows("tools")] == ["A", "B"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"%PDF-1.7", "docs add"),
        (bytes(range(256)) * 4, "data.csv is not"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 locked", "password"),
        (gzip.compress(b"tag,name\n" * 99)[:-12], "Cannot read"),
        ("tag,deposit,name\nA,1,大号电钻，带电池\n".encode() + b"B,1,\xff\n", "damaged"),
        ('tag,deposit,name\nA,1,"Saw\nB,1,Awl\n', "row 2: a quote"),
        ('tag,deposit,name\nA,1,"Saw\nB,1,12" Awl\n', "run into the next row"),
        ("tag,name,deposit\nA,Saw,1,200\n", "row 2: has 4 cells"),
        ("colour,shape\nred,round\n", "--as TABLE"),
        ("tag,deposit\n4.00638E+12,1\n", "lost digits"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(shed, content, cause):
    with pytest.raises(AssistantError, match=cause):
        shed.load(content)
    assert shed.storage.is_empty()


def test_a_file_over_the_limit_is_refused_unread(shed):
    path = shed.write("huge.csv", "tag,name\n")
    with path.open("ab") as file:
        file.truncate(MOST_TEXT_BYTES + 1)
    with pytest.raises(AssistantError, match="limit of 4,096 MB"):
        shed.run(path)
    path.unlink()
