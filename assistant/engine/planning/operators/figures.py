"""The operators that work one figure out from another: means, changes, pairs and shares."""

from typing import Any, cast

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    MeasureOf,
    Query,
    Rank,
    Ratio,
    Share,
)
from assistant.engine.core.values import Period
from assistant.engine.planning.operators.parts import (
    Parts,
    judges_rows,
    lead_of,
    led_by,
    need,
    with_filters,
)
from assistant.engine.planning.readings import NONE, SAME
from assistant.engine.planning.subjects import keys_of
from assistant.engine.queries.declarations import TIME_GRAINS
from assistant.engine.queries.outline import rows_of


def aggregated(query: Query, parts: Parts) -> Query:
    """ "The average price", "the median takings per store"."""
    function, over = parts.label("operator"), parts.reading.names("over")
    if function not in ("mean", "median", "sum"):
        need(not over or parts.reading.names("above", "below"))
        return query
    lead = lead_of(query)
    lead = lead.of if isinstance(lead, Aggregate) else lead
    record = parts.domain.record_for(lead.name) if isinstance(lead, MeasureOf) else None
    over = [name for name in over if not record or name != record.name]
    if isinstance(lead, MeasureOf) and parts.combined(lead.name) == function == "mean":
        return query.but(by=tuple(dict.fromkeys((*query.by, *over))))  # It is a mean already.
    if record and isinstance(lead, MeasureOf) and set(over).isdisjoint(TIME_GRAINS):
        if function == "sum":
            need(parts.combined(lead.name) == "sum")
            return query
        lead = FieldOf(record=record.name, name=lead.name)  # The mean fee is that of single visits.
        query = query.but(by=tuple(dict.fromkeys((*query.by, *over))))
    own = [lead.record] if isinstance(lead, FieldOf) else []
    earlier = rows_of(query, parts.domain) if not parts.reading.names("by") else ()
    name = next(iter([*own, *over, *earlier]), "")
    need(name and name not in parts.reading.names("by"))
    if function == "sum" and isinstance(lead, MeasureOf):
        return query.but(by=tuple(each for each in query.by if each != name))
    figure = Aggregate(function=cast(Any, function), of=lead, over=name)
    by = tuple(each for each in query.by if each != parts.domain.key_of(name))
    return query.but(figures=(figure, *query.figures[1:]), by=by, rank=query.rank if by else None)


def compared(query: Query, parts: Parts) -> Query:
    """ "Year on year", "May against April", "which are down", "why did it fall"."""
    base, trend, operator = parts.dates.base, parts.label("trend"), parts.label("operator")
    if not (base or trend or parts.label("unit")):
        return query
    ranked = parts.reading.names("rank")
    lead = parts.figure(ranked[0], query) if ranked else lead_of(query, parts)
    if isinstance(lead, Count) and parts.reading.ask in parts.domain.measure:
        lead = MeasureOf(name=parts.reading.ask)
    if operator == "ratio" and isinstance(base, Period) and isinstance(lead, MeasureOf):
        return led_by(query, Ratio(left=lead, right=lead.but(period=base)))
    if isinstance(lead, Change):
        stated = parts.reading.clause.of_kind("compare", "period") or base == "year"
        change = lead.but(base=base if base and stated else lead.base)
    else:
        need(base or trend)
        by_amount = operator == "difference" or parts.reading.clause.has("operator.difference")
        by_amount = by_amount or "order" in parts.reading.labels or trend.startswith("why")
        # Which fell, and then which fell most, go by the amount.
        by_amount = by_amount or bool(trend and not parts.reading.clause.of_kind("threshold"))
        change = Change(of=lead, base=base or "previous", unit="amount" if by_amount else "percent")
    change = change.but(unit=parts.label("unit") or change.unit)
    if trend in ("up", "down"):
        clause = parts.reading.clause
        need(clause.sole("moved") in ("", trend) or clause.has("negation"))
        others = (test for test in query.where if not judges_rows(test))
        query = query.but(
            where=(*others, Compare(left=change, op=">" if trend == "up" else "<", right=0))
        )
    elif trend:
        why = trend.removeprefix("why=")
        return query.but(figures=(change,), by=(), rank=None, where=(), why=why)
    if ranked:
        return query.but(rank=Rank(figure=change))
    return query if parts.label("count") else led_by(query, change)


def paired(query: Query, parts: Parts) -> Query:
    """A difference or a ratio: of two entities, or of two figures."""
    operator, lead = parts.label("operator"), next(iter(query.figures), None)
    if operator not in ("difference", "ratio") or parts.dates.base:
        return query
    make, named = (
        Difference if operator == "difference" else Ratio,
        parts.reading.having("thing", NONE),
    )
    lead = _without_pair(lead) if isinstance(lead, Difference | Ratio) else lead_of(query)
    family = parts.reading.clause.family
    twos = [
        (a, b)
        for at, a in enumerate(named)
        for b in named[at + 1 :]
        if family(a.dimension) == family(b.dimension)
    ]
    sides = [{span.dimension or "": span.keys} for span in twos[0]] if twos else []
    for name, keys in (
        (query.include | parts.rows).items() if not (sides or query.figures[1:]) else ()
    ):
        sides = [{name: (key,)} for key in keys] if len(keys) == 2 else sides
    if not sides:
        need(len(query.figures) == 2)
        return query.but(figures=(make(left=query.figures[0], right=query.figures[1]),))
    left, right = (with_filters(lead, include=side) for side in sides)
    gone = {name for side in sides for name in side}
    return query.but(
        figures=(make(left=left, right=right), *query.figures[1:]),
        include={name: keys for name, keys in query.include.items() if name not in gone},
        by=tuple(name for name in query.by if name not in gone),
        rank=None,
    )


def shared(query: Query, parts: Parts) -> Query:
    """ "What share", "the mix"."""
    reading, lead = parts.reading, next(iter(query.figures), None)
    part = tuple(keys_of(reading.having("thing", "part")))
    if parts.label("operator") != "share" and not isinstance(lead, Share):
        need(not part)
        return query
    places = tuple(n for n in query.include if reading.clause.family(n) in query.by)
    if places and reading.follows and reading.clause.has("cue.whole") and not reading.names("by"):
        # After some stores' figures, "its share of the whole chain" is one figure.
        query, part = query.but(by=(), rank=None), part or places
    kept = isinstance(lead, Share) and set(lead.across) <= {*query.include, *query.by}
    if kept and not (part or reading.names("by")):
        return query
    lead = lead.of if isinstance(lead, Share) else lead_of(query, parts)
    named = keys_of(reading.having("thing", NONE))
    rows = tuple(name for name in query.by if name not in reading.names("within"))
    across = part or tuple(n for n in rows if n not in TIME_GRAINS)[-1:] or tuple(parts.dates.days)
    if not (across or query.where) and (reading.ask == SAME or "follow" in reading.labels):
        # "What share is that?" is about the last filter, of whatever whole is named now.
        across = tuple(
            n for n in query.include if n not in named or "operator" not in reading.labels
        )
        across = tuple(n for n in across if n in parts.rows) or across[-1:]
    return led_by(query, Share(of=lead, across=across or rows))


def _without_pair(pair: Difference | Ratio) -> Figure:
    return with_filters(pair.left, include={})
