"""Reads only the start of a long list such as "what is low", and has the database count it all."""

from assistant.engine.core.plan import Request
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.compiler import compile_sizes
from assistant.engine.queries.declarations import Condition, Measure
from assistant.engine.queries.measuring import Grid, Sizes, in_key_order

MOST_ROWS_READ = 2000


def read_start(request: Request, condition: Condition, context: ToolContext) -> Grid | None:
    """None where the start of the list would not give the same reply as all of it."""
    if not (measures := _plain_measures(request, condition, context)):
        return None
    grid = Grid(request, {}, context)
    grid.read(condition.fact, measures, first=MOST_ROWS_READ + 1)
    grid.keys = in_key_order(grid.groups(measures[0].name))
    if len(grid.keys) <= MOST_ROWS_READ:
        return grid

    counting = compile_sizes(condition, context.scope(request))
    rows, as_of, *sizes = context.connection.execute(counting).one()
    for parts, size in zip(zip(*grid.keys, strict=True), sizes, strict=True):
        # A follow-up may mean any of the things listed, up to as many as a reply can show.
        if len(set(parts)) < size and len(set(filter(None, parts))) < MAX_TABLE_ROWS:
            return None
    grid.whole = Sizes(rows, dict(zip(request.group_by, sizes, strict=True)))
    grid.as_of = {condition.fact: as_of} if as_of else {}
    return grid


def _plain_measures(request: Request, condition: Condition, context: ToolContext) -> list[Measure]:
    """The measures, if the list is just the condition's rows in the order of their keys."""
    domain = context.domain
    if request.order or request.limit or request.thresholds or request.compare:
        return []
    if condition.fact.date is not None or not request.group_by:
        return []
    # The database must sort the keys as Python does, which takes them as text.
    if any(domain.dimension[name].key.type.python_type is not str for name in request.group_by):
        return []
    measures = list(domain.inputs(*request.measures))
    plain = all(m.fact is condition.fact and not (m.where or m.population) for m in measures)
    return measures if plain else []
