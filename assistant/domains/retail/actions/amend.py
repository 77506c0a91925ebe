"""Drafts a change to an open order's quantity, lines or promised date, under its own number."""

from datetime import date, timedelta

from assistant.kit import Refusal, Request, ToolContext

from .entries import AMEND, Detail, Draft, Entry
from .open_lines import check_one_shelf, open_lines
from .orders import ORDER, Line, tidy
from .requests import named, order_notes, units

_MOST_DAYS = 3650


def draft_amendment(request: Request, context: ToolContext) -> Draft:
    if request.quantity is None and request.period is None:
        raise Refusal(context.say("action.refused.amend_what"))
    resizes = request.quantity is not None and request.unit != "day"
    if resizes and (added := _added_line(request, context)):
        return Draft([_entry(None, added)], order_notes(added, context))
    lines = open_lines(request, context, [ORDER])
    changed = [line.but(due=_due(line, request, context)) for line in lines]
    if resizes:
        check_one_shelf(lines, request, context)
        changed[-1] = _resized(changed, request, context)
    entries = [_entry(old, new) for old, new in zip(lines, changed, strict=True) if old != new]
    if not entries:
        raise Refusal(context.say("action.refused.same", number=lines[0].number))
    return Draft(entries, order_notes(changed[-1], context) if resizes else ())


def _added_line(request: Request, context: ToolContext) -> Line | None:
    """A line for a product that the order does not have open at that location."""
    if not {"order", "product"} <= request.include.keys():
        return None
    number, sku = named(request, "order", context), named(request, "product", context)
    place = named(request, "location", context) if "location" in request.include else None
    its_own = ORDER.lines(context.connection, number, ORDER.table.c.sku == sku)
    if any(line.outstanding and place in (None, line.location) for line in its_own):
        return None
    # A new line is due with the last of the others. A closed order is refused here.
    others = open_lines(Request(tool=request.tool, include={"order": (number,)}), context)
    if place is None and len({line.location for line in others}) > 1:
        raise Refusal(context.say("action.refused.which_place", number=number))
    last = others[-1]
    return Line(
        number=number,
        sku=sku,
        supplier=last.supplier,
        location=place or last.location,
        quantity=units(request, sku, context),
        placed=last.placed,
        due=_due(last, request, context),
    )


def _resized(lines: list[Line], request: Request, context: ToolContext) -> Line:
    """The quantity is that of all these lines together, and the last one makes it up."""
    line, given = lines[-1], request.quantity or 0
    if request.adds:
        amount = units(request.but(quantity=abs(given)), line.sku, context)
        quantity = tidy(line.quantity + (amount if given > 0 else -amount))
    else:
        others = sum(each.quantity for each in lines[:-1])
        quantity = tidy(units(request, line.sku, context, may_be_zero=True) - others)
    if quantity < line.arrived:
        least = sum(each.quantity for each in lines[:-1]) + line.arrived
        raise Refusal(context.say("action.refused.too_few", number=line.number, least=least))
    return line.but(quantity=quantity) if quantity else line.but(cancelled=context.today)


def _due(line: Line, request: Request, context: ToolContext) -> date | None:
    if request.unit == "day":
        days = request.quantity or 0
        if line.due is None or abs(days) > _MOST_DAYS or not request.adds:
            raise Refusal(context.say("action.refused.one_day"))
        due = line.due + timedelta(round(days))
    elif period := request.period:
        # "From the 5th to the 9th" starts on the old date, and "by the 9th" today.
        if period.days > 1 and period.start not in (line.due, context.today):
            raise Refusal(context.say("action.refused.one_day"))
        due = period.end
    else:
        return line.due
    if due < context.today:
        raise Refusal(context.say("action.refused.past", date=due))
    return due


def _entry(old: Line | None, new: Line) -> Entry:
    return Entry(
        kind=AMEND,
        sku=new.sku,
        location=new.location,
        quantity=0 if new.cancelled else new.quantity,
        change=0,
        detail=Detail(old_line=old, new_line=new),
    )
