"""Drafts a new transfer or purchase order."""

from datetime import date, timedelta
from math import ceil
from statistics import median_high

from sqlalchemy import func, select

from assistant.kit import Refusal, Request, ToolContext, days_between

from ..tables import products, suppliers, transfers
from .entries import Detail, Draft, Entry
from .orders import ORDER, TRANSFER, Line, tidy
from .requests import case_pack, named, units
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
    line = Line(
        number=TRANSFER.next_number(context.connection),
        sku=sku,
        source=source,
        location=to,
        quantity=quantity,
        placed=context.today,
        due=_due(_transit_days(source, to, context), context),
    )
    return Draft([_entry("create_transfer", line, source, -quantity)], notes)


def draft_order(request: Request, context: ToolContext) -> Draft:
    sku, location = named(request, "product", context), named(request, "location", context)
    quantity = units(request, sku, context)
    usual = context.connection.scalar(select(products.c.supplier).where(products.c.sku == sku))
    supplier = named(request, "supplier", context) if request.include.get("supplier") else usual
    lead_time = select(suppliers.c.lead_time_days).where(suppliers.c.name == supplier)

    notes = []
    if supplier is None:
        notes.append(context.say("action.note.no_supplier"))
    elif usual and supplier != usual:
        notes.append(context.say("action.note.usual", supplier=context.name("supplier", usual)))
    if (pack := case_pack(sku, context)) and tidy(quantity / pack) % 1:
        notes.append(context.say("action.note.part_case", pack=pack))
    line = Line(
        number=ORDER.next_number(context.connection),
        sku=sku,
        supplier=supplier,
        location=location,
        quantity=quantity,
        placed=context.today,
        due=_due(context.connection.scalar(lead_time), context),
    )
    return Draft([_entry("create_order", line, location, 0)], notes)


def _entry(kind: str, line: Line, location: str, change: float) -> Entry:
    return Entry(
        kind=kind,
        sku=line.sku,
        location=location,
        quantity=line.quantity,
        change=change,
        detail=Detail(new_line=line),
    )


def _transit_days(source: str, to: str, context: ToolContext) -> float | None:
    """The days usually allowed for this route, in either direction."""
    ends = (transfers.c.from_location, transfers.c.to_location)
    days = days_between(
        transfers.c.shipped, func.coalesce(transfers.c.expected, transfers.c.received)
    )
    recent = (
        select(days)
        .where(days >= 0, *(end.in_((source, to)) for end in ends))
        .order_by(transfers.c.shipped.desc())
        .limit(_RECENT_TRANSFERS)
    )
    known = context.connection.scalars(recent).all()
    return median_high(known) if known else None


def _due(days: float | None, context: ToolContext) -> date | None:
    known = days is not None and 0 <= days <= (date.max - context.today).days
    return context.today + timedelta(ceil(days or 0)) if known else None
