"""SQLite: a file that needs no server."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from assistant.engine.core.deadline import Deadline

_BUSY_SECONDS = 30
_KEPT_CONNECTIONS = 16
_STEPS_BETWEEN_DEADLINE_CHECKS = 20_000
_KEPT_LOG_BYTES = 64 * 2**20


class Sqlite:
    def __init__(self, url: URL) -> None:
        self.place = str(url.database)
        self.reader = _engine(url, "query_only = ON")
        # With a write-ahead log, readers go on during an import.
        self.writer = _engine(url, "journal_mode = WAL", f"journal_size_limit = {_KEPT_LOG_BYTES}")
        self.plain = self.writer

    def begin_read(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def begin_write(self, connection: Connection, patience: float) -> None:
        driver: Any = connection.connection.driver_connection
        driver.execute(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        try:
            # IMMEDIATE takes the write lock first, so that what a writer checks stays true.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        finally:
            driver.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    @contextmanager
    def stopped_at(self, deadline: Deadline, driver: Any) -> Iterator[None]:
        driver.set_progress_handler(deadline.expired, _STEPS_BETWEEN_DEADLINE_CHECKS)
        try:
            yield
        finally:
            driver.set_progress_handler(None, 0)

    def create_schema(self, connection: Connection) -> None:
        """The file is the schema, and connecting has made it."""


def _engine(url: URL, *pragmas: str) -> Engine:
    engine = create_engine(
        url,
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        pool_size=_KEPT_CONNECTIONS,
        max_overflow=-1,
        pool_use_lifo=True,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def prepare(driver: sqlite3.Connection, _record: Any) -> None:
        for pragma in pragmas:
            _set(driver, pragma)

    return engine


def _set(driver: sqlite3.Connection, pragma: str) -> None:
    """When two processes switch a new file to WAL, SQLite fails one of them without waiting."""
    deadline = Deadline(_BUSY_SECONDS)
    while True:
        try:
            driver.execute(f"PRAGMA {pragma}")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or deadline.expired():
                raise
            time.sleep(0.01)
