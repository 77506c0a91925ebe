"""The recent sales that a request covers, and the demand fitted to them."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from sqlalchemy import Date, func, literal, select

from assistant.kit import Gaps, Period, Refusal, Request, ToolContext, days_between, missing_days

from ..facts import DEMAND_DAYS, SALES
from ..forecasts.demand import HISTORY_DAYS, Demand, Floats, Indexes, fit
from ..tables import sales
from .shelves import Flags, ShelfCodes

# Sales may end this many days early for a weekend or a holiday. Later, they are plainly behind.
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


def _lags(period: Period, context: ToolContext) -> bool:
    return (context.today - period.end).days > CLOSED_DAYS + 1


@dataclass(frozen=True)
class SalesHistory:
    """One entry for each shelf and day with a sale. Days count from the period's start."""

    context: ToolContext
    period: Period
    shelf: Indexes
    day: Indexes
    units: Floats
    gaps: Gaps
    # For each entry, where its location stands among those with gaps of their own, or -1.
    gap: Indexes

    @property
    def lags(self) -> bool:
        return _lags(self.period, self.context)

    def caveat(self) -> str:
        say, note = self.context.say, ""
        if self.lags:
            note = say("outlook.sales_lag", last=self.period.end)
        elif (days := min(self.period.days, self.gaps.known_days())) < DEMAND_DAYS:
            note = say("outlook.short_history", days=days)
        return self.context.words.sentences(note, self.gaps.note(self.context))

    def summed(self) -> "SalesHistory":
        """For series that add up locations: returns aside, and unknown only where all are."""
        return replace(self, units=np.maximum(self.units, 0), gap=np.full_like(self.gap, -1))

    def demand(self, series: Indexes, count: int) -> Demand:
        """Fit `count` series. `series` says which one each entry adds to, or -1 for none."""
        order = series.argsort(kind="stable")
        ordered, days = series[order], self.period.days
        unknown, gap = self._unknown(series, count, days)
        parts = []
        for first in range(0, max(count, 1), _SERIES_AT_ONCE):
            self.context.deadline.check()
            size = min(_SERIES_AT_ONCE, count - first)
            rows = order[slice(*np.searchsorted(ordered, [first, first + size]))]
            cells = (series[rows] - first) * days + self.day[rows]
            block = np.bincount(cells, self.units[rows], size * days).astype(np.float64)
            sold = np.where(unknown[gap[first : first + size]], np.nan, block.reshape(size, days))
            parts.append(fit(sold, self.period.end))
        return Demand.joined(parts)

    def daily_demand(self, series: Indexes, count: int) -> Floats:
        """The plain mean of recent days, net of returns, that days of cover is defined by."""
        end = self.period.end if self.lags else self.context.today - timedelta(1)
        days = (end - self.period.start).days + 1
        window = self.context.domain.day_limits["demand"]
        recent = (self.day >= days - window) & (series >= 0)
        unknown, gap = self._unknown(series, count, days)
        known = np.maximum((~unknown[:, -window:]).sum(axis=1), 1)
        demand: Floats = np.bincount(series[recent], self.units[recent], count) / known[gap]
        return demand

    def _unknown(self, series: Indexes, count: int, days: int) -> tuple[Flags, Indexes]:
        """A row of missing days for each location with gaps, and last for all others.

        With it comes the row that holds for each series.
        """
        unknown = np.zeros((len(self.gaps.at) + 1, days), bool)
        for row, own in enumerate([*self.gaps.at.values(), frozenset()]):
            offsets = ((day - self.period.start).days for day in own | self.gaps.everywhere)
            unknown[row, [offset for offset in offsets if offset < days]] = True
        gap = np.full(count, -1)
        gap[series[series >= 0]] = self.gap[series >= 0]
        return unknown, gap


def read_sales(
    request: Request, context: ToolContext, codes: ShelfCodes, period: Period
) -> SalesHistory:
    day = days_between(literal(period.start, Date), sales.c.date)
    query = select(sales.c.sku, sales.c.location, day, sales.c.quantity).where(
        sales.c.date.between(period.start, period.end), *context.scope(request).filters(SALES)
    )
    shelf, (days, units) = codes.read(context, query)
    # The days since the last sale are closed days, or else missing too.
    judged = period if _lags(period, context) else period.but(end=context.today - timedelta(1))
    gaps = missing_days(SALES, context.scope(request), judged, context.connection)
    gap = codes.at(shelf, list(gaps.at))
    return SalesHistory(context, period, shelf, days.astype(np.int64), units, gaps, gap)
