"""Has the database pick the biggest risers or fallers, so that only their rows are read."""

from sqlalchemy import Double, and_, case, func, or_, select, type_coerce

from assistant.engine.queries import scans
from assistant.engine.queries.compiler import grouping
from assistant.engine.queries.declarations import Measure
from assistant.engine.queries.scans import TIE, Scan


def keep_movers(now: Scan, base: Scan, limit: int, rising: bool) -> None:
    """Narrow the two periods' scans of one sum to the first `limit`, with ties and unknowns."""
    fact, context, [name, *others], [measure, *_] = now.fact, now.context, now.by, now.values
    # A place may lack the days of one period, which only its figure shows.
    is_place = fact.covered and name in fact.covered.dimensions
    many = len(context.catalogue.entities.get(name, ())) > scans.MOST_ROWS_READ
    if others or is_place or not many or name not in fact.dimensions:
        return
    if not (isinstance(measure, Measure) and measure.aggregate == "sum" and base.by == now.by):
        return
    [later], [earlier] = now.selections.values(), base.selections.values()
    shared = [clause for each, clause in later.items() if each in earlier]
    is_now = and_(*(clause for each, clause in later.items() if each not in earlier))
    is_base = and_(*(clause for each, clause in earlier.items() if each not in later))
    rows, [key] = grouping(fact, now.date, now.by, context.domain, measure.joins)
    value = type_coerce(measure.value, Double)
    move = func.sum(case((is_now if rising else is_base, value), else_=-value))
    moves = select(key, move, func.count().filter(value.is_(None))).select_from(rows)
    entity, moved, lacking = moves.where(*shared, or_(is_now, is_base)).group_by(key).cte().c
    nth = select(moved).where(lacking == 0).order_by(moved.desc()).offset(limit - 1).limit(1)
    last = func.coalesce(nth.correlate(None).scalar_subquery() - TIE, moved)
    kept = select(entity).where((moved >= last) | (lacking > 0)).limit(scans.MOST_ROWS_READ + 1)
    keys = context.connection.scalars(kept).all()
    if len(keys) <= scans.MOST_ROWS_READ and None not in keys:
        now.only = base.only = (key.in_(keys),)
