"""An answer's reading as chips. Each can be removed or changed, which gives another exact step."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from assistant.engine.core.algebra import (
    ALL_TIME,
    Aggregate,
    Change,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Rank,
    Share,
    parts,
)
from assistant.engine.core.dates import add, containing
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import LOOKUP, QUERY, Step
from assistant.engine.core.values import Period, Value
from assistant.engine.core.wording import capitalised
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import validate_step
from assistant.engine.queries.flat import as_query
from assistant.engine.queries.phrases import Phrases

_MOST_NAMES = 30


@dataclass(frozen=True)
class Offer:
    """What a button says, and the step that it runs. With no step, its words are asked."""

    label: str
    step: Step | None = None

    @property
    def id(self) -> str:
        """The browser sends back only this, so it can run no step that was not offered."""
        return hashlib.sha256(repr(self.step).encode()).hexdigest()[:12] if self.step else ""


@dataclass(frozen=True)
class Chip:
    label: str
    removal: Offer | None
    changes: list[Offer]


# A part's label, the step without it, and labelled steps with something else in its place.
_Part = tuple[str, Step | None, Iterable[tuple[str, Step]]]


def chips(step: Step, naming: Naming, today: date, editable: bool = True) -> list[Chip]:
    """There are none for a step that writes, searches, or goes on from another's rows."""
    domain = naming.domain
    tool = domain.tool.get(step.tool)
    reads = step.tool in (QUERY, LOOKUP) or (tool and not tool.writes)
    # An old answer may name a measure that the domain no longer has.
    if not reads or step.after is not None or not is_valid(step, naming):
        return []
    step = step if tool else as_query(step, domain)

    def offers(edits: Iterable[tuple[str, Step | None]]) -> list[Offer]:
        return [
            Offer(capitalised(label), new)
            for label, new in (edits if editable else ())
            if new and new != step and is_valid(new, naming)
        ]

    found = _Parts(naming, Phrases(domain, naming.catalogue, naming.words), today).of(step)
    return [
        Chip(capitalised(label), next(iter(offers([(label, without)])), None), offers(changes))
        for label, without, changes in found
    ]


def is_valid(step: Step, naming: Naming) -> bool:
    try:
        validate_step(step, naming.domain)
    except InvalidPlan:
        return False
    return True


@dataclass(frozen=True)
class _Parts:
    naming: Naming
    phrases: Phrases
    today: date

    def word(self, name: str, /, **values: object) -> str:
        return self.naming.words.say(f"page.chip.{name}", **values)

    def of(self, step: Step) -> Iterator[_Part]:
        if isinstance(step, Query):
            ranked = step.rank and step.figures == (step.rank.figure,)  # Its chip says the figure.
            yield from (self.figure(step, each) for each in step.figures if not ranked)
            yield from [self.rank(step, step.rank)] if step.rank else []
            yield from self.groups(step)
            yield from self.tests(step)
        else:
            tools = (each.name for each in self.naming.domain.tools if not each.writes)
            ask = self.naming.ask
            yield ask(step.tool), None, ((ask(name), step.but(tool=name)) for name in tools)
        yield from self.things(step)
        yield from self.dates(step)

    def figure(self, query: Query, figure: Figure) -> _Part:
        changes = [*self.other_figures(query, figure)]
        if isinstance(figure, Share | Aggregate):  # The plain figure may have been meant.
            changes.insert(0, (self.phrases.label(figure.of), _swap(query, figure, figure.of)))
        return self.phrases.label(figure), query.but(figures=_less(query.figures, figure)), changes

    def other_figures(self, query: Query, figure: Figure) -> Iterator[tuple[str, Step]]:
        """With another measure or field, if the figure is made of only one."""
        domain, leaves = (
            self.naming.domain,
            [e for e in parts(figure) if isinstance(e, MeasureOf | FieldOf)],
        )
        for leaf in leaves if len(leaves) == 1 else ():
            names = (
                domain.record[leaf.record].field if isinstance(leaf, FieldOf) else domain.measure
            )
            for name in names:
                yield self.naming.words.label(name), _swap(query, leaf, leaf.but(name=name))

    def rank(self, query: Query, rank: Rank) -> _Part:
        def said(each: Rank) -> str:
            form = f"{'top' if each.n else 'all'}.{each.direction}"
            text = self.word(form, n=each.n, of=self.phrases.label(each.figure))
            return (
                self.naming.words.say("question.skip", text=text, n=each.skip)
                if each.skip
                else text
            )

        other_end = rank.but(direction="least" if rank.direction == "most" else "most")
        ranks = (other_end, *(rank.but(n=n, skip=0) for n in (1, 5, 10, None)))
        changes = [(said(each), query.but(rank=each)) for each in ranks]
        plain = query.but(rank=None, figures=query.figures or (rank.figure,))
        return said(rank), plain, [*changes, *self.other_figures(query, rank.figure)]

    def groups(self, query: Query) -> Iterator[_Part]:
        def said(name: str) -> str:
            return self.word("by", thing=self.naming.words.label(name))

        def regrouped(name: str, other: str) -> Query:
            """A share across the group, or a ranking within it, moves with it."""
            moved: Query = _swap(query, (name,), (other,))
            return moved.but(by=tuple(other if each == name else each for each in query.by))

        for name in query.by:
            others = [(said(each), regrouped(name, each)) for each in self.naming.domain.groups]
            yield said(name), query.but(by=_less(query.by, name)), others

    def tests(self, query: Query) -> Iterator[_Part]:
        for test in query.where:
            others = []
            if isinstance(test, Holds):
                others = [
                    test.but(name=name, negated=False) for name in self.naming.domain.condition
                ]
                others.append(test.but(negated=not test.negated))
            changes = ((self.phrases.tests([e]), _swap(query, test, e)) for e in others)
            yield self.phrases.tests([test]), query.but(where=_less(query.where, test)), changes

    def things(self, step: Step) -> Iterator[_Part]:
        for side in ("include", "exclude", "roles"):
            filters = getattr(step, side)
            for name, held in filters.items():
                rest = {other: keys for other, keys in filters.items() if other != name}
                dimension = self.naming.domain.roles[name] if side == "roles" else name
                changes = (
                    (label, step.but(**{side: rest | {name: key if side == "roles" else (key,)}}))
                    for key, label in self.alike(dimension, held if side == "roles" else held[0])
                )
                label = self.naming.describe(Query().but(**{side: {name: held}}))
                yield label, step.but(**{side: rest}), changes

    def alike(self, dimension: str, key: str) -> Iterator[tuple[str, str]]:
        """The entities of a dimension, or of a large one those whose names are most like this."""
        keys = self.naming.catalogue.entities.get(dimension, {})
        names = {each: self.naming.name(dimension, each) for each in keys}
        own = self.naming.name(dimension, key)
        pairs = {own[at : at + 2] for at in range(len(own) - 1)}
        yield from heapq.nlargest(
            _MOST_NAMES, names.items(), lambda each: sum(pair in each[1] for pair in pairs)
        )

    def dates(self, step: Step) -> Iterator[_Part]:
        domain, words = self.naming.domain, self.naming.words
        if isinstance(step, Query):
            measures = (each.name for each in parts(step) if isinstance(each, MeasureOf))
            looks = (
                "past"
                if step.period or any("day" in domain.measure_reach[name][0] for name in measures)
                else None
            )
        else:
            looks = domain.tool[step.tool].period
        if looks:
            label = (
                self.word("always")
                if step.period == ALL_TIME
                else words.text(step.period or self.word("usual"))
            )
            ahead = looks == "future" or (
                isinstance(step.period, Period) and step.period.start > self.today
            )
            changes = ((said, step.but(period=period)) for said, period in self.periods(ahead))
            yield label, step.but(period=None), changes
        for change in (e for e in getattr(step, "figures", ()) if isinstance(e, Change)):
            bases = (
                (self.word(f"base.{b}"), _swap(step, change, change.but(base=b)))
                for b in ("previous", "year")
            )
            dated = isinstance(change.base, Period)
            label = self.word("base.dates" if dated else f"base.{change.base}", dates=change.base)
            yield label, _swap(step, change, change.of).but(why=None), bases

    def periods(self, ahead: bool) -> Iterator[tuple[str, Period]]:
        today = self.today
        for n in (7, 14, 30, 90):
            start = today if ahead else today - timedelta(n)
            yield (
                self.word("next" if ahead else "last", n=n),
                Period(start=start, end=start + timedelta(n - 1)),
            )
        for unit in () if ahead else ("day", "week", "month", "year"):
            yield self.word(f"previous.{unit}"), containing(add(today, -1, unit), unit)
            yield self.word(f"this.{unit}"), containing(today, unit).but(end=today)


def _less(items: tuple[Any, ...], unwanted: object) -> tuple[Any, ...]:
    return tuple(each for each in items if each != unwanted)


def _swap(value: Any, old: object, new: object) -> Any:
    """With one part in the place of another, wherever that stands."""
    if value == old:
        return new
    if isinstance(value, tuple):
        return tuple(_swap(each, old, new) for each in value)
    if isinstance(value, Value):
        return value.but(**{name: _swap(held, old, new) for name, held in vars(value).items()})
    return value
