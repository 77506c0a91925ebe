"""The imports that have changed the store. The latest can be undone."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from sqlalchemy import Connection, delete, func, insert, inspect, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.declarations import Imports
from assistant.engine.importing.summary import Summary
from assistant.engine.importing.undo import RestsOnIt, UndoLog
from assistant.engine.storage.home import Storage
from assistant.engine.storage.stamps import DATA, write_stamp
from assistant.engine.storage.tables import import_choices, import_history

UNDOABLE_IMPORTS = 10


@dataclass(frozen=True)
class PastImport:
    number: int
    # In UTC, and then the store's own day.
    at: datetime
    date: date
    user: str
    files: Sequence[str]
    # What the import printed. Like the files' names it is the user's text, so escape it in a page.
    summary: str
    # Whether what it replaced is still kept. Later imports have to be undone first.
    can_undo: bool

    def __str__(self) -> str:
        more = f" and {len(self.files) - 3:,} more" * (len(self.files) > 3)
        return f"the import of {', '.join(self.files[:3])}{more} on {self.date}"


def past_imports(storage: Storage, limit: int = 100) -> list[PastImport]:
    """Newest first, without those that changed nothing or were undone."""
    with storage.data.read() as connection:
        return _newest(connection, limit)


def undo_import(
    storage: Storage, imports: Imports, number: int | None = None, *, dry_run: bool = False
) -> PastImport:
    """Take back the latest import, or raise AssistantError with nothing changed.

    With `number`, it is refused unless that import is still the latest.
    """
    with storage.data.write() as connection:
        latest = next(iter(_newest(connection, 1)), None)
        if latest is None:
            raise AssistantError("There is no import on record to undo.")
        if number not in (None, latest.number):
            raise AssistantError(f"Only the latest import can be undone, and that is {latest}.")
        if not latest.can_undo:
            raise AssistantError(
                f"Cannot undo {latest}: what it replaced is no longer kept. It is kept for the "
                f"last {UNDOABLE_IMPORTS} imports, and is not moved to another database."
            )
        this, log = import_history.c.number == latest.number, UndoLog(connection, latest.number)
        tables = {import_choices.name: import_choices, **imports.targets[0].table.metadata.tables}
        steps = connection.execute(select(import_history.c.steps).where(this)).scalar_one()
        try:
            log.take_back(tables[name] for name in steps)
            _check_links(connection, imports, set(steps))
        except RestsOnIt as reason:
            raise RestsOnIt(
                f"Cannot undo {latest}, because later work rests on it: {reason}. "
                "Nothing was changed. Import a corrected file instead."
            ) from None
        log.discard()
        connection.execute(delete(import_history).where(this))
        write_stamp(connection, DATA, uuid.uuid4().hex)
        if dry_run:
            connection.rollback()
    return latest


def next_number(connection: Connection) -> int:
    return (connection.scalar(select(func.max(import_history.c.number))) or 0) + 1


def record_import(
    connection: Connection, log: UndoLog, summary: Summary, today: date, user: str
) -> None:
    number, now = next_number(connection), datetime.now(UTC).replace(tzinfo=None)
    files = list(dict.fromkeys(sheet.source for sheet in summary.sheets))
    row = {"number": number, "at": now, "date": today, "user": user, "files": files}
    connection.execute(insert(import_history), row | {"summary": str(summary), "steps": log.steps})
    UndoLog(connection, number - UNDOABLE_IMPORTS).discard()
    write_stamp(connection, DATA, uuid.uuid4().hex)


def _newest(connection: Connection, limit: int) -> list[PastImport]:
    tables = inspect(connection).get_table_names()
    columns = import_history.c["number", "at", "date", "user", "files", "summary"]
    rows = connection.execute(
        select(*columns).order_by(import_history.c.number.desc()).limit(limit)
    )
    return [
        PastImport(**row, can_undo=UndoLog(connection, row["number"]).is_kept(tables))
        for row in rows.mappings().all()
    ]


def _check_links(connection: Connection, imports: Imports, changed: set[str]) -> None:
    """A row that was made later may name a thing that the undo has just removed."""
    for target in imports.targets:
        for link in (link for link in target.links if link.to.name in changed):
            column = target.table.c[link.column]
            gone = column.not_in(select(*link.to.table.primary_key)) & column.is_not(None)
            orphan = select(column, *target.table.primary_key).where(gone).limit(1)
            if row := connection.execute(orphan).first():
                key = ", ".join(map(str, row[1:]))
                raise RestsOnIt(f"the {target.name} row {key} needs {row[0]}")
