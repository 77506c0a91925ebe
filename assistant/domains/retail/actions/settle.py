"""Drafts the receipt or the cancellation of what is still to come on an order or a transfer."""

from assistant.kit import Refusal, Request, ToolContext

from .entries import Detail, Draft, Entry
from .open_lines import check_one_shelf, open_lines
from .orders import Line, OrderType, tidy
from .requests import units
from .shelves import check_stock_is_known


def draft_receipt(request: Request, context: ToolContext) -> Draft:
    """Who says that goods have come seldom knows how they were sent, so both kinds are searched."""
    lines = open_lines(request, context)
    check_stock_is_known(context)
    left = _part(lines, request, context)
    entries = []
    # The same product may stand on several lines. The one that was due first is filled first.
    for line in lines:
        if not (quantity := min(left, line.outstanding)):
            break
        left = tidy(left - quantity)
        in_all = line.quantity if quantity == line.outstanding else tidy(line.arrived + quantity)
        received = line.but(received=context.today, received_quantity=in_all)
        entries.append(
            Entry(
                kind=f"receive_{line.order_type.name}",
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
    lines = open_lines(request, context, [order_type])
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


def _part(lines: list[Line], request: Request, context: ToolContext) -> float:
    """The units that the request is about: all that are outstanding, unless it says how many."""
    outstanding, number = _outstanding(lines), lines[0].number
    if request.quantity is None:
        return outstanding
    check_one_shelf(lines, request, context)
    if request.adds and request.quantity < 0:
        short = units(request.but(quantity=-request.quantity), lines[0].sku, context)
        request = request.but(quantity=outstanding - short, unit=None)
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
