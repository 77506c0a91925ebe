"""What a planner is given, and what it must do."""

from dataclasses import dataclass
from datetime import date
from typing import Protocol

from assistant.engine.core.plan import Json, Plan, Request
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import Catalogue
from assistant.engine.memory.long_term import Memory, standing
from assistant.engine.memory.tiers import Focus, PastTurn, Summary
from assistant.engine.mentions.spans import Span


@dataclass(frozen=True)
class Conversation:
    """The message, and all that may bear on its meaning."""

    message: str
    spans: tuple[Span, ...]
    words: Wording
    today: date
    catalogue: Catalogue
    recent: tuple[PastTurn, ...] = ()
    summary: Summary = Summary()  # noqa: RUF009
    focus: Focus = Focus()  # noqa: RUF009
    goal: str = ""
    memories: tuple[Memory, ...] = ()
    # The request behind the proposal that awaits a yes, which the message may edit.
    draft: Request | None = None
    # This turn's plans that could not run, each as {"plan", "error"}.
    rejected: tuple[Json, ...] = ()

    @property
    def unit(self) -> str | None:
        """The unit of a standing instruction, such as "show cases too"."""
        return standing(self.memories, "unit")


class Planner(Protocol):
    def plan(self, conversation: Conversation, turn: Turn) -> Plan:
        """May raise PassingFault to be asked again, or InvalidPlan to be shown its error."""
