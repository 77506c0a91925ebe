"""The Python API, which `assistant/__init__.py` exports."""

import asyncio
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool

from assistant.agent.graph import Graph, build_graph
from assistant.agent.tools import langchain_tools
from assistant.bootstrap import Parts
from assistant.engine.core.errors import AssistantError
from assistant.engine.core.reply import Reply
from assistant.engine.core.turn import DEFAULT_USER
from assistant.engine.domain.checks import check_domain
from assistant.engine.domain.domain import Domain
from assistant.hosting import Host
from assistant.settings import Settings, load_settings

__all__ = ["Assistant", "AssistantError", "Reply", "open"]


def open(
    *,
    model: str | BaseChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    domain: str | Domain | None = None,
    retriever: BaseRetriever | None = None,
    tools: Sequence[BaseTool] = (),
    **settings: Any,
) -> "Assistant":
    """Open an assistant. Any other keyword is a setting, and overrides its ASSISTANT_* variable."""
    if not (retriever is None or isinstance(retriever, BaseRetriever)):
        raise AssistantError("retriever must be a LangChain BaseRetriever.")
    if not (isinstance(tools, list | tuple) and all(isinstance(t, BaseTool) for t in tools)):
        raise AssistantError("tools must be a list of LangChain tools, such as @tool makes.")
    chat = model if isinstance(model, BaseChatModel) else None
    embedder = embeddings if isinstance(embeddings, Embeddings) else None
    if declared := domain if isinstance(domain, Domain) else None:
        check_domain(declared, Path(declared.data).parent)
    named = {
        "model": None if chat else model,
        "embeddings": None if embedder else embeddings,
        "domain": None if declared else domain,
    }
    parts = Parts(chat, embedder, retriever, tools)
    return Assistant(load_settings(settings | named), parts, declared)


class Assistant:
    """Safe to share between threads. Make one with `assistant.open()`."""

    def __init__(
        self, settings: Settings, parts: Parts | None = None, domain: Domain | None = None
    ) -> None:
        self._host = Host(settings, parts, domain)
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
        """The compiled graph, with this assistant's own checkpointer and store."""
        return self._host.runner().graph

    def as_subgraph(self) -> Graph:
        """A node for a parent graph with `messages`. The parent's checkpointer keeps its memory."""
        runner = self._host.runner()
        return build_graph(runner.services, checkpointer=True, store=runner.threads.store)

    def tools(self) -> list[BaseTool]:
        """The tools that only read, for another agent to call."""
        return langchain_tools(self._host.runner().services)

    def close(self) -> None:
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _named(self, thread: str | None, user: str) -> str:
        return uuid.uuid5(uuid.UUID(self._thread), ascii(user)).hex if thread is None else thread
