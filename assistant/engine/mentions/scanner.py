"""Finds every kind of span but names. Messages and training examples both pass through it."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import get_args

from assistant.engine.core.reply import Language
from assistant.engine.core.wording import Wording, plural
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.homonyms import Homonyms
from assistant.engine.mentions.lexicon import Keyword, Lexicon
from assistant.engine.mentions.masking import Item, Word, generalised, mask
from assistant.engine.mentions.numbers import (
    find_numbers,
    find_ordinals,
    find_thresholds,
    with_equalities,
)
from assistant.engine.mentions.periods import PeriodFinder
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token, as_typed
from assistant.engine.queries.declarations import TIME_GRAINS

FindNames = Callable[[list[Span]], list[Span]]


class Scanner:
    def __init__(self, domain: Domain) -> None:
        attributes = {
            f"noun.{each.name}": [*each.called] for each in domain.dimensions if each.called
        }
        self.lexicon = Lexicon(domain.folders, declared_words(domain) | attributes)
        self._periods = PeriodFinder(self.lexicon, open_past=domain.schema is None)
        self.families = {each.name: each.via or each.name for each in domain.dimensions}
        # No example knows a store's own attributes, so a brand is seen as a category is.
        self.like = {
            each.name: next(
                (d.name for d in domain.dimensions if d.via == each.via and not d.called), each.via
            )
            for each in domain.dimensions
            if each.called and each.via
        }
        self._labels = {n: Wording(domain.templates, "zh").label(n) for n in self.like.values()}
        figures = [*domain.measure, *(f.name for record in domain.records for f in record.fields)]
        # What each name that a word can mean is the name of.
        self.kinds = (
            dict.fromkeys(figures, "figure")
            | dict.fromkeys(domain.condition, "condition")
            | dict.fromkeys(domain.groups, "noun")
        )
        self._years = {f.name for r in domain.records for f in r.fields if f.unit == "year"}
        self.homonyms = Homonyms(domain)
        # With few examples, each declared word is seen only as its kind, and so is each name.
        self.generic = generic_words(domain, self.kinds) if domain.has_few_examples else {}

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
        # "Push it back a week" compares nothing.
        pushed = any(keyword.tag == "level.raising" for keyword in keywords)
        spans += [
            _span("compare", keyword, unit=keyword.name)
            for keyword in keywords
            if keyword.group == "compare" and not (pushed and tokens[keyword.start].text == "back")
        ]
        limits = find_thresholds(tokens, keywords, positions(spans))
        if any(limit.upper is not None for limit in limits):
            # "Between 1 and 14 May" is no range of amounts.
            found = self._periods.find(tokens, positions(spans), today)
            dates = positions(span for span in found if span.unit == "dates")
            limits = [limit for limit in limits if limit.end - 1 not in dates]
        spans += limits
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
        spans = [_with_label(span, tokens, keywords) for span in spans]
        keywords = self.keywords(tokens, spans)
        # The 2 of a column called CO2 is no number.
        named = {at for k in keywords if k.name in self.generic for at in range(k.start, k.end)}
        spans += find_numbers(tokens, keywords, positions(spans) | named)
        if self.generic:
            keywords = self.keywords(tokens, spans)
            spans = with_equalities(spans, self.words(keywords, spans), keywords, self._years)
        spans.sort(key=lambda span: span.start)
        return [span.but(text=as_typed(tokens[span.start : span.end])) for span in spans]

    def keywords(self, tokens: Sequence[Token], spans: Sequence[Span]) -> list[Keyword]:
        found = self.lexicon.keywords(tokens, positions(spans))
        if not self.generic:
            return found
        # Where the data has drivers, the word asks for no cause, and "5 customers" is no aside.
        declared = {
            (each.start, each.end)
            for each in found
            if each.name in self.generic and each.group in ("noun", "term")
        }
        other = (each for each in found if each.tag == "unit.idle" or each.group == "operator")
        hidden = [each for each in other if (each.start, each.end) in declared]
        return [each for each in found if each not in hidden]

    def items(
        self, tokens: Sequence[Token], spans: Sequence[Span], keywords: Sequence[Keyword] = ()
    ) -> list[Item]:
        keywords = keywords or self.keywords(tokens, spans)
        items = mask(tokens, spans, keywords, self.families, self.like, self._labels)
        return (
            generalised(items, self.words(keywords, spans), self.generic) if self.generic else items
        )

    def words(self, keywords: Sequence[Keyword], spans: Sequence[Span]) -> list[Word]:
        """Where a term and a noun overlap, the longer one wins."""
        meanings: dict[tuple[int, int], dict[str, str]] = {}
        for keyword in (each for each in keywords if each.group in ("term", "noun")):
            known = (name for name in keyword.name.split("+") if name in self.kinds)
            found = meanings.setdefault((keyword.start, keyword.end), {})
            found |= dict.fromkeys(known, self.tag(keyword))
        words: list[Word] = []
        for (start, end), found in sorted(meanings.items(), key=lambda p: p[0][0] - p[0][1]):
            if found and all(end <= other.start or other.end <= start for other in words):
                words.append(Word(start, end, min(found.values()), tuple(found)))
        return (
            self.homonyms.settled(words, keywords, spans, self.generic) if self.generic else words
        )

    def tag(self, keyword: Keyword) -> str:
        return f"{keyword.group}.{self.like.get(keyword.name, keyword.name)}"


def generic_words(domain: Domain, kinds: Mapping[str, str]) -> dict[str, str]:
    found = {name: f"<{kind}>" for name, kind in kinds.items() if name not in TIME_GRAINS}
    for field in (each for record in domain.records for each in record.fields):
        if field.kind in ("text", "date") and kinds[field.name] == "figure":
            found[field.name] = "<text>"
    return found | {each.name: "<test>" for each in domain.conditions if each.grain}


def declared_words(domain: Domain) -> dict[str, list[str]]:
    """Each declaration's labels are words for it, so that a domain works with no word lists."""
    groups = [*(each.name for each in domain.dimensions if not each.called), *domain.record]
    fields = (f.name for record in domain.records for f in record.fields if not f.dimension)
    terms = [name for name in (*domain.measure, *domain.condition, *fields) if name not in groups]
    languages = [Wording(domain.templates, language) for language in get_args(Language)]
    # A measure that counts visits may be labelled "visits", which is still their noun.
    nouns = {plural(words.label(name)) for name in groups for words in languages}
    terms = [
        name for name in terms if not (domain.schema is None and languages[0].label(name) in nouns)
    ]
    return {
        f"{group}.{name}": [plain_label(words.label(name)) for words in languages]
        for group, names in (("noun", groups), ("term", terms))
        for name in names
        # "Products", as the label of a count, is a noun already.
        if name.removesuffix("s") not in groups or group == "noun"
    }


def plain_label(label: str) -> str:
    """Without a remark in brackets."""
    return re.sub(r" ?[(（].*", "", label)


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


def _with_label(span: Span, tokens: Sequence[Token], keywords: Sequence[Keyword]) -> Span:
    """In "product id A12" the word id is part of the name, and asks for no field."""
    if span.keys != (as_typed(tokens[span.start : span.end]).upper(),):
        return span
    start = span.start - (span.start > 0 and tokens[span.start - 1].text in '"“')
    labels = (k.start for k in keywords if k.tag == "code.before" and k.end == start)
    return span.but(start=next(labels, span.start))
