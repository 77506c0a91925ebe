"""Opens the databases of one store, and says whether anything has been loaded into it."""

import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import URL, Connection, delete, insert, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database
from assistant.engine.storage.faults import Damaged, StorageFault
from assistant.engine.storage.schema import Schema, is_current, migrate
from assistant.engine.storage.stamps import DATA, read_stamp
from assistant.engine.storage.tables import JOURNAL, STATE, documents, held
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
        """Whether nothing has ever been loaded."""
        return not self.note_contents()

    def note_contents(self) -> set[str]:
        """All that the store has held so far, which is saved so that an emptied store shows."""
        with self.state.read() as connection:
            noted = set(connection.scalars(select(held.c.what)))
            now = {"anything"} if connection.scalar(select(documents.c.name).limit(1)) else set()
        if self.data_version() is not None:
            now |= {"anything", "data"} if self._has_own_file else {"anything"}
        if now - noted:
            # The next look notes it, if this one cannot.
            with suppress(StorageFault), self.state.write() as connection:
                connection.execute(delete(held))
                connection.execute(insert(held), [{"what": each} for each in now | noted])
        return now | noted

    def check_whole(self) -> None:
        """An empty or missing file opens as a new database, which would hide the loss."""
        if "data" in self.note_contents() and self._has_own_file and self.data_version() is None:
            raise Damaged(
                f"The database {self.data.backend.place} is damaged: it held data, and has been "
                "emptied or deleted. Put back a backup with `assistant restore --replace FILE`. "
                f"To start again from nothing, delete the folder {self.folder}."
            )

    @property
    def _has_own_file(self) -> bool:
        return self.data.url == file_url(self.folder / DATA_FILE)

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
