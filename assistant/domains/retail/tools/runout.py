"""What runs out, and when."""

from datetime import date

import numpy as np

from assistant.kit import Chart, Refusal, Request, Result, Tool, ToolContext

from ..forecasts.demand import Floats
from . import phrases
from .open_lines import OpenLine
from .outlook import Outlook

_CHART_DAYS = (14, 90)


def runout(request: Request, context: ToolContext) -> Result:
    end = phrases.days_ahead(request, context).end
    outlook = Outlook(request, context, needs_sales=True)
    named = "product" in request.include
    if not outlook.sells.any():
        units, subject = outlook.available.sum(), phrases.about(request, context)
        if not named:
            raise Refusal(context.say("runout.nothing_sells", about=subject))
        return Result(text=context.say("runout.not_selling", units=units, about=subject))
    if named and len(outlook) == 1:
        return _one_shelf(request, outlook, end if request.period else None)
    return _many_shelves(request, outlook, None if named and not request.period else end)


def days_left(outlook: Outlook, days: int, *, cautious: bool = False) -> Floats:
    """Days from today until each selling shelf is empty: 0 if it is now, infinite if it lasts."""
    empty = outlook.sells & (outlook.available <= 0)
    return np.where(empty, 0, outlook.after(days, cautious=cautious).runs_out)


def next_deliveries(outlook: Outlook) -> dict[int, OpenLine]:
    pairs = zip(outlook.line_shelf.tolist(), outlook.lines, strict=True)
    return {shelf: line for shelf, line in reversed(list(pairs)) if line.dependable}


def stock_chart(outlook: Outlook, days: float, runs_out: date | None = None) -> Chart:
    say = outlook.context.say
    length = int(np.clip(days + 3, *_CHART_DAYS))
    x = [outlook.day(n).isoformat() for n in range(length)]
    marks = {
        arrival.expected.isoformat(): line.number
        for line in reversed(outlook.lines)
        if (arrival := line.dependable)
    }
    if runs_out:
        marks[runs_out.isoformat()] = say("runout.mark")
    left = [phrases.roughly(state.left.sum()) for state in outlook.each_day(length)]
    return Chart(
        kind="line",
        title=say("runout.chart"),
        x=x,
        series={outlook.context.words.label("available"): [*left]},
        marks={day: note for day, note in marks.items() if day in x},
    )


def _cover(request: Request, outlook: Outlook) -> str:
    context = outlook.context
    units, demand = outlook.available.sum(), outlook.daily_demand.sum()
    subject = phrases.about(request, context)
    if units <= 0:
        return context.say("runout.out", about=subject)
    if demand <= 0:
        return context.say("runout.no_cover", units=units, about=subject)
    days = round(units / demand, 1)
    return context.say("runout.cover", days=days, units=units, rate=round(demand, 2), about=subject)


def _one_shelf(request: Request, outlook: Outlook, end: date | None) -> Result:
    context, say = outlook.context, outlook.context.say
    [days] = days_left(outlook, phrases.FURTHEST_DAYS + 1)
    out = outlook.day(days) if np.isfinite(days) else None
    [busy_days] = days_left(outlook, int(min(days, phrases.FURTHEST_DAYS)) + 1, cautious=True)
    early = outlook.day(busy_days) if np.isfinite(busy_days) else None

    def verdict(day: date) -> str:
        """Whether stock lasts through that day."""
        return "no" if out and out <= day else "tight" if early and early <= day else "yes"

    sentences = [say(f"runout.until.{verdict(end)}", date=end) if end else ""]
    sentences.append(_cover(request, outlook))
    if out is None:
        sentences.append(say("runout.never"))
    elif outlook.available[0] > 0:
        counted = sum(
            x.units for x in outlook.lines if x.dependable and x.dependable.expected <= out
        )
        sentences.append(say("runout.date_with" if counted else "runout.date", date=out, n=counted))
        sentences.append(say("runout.early", date=early) if early and early < out else "")
    if (line := next_deliveries(outlook).get(0)) and (arrival := line.dependable):
        eve = outlook.day((arrival.expected - context.today).days - 1)
        lasts = verdict(eve) if outlook.available[0] > 0 else "out"
        values = {"number": line.number, "units": line.units, "date": arrival.expected}
        sentences.append(say(f"runout.delivery.{lasts}", **values))
    elif not outlook.lines:
        sentences.append(say("runout.no_delivery"))
    dates = [day for day in (out, end, line and line.arrival and line.arrival.expected) if day]
    return Result(
        text=context.words.sentences(*sentences, outlook.caveats()),
        chart=stock_chart(outlook, (max(dates, default=context.today) - context.today).days, out),
        keys=phrases.keys_of(product=outlook.sku, location=outlook.location),
    )


def _many_shelves(request: Request, outlook: Outlook, end: date | None) -> Result:
    """Those that run out by `end`, or with no end, all of them."""
    context, say = outlook.context, outlook.context.say
    days = days_left(outlook, (end - context.today).days + 1 if end else phrases.FURTHEST_DAYS)
    order = np.lexsort((-outlook.demand.rate, days))
    short = order[np.isfinite(days[order])]
    shown = (short if end else order)[: request.limit]

    def item(shelf: int) -> str:
        name = phrases.shelf_name(context, request, outlook.sku[shelf], outlook.location[shelf])
        template = "runout.item" if outlook.available[shelf] > 0 else "runout.item_out"
        return say(template, name=name, date=outlook.day(days[shelf]))

    named = short[: request.limit]
    items = phrases.first_few(context, map(item, named), len(named))
    cover = _cover(request, outlook) if phrases.only(request, "product") else ""
    if end is None:
        sentences = [cover, say("runout.first", items=items) if items else say("runout.never")]
    else:
        template = "runout.some" if items else "runout.none"
        subject = phrases.about(request, context)
        sentences = [say(template, n=len(short), items=items, date=end, about=subject), cover]
    if unsold := int((outlook.in_store & ~outlook.sells).sum()):
        sentences.append(say("runout.unsold", n=unsold))

    deliveries = next_deliveries(outlook)
    columns = ("product", "location", "available", "days_of_cover", "runs_out", "next_delivery")
    rows = (
        (
            outlook.sku[i],
            outlook.location[i],
            outlook.available[i],
            outlook.cover(i),
            outlook.day(days[i]) if np.isfinite(days[i]) else None,
            line.arrival.expected if (line := deliveries.get(i)) and line.arrival else None,
        )
        for i in shown
    )
    table = phrases.table(context, "runout.title", columns, rows, len(shown))
    working = context.words.sentences(say("runout.working"), outlook.caveats())
    return Result(
        text=f"{context.words.sentences(*sentences)}\n{working}",
        tables=[table] if len(shown) else [],
        keys=phrases.keys_of(product=outlook.sku[shown], location=outlook.location[shown]),
    )


RUNOUT = Tool(
    "runout",
    "When a product runs out, its days of cover and whether it lasts to a date or the next "
    "delivery; with no product, what runs out in the period (default: 7 days)",
    runout,
    filters=phrases.SHELF_FILTERS,
    takes=("limit",),
    period="future",
    stands_for=("days_of_cover", "weeks_of_cover"),
)
