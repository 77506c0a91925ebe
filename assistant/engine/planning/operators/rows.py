"""The operators that choose the rows: grouping, listing, counting and ranking."""

from typing import Any, cast

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Rank,
)
from assistant.engine.planning.operators.parts import (
    Parts,
    judges_rows,
    lead_of,
    need,
    shown_first,
    swapped,
)
from assistant.engine.planning.readings import NONE, SAME, Reading
from assistant.engine.planning.subjects import keys_of
from assistant.engine.queries.outline import rows_of, type_of

# How many "the best sellers" are.
_FEW = 10
_TO = ("to", "到", "至")


def grouped(query: Query, parts: Parts) -> Query:
    """ "By store". A new breakdown, a total, or one member of the list ends the old ranking."""
    reading, days = parts.reading, parts.dates.days
    by = [*reading.names("within"), *reading.names("by")]
    if query.rank and parts.label("order") and all(at < 0 for _, _, at in reading.words):
        by = []  # "And which sold the fewest?" ranks the same things.
    by = list(dict.fromkeys([*by, *(name for name, keys in days.items() if keys[1:])]))
    kept = {name: keys for name, keys in days.items() if name not in by or name == "weekday"}
    named = keys_of(reading.having("thing", NONE))
    need(all(len(named.get(name, ())) != 1 for name in by))
    single = any(len(named.get(name, ())) == 1 for name in query.by)
    if reading.names("within") and not reading.names("by"):
        by += [name for name in rows_of(query, parts.domain) if name not in by]
    elif (by and tuple(by) != query.by) or single or parts.label("edit") == "total":
        shown = query.figures or shown_first(query, parts)
        changes = [each for each in shown if isinstance(each, Change)]
        # After the categories that fell, "by store" asks for the stores that fell.
        moved = [t for t in query.where if by and getattr(t, "left", None) in changes]
        tests = tuple(test for test in query.where if test in moved or not judges_rows(test))
        query = query.but(by=(), rank=None, why=None, where=tests, figures=shown)
    return query.but(by=tuple(by) or query.by, include=query.include | kept)


def asked(query: Query, parts: Parts) -> Query:
    """The figure to lead with, or the things to list, and any figures beside it."""
    ask, domain = parts.reading.ask, parts.domain
    if ask in domain.condition:
        query = query.but(where=(*query.where, Holds(name=ask)))
    elif ask in domain.groups:
        need(
            len(query.include.get(ask, ())) != 1
            or parts.reading.clause.family(ask) in (ask, None)
            or "follow" in parts.reading.labels
        )
        # "What is the status of order 7" asks for one value, and not for a list.
        owners = (r for r in domain.records if ask in r.field and ask != r.name)
        one = next((r for r in owners if len(query.include.get(r.key, ())) == 1), None)
        plain = not (
            query.by or query.figures or query.period or parts.reading.labels.keys() - {"size"}
        )
        if one and plain and domain.has_few_examples and len(query.include) == 1:
            query = query.but(figures=(FieldOf(record=one.name, name=ask),))
        else:
            query = query.but(by=tuple(dict.fromkeys((*query.by, domain.key_of(ask)))))
    elif ask != SAME:
        lead = parts.figure(ask, query)
        if isinstance(lead, Count):  # An attribute is a dimension, and no field.
            return query.but(by=(*query.by, lead.of))
        query = swapped(query, lead) if query.figures else query.but(figures=(lead,))
    if beside := [parts.figure(name, query) for name in parts.reading.names("also")]:
        dimensions = [each.of for each in beside if isinstance(each, Count)]
        first = query.figures or (shown_first(query, parts) if ask == SAME else ())
        figures = (*first, *(each for each in beside if each not in first and each.kind != "count"))
        query = query.but(figures=figures, by=tuple(dict.fromkeys((*query.by, *dimensions))))
    clause, lead_name = parts.reading.clause, getattr(next(iter(query.figures), None), "name", "")
    unit = next((keyword.name for keyword in clause.keywords if keyword.group == "in_unit"), None)
    if (other := domain.in_unit(lead_name, unit or parts.unit)) and not query.figures[1:]:
        restated = MeasureOf(name=other)
        figures = (restated, *query.figures) if unit else (*query.figures, restated)
        return query.but(figures=figures)
    return query


def counted(query: Query, parts: Parts) -> Query:
    """ "How many products". A list of orders by supplier is a count too."""
    reading, domain = parts.reading, parts.domain
    ask, by = domain.key_of(reading.ask), rows_of(query, domain)
    held = [domain.condition[each.name] for each in query.where if isinstance(each, Holds)]
    if ask in domain.groups:
        implied = ask in domain.dated_things or "order" in reading.labels or _untargeted(reading)
        alone = by == (ask,) or reading.names("rank", "within") or query.figures
        if not parts.label("count") and (alone or not implied):
            return query
        of = ask
    elif parts.label("count"):
        need(by)
        of = by[0]
    elif (
        held
        and query.by
        and "order" in reading.labels
        and not (query.figures or reading.names("rank"))
    ):
        # "Which store has the most out of stock" ranks by how many products are.
        of = next((name for name in held[0].grain if name not in (*query.by, *query.include)), "")
        if not of or reading.names("within"):
            return query
    else:
        return query
    tests = query.where
    if ask in domain.measure and not (tests or _untargeted(reading) or parts.label("trend")):
        # "How many products sold" must not count those that sold nothing.
        tests = (Compare(left=MeasureOf(name=ask), op=">", right=0),)
    need(not (query.rank and query.rank.n))
    need(len(query.include.get(of, ())) != 1 or (tests and of != reading.clause.main))
    rest = tuple(name for name in query.by if name != of)
    return query.but(figures=(Count(of=of),), by=rest, where=tests, rank=None)


def ranked(query: Query, parts: Parts) -> Query:
    """ "The best", "the bottom five", "the second highest in each region"."""
    reading, old = parts.reading, query.rank
    limits, places = reading.having("number", "limit"), reading.having("ordinal", "nth")
    named, within = reading.names("rank"), tuple(reading.names("within"))
    if not (parts.label("order") or limits or places or named or within):
        return query
    # A follow-up with no word for an end, such as "now by cost", ranks as before.
    as_before = old and reading.follows and not reading.clause.has("rank", "moved", "sort")
    direction = (not as_before and parts.label("order")) or (old.direction if old else "")
    need(direction and len(named) < 2 and len(limits) + len(places) < 2)
    if named and not (old and isinstance(old.figure, Change) and parts.dates.base):
        figure = parts.figure(named[0], query)
        query = swapped(query, figure) if old and query.figures[:1] == (old.figure,) else query
        figure = query.figures[0] if old and query.rank != old else figure
    else:
        figure = old.figure if old else lead_of(query, parts)
    measure = parts.domain.measure.get(getattr(getattr(figure, "of", figure), "name", ""))
    if measure and measure.higher_is_worse and reading.clause.has("rank.best", "rank.worst"):
        direction = "most" if reading.clause.has("rank.worst") else "least"
    direction = _end_meant(query, figure, parts) or direction
    if isinstance(figure, Change) and reading.clause.has("moved"):
        # After those that fell, "which rose most" leaves that list.
        other_way = Compare(left=figure, op=">" if direction == "least" else "<", right=0)
        query = query.but(where=tuple(test for test in query.where if test != other_way))
    # A list is sorted by a name only when the clause speaks of sorting, and never cut by one.
    need(
        type_of(figure, parts.domain).kind != "text"
        or (parts.label("size") == "all" and not limits)
    )
    many = rows_of(query.but(rank=Rank(figure=figure)), parts.domain)[-1:] == (reading.clause.main,)
    size = {"one": 1, "few": _FEW if many else None}.get(parts.label("size"))
    if (
        old
        and reading.follows
        and not (reading.clause.has("sort") or (size == 1 and not (old.n or as_before)))
    ):
        size = old.n
    for span in limits:
        # In "of the three stores, who is lowest" the number comes first, and counts them all.
        need(span.unit != "place" or span.start > 0 or not reading.clause.has("cue.party"))
        valued = (w for w in reading.clause.words if w.end < span.start)
        need(
            reading.clause.has("rank")
            or not any(reading.clause.is_value_of(w, span) for w in valued)
        )
        need(span.value and span.value > 0 and span.value % 1 == 0)
        size = int(span.value or 1)
        # After a top three, "the bottom three" are not those again.
        same = any(1 < len(k) <= size and query.include.get(n) == k for n, k in parts.rows.items())
        need(not same or reading.clause.has("pronoun"))
    # "List those with the highest price" does not sort them all.
    listing = {k.start for k in reading.clause.keywords if k.tag == "wants.rows"}
    sorts = [k.start in listing for k in reading.clause.keywords if k.group == "sort"]
    ends = [k for k in reading.clause.operators if k.group == "rank" and k.end - k.start == 1]
    need(size or places or old or not (many and sorts and all(sorts) and len(ends) == 1))
    skip = int(places[0].value or 2) - 1 if places else 0
    need(skip >= 0)
    within = within or (old.within if old else ())
    rank = Rank(
        figure=figure,
        direction=cast(Any, direction),
        n=1 if places else size,
        skip=skip,
        within=within,
    )
    return query.but(rank=rank, figures=query.figures or (figure,))


def _end_meant(query: Query, figure: Figure, parts: Parts) -> str:
    """The direction of a ranking, where the words settle it."""
    clause = parts.reading.clause
    ends = [k for k in clause.operators if k.tag in ("rank.most", "rank.least")]
    if speed := type_of(figure, parts.domain).unit == "day" and clause.sole("speed"):
        return speed
    if len(ends) == 2 and any(t.text in _TO for t in clause.tokens[ends[0].end : ends[1].start]):
        return ends[0].name  # "From the cheapest to the dearest".
    if not isinstance(figure, Change) or clause.has("rank.best", "rank.worst"):
        return ""
    fell = Compare(left=figure, op="<", right=0) in query.where
    moved = clause.sole("moved") or ("down" if fell and clause.has("rank.most") else "")
    return moved and ("most" if (moved == "up") != clause.has("rank.least") else "least")


def spanned(query: Query, parts: Parts) -> Query:
    """ "The highest and the lowest price" asks for both ends."""
    ends = {k.name: k.start for k in parts.reading.clause.operators if k.group == "rank"}
    if not (query.rank and {"most", "least"} <= ends.keys()):
        return query
    # "Descending" and "ascending" are two sort keys, and a ranking has one.
    need(
        not any(
            k.group == "sort" and k.start in ends.values() for k in parts.reading.clause.keywords
        )
    )
    first, last = sorted((ends["most"], ends["least"]))
    if not any(
        k.tag == "link.list" and first < k.start < last for k in parts.reading.clause.keywords
    ):
        return query
    need(rows_of(query, parts.domain))
    *by, over = rows_of(query, parts.domain)
    need(query.figures == (query.rank.figure,) and query.rank.n in (1, None))
    figures = tuple(
        Aggregate(function=cast(Any, f), of=query.rank.figure, over=over) for f in ("max", "min")
    )
    gap = [Difference(left=figures[0], right=figures[1])] * parts.reading.clause.has(
        "operator.difference"
    )
    return query.but(figures=(*gap, *figures), by=tuple(by), rank=None)


def itemised(query: Query, parts: Parts) -> Query:
    """ "The average for each" of several things is not one average of them all."""
    clause, lead = parts.reading.clause, next(iter(query.figures), None)
    if query.by or not isinstance(lead, Aggregate | Count) or not clause.has("operator.each"):
        return query
    own = parts.domain.key_of(lead.over if isinstance(lead, Aggregate) else lead.of)
    several = [name for name, keys in query.include.items() if keys[1:] and name != own]
    return query.but(by=tuple(several[-1:]))


def _untargeted(reading: Reading) -> bool:
    """Whether a threshold is left for the lead figure."""
    return len(reading.clause.of_kind("threshold")) > len(reading.names("tested"))
