"""Rejects a query that passes over a word which is never idle, whatever the scorer makes of it."""

from itertools import pairwise

from assistant.engine.core.algebra import (
    AnyOf,
    Compare,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Test,
)
from assistant.engine.core.dates import MONTHS_IN, containing
from assistant.engine.core.values import Period
from assistant.engine.planning.operators.parts import Parts, need
from assistant.engine.queries.declarations import TIME_GRAINS
from assistant.engine.queries.outline import inside, rows_of, type_of


def check_leftovers(query: Query, parts: Parts) -> None:
    clause, domain = parts.reading.clause, parts.domain
    tests = [each for test in query.where for each in _flat(test)]
    sides = [side for t in tests if isinstance(t, Compare) for side in (t.left, t.right)]
    tops = [*query.figures, *sides, *([query.rank.figure] if query.rank else [])]
    outer: list[Figure] = [top for top in tops if not isinstance(top, float | int | str)]
    figures = [each for top in outer for each in inside(top)]
    kinds = {each.kind for each in figures}
    said = {keyword.tag for keyword in clause.operators if not clause.is_aside(keyword.start)}

    # "The share" is no plain sum, and nor is "the average".
    if "operator.share" in said and kinds.isdisjoint(("share", "ratio", "change")):
        need(any(type_of(each, domain).kind == "percent" for each in outer))
    if "operator.mean" in said and kinds <= {"measure", "count"}:
        names = [each.name for each in figures if each.kind == "measure"]
        need(any(parts.combined(name) != "sum" for name in names))

    # Nor is "the total price" a list of prices, or their mean.
    words = {at for word in clause.words for at in range(word.start, word.end)}
    total = any(k.tag == "link.total" and k.start not in words for k in clause.keywords)
    single = len(query.include.get(clause.main, ())) == 1 or query.rank
    if (
        total
        and (domain.has_few_examples or not single)
        and kinds <= {"measure", "field"}
        and not sides
    ):
        named = [each.name for each in query.figures if isinstance(each, MeasureOf | FieldOf)]
        need(all(name in domain.measure and parts.combined(name) != "mean" for name in named[:1]))

    means = [k for k in clause.operators if k.tag == "operator.mean"]
    if means[1:] and parts.reading.names("above", "below") and "measure" not in kinds:
        need(not any(isinstance(side, FieldOf) for side in sides))  # One average against another.

    # A field of an order is asked for by a word for the one or the other.
    for field in (each for each in query.figures[:1] if isinstance(each, FieldOf)):
        meant = {meaning for word in clause.words for meaning in word.meanings} | {*query.include}
        implied = field.record in domain.dated_things and meant.isdisjoint(
            (field.record, field.name)
        )
        need(not implied or query.include or parts.reading.follows)

    # Nobody wants a few days' figure "by month", unless they say so.
    for role, name, at in parts.reading.words:
        if (role, at) == ("by", -1) and name in MONTHS_IN:
            if parts.dates.said and isinstance(parts.dates.period, Period):
                need(parts.dates.period.days > 31 * MONTHS_IN[name])
            elif isinstance(query.period, Period):
                need(containing(query.period.start, name).end < query.period.end)

    # "Which fell" does not list them all.
    if clause.sole("moved") and clause.has("wants.rows") and "change" in kinds and query.by:
        need(tests or query.rank or clause.has("operator.each", "question.amount"))

    # Nor is a difference one of the figures that it lies between.
    meanings = {meaning for word in clause.words for meaning in word.meanings}
    if "operator.difference" in said and kinds <= {"measure", "field"} and not tests:
        need(not any(getattr(each, "name", "") in meanings for each in query.figures[:1]))
    # "More than the kettle" compares with it.
    if any(clause.follows("cue.than", each.start) for each in means):
        need(sides or "difference" in kinds)
    if any(clause.follows("cue.than", span.start) for span in clause.of_kind("thing")):
        need(not kinds <= {"measure", "field"} or any(getattr(f, "include", None) for f in figures))

    if domain.has_few_examples:
        _check_untaught(query, parts, figures, tests)

    held = [test for test in tests if isinstance(test, Holds)]
    need(not any(test.but(negated=not test.negated) in held for test in held))
    # A purchase order is not in transit: that is said of another record.
    records = {each.fact: each.key for each in domain.records if each.key in domain.dated_things}
    listed = {*query.by, *(each.of for each in figures if each.kind == "count")}
    for fact in (domain.condition[test.name].fact for test in held):
        need(fact not in records or listed.isdisjoint({*records.values()} - {records[fact]}))
    rows = {*rows_of(query, domain), *query.include}
    rows |= {each.over for each in figures if each.kind == "aggregate"}
    each_ends = {k.end for k in clause.operators if k.tag == "operator.each"}
    for word in clause.words:
        meant = {clause.scanner.kinds[meaning] for meaning in word.meanings}
        if meant == {"noun"} and word.start in each_ends and clause.main not in word.meanings:
            need(not rows.isdisjoint(word.meanings))  # "Per brand".
            if query.rank and query.rank.n and query.by[1:] and word.meanings[0] in query.by:
                need(word.meanings[0] in query.rank.within)
        if meant == {"condition"} and not clause.is_aside(word.start):
            # "How many orders are open" does not count them all, nor is dead stock all stock.
            shown = {name for each in word.meanings for name in domain.condition[each].shows}
            counts = kinds <= {"count"} and not parts.reading.follows
            need(
                held or not (counts or any(getattr(f, "name", "") in shown for f in query.figures))
            )


def _check_untaught(query: Query, parts: Parts, figures: list[Figure], tests: list[Test]) -> None:
    """Where no example of the domain shows what may go unsaid or unused, little may."""
    reading, clause, domain = parts.reading, parts.reading.clause, parts.domain
    kinds, operator = {each.kind for each in figures}, parts.label("operator")
    need(operator not in ("mean", "median") or clause.has(f"operator.{operator}"))
    need(kinds - {"count"} or not clause.has("settles.amount"))  # "How much" is never a count.
    if query.figures and not query.by and clause.has("settles.counting"):
        need(type_of(query.figures[0], domain).kind != "money")  # Nor is "how many" an amount.
    # "Stock value" is neither the stock nor some other value.
    for one, other in pairwise(clause.words):
        joined = one.end == other.start and one.tag == other.tag == "<figure>"
        need(not joined or {*one.meanings} & {*other.meanings})
    if clause.has("always.likely") and kinds == {"field"}:  # "In all" asks for no list of values.
        need(query.rank or tests)
    # "Monthly fuel spend" has no row for each purchase of fuel.
    events = (r for r in domain.records if r.fact.date is not None and r.key in query.by)
    need(query.rank or not (query.figures and query.by[1:] and any(events)))
    need(not query.rank or parts.label("size") != "all" or clause.has("sort") or query.rank.n)
    # "By month" and "by engine type" are never passed over.
    placed = {*query.by, *query.include, *query.exclude, *(name for _, name, _ in reading.words)}
    for word in (each for each in clause.words if each.meanings[0] != reading.ask):
        grain = word.meanings[0] in TIME_GRAINS and clause.follows("cue.group", word.start)
        value = clause.family(word.meanings[0]) not in (None, word.meanings[0])
        need(not (grain or value) or reading.follows or placed & {*word.meanings})
    held = {test.name for test in tests if isinstance(test, Holds)}
    need(all(held & {*word.meanings} for word in clause.words if word.tag == "<condition>"))
    own = domain.record.get(reading.ask)
    # A team's matches are those at home or those away, and not those that its players were in.
    for name in {*query.include, *query.by} & domain.dimension.keys() if own else ():
        alike = {d.name for d in domain.dimensions if d.key is domain.dimension[name].key}
        need(own and (name in own.fact.dimensions or alike.isdisjoint(own.fact.dimensions)))
    # "How many customers had visits" does not count them all.
    if own and kinds <= {"count"} and not held and domain.reach[own.fact] >= query.include.keys():
        used = {*domain.reach[own.fact], *query.by, *(name for _, name, _ in reading.words)}
        need(all(used & {*word.meanings} for word in clause.words if word.tag == "<noun>"))


def _flat(test: Test) -> list[Test]:
    return (
        [each for one in test.tests for each in _flat(one)] if isinstance(test, AnyOf) else [test]
    )
