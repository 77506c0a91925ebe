"""Collects a sheet's rows in a temporary table, then puts them in place of the stored ones."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Date,
    Float,
    FromClause,
    MetaData,
    Select,
    Table,
    and_,
    case,
    delete,
    exists,
    false,
    func,
    insert,
    or_,
    select,
    tuple_,
)

from assistant.engine.core.values import Period
from assistant.engine.importing.batch import Job
from assistant.engine.importing.bulk import Appender, upsert
from assistant.engine.importing.declarations import Target
from assistant.engine.importing.summary import BadRows, Counts

# Sums of floats are rounded to millionths, so that 0.1 and 0.2 make 0.3.
_PRECISION = 1e6
_FELL = "a stored total was replaced by a lower one. If this file is older or partial, use --undo"


class Stage:
    def __init__(self, target: Target, names: Iterable[str], job: Job) -> None:
        self._target, self._job, self._connection = target, job, job.connection
        # Lines are replaced whole. Elsewhere, a column that the sheet lacks keeps its values.
        given = {*names, *target.key}
        self._names = [c.name for c in target.table.c if target.line or c.name in given]
        self.rows = self._temporary()
        self._appender = Appender(job.connection, self.rows)
        self._count = 0

    @classmethod
    def of(cls, target: Target, parts: Sequence[Select[Any]], job: Job) -> "Stage":
        """With the rows that these queries give."""
        names = [list(part.selected_columns.keys()) for part in parts]
        stage = cls(target, chain(*names, filter(None, [target.as_of])), job)
        for own, part in zip(names, parts, strict=True):
            job.connection.execute(insert(stage.rows).from_select(own, part))
        stage._count = _count(job.connection, stage.rows)
        return stage

    def append(self, columns: Mapping[str, Sequence[Any]]) -> None:
        self._appender.append({name: columns[name] for name in self._names if name in columns})
        self._count += len(columns[self._target.key[0]])

    def keys(self, *where: ColumnElement[bool]) -> list[str]:
        """Its rows or documents, as a summary names them."""
        key = self.rows.c[*self._target.document]
        rows = self._connection.execute(select(*key).where(*where).distinct().order_by(*key))
        return [", ".join(map(str, row)) for row in rows]

    def days(self) -> Period | None:
        """From the first to the last day in its first column of dates."""
        for day in (each for each in self.rows.c if isinstance(each.type, Date)):
            first, last = self._connection.execute(select(func.min(day), func.max(day))).one()
            if first:
                return Period(start=first, end=last)
        return None

    def finish(self) -> bool:
        """Leave one row for each key. Returns whether any were added up."""
        target, connection, merged = self._target, self._connection, 0
        if target.as_of:
            self._drop_older(target.as_of)
        lines = self.rows
        key = [lines.c[name] for name in target.document]
        if target.line:
            number = func.row_number().over(partition_by=key, order_by=lines.c[target.line])
            self._replace(select(*(number if c.name == target.line else c for c in lines.c)))
        elif target.adds:
            self._replace(select(*map(self._summed, lines.c)).group_by(*key))
            if merged := self._count - _count(connection, self.rows):
                same = ", ".join(target.key)
                self._job.outcome.note(
                    f"Rows with the same {same} were added up: {merged:,} fewer."
                )
        elif twice := connection.execute(
            select(*key).group_by(*key).having(func.count() > 1)
        ).first():
            raise BadRows(
                f"{self._job.outcome.source}: several rows have the {', '.join(target.key)} "
                f"{', '.join(map(str, twice))}. Nothing was imported."
            )
        return merged > 0

    def merge(self) -> Counts:
        target, connection, new = self._target, self._connection, self.rows
        old = target.table
        if target.before_merge:
            target.before_merge(new, self._job)

        def differ(names: Iterable[str | None]) -> ColumnElement[bool]:
            return or_(False, *(old.c[n].is_distinct_from(new.c[n]) for n in names if n))

        differs = differ(n for n in self._names if n not in (*target.key, target.as_of))
        redated, stored = differ([target.as_of]), old.c[target.key[0]].is_not(None)
        figure = target.adds[0] if target.of_events and target.adds[0] in new.c else None
        falls = new.c[figure] < old.c[figure] if figure else false()
        tests = (stored, stored & differs, stored & ~differs & redated, falls)
        tally = select(func.count(), *(func.count(case((test, 1))) for test in tests))
        both = new.outerjoin(old, same_key(target, new, old))
        tallies: Sequence[int] = connection.execute(tally.select_from(both)).one()
        total, kept, changed, confirmed, fell = tallies
        counts = Counts(total - kept, changed, kept - changed - confirmed, confirmed=confirmed)
        self._job.outcome.warnings[_FELL] += fell
        if target.line:
            named = tuple_(*old.c[*target.document]).in_(select(*new.c[*target.document]))
            with self._job.undo.changing(old, select(old).where(named)):
                counts.removed = connection.execute(delete(old).where(named)).rowcount - kept
                connection.execute(upsert(connection, old, select(new)))
        elif counts:
            if counts.unchanged:
                # The sheet's rows are still needed, to compare other sheets with.
                new = self._filled(select(new).select_from(both).where(~stored | differs | redated))
            rows = select(old).select_from(new.join(old, same_key(target, new, old)))
            with self._job.undo.changing(old, rows, new=not (changed or confirmed)):
                connection.execute(upsert(connection, old, select(new)))
            if new is not self.rows:
                new.drop(connection)
        return counts

    def _drop_older(self, as_of: str) -> None:
        """Only the newest snapshot of each row counts, be it in the sheet or stored already."""
        target, outcome = self._target, self._job.outcome
        key, day = [self.rows.c[name] for name in target.key], self.rows.c[as_of]
        newest = select(*key, func.max(day)).group_by(*key)
        kept = select(self.rows).where(tuple_(*key, day).in_(newest.correlate(None)))
        self._keep(kept, "the file has a later date for it")

        old, new = target.table, self.rows
        later = (old.c[as_of] > new.c[as_of]) & (old.c[as_of] <= self._job.today)
        is_older = exists().where(same_key(target, new, old), later)
        if older := self.keys(is_older):
            advice = f"To load older figures, say --set {as_of}={self._job.today}."
            outcome.name(f"Later figures are kept for {{}}. {advice}", older)
            self._keep(select(new).where(~is_older), "a later figure is stored")

    def _keep(self, rows: Select[Any], reason: str) -> None:
        """Skip all other rows."""
        self._replace(rows)
        skipped = self._count - _count(self._connection, self.rows)
        self._job.outcome.skipped[reason] += skipped
        self._count -= skipped

    def _summed(self, column: Column[Any]) -> ColumnElement[Any]:
        if column.name in self._target.key:
            return column
        if column.name not in self._target.adds:
            return func.max(column)
        total: ColumnElement[Any] = func.sum(column)
        if isinstance(column.type, Float):
            total = func.round(total * _PRECISION) / _PRECISION
        # A total that lacks one of its parts is unknown, not smaller.
        return case((func.count(column) == func.count(), total))

    def _replace(self, rows: Select[Any]) -> None:
        table = self._filled(rows)
        self.rows.drop(self._connection)
        self.rows = table

    def _filled(self, rows: Select[Any]) -> Table:
        table = self._temporary()
        self._connection.execute(insert(table).from_select(self._names, rows))
        return table

    def _temporary(self) -> Table:
        columns = (Column(name, self._target.table.c[name].type) for name in self._names)
        table = Table(f"staged_{uuid.uuid4().hex}", MetaData(), *columns, prefixes=["TEMPORARY"])
        table.create(self._connection)
        return table


def same_key(target: Target, first: FromClause, second: FromClause) -> ColumnElement[bool]:
    return and_(*(first.c[name] == second.c[name] for name in target.key))


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()
