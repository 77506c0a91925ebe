"""The algebra's type checker. It reads no data, so a planner can try hundreds of queries."""

from collections.abc import Sequence

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    Compare,
    Difference,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Ratio,
    Scoped,
    Test,
    parts,
)
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import CALENDAR_GRAINS, TIME_GRAINS, Equals
from assistant.engine.queries.figure_checks import (
    NOT_NUMBERS,
    PERIOD,
    FigureChecker,
    Place,
    check_filters,
    known,
    need,
    once,
)
from assistant.engine.queries.outline import (
    Names,
    asked_figures,
    entities_of,
    inside,
    ranged_over,
    simple_tests,
    type_of,
)


def check_query(query: Query, domain: SemanticModel) -> None:
    """Raise InvalidPlan unless the query is well typed and each of its parts has an effect."""
    known("by", query.by, domain.groups)
    check_filters(query, domain)
    try:
        _Checker(query, domain).check()
    except KeyError:
        _name_the_unknown(query, domain)
        raise


class _Checker(FigureChecker):
    """Adds the rules for the query as a whole: its rows, tests and rank."""

    def check(self) -> None:
        query, by = self.query, self.by
        need(query.figures or by or query.after is not None, "give `figures`, or `by` to list")
        for what, each in (("by", query.by), ("figures", query.figures), ("where", self.tests)):
            once(what, each)
        for figure in asked_figures(query):
            self.figure(figure, Place(by))
        if query.figures:
            self.varies(query.figures[0], by)
        for test in query.where:
            self.test(test)
        self.rank()
        self.why()
        if not query.figures and by:
            self.listed(by[0], Place(by), self.filters, marks=not query.rank)
        for name in (*self.filters, *by):
            need(name in self.used, "nothing in this query can be filtered or grouped by {}", name)
        need(not query.period or PERIOD in self.used, "nothing here has dates: drop the period")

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
        self.reads(test, test.name, reach, Place(self.by), dated)
        if isinstance(condition.where, Equals):
            figure = MeasureOf(name=condition.where.measure, include=test.include)
            self.measure(figure, Place(by))
        if (condition.grain or condition.dated_by is not None) and test.period is None:
            self.used.add(PERIOD)
        if test.include or test.ignoring:
            own = {domain.root(name) for name in (*test.include, *test.ignoring)} & set(
                condition.fact.dimensions
            )
            own -= {domain.dimensions[0].name} - test.include.keys()
            left = set(map(domain.root, by or condition.grain)) - own
            # The count over all rows has only its own entities to judge.
            figures = (each for figure in self.query.figures for each in inside(figure, False))
            counted = {domain.root(each.of) for each in figures if each.kind == "count"}
            message = "the filters of {} leave nothing to judge: move them to the query"
            need(left and own.isdisjoint(counted), message, test.name)
        if not condition.grain and reach.isdisjoint({*self.by, *self.entities} - {*TIME_GRAINS}):
            names = (e.name for f in self.query.figures for e in inside(f) if e.kind == "measure")
            facts, key = (
                [each.fact for each in domain.inputs(*names)],
                domain.key_in(condition.fact),
            )
            same = all(each is condition.fact or key in each.dimensions for each in facts)
            need(
                same and (facts or not self.by),
                "{} applies only to {}",
                test.name,
                condition.fact.name,
            )

    def compare(self, test: Compare, by: Names) -> None:
        domain, left = self.domain, test.left
        need(by or self.query.after is not None, "a test needs rows to judge: give `by`")
        if isinstance(test.right, float | int):
            self.figure(left, Place(by))
            need(type_of(left, domain).kind not in NOT_NUMBERS, "only a number has a limit")
        else:
            self.pair("comparison", left, test.right, Place(by))
        self.varies(left, by)

    def rank(self) -> None:
        if not (rank := self.query.rank):
            return
        known("`within`", rank.within, self.by)
        include = self.query.include
        free = [n for n in self.by if n not in rank.within and len(include.get(n, ())) != 1]
        lines = any(name in self.domain.dated_things for name in self.by)
        need(free or lines or self.query.after is not None, "a rank needs rows: give `by`")
        text = type_of(rank.figure, self.domain).kind == "text"
        need(not text or isinstance(rank.figure, FieldOf), "rank by a number or a date")
        self.varies(rank.figure, free)

    def why(self) -> None:
        if query := self.query.why and self.query:
            first = query.figures[0] if len(query.figures) == 1 else None
            of = first.of if isinstance(first, Change) else None
            sound = isinstance(of, MeasureOf) and type_of(of, self.domain).adds
            need(sound, "`why` needs one figure: the change of a measure that adds up")
            need(not (query.by or query.rank), "`why` picks its own rows: drop `by` and `rank`")

    def varies(self, figure: Figure, by: Sequence[str]) -> None:
        """A figure that is the same in every row makes the rows pointless."""
        fixed = self.fixed(figure)
        need(not by or any(n not in fixed for n in by), "the figure is the same for each {}", by)

    def fixed(self, figure: Figure) -> set[str]:
        """The groups that a figure does not differ by."""
        if isinstance(figure, Scoped):
            return {*figure.include, *figure.ignoring, *(CALENDAR_GRAINS if figure.period else ())}
        if isinstance(figure, Difference | Ratio):
            return self.fixed(figure.left) & self.fixed(figure.right)
        over = {self.domain.key_of(figure.over)} if isinstance(figure, Aggregate) else set()
        return over | self.fixed(figure.of)


def _name_the_unknown(query: Query, domain: SemanticModel) -> None:
    for part in parts(query):
        if isinstance(part, MeasureOf):
            known("measure", [part.name], domain.measure)
        elif isinstance(part, Holds):
            known("condition", [part.name], domain.condition)
        elif isinstance(part, FieldOf):
            known("record", [part.record], domain.record)
            known(f"field of {part.record}", [part.name], domain.record[part.record].field)
