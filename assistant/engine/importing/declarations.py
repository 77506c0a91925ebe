"""What a domain declares so that its tables can be imported and exported."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import Column, MetaData, Select, String, Table
from sqlalchemy.types import TypeEngine

from assistant.engine.core.errors import DeclarationError
from assistant.engine.importing.batch import Batch, Job

# Besides its key and its label, a file may tell a thing by another system's id for it, and by
# the options that set it apart from others of the same name.
ID, VARIANT = "id", "variant"


@dataclass(frozen=True, eq=False)
class Link:
    """A column that names a thing in another table. The thing is created if it is new."""

    column: str
    to: "Target"
    # The thing that rows which name none belong to.
    default: str | None = None
    # The thing's own columns that a file may give beside it.
    details: tuple[str, ...] = ()
    # A file's fields for the thing start with this. Default: the column's name and "_".
    prefix: str | None = None

    @cached_property
    def fields(self) -> dict[str, str]:
        """Each field of a file that tells of the thing, and the thing's own name for it."""
        prefix = f"{self.column}_" if self.prefix is None else self.prefix
        own = (*self.to.identity[1:], VARIANT, *self.details)
        return {self.column: self.to.key[0]} | {prefix + name: name for name in own}

    @cached_property
    def identity(self) -> tuple[str, ...]:
        return tuple(name for name, own in self.fields.items() if own in self.to.identity)


@dataclass(frozen=True, eq=False)
class Target:
    """A table that files are loaded into. A later row replaces the one with the same key."""

    table: Table
    # Makes it a table of things, which other tables can link to: the column with their names.
    label: str | None = None
    # Other columns that tell one thing from all others.
    codes: tuple[str, ...] = ()
    # The first is what a row is about.
    links: tuple[Link, ...] = ()
    # Columns that add up where a file has several rows with one key.
    adds: tuple[str, ...] = ()
    # A key column that numbers the lines of a document. A file replaces them as a set.
    line: str | None = None
    # Makes it a snapshot: the column with each row's date, which is today unless a file says.
    as_of: str | None = None
    # Fields that are not stored, but that `prepare` works from.
    extras: Mapping[str, TypeEngine[Any]] = field(default_factory=dict)
    # Fields that several columns can tell of at once. Numbers add up, and " / " joins texts.
    joins: tuple[str, ...] = ()
    # For a required column, the extras from which `prepare` can work it out.
    stand_ins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Columns that `export` writes only if a row has a value for them.
    rare: tuple[str, ...] = ()
    # Text columns for attributes: a file's other columns that group the things, such as Brand.
    spare: tuple[str, ...] = ()
    # The domain's rules: for each batch of rows, for each thing before it is stored, and for a
    # sheet's finished rows just before they replace the stored ones.
    prepare: Callable[[Batch, Job], None] | None = None
    complete: Callable[[dict[str, Any], Job], None] | None = None
    before_merge: Callable[[Table, Job], None] | None = None
    # Given all the rows of an import, the stored ones that it lacks, as --complete leaves them.
    lacking: Callable[[Table, Job], Select[Any]] | None = None

    def __post_init__(self) -> None:
        named = (self.label, self.line, self.as_of, *self.codes, *self.adds, *self.rare)
        for name in (*named, *self.spare, *(link.column for link in self.links)):
            if name and name not in self.table.c:
                raise DeclarationError(f"The table {self.name} has no column {name}.")
        if not self.key or (self.label and len(self.key) > 1):
            raise DeclarationError(f"The table {self.name} needs a primary key to be imported.")

    @property
    def name(self) -> str:
        return self.table.name

    @cached_property
    def key(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.table.primary_key)

    @cached_property
    def document(self) -> tuple[str, ...]:
        """The key of what a file replaces at once: a row, or all the lines of a document."""
        return tuple(name for name in self.key if name != self.line)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of its plain file."""
        unwritten = (self.line, self.as_of, *self.spare)
        return tuple(c.name for c in self.table.c if c.name not in unwritten)

    @property
    def of_events(self) -> bool:
        """Whether its rows are totals of what happened, which two files can each have part of."""
        return bool(self.adds) and not self.as_of

    @property
    def several(self) -> tuple[str, ...]:
        """The fields that take every column that fits."""
        return (VARIANT, *self.joins)

    @cached_property
    def identity(self) -> tuple[str, ...]:
        """The fields of which a row needs one, to say what it is about."""
        if self.label:
            return tuple(dict.fromkeys((self.key[0], self.label, ID, *self.codes)))
        return self.links[0].identity if self.links else ()

    @cached_property
    def fields(self) -> dict[str, TypeEngine[Any]]:
        """All that a file's columns can be read as."""
        found = {c.name: c.type for c in self.table.c if c.name != self.line}
        if self.label:
            found |= {ID: String(), VARIANT: String()}
        for link in self.links:
            found |= {name: link.to.fields[own] for name, own in link.fields.items()}
        return found | dict(self.extras)

    @cached_property
    def required(self) -> tuple[tuple[str, ...], ...]:
        """A row needs one field of each group."""
        links = {link.column: link for link in self.links}
        groups = [self.identity] if self.label else []
        for name in self.columns:
            if name in links:
                if not links[name].default and _is_required(self.table.c[name]):
                    groups.append(links[name].identity)
            elif _is_required(self.table.c[name]) and name not in self.identity:
                groups.append((name, *self.stand_ins.get(name, ())))
        return tuple(groups)

    def ancestors(self) -> Iterator["Target"]:
        for link in self.links:
            yield link.to
            yield from link.to.ancestors()


@dataclass(frozen=True, eq=False)
class Imports:
    # A table comes after those that it links to.
    targets: Sequence[Target]
    # A folder of TOML files with header synonyms and layouts. Column names need none.
    layouts: Path | None = None

    @classmethod
    def of(cls, metadata: MetaData, layouts: Path | None = None) -> "Imports":
        """Derive it all from the tables: their keys, NOT NULL columns and foreign keys.

        A table with one text key and a `name` or `title` column is a table of things.
        """
        targets: dict[str, Target] = {}
        for table in metadata.sorted_tables:
            keys = [isinstance(column.type, String) for column in table.primary_key]
            labels = [name for name in ("name", "title") if name in table.c and keys == [True]]
            links = tuple(
                Link(column.name, parent)
                for column in table.c
                for foreign in column.foreign_keys
                if (parent := targets.get(foreign.column.table.name)) and parent.label
            )
            targets[table.name] = Target(table, labels[0] if labels else None, links=links)
        return cls(tuple(targets.values()), layouts)

    @cached_property
    def target(self) -> dict[str, Target]:
        return {each.name: each for each in self.targets}


def _is_required(column: Column[Any]) -> bool:
    return not column.nullable and column.server_default is None and column.default is None
