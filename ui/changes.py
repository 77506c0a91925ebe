"""Reads old and new values out of a dry run, from the rows that it saved for an undo."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Connection, Select, Table, and_, func, or_, select

from assistant.engine.importing.declarations import Imports, Target
from assistant.engine.importing.undo import UndoLog

_MOST_ROWS = 50
Kind = Literal["renamed", "new", "changed"]


@dataclass(frozen=True)
class Change:
    """One row."""

    # Its key, with names in place of codes.
    about: list[object]
    # Field, old value and new value.
    values: list[tuple[str, object, object]]
    removed: bool = False


@dataclass(frozen=True)
class Changes:
    kind: Kind
    table: str
    first: list[Change]
    total: int


def find_changes(imports: Imports, connection: Connection, undo: UndoLog) -> list[Changes]:
    """Renames and new places come first, because they are the signs of a wrong file."""
    places = {link.to for target in imports.targets for link in target.links if link.default}
    found = []
    for target in (each for each in imports.targets if each.name in undo.copies):
        for kind, query in _queries(target, undo.copies[target.name], target in places):
            if total := connection.scalar(select(func.count()).select_from(query.subquery())):
                rows = connection.execute(query.limit(_MOST_ROWS)).mappings().all()
                first = [_change(connection, target, kind, dict(row)) for row in rows]
                found.append(Changes(kind, target.name, first, total))
    return sorted(found, key=lambda each: get_args(Kind).index(each.kind))


def _queries(target: Target, copy: Table, are_places: bool) -> Iterator[tuple[Kind, Select[Any]]]:
    """Each gives a row's key, and for some fields `old <field>` and `new <field>`."""
    new, key = target.table, target.key

    def saved(after: bool, names: list[str]) -> Select[Any]:
        return select(*copy.c[*names]).where(copy.c.undo_after == after)

    # What one file of this import wrote and the next replaced was never stored.
    old = saved(False, new.c.keys()).except_(saved(True, new.c.keys())).subquery()
    both = old.outerjoin(new, and_(*(old.c[name] == new.c[name] for name in key)))
    gone = new.c[key[0]].is_(None)

    def differing(*names: str) -> Select[Any]:
        sides = [(old.c[n].label(f"old {n}"), new.c[n].label(f"new {n}")) for n in names]
        rows = select(*old.c[*key], gone.label("is gone"), *(c for pair in sides for c in pair))
        differs = or_(gone, *(old.c[name].is_distinct_from(new.c[name]) for name in names))
        return rows.select_from(both).where(differs).order_by(*old.c[*key])

    if label := target.label:
        yield "renamed", differing(label).where(old.c[label] != old.c[key[0]])
    if are_places:
        added = saved(True, [*key]).except_(select(*old.c[*key])).subquery()
        yield "new", select(added).order_by(*added.c)
    unlisted = (*key, target.label, target.as_of)
    yield "changed", differing(*(each.name for each in new.c if each.name not in unlisted))


def _change(connection: Connection, target: Target, kind: Kind, row: dict[str, Any]) -> Change:
    tables = {link.column: link.to for link in target.links}
    if target.label and kind != "renamed":
        tables[target.key[0]] = target

    def named(column: str, value: object) -> object:
        if column not in tables or not (label := tables[column].label):
            return value
        things, key = tables[column].table.c, tables[column].key[0]
        return connection.scalar(select(things[label]).where(things[key] == value)) or value

    fields = [name.removeprefix("old ") for name in row if name.startswith("old ")]
    values = [
        (name, named(name, row[f"old {name}"]), named(name, row[f"new {name}"]))
        for name in fields
        if row[f"old {name}"] != row[f"new {name}"]
    ]
    return Change([named(name, row[name]) for name in target.key], values, bool(row.get("is gone")))
