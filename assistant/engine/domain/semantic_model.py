"""The part of a domain that queries and tools read: its tables, declarations and wording."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import get_args

from sqlalchemy import FromClause

from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Language
from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import Templates, load_templates
from assistant.engine.queries.declarations import Condition, Derived, Dimension, Measure, Record
from assistant.engine.storage.schema import Schema


@dataclass(frozen=True, eq=False)
class SemanticModel:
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
    def roles(self) -> dict[str, str]:
        """The dimension behind each role that a record has."""
        return {
            field.name: field.dimension
            for record in self.records
            for field in record.fields
            if field.dimension and field.name in record.fact.roles
        }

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

    def in_unit(self, measure: str, unit: str | None) -> str | None:
        """The measure that restates this one in the unit, if the domain declares one."""
        return next((m.name for m in self.measures if (m.of, m.unit) == (measure, unit)), None)

    def unit_of(self, request: Request) -> str | None:
        """The unit of the first measure or field that the request asks for."""
        record = self.record.get(request.record or "")
        units = {field.name: field.unit for field in record.fields} if record else {}
        units = units or {measure.name: measure.unit for measure in self.measures}
        return units.get((*request.measures, *request.fields, "")[0])
