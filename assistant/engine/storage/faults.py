"""Turns a driver's error into a message that names the cause and the cure."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from assistant.engine.core.errors import AssistantError, PassingFault


class StorageFault(PassingFault, AssistantError):
    """The database cannot be used just now. The same call works once the cause is gone."""


class Damaged(StorageFault):
    """The file is not a sound database."""


class Unsaved(StorageFault):
    """A turn ran to its end, but its checkpoint could not be written."""

    def __init__(self, message: str, state: dict[str, Any]) -> None:
        super().__init__(message)
        self.state = state


_BUSY = "is busy with another write, such as an import. Try again when that is done."
_FULL = "cannot be written, because its disk is full. Free some space and try again."
_DISK = "cannot be read or written: its disk is full or failing. Free some space and try again."
_DAMAGED = "is damaged. Put back a backup with `assistant restore --replace FILE`."
_DENIED = "may not be used in this way ({detail}). Check its permissions."
_DOWN = "cannot be reached ({detail}). Check that it is running, and check ASSISTANT_DATABASE_URL."
_READ_ONLY = "refused a write ({detail}): it, or this connection to it, is read-only."
_LACKING = "does not have the tables that the domain declares ({detail})."
_UNFIT = "refused a value ({detail}), so nothing was changed."

# By the start of SQLite's name for the error, or of PostgreSQL's SQLSTATE. The first match wins.
_CAUSES = (
    (("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "55P03", "40"), _BUSY),
    (("SQLITE_FULL", "53100"), _FULL),
    (("SQLITE_IOERR", "58"), _DISK),
    (("SQLITE_CORRUPT", "SQLITE_NOTADB"), _DAMAGED),
    (("XX001", "XX002"), "is damaged ({detail}). Restore it from a backup."),
    (("SQLITE_CANTOPEN", "SQLITE_PERM", "42501", "3F"), _DENIED),
    (("SQLITE_READONLY", "25006"), _READ_ONLY),
    (("08", "28", "3D", "57P"), _DOWN),
    (("53", "57014"), "gave up on the request ({detail})."),
    (("42P01", "42703"), _LACKING),
    # PostgreSQL is stricter than SQLite about sizes, types and foreign keys.
    (("22", "23", "54"), _UNFIT),
)
_KINDS: dict[str, type[AssistantError]] = {
    _DAMAGED: Damaged,
    _LACKING: AssistantError,
    _UNFIT: AssistantError,
}


def busy(place: str) -> StorageFault:
    return StorageFault(f"The database {place} {_BUSY}")


def damaged(place: str) -> Damaged:
    return Damaged(f"The database {place} {_DAMAGED}")


def missing_driver(error: ImportError) -> AssistantError:
    return AssistantError(
        f"PostgreSQL needs {error.name or 'a driver'}, which is not installed. "
        'In the project\'s folder, run: pip install ".[postgresql]"'
    )


def explain(error: BaseException, place: str) -> AssistantError | None:
    """None when the fault lies in the statement and not in the database."""
    for each in _causes(error):
        detail = " ".join(str(each).partition("\n")[0].split())
        if cause := _cause(each, detail):
            return _KINDS.get(cause, StorageFault)(
                f"The database {place} {cause.format(detail=detail)}"
            )
    return None


def _cause(error: Any, detail: str) -> str | None:
    if isinstance(error, sqlite3.Error):
        if detail.startswith(("no such table", "no such column")):
            return _LACKING
        code = getattr(error, "sqlite_errorname", "")
    elif type(error).__module__.startswith("psycopg"):
        # An error has no SQLSTATE when the server never answered.
        lost = type(error).__name__ in ("OperationalError", "ConnectionTimeout")
        if lost or "connection option" in detail or "bad value for" in detail:
            return _DOWN
        code = getattr(error, "sqlstate", None) or ("22" if "NUL" in detail else "")
    else:
        return None
    return next((cause for codes, cause in _CAUSES if code.startswith(codes)), None)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Libraries wrap a driver's error, or hide it behind that of their own clean-up."""
    while error is not None and not isinstance(error, AssistantError):
        yield error
        error = error.__cause__ or error.__context__
