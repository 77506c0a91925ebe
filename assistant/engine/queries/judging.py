"""Works out which groups pass a query's tests."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache
from itertools import compress, repeat
from operator import eq, ne
from typing import Any

from assistant.engine.core.algebra import (
    Aggregate,
    AnyOf,
    Compare,
    Figure,
    Filters,
    Holds,
    MeasureOf,
    Query,
    Scoped,
    Test,
)
from assistant.engine.core.plan import COMPARE
from assistant.engine.queries.compiler import as_condition, with_lines
from assistant.engine.queries.declarations import TIME_GRAINS, Equals
from assistant.engine.queries.frames import (
    Column,
    Frame,
    Key,
    LazyKeys,
    Sieve,
    projected,
    united,
)
from assistant.engine.queries.measuring import Measurer, tidy
from assistant.engine.queries.outline import (
    Names,
    entities_of,
    inside,
    joined,
    ranged_over,
    simple_tests,
)

# Says which of some keys pass a test.
_Judge = Callable[[Sequence[Key]], Iterable[bool]]


@dataclass
class Judging:
    query: Query
    # What the query has rows for, with what its figures, and then its tests too, range over.
    asked: Names
    entities: Names
    measurer: Measurer
    column: Callable[[Figure, Frame], Column]
    # The columns that were compared, by the repr of their test, or of their figure on the right.
    compared: dict[str, Column] = field(default_factory=dict)
    # How many groups could not be judged, by the repr of the figure that they lack.
    unjudged: dict[str, tuple[Column, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.domain = self.measurer.domain

    def frame(self) -> Frame:
        """The database applies what tests it can. The rest are judged here, the finest first."""
        query, domain = self.query, self.domain
        filters = Filters(**{name: getattr(query, name) for name in Filters.model_fields})
        stages: dict[Names, list[Test]] = defaultdict(list)
        picks = []
        for test in query.where:
            simple = list(simple_tests([test]))
            if all(as_condition(each, domain) for each in simple):
                picks.append(test)
                continue
            tested = list(filter(None, map(self._tested_figure, simple)))
            counted = set(ranged_over(tested, domain)) - set(query.by)
            by = tuple(name for name in self.asked if name not in counted)
            by = joined(by if counted else self.entities, *(entities_of(f, domain) for f in tested))
            by = with_lines(by if counted else joined(by, self._held_grain(by)), tested, domain)
            stages[by].append(test)
        frame = Frame(query.by, filters, tuple(picks))
        for by in sorted(stages, key=len, reverse=True):
            frame = replace(frame, sieves=(*frame.sieves, self._sieve(frame, by, stages[by])))
        return frame

    def _held_grain(self, by: Names) -> Names:
        """Products that are low with nothing incoming are so at one and the same location."""
        for test in self.query.where:
            if isinstance(test, Holds) and not (test.include or test.ignoring):
                grain = self.domain.condition[test.name].grain
                if grain and (not by or grain[0] in by):
                    return grain
        return ()

    def _tested_figure(self, test: Holds | Compare) -> Figure | None:
        """None for a condition that is only on the rows of its fact."""
        if isinstance(test, Compare):
            return test.left
        where = self.domain.condition[test.name].where
        own = {part: getattr(test, part) for part in Scoped.model_fields}
        return MeasureOf(name=where.measure, **own) if isinstance(where, Equals) else None

    def again(self, frame: Frame, dropped: set[str]) -> Frame:
        """The frame with its tests judged under its own filters and period."""
        sieves, frame = frame.sieves, replace(frame, sieves=())
        for each in sieves:
            by = tuple(name for name in each.by if name not in dropped)
            frame = replace(frame, sieves=(*frame.sieves, self._sieve(frame, by, each.tests)))
        return frame

    def _sieve(self, frame: Frame, by: Names, tests: Sequence[Test]) -> Sieve:
        frame, sources = replace(frame, by=by, over=(), judged=True), list[LazyKeys]()
        judges = [self._judge(test, frame, sources) for test in tests]
        sources = sources or [self.measurer.listed(frame)]

        @cache
        def passing() -> dict[Key, None]:
            keys = united(sources)
            for judge in judges:
                keys = list(compress(keys, judge(keys)))
            return dict.fromkeys(keys)

        return Sieve(by, tuple(tests), passing)

    def _judge(self, test: Test, frame: Frame, sources: list[LazyKeys]) -> _Judge:
        """Adds to `sources` the groups that the test has something to say about."""
        if isinstance(test, AnyOf):
            judges = [self._judge(each, frame, sources) for each in test.tests]
            return lambda keys: map(any, zip(*(judge(keys) for judge in judges), strict=True))
        if condition := as_condition(test, self.domain):
            reach = self.domain.reached_by(condition.fact)
            by = tuple(name for name in frame.by if name in reach or name not in TIME_GRAINS)
            picked = self.measurer.listed(replace(frame, by=by, picks=(*frame.picks, test)))
            sources.extend([picked] * (by == frame.by))
            return lambda keys: map(set(picked()).__contains__, projected(keys, frame.by, by))
        figure = self._tested_figure(test)
        assert figure
        left = self.column(figure, frame)
        sources += left.groups(True)
        self.compared[repr(test)] = left
        limits = self._limits(test, frame)
        holds = COMPARE[test.op] if isinstance(test, Compare) else ne if test.negated else eq

        def judge(keys: Sequence[Key]) -> Iterable[bool]:
            values = left.values(keys)
            self.unjudged[repr(left.figure)] = left, values.count(None)
            pairs = zip(map(_comparable, values), limits(keys), strict=False)
            return (
                one is not None and other is not None and holds(one, other) for one, other in pairs
            )

        return judge

    def _limits(
        self, test: Holds | Compare, frame: Frame
    ) -> Callable[[Sequence[Key]], Iterable[Any]]:
        """What each group's figure is held against."""
        if isinstance(test, Holds):
            where = self.domain.condition[test.name].where
            return lambda _: repeat(where.value if isinstance(where, Equals) else None)
        if isinstance(limit := test.right, float | int):
            return lambda _: repeat(limit)
        # "Above the average" means the average of all the rows, before any test.
        averaged = any(isinstance(each, Aggregate) for each in inside(limit))
        right = self.compared[repr(limit)] = self.column(
            limit, frame.untested() if averaged else frame
        )
        return lambda keys: map(_comparable, right.values(keys))


def _comparable(value: Any) -> Any:
    return tidy(float(value)) if isinstance(value, Decimal) else value
