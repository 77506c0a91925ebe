"""Checks that each figure is well typed, and notes which of the query's filters it reads."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    Filters,
    MeasureOf,
    Query,
    Ratio,
    Scoped,
    Share,
)
from assistant.engine.core.errors import InvalidPlan, unknown_name
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import DAY_FILTERS, TIME_GRAINS
from assistant.engine.queries.outline import (
    Names,
    asked_figures,
    entities_of,
    inside,
    listing_fact,
    ranged_over,
    rows_of,
    simple_tests,
    type_of,
)

NOT_NUMBERS = ("text", "date")
PERIOD = "period"


class Place(NamedTuple):
    """Where in the query a figure stands."""

    by: Names
    # Inside an aggregate, the dimension that it ranges over.
    over: str = ""


class FigureChecker:
    def __init__(self, query: Query, domain: SemanticModel) -> None:
        self.query, self.domain = query, domain
        self.by = rows_of(query, domain)
        self.filters = {*query.include, *query.exclude, *query.roles}
        self.tests = list(simple_tests(query.where))
        # The query's dimensions, roles and period that some part has been seen to read.
        self.used: set[str] = set()
        # What the figures, and what the tests, count or aggregate over.
        self.entities = list(ranged_over(asked_figures(query), domain))
        self.tested = [test.left for test in self.tests if isinstance(test, Compare)]
        self.counted = list(ranged_over(self.tested, domain))

    def figure(self, figure: Figure, place: Place) -> None:
        match figure:
            case MeasureOf():
                self.measure(figure, place)
            case FieldOf():
                record = self.domain.record[figure.record]
                _ = record.field[figure.name]
                self.reads(figure, figure.record, self.domain.reach[record.fact], place)
                if not place.over and record.key in place.by:
                    self.listed(record.key, place, self.filters, marks=False)
            case Count():
                self.count(figure, place)
            case Share():
                self.share(figure, place)
            case Difference() | Ratio():
                self.pair(figure.kind, figure.left, figure.right, place)
            case Change():
                self.change(figure, place)
            case Aggregate():
                self.aggregate(figure, place)

    def measure(self, figure: MeasureOf, place: Place) -> None:
        reach, dated = self.domain.measure_reach[figure.name]
        self.reads(figure, figure.name, reach, place, dated)
        # A snapshot is given for a period that includes today, and refused for any other.
        if figure.period is None:
            self.used.add(PERIOD)
        for name in (*place.by, *(self.filters - DAY_FILTERS.keys())):
            if name not in reach and name not in figure.include and name not in figure.ignoring:
                raise InvalidPlan(f"{figure.name} cannot be filtered or grouped by {name}")

    def count(self, count: Count, place: Place) -> None:
        known("thing to count", [count.of], self.domain.groups)
        of = self.domain.key_of(count.of)
        need(of not in place.by, "each row is one {}: drop it from `by`, or count another", of)
        one = of in self.domain.dimension and self.domain.dimension[of].via in place.by
        need(not one, "each row has only one {}", of)
        names = (self.filters - {*count.ignoring}) | {*count.include, *count.exclude, *count.roles}
        reach = self.listed(of, Place((*place.by, of)), names, marks=False)
        # The catalogue has no dates, so products are counted by month only if a test reads some.
        dated = "day" in reach and of in self.domain.dated_things
        self.reads(count, f"a count of {of}", reach, place, dated or self.tests_dates, dated)
        timed = any(name in TIME_GRAINS for name in (of, *place.by, *names))
        need(dated or self.tests_dates or not timed, "a {} has no date: test a dated measure", of)

    def share(self, share: Share, place: Place) -> None:
        self.figure(share.of, place)
        need(type_of(share.of, self.domain).adds, "a share needs a figure that adds up")
        need(isinstance(share.of, MeasureOf | Count | Aggregate), "a share is of a plain figure")
        need(share.across or self.tests, "say in `across` what the share is of")
        once("across", share.across)
        own = (each for each in inside(share.of) if isinstance(each, Scoped))
        narrowed = {*place.by, *self.filters, *(n for e in own for n in (*e.include, *e.exclude))}
        for name in share.across:
            need(name in narrowed, "a share across {} needs a filter on it, or it in `by`", name)

    def pair(self, what: str, left: Figure, right: Figure, place: Place) -> None:
        self.figure(left, place)
        self.figure(right, place)
        need(left != right, "the two sides of a {} are the same: give each its filters", what)
        one, other = type_of(left, self.domain), type_of(right, self.domain)
        if what == "ratio":
            alike = one.kind not in NOT_NUMBERS and other.kind not in NOT_NUMBERS
        else:
            kinds = {one.kind, other.kind}
            alike = (len(kinds) == 1 or kinds == {"number", "ratio"}) and one.unit == other.unit
        need(alike and one.kind != "text", "a {} cannot be of {} and {}", what, one[:2], other[:2])

    def change(self, change: Change, place: Place) -> None:
        self.figure(change.of, place)
        domain = self.domain
        for each in inside(change.of):
            need(not isinstance(each, Change), "a change cannot be of a change")
            if isinstance(each, MeasureOf):
                dated = "day" in domain.measure_reach[each.name][0]
            elif isinstance(each, FieldOf):
                dated = each.record in domain.dated_things and each is not change.of
            elif isinstance(each, Count):
                dated = each.of in domain.dated_things or self.tests_dates
            else:
                continue
            need(dated, "a change needs history, and this figure is known only as it is now")
            period = each.period or self.query.period
            need(period not in ("all", change.base), "a change needs two different periods")
        need(type_of(change.of, domain).kind not in NOT_NUMBERS, "a change is of a number")

    @property
    def tests_dates(self) -> bool:
        """Whether some test reads dates, and so can be judged month by month."""
        measures = (
            each for figure in self.tested for each in inside(figure) if each.kind == "measure"
        )
        return any(self.domain.measure_reach[each.name][1] for each in measures)

    def aggregate(self, figure: Aggregate, place: Place) -> None:
        known("`over`", [figure.over], self.domain.groups)
        over, of = self.domain.key_of(figure.over), figure.of
        self.figure(of, Place(tuple(dict.fromkeys((*place.by, over))), over))
        for name in entities_of(of, self.domain):
            need(name == over, "this figure belongs to each {0}: aggregate over {0}", name)
        need(not isinstance(of, Aggregate) or of.over != figure.over, "aggregate only once")
        if isinstance(of, Scoped) and over not in (*of.ignoring, *self.domain.dated_things):
            keys = of.include.get(over) or self.query.include.get(over, ())
            need(len(keys) != 1, "there is only one {} to aggregate over", over)
        kind, _, adds = type_of(of, self.domain)
        extreme = figure.function in ("min", "max")
        need(kind != "text" and (kind != "date" or extreme), "a {} needs numbers", figure.function)
        if figure.function == "sum":
            named = (each.name for each in inside(of) if isinstance(each, MeasureOf))
            daily = any(each.aggregate == "daily" for each in self.domain.inputs(*named))
            need(
                adds and not (daily and over in TIME_GRAINS),
                "prices, rates and means do not add up: take their mean",
            )
            plain = isinstance(of, MeasureOf) and not any(t.kind == "compare" for t in self.tests)
            need(not plain, "a measure is already a total: drop the sum")

    def listed(self, first: str, place: Place, filters: set[str], marks: bool) -> frozenset[str]:
        """Require a fact that lists these rows under these filters, and return what it reaches."""
        names = {*place.by, *filters}
        fact = listing_fact(names, self.domain, first)
        if fact is None:
            raise InvalidPlan(f"no data links {' and '.join(sorted(names))}")
        if marks:
            dated = not self.domain.dated_things.isdisjoint(place.by)
            self.used |= {*names, PERIOD} if dated else names.difference(TIME_GRAINS)
        return self.domain.reach[fact]

    def reads(
        self,
        part: Scoped,
        what: str,
        reach: frozenset[str],
        place: Place,
        dated: bool | None = None,
        uses_period: bool = True,
    ) -> None:
        """Check a part's own filters, and note which of the query's it reads."""
        query = self.query
        dated = "day" in reach if dated is None else dated
        own = (*part.include, *part.exclude, *part.roles)
        if own:
            check_filters(part, self.domain)
        for name in own:
            need(name in reach, "{} cannot be filtered by {}", what, name)
        for name in part.ignoring:
            applies = name in self.filters or (name in place.by and name != place.over)
            need(applies and name in reach and name not in own, "there is no {} to ignore", name)
        need(dated or not part.period, "{} has no dates: drop its period", what)
        self.used |= reach.difference(own, part.ignoring)
        if dated:
            self.used.update(DAY_FILTERS.keys() & query.include.keys() - set(own))
        if dated and uses_period and part.period is None:
            self.used.add(PERIOD)


def check_filters(part: Filters, domain: SemanticModel) -> None:
    for name, keys in (*part.include.items(), *part.exclude.items()):
        if name in DAY_FILTERS:
            known(name, keys, DAY_FILTERS[name])
        else:
            known("filter", [name], domain.dimension)
        need(keys, "the filter on {} names nothing", name)
    known("role", part.roles, domain.roles)


def known(what: str, names: Collection[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InvalidPlan(unknown_name(what, name, valid))


def once(what: str, items: Sequence[object]) -> None:
    for index in range(1, len(items)):
        need(items[index] not in items[:index], "`{}` says the same thing twice", what)


def need(holds: object, message: str, *values: object) -> None:
    """The message is filled in only on failure, which keeps the passing path quick."""
    if not holds:
        raise InvalidPlan(message.format(*values))
