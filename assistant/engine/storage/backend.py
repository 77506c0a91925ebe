"""What a back end must do, and which one a URL asks for."""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError

_EXAMPLE = (
    "Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE or sqlite:///FILE, "
    "with any @ in the password as %40."
)


class Backend(Protocol):
    # Where the database is, for messages. Never holds a password.
    place: str
    reader: Engine
    writer: Engine
    # Leaves transactions to whoever holds the driver's connection.
    plain: Engine

    def begin_read(self, connection: Connection) -> None:
        """Start a transaction that sees one snapshot and cannot write."""

    def begin_write(self, connection: Connection, patience: float) -> None:
        """Start a transaction, after waiting up to `patience` seconds to be the only writer."""

    def stopped_at(self, deadline: Deadline, driver: Any) -> AbstractContextManager[None]:
        """Stop the running statement when the deadline passes."""

    def create_schema(self, connection: Connection) -> None:
        """Make the place where the tables go, if it is missing."""


def parse_url(text: str | URL) -> URL:
    """No message quotes the URL, and no error is chained, since either may show a password."""
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise AssistantError(f"The database URL cannot be read. {_EXAMPLE}") from None
    kind = url.get_backend_name()
    if kind == "sqlite":
        if url.host or url.username or url.database in (None, "", ":memory:"):
            raise AssistantError(f"The database URL names no file. {_EXAMPLE}")
        return URL.create("sqlite", database=url.database)
    if kind not in ("postgresql", "postgres"):
        raise AssistantError(f"Only PostgreSQL and SQLite databases are supported. {_EXAMPLE}")
    # A stray @ makes the rest of the password look like a host, which an error would then show.
    if url.password is not None and str(text).split(":", 2)[2].count("@") > 1:
        raise AssistantError(f"The database URL cannot be read. {_EXAMPLE}")
    return url.set(drivername="postgresql+psycopg")
