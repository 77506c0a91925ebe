"""PostgreSQL: a server that several copies of the app share."""

import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.schema import CreateSchema

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError

_MOST_CONNECTIONS = 10
_POOL_SECONDS = 15
_POLL_SECONDS = 0.05
# Without these, a server that vanishes from the network is waited for for many minutes.
_CLIENT_DEFAULTS = {
    "application_name": "assistant",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}
_SESSION = (
    # Compiling a statement takes longer than most of them run.
    "SET jit = off",
    # With the default of 4 MB, the sums of 50,000 products spill to disk.
    "SELECT set_config(name, '16MB', false) FROM pg_settings"
    " WHERE name = 'work_mem' AND source = 'default'",
    # So that the server frees the locks of a copy whose machine has died.
    "SET tcp_keepalives_idle = 10",
    "SET tcp_keepalives_interval = 5",
    "SET tcp_keepalives_count = 3",
)


class Postgresql:
    def __init__(self, url: URL, namespace: str | None, part: str) -> None:
        port = f":{url.port}" if url.port else ""
        self.place = f"{url.host or 'localhost'}{port}/{url.database or ''}"
        self._schema = schema_name(namespace) if namespace else None
        self._write_lock = lock_key(namespace or "", part)
        self.writer = create_engine(
            url.set(query={**_CLIENT_DEFAULTS, **url.query, "client_encoding": "utf8"}),
            # A prepared statement's one plan cannot suit both one product and the whole chain.
            connect_args={"prepare_threshold": None},
            isolation_level="READ COMMITTED",
            pool_size=_MOST_CONNECTIONS,
            max_overflow=0,
            pool_timeout=_POOL_SECONDS,
            # Replaces the connections that a restart has closed.
            pool_pre_ping=True,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        self.reader: Engine = self.writer.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )
        self.plain: Engine = self.writer.execution_options(isolation_level="AUTOCOMMIT")
        event.listen(self.writer, "connect", self._prepare, insert=True)

    def begin_read(self, connection: Connection) -> None:
        connection.begin()

    def begin_write(self, connection: Connection, patience: float) -> None:
        # Under READ COMMITTED, each statement after the lock sees all earlier writers' work.
        connection.exec_driver_sql(
            f"SET LOCAL lock_timeout = {max(1, int(patience * 1000))};"
            f"SELECT pg_advisory_xact_lock({self._write_lock})"
        )

    @contextmanager
    def stopped_at(self, deadline: Deadline, driver: Any) -> Iterator[None]:
        """The server's timeout outlives this process, and the watcher sees `deadline.stop()`."""
        driver.execute(f"SET LOCAL statement_timeout = {int(deadline.remaining * 1000) + 50}")
        done = threading.Event()

        def watch() -> None:
            while not done.wait(_POLL_SECONDS):
                if deadline.expired():
                    with suppress(psycopg.Error):
                        driver.cancel_safe(timeout=1)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            # Or a late cancel would hit the next user of this connection.
            done.set()
            watcher.join()

    def create_schema(self, connection: Connection) -> None:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding != "UTF8":
            raise AssistantError(
                f"The database {self.place} stores text as {encoding}, which cannot hold every "
                "name. Create it with ENCODING 'UTF8'."
            )
        # Asking first lets a role that may not create schemas use one that was made for it.
        missing = connection.exec_driver_sql("SELECT current_schema()").scalar() is None
        if self._schema and missing:
            connection.execute(CreateSchema(self._schema, if_not_exists=True))

    def _prepare(self, driver: Any, _record: Any) -> None:
        # Another system's database keeps its time zone, which decides the day of each timestamp.
        own = [f"SET search_path = {self._schema}", "SET TIME ZONE 'UTC'"] if self._schema else []
        driver.execute(";".join([*_SESSION, *own]))
        driver.commit()


def schema_name(namespace: str) -> str:
    """The server cuts names at 63 bytes, so a long or unusual one ends in a digest of itself."""
    if re.fullmatch(r"[a-z0-9_]{1,50}", namespace):
        return f"assistant_{namespace}"
    plain = re.sub(r"[^a-z0-9]", "_", namespace.lower())[:30]
    return f"assistant_{plain}_{lock_key(namespace):x}"


def lock_key(*names: str) -> int:
    """Advisory locks are numbered, and the whole database shares the numbers."""
    return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:8]) >> 1
