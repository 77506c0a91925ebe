"""Drafts a new transfer or purchase order."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import ceil
from statistics import median_high
from typing import Any

from sqlalchemy import func, select

from assistant.kit import Refusal, Request, ToolContext, days_between

from ..tables import suppliers, transfers
from .entries import Detail, Draft, Entry
from .orders import Line, new_serials, tidy
from .requests import named, order_notes, product_row, units
from .shelves import check_available, check_stock_is_known, read_shelf

_RECENT_TRANSFERS = 25


def draft_transfer(request: Request, context: ToolContext) -> Draft:
    sku = named(request, "product", context)
    source, to = (named(request, "location", context, role) for role in ("from", "to"))
    if source == to:
        location = context.name("location", to)
        raise Refusal(context.say("action.refused.same_place", location=location))
    quantity = units(request, sku, context)
    check_stock_is_known(context)
    shelf = read_shelf(context.connection, sku, source)
    check_available(shelf, quantity, context)

    notes = []
    if shelf.reorder_point is not None and tidy(shelf.available - quantity) <= shelf.reorder_point:
        location = context.name("location", source)
        notes.append(context.say("action.note.low", location=location, point=shelf.reorder_point))
    line = Line(number="", sku=sku, source=source, location=to, quantity=quantity)
    return Draft([_entry("create_transfer", line, source, -quantity)], notes)


def draft_order(request: Request, context: ToolContext) -> Draft:
    sku, location = named(request, "product", context), named(request, "location", context)
    quantity, supplier = units(request, sku, context), product_row(sku, context).supplier
    if request.include.get("supplier"):
        supplier = named(request, "supplier", context)
    line = Line(number="", sku=sku, supplier=supplier, location=location, quantity=quantity)
    return Draft([_entry("create_order", line, location, 0)], order_notes(line, context))


def numbered(entries: Sequence[Entry], context: ToolContext) -> list[Entry]:
    """With the new lines placed: one order for each supplier, and one transfer for each route."""
    numbers, found = new_serials(context.connection), []
    opened: dict[tuple[str | None, ...], dict[str, Any]] = {}
    last: dict[str, int] = {}
    for entry in entries:
        line = entry.detail.new_line
        if line and not entry.detail.old_line:
            if not line.number:
                party = (line.source, line.location) if line.source else (line.supplier,)
                if party not in opened:
                    number = f"{line.order_type.prefix}{next(numbers)}"
                    due = _due(_days_to_come(line, context), context)
                    opened[party] = {"number": number, "placed": context.today, "due": due}
                line = line.but(**opened[party])
            if line.number not in last:
                stored = line.order_type.lines(context.connection, line.number)
                last[line.number] = stored[-1].line if stored else 0
            last[line.number] += 1
            entry = entry.but(detail=Detail(new_line=line.but(line=last[line.number])))
        found.append(entry)
    return found


def _entry(kind: str, line: Line, location: str, change: float) -> Entry:
    return Entry(
        kind=kind,
        sku=line.sku,
        location=location,
        quantity=line.quantity,
        change=change,
        detail=Detail(new_line=line),
    )


def _days_to_come(line: Line, context: ToolContext) -> float | None:
    """The supplier's lead time, or the days usually allowed for the route, in either direction."""
    if line.source is None:
        lead_time = select(suppliers.c.lead_time_days).where(suppliers.c.name == line.supplier)
        return context.connection.execute(lead_time).scalar()
    ends = (transfers.c.from_location, transfers.c.to_location)
    days = days_between(
        transfers.c.shipped, func.coalesce(transfers.c.expected, transfers.c.received)
    )
    recent = (
        select(days)
        .where(days >= 0, *(end.in_((line.source, line.location)) for end in ends))
        .order_by(transfers.c.shipped.desc())
        .limit(_RECENT_TRANSFERS)
    )
    known = context.connection.scalars(recent).all()
    return median_high(known) if known else None


def _due(days: float | None, context: ToolContext) -> date | None:
    known = days is not None and 0 <= days <= (date.max - context.today).days
    return context.today + timedelta(ceil(days or 0)) if known else None
