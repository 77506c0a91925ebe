"""Finds every kind of span but names. Messages and training examples both pass through it."""

from collections.abc import Callable, Sequence
from datetime import date

from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.lexicon import Cue, Lexicon
from assistant.engine.mentions.masking import Item, mask
from assistant.engine.mentions.numbers import find_numbers, find_ordinals, find_thresholds
from assistant.engine.mentions.periods import PeriodFinder
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token, as_typed

FindNames = Callable[[list[Span]], list[Span]]


class Scanner:
    def __init__(self, domain: Domain) -> None:
        self.lexicon = Lexicon(domain.folders)
        self._periods = PeriodFinder(self.lexicon)
        self.families = {each.name: each.via or each.name for each in domain.dimensions}

    def scan(
        self,
        tokens: Sequence[Token],
        certain: Sequence[Span],
        today: date,
        find_names: FindNames | None = None,
    ) -> list[Span]:
        """The surest kinds go first, and each later one gets only the tokens that are left.

        `find_names` gets the spans so far, and returns them with the partial names added.
        """
        spans = list(certain)
        cues = self.cues(tokens, spans)
        spans += [_span("compare", cue, unit=cue.name) for cue in cues if cue.group == "compare"]
        spans += find_thresholds(tokens, cues, positions(spans))
        spans += self._periods.find(tokens, positions(spans), today)
        spans += find_ordinals(tokens, self.cues(tokens, spans))
        here = (
            cue
            for cue in self.cues(tokens, spans)
            if cue.group == "here"
            and cue.name in self.families
            and not tokens[cue.end - 1].text.endswith("s")
        )
        spans += [_span("thing", cue, dimension=cue.name, unit="here") for cue in here]
        if find_names:
            spans = find_names(spans)
        for cue in self.cues(tokens, spans):
            if cue.group == "time":
                spans.append(_span("period", cue))
            elif cue.group == "name":
                dimension, key = cue.name.split(".")
                spans.append(_span("thing", cue, dimension=dimension, keys=(key,)))
        main = next(iter(self.families))
        spans = _with_nouns(spans, [cue for cue in self.cues(tokens, spans) if cue.name != main])
        spans += find_numbers(tokens, self.cues(tokens, spans), positions(spans))
        spans.sort(key=lambda span: span.start)
        return [span.but(text=as_typed(tokens[span.start : span.end])) for span in spans]

    def cues(self, tokens: Sequence[Token], spans: Sequence[Span]) -> list[Cue]:
        return self.lexicon.cues(tokens, positions(spans))

    def items(self, tokens: Sequence[Token], spans: Sequence[Span]) -> list[Item]:
        return mask(tokens, spans, self.cues(tokens, spans), self.families)


def _span(kind: str, cue: Cue, **parts: object) -> Span:
    return Span.model_validate({"kind": kind, "start": cue.start, "end": cue.end, **parts})


def _with_nouns(spans: list[Span], cues: Sequence[Cue]) -> list[Span]:
    """In "the Wuxi store" and 华东区 the noun is part of the name, and asks for no breakdown."""
    ends = {(cue.start, cue.name): cue.end for cue in cues if cue.group == "noun"}
    return [
        span.but(end=ends.get((span.end, span.dimension or ""), span.end))
        if span.kind == "thing"
        else span
        for span in spans
    ]
