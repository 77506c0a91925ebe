"""What belongs to one turn and must never be saved in a checkpoint."""

import time
from dataclasses import dataclass, field
from typing import Any

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Json, Step
from assistant.engine.core.reply import Usage

DEFAULT_USER = "local"


@dataclass
class Turn:
    """Who is asking, their deadline, and the trace. The trace is only written, for people."""

    deadline: Deadline
    user: str = DEFAULT_USER
    may_confirm: bool = True
    # The proposal that the user's page shows. A yes must not confirm any other.
    proposal: str | None = None
    # Whether the user may send a proposal to the managers.
    may_send: bool = True
    # A step that the user picked on the page. The message only says it, and is not planned.
    step: Step | None = None
    usage: Usage = field(default_factory=Usage)
    trace: list[Json] = field(default_factory=list)
    started: float = field(default_factory=time.perf_counter)

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self.started, 4)

    def log(self, event: str, **details: Any) -> None:
        """Add to the trace. Details must be JSON-like."""
        self.trace.append({"event": event, "at": self.seconds, **details})
