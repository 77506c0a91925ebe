"""The two writes that SQLite and PostgreSQL spell differently."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import JSON, Connection, Insert, Select, Table, or_, true
from sqlalchemy.dialects import postgresql, sqlite

from assistant.engine.importing.cells import Memo


def upsert(connection: Connection, table: Table, rows: Select[Any] | None = None) -> Insert:
    """Insert, or replace the row with the same key. With `rows`, only their columns are set."""
    statement = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    names = list((table.c if rows is None else rows.selected_columns).keys())
    values = {name: statement.excluded[name] for name in names if not table.c[name].primary_key}
    differs = None
    if rows is not None:
        # Without a WHERE, SQLite takes the ON of ON CONFLICT for that of a join.
        statement = statement.from_select(names, rows.where(true()))
        # PostgreSQL cannot compare JSON.
        if not any(isinstance(table.c[name].type, JSON) for name in values):
            differs = or_(False, *(table.c[n].is_distinct_from(new) for n, new in values.items()))
    upserted: Insert = (
        statement.on_conflict_do_update(
            index_elements=table.primary_key, set_=values, where=differs
        )
        if values
        else statement.on_conflict_do_nothing()
    )
    return upserted


class Appender:
    """Appends columns of values to a table, at the driver's own speed."""

    def __init__(self, connection: Connection, table: Table) -> None:
        self._connection = connection
        self._table = table
        dialect = connection.dialect
        self._binders = {
            column.name: Memo(bind)
            for column in table.c
            if (bind := column.type.dialect_impl(dialect).bind_processor(dialect))
        }

    def append(self, columns: Mapping[str, Sequence[Any]]) -> None:
        bound = [
            map(self._binders[name].__getitem__, values) if name in self._binders else values
            for name, values in columns.items()
        ]
        rows = list(zip(*bound, strict=True))
        if not rows:
            return
        quote = self._connection.dialect.identifier_preparer.quote
        into = f"{quote(self._table.name)} ({', '.join(map(quote, columns))})"
        if self._connection.dialect.name == "sqlite":
            marks = ", ".join("?" * len(columns))
            self._connection.exec_driver_sql(f"INSERT INTO {into} VALUES ({marks})", rows)
            return
        driver: Any = self._connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {into} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
