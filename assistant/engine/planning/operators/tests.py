"""The operators that keep only some rows: conditions, limits and their opposites."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise, permutations
from typing import Any, cast

from assistant.engine.core.algebra import (
    Aggregate,
    AnyOf,
    Change,
    Compare,
    Count,
    FieldOf,
    Figure,
    Holds,
    Query,
    Test,
)
from assistant.engine.core.values import Period
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.operators.parts import (
    Parts,
    need,
    shown_first,
    with_filters,
)
from assistant.engine.planning.readings import SAME, Reading, bare_name
from assistant.engine.planning.subjects import keys_of
from assistant.engine.queries.outline import rows_of, type_of

_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_OR = ("or", "或")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def tested(query: Query, parts: Parts) -> Query:
    """Conditions, limits, "none" and "some", and comparisons with the average or another entity."""
    reading, domain = parts.reading, parts.domain
    new: list[tuple[int, Test]] = []
    for role, name, at in reading.words:
        if role in ("where", "not"):
            new.append((at, Holds(name=name, negated=role == "not")))
        elif role in ("none", "some"):
            figure = parts.figure(name, query)
            new.append((at, Compare(left=figure, op="=" if role == "none" else ">", right=0)))
        elif role in ("above", "below"):
            need(_side_of_mean(reading.clause) in (None, role))
            figure = parts.figure(name, query)
            query, right = _benchmark(figure, query, parts)
            means = (
                f for f in query.figures if isinstance(f, Aggregate) and f.of == figure and query.by
            )
            if left := next(means, None):  # "Categories whose average price is above the average".
                figure, right = left, with_filters(right, ignoring=query.by)
            new.append((at, Compare(left=figure, op=">" if role == "above" else "<", right=right)))
    need(
        set(reading.names("above")).isdisjoint(reading.names("below"))
        or reading.having("thing", "than")
    )
    need(not reading.having("thing", "than") or reading.names("above", "below"))
    for span in reading.having("thing", "own"):
        need(new)
        at, test = min(new, key=lambda pair: abs(pair[0] - span.start))
        own = keys_of([span])
        moved = (
            test.but(left=with_filters(test.left, include=own))
            if isinstance(test, Compare)
            else test.but(include=own)
        )
        new[new.index((at, test))] = at, moved
    tests = _unique([test for _, test in new])
    for span, figure in _limits(query, parts):
        days = _DAYS_IN.get(span.unit or "")
        looking = any(
            domain.condition[t.name].looks_back
            for t in (*query.where, *tests)
            if isinstance(t, Holds)
        )
        if days and looking and span.op in (">", ">="):
            # "Unsold for over 60 days" is a period.
            start = parts.today - timedelta(min(int(span.value or 1) * days, 36500))
            query = query.but(
                period=Period(
                    start=min(start, parts.today - timedelta(1)), end=parts.today - timedelta(1)
                )
            )
            continue
        tests += _within(span, figure, parts)

    kept = () if parts.label("edit") == "drop=tests" else query.where
    replaced = [each.left for each in tests if isinstance(each, Compare)]
    kept = tuple(
        t for t in kept if t not in tests and not (isinstance(t, Compare) and t.left in replaced)
    )
    bounds = [
        (t.left, t.op[0], t.right)
        for t in tests
        if isinstance(t, Compare) and isinstance(t.right, float | int)
    ]
    crossed = any(
        a[0] == b[0] and (a[1] == b[1] or (a[1] == ">" and a[2] >= b[2]))
        for a, b in permutations(bounds, 2)
    )
    need(parts.label("either") or not (crossed or _offers_alternatives(reading)))
    if parts.label("either"):
        need(len(kept) + len(tests) > 1)
        return query.but(where=(AnyOf(tests=(*kept, *tests)),))
    listless = (
        replaced
        and not rows_of(query, domain)
        and not any(each.kind in ("count", "aggregate") for each in query.figures)
    )
    return query.but(
        where=(*kept, *tests),
        by=tuple(parts.rows) if listless and "follow" in reading.labels else query.by,
    )


def inverted(query: Query, parts: Parts) -> Query:
    """ "Which ones are not?" """
    if parts.label("edit") != "invert":
        return query
    if len(query.where) == 1 and isinstance(test := query.where[0], Holds):
        return query.but(where=(test.but(negated=not test.negated),))
    if len(query.where) == 1 and isinstance(test, Compare) and test.op in _OPPOSITE:
        return query.but(where=(test.but(op=_OPPOSITE[test.op]),))
    need(not (query.where or query.rank) and len(query.include) == 1)
    ((name, keys),) = query.include.items()
    listed = [
        each.name
        for each in query.figures
        if isinstance(each, FieldOf) and each.name in parts.domain.groups
    ]
    query = query.but(figures=(), by=tuple(listed)) if listed else query
    need(name not in rows_of(query, parts.domain))
    return query.but(include={}, exclude=query.exclude | {name: keys})


def lacking(query: Query, parts: Parts) -> Query:
    """ "Suppliers that do not make it" have none of it, whatever else they have. Those that
    make "both" have some of each."""
    family = parts.reading.clause.family
    owner = family(query.by[0]) if len(query.by) == 1 else None
    left_out = query.exclude | keys_of(parts.reading.having("thing", "not"))
    lacked = {n: keys for n, keys in left_out.items() if family(n) == owner and n not in query.by}
    if query.figures or not owner or owner in query.by:
        return query
    for name, keys in query.include.items() if parts.reading.clause.has("cue.both") else ():
        if family(name) == owner and len(keys) == 2:
            each = (
                Compare(left=Count(of=owner, include={name: (key,)}), op=">", right=0)
                for key in keys
            )
            others = {n: kept for n, kept in query.include.items() if n != name}
            return query.but(include=others, where=(*query.where, *each))
    if not lacked:
        return query
    test = Compare(left=Count(of=owner, include=lacked), op="=", right=0)
    others = {name: keys for name, keys in query.exclude.items() if name not in lacked}
    # "And no coffee?" takes the place of "no tea".
    kept = (t for t in query.where if not isinstance(getattr(t, "left", None), Count))
    return query.but(exclude=others, where=(*kept, test))


def _offers_alternatives(reading: Reading) -> bool:
    """Whether "or" stands between two conditions, or between a name and a limit."""
    clause = reading.clause
    for one, other in pairwise(clause.of_kind("thing", "threshold")):
        if one.kind != other.kind and any(
            t.text in _OR for t in clause.tokens[one.end : other.start]
        ):
            return True
    places = [w.start for w in clause.words if clause.scanner.kinds[w.meanings[0]] == "condition"]
    between = clause.tokens[min(places) : max(places)] if places else ()
    named = any(min(places) < span.start < max(places) for span in clause.spans if places)
    return not (named or reading.names("not")) and any(token.text in _OR for token in between)


def _limits(query: Query, parts: Parts) -> Iterator[tuple[Span, Figure]]:
    """Each threshold with the figure that it limits: a word beside it, or else the lead."""
    reading, ask = parts.reading, parts.reading.ask
    named = {at: name for role, name, at in reading.words if role in ("tested", "rank", "also")}
    waiting = set(reading.names("tested"))
    for span, side in ((span, side) for span, side in reading.spans if span.kind == "threshold"):
        if word := reading.clause.figures_beside(span).get(side):
            name = ask if bare_name(ask) in word.meanings else named.get(word.start, "")
            need(name)
        else:
            unsaid = (
                name
                for role, name, at in reading.words
                if role == "tested" and (at < 0 or name in parts.domain.groups)
            )
            name = next(unsaid, ask)
        waiting.discard(name)
        lead, earlier = (
            shown_first(query, parts)[:1],
            [t.left for t in query.where if isinstance(t, Compare)],
        )
        lead = tuple(earlier[-1:]) if ask == SAME and earlier else query.figures[:1] or lead
        whole = any(each.kind in ("count", "aggregate") for each in lead) and not query.by
        if name != ask or (whole and (ask in parts.domain.measure or "." in ask)):
            yield span, parts.figure(name, query)
        else:
            need(lead)
            yield span, lead[0]
    for span, name in reading.equalities:
        waiting.discard(name)
        yield span, parts.figure(name, query)
    need(not waiting)


def _within(span: Span, figure: Figure, parts: Parts) -> list[Test]:
    """The tests for one threshold. Its unit must be one that the figure can have."""
    kind, unit, _ = type_of(figure, parts.domain)
    scale: float = 1
    clause = parts.reading.clause
    nouns = (w.start for w in clause.words if clause.scanner.kinds[w.meanings[0]] == "noun")
    # "At least two products" is no price.
    need(
        kind != "money"
        or span.unit
        or clause.tokens[span.start].is_chinese
        or span.end not in nouns
    )
    if span.unit in _DAYS_IN:
        need(unit in _DAYS_IN)
        scale = _DAYS_IN[span.unit] / _DAYS_IN[unit or ""]
    elif span.unit == "place":
        need(isinstance(figure, Count))
    elif span.unit in ("percent", "money"):
        need(kind == span.unit)
    elif (
        span.unit == "piece"
        and len({s.unit for s in parts.reading.clause.of_kind("threshold")}) > 1
    ):
        need(kind != "money")  # "Over 800 units and under 900 in revenue" limits two figures.
    else:
        need(span.unit not in parts.reading.clause.scanner.lexicon.own_units or span.unit == unit)
    op, value = str(span.op or "="), (span.value or 0) * scale
    if isinstance(figure, Change) and parts.label("trend") == "down":
        op, value = op.translate(str.maketrans("<>", "><")), -value  # "Down by over 10%".
    upper = [] if span.upper is None else [Compare(left=figure, op="<=", right=span.upper * scale)]
    return [Compare(left=figure, op=cast(Any, op), right=value), *upper]


def _benchmark(figure: Figure, query: Query, parts: Parts) -> tuple[Query, Figure]:
    """What "above" and "below" compare with: another entity, or else the average of the rows."""
    clause, domain = parts.reading.clause, parts.domain
    than = keys_of(parts.reading.having("thing", "than"))
    means = [
        keyword
        for keyword in clause.keywords
        if keyword.tag in ("operator.mean", "operator.median")
    ]
    if not (than or means):
        than = {name: keys for name, keys in parts.rows.items() if len(keys) == 1}
        need(than)
        query = query.but(include={n: k for n, k in query.include.items() if than.get(n) != k})
    families = {clause.family(name) for name in than}
    if than:
        need(not means)
        if isinstance(figure, FieldOf) and figure.record not in than:
            # "Dearer than every lamp".
            need(clause.has("cue.any", "cue.all"))
            end: Any = "max" if parts.reading.names("above") else "min"
            return query, Aggregate(function=end, of=figure.but(include=than), over=figure.record)
        need(all(len(keys) == 1 for keys in than.values()))
        ignoring = tuple(n for n in query.include if clause.family(n) in families and n not in than)
        return query, with_filters(figure, include=than, ignoring=ignoring)
    counted = [each.of for each in query.figures if isinstance(each, Count)]
    own = [figure.record] if isinstance(figure, FieldOf) else []
    over = next(iter([*own, *counted, *reversed(query.by), *parts.rows]), "")
    need(over)
    if any(k.tag == "cue.any" and -6 <= k.start - means[0].start <= 4 for k in clause.keywords):
        family = clause.family(domain.key_of(over))  # "The average of all products".
        figure = with_filters(
            figure, ignoring=tuple(n for n in query.include if clause.family(n) == family)
        )
    return query, Aggregate(function=cast(Any, means[0].name), of=figure, over=over)


def _unique(tests: list[Test]) -> list[Test]:
    return [test for at, test in enumerate(tests) if test not in tests[:at]]


def _side_of_mean(clause: Clause) -> str | None:
    """The side that a word after the average names, as in 平均线以上."""
    means = [k.end for k in clause.keywords if k.tag == "operator.mean"]
    sides = {
        "above" if k.name.startswith(">") else "below"
        for k in clause.keywords
        if k.group == "after_number" and clause.tokens[k.start].is_chinese
        if any(0 <= k.start - end < 3 for end in means)
    }
    return sides.pop() if len(sides) == 1 and not clause.has("negation") else None
