"""The figures that come straight from the database: measures, fields and lists of entities."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, product, repeat
from typing import Any

from sqlalchemy import literal, select

from assistant.engine.core.algebra import ALL_TIME, FieldOf, Filters, Holds, MeasureOf
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.values import Period
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import coverage
from assistant.engine.queries.compiler import Compiler, is_line, line_names
from assistant.engine.queries.declarations import DAY_FILTERS, TIME_GRAINS, Fact, Field, Measure
from assistant.engine.queries.frames import Column, Frame, Key, LazyKeys, projected
from assistant.engine.queries.outline import Names, listing_fact
from assistant.engine.queries.scans import Scans, Sums
from assistant.engine.queries.timing import Days

_FLOAT_PLACES = 9


def tidy(value: Any) -> Any:
    """Floats that differ only by the order in which they were added become equal."""
    return round(value, _FLOAT_PLACES) if type(value) is float and value % 1 else value


@dataclass
class Measurer:
    compiler: Compiler
    scans: Scans
    context: ToolContext

    def __post_init__(self) -> None:
        self.domain, self.timing = self.context.domain, self.compiler.timing
        # Reads that have been noted, so that two figures which need the same one share it.
        self._known: dict[Hashable, Callable[[], Any]] = {}
        self._require_rows = cache(lambda fact: coverage.require_rows(fact, self.context))

    def measure(
        self,
        figure: MeasureOf,
        measure: Measure,
        outer: Frame,
        default_days: int | str | None = None,
        whole: bool = False,
    ) -> Column:
        """With `whole`, a group in which some row lacks the value has no figure."""
        fact, frame = measure.fact, outer.within(figure, self.domain)
        by = tuple(name for name in frame.by if not is_line(name))
        frame, daily = replace(frame, by=by), measure.aggregate == "daily"
        dated_by, usual = self.compiler.dated_by(fact, frame), default_days or measure.default_days
        if measure.present:
            days = self.timing.present(fact, usual or 1, frame.filters)
        else:
            days = self.timing.read(fact, frame, dated_by, usual, bounded=daily)
        read = self._sums(fact, frame, days, measure, whole)

        def values(keys: Sequence[Key]) -> list[Any]:
            own = list(projected(keys, outer.by, by))
            found = list(map(read().get, own, repeat(None if measure.aggregate == "mean" else 0)))
            if days.period and (daily or days.gaps or not set(by).isdisjoint(TIME_GRAINS)):
                # A group with none of the period's days is unknown, and not zero.
                sizes = days.sizes(own, by, frame.filters)
                return [value if size else None for value, size in zip(found, sizes, strict=True)]
            return found

        def groups(padded: bool) -> list[LazyKeys]:
            if by != outer.by:
                return []
            quiet = padded and measure.aggregate != "mean"
            return [read, *(self._quiet(measure, frame, days, read) if quiet else ())]

        return Column(figure, values, by, groups=groups, period=days.period)

    def field(self, figure: FieldOf, outer: Frame) -> Column:
        record, frame = self.domain.record[figure.record], outer.within(figure, self.domain)
        reach = self.domain.reached_by(record.fact)
        lines = line_names(record) if record.key in frame.by else ()
        by = tuple(name for name in frame.by if name in lines or name == record.key)
        # A field belongs to its record, and it is for the rows to say which records are shown.
        own = replace(frame, by=by, sieves=())
        drives = by == outer.by and reach.issuperset(_filtered(frame))
        if not (drives or lines):
            own = own.untested()
        days = self.timing.read(record.fact, own, self.compiler.dated_by(record.fact, own))
        read = self._sums(record.fact, own, days, record.field[figure.name])

        def values(keys: Sequence[Key]) -> list[Any]:
            return list(map(read().get, projected(keys, outer.by, by)))

        def groups(_padded: bool) -> list[LazyKeys]:
            return [read] if drives else [self.listed(outer)] if by else []

        return Column(figure, values, by, groups=groups, period=days.period)

    def listed(self, frame: Frame, fact: Fact | None = None) -> LazyKeys:
        """The groups that exist in a frame, whatever their figures."""
        frame, fact, days = self._listing(frame, fact)
        return self._sums(fact, replace(frame, sieves=()), days, None)

    def counts(self, frame: Frame) -> tuple[Callable[[], Counter[Key]], Period | None]:
        """For each of the frame's other groups, how many of its last there are."""
        *by, of = frame.by
        frame, fact, days = self._listing(frame, None)
        if not set(frame.by).isdisjoint(TIME_GRAINS) or self.domain.root(of) in by:
            keys = self.listed(frame, fact)
            return cache(lambda: count_last(keys())), days.period
        self._require_rows(fact)
        read = self.scans.count(fact, tuple(by), days, self.compiler.clauses(fact, frame), of)
        return cache(
            lambda: Counter(dict(zip((sums := read()).keys, sums.rows, strict=True)))
        ), days.period

    def _listing(self, frame: Frame, fact: Fact | None) -> tuple[Frame, Fact, Days]:
        if self.domain.dated_things.union(TIME_GRAINS).isdisjoint(frame.by):
            frame = replace(frame, change=None, filters=_without_days(frame.filters))
        fact = fact or self.listing_fact(frame)
        return frame, fact, self.timing.read(fact, frame, self.compiler.dated_by(fact, frame))

    def _having_rows(self, frame: Frame, fact: Fact) -> LazyKeys:
        """As `listed`. To find one row for each entity is much quicker than to read them all."""
        root, *others = set(map(self.domain.root, frame.by))
        if others or root not in fact.dimensions or fact.date is not None:
            return self.listed(frame, fact)
        frame = replace(frame, filters=_without_days(frame.filters))
        inner = self.compiler.clauses(fact, frame)
        if (name := (fact, frame.by, *inner)) not in self._known:
            table = (key := self.domain.dimension[root].key).table.alias()
            entities = Fact(root, table, {root: table.c[key.key]})
            rows = select(literal(1)).select_from(fact.rows).correlate(table)
            rows = rows.where(fact.dimensions[root] == table.c[key.key], *inner.values())
            clauses = self.compiler.clauses(entities, frame.untested()) | {"any": rows.exists()}
            read = self.scans.read(entities, frame.by, Days(), clauses, None)
            self._known[name] = lambda: read().keys
        return self._known[name]

    def listing_fact(self, frame: Frame) -> Fact:
        """A condition's own fact if that will do, so that the condition is judged on its rows."""
        names = {*(name for name in frame.by if not is_line(name)), *_filtered(frame)}
        lines = [self.domain.record[name.split()[1]].fact for name in frame.by if is_line(name)]
        tested = (
            condition.fact
            for test, condition in self.compiler.conditions(frame.picks)
            if test in frame.picks
            and not (isinstance(test, Holds) and (test.include or test.ignoring or test.negated))
        )
        fits = (each for each in (*lines, *tested) if self.domain.reached_by(each) >= names)
        fact = next(fits, None) or listing_fact(names, self.domain, (frame.over or frame.by)[-1])
        for _, condition in self.compiler.conditions(frame.picks):
            if fact and self.domain.reached_by(condition.fact).isdisjoint(fact.dimensions):
                # A test on products picks stores through a fact that has both.
                fact = listing_fact({*names, *condition.fact.dimensions}, self.domain)
        if fact is None:
            raise InvalidPlan(f"no data links {' and '.join(sorted(names))}")
        return fact

    def _sums(
        self,
        fact: Fact,
        frame: Frame,
        days: Days,
        value: Measure | Field | None,
        whole: bool = False,
    ) -> Callable[[], dict[Key, Any]]:
        """The value for each of the frame's groups that has rows."""
        self._require_rows(fact)
        clauses, reach = self.compiler.clauses(fact, frame), self.domain.reached_by(fact)
        if isinstance(value, Measure) and value.where:
            clauses[value.where, repr(frame.filters)] = value.where(
                self.compiler.scope(frame.filters, fact)
            )
        # Where a figure has its own filter, as in "at the depot", the tests say nothing.
        query = self.compiler.query
        apart = {n for n, keys in frame.filters.include.items() if query.include.get(n) != keys}
        lines = [n for r in self.domain.records if r.fact is fact for n in line_names(r)]
        sieves = [
            (sieve, tuple(n for n in sieve.by if (n in reach or n in lines) and n not in apart))
            for sieve in frame.sieves
        ]
        fine = frame.by_also(*(name for _, names in sieves for name in names)).by
        daily = isinstance(value, Measure) and value.aggregate == "daily"
        if daily and days.place and days.place not in fine:
            fine = (*fine, days.place)
        spread = tuple(n for n in fine if n == days.place or (n in TIME_GRAINS and n in frame.by))
        read = self.scans.read(fact, fine, days, clauses, value)

        @cache
        def sums() -> dict[Key, Any]:
            found = read()
            for sieve, names in sieves:
                passing = set(projected(sieve.passing(), sieve.by, names))
                kept = [key in passing for key in projected(found.keys, fine, names)]
                found = Sums._make(list(compress(each, kept)) for each in found)
            if daily:
                # Each place's sum is over its own days, and each month's over its own.
                sizes = days.sizes(list(projected(found.keys, fine, spread)), spread, frame.filters)
                each = zip(found.totals, sizes, strict=True)
                found = found._replace(
                    totals=[total and total / (size or 1) for total, size in each]
                )
            keys = list(projected(found.keys, fine, frame.by))
            return (
                _figures(found._replace(keys=keys), value, whole) if value else dict.fromkeys(keys)
            )

        name = (fact, frame.by, value, whole, days.period, days.beside, *clauses)
        return self._known.setdefault((*name, *map(id, frame.sieves)), sums)

    def _quiet(self, measure: Measure, frame: Frame, days: Days, read: LazyKeys) -> list[LazyKeys]:
        """Groups with no rows that still belong in the answer: an unsold product, a quiet day."""
        grains = tuple(name for name in frame.by if name in TIME_GRAINS)
        others = tuple(name for name in frame.by if name not in grains)
        judged = frame.judged or bool(frame.over)
        if grains:
            if (
                not days.period
                or not (measure.fact.continuous or judged)
                or (others and not judged)
            ):
                return []
            rest = self._quiet(measure, replace(frame, by=others), days, read) if others else []

            def crossed() -> Iterable[Key]:
                found = {
                    *projected(read(), frame.by, others),
                    *(k for each in rest for k in each()),
                }
                times = replace(days, gaps=None).in_each(grains, frame.filters)
                pairs = product(found if others else [()], times)
                return projected((one + other for one, other in pairs), others + grains, frame.by)

            return [crossed]
        quiet, filters = self._named(measure, frame), frame.filters
        # What never sold may never have been every either.
        never = filters.period == ALL_TIME and frame.by == (self.domain.dimensions[0].name,)
        if measure.population and not never:
            fact = measure.population((*frame.by, *map(self.domain.root, frame.by)))
            reached = self.domain.reached_by(fact).issuperset(
                {*frame.by, *_filtered(frame)} - DAY_FILTERS.keys()
            )
            if reached and coverage.has_rows(fact, self.context):
                every = self._having_rows(frame, fact)
                quiet.append(lambda: () if self._is_whole(frame.by, read()) else every())
        elif judged or frame.picks or never:
            quiet.append(self.listed(frame))
        return quiet

    def _is_whole(self, by: Names, keys: Iterable[Key]) -> bool:
        """Whether these are all the entities that there are, so that none can be missing."""
        every = self.context.catalogue.entities.get(by[0]) if len(by) == 1 else None
        return every is not None and every.keys() <= {key[0] for key in keys}

    def _named(self, measure: Measure, frame: Frame) -> list[LazyKeys]:
        """Entities that were asked about by name are answered for, even where they have no rows."""
        include, root = frame.filters.include, self.domain.root
        roots = [root(name) for name in (*include, *frame.filters.exclude)]
        # A second filter on the same entities, such as their category, may rule some of them out.
        free = all(name in include and roots.count(root(name)) == 1 for name in frame.by)
        if frame.picks or not free or (len(frame.by) > 1 and measure.fact.date is None):
            return []
        return [lambda: product(*(include[name] for name in frame.by))]


def count_last(keys: Iterable[Key]) -> Counter[Key]:
    """How many of the keys' last parts each of their beginnings has."""
    return Counter(key[:-1] for key in keys if key[-1] is not None)


def _filtered(frame: Frame) -> Names:
    return (*frame.filters.include, *frame.filters.exclude, *frame.filters.roles)


def _without_days(filters: Filters) -> Filters:
    include, exclude = (
        {name: keys for name, keys in each.items() if name not in DAY_FILTERS}
        for each in (filters.include, filters.exclude)
    )
    return filters.but(include=include, exclude=exclude)


def _figures(sums: Sums, value: Measure | Field, whole: bool) -> dict[Key, Any]:
    if len(set(sums.keys)) < len(sums.keys):
        sums = _rolled_up(sums, isinstance(value, Measure))
    groups = zip(*sums, strict=True)
    if isinstance(value, Field):
        # Without a key, a field has a value only if there is a single record.
        return {key: first if key or rows == 1 else None for key, first, _, rows in groups}
    mean = value.aggregate == "mean"
    return {
        key: tidy(total / known if mean else total) if known >= (rows if whole else 1) else None
        for key, total, known, rows in groups
    }


def _rolled_up(sums: Sums, adds: bool) -> Sums:
    places = defaultdict(list)
    for at, key in enumerate(sums.keys):
        places[key].append(at)

    def added(values: Sequence[Any]) -> list[Any]:
        return [sum(filter(None, map(values.__getitem__, each))) for each in places.values()]

    totals = added(sums.totals) if adds else [sums.totals[each[0]] for each in places.values()]
    return Sums(list(places), totals, added(sums.known), added(sums.rows))
