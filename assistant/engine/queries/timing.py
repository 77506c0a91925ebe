"""Picks the days that each figure is read for, and those that it is compared with."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache

from assistant.engine.core.algebra import ALL_TIME, Change, Filters
from assistant.engine.core.dates import (
    MONTHS_IN,
    add_months,
    bucket,
    containing,
    just_before,
    months_earlier,
)
from assistant.engine.core.plan import QUERY, Request
from assistant.engine.core.values import Period
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import coverage
from assistant.engine.queries.declarations import (
    DAY_FILTERS,
    TIME_GRAINS,
    Condition,
    Expression,
    Fact,
)
from assistant.engine.queries.frames import Frame, Key, projected
from assistant.engine.queries.gaps import Gaps, missing_days
from assistant.engine.queries.outline import Names

# A trend with no period looks back far enough to show a shape.
_TREND_DAYS = {"week": 84, "month": 365, "quarter": 730, "year": 3650, "weekday": 84}
_COMPARED_DAYS = 30
# Months differ by this much, and nobody needs telling.
_USUAL_DIFFERENCE_DAYS = 3


@dataclass(frozen=True)
class Days:
    """The days for which a fact is read. No period means all of them."""

    column: Expression | None = None
    period: Period | None = None
    # For a base period: the period that it stands beside.
    beside: Period | None = None
    gaps: Gaps | None = None

    @property
    def clauses(self) -> dict[Hashable, Expression]:
        if self.column is None or self.period is None:
            return {}
        return {self.period: self.column.between(self.period.start, self.period.end)}

    def bucket(self, day: date, grain: str) -> str:
        """A day of a base period goes in the group that it is compared with."""
        if self.beside and self.period and grain not in DAY_FILTERS:
            now, base = self.beside.start, self.period.start
            months = 12 * (now.year - base.year) + now.month - base.month
            by_date = grain in MONTHS_IN or (now.month, now.day) == (base.month, base.day)
            day = add_months(day, months) if by_date else day + (now - base)
        return bucket(day, grain)

    def in_each(self, grains: Names, filters: Filters, place: str | None = None) -> Counter[Key]:
        """How many known days each group of these grains has, at that place or else at any."""
        missing = self.gaps.everywhere.union(self.gaps.at.get(place or "", ())) if self.gaps else ()
        known = (day for day in self._kept(filters) if day not in missing)
        return Counter(tuple(self.bucket(day, grain) for grain in grains) for day in known)

    @property
    def place(self) -> str | None:
        """The dimension whose entities lack different days, if they do."""
        record = self.gaps.fact.covered if self.gaps and self.gaps.at else None
        return next(iter(record.dimensions)) if record else None

    def sizes(self, keys: Sequence[Key], by: Names, filters: Filters) -> Iterator[int]:
        """How many known days each of these groups has."""
        grains = tuple(name for name in by if name in TIME_GRAINS)
        places = projected(keys, by, (self.place,) if self.place in by and self.place else ())
        at = cache(lambda place: self.in_each(grains, filters, *place))
        return (at(p)[key] for p, key in zip(places, projected(keys, by, grains), strict=True))

    def _kept(self, filters: Filters) -> Iterator[date]:
        assert self.period
        for day in (self.period.start + timedelta(n) for n in range(self.period.days)):
            keys = ((name, bucket(day, name)) for name in DAY_FILTERS)
            if all(
                key in filters.include.get(name, [key]) and key not in filters.exclude.get(name, ())
                for name, key in keys
            ):
                yield day


@dataclass
class Timing:
    context: ToolContext
    # The time grains that the query has rows for, and those that it counts or aggregates over.
    shown: Names
    aggregated: Names
    has_dated_measure: bool
    notes: list[str] = field(default_factory=list)
    # Whether any fact has been read for a period.
    used: bool = False
    # The weeks or months that a period cuts short.
    part_groups: set[str] = field(default_factory=set)
    _covered: dict[Fact, Period] = field(default_factory=dict)
    _gaps: dict[Hashable, Gaps] = field(default_factory=dict)

    def read(
        self,
        fact: Fact,
        frame: Frame,
        dated_by: Expression | None = None,
        default_days: int | str | None = None,
        bounded: bool = False,
    ) -> Days:
        """`bounded` asks for a first and a last day even where the figure is for all time."""
        asked, today = frame.filters.period, self.context.today
        wanted = asked if isinstance(asked, Period) else None
        ahead = wanted and wanted.end > today and (fact.date is None or wanted.start >= today)
        if ahead and dated_by is None and fact.due is not None:
            dated_by = fact.due
            self.notes.append(self.context.say("gap.due"))
        column = fact.date if dated_by is None else dated_by
        if column is None:
            return Days()
        self.used = True
        if asked is None:
            wanted = self._usual(default_days or (_COMPARED_DAYS if frame.change else None))
        if wanted is None and (bounded or (asked == ALL_TIME and fact.continuous)):
            wanted = self._covered_days(fact) if dated_by is None else None
        if wanted is None:
            return Days(column)
        known = self._covered_days(fact) if fact.continuous and dated_by is None else None
        period, note = coverage.covered_part(fact, wanted, known, self.context)
        self.notes.append(note if asked else "")
        if frame.change:
            running = bool(asked) and (wanted.end > period.end or wanted.end >= today)
            # Today is not over, so a period that is still running is compared up to yesterday.
            if period.start < today <= period.end and dated_by is None:
                period = period.but(end=today - timedelta(1))
            if frame.in_base:
                base = self._base(frame.change, period, running)
                coverage.require_base(fact, base, known, self.context)
                return Days(column, base, period, self.gaps(fact, base, frame.filters))
        self.notes.append(self._part_groups(period))
        return Days(column, period, gaps=self.gaps(fact, period, frame.filters))

    def present(self, fact: Fact, days: int | str, filters: Filters) -> Days:
        """The last days, for a figure that tells of the present whatever the period."""
        period = coverage.covered_part(
            fact, self._last(days), self._covered_days(fact), self.context
        )[0]
        return Days(fact.date, period, gaps=self.gaps(fact, period, filters))

    def gaps(self, fact: Fact, period: Period, filters: Filters) -> Gaps:
        """The days that were never imported. The reply gets a note of them."""
        request = Request(tool=QUERY, include=filters.include, exclude=filters.exclude)
        if (name := (fact, period, repr(request))) not in self._gaps:
            found = missing_days(fact, self.context.scope(request), period, self.context.connection)
            self._gaps[name] = found
            self.notes.append(found.note(self.context))
        return self._gaps[name]

    def looked_back(self, condition: Condition, filters: Filters) -> Period | None:
        """The days that a condition such as "no sales" looks at."""
        if not condition.looks_back:
            return None
        fact, days = condition.looks_back
        known, wanted = self._covered_days(fact), filters.period or self._last(days)
        period, note = coverage.covered_part(
            fact, known if wanted == ALL_TIME else wanted, known, self.context
        )
        self.used = True
        self.notes.append(note)
        self.gaps(fact, period, filters)
        return period

    def _usual(self, days: int | str | None) -> Period | None:
        grain = next((name for name in (*self.shown, *self.aggregated) if name in _TREND_DAYS), "")
        if not grain:
            return self._last(days) if days else None
        period = self._last(_TREND_DAYS[grain])
        if grain == "weekday":
            return period
        if grain not in self.shown:
            # A month that has only begun would pull a monthly mean down.
            period = period.but(end=containing(self.context.today, grain).start - timedelta(1))
        return period.but(start=containing(period.start, grain).start)

    def _last(self, days: int | str) -> Period:
        return self.context.scope(Request(tool=QUERY)).last_days(days)

    def _covered_days(self, fact: Fact) -> Period:
        if fact not in self._covered:
            self._covered[fact] = coverage.covered_days(fact, self.context)
        return self._covered[fact]

    def _base(self, change: Change, period: Period, running: bool) -> Period:
        if isinstance(change.base, Period):
            base = change.base
        else:
            year = change.base == "year"
            base = months_earlier(period, 12) if year else just_before(period, running)
        if abs(base.days - period.days) > _USUAL_DIFFERENCE_DAYS:
            self.notes.append(self.context.say("gap.lengths", days=period.days, base=base.days))
        return base

    def _part_groups(self, period: Period) -> str:
        """A month that the period cuts short would otherwise look like a bad month."""
        cut = {
            bucket(day, grain): grain
            for grain in (*self.shown, *self.aggregated)
            if grain in _TREND_DAYS and grain != "weekday"
            for day in (period.start, period.end)
            if (whole := containing(day, grain)).start < period.start or whole.end > period.end
        }
        self.part_groups.update(cut)
        words = self.context.words
        names = (words.say("gap.part", unit=words.label(cut[key]), name=key) for key in cut)
        return words.say("gap.part_groups", names=words.both(names)) if cut else ""
