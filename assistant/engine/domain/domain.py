"""All that the engine is told about a domain."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from sqlalchemy import Connection, FromClause

from assistant.engine.core.reply import Language
from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import Templates, load_templates
from assistant.engine.queries.declarations import Condition, Derived, Dimension, Measure, Record
from assistant.engine.storage.schema import Schema

if TYPE_CHECKING:
    from assistant.engine.domain.tools import Report, Tool
    from assistant.engine.importing.declarations import Imports


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    # None when the tables belong to another system: the database is then only read.
    schema: Schema | None
    # The folder of examples, word lists and reply templates.
    data: Path
    # The first is what the domain is mostly about.
    dimensions: tuple[Dimension, ...]
    measures: tuple[Measure | Derived, ...] = ()
    conditions: tuple[Condition, ...] = ()
    records: tuple[Record, ...] = ()
    tools: tuple["Tool", ...] = ()
    reports: tuple["Report", ...] = ()
    imports: "Imports | None" = None
    # Fills empty tables with demo data whose dates end the day before the given one.
    demo_data: Callable[[Connection, date], None] | None = None
    demo_documents: Path | None = None

    @property
    def folders(self) -> tuple[Path, Path]:
        """The wording that all domains share, then this domain's own."""
        return shipped("data") / "common", self.data

    @cached_property
    def templates(self) -> Templates:
        """A domain may be written in one language: that wording then serves for the other."""
        return {
            name: dict.fromkeys(get_args(Language), next(iter(forms.values()))) | dict(forms)
            for name, forms in load_templates(self.folders).items()
        }

    @cached_property
    def dimension(self) -> dict[str, Dimension]:
        return {each.name: each for each in self.dimensions}

    @cached_property
    def measure(self) -> dict[str, Measure | Derived]:
        return {each.name: each for each in self.measures}

    @cached_property
    def condition(self) -> dict[str, Condition]:
        return {each.name: each for each in self.conditions}

    @cached_property
    def record(self) -> dict[str, Record]:
        return {each.name: each for each in self.records}

    @cached_property
    def tool(self) -> dict[str, "Tool"]:
        return {each.name: each for each in self.tools}

    @cached_property
    def roles(self) -> dict[str, str]:
        """The dimension behind each role that a tool or a record has."""
        roles = {role: name for tool in self.tools for role, name in tool.roles.items()}
        for record in self.records:
            roles |= {
                field.name: field.dimension
                for field in record.fields
                if field.dimension and field.name in record.fact.roles
            }
        return roles

    @property
    def tables(self) -> list[FromClause]:
        """The tables, joins and subqueries that the declarations read."""
        declared: list[Measure | Condition | Record]
        declared = [*self.inputs(*self.measure), *self.conditions, *self.records]
        names = (each.key.table for each in self.dimensions)
        return list(dict.fromkeys([*names, *(each.fact.rows for each in declared)]))

    def inputs(self, *names: str) -> list[Measure]:
        """The measures that must be read from the database to work these out."""
        found: list[Measure] = []
        for name in names:
            measure = self.measure[name]
            found += [measure] if isinstance(measure, Measure) else self.inputs(*measure.inputs)
        return list(dict.fromkeys(found))
