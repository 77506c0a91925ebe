"""The lines of a proposal, as a table whose quantities can be changed before it is confirmed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request
from assistant.engine.core.wording import capitalised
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

    def columns(self) -> dict[str, list[str]]:
        """Under each heading, what each line names. What all the lines share is left out."""
        naming, held = (
            self.naming,
            [
                line.include | {role: (key,) for role, key in line.roles.items()}
                for line in self.each
            ],
        )
        found = {
            capitalised(naming.words.label(name)): [
                naming.words.join(
                    naming.name(naming.domain.roles.get(name, name), key)
                    for key in line.get(name, ())
                )
                for line in held
            ]
            for name in dict.fromkeys(name for line in held for name in line)
        }
        return {heading: cells for heading, cells in found.items() if len(set(cells)) > 1} or found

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
        said = say("separator.member").join(
            changes[:_MOST_SAID] + ["…"] * bool(changes[_MOST_SAID:])
        )
        return Offer(say("page.lines.message", changes=said), Request.of(kept))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
