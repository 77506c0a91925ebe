"""Compiles filters, conditions and groupings to SQLAlchemy Core."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

from sqlalchemy import FromClause, and_, case, or_, select, tuple_

from assistant.engine.core.algebra import (
    AnyOf,
    Compare,
    FieldOf,
    Figure,
    Filters,
    Holds,
    Query,
    Test,
)
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import COMPARE, QUERY, Request
from assistant.engine.core.values import Period
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.declarations import (
    TIME_GRAINS,
    Condition,
    Expression,
    Fact,
    Record,
    Scope,
)
from assistant.engine.queries.frames import Frame
from assistant.engine.queries.outline import Names, inside, joined, simple_tests
from assistant.engine.queries.timing import Timing

# Each clause under a name, by which two reads can tell what they have in common.
Clauses = dict[Hashable, Expression]


def as_condition(test: Holds | Compare, domain: SemanticModel) -> Condition | None:
    """The test as one on the rows of a fact, if it needs no figure to be worked out first."""
    if isinstance(test, Holds):
        condition = domain.condition[test.name]
        return condition if callable(condition.where) else None
    left, right = test.left, test.right
    if not _is_plain_field(left) or not isinstance(left, FieldOf):
        return None
    record = domain.record[left.record]
    value, limit = record.field[left.name].value, right
    if isinstance(right, FieldOf) and _is_plain_field(right) and right.record == left.record:
        limit = record.field[right.name].value  # type: ignore[assignment]
    elif not isinstance(right, float | int):
        return None
    holds, grain = COMPARE[test.op](value, limit), () if record.has_lines else (record.key,)
    return Condition(left.name, "", record.fact, lambda _: holds, grain, needs=value)


def _is_plain_field(figure: object) -> bool:
    return isinstance(figure, FieldOf) and figure.stored().keys() == {"kind", "record", "name"}


def line_names(record: Record) -> Names:
    """Groups that tell a record's lines apart. The first is their date, if they have one."""
    count = len(_line_columns(record)) if record.has_lines else 0
    return tuple(f"#{index} {record.name}" for index in range(count))


def with_lines(by: Names, figures: Iterable[Figure], domain: SemanticModel) -> Names:
    """A field of an order belongs to each of its lines, so the lines become groups."""
    fields = (e for f in figures for e in inside(f, aggregates=False) if isinstance(e, FieldOf))
    records = (domain.record[each.record] for each in fields)
    return joined(by, *(line_names(each) for each in records if each.key in by))


def _line_columns(record: Record) -> list[Expression]:
    date = [] if record.fact.date is None else [record.fact.date]
    unique: list[Expression] = list(record.fact.rows.primary_key)
    return [*date, *(unique or (each.value for each in record.fields))]


def is_line(name: str) -> bool:
    return name.startswith("#")


def grouping(
    fact: Fact, date: Expression | None, by: Names, domain: SemanticModel, joins: Iterable[str] = ()
) -> tuple[FromClause, list[Expression]]:
    """The rows, joined to the tables of the dimensions in `joins`, and a key for each of `by`.

    Time is grouped by day here and rolled up in Python, which works on every back end.
    """
    rows, keys, owners = fact.rows, [], dict[str, FromClause]()

    def join(name: str, table: FromClause) -> FromClause:
        owners[name] = table
        return rows.outerjoin(
            table, table.c[domain.dimension[name].key.key] == fact.dimensions[name]
        )

    for name in dict.fromkeys(joins):
        rows = join(name, domain.dimension[name].key.table)
    for name in by:
        if is_line(name):
            index, record = name[1:].split()
            keys.append(_line_columns(domain.record[record])[int(index)])
        elif name in TIME_GRAINS:
            assert date is not None
            keys.append(date)
        elif name in fact.dimensions:
            keys.append(fact.dimensions[name])
        elif name not in domain.dimension:
            keys.append(domain.record[name].fields[0].value)
        else:
            via, held = domain.root(name), domain.dimension[name].held_in.key
            rows = rows if via in owners else join(via, domain.dimension[via].key.table.alias())
            keys.append(owners[via].c[held])
    return rows, keys


@dataclass(frozen=True)
class Compiler:
    query: Query
    # What the query has rows for, counts or aggregates over.
    entities: Names
    timing: Timing
    context: ToolContext

    def scope(self, filters: Filters, fact: Fact | None = None) -> Scope:
        """The filters as a domain's functions take them. With a fact, only those that reach it."""
        reach = self.context.domain.reached_by(fact) if fact else None
        include, exclude = (
            {name: keys for name, keys in each.items() if reach is None or name in reach}
            for each in (filters.include, filters.exclude)
        )
        period = filters.period if isinstance(filters.period, Period) else None
        request = Request(tool=QUERY, group_by=self.query.by, roles=filters.roles, period=period)
        return self.context.scope(request.but(include=include, exclude=exclude))

    def clauses(self, fact: Fact, frame: Frame) -> Clauses:
        """What keeps a fact's rows in a frame, apart from the period."""
        found = self.scope(frame.filters, fact).named_filters(fact)
        for test in frame.picks:
            own = self._judged_under(frame.filters)
            found[repr((test, own))] = self._picked(fact, test, own, frame.filters)
        return found

    def dated_by(self, fact: Fact, frame: Frame) -> Expression | None:
        """A condition on the fact may apply the period to another of its dates."""
        for _, condition in self.conditions(frame.picks):
            if condition.fact is fact and condition.dated_by is not None:
                return condition.dated_by
        return None

    def conditions(self, tests: tuple[Test, ...]) -> Iterator[tuple[Holds | Compare, Condition]]:
        for test in simple_tests(tests):
            if condition := as_condition(test, self.context.domain):
                yield test, condition

    def _judged_under(self, filters: Filters) -> Filters:
        """A figure's own filter reaches the tests too, unless the query says where they hold."""
        query, root = self.query, self.context.domain.root
        main = self.context.domain.dimensions[0].name
        include, exclude = (
            own | {name: keys for name, keys in asked.items() if root(name) != main}
            for own, asked in ((filters.include, query.include), (filters.exclude, query.exclude))
        )
        return filters.but(include=include, exclude=exclude, period=query.period)

    def _picked(self, fact: Fact, test: Test, under: Filters, read_under: Filters) -> Expression:
        if isinstance(test, AnyOf):
            return or_(*(self._picked(fact, each, under, read_under) for each in test.tests))
        domain = self.context.domain
        condition = as_condition(test, domain)
        assert condition and callable(condition.where)
        source, own = condition.fact, test if isinstance(test, Holds) else Holds(name="")
        under = Frame((), under).within(own, domain).filters
        looked_back = self.timing.looked_back(condition, under)
        scope = self.scope(under.but(period=looked_back or under.period), source)
        if looked_back and condition.looks_back:
            gaps = self.timing.gaps(condition.looks_back[0], looked_back, under)
            imported = {place: gaps.known_days(place) for place in ("", *gaps.at) if gaps}
            scope = replace(scope, imported=imported)
        holds = condition.where(scope)
        # The dimensions in which the test is judged somewhere else than the figure is read.
        named = {*under.include, *under.exclude, *read_under.include, *read_under.exclude}
        apart = {*own.include, *own.ignoring} | {
            name
            for name in named
            if (under.include.get(name), under.exclude.get(name))
            != (read_under.include.get(name), read_under.exclude.get(name))
        }
        # A category only narrows the products that are judged.
        apart = set(map(scope.root, apart)) - ({domain.dimensions[0].name} - own.include.keys())
        same = source.rows is fact.rows or source.name == fact.name
        wanted = list(self.scope(under, source).filters(source))
        if own.period or not (same or self.timing.has_dated_measure):
            wanted += self.timing.read(
                source, Frame((), under), condition.dated_by
            ).clauses.values()
        if same and not (apart or own.include or own.exclude or own.roles or own.period):
            judged = [] if condition.needs is None else [condition.needs.is_not(None)]
            return _fails(holds, *judged) if own.negated else holds
        names = self._links(condition, fact, apart)
        rows, keys = grouping(source, None, names, domain)
        matching = select(*keys).select_from(rows).where(*wanted, holds).correlate(None)
        if len(names) == 1:
            among = self.scope(under).among(fact, names[0], matching)
        else:
            among = tuple_(*(fact.dimensions[name] for name in names)).in_(matching)
        return _fails(among) if own.negated else among

    def _links(self, condition: Condition, fact: Fact, apart: set[str]) -> Names:
        """The dimensions by which a condition on one fact picks the rows of another."""
        domain = self.context.domain
        theirs, ours = domain.reached_by(condition.fact), domain.reached_by(fact)
        own = domain.key_in(condition.fact)
        if own and own in fact.dimensions and own not in apart and domain.schema is None:
            return (own,)
        # What is judged in each store, when asked by store, is linked by store too.
        grouped = [domain.root(name) for name in self.query.by]
        grain = (*condition.grain, *grouped) if condition.grain else self.entities
        shared = [name for name in dict.fromkeys(grain) if name in theirs and name not in apart]
        choices = (
            [name for name in shared if name in fact.dimensions],
            [name for name in shared if name in ours and name in domain.dimension][:1],
            [name for name in fact.dimensions if name in theirs and name not in apart],
        )
        if not any(choices):
            raise InvalidPlan(f"{condition.name} cannot be applied to {fact.name}")
        return tuple(next(filter(None, choices)))


def _fails(test: Expression, *judged: Expression) -> Expression:
    """Unlike NOT, this is true where the test is NULL."""
    return and_(case((test, 0), else_=1) == 1, *judged)
