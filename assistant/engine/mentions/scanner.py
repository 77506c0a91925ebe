"""Finds every kind of span but names. Messages and training examples both pass through it."""

from collections.abc import Callable, Sequence
from datetime import date

from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.lexicon import Keyword, Lexicon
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
        keywords = self.keywords(tokens, spans)
        spans += [
            _span("compare", keyword, unit=keyword.name)
            for keyword in keywords
            if keyword.group == "compare"
        ]
        spans += find_thresholds(tokens, keywords, positions(spans))
        spans += self._periods.find(tokens, positions(spans), today)
        spans += find_ordinals(tokens, self.keywords(tokens, spans))
        here = (
            keyword
            for keyword in self.keywords(tokens, spans)
            if keyword.group == "here"
            and keyword.name in self.families
            and not tokens[keyword.end - 1].text.endswith("s")
        )
        spans += [_span("thing", keyword, dimension=keyword.name, unit="here") for keyword in here]
        if find_names:
            spans = find_names(spans)
        for keyword in self.keywords(tokens, spans):
            if keyword.group == "time":
                spans.append(_span("period", keyword))
            elif keyword.group == "name":
                dimension, key = keyword.name.split(".")
                spans.append(_span("thing", keyword, dimension=dimension, keys=(key,)))
        main = next(iter(self.families))
        spans = _with_nouns(
            spans, [keyword for keyword in self.keywords(tokens, spans) if keyword.name != main]
        )
        spans += find_numbers(tokens, self.keywords(tokens, spans), positions(spans))
        spans.sort(key=lambda span: span.start)
        return [span.but(text=as_typed(tokens[span.start : span.end])) for span in spans]

    def keywords(self, tokens: Sequence[Token], spans: Sequence[Span]) -> list[Keyword]:
        return self.lexicon.keywords(tokens, positions(spans))

    def items(self, tokens: Sequence[Token], spans: Sequence[Span]) -> list[Item]:
        return mask(tokens, spans, self.keywords(tokens, spans), self.families)


def _span(kind: str, keyword: Keyword, **parts: object) -> Span:
    return Span.model_validate({"kind": kind, "start": keyword.start, "end": keyword.end, **parts})


def _with_nouns(spans: list[Span], keywords: Sequence[Keyword]) -> list[Span]:
    """In "the Wuxi store" and 华东区 the noun is part of the name, and asks for no breakdown."""
    ends = {
        (keyword.start, keyword.name): keyword.end
        for keyword in keywords
        if keyword.group == "noun"
    }
    return [
        span.but(end=ends.get((span.end, span.dimension or ""), span.end))
        if span.kind == "thing"
        else span
        for span in spans
    ]
