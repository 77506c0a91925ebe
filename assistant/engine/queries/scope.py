"""Applies a request's filters to any fact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import or_, select

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Period, Request
from assistant.engine.queries.declarations import Dimension, Expression, Fact


@dataclass(frozen=True)
class Scope:
    request: Request
    today: date
    dimensions: Mapping[str, Dimension]

    def filters(self, fact: Fact) -> list[Expression]:
        """The clauses that keep the things that the request includes and does not exclude."""
        request = self.request
        clauses = [self._among(fact, name, keys) for name, keys in request.include.items()]
        clauses += [self._outside(fact, name, keys) for name, keys in request.exclude.items()]
        clauses += [
            fact.roles[role] == key for role, key in request.roles.items() if role in fact.roles
        ]
        return clauses

    def last_days(self, days: int) -> Period:
        """The full days that end yesterday."""
        return Period(start=self.today - timedelta(days), end=self.today - timedelta(1))

    def root(self, name: str) -> str:
        """The dimension that this one is reached through, as a region is through its locations."""
        return (self.dimensions[name].via if name in self.dimensions else None) or name

    def column(self, fact: Fact, name: str) -> Expression:
        """The fact's column for a dimension, or for the dimension that it is reached through."""
        through = name if name in fact.dimensions else self.dimensions[name].via
        if through is None or through not in fact.dimensions:
            raise InvalidPlan(f"{fact.name} cannot be filtered or grouped by {name}")
        return fact.dimensions[through]

    def _among(self, fact: Fact, name: str, keys: Sequence[str]) -> Expression:
        column, dimension = self.column(fact, name), self.dimensions[name]
        values = [dimension.key.type.python_type(key) for key in keys]
        if name in fact.dimensions or dimension.via is None:
            return column.in_(values)
        owners = select(self.dimensions[dimension.via].key).where(dimension.held_in.in_(values))
        return column.in_(owners.correlate(None))

    def _outside(self, fact: Fact, name: str, keys: Sequence[str]) -> Expression:
        return or_(~self._among(fact, name, keys), self.column(fact, name).is_(None))


def reaches(fact: Fact, dimension: Dimension) -> bool:
    return dimension.name in fact.dimensions or dimension.via in fact.dimensions
