"""What a planner is given, and what it must do."""

from dataclasses import dataclass
from datetime import date
from typing import Protocol

from assistant.engine.core.plan import Json, Plan, Request
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import Catalogue
from assistant.engine.memory.tiers import Focus, Message, Summary
from assistant.engine.mentions.spans import Span


@dataclass(frozen=True)
class Conversation:
    """The message, and all that may bear on its meaning."""

    message: str
    spans: tuple[Span, ...]
    words: Wording
    today: date
    catalogue: Catalogue
    recent: tuple[Message, ...] = ()
    summary: Summary = Summary()  # noqa: RUF009
    focus: Focus = Focus()  # noqa: RUF009
    goal: str = ""
    # From a standing instruction, such as "show cases too".
    unit: str | None = None
    # The request behind the proposal that awaits a yes, which the message may edit.
    draft: Request | None = None
    # This turn's plans that could not run, each as {"plan", "error"}.
    rejected: tuple[Json, ...] = ()


class Planner(Protocol):
    def plan(self, conversation: Conversation, turn: Turn) -> Plan:
        """May raise PassingFault to be asked again, or InvalidPlan to be shown its error."""
