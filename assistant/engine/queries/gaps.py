"""Finds the days that were never imported, which are unknown and not zero."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from sqlalchemy import Connection, case, func, literal, select

from assistant.engine.core.values import Period
from assistant.engine.queries.declarations import Expression, Fact, Scope

if TYPE_CHECKING:
    from assistant.engine.domain.tools import ToolContext

# A place's habits are judged on the period and this many days on either side of it.
_AROUND = timedelta(56)
_FEWEST_DAYS = 5
# A place that "usually has rows daily" has one break, and one more for each so many days.
_DAYS_FOR_A_BREAK = 10
# At any other place, a gap is a break of at least so many days, and so many times any other.
_LONG_BREAK, _TIMES_LONGER = 14, 3
# A weekday is a closed day if the busiest one has rows this many times as often.
_CLOSED = 4
_MOST_NAMED = 3


@dataclass(frozen=True)
class Gaps:
    """The days of a period that a fact does not tell of. False if there are none."""

    fact: Fact
    period: Period
    # Missing for every place in the scope.
    everywhere: frozenset[date] = frozenset()
    # The further days that each place lacks, by its key.
    at: Mapping[str, frozenset[date]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.everywhere or self.at)

    def known_days(self, place: str | None = None) -> int:
        """How many of the period's days are known at that place, or else at any."""
        return self.period.days - len(self.everywhere) - len(self.at.get(place or "", ()))

    def days_of_row(self) -> Expression:
        """`known_days` for each row of the fact. A mean by day is the sum of value over this."""
        if not self.at:
            return literal(self.known_days())
        known = {place: self.known_days(place) for place in self.at}
        return case(known, value=self.fact.dimensions[self._dimension], else_=self.known_days())

    def note(self, context: "ToolContext") -> str:
        """The sentences for an answer that rests on the period, or "" if nothing is missing."""
        if not self:
            return ""
        say, words = context.say, context.words
        label = f"fact.{self.fact.name}"
        fact = words.label(label if words.has(f"label.{label}") else self.fact.name)
        places = sorted(self.at, key=lambda place: (-len(self.at[place]), place))
        named = [("", self.everywhere)] if self.everywhere else []
        named += [(context.name(self._dimension, p), self.at[p]) for p in places[:_MOST_NAMED]]
        sentences = []
        for name, days in named:
            runs = [words.text(run) for run in _runs(days)]
            dates = words.join(["…"] * (len(runs) > _MOST_NAMED) + runs[-_MOST_NAMED:])
            template = "missing.at" if name else "missing.days"
            sentences.append(say(template, fact=fact, place=name, n=len(days), dates=dates))
        if others := places[_MOST_NAMED:]:
            sentences.append(say("missing.more", n=len(others)))
        return words.sentences(*sentences, say("missing.meaning"))

    @property
    def _dimension(self) -> str:
        assert self.fact.covered
        return next(iter(self.fact.covered.dimensions))


def missing_days(fact: Fact, scope: Scope, period: Period, connection: Connection) -> Gaps:
    """The gaps at the scope's places, from the fact's first day until yesterday."""
    record = fact.covered
    if record is None or record.date is None:
        return Gaps(fact, period)
    [(dimension, place)] = record.dimensions.items()
    first = connection.scalar(select(func.min(record.date))) or date.max
    start, end = max(first, period.start), min(period.end, scope.today - timedelta(1))
    if end < start:
        return Gaps(fact, period)

    include, exclude = (
        {name: keys for name, keys in filters.items() if scope.root(name) == dimension}
        for filters in (scope.request.include, scope.request.exclude)
    )
    request = scope.request.but(include=include, exclude=exclude, roles={})
    filters = Scope(request, scope.today, scope.dimensions).filters(record)
    near = record.date.between(start - _AROUND, end + _AROUND)
    covered: dict[str, set[date]] = defaultdict(set)
    for key, day in connection.execute(select(place, record.date).where(near, *filters)):
        covered[key].add(day)
    anywhere = set(connection.scalars(select(record.date).where(near).distinct()))

    days = _days(start, end)
    chain = _missing(anywhere, days)
    own = {key: _missing(known, days) | chain for key, known in covered.items()}
    everywhere = frozenset.intersection(*own.values()) if own else chain
    further = {key: missing - everywhere for key, missing in own.items() if missing - everywhere}
    return Gaps(fact, period, everywhere, further)


def _missing(known: Collection[date], days: Iterable[date]) -> frozenset[date]:
    """Those of the days on which a place with these habits would have had rows."""
    absent = [day for day in days if day not in known]
    if not absent or len(known) < _FEWEST_DAYS:
        return frozenset()
    weekdays = Counter(day.weekday() for day in known)
    busiest = max(weekdays.values())
    is_open = [busiest < 2 or weekdays[n] * _CLOSED > busiest for n in range(7)]
    between = (_days(a, b)[1:-1] for a, b in pairwise(sorted(known)) if (b - a).days > 1)
    breaks = sorted((run for run in between if any(is_open[d.weekday()] for d in run)), key=len)
    if len(breaks) > 1 + len(known) // _DAYS_FOR_A_BREAK:
        *_, second, longest = breaks
        is_gap = len(longest) >= max(_LONG_BREAK, _TIMES_LONGER * len(second))
        return frozenset(absent).intersection(longest if is_gap else ())
    # A closed day inside a gap is left out with it, so that what remains is a fair mix of days.
    runs = ([d for d in _days(r.start, r.end) if is_open[d.weekday()]] for r in _runs(absent))
    return frozenset(day for run in runs if run for day in _days(run[0], run[-1]))


def _days(start: date, end: date) -> list[date]:
    return [start + timedelta(n) for n in range((end - start).days + 1)]


def _runs(days: Iterable[date]) -> list[Period]:
    groups = groupby(enumerate(sorted(days)), lambda each: each[1].toordinal() - each[0])
    runs = ([day for _, day in group] for _, group in groups)
    return [Period(start=run[0], end=run[-1]) for run in runs]
