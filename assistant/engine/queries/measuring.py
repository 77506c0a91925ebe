"""Runs a request's statements and merges their groups into one grid of figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from itertools import product
from typing import Any

from assistant.engine.core.dates import bucket
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.core.wording import Number
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.compiler import (
    compile_groups,
    compile_measures,
    only_first,
    only_largest,
)
from assistant.engine.queries.declarations import TIME_GRAINS, Fact, Measure

Key = tuple[str | None, ...]
Periods = Mapping[str, Period]
_FLOAT_PLACES = 9


@dataclass(slots=True)
class _Sum:
    total: Any = 0
    known: int = 0
    rows: int = 0

    def add(self, total: Any, known: int, rows: int) -> None:
        self.total += total or 0
        self.known += known
        self.rows += rows


@dataclass(frozen=True)
class Sizes:
    rows: int
    # How many different keys each dimension has among the rows.
    things: Mapping[str, int]


@dataclass
class Grid:
    """The figures of one request. The key `()` stands for all its groups together."""

    request: Request
    periods: Periods
    context: ToolContext
    keys: list[Key] = field(default_factory=list)
    as_of: dict[Fact, date] = field(default_factory=dict)
    # Set when only the first groups were read. There is then no figure for all of them together.
    whole: Sizes | None = None
    _sums: dict[str, dict[Key, _Sum]] = field(default_factory=dict)

    def value(self, name: str, key: Key = ()) -> Number | None:
        """None where the figure is unknown or has no meaning."""
        measure = self.context.domain.measure[name]
        if not isinstance(measure, Measure):
            inputs = [self.value(each, key) for each in measure.inputs]
            # A ratio of two sums is wrong if one of them leaves rows out.
            if None in inputs or any(self.missing(each, key) for each in measure.inputs):
                return None
            result = measure.compute(*(float(each or 0) for each in inputs))
            return None if result is None else round(float(result), _FLOAT_PLACES)
        found = self._sums[name].get(key) or _Sum()
        if not found.known:
            return None if found.rows or measure.aggregate == "mean" else 0
        value: Number = found.total
        if measure.aggregate != "sum":
            value /= found.known if measure.aggregate == "mean" else self._days(name, key)
        return value if isinstance(value, Decimal) else round(value, _FLOAT_PLACES)

    def rows(self, name: str, key: Key = ()) -> int:
        return self._sums[name].get(key, _Sum()).rows

    def missing(self, name: str, key: Key = ()) -> int:
        found = self._sums.get(name, {}).get(key)
        return found.rows - found.known if found else 0

    def read(self, fact: Fact, measures: list[Measure], first: int | None = None) -> None:
        request, context = self.request, self.context
        condition = context.domain.condition.get(request.condition or "")
        period = self.periods.get(measures[0].name)
        statement = compile_measures(fact, measures, context.scope(request), condition, period)
        if first:
            statement = only_first(statement, len(request.group_by), first)
        elif request.limit and _only_the_top_matters(request, measures):
            statement = only_largest(statement, request.limit)
        sums = [self._sums.setdefault(each.name, defaultdict(_Sum)) for each in measures]
        width = len(request.group_by)
        if not (found := context.connection.execute(statement).all()):
            return
        columns = list(zip(*found, strict=True))
        keys = _keys(request, columns[:width]) if width else [()]
        if days := [day for day in (*columns[width], self.as_of.get(fact)) if day]:
            self.as_of[fact] = min(days)
        for index, groups in enumerate(sums):
            figures = columns[width + 1 + 3 * index : width + 4 + 3 * index]
            for key, total, known, rows in zip(keys, *figures, strict=True):
                if rows:
                    groups[key].add(total, known, rows)
            if width and not first and any(figures[2]):
                groups[()].add(*(sum(filter(None, each)) for each in figures))

    def groups(self, name: str) -> list[Key]:
        return [key for key in self._sums[name] if key]

    def _days(self, name: str, key: Key) -> int:
        """The days that a daily figure is over: those of its own week or month, if it has one."""
        period = self.periods[name]
        for grain, part in zip(self.request.group_by, key, strict=False):
            if grain in TIME_GRAINS:
                return _buckets(period, grain)[part or ""]
        return period.days


def read_grid(
    request: Request, periods: Periods, context: ToolContext, padded: bool = True
) -> Grid:
    """`padded` adds the groups that belong in an answer though they have no rows."""
    grid = Grid(request, periods, context)
    inputs = context.domain.inputs(*request.measures)
    together: dict[tuple[Fact, Period | None], list[Measure]] = defaultdict(list)
    for measure in inputs:
        together[measure.fact, periods.get(measure.name)].append(measure)
    for (fact, _), measures in together.items():
        grid.read(fact, measures)
    if request.group_by:
        leading = [context.domain.inputs(name)[0] for name in request.measures]
        keys = [key for measure in leading for key in grid.groups(measure.name)]
        if padded and inputs[0].aggregate != "mean":
            keys += [*_named_groups(inputs[0], grid), *_quiet_groups(inputs[0], grid)]
        grid.keys = in_key_order(dict.fromkeys(keys))
    return grid


def in_key_order(keys: Iterable[Key]) -> list[Key]:
    return sorted(keys, key=lambda key: tuple(part or "" for part in key) if None in key else key)


def _only_the_top_matters(request: Request, measures: list[Measure]) -> bool:
    """Whether the database can pick a top ten itself, which spares reading every other group."""
    measure = measures[0]
    return (
        request.order == "most"
        and request.measures == (measure.name,)
        and measure.aggregate == "sum"
        and measure.fact.as_of is None
        and not (request.thresholds or request.compare or request.count or request.condition)
        and bool(request.group_by)
        and set(request.group_by).isdisjoint([*TIME_GRAINS, *request.include])
    )


def _named_groups(measure: Measure, grid: Grid) -> Iterable[Key]:
    """Things that were asked about by name are answered for, even where they have no rows."""
    request, root = grid.request, grid.context.scope(grid.request).root
    roots = [root(name) for name in (*request.include, *request.exclude)]
    # A second filter on the same things, such as their category, may rule some of them out.
    free = all(
        name in request.include and roots.count(root(name)) == 1 for name in request.group_by
    )
    if request.condition or not free or (len(request.group_by) > 1 and measure.fact.date is None):
        return ()
    return product(*(request.include[name] for name in request.group_by))


def _quiet_groups(measure: Measure, grid: Grid) -> Iterable[Key]:
    """Groups with no rows that still belong in the answer: an unsold product, a quiet day."""
    request, context = grid.request, grid.context
    group_by, period = request.group_by, grid.periods.get(measure.name)
    if request.order == "most" and request.limit and not (request.thresholds or request.compare):
        return ()  # A top ten is not padded with what never sold.
    if set(group_by) & set(TIME_GRAINS):
        if len(group_by) == 1 and period and measure.fact.continuous:
            return ((key,) for key in _buckets(period, group_by[0]))
    elif measure.population:
        condition = context.domain.condition.get(request.condition or "")
        groups = compile_groups(measure.population(group_by), context.scope(request), condition)
        if found := context.connection.execute(groups).all():
            return _keys(request, zip(*found, strict=True))
    return ()


def _keys(request: Request, columns: Iterable[Iterable[Any]]) -> list[Key]:
    """Column by column, which is several times faster than row by row."""
    parts = []
    for name, column in zip(request.group_by, columns, strict=True):
        text: Callable[[Any], str] = partial(bucket, grain=name) if name in TIME_GRAINS else str
        parts.append([None if part is None else text(part) for part in column])
    return list(zip(*parts, strict=True))


def _buckets(period: Period, grain: str) -> Counter[str]:
    return Counter(bucket(period.start + timedelta(day), grain) for day in range(period.days))
