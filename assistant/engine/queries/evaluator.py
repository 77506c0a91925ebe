"""Works out a query's figures and tests. Each operator of the algebra has one method."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import chain, compress, groupby, repeat
from operator import is_not
from typing import Any

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    MeasureOf,
    Query,
    Ratio,
    Scoped,
    Share,
    parts,
)
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.compiler import Compiler, with_lines
from assistant.engine.queries.declarations import TIME_GRAINS, Derived, Measure
from assistant.engine.queries.frames import (
    Column,
    Frame,
    Key,
    LazyKeys,
    in_key_order,
    projected,
    united,
)
from assistant.engine.queries.judging import Judging
from assistant.engine.queries.measuring import Measurer, count_last, tidy
from assistant.engine.queries.outline import (
    Names,
    asked_figures,
    joined,
    ranged_over,
    simple_tests,
    type_of,
)
from assistant.engine.queries.scans import Scans
from assistant.engine.queries.timing import Timing

_FUNCTIONS: dict[str, Callable[[list[Any]], Any]] = {
    "sum": sum,
    "mean": lambda values: sum(values) / len(values),
    "median": statistics.median,
    "min": min,
    "max": max,
}


class Evaluator:
    """`query.by` must hold all the rows, and `asked_by` those of them that were not implied."""

    def __init__(self, query: Query, context: ToolContext, asked_by: Names) -> None:
        self.query, self.domain = query, context.domain
        domain, tests = self.domain, list(simple_tests(query.where))
        tested = [test.left for test in tests if isinstance(test, Compare)]
        asked = joined(query.by, ranged_over(asked_figures(query), domain))
        entities = joined(asked, ranged_over(tested, domain))
        grains = [name for name in entities if name in TIME_GRAINS]
        measures = (each.name for each in parts(query) if isinstance(each, MeasureOf))
        self.timing = Timing(
            context,
            shown=tuple(name for name in grains if name in query.by),
            aggregated=tuple(name for name in grains if name not in query.by),
            has_dated_measure=any(domain.measure_reach[name][1] for name in measures),
        )
        self.compiler = Compiler(query.but(by=asked_by), entities, self.timing, context)
        self.scans = Scans(context)
        self.measurer = Measurer(self.compiler, self.scans, context)
        self.judging = Judging(query, asked, entities, self.measurer, self.column)
        self._judged_among: dict[str, Callable[[], dict[Key, Any]]] = {}
        self.frame = self.judging.frame()

    def column(self, figure: Figure, frame: Frame) -> Column:
        match figure:
            case MeasureOf():
                return self._measure(figure, frame)
            case FieldOf():
                return self.measurer.field(figure, frame)
            case Count():
                return self._count(figure, frame)
            case Share():
                return self._share(figure, frame)
            case Difference() | Ratio():
                sides = self.column(figure.left, frame), self.column(figure.right, frame)
                return _combined(figure, _minus if figure.kind == "difference" else _over, *sides)
            case Change():
                return self._change(figure, frame)
            case Aggregate():
                return self._aggregate(figure, frame)

    def rows(self, frame: Frame, columns: Sequence[Column], padded: bool = True) -> LazyKeys:
        """The frame's groups that pass its tests. With no test, those that the columns have."""
        covering = [each for each in frame.sieves if set(each.by) >= set(frame.by)]
        if covering:
            by, sources = covering[-1].by, list[LazyKeys]([covering[-1].passing])
            # A store with no product that passes is still a row of "stores with under 3 such".
            others = frame.sieves[frame.sieves.index(covering[-1]) + 1 :]
        else:
            others = frame.sieves
            by = frame.by_also(*chain.from_iterable(each.by for each in others)).by
            sources = [] if others else [each for c in columns for each in c.groups(padded)]
            sources = sources or [self.measurer.listed(replace(frame, by=by))]

        @cache
        def keys() -> list[Key]:
            found = united(sources)
            for sieve in others:
                shared = tuple(name for name in sieve.by if name in by)
                passing = set(projected(sieve.passing(), sieve.by, shared))
                found = list(compress(found, (k in passing for k in projected(found, by, shared))))
            return found if by == frame.by else list(dict.fromkeys(projected(found, by, frame.by)))

        return keys

    def _measure(
        self, figure: MeasureOf, frame: Frame, days: int | str | None = None, whole: bool = False
    ) -> Column:
        measure = self.domain.measure[figure.name]
        if isinstance(measure, Measure):
            return self.measurer.measure(figure, measure, frame, days, whole)
        if measure.among:
            return self._among(figure, measure, frame)
        # A ratio of two sums is wrong if one of them leaves rows out.
        days = days or measure.default_days
        inputs = [self._measure(figure.but(name=n), frame, days, True) for n in measure.inputs]

        def compute(*values: Any) -> float | None:
            result = measure.compute(*map(float, values))
            return None if result is None else float(result)

        return replace(_combined(figure, compute, *inputs), groups=inputs[0].groups)

    def _among(self, figure: MeasureOf, measure: Derived, frame: Frame) -> Column:
        """Each entity is judged against all the others, whichever of them was asked about."""
        name, days = measure.among or "", measure.default_days
        shown = [self._measure(figure.but(name=each), frame, days) for each in measure.inputs]
        own = frame.within(figure, self.domain).untested()
        whole = own.within(Scoped(ignoring=(name,)), self.domain)
        # Each store has classes of its own, but each category and each month does not.
        others = tuple(n for n in whole.by if self.domain.root(n) not in (name, *TIME_GRAINS))
        whole = replace(whole, by=(*others, name), over=(name,))
        inputs = [self._measure(MeasureOf(name=each), whole, days) for each in measure.inputs]
        rows = self.rows(whole, inputs)

        @cache
        def found() -> dict[Key, Any]:
            keys, results = in_key_order(rows()), dict[Key, Any]()
            columns = [each.values(keys) for each in inputs]
            known = compress(range(len(keys)), _all_known(columns))
            for _, group in groupby(known, lambda at: keys[at][:-1]):
                places = list(group)
                lists = ([float(values[at]) for at in places] for values in columns)
                results.update(
                    zip((keys[at] for at in places), measure.compute(*lists), strict=True)
                )
            return results

        judged = self._judged_among.setdefault(repr((figure.name, whole)), found)

        def values(keys: Sequence[Key]) -> list[Any]:
            if name in own.by:
                return list(map(judged().get, projected(keys, frame.by, whole.by)))
            named = own.filters.include[name][:1]
            return [judged().get(key + named) for key in projected(keys, frame.by, others)]

        return Column(figure, values, own.by, tuple(shown), shown[0].groups, inputs[0].period)

    def _count(self, count: Count, frame: Frame) -> Column:
        of = self.domain.key_of(count.of)
        own = frame.within(count, self.domain)
        if own.filters != frame.filters or frame.change:
            own = self.judging.again(own, dropped=set(frame.by) - set(own.by))
        by = tuple(name for name in own.by if name != of)
        inner = replace(own, by=(*by, of), over=(*own.over, of))
        if inner.sieves:
            rows = self.rows(inner, ())
            counts: Callable[[], Counter[Key]] = cache(lambda: count_last(rows()))
            judged = (
                self.judging.compared.get(repr(test)) for each in own.sieves for test in each.tests
            )
            period = next((each.period for each in judged if each), None)
        else:
            counts, period = self.measurer.counts(inner)

        def values(keys: Sequence[Key]) -> list[Any]:
            return list(map(counts().__getitem__, projected(keys, frame.by, by)))

        def groups(padded: bool) -> list[LazyKeys]:
            if by != frame.by or not padded:
                return [counts] if by == frame.by else []
            # The one with the fewest may have none at all.
            bare, dated = frame.untested(), any(name in TIME_GRAINS for name in by)
            fact = self.measurer.listing_fact(replace(inner, filters=frame.filters))
            own_rows = dated or (fact.date is None and frame.picks)
            return [counts, self.measurer.listed(bare, fact if own_rows else None)]

        return Column(count, values, by, groups=groups, period=period)

    def _share(self, share: Share, frame: Frame) -> Column:
        part = self.column(share.of, frame)
        whole = self.column(share.of, replace(frame.untested(), across=frame.across + share.across))
        column = _combined(share, lambda a, b: _over(100 * a, b) if b > 0 else None, part, whole)
        return replace(column, groups=part.groups)

    def _change(self, change: Change, frame: Frame) -> Column:
        now = self.column(change.of, replace(frame, change=change, in_base=False))
        before = self.column(change.of, replace(frame, change=change, in_base=True))
        # A percentage changes by points, since a percentage of one would be misread.
        by_amount = change.unit == "amount" or type_of(change.of, self.domain).kind == "percent"
        column = _combined(change, _minus if by_amount else percent_change, now, before)
        # What sold last year and not this year has fallen by 100%, and must not go unseen.
        return replace(column, groups=lambda padded: now.groups(padded) + before.groups(False))

    def _aggregate(self, figure: Aggregate, frame: Frame) -> Column:
        over = self.domain.key_of(figure.over)
        probe = frame.within(figure.of if isinstance(figure.of, Scoped) else Scoped(), self.domain)
        lines = with_lines((over,), [figure.of], self.domain)
        by = tuple(name for name in probe.by if name not in lines)
        inner = replace(probe, by=(*by, *lines), over=(*frame.over, *lines))
        if probe.filters != frame.filters:
            inner = self.judging.again(inner, dropped=set(frame.by) - set(probe.by))
        of = self.column(figure.of, inner)
        rows = self.rows(inner, [of])

        @cache
        def found() -> dict[Key, Any]:
            keys, groups = list(rows()), defaultdict(list)
            for key, value in zip(keys, of.values(keys), strict=True):
                if value is not None and key[len(by)] is not None:
                    groups[key[: len(by)]].append(value)
            return {
                key: tidy(_FUNCTIONS[figure.function](_alike(each))) for key, each in groups.items()
            }

        def values(keys: Sequence[Key]) -> list[Any]:
            empty, results = 0 if figure.function == "sum" else None, found()
            return [results.get(key, empty) for key in projected(keys, frame.by, by)]

        return Column(figure, values, by, (), lambda _: [found] * (by == frame.by), of.period)


def _all_known(columns: list[list[Any]]) -> Iterator[bool]:
    """For each row. `None in row` is slow, because it asks each Decimal whether it equals None."""
    return map(all, zip(*(map(is_not, each, repeat(None)) for each in columns), strict=True))


def _alike(values: list[Any]) -> list[Any]:
    """Money stays exact, unless it is among floats."""
    return list(map(float, values)) if float in set(map(type, values)) else values


def percent_change(now: Any, before: Any) -> float | None:
    return 100 * (float(now) - float(before)) / float(before) if before > 0 else None


def _minus(left: Any, right: Any) -> Any:
    if isinstance(left, date):
        return (left - right).days
    return left - right if type(left) is type(right) else tidy(float(left) - float(right))


def _over(left: Any, right: Any) -> float | None:
    return float(left) / float(right) if right else None


def _combined(figure: Figure, compute: Callable[..., Any], *parts: Column) -> Column:
    """A figure worked out for each row from others. It is unknown where one of them is."""

    def values(keys: Sequence[Key]) -> list[Any]:
        columns = [part.values(keys) for part in parts]
        rows = zip(_all_known(columns), zip(*columns, strict=True), strict=True)
        return [tidy(compute(*row)) if known else None for known, row in rows]

    def groups(padded: bool) -> list[LazyKeys]:
        return [each for part in parts for each in part.groups(padded)]

    period = next((part.period for part in parts if part.period), None)
    return Column(figure, values, joined(*(part.by for part in parts)), parts, groups, period)
