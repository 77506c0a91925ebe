"""What follows from a query and the declarations alone: its rows, and each figure's type."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from assistant.engine.core.algebra import (
    Aggregate,
    AnyOf,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Ratio,
    Share,
    Test,
)
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import Derived, Fact, Kind, Measure

Names = tuple[str, ...]


class Type(NamedTuple):
    kind: Kind
    unit: str | None = None
    # Whether the figures of two groups add up to the figure of both.
    adds: bool = False


def type_of(figure: Figure, domain: SemanticModel) -> Type:
    match figure:
        case MeasureOf():
            measure = domain.measure[figure.name]
            adds = isinstance(measure, Measure) and measure.aggregate != "mean"
            return Type(measure.kind, measure.unit, adds)
        case FieldOf():
            field = domain.record[figure.record].field[figure.name]
            return Type(field.kind, field.unit, field.kind == "number" and not field.unit)
        case Count():
            return Type("number", figure.of, True)
        case Share():
            return Type("percent")
        case Ratio():
            return Type("ratio")
        case Difference():
            left = type_of(figure.left, domain)
            return Type("number", "day") if left.kind == "date" else left
        case Change():
            return type_of(figure.of, domain) if figure.unit == "amount" else Type("percent")
        case Aggregate():
            kind, unit, _ = type_of(figure.of, domain)
            mean = figure.function in ("mean", "median") and kind == "number"
            return Type("ratio" if mean else kind, unit, figure.function == "sum")


def inside(figure: Figure, aggregates: bool = True) -> Iterator[Figure]:
    """The figure and those that it is made of. Without `aggregates`, those at its own grain."""
    yield figure
    if isinstance(figure, Difference | Ratio):
        yield from inside(figure.left, aggregates)
        yield from inside(figure.right, aggregates)
    elif isinstance(figure, Share | Change) or (aggregates and isinstance(figure, Aggregate)):
        yield from inside(figure.of, aggregates)


def simple_tests(tests: Iterable[Test]) -> Iterator[Holds | Compare]:
    for test in tests:
        if isinstance(test, AnyOf):
            yield from simple_tests(test.tests)
        else:
            yield test


def asked_figures(query: Query) -> tuple[Figure, ...]:
    return (*query.figures, query.rank.figure) if query.rank else query.figures


def entities_of(figure: Figure, domain: SemanticModel) -> Iterator[str]:
    """The dimensions without which the figure has no single value: a price needs a product."""
    for each in inside(figure, aggregates=False):
        if isinstance(each, FieldOf):
            name = domain.key_of(each.record)
        elif isinstance(each, MeasureOf) and isinstance(
            found := domain.measure[each.name], Derived
        ):
            name = found.among or ""
        else:
            continue
        if name and len(each.include.get(name, ())) != 1:
            yield name


def ranged_over(figures: Iterable[Figure], domain: SemanticModel) -> Iterator[str]:
    """What these figures count or aggregate over."""
    for each in (each for figure in figures for each in inside(figure)):
        if isinstance(each, Count | Aggregate):
            yield domain.key_of(each.of if isinstance(each, Count) else each.over)


def rows_of(query: Query, domain: SemanticModel) -> Names:
    """The query's `by`, with what it leaves implied."""
    by = [domain.key_of(name) for name in query.by]
    by += [name for figure in asked_figures(query) for name in entities_of(figure, domain)]
    if not by and not query.figures:
        for test in simple_tests(query.where):
            if isinstance(test, Compare):
                by += entities_of(test.left, domain)
            elif not by:
                condition = domain.condition[test.name]
                own = (each.key for each in domain.records if each.fact is condition.fact)
                by += condition.grain or list(own)[:1]
    if not by and (query.rank or not query.figures or isinstance(query.figures[0], _ITEMISED)):
        by += [name for name, keys in query.include.items() if len(keys) > 1]
    return joined(by)


# Several entities in one filter are shown one by one, unless the figure is about them as a set.
_ITEMISED = (MeasureOf, Change, Share)


def listing_fact(names: Collection[str], domain: SemanticModel, first: str = "") -> Fact | None:
    """The fact that says which combinations of these dimensions exist.

    Products alone are listed by the catalogue, and products at locations by the stock.
    """
    own = [each.fact for each in domain.records if each.key == first]
    return next((f for f in (*own, *domain.facts) if domain.reach[f].issuperset(names)), None)


def joined(*names: Iterable[str]) -> Names:
    return tuple(dict.fromkeys(chain(*names)))
