"""Checkpoints, long-term memories, and the lock that keeps two turns of one thread apart."""

from collections.abc import Iterator
from contextlib import contextmanager

from langgraph.store.base import BaseStore

from assistant.engine.core.deadline import Deadline
from assistant.engine.storage.checkpoints import Checkpoints, Store
from assistant.engine.storage.home import Storage
from assistant.engine.storage.locks import FileLocks, ServerLocks

_POLL_SECONDS = 0.01


class Threads:
    """Ready for use once made, and safe across threads and processes."""

    def __init__(self, storage: Storage) -> None:
        state = storage.state
        self.checkpointer = Checkpoints(state)
        self.store: BaseStore = Store(state)
        self._locks = ServerLocks(state) if state.is_server else FileLocks(storage.folder / "locks")

    @contextmanager
    def locked(self, thread: str, deadline: Deadline) -> Iterator[None]:
        """Held across processes. Without it, two turns at once would lose one of them."""
        deadline.check()
        while not (release := self._locks.try_lock(thread)):
            deadline.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            release()

    def prune(self, thread: str) -> None:
        """Keep only the newest checkpoint."""
        self.checkpointer.keep_newest(thread)

    def close(self) -> None:
        self._locks.close()
