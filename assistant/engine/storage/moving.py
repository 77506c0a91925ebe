"""Moves a store from SQLite to PostgreSQL, in one transaction."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, select, table

from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.checkpoints import Checkpoints, Store
from assistant.engine.storage.home import Storage
from assistant.engine.storage.schema import Schema
from assistant.engine.storage.tables import JOURNAL, STATE

_MEMORY_COLUMNS = ("prefix", "key", "value", "created_at", "updated_at")


def move(source: Storage, target: Storage, schema: Schema) -> int:
    """Returns the number of rows. The target must be empty, so that nothing is overwritten."""
    old_threads, new_threads = Checkpoints(source.state), Checkpoints(target.state)
    for storage in (source, target):
        Store(storage.state)  # Makes its table, where no turn has yet.
    data = [*JOURNAL.metadata.sorted_tables, *schema.metadata.sorted_tables]
    state = STATE.metadata.sorted_tables
    # Both parts are in one schema, so one connection writes all. The other keeps out writers.
    with (
        target.data.write() as new,
        target.state.write(),
        source.data.read() as old_data,
        source.state.read() as old_state,
    ):
        for name in (*(each.name for each in (*data, *state)), "checkpoints", "store"):
            if new.scalar(select(1).select_from(table(name)).limit(1)):
                raise AssistantError(
                    f"The database {target.data.backend.place} has rows in {name} already, so "
                    "nothing was restored. Restore into an empty database."
                )
        rows = sum(_copy_table(old_data, new, each) for each in data)
        rows += sum(_copy_table(old_state, new, each) for each in state)
        rows += _copy_rows(old_state, new, "store", _MEMORY_COLUMNS)
        saver = new_threads.on(new.connection.driver_connection)
        for thread in old_state.exec_driver_sql("SELECT DISTINCT thread_id FROM checkpoints"):
            config: Any = {"configurable": {"thread_id": thread[0], "checkpoint_ns": ""}}
            if last := old_threads.get_tuple(config):
                versions = last.checkpoint["channel_versions"]
                saver.put(config, last.checkpoint, last.metadata, versions)
                rows += 1
    return rows


def _copy_table(old: Connection, new: Connection, declared: Table) -> int:
    rows = _copy_rows(old, new, declared.name, declared.c.keys())
    name = new.dialect.identifier_preparer.quote(declared.name)
    if rows and (counter := declared.autoincrement_column) is not None:
        # Or the next new row would get an id that is taken.
        sequence = func.pg_get_serial_sequence(name, counter.name)
        new.execute(select(func.setval(sequence, func.greatest(func.max(counter), 1))))
    new.exec_driver_sql(f"ANALYZE {name}")
    return rows


def _copy_rows(old: Connection, new: Connection, name: str, columns: Sequence[str]) -> int:
    """COPY reads dates, money and JSON just as SQLite stores them, so no value is converted."""
    quote = new.dialect.identifier_preparer.quote
    listed = ", ".join(map(quote, columns))
    # LangGraph's store puts its JSON in as bytes.
    read = listed.replace("value", "CAST(value AS TEXT)") if name == "store" else listed
    driver: Any = new.connection.driver_connection
    with driver.cursor() as cursor:
        with cursor.copy(f"COPY {quote(name)} ({listed}) FROM STDIN") as copy:
            for row in old.exec_driver_sql(f"SELECT {read} FROM {quote(name)}"):
                copy.write_row(row)
        return int(cursor.rowcount)
