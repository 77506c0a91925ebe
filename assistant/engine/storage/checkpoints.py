"""LangGraph's own checkpointers and stores, run on the database's pooled connections.

Each call borrows a connection, so they outlive a restart of the server, threads do not queue for
one connection, and their faults are named like all others.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import BaseStore, Op, PutOp, Result
from sqlalchemy import Connection, inspect

from assistant.engine.storage.database import Database
from assistant.engine.storage.faults import StorageFault, Unsaved, missing_driver

# SqliteSaver has no pruning of its own.
_PRUNE = (
    "DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_id <"
    " (SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :thread)"
)


class Checkpoints(BaseCheckpointSaver[str]):
    def __init__(self, database: Database) -> None:
        # State is JSON and LangChain messages, so loading a checkpoint builds no other class.
        super().__init__(serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        self._database = database
        self._kind, _ = _library(database)
        if database.is_server:
            _set_up(database, "checkpoint_migrations", self._kind.MIGRATIONS)
        else:
            with database.driver(writing=True) as driver:
                self._kind(driver).setup()

    def on(self, driver: Any) -> Any:
        """The library's saver, on this connection."""
        saver = self._kind(driver, serde=self.serde)
        saver.is_setup = True
        return saver

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        with self._saver(writing=False) as saver:
            return saver.get_tuple(config)

    def list(self, config: RunnableConfig | None, **options: Any) -> Iterator[CheckpointTuple]:
        with self._saver(writing=False) as saver:
            return iter([*saver.list(config, **options)])

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        try:
            with self._saver(writing=True) as saver:
                return saver.put(config, checkpoint, metadata, new_versions)
        except StorageFault as fault:
            raise Unsaved(str(fault), checkpoint["channel_values"]) from fault

    def put_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        with self._saver(writing=True) as saver:
            saver.put_writes(config, writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        with self._saver(writing=True) as saver:
            saver.delete_thread(thread_id)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, config)

    async def alist(
        self, config: RunnableConfig | None, **options: Any
    ) -> AsyncIterator[CheckpointTuple]:
        for each in await asyncio.to_thread(self.list, config, **options):
            yield each

    async def aput(self, *arguments: Any, **options: Any) -> RunnableConfig:
        return await asyncio.to_thread(self.put, *arguments, **options)

    async def aput_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        await asyncio.to_thread(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await asyncio.to_thread(self.delete_thread, thread_id)

    def keep_newest(self, thread: str) -> None:
        if self._database.is_server:
            with self._saver(writing=True) as saver:
                saver.prune([thread])
            return
        with self._database.write() as connection:
            for table in ("writes", "checkpoints"):
                connection.exec_driver_sql(_PRUNE.format(table=table), {"thread": thread})

    def get_next_version(self, current: str | None, channel: None) -> str:
        """In the form that both of the library's savers use."""
        return f"{int((current or '0').split('.')[0]) + 1:032}.{secrets.token_hex(8)}"

    @contextmanager
    def _saver(self, *, writing: bool) -> Iterator[BaseCheckpointSaver[str]]:
        with self._database.driver(writing=writing) as driver:
            if writing and not self._database.is_server:
                driver.execute("BEGIN IMMEDIATE")
            yield self.on(driver)


class Store(BaseStore):
    def __init__(self, database: Database) -> None:
        self._database = database
        _, self._kind = _library(database)
        _set_up(database, "store_migrations", self._kind.MIGRATIONS)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        with self._database.driver(writing=any(isinstance(op, PutOp) for op in ops)) as driver:
            store = self._kind(driver)
            store.is_setup = True
            results: list[Result] = store.batch(ops)
            return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)


def _library(database: Database) -> tuple[Any, Any]:
    """The classes of saver and store for this back end."""
    if not database.is_server:
        from langgraph.checkpoint.sqlite import SqliteSaver
        from langgraph.store.sqlite import SqliteStore

        return SqliteSaver, SqliteStore
    try:
        from langgraph.checkpoint.postgres import PostgresSaver
        from langgraph.store.postgres import PostgresStore
    except ImportError as error:
        raise missing_driver(error) from None
    return PostgresSaver, PostgresStore


def _set_up(database: Database, table: str, steps: Sequence[str]) -> None:
    """What the library's `setup()` does, but in one transaction that no kill or rival splits."""

    def taken(connection: Connection) -> int:
        if not inspect(connection).has_table(table):
            return 0
        return int(connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar_one())

    with database.read() as connection:
        if taken(connection) >= len(steps):
            return
    with database.write() as connection:
        connection.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {table} (v INTEGER PRIMARY KEY)")
        for number in range(taken(connection), len(steps)):
            connection.exec_driver_sql(steps[number].replace(" CONCURRENTLY", ""))
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({number})")
