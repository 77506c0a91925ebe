"""The part of a domain that queries and tools read: its tables, declarations and wording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import get_args

from sqlalchemy import FromClause

from assistant.engine.core.reply import Language
from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import Templates, load_templates
from assistant.engine.queries.declarations import (
    TIME_GRAINS,
    Condition,
    Derived,
    Dimension,
    Fact,
    Measure,
    Record,
    reaches,
)
from assistant.engine.storage.schema import Schema

# About 150 lines of examples.
_FEW_BYTES = 5000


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
    # Numbers of days that its terms depend on, by name. The setting `day_limits` changes them.
    day_limits: Mapping[str, int] = field(default_factory=dict, kw_only=True)

    @property
    def folders(self) -> tuple[Path, Path]:
        """The wording that all domains share, then this domain's own."""
        return shipped("data") / "common", self.data

    @cached_property
    def has_few_examples(self) -> bool:
        """Too few to learn each of its words from, so the planner learns only their kinds."""
        return sum(path.stat().st_size for path in self.data.glob("examples/*.txt")) < _FEW_BYTES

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

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """All that a query can have a row for, count, or aggregate over."""
        return tuple(dict.fromkeys((*self.dimension, *self.record, *TIME_GRAINS)))

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """Every fact, with the lists of single entities first."""
        lists = [each.fact for each in self.records if not each.has_lines]
        lists += [
            Fact(each.name, each.key.table, {each.name: each.key})
            for each in self.dimensions
            if not (each.via or each.exact or any(each.name in fact.dimensions for fact in lists))
        ]
        declared: list[Measure | Condition | Record]
        declared = [*self.inputs(*self.measure), *self.conditions, *self.records]
        return tuple(dict.fromkeys([*lists, *(each.fact for each in declared)]))

    @cached_property
    def reach(self) -> dict[Fact, frozenset[str]]:
        """The dimensions, roles, records and time grains that each fact can be split by."""
        return {fact: self.reached_by(fact) for fact in self.facts}

    def reached_by(self, fact: Fact) -> frozenset[str]:
        dimensions = (each.name for each in self.dimensions if reaches(fact, each))
        records = (each.key for each in self.records if each.fact is fact)
        grains = () if fact.date is None else TIME_GRAINS
        return frozenset((*dimensions, *records, *fact.roles, *grains))

    @cached_property
    def measure_reach(self) -> dict[str, tuple[frozenset[str], bool]]:
        """For each measure, what all of its inputs reach, and whether any of them has dates."""
        found = {}
        for name in self.measure:
            each = [
                self.reach[measure.fact].difference(TIME_GRAINS if measure.present else ())
                for measure in self.inputs(name)
            ]
            found[name] = frozenset.intersection(*each), any("day" in one for one in each)
        return found

    @cached_property
    def dated_things(self) -> frozenset[str]:
        """The records and reference numbers that have dates of their own, as orders do."""
        dated = [each for each in self.records if each.fact.date is not None]
        numbers = (each.name for each in self.dimensions if each.exact)
        return frozenset((*(r.name for r in dated), *(r.key for r in dated), *numbers))

    def root(self, name: str) -> str:
        """The dimension that this one is reached through, as a region is through its locations."""
        return (self.dimension[name].via if name in self.dimension else None) or name

    def key_of(self, name: str) -> str:
        """The dimension that a record's name stands for. Any other name stands for itself."""
        return self.record[name].key if name in self.record else name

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

    def key_in(self, fact: Fact) -> str | None:
        """The dimension that each of a fact's rows is one thing of."""
        keys = [each.key for each in self.records if each.fact is fact]
        return next((key for key in keys if key in fact.dimensions), None)

    def record_for(self, measure: str) -> Record | None:
        """The record whose field of the same name holds a measure's single values."""
        return next((each for each in self.records if measure in each.field), None)

    def in_unit(self, measure: str, unit: str | None) -> str | None:
        """The measure that restates this one in the unit, if the domain declares one."""
        return next((m.name for m in self.measures if (m.of, m.unit) == (measure, unit)), None)
