"""Counts matching rows for each thing: "which supplier has the most overdue orders"."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from assistant.engine.core.plan import Request
from assistant.engine.core.result import Result
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import phrases
from assistant.engine.queries.compiler import compile_groups
from assistant.engine.queries.declarations import TIME_GRAINS, Fact


def count_by(
    pairs: Iterable[tuple[str | None, Hashable]],
    counted: str,
    fact: Fact,
    understood: str,
    request: Request,
    context: ToolContext,
) -> Result:
    """Each pair is a key of the request's first grouping, and a matching `counted` thing."""
    words, thing = context.words, request.group_by[0]
    members: dict[str | None, set[Hashable]] = defaultdict(set)
    for key, member in pairs:
        members[key].add(member)
    counts = Counter({key: len(found) for key, found in members.items()})
    if (request.order == "least" or request.thresholds) and thing not in TIME_GRAINS:
        # The one with the fewest may have none at all.
        every = compile_groups(fact, context.scope(request.but(group_by=(thing,))), None)
        found = sorted(str(key) for key in context.connection.scalars(every) if key is not None)
        counts.update(dict.fromkeys(found, 0))
    passing = phrases.ranked((key for key, _ in counts.most_common()), counts.get, request)
    keys = phrases.cut(passing, counts.get, request)
    names = {key: phrases.group_name(thing, key, context) for key in keys}

    test = words.label(request.condition) if request.condition else ""
    if request.order and keys:
        first = [names[key] for key in keys if counts[key] == counts[keys[0]]]
        figures = phrases.counted(counts[keys[0]], counted, test, context)
        text = phrases.leaders(first, figures, understood, request, context)
    else:
        total = len({member for key in passing for member in members[key]})
        text = context.say(
            "query.spread",
            things=phrases.counted(
                len(passing), thing, phrases.limits(request, "count", context), context
            ),
            total=phrases.counted(total, counted, test, context),
            about=understood,
        )
    rows = [(names[key], counts[key]) for key in keys]
    table = words.table(test or words.label(counted), [thing, "count"], rows)
    return Result(text=text, tables=[table] if rows else [], keys={thing: list(filter(None, keys))})
