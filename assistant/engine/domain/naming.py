"""Puts whole requests into the user's language, for the planners and the memory."""

from dataclasses import dataclass

from assistant.engine.core.algebra import FieldOf, Holds, MeasureOf, Query, parts
from assistant.engine.core.plan import QUERY, Step
from assistant.engine.domain.describer import Describer
from assistant.engine.domain.domain import Domain


@dataclass(frozen=True)
class Naming(Describer):
    domain: Domain

    def summarise(self, request: Step) -> str:
        """A whole request in a few words, with no figure from its result."""
        if isinstance(request, Query):
            named = (e.name for e in parts(request) if isinstance(e, MeasureOf | FieldOf | Holds))
            names, text = list(dict.fromkeys([*named, *request.by])), ""
        else:
            asked = request.measures or request.fields or [request.record or request.tool]
            names = [*filter(None, [request.condition]), *(e for e in asked if e != QUERY)]
            text = request.text
        period = self.words.text(request.period) if request.period else ""
        said = [*map(self.words.label, names), self.describe(request), period, text]
        return self.words.say("separator.clause").join(filter(None, said)).replace("\n", " ")

    def ask(self, ask: str) -> str:
        """What a label of the examples, such as `on_hand` or `product.unit_price`, is called."""
        if self.words.has(f"label.ask.{ask}"):
            return self.words.label(f"ask.{ask}")
        return self.words.join(map(self.words.label, ask.rpartition(".")[2].split("+")))
