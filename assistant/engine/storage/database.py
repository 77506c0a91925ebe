"""A database with two doors: one that can only read, and one that writes in a transaction."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from sqlalchemy import URL, Connection, exc

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, DeadlineExceeded
from assistant.engine.storage.backend import Backend, parse_url
from assistant.engine.storage.faults import StorageFault, busy, explain, missing_driver
from assistant.engine.storage.queue import Queue
from assistant.engine.storage.sqlite import Sqlite

logger = logging.getLogger(__name__)

# How long a write waits for others.
_PATIENCE = 60
# The wait for another process cannot be stopped, so a turn's step gives up and is tried again.
_PATIENCE_IN_A_TURN = 20


class Database:
    """Safe to share between threads.

    On a server, `namespace` keeps one store's tables apart from another's, and the writers of
    one `part` do not wait for those of another. With SQLite, separate files do both.
    """

    def __init__(
        self,
        url: str | URL,
        *,
        read_only: bool = False,
        namespace: str | None = None,
        part: str = "data",
    ) -> None:
        self.url = parse_url(url)
        self.read_only = read_only
        self.namespace = namespace
        self.is_server = self.url.get_backend_name() == "postgresql"
        self.backend = _server(self.url, namespace, part) if self.is_server else Sqlite(self.url)
        # Waiting in the database would tie up connections, and in SQLite one writer can starve.
        self._queue = Queue()

    @contextmanager
    def read(self, deadline: Deadline | None = None) -> Iterator[Connection]:
        """One consistent view, on a connection that refuses to write."""
        with self.named_faults(deadline), self.backend.reader.connect() as connection:
            self.backend.begin_read(connection)
            with self._stopped_at(deadline, connection):
                yield connection

    @contextmanager
    def write(self, deadline: Deadline | None = None) -> Iterator[Connection]:
        """One transaction, and one writer at a time: all of it is kept, or none."""
        if self.read_only:
            raise AssistantError("This domain's database is opened read-only.")
        wait = Deadline(_PATIENCE)
        with (
            self.named_faults(deadline),
            self._queued(wait, deadline),
            self.backend.writer.begin() as connection,
        ):
            patience = min(_PATIENCE_IN_A_TURN, deadline.remaining) if deadline else wait.remaining
            self.backend.begin_write(connection, patience)
            with self._stopped_at(deadline, connection):
                yield connection

    @contextmanager
    def driver(self, *, writing: bool) -> Iterator[Any]:
        """The driver's own connection, for a library that brings its own SQL."""
        queued = writing and not self.is_server
        with (
            self.named_faults(),
            self._queued(Deadline(_PATIENCE)) if queued else nullcontext(),
            self.backend.plain.connect() as connection,
        ):
            yield connection.connection.driver_connection

    @contextmanager
    def named_faults(self, deadline: Deadline | None = None) -> Iterator[None]:
        """Turn a driver's error into the kind of fault that the graph routes on."""
        place = self.backend.place
        try:
            yield
        except exc.TimeoutError as error:
            raise StorageFault(f"All connections to the database {place} are in use.") from error
        except Exception as error:
            if isinstance(error, exc.DBAPIError | StorageFault) and deadline and deadline.expired():
                if isinstance(error, StorageFault):
                    logger.warning("%s", error)
                raise DeadlineExceeded from error
            if fault := explain(error, place):
                raise fault from error
            raise

    def close(self) -> None:
        self.backend.reader.dispose()
        self.backend.writer.dispose()

    def _queued(self, *deadlines: Deadline | None) -> AbstractContextManager[None]:
        def check() -> None:
            if any(each and each.expired() for each in deadlines):
                raise busy(self.backend.place)

        return self._queue.first(check)

    def _stopped_at(
        self, deadline: Deadline | None, connection: Connection
    ) -> AbstractContextManager[None]:
        driver = connection.connection.driver_connection
        return self.backend.stopped_at(deadline, driver) if deadline else nullcontext()


def _server(url: URL, namespace: str | None, part: str) -> Backend:
    try:
        from assistant.engine.storage.postgresql import Postgresql
    except ImportError as error:
        raise missing_driver(error) from None
    try:
        return Postgresql(url, namespace, part)
    except (exc.ArgumentError, ValueError):
        raise AssistantError("The database URL's host, port or options cannot be read.") from None
