"""Reads a database's tables, their keys, and a bounded sample of their rows."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Connection, Inspector, exc, inspect, literal, select
from sqlalchemy.types import TypeEngine

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, DeadlineExceeded, PassingFault
from assistant.engine.drafting.words import has, only, phrase_of
from assistant.engine.storage.database import Database
from assistant.engine.storage.faults import Damaged

SAMPLE_ROWS = 1000
# The keys of a larger table of events are not kept in memory, so its rows cannot be named.
MANY_ROWS = 20_000
_SECONDS_A_TABLE = 20
_READABLE = (sql.String, sql.Integer, sql.Numeric, sql.Float, sql.Boolean, sql.Date, sql.DateTime)
_HASH_OR_KEY = re.compile(
    r"\$\w+\$.{20,}|pbkdf2.*|eyJ[\w.-]{30,}|[a-z]{2,4}[_-]\w{24,}|[0-9a-f]{40,}"
)
_PARTITIONS = "SELECT relname FROM pg_class WHERE relispartition AND pg_table_is_visible(oid)"


@dataclass(frozen=True)
class Sampled:
    """A table as the database has it, less the columns that must not or cannot be read."""

    name: str
    types: dict[str, TypeEngine[Any]]
    # Each column's values in the sample, without the blanks.
    values: dict[str, list[Any]]
    rows: int
    large: bool
    key: list[str]
    unique: list[str]
    # The table and the column that a column refers to.
    foreign: dict[str, tuple[str, str]]


def reflect(database: Database, left_out: dict[str, str]) -> list[Sampled]:
    """Adds to `left_out` the reason for each table and column that is passed over."""
    place = database.backend.place
    if not database.is_server and not Path(place).is_file():
        raise AssistantError(f"There is no database at {Path(place).absolute()}.")
    try:
        tables, views = _names(database)
    except Damaged:
        raise AssistantError(f"{place} is not a SQLite database, or it is damaged.") from None
    except PassingFault as fault:
        raise AssistantError(str(fault).replace("ASSISTANT_DATABASE_URL", "the URL")) from None
    if not (tables or views):
        raise AssistantError(f"The database {place} has no tables.")
    found = _sampled_each(database, tables, left_out)
    if not found:
        return _sampled_each(database, views, left_out)
    left_out |= dict.fromkeys(views, "a view, which may repeat the rows of the tables")
    return found


def _names(database: Database) -> tuple[list[str], list[str]]:
    """Of the tables and the views. A partition's rows are its parent's too."""
    with database.read() as connection:
        inspector = inspect(connection)
        tables, views = inspector.get_table_names(), inspector.get_view_names()
        if not database.is_server:
            return tables, views
        partitions = set(connection.exec_driver_sql(_PARTITIONS).scalars())
        return list(set(tables) - partitions), views + inspector.get_materialized_view_names()


def _sampled_each(database: Database, names: list[str], left_out: dict[str, str]) -> list[Sampled]:
    found = []
    for name in sorted(names):
        if only(phrase_of(name), "bookkeeping"):
            left_out[name] = "a program's own bookkeeping"
            continue
        try:
            with database.read(Deadline(_SECONDS_A_TABLE)) as connection, warnings.catch_warnings():
                warnings.simplefilter("ignore", exc.SAWarning)  # Of types that are left out anyway.
                found.append(_sampled(name, connection, inspect(connection), left_out))
        except (AssistantError, PassingFault, DeadlineExceeded, exc.SQLAlchemyError) as error:
            left_out[name] = f"cannot be read: {str(error).partition(chr(10))[0] or 'too slow'}"
    return found


def _sampled(
    name: str, connection: Connection, inspector: Inspector, left_out: dict[str, str]
) -> Sampled:
    types, untyped = {}, connection.dialect.name == "sqlite"
    for column in inspector.get_columns(name):
        own, kind = column["name"], column["type"]
        if has(phrase_of(own), "secret"):
            left_out[f"{name}.{own}"] = "looks like a secret"
        elif isinstance(kind, (*_READABLE, sql.Uuid)) or (untyped and str(kind) == "NULL"):
            types[own] = kind
        else:
            left_out[f"{name}.{own}"] = "is not text, a number or a date"
    # With no types, so that SQLite's values come as they are stored.
    probe = select(literal(1)).select_from(sql.table(name))
    rows = connection.execute(probe.add_columns(*map(sql.column, types)).limit(SAMPLE_ROWS)).all()
    large = len(rows) == SAMPLE_ROWS and connection.scalar(probe.offset(MANY_ROWS).limit(1))
    values = {
        own: [row[at] for row in rows if row[at] not in (None, "")]
        for at, own in enumerate(types, 1)
    }
    for own, each in values.items():
        if any(isinstance(value, str) and _HASH_OR_KEY.fullmatch(value) for value in each):
            left_out[f"{name}.{own}"] = "looks like a secret"
            del types[own]
    foreign = {}
    for link in inspector.get_foreign_keys(name):
        first, *others = link["constrained_columns"]
        if others or link["referred_schema"]:
            columns = "+".join(link["constrained_columns"])
            left_out[f"{name}.{columns}"] = "a link by several columns or to another schema"
        else:
            foreign[first] = link["referred_table"], next(iter(link["referred_columns"]), "")
    key = inspector.get_pk_constraint(name)["constrained_columns"]
    options: dict[str, Any] = {"include_auto_indexes": True} if untyped else {}
    unique = [
        str(index["column_names"][0])
        for index in inspector.get_indexes(name, **options)
        if index["unique"] and not index["column_names"][1:]
        if not any(option.endswith("_where") for option in index.get("dialect_options", {}))
    ]
    key = key if types.keys() >= {*key} else []
    return Sampled(name, types, values, len(rows), bool(large), key, unique, foreign)
