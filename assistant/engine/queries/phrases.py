"""The pieces that answers to queries and lookups are worded from."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.core.wording import capitalised, money, number, rounded
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.declarations import TIME_GRAINS, Fact, Kind

T = TypeVar("T")
MOST_NAMES_IN_TEXT = 5


def written(value: Any, kind: Kind) -> str:
    if kind == "money":
        return number(value, 4) if _needs_more_places(value) else money(value)
    if kind == "ratio":
        return number(value, 1 if abs(value) >= 10 else 2)
    if kind == "percent":
        return f"{number(value, 1)}%"
    return number(value) if kind == "number" else str(value)


def tabled(value: Any, kind: Kind) -> object:
    if kind not in ("money", "ratio", "percent") or value is None:
        return value
    return rounded(value, 4 if kind == "money" and _needs_more_places(value) else 2)


def _needs_more_places(value: Any) -> bool:
    """A screw can cost 0.004, and 0.00 would be wrong."""
    return isinstance(value, Decimal) and abs(value) < 1 and rounded(value, 4) != rounded(value, 2)


def figure(name: str, value: str, context: ToolContext, general: str = "figure.any") -> str:
    """As in "213 on hand". A template `figure.<name>` overrides the general form."""
    template = f"figure.{name}" if context.words.has(f"figure.{name}") else general
    return context.say(template, value=value, label=context.words.label(name))


def clauses(parts: Iterable[str], context: ToolContext) -> str:
    return context.say("separator.clause").join(filter(None, parts))


def members(pairs: Iterable[tuple[str, str]], context: ToolContext, understood: str = "") -> str:
    """As in "North: 12; South: 7."."""
    each = (context.say("query.member", name=name, value=value) for name, value in pairs)
    return context.say(
        "query.single", figures=context.say("separator.member").join(each), about=understood
    )


def about(request: Request, context: ToolContext, *more: str | Period | None) -> str:
    """What was understood: the things, and the exact dates."""
    extras = (context.words.text(each) for each in more if each)
    parts = clauses([context.describe(request), *extras], context)
    return context.say("about", parts=parts) if parts else ""


def unfiltered(fact: Fact, request: Request, context: ToolContext) -> list[str]:
    """As in "all locations", for each dimension that has a template `scope.all.<dimension>`."""
    scope = context.scope(request)
    narrowed = {
        scope.root(name) for name in (*request.include, *request.exclude, *request.group_by)
    }
    return [
        context.say(f"scope.all.{name}")
        for name in fact.dimensions
        if name not in narrowed
        and context.words.has(f"scope.all.{name}")
        and len(context.catalogue.entities.get(name, ())) > 1
    ]


def limits(request: Request, name: str, context: ToolContext) -> str:
    """As in "with under 20 on hand"."""
    if not request.thresholds:
        return ""
    each = (context.say(f"threshold.{one.op}", value=one.value) for one in request.thresholds)
    both = context.say("threshold.and").join(each)
    label = context.words.label(name)
    return context.say("query.test", label=label, limits=both, figure=figure(name, both, context))


def group_name(dimension: str, key: str | None, context: ToolContext) -> str:
    if key is None:
        return context.say("query.unknown_group")
    if dimension in TIME_GRAINS and dimension != "weekday":
        return key
    return context.name(dimension, key)


def counted(count: int, thing: str, test: str, context: ToolContext) -> str:
    """As in "3 products low on stock"."""
    things = context.words.counted(count, thing)
    return context.say("query.counted", things=things, test=test) if test else things


def matching(
    names: Sequence[str],
    count: int,
    thing: str,
    test: str,
    understood: str,
    request: Request,
    context: ToolContext,
    where: bool = False,
) -> str:
    """How many things pass the test, and which when they are few. `where` makes them places."""
    words = context.words
    if not count and not request.count:
        return context.say("query.no_match", thing=words.label(thing), test=test, about=understood)
    found = counted(count, thing, test, context)
    if where:
        found = context.say("query.where", things=words.counted(count, thing), test=test)
    template = "query.named" if 0 < count <= MOST_NAMES_IN_TEXT else "query.single"
    listed = words.join(names[:MOST_NAMES_IN_TEXT])
    return capitalised(context.say(template, figures=found, about=understood, names=listed))


def leaders(
    names: Sequence[str], figures: str, understood: str, request: Request, context: ToolContext
) -> str:
    """Who comes first in a ranking. There are several when they tie."""
    shown = names[:MOST_NAMES_IN_TEXT]
    if len(names) > len(shown):
        shown = [*shown, context.say("query.others", n=len(names) - len(shown))]
    values = {"names": context.words.both(shown), "n": len(names), "figures": figures}
    return context.say(f"query.{request.order}", **values, about=understood)


def ranked(items: Iterable[T], value: Callable[[T], Any], request: Request) -> list[T]:
    """Apply the request's thresholds and order. What has no value can pass neither."""
    if not (request.thresholds or request.order):
        return list(items)
    valued = [(item, found) for item in items if (found := value(item)) is not None]
    kept = [pair for pair in valued if all(t.holds(float(pair[1])) for t in request.thresholds)]
    if request.order:
        kept.sort(key=lambda pair: pair[1], reverse=request.order == "most")
    return [item for item, _ in kept]


def cut(items: list[T], value: Callable[[T], Any], request: Request) -> list[T]:
    """Apply the request's limit to ranked items. A tie for first place is kept whole."""
    if items and request.order and request.limit == 1:
        best = value(items[0])
        return [item for item in items if value(item) == best]
    return items[: request.limit]
