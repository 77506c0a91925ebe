"""Gathers all that a query reads from one fact into one statement, and splits the result again."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

from sqlalchemy import (
    Double,
    FromClause,
    Select,
    Table,
    and_,
    case,
    func,
    literal_column,
    null,
    or_,
    select,
    true,
    type_coerce,
)

from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.core.values import Period
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.compiler import Clauses, grouping, is_line
from assistant.engine.queries.declarations import TIME_GRAINS, Expression, Fact, Field, Measure
from assistant.engine.queries.frames import Key
from assistant.engine.queries.outline import Names
from assistant.engine.queries.timing import Days
from assistant.engine.storage.columns import by_code_point

MOST_ROWS_READ = 2000
# Sums of floats that differ by less than this may be shown as a tie.
TIE = 1e-6
_Select = Select[*tuple[Any, ...]]


class Sums(NamedTuple):
    """Parallel lists. A key is repeated where the scan's groups are finer than the read's."""

    keys: Sequence[Key]
    totals: Sequence[Any]
    # How many rows have a value, and how many there are.
    known: Sequence[int]
    rows: Sequence[int]


@dataclass(frozen=True)
class Sizes:
    rows: int
    # How many different keys each dimension has among the rows.
    entities: dict[str, int]


@dataclass(eq=False)
class Scan:
    """One statement. Reads with different filters are told apart by a flag in its GROUP BY."""

    fact: Fact
    date: Expression | None
    context: ToolContext
    by: Names = ()
    selections: dict[frozenset[Hashable], Clauses] = field(default_factory=dict)
    # Each value, with the selections that it is read for.
    values: dict[Measure | Field, set[frozenset[Hashable]]] = field(default_factory=dict)
    # Whether to read only the first groups, and have the database count the rest.
    abridge: bool = False
    # Read only so many of the groups with the largest sum, and those that tie or lack a value.
    largest: int | None = None
    # The dimensions in each of whose entities that ranking starts again.
    within: Names = ()
    # Clauses that leave out the groups which a ranking cannot show.
    only: tuple[Expression, ...] = ()
    # Set when there were more groups than were read.
    whole: Sizes | None = None
    # A dimension whose different keys are counted in place of the rows.
    distinct: Names = ()
    done: bool = False

    def take(self, by: Names, clauses: Clauses, value: Measure | Field | None) -> bool:
        """Add a read, unless that would multiply the groups or the scan has run without it."""
        groups, selection = {_scanned(name) for name in by}, frozenset(clauses)
        if self.only:
            return False
        if self.done:
            has = selection in self.selections and (value is None or value in self.values)
            return has and groups <= set(self.by) and not (self.whole or self.largest)
        pairs = ((groups, set(self.by)), (set(self.by), groups))
        if not any(all(n in fine or self._follows(n, fine) for n in each) for each, fine in pairs):
            return False
        self.by = tuple(dict.fromkeys((*self.by, *map(_scanned, by))))
        self.selections.setdefault(selection, clauses)
        if value:
            self.values.setdefault(value, set()).add(selection)
        return True

    def overlaps(self, period: Period | None) -> bool:
        """It is quicker to read two separate periods apart than to tell their rows apart."""
        own = [name for each in self.selections for name in each if isinstance(name, Period)]
        return not (period and own) or any(
            p.start <= period.end and period.start <= p.end for p in own
        )

    def sums(self, by: Names, days: Days, clauses: Clauses, value: Measure | Field | None) -> Sums:
        columns, flag = self.columns, self._flag(frozenset(clauses))

        def kept(name: Hashable) -> Sequence[Any]:
            return columns[name] if flag is None else list(compress(columns[name], flag))

        parts: list[Iterable[Any]] = []
        for name in by:
            part: Iterable[Any] = kept(_scanned(name))
            if name in TIME_GRAINS:
                group = cache(partial(days.bucket, grain=name))
                part = [day and group(day) for day in part]
            parts.append(part)
        rows = kept("#rows")
        keys = list(zip(*parts, strict=True)) if by else [()] * len(rows)
        return Sums(keys, kept(value), kept((value,)), rows) if value else Sums(keys, (), (), rows)

    def lacking(self, value: Measure | Field) -> tuple[int, int]:
        """How many of the rows that were read for a value lack it, and how many were read."""
        flags = [self._flag(selection) for selection in self.values[value]]
        known, rows = self.columns[value,], self.columns["#rows"]
        if known == rows or None in flags:
            return sum(rows) - sum(known), sum(rows)
        read = list(map(any, zip(*filter(None, flags), strict=True)))
        return sum(compress(rows, read)) - sum(compress(known, read)), sum(compress(rows, read))

    @cached_property
    def columns(self) -> dict[Hashable, Sequence[Any]]:
        self.done = True
        names, statement = self._counts() if self.distinct else self._statement()
        if self.largest:
            statement = self._only_largest(statement, names, self.largest)
        found = self._start(statement) if self.abridge else None
        if found is None:
            if self.by and self.by[0] in self.context.domain.dimension:
                # Python gets through many groups much faster in the order of their keys.
                groups = statement.subquery()
                statement = select(groups).order_by(by_code_point(groups.c[0]))
            found = self.context.connection.execute(statement).all()
        if not self.by:
            found = [row for row in found if row[names.index("#rows")]]
        columns: dict[Hashable, Sequence[Any]] = dict(
            zip(names, list(zip(*found, strict=True)) or [()] * len(names), strict=False)
        )
        for name in self.by:
            first = next((part for part in columns[name] if part is not None), "")
            if not (isinstance(first, str) or name in TIME_GRAINS or is_line(name)):
                columns[name] = tuple(None if part is None else str(part) for part in columns[name])
        for value in self.values:
            columns.setdefault((value,), columns["#rows"])
        return columns

    def _statement(self) -> tuple[list[Hashable], _Select]:
        fact, domain = self.fact, self.context.domain
        joins = (name for each in self.values if isinstance(each, Measure) for name in each.joins)
        following = tuple(name for name in self.by if self._follows(name, self.by))
        by = tuple(name for name in self.by if name not in following)
        rows, keys = grouping(fact, self.date, by, domain, joins)
        columns: dict[Hashable, Expression] = dict(zip(by, keys, strict=True))
        common = frozenset.intersection(*self.selections)
        where = [
            clause
            for name, clause in next(iter(self.selections.values())).items()
            if name in common
        ]
        own = {
            selection: and_(*(clause for name, clause in clauses.items() if name not in common))
            for selection, clauses in self.selections.items()
            if selection != common
        }
        if own and common not in self.selections:
            where.append(or_(*own.values()))
        columns |= {selection: case((test, 1), else_=0) for selection, test in own.items()}
        grouped: list[Expression] = [literal_column(f"c{index}") for index in range(len(columns))]
        columns["#as_of"] = null() if fact.as_of is None else func.min(fact.as_of)
        columns["#rows"] = func.count()
        for each in self.values:
            columns[each] = (func.sum if isinstance(each, Measure) else func.min)(each.value)
            if getattr(each.value, "nullable", True):
                columns[each,] = func.count(each.value)
        statement = _select(columns.values(), rows).where(*where, *self.only).group_by(*grouped)
        if following:
            # A product's category is looked up once for each product, and not for each row.
            groups = statement.subquery()
            columns = dict(zip(columns, groups.c, strict=True))
            summed = Fact(fact.name, groups, {name: columns[name] for name in by})
            rows, keys = grouping(summed, None, following, domain)
            columns.update(zip(following, keys, strict=True))
            columns = {name: columns[name] for name in (*self.by, *columns)}
            statement = _select(columns.values(), rows)
        return list(columns), statement

    def _counts(self) -> tuple[list[Hashable], _Select]:
        """The rows are picked once, and counted both in each group and over all groups."""
        fact, [clauses] = self.fact, self.selections.values()
        rows, keys = grouping(fact, self.date, (*self.by, *self.distinct), self.context.domain)
        picked = _select([*keys, null() if fact.as_of is None else fact.as_of], rows)
        *by, key, as_of = picked.where(*clauses.values()).cte("picked").c
        count = func.count(by_code_point(key).distinct())
        overall = select(count).correlate(None).scalar_subquery() if by else count.label("overall")
        statement = select(*by, func.min(as_of), count, overall).group_by(*by)
        return [*self.by, "#as_of", "#rows", "#overall"], statement

    def _only_largest(self, statement: _Select, names: list[Hashable], limit: int) -> _Select:
        [value], groups = self.values, statement.cte("grouped")
        column = dict(zip(names, groups.c, strict=True))
        total, rows = type_coerce(column[value], Double), column["#rows"]
        known = column.get((value,), rows)
        order = total.desc().nulls_last()
        last: Expression
        if self.within:
            within = [column[name] for name in self.within]
            last = func.nth_value(total, limit).over(
                partition_by=within, order_by=order, rows=(None, None)
            )
        else:
            nth = select(total).order_by(order).offset(limit - 1).limit(1)
            last = nth.correlate(None).scalar_subquery()
        kept = (total >= func.coalesce(last - TIE, total)) | (known < rows)
        *columns, is_kept = select(groups, kept.label("kept")).subquery().c
        return select(*columns).where(is_kept)

    def _start(self, statement: _Select) -> Sequence[Any] | None:
        """The first groups of a long list. None where they would not give the same reply."""
        fact, width = self.fact, len(self.by)
        groups: FromClause
        own = {fact.dimensions.get(name) for name in self.by}
        if isinstance(fact.rows, Table) and own == set(fact.rows.primary_key):
            # Each row is a group, so they can be counted without being grouped.
            counted = [
                *statement.selected_columns[:width],
                null() if fact.as_of is None else fact.as_of,
            ]
            groups = statement.with_only_columns(*counted).group_by(None).subquery()
        else:
            statement = select(groups := statement.cte("grouped"))
        keys, as_of = list(groups.c)[:width], list(groups.c)[width]
        # No value is a group too.
        distinct = (
            func.count(by_code_point(key).distinct()) + func.max(case((key.is_(None), 1), else_=0))
            for key in keys
        )
        sizes = select(func.count(), func.min(as_of), *distinct).subquery()
        order = (by_code_point(key).nulls_first() for key in statement.selected_columns[:width])
        first = statement.order_by(*order).limit(MOST_ROWS_READ).subquery()
        found = self.context.connection.execute(
            select(first, sizes).join_from(first, sizes, true())
        )
        rows = [list(row) for row in found]
        if not rows or rows[0][-width - 2] == len(rows):
            return rows
        count, oldest, *counts = rows[0][-width - 2 :]
        for index, size in enumerate(counts):
            # A follow-up may mean any of the entities listed, up to as many as a reply can show.
            seen = {row[index] for row in rows}
            if len(seen) < size and len(seen - {None}) < MAX_TABLE_ROWS:
                return None
        rows[0][width] = oldest
        self.whole = Sizes(count, dict(zip(self.by, counts, strict=True)))
        return rows

    def _flag(self, selection: frozenset[Hashable]) -> Sequence[int] | None:
        return self.columns.get(selection)

    def _follows(self, name: str, by: Collection[str]) -> bool:
        """Whether it adds no groups to these, as a category adds none beside a product."""
        root = self.context.domain.root(name)
        return root != name and root in by and name not in self.fact.dimensions


def _select(columns: Iterable[Expression], rows: FromClause) -> _Select:
    return select(*(each.label(f"c{at}") for at, each in enumerate(columns))).select_from(rows)


def _scanned(name: str) -> str:
    return "day" if name in TIME_GRAINS else name


@dataclass
class Scans:
    context: ToolContext
    each: list[Scan] = field(default_factory=list)

    def read(
        self, fact: Fact, by: Names, days: Days, clauses: Clauses, value: Measure | Field | None
    ) -> Callable[[], Sums]:
        """Note a read. It is made when it, or another in the same scan, is first needed."""
        clauses = clauses | days.clauses
        alike = (s for s in self.each if s.fact.rows is fact.rows and s.date is days.column)
        same = (s for s in alike if s.fact.dimensions is fact.dimensions and not s.distinct)
        same = (s for s in same if s.overlaps(days.period))
        scan = next((each for each in same if each.take(by, clauses, value)), None)
        if scan is None:
            self.each.append(scan := Scan(fact, days.column, self.context))
            scan.take(by, clauses, value)
        return cache(partial(scan.sums, by, days, clauses, value))

    def count(
        self, fact: Fact, by: Names, days: Days, clauses: Clauses, of: str
    ) -> Callable[[], Sums]:
        """Its `rows` are the different keys of `of`. Such counts cannot be rolled up."""
        clauses = clauses | days.clauses
        alike = (s for s in self.each if s.fact is fact and s.date is days.column)
        same = [s for s in alike if s.distinct == (of,) and frozenset(clauses) in s.selections]
        if same and not by:
            return lambda: Sums([()], (), (), same[0].columns["#overall"][:1] or [0])
        self.each.append(scan := Scan(fact, days.column, self.context, distinct=(of,)))
        scan.take(by, clauses, None)
        return partial(scan.sums, by, days, clauses, None)

    @property
    def whole(self) -> Sizes | None:
        return next((each.whole for each in self.each if each.whole), None)

    def abridge(self) -> None:
        """Read only the start of the list, if it is one scan whose keys sort as text."""
        scan, dimension = self.each[0], self.context.domain.dimension
        text = all(n in dimension and dimension[n].key.type.python_type is str for n in scan.by)
        scan.abridge = len(self.each) == len(scan.selections) == 1 and text

    def keep_largest(self, limit: int, within: Names) -> None:
        """Have the database pick a top ten, if the query is one scan for one plain sum."""
        scan, *others = self.each
        sums = [isinstance(each, Measure) and each.aggregate == "sum" for each in scan.values]
        plain = len(scan.selections) == 1 and "day" not in scan.by and scan.fact.as_of is None
        if sums == [True] and plain and not others:
            scan.largest, scan.within = limit, within

    def lacking(self, value: Measure | Field) -> Counter[str]:
        counts = Counter[str]()
        for scan in (each for each in self.each if each.done and value in each.values):
            missing, rows = scan.lacking(value)
            counts.update(missing=missing, rows=rows)
        return counts
