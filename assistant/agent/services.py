"""The parts that the graph's nodes work with. bootstrap.py picks them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from sqlalchemy import Connection

from assistant.engine.chat_model.checking import Checker
from assistant.engine.chat_model.writer import Writer
from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Language
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import Wording
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import ToolContext
from assistant.engine.knowledge.base import KnowledgeBase
from assistant.engine.memory.long_term import Memories
from assistant.engine.memory.tiers import MemoryLimits
from assistant.engine.mentions.reader import Reader
from assistant.engine.planning.planner import Planner
from assistant.engine.storage.home import Storage
from assistant.engine.storage.result_cache import ResultCache


@dataclass(frozen=True)
class Limits:
    timeout: float = 60
    max_errors: int = 3
    retry_seconds: float = 0.2
    max_message_chars: int = 4000
    proposal_seconds: float = 3600
    # For comparison only: the history keeps every message, with its raw results.
    baseline: bool = False
    memory: MemoryLimits = field(default_factory=MemoryLimits)


@dataclass(frozen=True)
class Services:
    domain: Domain
    storage: Storage
    knowledge: KnowledgeBase
    reader: Reader
    planner: Planner
    memories: Memories
    today: Callable[[], date]
    limits: Limits = field(default_factory=Limits)
    results: ResultCache = field(default_factory=ResultCache)
    # Called before each step. Demos and tests pass faults in through it.
    before_step: Callable[[Request, ToolContext], None] | None = None
    # With a chat model as the planner: the planner to fall back on, and the model as a writer.
    standby: Planner | None = None
    writer: Writer | None = None

    @property
    def checker(self) -> Checker:
        return Checker(self.reader, self.today())

    def words(self, language: Language) -> Wording:
        return Wording(self.domain.templates, language)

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
