"""Drafts the receipt or the cancellation of what is still to come on an order or a transfer."""

from datetime import date

from assistant.kit import Refusal, Request, ToolContext

from .entries import Detail, Draft, Entry
from .orders import Line, OrderType, tidy
from .requests import named, units
from .shelves import check_stock_is_known


def draft_receipt(order_type: OrderType, request: Request, context: ToolContext) -> Draft:
    lines = _open_lines(order_type, request, context)
    check_stock_is_known(context)
    left = _part(lines, request, context)
    entries = []
    # The same product may stand on several lines. The one that was due first is filled first.
    for line in sorted(lines, key=lambda line: line.due or date.max):
        if not (quantity := min(left, line.outstanding)):
            break
        left = tidy(left - quantity)
        in_all = line.quantity if quantity == line.outstanding else tidy(line.arrived + quantity)
        received = line.but(received=context.today, received_quantity=in_all)
        entries.append(
            Entry(
                kind=f"receive_{order_type.name}",
                sku=line.sku,
                location=line.location,
                quantity=quantity,
                change=quantity,
                detail=Detail(old_line=line, new_line=received),
            )
        )
    return Draft(entries)


def draft_cancellation(order_type: OrderType, request: Request, context: ToolContext) -> Draft:
    """What has arrived stays. The rest of a transfer goes back to its source."""
    lines = _open_lines(order_type, request, context)
    if lines[0].source:
        check_stock_is_known(context)
    if _part(lines, request, context) != _outstanding(lines):
        raise Refusal(context.say("action.refused.cancel_part", units=_outstanding(lines)))
    return Draft(
        [
            Entry(
                kind=f"cancel_{order_type.name}",
                sku=line.sku,
                location=line.source or line.location,
                quantity=line.outstanding,
                change=line.outstanding if line.source else 0,
                detail=Detail(old_line=line, new_line=line.but(cancelled=context.today)),
            )
            for line in lines
        ]
    )


def _open_lines(order_type: OrderType, request: Request, context: ToolContext) -> list[Line]:
    number = named(request, order_type.name, context)
    lines = order_type.lines(
        context.connection, number, *context.scope(request).filters(order_type.fact)
    )
    if not lines:
        contents = _listed(order_type.lines(context.connection, number), context)
        raise Refusal(context.say("action.refused.not_on_order", number=number, contents=contents))
    if open_lines := [line for line in lines if line.outstanding]:
        return open_lines
    state = "cancelled" if any(line.cancelled for line in lines) else "received"
    contents = _listed(lines, context)
    raise Refusal(context.say(f"action.refused.{state}", number=number, contents=contents))


def _part(lines: list[Line], request: Request, context: ToolContext) -> float:
    """The units that the request is about: all that are outstanding, unless it says how many."""
    outstanding, number = _outstanding(lines), lines[0].number
    if request.quantity is None:
        return outstanding
    if len({(line.sku, line.location, line.source) for line in lines}) > 1:
        contents = _listed(lines, context)
        raise Refusal(context.say("action.refused.which_line", number=number, contents=contents))
    quantity = units(request, lines[0].sku, context)
    if quantity > outstanding:
        raise Refusal(
            context.say(
                "action.refused.more_than_sent",
                outstanding=outstanding,
                units=quantity,
                number=number,
                product=context.name("product", lines[0].sku),
            )
        )
    return quantity


def _outstanding(lines: list[Line]) -> float:
    return tidy(sum(line.outstanding for line in lines))


def _listed(lines: list[Line], context: ToolContext, most: int = 5) -> str:
    names = dict.fromkeys(
        context.say(
            "action.line",
            product=context.name("product", line.sku),
            location=context.name("location", line.location),
        )
        for line in lines
    )
    return context.words.join([*names][:most] + ["…"] * (len(names) > most))
