"""Reads a flat `Request` as a query. Saved threads and domains' suggestions hold such requests."""

from assistant.engine.core.algebra import (
    Change,
    Compare,
    Count,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Rank,
    Test,
)
from assistant.engine.core.plan import LOOKUP, Request
from assistant.engine.domain.semantic_model import SemanticModel


def as_query(request: Request | Query, domain: SemanticModel) -> Query:
    """The request's tool is "query" or "lookup"."""
    if isinstance(request, Query):
        return request
    read = _lookup if request.tool == LOOKUP else _measures if request.measures else _condition
    figures, by, lead = read(request, domain)
    where: list[Test] = [Holds(name=request.condition)] if request.condition else []
    rank = None
    if lead:
        where += [Compare(left=lead, op=each.op, right=each.value) for each in request.thresholds]
        if request.count and request.measures and not where and not request.compare:
            # "How many products sold" must not count those that sold nothing.
            where.append(Compare(left=lead, op=">", right=0))
        if request.order or (request.limit and request.measures and by):
            rank = Rank(figure=lead, direction=request.order or "most", n=request.limit)
    if request.limit and not rank and by:
        rank = _first(request.limit, by[0], domain)
    if request.count and by and not (isinstance(lead, Count) and request.thresholds):
        figures, by, rank = (Count(of=by[0]),), (), None
    filters = request.model_dump(include={"include", "exclude", "roles", "period", "after"})
    return Query(figures=figures, by=by, where=tuple(where), rank=rank, **filters)


# The figures, the rows, and the figure that the request's thresholds and order apply to.
_Parts = tuple[tuple[Figure, ...], tuple[str, ...], Figure | None]


def _measures(request: Request, _domain: SemanticModel) -> _Parts:
    first, *others = (MeasureOf(name=name) for name in request.measures)
    lead = Change(of=first, base=request.compare) if request.compare else first
    several = tuple(name for name, keys in request.include.items() if len(keys) > 1)
    return (lead, *others), request.group_by or (several if request.count else ()), lead


def _condition(request: Request, domain: SemanticModel) -> _Parts:
    condition, by = domain.condition[request.condition or ""], request.group_by
    free = [n for n in condition.grain if n not in by and len(request.include.get(n, ())) != 1]
    if by and free and request.order:
        # "Which store has the most out of stock" ranks by how many products are.
        return (count := Count(of=free[0]),), by, count
    if request.count and not by:
        by = tuple(free) or condition.grain
    return (), by or (condition.grain if request.limit else ()), MeasureOf(name=condition.shows[0])


def _lookup(request: Request, domain: SemanticModel) -> _Parts:
    record = domain.record[request.record or ""]
    if request.group_by and request.group_by[0] != record.key:
        return (count := Count(of=record.name),), request.group_by[:1], count
    fields = tuple(FieldOf(record=record.name, name=name) for name in request.fields)
    return fields, (record.name,), fields[0] if fields else None


def _first(limit: int, name: str, domain: SemanticModel) -> Rank | None:
    """A limit with no order keeps the start of a list, which is a rank by the record's own key."""
    for record in domain.records:
        if name in (record.name, record.key):
            identity = FieldOf(record=record.name, name=record.fields[0].name)
            return Rank(figure=identity, direction="least", n=limit)
    return None
