"""What needs attention today, ranked by the sales at risk."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from assistant.kit import Request, Result, Tool, ToolContext

from ..forecasts.demand import Floats
from .outlook import Outlook
from .phrases import SHELF_FILTERS, WEEK, about, days_ahead, keys_of, known, roughly, table
from .runout import days_left

_ISSUES = ("out", "runs_out", "late", "today")


class _Item(NamedTuple):
    issue: str
    sku: str
    location: str
    day: date | None
    number: str | None
    # Sales at risk over the week. None when the shelf has no sales or no price to judge by.
    units: float | None
    value: float | None


def brief(request: Request, context: ToolContext) -> Result:
    say, subject = context.say, about(request, context)
    outlook = Outlook(request, context, needs_sales=False)
    price = outlook.per_product("unit_price")
    lost = np.where(outlook.sells, outlook.after(WEEK).lost, np.nan)
    items = [*_shortages(outlook, lost, price), *_deliveries(outlook, price)]
    if not items:
        template = "brief.nothing" if outlook.has_sales else "brief.nothing_unsold"
        text = say(template, about=subject, days=WEEK)
        return Result(text=context.words.sentences(text, outlook.caveats()))

    items.sort(key=lambda item: (-(item.value or 0), -(item.units or 0)))
    # The lines of one order are one thing to chase.
    things = {(item.issue, item.number or (item.sku, item.location)) for item in items}
    counts = Counter(issue for issue, _ in things)
    parts = (say(f"brief.count.{x}", n=counts[x], days=WEEK) for x in _ISSUES if counts[x])
    shown, first = items[: request.limit], items[0]
    unpriced = int(((lost > 0) & np.isnan(price)).sum())
    value = round(np.nansum(lost * price))
    text = context.words.sentences(
        say("brief.summary", n=len(things), about=subject, parts=context.words.join(parts)),
        say(
            f"brief.first.{first.issue}",
            product=context.name("product", first.sku),
            location=context.name("location", first.location),
            date=first.day,
            number=first.number,
        ),
    )
    working = context.words.sentences(
        say("brief.at_risk", value=context.words.money(value, 0), days=WEEK) if value else "",
        say("brief.unpriced", n=unpriced) if unpriced else "",
        say("brief.top", n=len(shown)) if len(shown) < len(items) else "",
        outlook.caveats(),
    )
    columns = ("issue", "product", "location", "issue_date", "order_or_transfer")
    rows = (
        (
            say(f"brief.issue.{item.issue}"),
            *item[1:5],
            item.units and roughly(item.units),
            item.value and round(item.value),
        )
        for item in shown
    )
    at_risk = ("units_at_risk", "sales_at_risk")
    return Result(
        text=f"{text}\n{working}".strip(),
        tables=[table(context, "brief.title", columns + at_risk, rows, len(items), request.limit)],
        keys=keys_of(
            product=(item.sku for item in shown), location=(item.location for item in shown)
        ),
    )


def _shortages(outlook: Outlook, lost: Floats, price: Floats) -> Iterator[_Item]:
    days, out = days_left(outlook, WEEK), outlook.available <= 0
    for i in np.flatnonzero(out | np.isfinite(days)).tolist():
        outlook.context.deadline.check()
        issue, day = ("out", None) if out[i] else ("runs_out", outlook.day(days[i]))
        risk = known(lost[i]), known(lost[i] * price[i])
        yield _Item(issue, outlook.sku[i], outlook.location[i], day, None, *risk)


def _deliveries(outlook: Outlook, price: Floats) -> Iterator[_Item]:
    """Late lines and today's, each with the week's sales that depend on its coming."""
    today = outlook.context.today
    week = outlook.demand.over(days_ahead(Request(tool="brief"), outlook.context)).mean
    uncovered = np.maximum(week - np.maximum(outlook.available, 0), 0)
    for line, i in zip(outlook.lines, outlook.line_shelf.tolist(), strict=True):
        expected = line.dependable.expected if line.dependable else None
        if line.is_overdue(today):
            issue, day = "late", line.promised
        elif today in (line.promised, expected):
            issue, day = "today", today
        else:
            continue
        units = min(uncovered[i], line.units) if i >= 0 and outlook.sells[i] else np.nan
        risk = known(units), known(units * price[i])
        yield _Item(issue, line.sku, line.location, day, line.number, *risk)


BRIEF = Tool(
    "brief",
    "What needs attention today: stock-outs, run-outs within a week, late orders and today's "
    "arrivals, ranked by sales at risk",
    brief,
    filters=SHELF_FILTERS,
    takes=("limit",),
)
