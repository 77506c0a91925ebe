"""One turn of a script, as it was played."""

from dataclasses import dataclass
from typing import Literal

from assistant.engine.core.plan import Json
from assistant.engine.evaluation.scripts import Line
from assistant.engine.storage.transcript import Exchange

Verdict = Literal["right", "unanswered", "wrong"]


@dataclass(frozen=True)
class Played:
    line: Line
    exchange: Exchange
    misses: tuple[str, ...]
    # The thread's state after the turn.
    state: Json

    @property
    def verdict(self) -> Verdict:
        """Asking back or declining is a miss, but a wrong answer is the costly one."""
        if not self.misses:
            return "right"
        return "wrong" if self.exchange.reply.status in ("answered", "confirm") else "unanswered"

    def events(self, name: str) -> list[Json]:
        return [each for each in self.exchange.trace if each["event"] == name]
