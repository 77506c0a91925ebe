"""The query algebra. Both planners write it, and nothing else limits what can be asked.

    figure = a measure | a field | a count | share | difference | ratio | change | aggregate
    test   = a condition | figure op number | figure op figure | any of (tests)
    query  = filters and period, figures, by, where (all tests), rank

A figure is worked out for each row of the query. It can be worked out under other filters, as in
a difference between two stores, or at another grain, as in the mean over stores.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Final, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from assistant.engine.core.values import Comparison, Period, Value

ALL_TIME: Final = "all"
Keys = dict[str, tuple[str, ...]]


class Tagged(Value):
    """It is stored with its `kind`, though that is a default, so that it can be read back."""

    @model_serializer(mode="wrap")
    def _with_tag(self, dump: SerializerFunctionWrapHandler) -> Any:
        return {tag: getattr(self, tag) for tag in ("kind", "tool") if hasattr(self, tag)} | dump(
            self
        )


class Filters(Tagged):
    """The entities to keep and to leave out, by dimension and key, and the days to read.

    On a part of a query, they replace the query's own for the dimensions that they name.
    """

    include: Keys = Field(default_factory=dict)
    exclude: Keys = Field(default_factory=dict)
    # An entity in a role, as in {"from": "NORTH"}.
    roles: dict[str, str] = Field(default_factory=dict)
    # None is the query's period, or else each measure's usual one.
    period: Period | Literal["all"] | None = None


class Scoped(Filters):
    """A part of a query that can have filters of its own."""

    # The query's filters on these dimensions do not apply here: "the average of all products".
    ignoring: tuple[str, ...] = ()


class MeasureOf(Scoped):
    kind: Literal["measure"] = "measure"
    name: str


class FieldOf(Scoped):
    """A field of a record. A query that shows one has a row for each record."""

    kind: Literal["field"] = "field"
    record: str
    name: str


class Count(Scoped):
    """How many different entities of a dimension, or records, pass the query's tests."""

    kind: Literal["count"] = "count"
    of: str


class Share(Tagged):
    """A percentage of the same figure with no tests, and no filter or grouping on `across`."""

    kind: Literal["share"] = "share"
    of: "Figure"
    across: tuple[str, ...] = ()


class Difference(Tagged):
    kind: Literal["difference"] = "difference"
    left: "Figure"
    right: "Figure"


class Ratio(Tagged):
    kind: Literal["ratio"] = "ratio"
    left: "Figure"
    right: "Figure"


class Change(Tagged):
    """From the base period to the query's own. The answer shows both figures beside it."""

    kind: Literal["change"] = "change"
    of: "Figure"
    base: Literal["previous", "year"] | Period = "previous"
    unit: Literal["percent", "amount"] = "percent"


class Aggregate(Tagged):
    """Over a dimension, a record or a time grain, within the query's other groups."""

    kind: Literal["aggregate"] = "aggregate"
    function: Literal["sum", "mean", "median", "min", "max"]
    of: "Figure"
    over: str


Figure = Annotated[
    MeasureOf | FieldOf | Count | Share | Difference | Ratio | Change | Aggregate,
    Field(discriminator="kind"),
]


class Holds(Scoped):
    """A declared condition. It picks rows of its fact before any grouping.

    With filters of its own, it is judged there, and says only which entities pass: "low here, and
    in stock at the depot".
    """

    kind: Literal["condition"] = "condition"
    name: str
    negated: bool = False


class Compare(Tagged):
    """A test of a field is judged for each record, before any grouping.

    Any other is judged for each row, and for each entity that the query counts or aggregates over.
    """

    kind: Literal["compare"] = "compare"
    left: Figure
    op: Comparison
    right: Annotated[float, Field(allow_inf_nan=False)] | Figure


class AnyOf(Tagged):
    kind: Literal["any"] = "any"
    tests: tuple["Test", ...] = Field(min_length=2)


Test = Annotated[Holds | Compare | AnyOf, Field(discriminator="kind")]


class Rank(Value):
    """Orders the rows. The second highest is `n=1, skip=1`. A tie at `n=1` is kept whole."""

    figure: Figure
    direction: Literal["most", "least"] = "most"
    # None keeps every row.
    n: int | None = Field(default=None, ge=1)
    skip: int = Field(default=0, ge=0)
    # The ranking starts again in each group of these dimensions, which are among the query's `by`.
    within: tuple[str, ...] = ()


class Query(Filters):
    """A step that reads the data. The reply leads with the first figure."""

    tool: Literal["query"] = "query"
    # With none, the query lists its rows with the figures that rank and test them, or else with
    # the usual columns of its condition or record.
    figures: tuple[Figure, ...] = ()
    # Dimensions, records and time grains. There is a row for each combination.
    by: tuple[str, ...] = ()
    where: tuple[Test, ...] = ()
    rank: Rank | None = None
    # Also say what adds most to the first figure, which is a change. "up" and "down" are what the
    # user takes to have happened, and the reply corrects that if it is false.
    why: Literal["up", "down", "either"] | None = None
    # Narrow this step to the entities in the rows of an earlier step, given by its index.
    after: int | None = Field(default=None, ge=0)


def parts(value: Value) -> Iterator[Value]:
    """A query or a part of one, and every figure, test and ranking inside it."""
    yield value
    for held in vars(value).values():
        for each in held if isinstance(held, tuple) else (held,):
            if isinstance(each, Value) and not isinstance(each, Period):
                yield from parts(each)


for _nested in (Share, Difference, Ratio, Change, Aggregate, AnyOf):
    _nested.model_rebuild()
