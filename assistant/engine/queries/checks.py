"""The algebra's type checker. It reads no data, so a planner can try hundreds of queries."""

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
    Holds,
    MeasureOf,
    Query,
    Ratio,
    Scoped,
    Share,
    Test,
    parts,
)
from assistant.engine.core.errors import InvalidPlan, unknown_name
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import CALENDAR_GRAINS, DAY_FILTERS, TIME_GRAINS, Equals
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

_NOT_NUMBERS = ("text", "date")
_PERIOD = "period"


def check_query(query: Query, domain: SemanticModel) -> None:
    """Raise InvalidPlan unless the query is well typed and each of its parts has an effect."""
    _known("by", query.by, domain.groups)
    _check_filters(query, domain)
    try:
        _Checker(query, domain).check()
    except KeyError:
        _name_the_unknown(query, domain)
        raise


class _Place(NamedTuple):
    """Where in the query a figure stands."""

    by: Names
    # Inside an aggregate, the dimension that it ranges over.
    over: str = ""


class _Checker:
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

    def check(self) -> None:
        query, by = self.query, self.by
        _need(query.figures or by or query.after is not None, "give `figures`, or `by` to list")
        for what, each in (("by", query.by), ("figures", query.figures), ("where", self.tests)):
            _once(what, each)
        for figure in asked_figures(query):
            self.figure(figure, _Place(by))
        if query.figures:
            self.varies(query.figures[0], by)
        for test in query.where:
            self.test(test)
        self.rank()
        self.why()
        if not query.figures and by:
            self.listed(by[0], _Place(by), self.filters, marks=not query.rank)
        for name in (*self.filters, *by):
            _need(name in self.used, "nothing in this query can be filtered or grouped by {}", name)
        _need(not query.period or _PERIOD in self.used, "nothing here has dates: drop the period")

    def figure(self, figure: Figure, place: _Place) -> None:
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

    def measure(self, figure: MeasureOf, place: _Place) -> None:
        reach, dated = self.domain.measure_reach[figure.name]
        self.reads(figure, figure.name, reach, place, dated)
        # A snapshot is given for a period that includes today, and refused for any other.
        if figure.period is None:
            self.used.add(_PERIOD)
        for name in (*place.by, *(self.filters - DAY_FILTERS.keys())):
            if name not in reach and name not in figure.include and name not in figure.ignoring:
                raise InvalidPlan(f"{figure.name} cannot be filtered or grouped by {name}")

    def count(self, count: Count, place: _Place) -> None:
        _known("thing to count", [count.of], self.domain.groups)
        of = self.domain.key_of(count.of)
        _need(of not in place.by, "each row is one {}: drop it from `by`, or count another", of)
        one = of in self.domain.dimension and self.domain.dimension[of].via in place.by
        _need(not one, "each row has only one {}", of)
        names = (self.filters - {*count.ignoring}) | {*count.include, *count.exclude, *count.roles}
        reach = self.listed(of, _Place((*place.by, of)), names, marks=False)
        # The catalogue has no dates, so products are counted by month only if a test reads some.
        dated = "day" in reach and of in self.domain.dated_things
        self.reads(count, f"a count of {of}", reach, place, dated or self.tests_dates, dated)
        timed = any(name in TIME_GRAINS for name in (of, *place.by, *names))
        _need(dated or self.tests_dates or not timed, "a {} has no date: test a dated measure", of)

    def share(self, share: Share, place: _Place) -> None:
        self.figure(share.of, place)
        _need(type_of(share.of, self.domain).adds, "a share needs a figure that adds up")
        _need(isinstance(share.of, MeasureOf | Count | Aggregate), "a share is of a plain figure")
        _need(share.across or self.tests, "say in `across` what the share is of")
        _once("across", share.across)
        own = (each for each in inside(share.of) if isinstance(each, Scoped))
        narrowed = {*place.by, *self.filters, *(n for e in own for n in (*e.include, *e.exclude))}
        for name in share.across:
            _need(name in narrowed, "a share across {} needs a filter on it, or it in `by`", name)

    def pair(self, what: str, left: Figure, right: Figure, place: _Place) -> None:
        self.figure(left, place)
        self.figure(right, place)
        _need(left != right, "the two sides of a {} are the same: give each its filters", what)
        one, other = type_of(left, self.domain), type_of(right, self.domain)
        if what == "ratio":
            alike = one.kind not in _NOT_NUMBERS and other.kind not in _NOT_NUMBERS
        else:
            kinds = {one.kind, other.kind}
            alike = (len(kinds) == 1 or kinds == {"number", "ratio"}) and one.unit == other.unit
        _need(alike and one.kind != "text", "a {} cannot be of {} and {}", what, one[:2], other[:2])

    def change(self, change: Change, place: _Place) -> None:
        self.figure(change.of, place)
        domain = self.domain
        for each in inside(change.of):
            _need(not isinstance(each, Change), "a change cannot be of a change")
            if isinstance(each, MeasureOf):
                dated = "day" in domain.measure_reach[each.name][0]
            elif isinstance(each, FieldOf):
                dated = each.record in domain.dated_things and each is not change.of
            elif isinstance(each, Count):
                dated = each.of in domain.dated_things or self.tests_dates
            else:
                continue
            _need(dated, "a change needs history, and this figure is known only as it is now")
            period = each.period or self.query.period
            _need(period not in ("all", change.base), "a change needs two different periods")
        _need(type_of(change.of, domain).kind not in _NOT_NUMBERS, "a change is of a number")

    @property
    def tests_dates(self) -> bool:
        """Whether some test reads dates, and so can be judged month by month."""
        measures = (
            each for figure in self.tested for each in inside(figure) if each.kind == "measure"
        )
        return any(self.domain.measure_reach[each.name][1] for each in measures)

    def aggregate(self, figure: Aggregate, place: _Place) -> None:
        _known("`over`", [figure.over], self.domain.groups)
        over, of = self.domain.key_of(figure.over), figure.of
        self.figure(of, _Place(tuple(dict.fromkeys((*place.by, over))), over))
        for name in entities_of(of, self.domain):
            _need(name == over, "this figure belongs to each {0}: aggregate over {0}", name)
        _need(not isinstance(of, Aggregate) or of.over != figure.over, "aggregate only once")
        if isinstance(of, Scoped) and over not in (*of.ignoring, *self.domain.dated_things):
            keys = of.include.get(over) or self.query.include.get(over, ())
            _need(len(keys) != 1, "there is only one {} to aggregate over", over)
        kind, _, adds = type_of(of, self.domain)
        extreme = figure.function in ("min", "max")
        _need(kind != "text" and (kind != "date" or extreme), "a {} needs numbers", figure.function)
        if figure.function == "sum":
            named = (each.name for each in inside(of) if isinstance(each, MeasureOf))
            daily = any(each.aggregate == "daily" for each in self.domain.inputs(*named))
            _need(
                adds and not (daily and over in TIME_GRAINS),
                "prices, rates and means do not add up: take their mean",
            )
            plain = isinstance(of, MeasureOf) and not any(t.kind == "compare" for t in self.tests)
            _need(not plain, "a measure is already a total: drop the sum")

    def test(self, test: Test) -> None:
        """The tests inside an `any` are judged together, so each must fit the rows of all."""
        simple = list(simple_tests([test]))
        lefts = [each.left for each in simple if isinstance(each, Compare)]
        counted = set(ranged_over(lefts, self.domain)).difference(self.by)
        by = (*self.by, *(name for name in self.entities if name not in counted))
        by += () if counted else tuple(self.counted)
        by += tuple(name for each in lefts for name in entities_of(each, self.domain))
        if not (by or counted):
            held = (
                each for each in self.query.where if isinstance(each, Holds) and not each.include
            )
            by = next((self.domain.condition[each.name].grain for each in held), ())
        for each in simple:
            if isinstance(each, Holds):
                self.holds(each, by)
            else:
                self.compare(each, by)

    def holds(self, test: Holds, by: Names) -> None:
        domain, condition = self.domain, self.domain.condition[test.name]
        reach = domain.reach[condition.fact]
        dated = "day" in reach or bool(condition.looks_back)
        self.reads(test, test.name, reach, _Place(self.by), dated)
        if isinstance(condition.where, Equals):
            figure = MeasureOf(name=condition.where.measure, include=test.include)
            self.measure(figure, _Place(by))
        if condition.grain and test.period is None:
            self.used.add(_PERIOD)
        if test.include or test.ignoring:
            own = {domain.root(name) for name in (*test.include, *test.ignoring)} & set(
                condition.fact.dimensions
            )
            own -= {domain.dimensions[0].name} - test.include.keys()
            left = set(map(domain.root, by or condition.grain)) - own
            _need(
                left, "the filters of {} leave nothing to judge: move them to the query", test.name
            )
        if not condition.grain and reach.isdisjoint({*self.by, *self.entities} - {*TIME_GRAINS}):
            names = (e.name for f in self.query.figures for e in inside(f) if e.kind == "measure")
            same = all(each.fact is condition.fact for each in domain.inputs(*names))
            _need(same and not self.by, "{} applies only to {}", test.name, condition.fact.name)

    def compare(self, test: Compare, by: Names) -> None:
        domain, left = self.domain, test.left
        _need(by or self.query.after is not None, "a test needs rows to judge: give `by`")
        if isinstance(test.right, float | int):
            self.figure(left, _Place(by))
            _need(type_of(left, domain).kind not in _NOT_NUMBERS, "only a number has a limit")
        else:
            self.pair("comparison", left, test.right, _Place(by))
        self.varies(left, by)

    def rank(self) -> None:
        if not (rank := self.query.rank):
            return
        _known("`within`", rank.within, self.by)
        include = self.query.include
        free = [n for n in self.by if n not in rank.within and len(include.get(n, ())) != 1]
        lines = any(name in self.domain.dated_things for name in self.by)
        _need(free or lines or self.query.after is not None, "a rank needs rows: give `by`")
        text = type_of(rank.figure, self.domain).kind == "text"
        _need(not text or isinstance(rank.figure, FieldOf), "rank by a number or a date")
        self.varies(rank.figure, free)

    def why(self) -> None:
        if query := self.query.why and self.query:
            first = query.figures[0] if len(query.figures) == 1 else None
            of = first.of if isinstance(first, Change) else None
            sound = isinstance(of, MeasureOf) and type_of(of, self.domain).adds
            _need(sound, "`why` needs one figure: the change of a measure that adds up")
            _need(not (query.by or query.rank), "`why` picks its own rows: drop `by` and `rank`")

    def varies(self, figure: Figure, by: Sequence[str]) -> None:
        """A figure that is the same in every row makes the rows pointless."""
        fixed = self.fixed(figure)
        _need(not by or any(n not in fixed for n in by), "the figure is the same for each {}", by)

    def fixed(self, figure: Figure) -> set[str]:
        """The groups that a figure does not differ by."""
        if isinstance(figure, Scoped):
            return {*figure.include, *figure.ignoring, *(CALENDAR_GRAINS if figure.period else ())}
        if isinstance(figure, Difference | Ratio):
            return self.fixed(figure.left) & self.fixed(figure.right)
        over = {self.domain.key_of(figure.over)} if isinstance(figure, Aggregate) else set()
        return over | self.fixed(figure.of)

    def listed(self, first: str, place: _Place, filters: set[str], marks: bool) -> frozenset[str]:
        """Require a fact that lists these rows under these filters, and return what it reaches."""
        names = {*place.by, *filters}
        fact = listing_fact(names, self.domain, first)
        if fact is None:
            raise InvalidPlan(f"no data links {' and '.join(sorted(names))}")
        if marks:
            dated = not self.domain.dated_things.isdisjoint(place.by)
            self.used |= {*names, _PERIOD} if dated else names.difference(TIME_GRAINS)
        return self.domain.reach[fact]

    def reads(
        self,
        part: Scoped,
        what: str,
        reach: frozenset[str],
        place: _Place,
        dated: bool | None = None,
        uses_period: bool = True,
    ) -> None:
        """Check a part's own filters, and note which of the query's it reads."""
        query = self.query
        dated = "day" in reach if dated is None else dated
        own = (*part.include, *part.exclude, *part.roles)
        if own:
            _check_filters(part, self.domain)
        for name in own:
            _need(name in reach, "{} cannot be filtered by {}", what, name)
        for name in part.ignoring:
            applies = name in self.filters or (name in place.by and name != place.over)
            _need(applies and name in reach and name not in own, "there is no {} to ignore", name)
        _need(dated or not part.period, "{} has no dates: drop its period", what)
        self.used |= reach.difference(own, part.ignoring)
        if dated:
            self.used.update(DAY_FILTERS.keys() & query.include.keys() - set(own))
        if dated and uses_period and part.period is None:
            self.used.add(_PERIOD)


def _check_filters(part: Filters, domain: SemanticModel) -> None:
    for name, keys in (*part.include.items(), *part.exclude.items()):
        if name in DAY_FILTERS:
            _known(name, keys, DAY_FILTERS[name])
        else:
            _known("filter", [name], domain.dimension)
        _need(keys, "the filter on {} names nothing", name)
    _known("role", part.roles, domain.roles)


def _name_the_unknown(query: Query, domain: SemanticModel) -> None:
    for part in parts(query):
        if isinstance(part, MeasureOf):
            _known("measure", [part.name], domain.measure)
        elif isinstance(part, Holds):
            _known("condition", [part.name], domain.condition)
        elif isinstance(part, FieldOf):
            _known("record", [part.record], domain.record)
            _known(f"field of {part.record}", [part.name], domain.record[part.record].field)


def _known(what: str, names: Collection[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InvalidPlan(unknown_name(what, name, valid))


def _once(what: str, items: Sequence[object]) -> None:
    for index in range(1, len(items)):
        _need(items[index] not in items[:index], "`{}` says the same thing twice", what)


def _need(holds: object, message: str, *values: object) -> None:
    """The message is filled in only on failure, which keeps the passing path quick."""
    if not holds:
        raise InvalidPlan(message.format(*values))
