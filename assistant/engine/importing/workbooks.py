"""Reads XLSX and XLS workbooks, and the web pages and XML that some systems call .xls."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.cells import REPEATED, Exact
from assistant.engine.importing.delimited import MOST_TEXT_BYTES, table_encoding, too_large
from assistant.engine.importing.sheets import Merge, Row, Sheet, unmerged

MOST_WORKBOOK_BYTES = 200 << 20
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_OFFICE = "{urn:schemas-microsoft-com:office:spreadsheet}"


def open_xlsx(path: Path, stack: ExitStack) -> list[Sheet]:
    import openpyxl

    with _named_damage(path), warnings.catch_warnings(action="ignore"):
        archive = stack.enter_context(zipfile.ZipFile(path))
        if sum(member.file_size for member in archive.infolist()) > MOST_TEXT_BYTES:
            raise too_large(path, MOST_TEXT_BYTES)
        file = stack.enter_context(path.open("rb"))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        return [
            Sheet(
                path,
                partial(_xlsx_rows, path, page, _xlsx_merges(archive, page._worksheet_path)),
                tab=page.title,
                hidden=page.sheet_state != "visible",
            )
            for page in book.worksheets
        ]


def _xlsx_rows(path: Path, page: Any, merges: list[Merge]) -> Iterator[Row]:
    # Many programs write a wrong size into the sheet, and openpyxl would stop at it.
    page.reset_dimensions()
    with _named_damage(path):
        rows = ([_text(cell.value, cell.number_format) for cell in row] for row in page.rows)
        yield from unmerged(rows, merges)


def _xlsx_merges(archive: zipfile.ZipFile, member: str) -> list[Merge]:
    """openpyxl gives merged cells only if it holds the whole sheet in memory."""
    from openpyxl.utils import range_boundaries

    found, window = set(), b""
    with archive.open(member) as file:
        while chunk := file.read(1 << 20):
            window = window[-64:] + chunk
            found.update(_MERGED.findall(window))
    boxes = (range_boundaries(each.decode()) for each in found)
    return [(top - 1, bottom - 1, left - 1) for left, top, _, bottom in boxes]


def open_xls(path: Path) -> list[Sheet]:
    import xlrd

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return _text(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _text(cell.value, style.format_str if style else None)

    def rows(page: Any) -> Iterator[Row]:
        merges = [(top, bottom - 1, left) for top, bottom, left, _ in page.merged_cells]
        with _named_damage(path):
            yield from unmerged(([text(cell) for cell in row] for row in page.get_rows()), merges)

    with _named_damage(path):
        book = xlrd.open_workbook(path, formatting_info=True, logfile=io.StringIO())
    return [
        Sheet(path, partial(rows, page), page.name, bool(page.visibility)) for page in book.sheets()
    ]


def open_markup(path: Path, encoding: str | None) -> list[Sheet]:
    from xml.etree import ElementTree

    from bs4 import BeautifulSoup

    data = path.read_bytes()
    encoding = encoding or table_encoding(path, data)
    with _named_damage(path):
        markup = data.decode(encoding).strip()
        if re.search(r"<(\w+:)?Workbook\b[^>]*office:spreadsheet", markup):
            tabs = ElementTree.fromstring(markup).iter(f"{_OFFICE}Worksheet")
            pages = {tab.get(f"{_OFFICE}Name", ""): list(_xml_rows(tab)) for tab in tabs}
        else:
            tables = BeautifulSoup(markup, "html.parser").find_all("table")
            inner = (table for table in tables if not table.find("table"))
            pages = {str(number): list(_html_rows(table)) for number, table in enumerate(inner, 1)}
    return [Sheet(path, rows.__iter__, tab) for tab, rows in pages.items()]


def _xml_rows(page: Any) -> Iterator[Row]:
    rows: list[Row] = []
    merges: list[Merge] = []
    for element in page.iter(f"{_OFFICE}Row"):
        row: Row = []
        for cell in element.iter(f"{_OFFICE}Cell"):
            row += [""] * (int(cell.get(f"{_OFFICE}Index", 0)) - 1 - len(row))
            merges.append(
                (len(rows), len(rows) + int(cell.get(f"{_OFFICE}MergeDown", 0)), len(row))
            )
            data = cell.find(f"{_OFFICE}Data")
            text = "" if data is None else "".join(data.itertext())
            row.append(Exact(text) if text and data.get(f"{_OFFICE}Type") == "Number" else text)
            row += [""] * int(cell.get(f"{_OFFICE}MergeAcross", 0))
        rows.append(row)
    return unmerged(rows, merges)


def _html_rows(table: Any) -> Iterator[Row]:
    from_above: dict[tuple[int, int], str] = {}
    for number, element in enumerate(table.find_all("tr")):
        row: Row = []
        for cell in (*element.find_all(["td", "th"]), None):
            while (number, len(row)) in from_above:
                row.append(from_above.pop((number, len(row))))
            if cell is not None:
                text = cell.get_text(" ")
                for below in range(1, min(int(cell.get("rowspan", 1)), 65_534)):
                    from_above[number + below, len(row)] = REPEATED + text
                row += [text] + [""] * (min(int(cell.get("colspan", 1)), 1000) - 1)
        yield row


def _text(value: object, number_format: str | None = None) -> str:
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    # Excel keeps 15 digits, and a format of zeros is how it shows a code such as 00410.
    digits = str(value) if isinstance(value, int) else f"{Decimal(f'{value:.15g}'):f}"
    zeros = number_format or ""
    return Exact(digits if zeros.strip("0") else digits.zfill(len(zeros)))


@contextmanager
def _named_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except AssistantError:
        raise
    except Exception as error:  # These libraries raise anything at all for a damaged file.
        raise AssistantError(
            f"{path.name} is damaged, has a password, or is not an Excel workbook ({error}). "
            "Save it again as XLSX or CSV."
        ) from error
