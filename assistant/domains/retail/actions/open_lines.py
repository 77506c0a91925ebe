"""Finds the open order or transfer that a request means, with or without its number."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from assistant.kit import Expression, Refusal, Request, Result, ToolContext

from ..facts import outstanding
from .orders import ORDER, TRANSFER, Line, OrderType
from .requests import named

_MOST_OPTIONS = 8


class Choice(Refusal):
    """Several lines fit the request. Each option is a message that names one of them."""

    def __init__(self, question: Result) -> None:
        super().__init__(question.text)
        self.question = question


def open_lines(
    request: Request, context: ToolContext, types: Sequence[OrderType] = (ORDER, TRANSFER)
) -> list[Line]:
    """Those of one order or transfer, with the one that is due first at the front."""
    given = [each for each in types if each.name in request.include]
    lines = _numbered(given[0], request, context) if given else _search(request, types, context)
    lines.sort(key=lambda line: line.due or date.max)
    by_number: dict[tuple[str, str], list[Line]] = {}
    for line in lines:
        by_number.setdefault((line.order_type.name, line.number), []).append(line)
    if len(by_number) > 1:
        raise _choice([*by_number.values()], request, context)
    return lines


def check_one_shelf(lines: Sequence[Line], request: Request, context: ToolContext) -> None:
    """A quantity is for one product at one location."""
    by_shelf: dict[tuple[str | None, ...], list[Line]] = {}
    for line in lines:
        by_shelf.setdefault((line.sku, line.location, line.source), []).append(line)
    if len(by_shelf) > 1:
        raise _choice([*by_shelf.values()], request, context)


def _numbered(order_type: OrderType, request: Request, context: ToolContext) -> list[Line]:
    number = named(request, order_type.name, context)
    lines = order_type.lines(context.connection, number, *_filters(order_type, request, context))
    if not (lines and _may_be(order_type, request)):
        contents = _listed(order_type.lines(context.connection, number), context)
        raise Refusal(context.say("action.refused.not_on_order", number=number, contents=contents))
    if found := [line for line in lines if line.outstanding]:
        return found
    state = "cancelled" if any(line.cancelled for line in lines) else "received"
    contents = _listed(lines, context)
    raise Refusal(context.say(f"action.refused.{state}", number=number, contents=contents))


def _search(request: Request, types: Sequence[OrderType], context: ToolContext) -> list[Line]:
    lines = [
        line
        for each in types
        if _may_be(each, request)
        for line in each.where(
            context.connection, outstanding(each.table) > 0, *_filters(each, request, context)
        )
    ]
    if not lines:
        about = context.describe(request)
        scope = context.say("ledger.scope", parts=about) if about else ""
        raise Refusal(context.say("action.refused.nothing_open", scope=scope))
    return lines


def _may_be(order_type: OrderType, request: Request) -> bool:
    """Goods from a location come by transfer, and goods from a supplier by order."""
    if order_type is ORDER:
        return "from" not in request.roles
    return "supplier" not in request.include or "transfer" in request.include


def _filters(order_type: OrderType, request: Request, context: ToolContext) -> list[Expression]:
    if order_type is ORDER:
        place = {"location": (request.roles["to"],)} if "to" in request.roles else {}
        request = request.but(include=request.include | place, roles={})
    return context.scope(request.but(period=None)).filters(order_type.fact)


def _choice(groups: list[list[Line]], request: Request, context: ToolContext) -> Choice:
    say, name, verb = context.say, context.name, request.tool.partition("_")[0]
    shown, options, readings = groups[:_MOST_OPTIONS], [], list[Any]()
    for first, *others in shown:
        alike = all((o.sku, o.location) == (first.sku, first.location) for o in others)
        option = say(f"action.option.{verb}", number=first.number)
        include = request.include | {first.order_type.name: (first.number,)}
        if alike:
            include["product"] = (first.sku,)
            option += say("action.option.product", product=name("product", first.sku))
        if all(other.location == first.location for other in others):
            option += say("action.option.location", location=name("location", first.location))
            include |= {} if request.roles.get("to") else {"location": (first.location,)}
        options.append(option)
        readings.append(request.but(include=include))
    lines = [line for group in groups for line in group]
    columns = ("entry_reference", "product", "from", "location", "outstanding", "promised")
    rows = (
        (
            line.number,
            name("product", line.sku),
            name("location", line.source) if line.source else name("supplier", line.supplier or ""),
            name("location", line.location),
            line.outstanding,
            line.due,
        )
        for line in lines
    )
    one = len({line.number for line in lines}) == 1
    text = say(
        "action.which.line" if one else "action.which.number",
        number=lines[0].number,
        contents=_listed(lines, context),
        n=len(groups),
        numbers=context.words.join(group[0].number for group in shown),
    )
    table = context.words.table(say("action.which.title"), columns, rows)
    return Choice(
        Result(status="clarify", text=text, options=options, readings=readings, tables=[table])
    )


def _listed(lines: Sequence[Line], context: ToolContext, most: int = 5) -> str:
    shelves = [*dict.fromkeys((line.sku, line.location) for line in lines)]
    names = [
        context.say(
            "action.line",
            product=context.name("product", sku),
            location=context.name("location", location),
        )
        for sku, location in shelves[:most]
    ]
    return context.words.join(names + ["…"] * (len(shelves) > most))
