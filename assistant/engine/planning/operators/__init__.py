"""Builds a query from a reading. Each operator is one small edit, and they run in a fixed order.

A new question edits an empty query, and a follow-up edits the last one. An operator raises
InvalidPlan when a mention that it has been given has no place.
"""

from collections.abc import Iterator
from contextlib import suppress

from assistant.engine.core.algebra import (
    ALL_TIME,
    Aggregate,
    Compare,
    Count,
    FieldOf,
    Holds,
    MeasureOf,
    Query,
)
from assistant.engine.core.dates import containing
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.values import Period
from assistant.engine.domain.domain import Domain
from assistant.engine.planning.operators.figures import aggregated, compared, paired, shared
from assistant.engine.planning.operators.leftovers import check_leftovers
from assistant.engine.planning.operators.parts import Parts, judges_rows, led_by, need
from assistant.engine.planning.operators.rows import (
    asked,
    counted,
    grouped,
    itemised,
    ranked,
    spanned,
)
from assistant.engine.planning.operators.tests import inverted, lacking, tested
from assistant.engine.planning.readings import SAME
from assistant.engine.planning.subjects import narrowing
from assistant.engine.queries.checks import check_query
from assistant.engine.queries.outline import asked_figures, inside

_OPERATORS = (
    grouped, asked, counted, aggregated, compared, paired, tested, inverted, lacking, shared,
    itemised, ranked, spanned,
)  # fmt: skip


def query_of(start: Query, parts: Parts) -> Query:
    """The well-typed query for a reading. Raises InvalidPlan if there is none."""
    need(not parts.reading.having("number", "quantity"))
    query = start.but(period=parts.dates.period)
    for operator in _OPERATORS:
        query = operator(query, parts)
    # Nobody asks for the category of a category.
    need(not any({getattr(each, "name", "")} == set(query.include) for each in query.figures[:1]))
    first = next(iter(query.where), None)
    if isinstance(first, Holds) and not (first.negated or query.figures or query.rank):
        usual = parts.domain.condition[first.name].grain[:1]
        query = query.but(by=()) if query.by == usual else query
    need(not _is_yet_to_happen(query, parts))
    if not _keeps_period(query, parts):
        query = query.but(period=None)
    for tried in _loosened(query, parts):
        with suppress(InvalidPlan):
            check_query(tried, parts.domain)
            check_leftovers(tried, parts)
            return _in_database(tried, parts.domain)
    raise InvalidPlan("the query is not well typed")


def _loosened(query: Query, parts: Parts) -> Iterator[Query]:
    """What the thread or a noun only implies is dropped where it cannot apply. A name never is."""
    reading, clause, domain = parts.reading, parts.reading.clause, parts.domain
    if reading.ask != SAME and not any(role in domain.roles for _, role in reading.spans):
        query = query.but(roles={})
    # Orders go to warehouses too, so "which store" does not narrow a list of them.
    if domain.dated_things.isdisjoint((*query.by, *query.include)):
        query = query.but(include=query.include | narrowing(query, reading))
    yield query
    unnamed = query.include.keys() - {span.dimension for span in clause.spans}
    kinds = {
        tag.split(".")[1] for tag in clause.scanner.lexicon.lists if tag.startswith("narrows.")
    }
    places = {name for name in unnamed if clause.family(name) not in (clause.main, None)}
    lost = (places & domain.dated_things, places) if reading.ask != SAME else ()
    for dropped in filter(None, (unnamed & kinds, *lost)):
        yield query.but(include={n: keys for n, keys in query.include.items() if n not in dropped})


def _in_database(query: Query, domain: Domain) -> Query:
    """A count or a mean reads every row, unless a measure such as `mean_fee` is declared for it."""
    lead, name = query.figures[0] if len(query.figures) == 1 else None, ""
    if isinstance(lead, Count) and not query.by:
        name = f"{lead.of}_count"
    elif isinstance(lead, Aggregate) and lead.function == "mean" and isinstance(lead.of, FieldOf):
        name = f"mean_{lead.of.name}"
    if name not in domain.measure or any(map(judges_rows, query.where)):
        return query
    try:
        check_query(quick := led_by(query, MeasureOf(name=name)), domain)
    except InvalidPlan:
        return query
    return quick


def _is_yet_to_happen(query: Query, parts: Parts) -> bool:
    """Next week's sales are a tool's to forecast. Next week's deliveries are on record."""
    period, today = query.period, parts.today
    ahead = isinstance(period, Period) and period.start >= today and period.end > today
    names = [each.name for f in query.figures for each in inside(f) if each.kind == "measure"]
    facts = [each.fact for name in names for each in parts.domain.inputs(name)]
    said = [span.unit for span in parts.reading.clause.of_kind("period")]
    coming = ahead and said != ["calendar"]  # On a Monday, "this week" also starts today.
    return coming and any(fact.date is not None and fact.due is None for fact in facts)


def _keeps_period(query: Query, parts: Parts) -> bool:
    """A period that was said always stays. "Today", "ever" and the thread's stay where they fit."""
    domain, dates = parts.domain, parts.dates
    if dates.said and dates.period not in (ALL_TIME, containing(parts.today, "day")):
        return True
    figures = [*asked_figures(query), *(t.left for t in query.where if isinstance(t, Compare))]
    names = [each.name for figure in figures for each in inside(figure) if each.kind == "measure"]
    if any(all(each.fact.date is not None for each in domain.inputs(name)) for name in names):
        return True
    held = [domain.condition[test.name] for test in query.where if isinstance(test, Holds)]
    listed = (*query.by, *(each.of for each in query.figures if isinstance(each, Count)))
    dated = any(each.dated_by is not None or each.looks_back for each in held)
    dated = dated or not (held or domain.dated_things.isdisjoint(listed))
    dated = dated or any(domain.measure_reach[name][1] for name in names)
    return dated and (dates.said or parts.reading.ask == SAME)
