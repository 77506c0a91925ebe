"""What a domain declares so that the engine can query it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    FromClause,
    Integer,
    case,
    cast,
    false,
    literal,
    or_,
    select,
)

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.storage.columns import days_between

Expression = ColumnElement[Any]
Kind = Literal["number", "money", "ratio", "percent", "text", "date"]
TIME_GRAINS = ("day", "week", "month", "quarter", "year", "weekday", "weekpart")
# The grains that can also be filters, with the days of the week that each key stands for.
DAY_FILTERS: dict[str, dict[str, tuple[int, ...]]] = {
    "weekday": {str(day): (day,) for day in range(7)},
    "weekpart": {"weekdays": (0, 1, 2, 3, 4), "weekend": (5, 6)},
}
CALENDAR_GRAINS = tuple(name for name in TIME_GRAINS if name not in DAY_FILTERS)
_A_MONDAY = date(1, 1, 1)


@dataclass(frozen=True, eq=False)
class Dimension:
    """Something that users name, filter by and group by.

    With `via`, it is a column of another dimension's table, as a category is of a product.
    """

    name: str
    key: Column[Any]
    # A column of the key's table, or an expression such as a first and a last name.
    label: Expression | None = None
    # Other names, separated by "|", and other codes, such as a barcode.
    aliases: Column[Any] | None = None
    codes: tuple[Column[Any], ...] = ()
    via: str | None = None
    # The column of that table that holds this key, when the names are in a table of their own.
    link: Column[Any] | None = None
    # Reference numbers are matched only in full: a near miss is another order.
    exact: bool = False
    # Whether names may differ only by a size or a colour. Read on the first dimension only.
    variants: bool = False
    # Words for it beside those of the word lists. An attribute has its header here.
    called: tuple[str, ...] = ()

    @property
    def held_in(self) -> Column[Any]:
        return self.key if self.link is None else self.link


@dataclass(frozen=True, eq=False)
class Fact:
    """Rows to measure or list, and the column through which each dimension reaches them."""

    name: str
    rows: FromClause
    dimensions: Mapping[str, Expression]
    # Without a date the rows are a snapshot, which sums over places and never over time.
    date: Expression | None = None
    # Further columns that hold a dimension in a role, such as "from" and "to".
    roles: Mapping[str, Expression] = field(default_factory=dict)
    # True when the rows tell of every day from the first to the last, and of no other day.
    # A period outside those days is then unknown, and not zero.
    continuous: bool = True
    # When a snapshot's row was last known to be right.
    as_of: Expression | None = None
    # The tables behind `rows`, when it is a subquery. If all are empty, the fact is unknown.
    sources: tuple[FromClause, ...] = ()
    # The days that have been imported for each place: a dated fact with one dimension.
    covered: "Fact | None" = None
    # The date that a period in the future applies to, such as an order's promised date.
    due: Expression | None = None


@dataclass(frozen=True)
class Scope:
    """Applies a request's filters to any fact."""

    request: Request
    today: date
    dimensions: Mapping[str, Dimension]
    day_limits: Mapping[str, int] = field(default_factory=dict)
    # For a condition that looks back: how many of those days were imported, by place. The key ""
    # stands for every other place.
    imported: Mapping[str, int] = field(default_factory=dict)

    def filters(self, fact: Fact) -> list[Expression]:
        """The clauses that keep the things that the request includes and does not exclude."""
        return list(self.named_filters(fact).values())

    def named_filters(self, fact: Fact) -> dict[Hashable, Expression]:
        """Each clause under a name that is the same wherever the clause is."""
        request, found = self.request, dict[Hashable, Expression]()
        for name, keys in request.include.items():
            found["include", name, *keys] = self._one_of(fact, name, keys)
        for name, keys in request.exclude.items():
            outside = ~self._one_of(fact, name, keys)
            blank = false() if name in DAY_FILTERS else self.column(fact, name).is_(None)
            found["exclude", name, *keys] = or_(outside, blank)
        for role in request.roles.keys() & fact.roles.keys():
            found["role", role, request.roles[role]] = fact.roles[role] == request.roles[role]
        return found

    def last_days(self, days: int | str) -> Period:
        """The full days that end yesterday: a number of them, or the name of a day limit."""
        days = self.day_limits[days] if isinstance(days, str) else days
        return Period(start=self.today - timedelta(days), end=self.today - timedelta(1))

    def has_come(self, day: Expression) -> Expression:
        """For a condition `dated_by` this day: any day in a period, or else up to today."""
        return day.is_not(None) if self.request.period else day <= self.today

    def known_days(self, place: Expression, period: Period) -> Expression:
        """How many of the days that a condition looks back over were imported for a row's place."""
        usual = literal(self.imported.get("", period.days))
        return case(self.imported, value=place, else_=usual) if self.imported else usual

    def root(self, name: str) -> str:
        """The dimension that this one is reached through, as a region is through its locations."""
        return (self.dimensions[name].via if name in self.dimensions else None) or name

    def column(self, fact: Fact, name: str) -> Expression:
        """The fact's column for a dimension, or for the dimension that it is reached through."""
        through = name if name in fact.dimensions else self.dimensions[name].via
        if through is None or through not in fact.dimensions:
            raise InvalidPlan(f"{fact.name} cannot be filtered or grouped by {name}")
        return fact.dimensions[through]

    def among(self, fact: Fact, name: str, keys: Any) -> Expression:
        """Whether a row's entity is one of the keys, which are a list or a SELECT."""
        column, dimension = self.column(fact, name), self.dimensions[name]
        if name in fact.dimensions or dimension.via is None:
            return column.in_(keys)
        owners = select(self.dimensions[dimension.via].key).where(dimension.held_in.in_(keys))
        return column.in_(owners.correlate(None))

    def _one_of(self, fact: Fact, name: str, keys: Sequence[str]) -> Expression:
        if name in DAY_FILTERS:
            weekday = cast(days_between(literal(_A_MONDAY), fact.date), Integer) % 7
            return weekday.in_([day for key in keys for day in DAY_FILTERS[name][key]])
        return self.among(fact, name, [*map(self.dimensions[name].key.type.python_type, keys)])


def reaches(fact: Fact, dimension: Dimension) -> bool:
    return dimension.name in fact.dimensions or dimension.via in fact.dimensions


@dataclass(frozen=True, eq=False)
class Measure:
    """A sum, a mean, or a sum for each day. Rows where `value` is NULL are counted and reported."""

    name: str
    description: str
    fact: Fact
    value: Expression
    kind: Kind = "number"
    aggregate: Literal["sum", "mean", "daily"] = "sum"
    where: Callable[[Scope], Expression] | None = None
    # The period when the request has none, in days ending yesterday. None means all dates.
    # A string names one of the domain's `day_limits`.
    default_days: int | str | None = None
    # Given the grouping, a fact whose things count as 0 when the measure has no row for them.
    # A grouping by region also names the location that it is reached through.
    population: Callable[[tuple[str, ...]], Fact] | None = None
    # With the unit "day", "over 2 weeks" means over 14.
    unit: str | None = None
    # The measure that this one restates in `unit`, as stock in cases restates stock in pieces.
    of: str | None = None
    # Whether the highest is the worst, as with lateness.
    higher_is_worse: bool = False
    # It tells of the present, so it reads its `default_days` whatever period is asked for.
    present: bool = False
    # Dimensions whose tables `value` also reads, as stock value reads each product's cost.
    joins: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Derived:
    """Worked out for each row from other measures, after each fact is summed on its own."""

    name: str
    description: str
    inputs: tuple[str, ...]
    # Returns None where the figure has no meaning, as with a division by zero.
    compute: Callable[..., Any]
    kind: Kind = "ratio"
    unit: str | None = None
    of: str | None = None
    higher_is_worse: bool = False
    # Replaces the `default_days` of its inputs.
    default_days: int | str | None = None
    # A dimension whose entities are judged against each other, as in ABC classes. `compute` then
    # takes a list for each input, with a value for each entity, and returns such a list.
    among: str | None = None


class Equals(NamedTuple):
    """A condition's test on a measure that is not a number, such as a class."""

    measure: str
    value: str


@dataclass(frozen=True, eq=False)
class Condition:
    """A named test on each row of a fact, applied before any grouping."""

    name: str
    description: str
    fact: Fact
    where: Callable[[Scope], Expression] | Equals
    # How the matching rows are listed when the request does not say.
    grain: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()
    # Rows where this is NULL cannot be judged. They are counted and reported.
    needs: Expression | None = None
    # A dated fact that the test reads, and over how many days unless the request has a period.
    looks_back: tuple[Fact, int | str] | None = None
    # The date that a period applies to under this condition, when it is not the fact's own.
    dated_by: Expression | None = None


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    value: Expression
    kind: Kind = "text"
    # Set when the value is the key of a thing, which is then shown by name.
    dimension: str | None = None
    unit: str | None = None


@dataclass(frozen=True, eq=False)
class Record:
    """An entity to look up or list. Its first field identifies a row."""

    name: str
    description: str
    fact: Fact
    fields: tuple[Field, ...]
    # The fields shown when none is asked for. Empty means all.
    shows: tuple[str, ...] = ()
    newest_first: bool = False

    @cached_property
    def field(self) -> dict[str, Field]:
        return {each.name: each for each in self.fields}

    @cached_property
    def key(self) -> str:
        """What a query's rows are grouped by when there is one for each record."""
        return self.fields[0].dimension or self.name

    @property
    def has_lines(self) -> bool:
        """Whether one record may have several rows, as an order has."""
        return len(self.fact.dimensions) > 1 or not self.fields[0].dimension
