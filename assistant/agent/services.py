"""The parts that the graph's nodes work with. bootstrap.py picks them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool
from langgraph.store.base import BaseStore
from sqlalchemy import Connection

from assistant.engine.chat_model.checking import Checker
from assistant.engine.chat_model.writer import Writer
from assistant.engine.core.plan import Step
from assistant.engine.core.reply import Language
from assistant.engine.core.turn import DEFAULT_USER, Turn
from assistant.engine.core.wording import Wording
from assistant.engine.domain.approvals import Approvals
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.tools import ToolContext
from assistant.engine.knowledge.base import KnowledgeBase
from assistant.engine.memory.long_term import Memories
from assistant.engine.memory.tiers import MemoryLimits
from assistant.engine.mentions.reader import Reader
from assistant.engine.planning.planner import Planner
from assistant.engine.storage.home import Storage


@dataclass(frozen=True)
class Limits:
    timeout: float = 60
    max_errors: int = 3
    retry_seconds: float = 0.2
    max_message_chars: int = 4000
    proposal_seconds: float = 3600
    memory: MemoryLimits = field(default_factory=MemoryLimits)


@dataclass(frozen=True)
class Services:
    domain: Domain
    storage: Storage
    # The documents that users have added, and what searches for a passage: by default, those.
    knowledge: KnowledgeBase
    retriever: BaseRetriever
    reader: Reader
    planner: Planner
    memories: Memories
    today: Callable[[], date]
    limits: Limits = field(default_factory=Limits)
    # Who is asking when the context names nobody. The empty name has no memories and no say.
    default_user: str = DEFAULT_USER
    # The program's own tools, which a chat model may call.
    own_tools: Mapping[str, BaseTool] = field(default_factory=dict)
    # Called before each step. Demos and tests pass faults in through it.
    before_step: Callable[[Step, ToolContext], None] | None = None
    # With a chat model as the planner: the planner to fall back on, and the model as a writer.
    standby: Planner | None = None
    writer: Writer | None = None

    @property
    def checker(self) -> Checker:
        return Checker(self.reader, self.today())

    @property
    def writes(self) -> bool:
        return not self.storage.data.read_only and any(tool.writes for tool in self.domain.tools)

    def words(self, language: Language) -> Wording:
        return Wording(self.domain.templates, language)

    def naming(self, language: Language) -> Naming:
        return Naming(self.domain, self.reader.catalogue, self.words(language))

    def memories_in(self, store: BaseStore | None) -> Memories:
        """A subgraph is given its parent's store. If the parent has none, it keeps its own."""
        return replace(self.memories, store=store) if store else self.memories

    def tool_context(self, connection: Connection, language: Language, turn: Turn) -> ToolContext:
        return ToolContext(
            connection,
            self.domain,
            self.reader.catalogue,
            self.words(language),
            self.today(),
            turn.user,
            turn.deadline,
        )

    def approvals(self, language: Language, turn: Turn) -> Approvals:
        context_for = partial(self.tool_context, language=language, turn=turn)
        return Approvals(self.storage.data, self.domain, self.words(language), turn, context_for)

    @contextmanager
    def reading(self, language: Language, turn: Turn) -> Iterator[ToolContext]:
        """A read-only connection that the turn's deadline can interrupt."""
        with self.storage.data.read(turn.deadline) as connection:
            yield self.tool_context(connection, language, turn)
