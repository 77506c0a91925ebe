"""Writes rows as files that a spreadsheet opens safely and that `import` reads back."""

import csv
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TextIO

from sqlalchemy import Connection, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.attributes import attribute_headers
from assistant.engine.importing.cells import NEEDS_APOSTROPHE
from assistant.engine.importing.declarations import Target

Rows = Iterable[Sequence[object]]
_MOST_SHEET_ROWS = 1_048_576


def table_rows(connection: Connection, target: Target) -> tuple[list[str], Rows]:
    """A table's plain columns, and its rows as a stream in the order of their keys."""
    table = target.table

    def has_values(name: str) -> bool:
        filled = select(table.c[name]).where(table.c[name].is_not(None)).limit(1)
        return connection.scalar(filled) is not None

    names = [name for name in target.columns if name not in target.rare or has_values(name)]
    attributes = attribute_headers(connection, target)
    rows = select(*table.c[*names, *attributes]).order_by(*table.primary_key)
    headers = [*names, *attributes.values()]
    return headers, connection.execute(rows.execution_options(yield_per=5000))


def write_csv(stream: TextIO, columns: Sequence[str], rows: Rows, *, bom: bool = True) -> None:
    """Without the byte order mark, Excel reads Chinese text as the system's code page."""
    if bom:
        stream.write("\ufeff")
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(spelled, columns))
    writer.writerows([spelled(value) for value in row] for row in rows)


def write_xlsx(path: Path, title: str, columns: Sequence[str], rows: Rows) -> None:
    """Unlike CSV, this keeps a code's leading zeros and all of its digits when Excel opens it."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value if isinstance(value, int | float | Decimal | date | None) else str(value)
        text = Cell(sheet, 1, 1, ILLEGAL_CHARACTERS_RE.sub("", value))
        text.data_type = "s"  # Never a formula.
        return text

    with path.open("wb") as file:
        book = Workbook(write_only=True)
        sheet = book.create_sheet(title[:31])
        sheet.append([cell(column) for column in columns])
        for number, row in enumerate(rows, 2):
            if number > _MOST_SHEET_ROWS:
                raise AssistantError(f"{title} has more rows than Excel holds. Export it as CSV.")
            sheet.append([cell(value) for value in row])
        book.save(file)


def spelled(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if NEEDS_APOSTROPHE.match(value) else value
    if isinstance(value, float | Decimal):
        text = f"{value:.6f}".rstrip("0").rstrip(".")
        return "0" if text == "-0" else text
    return "" if value is None else str(value)
