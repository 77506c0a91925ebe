"""How many units will sell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from sqlalchemy import func, select

from assistant.kit import (
    Chart,
    InvalidPlan,
    Period,
    Refusal,
    Report,
    Request,
    Result,
    Tool,
    ToolContext,
    missing_days,
)

from ..facts import SALES
from ..forecasts.demand import Demand, Estimate, Floats, Indexes
from ..tables import sales
from .assumptions import Assumed
from .phrases import SHELF_FILTERS, about, days_ahead, first_few, keys_of, roughly, table
from .sales_history import SalesHistory, history_period, read_sales
from .shelves import Keys, ShelfCodes

FEW_SELLING_DAYS = 7
LONG_HORIZON_DAYS = 35
# Last year's sales are given when they are this many times the forecast, or as far under it.
VERY_DIFFERENT = 1.5
_CHART_DAYS = 28


@dataclass(frozen=True)
class _Fitted:
    """The shelves that have sold lately, and for each entry of the history, which one it is."""

    history: SalesHistory
    series: Indexes
    keys: dict[str, Keys]
    demand: Demand
    # What a supposed change in demand multiplies the figures by.
    factor: float

    def totals(self, group: Indexes, count: int, period: Period) -> tuple[Floats, Floats, Floats]:
        """Units, low and high for each group of shelves."""
        each = self.demand.over(period)
        mean, apart = (np.bincount(group, part, count) for part in (each.mean, each.variance))
        # Shelves rise and fall together, which shows only in the history of their sum.
        together = self.history.summed().demand(group[self.series], count).variance(period.days)
        variance = np.maximum(apart, together) * self.factor**2
        return _with_range(Estimate(mean.astype(np.float64) * self.factor, variance))


def forecast(request: Request, context: ToolContext) -> Result:
    say, subject = context.say, about(request, context)
    period = days_ahead(request, context)
    fitted = _fit(request, context)
    history, shelves = fitted.history, len(fitted.demand.rate)
    if not fitted.demand.rate.any():
        ever = select(sales.c.sku).where(*context.scope(request).filters(SALES)).limit(1)
        if context.connection.scalar(ever) is None:
            raise Refusal(say("forecast.never_sold", about=subject))
        text = say("forecast.not_selling", about=subject, history=history.period)
        return Result(text=context.words.sentences(text, history.gaps.note(context)))

    [units], [low], [high] = fitted.totals(np.zeros(shelves, np.int64), 1, period)
    total = say(
        "forecast.total", units=roughly(units), low=low, high=high, about=subject, period=period
    )
    selling_days = len(np.unique(history.day[history.units > 0]))
    usual = [each / fitted.factor for each in (units, low, high)]
    notes = context.words.sentences(
        say("assume.baseline", units=roughly(usual[0])) if request.arguments else "",
        _year_before(request, context, period, *usual),
        say("forecast.rest") if request.period and request.period.start < period.start else "",
        say("forecast.working", rate=roughly(fitted.demand.rate.sum()), history=history.period),
        say("forecast.thin", n=selling_days) if selling_days < FEW_SELLING_DAYS else "",
        say("forecast.far") if (period.end - context.today).days > LONG_HORIZON_DAYS else "",
        history.caveat(),
    )
    if groups := _grouping(request, context):
        return _by_group(request, context, fitted, groups, period, f"{total}\n{notes}")
    return Result(text=f"{total}\n{notes}", chart=_chart(fitted, period, context))


def _fit(request: Request, context: ToolContext) -> _Fitted:
    codes = ShelfCodes()
    history = read_sales(request, context, codes, history_period(context))
    shelves, series = np.unique(history.shelf, return_inverse=True)
    keys = dict(zip(("product", "location"), codes.decode(shelves), strict=True))
    factor = Assumed(**request.arguments).factor
    return _Fitted(history, series, keys, history.demand(series, len(shelves)), factor)


def _year_before(
    request: Request, context: ToolContext, period: Period, units: float, low: float, high: float
) -> str:
    """What the same dates sold, if that is known and far outside the forecast's range."""
    start, end = (
        day.replace(day.year - 1, day=28 if (day.month, day.day) == (2, 29) else day.day)
        for day in (period.start, period.end)
    )
    scope, then, read = (
        context.scope(request),
        Period(start=start, end=end),
        context.connection.scalar,
    )
    own = scope.filters(SALES)
    # What was not yet on sale, or not imported, did not sell badly.
    earlier = select(sales.c.sku).where(sales.c.date <= start, *own).limit(1)
    if end >= context.today or read(earlier) is None:
        return ""
    sold = (
        read(select(func.sum(sales.c.quantity)).where(sales.c.date.between(start, end), *own)) or 0
    )
    if min(low, units / VERY_DIFFERENT) <= sold <= max(high, units * VERY_DIFFERENT):
        return ""
    gaps = missing_days(SALES, scope, then, context.connection)
    if sold < units and (gaps.everywhere or gaps.at):
        return ""
    return context.words.sentences(
        context.say("forecast.last_year", units=sold, period=then), gaps.note(context)
    )


def _grouping(request: Request, context: ToolContext) -> tuple[str, ...]:
    root = context.scope(request).root
    known = [name for name in context.domain.dimension if root(name) in SALES.dimensions]
    if unknown := set(request.group_by) - set(known):
        raise InvalidPlan(f"forecast groups by {', '.join(known)}, not {min(unknown)}")
    several = tuple(name for name, keys in request.include.items() if len(keys) > 1)
    return request.group_by or several or (("product",) if request.order or request.limit else ())


def _by_group(
    request: Request,
    context: ToolContext,
    fitted: _Fitted,
    groups: tuple[str, ...],
    period: Period,
    overall: str,
) -> Result:
    numbers: dict[tuple[str | None, ...], int] = {}
    of_shelf = zip(*(_keys(fitted, name, context) for name in groups), strict=True)
    group = np.fromiter((numbers.setdefault(key, len(numbers)) for key in of_shelf), np.int64)
    keys, (units, low, high) = list(numbers), fitted.totals(group, len(numbers), period)
    order = np.argsort(units if request.order == "least" else -units, kind="stable")
    order = order[: request.limit]

    def name(row: int) -> str:
        pairs = zip(groups, keys[row], strict=True)
        unset = context.say("forecast.unset")
        return " / ".join(context.name(kind, key) if key else unset for kind, key in pairs)

    items = (context.say("forecast.item", name=name(i), units=roughly(units[i])) for i in order)
    ranking = context.say(
        f"forecast.{request.order or 'most'}", items=first_few(context, items, len(order))
    )
    rows = ((*keys[i], roughly(units[i]), low[i], high[i]) for i in order)
    columns = (*groups, "forecast_units", "range_low", "range_high")
    ranked = request.order or request.limit
    return Result(
        text=f"{ranking}\n{overall}" if ranked else f"{overall}\n{ranking}",
        tables=[table(context, "forecast.title", columns, rows, len(order))],
        keys=keys_of(**{kind: [keys[i][n] for i in order] for n, kind in enumerate(groups)}),
    )


def _keys(fitted: _Fitted, name: str, context: ToolContext) -> Sequence[str | None]:
    """Each shelf's key in that dimension."""
    dimension = context.domain.dimension[name]
    if dimension.via is None:
        return list(fitted.keys[name])
    pairs = select(context.domain.dimension[dimension.via].key, dimension.held_in)
    owner = {row[0]: row[1] for row in context.connection.execute(pairs)}
    return [owner.get(key) for key in fitted.keys[dimension.via]]


def _with_range(estimate: Estimate) -> tuple[Floats, Floats, Floats]:
    low, high = estimate.bounds()
    mean = estimate.mean
    return mean, np.minimum(low.round(), np.floor(mean)), np.maximum(high.round(), np.ceil(mean))


def _chart(fitted: _Fitted, period: Period, context: ToolContext) -> Chart:
    history = fitted.history
    sold = np.bincount(history.day, history.units, history.period.days)[-_CHART_DAYS:]
    past = [history.period.end - timedelta(n) for n in reversed(range(len(sold)))]
    missing = history.gaps.everywhere
    known = [None if day in missing else n for day, n in zip(past, sold.tolist(), strict=True)]
    ahead = [period.start + timedelta(n) for n in range(period.days)]
    week = fitted.demand.weekdays.sum(axis=0) * fitted.factor
    label = context.words.label
    return Chart(
        kind="line",
        title=context.say("forecast.chart"),
        x=[day.isoformat() for day in past + ahead],
        series={
            label("units"): [*known, *[None] * len(ahead)],
            label("forecast_units"): [
                *[None] * len(past),
                *(roughly(week[day.weekday()]) for day in ahead),
            ],
        },
    )


def _export(context: ToolContext, days: int) -> Iterator[Sequence[object]]:
    request = Request(tool="forecast")
    fitted = _fit(request, context)
    figures = _with_range(fitted.demand.over(days_ahead(request, context, days)))
    columns = (*fitted.keys.values(), *(column.round(2).tolist() for column in figures))
    return iter(sorted(zip(*columns, strict=True)))


FORECAST = Tool(
    "forecast",
    "Units expected to sell in a future period (default: the next 7 days), with an 80% range",
    forecast,
    filters=SHELF_FILTERS,
    takes=("group_by", "order", "limit"),
    period="future",
)
FORECAST_REPORT = Report("forecast", ("sku", "location", "units", "low", "high"), _export)
