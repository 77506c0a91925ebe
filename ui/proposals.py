"""The lines of a proposal, as a table whose quantities can be changed before it is confirmed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.engine.core.algebra import Filters
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request
from assistant.engine.domain.naming import Naming
from assistant.engine.storage.transcript import Exchange
from ui.chips import Offer

_MOST_SAID = 8


@dataclass(frozen=True)
class Lines:
    naming: Naming
    each: Sequence[Request]

    @classmethod
    def of(cls, turn: Exchange, naming: Naming) -> "Lines | None":
        """A refused proposal has them too, so that one bad quantity does not lose the rest."""
        calls = (step for step in turn.steps if isinstance(step, Request) and step.lines)
        call = next(calls, None) if turn.proposal or turn.reply.status == "declined" else None
        return cls(naming, call.each()) if call else None

    def names(self) -> list[list[str]]:
        """What each line names, without what all the lines share."""
        naming, found = self.naming, []
        for line in self.each:
            own = [naming.name(name, key) for name, keys in line.include.items() for key in keys]
            found.append(
                own + [naming.describe(Filters(roles={r: k})) for r, k in line.roles.items()]
            )
        shared = set.intersection(*map(set, found))
        return [[name for name in names if name not in shared] or names for names in found]

    def edited(self, typed: Sequence[str | None]) -> Offer:
        """`typed` has a quantity for each line, or None for a line to leave out."""
        say, tool = self.naming.words.say, self.naming.domain.tool[self.each[0].tool]
        kept, changes = [], []
        for number, (line, text) in enumerate(zip(self.each, typed, strict=True), start=1):
            quantity = line.quantity if text is None or line.quantity is None else _number(text)
            if quantity is not None and not math.isfinite(quantity):
                raise Refusal(say("page.lines.bad", line=number))
            if text is None or (quantity == 0 and not tool.keeps_zero):
                changes.append(say("page.lines.dropped", line=number))
                continue
            kept.append(line.but(quantity=quantity))
            changes += [say("page.lines.set", line=number, n=quantity)] * (
                quantity != line.quantity
            )
        if not kept or not changes:
            raise Refusal(say("page.lines.same" if kept else "page.lines.empty"))
        said = self.naming.words.say("separator.member").join(
            changes[:_MOST_SAID] + ["…"] * bool(changes[_MOST_SAID:])
        )
        return Offer(say("page.lines.message", changes=said), Request.of(kept))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
