"""When open orders and transfers will come."""

from collections.abc import Iterator, Sequence
from datetime import date

from sqlalchemy import func, select

from assistant.kit import Expression, Period, Refusal, Report, Request, Result, Tool, ToolContext

from .open_lines import CHANNELS, ORDERED, Channel, OpenLine, count_deliveries, read_open_lines
from .phrases import SHELF_FILTERS, about, keys_of, table

_DATES = ("promised", "expected", "earliest", "latest")


def arrivals(request: Request, context: ToolContext) -> Result:
    say, subject = context.say, about(request, context)
    channels = _channels(request, context)
    lines = read_open_lines(context, channels)
    closed = list(_closed(request, context, channels, {line.number for line in lines}))
    period = request.period
    due = [line for line in lines if period is None or _is_due(line, period)]
    if due:
        text = _summary(due, period, subject, context)
    elif lines and period:
        text = say("arrivals.none_then", about=subject, period=period, n=count_deliveries(lines))
        if request.include.keys() & {"product", "order", "transfer"}:
            text = context.words.sentences(text, _summary(lines[:1], None, subject, context))
    elif closed:
        text = ""
    elif any(context.connection.scalar(select(each.number).limit(1)) for each in CHANNELS):
        text = say("arrivals.none", about=subject)
    else:
        raise Refusal(say("arrivals.no_orders"))

    columns = ("order_or_transfer", "product", "location", "quantity", *_DATES, "past_deliveries")
    rows = ((*_cells(line), line.arrival.deliveries if line.arrival else None) for line in due)
    numbers = {
        channel.name: [line.number for line in due if line.channel is channel]
        or request.include.get(channel.name, ())
        for channel in CHANNELS
    }
    return Result(
        text=context.words.sentences(text, *closed),
        tables=[table(context, "arrivals.title", columns, rows, len(due))] if due else [],
        keys=keys_of(
            **numbers,
            product=(line.sku for line in due),
            location=(line.location for line in due),
        ),
    )


def _channels(request: Request, context: ToolContext) -> dict[Channel, list[Expression]]:
    """The channels that the request can mean, each with the filters that apply to it."""
    named = [channel for channel in CHANNELS if channel.name in request.include]
    found = {}
    for channel in named or ([ORDERED] if "supplier" in request.include else CHANNELS):
        foreign = {"transfer"} if channel is ORDERED else {"order", "supplier"}
        include, exclude = (
            {name: keys for name, keys in part.items() if name not in foreign}
            for part in (request.include, request.exclude)
        )
        own = request.but(include=include, exclude=exclude)
        found[channel] = context.scope(own).filters(channel.fact)
    return found


def _is_due(line: OpenLine, period: Period) -> bool:
    days = (line.promised, line.dependable.expected if line.dependable else None)
    return any(day and period.start <= day <= period.end for day in days)


def _summary(
    lines: Sequence[OpenLine], period: Period | None, subject: str, context: ToolContext
) -> str:
    say, first = context.say, lines[0]
    if len(lines) == 1:
        return context.words.sentences(_when(first, context), _why(first, context))
    overdue = count_deliveries(line for line in lines if line.is_overdue(context.today))
    units = sum(line.units for line in lines)
    totals = {"n": count_deliveries(lines), "units": units, "about": subject}
    return context.words.sentences(
        say("arrivals.many_then", period=period, **totals)
        if period
        else say("arrivals.many", **totals),
        say("arrivals.overdue", n=overdue) if overdue else "",
        say("arrivals.first", line=_when(first, context)),
        _why(first, context),
    )


def _when(line: OpenLine, context: ToolContext) -> str:
    what = {
        "number": line.number,
        "units": line.units,
        "product": context.name("product", line.sku),
        "location": context.name("location", line.location),
    }
    if line.arrival is None:
        return context.say("arrivals.undated", **what)
    return context.say("arrivals.line", expected=line.arrival.expected, **what)


def _why(line: OpenLine, context: ToolContext) -> str:
    if (arrival := line.arrival) is None:
        return ""
    return context.say(
        f"arrivals.basis.{arrival.basis if line.promised else 'lead_time'}",
        promised=line.promised,
        range=Period(start=arrival.earliest, end=arrival.latest),
        n=arrival.deliveries,
        source=context.say(f"arrivals.source.{line.channel.name}"),
    )


def _closed(
    request: Request,
    context: ToolContext,
    channels: dict[Channel, list[Expression]],
    still_open: set[str],
) -> Iterator[str]:
    """What became of each order or transfer that was named and is no longer open."""
    for channel, filters in channels.items():
        if channel.name not in request.include:
            continue
        columns = channel.fact.rows.c
        dates = map(func.max, (channel.promised, columns.received, columns.cancelled))
        query = select(channel.number, *dates).where(*filters).group_by(channel.number)
        for number, promised, received, cancelled in context.connection.execute(query):
            if number in still_open:
                continue
            if received:
                yield context.say("arrivals.came", number=number, date=received)
            elif not cancelled:
                yield context.say("arrivals.closed", number=number)
            if cancelled:
                template = "arrivals.rest_cancelled" if received else "arrivals.cancelled"
                yield context.say(template, number=number, date=cancelled)
            if promised:
                yield context.say("arrivals.was_promised", date=promised)


def _cells(line: OpenLine) -> tuple[str | float | date | None, ...]:
    arrival = line.arrival
    dates = (arrival.expected, arrival.earliest, arrival.latest) if arrival else (None,) * 3
    return (line.number, line.sku, line.location, line.units, line.promised, *dates)


def _export(context: ToolContext, _days: int) -> Iterator[Sequence[object]]:
    return map(_cells, read_open_lines(context, dict.fromkeys(CHANNELS, ())))


ARRIVALS = Tool(
    "arrivals",
    "When open purchase orders and transfers will arrive: promised and expected dates with a range",
    arrivals,
    filters=(*SHELF_FILTERS, "order", "transfer"),
    period="future",
)
ARRIVALS_REPORT = Report("arrivals", ("order", "sku", "location", "quantity", *_DATES), _export)
