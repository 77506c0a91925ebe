"""The Python API, which `assistant/__init__.py` exports."""

import asyncio
import uuid
from typing import Any, Self

from assistant.agent.graph import Graph
from assistant.engine.core.errors import AssistantError
from assistant.engine.core.reply import Reply
from assistant.engine.core.turn import DEFAULT_USER
from assistant.hosting import Host
from assistant.settings import Settings, load_settings

__all__ = ["Assistant", "AssistantError", "Reply", "open"]


def open(**settings: Any) -> "Assistant":
    """Open an assistant. Each keyword is a setting, and overrides its ASSISTANT_* variable."""
    return Assistant(load_settings(settings))


class Assistant:
    """Safe to share between threads. Make one with `assistant.open()`."""

    def __init__(self, settings: Settings) -> None:
        self._host = Host(settings)
        self._thread = uuid.uuid4().hex

    def ask(self, message: str, *, thread: str | None = None, user: str = DEFAULT_USER) -> Reply:
        """One turn. With no thread, each user has one that lasts as long as this object."""
        runner = self._host.runner()
        turn = runner.new_turn(user)
        try:
            return runner.run(message, self._named(thread, user), turn).reply
        except KeyboardInterrupt:
            turn.deadline.stop()  # Or its query would run on in the background.
            raise

    async def ask_async(
        self, message: str, *, thread: str | None = None, user: str = DEFAULT_USER
    ) -> Reply:
        """The same as `ask`. Cancelling it stops the turn."""
        runner = await asyncio.to_thread(self._host.runner)
        turn = runner.new_turn(user)
        try:
            exchange = await asyncio.to_thread(runner.run, message, self._named(thread, user), turn)
        except asyncio.CancelledError:
            turn.deadline.stop()
            raise
        return exchange.reply

    @property
    def is_demo(self) -> bool:
        """Whether answers come from the demo store, because nothing has been loaded."""
        return self._host.runner().services.storage.demo

    @property
    def graph(self) -> Graph:
        """The compiled graph. Its input is {"message": …}, and its output has "reply"."""
        return self._host.runner().graph

    def close(self) -> None:
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _named(self, thread: str | None, user: str) -> str:
        return uuid.uuid5(uuid.UUID(self._thread), ascii(user)).hex if thread is None else thread
