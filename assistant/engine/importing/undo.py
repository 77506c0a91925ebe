"""Records the rows that an import replaces, and puts them back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    MetaData,
    Select,
    Table,
    and_,
    delete,
    insert,
    inspect,
    literal,
    or_,
    select,
    tuple_,
)

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.bulk import upsert


class RestsOnIt(AssistantError):
    """An import cannot be undone, because of a later change. The message names that change."""


class UndoLog:
    """One import's changes, as rows before and after each step, in a copy of each table.

    The copies stay in the database, so that a million rows need no memory and no conversion.
    """

    def __init__(self, connection: Connection, number: int) -> None:
        self._connection, self._prefix = connection, f"undo_{number}_"
        self.copies: dict[str, Table] = {}
        # The table that each step changed.
        self.steps: list[str] = []

    @contextmanager
    def changing(self, table: Table, rows: Select[Any], *, new: bool = False) -> Iterator[None]:
        """Wrap a write to `table`. `rows` selects all of it that the write may add or change.

        `new` says that none of them is there yet, which saves looking.
        """
        if table.name not in self.copies:
            self.copies[table.name] = self._copy_of(table, table.c.keys())
            self.copies[table.name].create(self._connection)
        copy, step = self.copies[table.name], len(self.steps)
        self.steps.append(table.name)

        def save(after: bool) -> None:
            marked = rows.add_columns(literal(step), literal(after))
            self._connection.execute(insert(copy).from_select(copy.c.keys(), marked))

        if not new:
            save(after=False)
        yield
        save(after=True)

    def take_back(self, steps: Iterable[Table]) -> None:
        """Raises RestsOnIt if a row is no longer as the import left it."""
        for step, table in reversed(list(enumerate(steps))):
            copy = self.copies.get(table.name)
            copy = self._reopened(table) if copy is None else copy
            names, keys = copy.c.keys()[:-2], table.primary_key.columns.keys()
            before, after = (
                select(*copy.c[*names]).where(copy.c.undo_step == step, copy.c.undo_after == side)
                for side in (False, True)
            )
            left = after.subquery()
            both = left.outerjoin(table, and_(*(left.c[name] == table.c[name] for name in keys)))
            compared = (name for name in names if not isinstance(table.c[name].type, JSON))
            differs = or_(*(left.c[name].is_distinct_from(table.c[name]) for name in compared))
            changed = select(*left.c[*keys]).select_from(both).where(differs).limit(1)
            if row := self._connection.execute(changed).first():
                raise RestsOnIt(f"the {table.name} row {', '.join(map(str, row))} has changed")
            now, then = (rows.with_only_columns(*copy.c[*keys]) for rows in (after, before))
            added = tuple_(*table.c[*keys]).in_(now.except_(then))
            self._connection.execute(delete(table).where(added))
            self._connection.execute(upsert(self._connection, table, before))

    def discard(self) -> None:
        for name in inspect(self._connection).get_table_names():
            if name.startswith(self._prefix):
                Table(name, MetaData()).drop(self._connection)

    def is_kept(self, tables: Iterable[str]) -> bool:
        return any(name.startswith(self._prefix) for name in tables)

    def _reopened(self, table: Table) -> Table:
        """A migration may have changed the table's columns since."""
        saved = inspect(self._connection).get_columns(self._prefix + table.name)
        copy = self._copy_of(table, (each["name"] for each in saved if each["name"] in table.c))
        Index(f"ix_{copy.name}", copy.c.undo_step).create(self._connection)
        self.copies[table.name] = copy
        return copy

    def _copy_of(self, table: Table, names: Iterable[str]) -> Table:
        columns = (Column(name, table.c[name].type) for name in names)
        marks = Column("undo_step", Integer), Column("undo_after", Boolean)
        return Table(self._prefix + table.name, MetaData(), *columns, *marks)
