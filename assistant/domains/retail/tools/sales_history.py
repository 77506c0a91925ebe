"""The recent sales that a request covers, and the demand fitted to them."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from sqlalchemy import Date, func, literal, select

from assistant.kit import Period, Refusal, Request, ToolContext, days_between

from ..facts import DEMAND_DAYS, SALES
from ..forecasts.demand import HISTORY_DAYS, Demand, Floats, Indexes, fit
from ..tables import sales
from .shelves import ShelfCodes

# A gap this short is a weekend or a holiday. A longer one is sales not yet imported.
CLOSED_DAYS = 3
STALE_DAYS = 28
_SERIES_AT_ONCE = 1000


def history_period(context: ToolContext) -> Period:
    """The days to learn from. Today is left out, since it is not over."""
    # Apart, each end is one step in an index. Together they would be a scan.
    first, last = (
        context.connection.scalar(select(end(sales.c.date)).where(sales.c.date < context.today))
        for end in (func.min, func.max)
    )
    if first is None or last is None:
        raise Refusal(context.say("outlook.no_sales"))
    if (context.today - last).days > STALE_DAYS:
        raise Refusal(context.say("outlook.old_sales", last=last))
    return Period(start=max(first, last - timedelta(HISTORY_DAYS - 1)), end=last)


@dataclass(frozen=True)
class SalesHistory:
    """One entry for each shelf and day with a sale. Days count from the period's start."""

    context: ToolContext
    period: Period
    shelf: Indexes
    day: Indexes
    units: Floats

    @property
    def lags(self) -> bool:
        return (self.context.today - self.period.end).days > CLOSED_DAYS + 1

    def caveat(self) -> str:
        if self.lags:
            return self.context.say("outlook.sales_lag", last=self.period.end)
        if self.period.days < DEMAND_DAYS:
            return self.context.say("outlook.short_history", days=self.period.days)
        return ""

    def demand(self, series: Indexes, count: int) -> Demand:
        """Fit `count` series. `series` says which one each entry adds to, or -1 for none."""
        order = series.argsort(kind="stable")
        ordered, days = series[order], self.period.days
        parts = []
        for first in range(0, max(count, 1), _SERIES_AT_ONCE):
            self.context.deadline.check()
            size = min(_SERIES_AT_ONCE, count - first)
            rows = order[slice(*np.searchsorted(ordered, [first, first + size]))]
            cells = (series[rows] - first) * days + self.day[rows]
            block = np.bincount(cells, self.units[rows], size * days).astype(np.float64)
            parts.append(fit(block.reshape(size, days), self.period.end))
        return Demand.joined(parts)

    def daily_demand(self, series: Indexes, count: int) -> Floats:
        """The plain 28-day mean, net of returns, that days of cover is defined by."""
        end = self.period.end if self.lags else self.context.today - timedelta(1)
        days = (end - self.period.start).days + 1
        recent = (self.day >= days - DEMAND_DAYS) & (series >= 0)
        return np.bincount(series[recent], self.units[recent], count) / min(days, DEMAND_DAYS)


def read_sales(
    request: Request, context: ToolContext, codes: ShelfCodes, period: Period
) -> SalesHistory:
    day = days_between(literal(period.start, Date), sales.c.date)
    query = select(sales.c.sku, sales.c.location, day, sales.c.quantity).where(
        sales.c.date.between(period.start, period.end), *context.scope(request).filters(SALES)
    )
    shelf, (days, units) = codes.read(context, query)
    return SalesHistory(context, period, shelf, days.astype(np.int64), units)
