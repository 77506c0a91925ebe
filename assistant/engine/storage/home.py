"""Opens the databases of one store, and says whether anything has been loaded into it."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL, Connection, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database
from assistant.engine.storage.schema import Schema, is_current, migrate
from assistant.engine.storage.stamps import DATA, read_stamp
from assistant.engine.storage.tables import JOURNAL, STATE, documents
from assistant.engine.storage.writes import last_write

DATA_FILE = "data.db"
STATE_FILE = "state.db"
_EXTERNAL_SECONDS = 60


class Version(NamedTuple):
    # Changes with every import. None until there has been one.
    data: str | None
    # The last proposal that was applied.
    write: str | None


@dataclass(frozen=True)
class Storage:
    folder: Path
    # The domain's tables.
    data: Database
    # Documents, transcripts, traces, logins, checkpoints and memories.
    state: Database
    demo: bool = False

    def version(self, connection: Connection) -> Version:
        """Of the data as this connection sees it."""
        if self.data.read_only:
            # Another system leaves no stamp, so its names are read again every so often.
            return Version(str(int(time.time() // _EXTERNAL_SECONDS)), None)
        return Version(read_stamp(connection, DATA), last_write(connection))

    def data_version(self) -> str | None:
        with self.data.read() as connection:
            return self.version(connection).data

    def last_write(self) -> str | None:
        with self.data.read() as connection:
            return self.version(connection).write

    def is_empty(self) -> bool:
        with self.state.read() as connection:
            document = connection.scalar(select(documents.c.name).limit(1))
        return document is None and self.data_version() is None

    def close(self) -> None:
        self.data.close()
        self.state.close()


def open_storage(folder: Path, schema: Schema | None, database_url: str | None = None) -> Storage:
    """With no schema, the tables at `database_url` are another system's, and are only read.

    Otherwise a PostgreSQL URL takes the whole store, in a schema named after `folder`.
    """
    make_writable(folder)
    data = Database(
        database_url or file_url(folder / DATA_FILE),
        read_only=schema is None,
        namespace=folder.name if schema else None,
    )
    if schema and data.is_server:
        state = Database(data.url, namespace=folder.name, part="state")
    else:
        state = Database(file_url(folder / STATE_FILE))
    storage = Storage(folder, data, state)
    try:
        _prepare(storage, schema)
    except BaseException:
        storage.close()
        raise
    return storage


def file_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def _prepare(storage: Storage, schema: Schema | None) -> None:
    data = storage.data
    if schema:
        # The state is checked first, so that a refusal leaves both databases as they were.
        state_is_current = is_current(storage.state, STATE)
        migrate(data, *dict.fromkeys((JOURNAL, schema)))
        if not state_is_current:
            migrate(storage.state, STATE)
        return
    if not data.is_server and not Path(data.backend.place).is_file():
        raise AssistantError(
            f"There is no database at {data.backend.place}. This domain reads another system's "
            "tables: set ASSISTANT_DATABASE_URL to where they are."
        )
    migrate(storage.state, STATE)


def make_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise AssistantError(
            f"Cannot write to {folder}: {error.strerror}. "
            "Set ASSISTANT_HOME to a folder that you can write to."
        ) from error
