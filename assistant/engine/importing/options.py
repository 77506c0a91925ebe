"""What the user can tell an import, and the part of it that is remembered."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.bulk import upsert
from assistant.engine.storage.tables import import_choices

DateOrder = Literal["day", "month", "year"]
# In place of a field: the column is kept under its own header, whatever it holds.
ATTRIBUTE = "attribute"


class Ambiguous(AssistantError):
    """A file that can be read in two ways. The message gives the flag that settles it."""


@dataclass(frozen=True)
class Choices:
    """Answers to what a file leaves open. They hold for later files with the same header."""

    table: str | None = None
    # Header to field. "field@thing" is a column for one thing, and "" leaves the column out.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Which part of a date such as 03/04/26 comes first.
    date_order: DateOrder | None = None
    decimal_mark: Literal[".", ","] | None = None

    def over(self, older: "Choices") -> "Choices":
        taken = set(self.columns.values()) - {ATTRIBUTE}
        kept = {header: name for header, name in older.columns.items() if name not in taken}
        left_out = {header: "" for header, name in older.columns.items() if not name}
        return Choices(
            self.table or older.table,
            kept | left_out | dict(self.columns),
            self.date_order or older.date_order,
            self.decimal_mark or older.decimal_mark,
        )


@dataclass(frozen=True)
class ImportOptions:
    choices: Choices = field(default_factory=Choices)
    # A value for a field that the files lack. "@file" and "@sheet" stand for their names.
    values: Mapping[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    skip_bad_rows: bool = False
    dry_run: bool = False
    # Drop what was remembered for these files' headers.
    forget: bool = False
    # The files are whole, so the stored rows that they lack are emptied or closed.
    complete: bool = False
    # Files of events, such as two tills' sales, add up where they overlap.
    add: bool = False
    # By a sheet's name: options whose `choices` and `values` hold for it, in place of these.
    per_sheet: Mapping[str, "ImportOptions"] = field(default_factory=dict)


def header_key(header: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(filter(None, header))).encode()).hexdigest()


def recall(connection: Connection, key: str) -> dict[str, Any]:
    stored = select(import_choices.c.choices).where(import_choices.c.header == key)
    return connection.scalar(stored) or {}


def remember(connection: Connection, key: str, choices: Mapping[str, Any]) -> None:
    if choices != recall(connection, key):
        connection.execute(upsert(connection, import_choices), {"header": key, "choices": choices})
