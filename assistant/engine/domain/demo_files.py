"""Demo data from a folder of CSV files, one for each table."""

import csv
import re
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Connection, Date, MetaData, String, Table, insert
from sqlalchemy.exc import StatementError

from assistant.engine.core.errors import DeclarationError, unknown_name


def demo_from_csv(metadata: MetaData, folder: Path) -> Callable[[Connection, date], None]:
    """A date is written as days from today, such as -1, so that the demo never grows old."""

    def fill(connection: Connection, today: date) -> None:
        for path in folder.glob("*.csv"):
            if path.stem not in metadata.tables:
                problem = unknown_name("table", path.stem, metadata.tables)
                raise DeclarationError(f"{path}: {problem}")
        for table in metadata.sorted_tables:
            if (path := folder / f"{table.name}.csv").is_file():
                _load(path, table, connection, today)

    return fill


def _load(path: Path, table: Table, connection: Connection, today: date) -> None:
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(), restkey="(extra)")
    for row in rows:
        try:
            if unknown := [name for name in row if name not in table.c]:
                raise ValueError(unknown_name("column", unknown[0], table.c.keys()))
            values = {
                name: _value(text, table.c[name], today) for name, text in row.items() if text
            }
            connection.execute(insert(table), values)
        except (ValueError, StatementError) as error:
            reason = getattr(error, "orig", error)
            raise DeclarationError(f"{path}, line {rows.line_num}: {reason}") from None


def _value(text: str, column: Column[Any], today: date) -> object:
    if isinstance(column.type, String):
        return text
    is_number = re.fullmatch(r"[-+]?\d+(\.\d+)?", text.strip())
    if isinstance(column.type, Date):
        return today + timedelta(int(text)) if is_number else date.fromisoformat(text)
    if not is_number:
        raise ValueError(f"{column.name} must be a number, not {text!r}.")
    return float(text) if "." in text else int(text)
