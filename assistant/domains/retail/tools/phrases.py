"""What the tools share in reading a request and wording a reply."""

import math
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import islice

from assistant.kit import Period, Refusal, Request, ResultTable, ToolContext

SHELF_FILTERS = ("product", "category", "supplier", "location", "region", "kind")
WEEK = 7
FURTHEST_DAYS = 366
NAMED_IN_TEXT = 4
_MOST_ROWS = 10_000
_MONEY = ("order_cost", "sales_at_risk")


def about(request: Request, context: ToolContext) -> str:
    """The request's filters as a phrase that fits in a sentence, or nothing."""
    things = context.describe(request.but(roles={}))
    return context.say("outlook.about", things=things) if things else ""


def days_ahead(request: Request, context: ToolContext, default: int = WEEK) -> Period:
    """The part of the request's period that is still to come."""
    today = context.today
    period = request.period or Period(start=today, end=today + timedelta(default - 1))
    if period.end < today:
        raise Refusal(context.say("outlook.past", period=period))
    if period.end > (furthest := today + timedelta(FURTHEST_DAYS)):
        raise Refusal(context.say("outlook.too_far", date=furthest))
    return Period(start=max(period.start, today), end=period.end)


def only(request: Request, dimension: str) -> str | None:
    """The one thing of that kind that the request names, if it names just one."""
    keys = request.include.get(dimension, ())
    return keys[0] if len(keys) == 1 else None


def units_asked(request: Request, context: ToolContext, case_pack: float | None) -> float | None:
    if request.quantity is None:
        return None
    if request.quantity <= 0:
        raise Refusal(context.say("outlook.not_positive"))
    if request.unit != "case":
        return request.quantity
    if not case_pack:
        raise Refusal(context.say("outlook.no_case_pack"))
    return request.quantity * case_pack


def roughly(units: float) -> float:
    """An estimate, without digits that it cannot support."""
    return round(float(units), 0 if abs(units) >= 10 else 1)


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def first_few(context: ToolContext, items: Iterable[str], total: int) -> str:
    shown = context.words.join(islice(items, NAMED_IN_TEXT))
    more = total - NAMED_IN_TEXT
    return context.say("outlook.and_more", items=shown, n=more) if more > 0 else shown


def shelf_name(context: ToolContext, request: Request, sku: str, location: str) -> str:
    """A product at a location, without the half that the request has already named."""
    product, place = context.name("product", sku), context.name("location", location)
    if only(request, "location"):
        return product
    if only(request, "product"):
        return place
    return context.say("outlook.shelf", product=product, location=place)


def table(
    context: ToolContext,
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    total: int,
    most: int | None = None,
) -> ResultTable:
    """Keys in a column that is called after a dimension are shown as names."""
    named = {"from": "location", "to": "location"} | {name: name for name in SHELF_FILTERS}
    cells = (
        [
            context.name(named[column], value)
            if column in named and isinstance(value, str)
            else value
            for column, value in zip(columns, row, strict=True)
        ]
        for row in islice(rows, most or _MOST_ROWS)
    )
    made = context.words.table(context.say(title), columns, cells, _MONEY)
    return made.model_copy(update={"total_rows": total})


def keys_of(**columns: Iterable[str | None]) -> dict[str, list[str]]:
    found = {name: [*filter(None, dict.fromkeys(keys))] for name, keys in columns.items()}
    return {name: keys for name, keys in found.items() if keys}
