"""Stock, demand and open lines for the shelves that a request covers, as parallel arrays."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, cached_property
from statistics import stdev
from typing import Any

import numpy as np
from sqlalchemy import Row, func, select

from assistant.kit import Expression, Gaps, Period, Refusal, Request, ToolContext, age_note

from ..facts import SALES, STOCK, available, unlisted
from ..forecasts.arrivals import FEWEST_DELIVERIES
from ..forecasts.demand import Floats, Indexes
from ..forecasts.projection import Deliveries, Projection, project
from ..forecasts.replenishment import reorder_point
from ..tables import locations, products, sales, stock
from .assumptions import Assumed
from .open_lines import CHANNELS, ORDERED, Channel, OpenLine, past_deliveries, read_open_lines
from .phrases import about
from .sales_history import SalesHistory, history_period, read_sales
from .shelves import Flags, ShelfCodes, positions

ASSUMED_LEAD_DAYS = 7


class Outlook:
    """Index `i` means the same shelf in every array. NaN means not known."""

    def __init__(self, request: Request, context: ToolContext, *, needs_sales: bool) -> None:
        self.context, self.assumed = context, Assumed(**request.arguments)
        self._request = request.but(roles={})
        self._filters = context.scope(self._request).filters(STOCK)
        self._codes = ShelfCodes()
        query = select(stock.c.sku, stock.c.location, available, stock.c.reorder_point)
        self._shelves, (self.available, self.set_point) = self._codes.read(
            context, query.where(*self._filters).order_by(stock.c.sku, stock.c.location)
        )
        if not len(self):
            any_stock = context.connection.scalar(select(stock.c.sku).limit(1))
            reason = "outlook.not_stocked" if any_stock else "outlook.no_stock"
            raise Refusal(context.say(reason, about=about(request, context)))
        self.sku, self.location = self._codes.decode(self._shelves)

        history, self._sales_caveat = self._read_sales(needs_sales)
        series = positions(history.shelf, self._shelves)
        self._usual_demand = history.demand(series, len(self))
        self.demand = self._usual_demand.scaled(self.assumed.factor)
        self.daily_demand = history.daily_demand(series, len(self)) * self.assumed.factor
        self.has_sales, self._history_period = bool(len(history.shelf)), history.period
        self.sells: Flags = self.demand.rate > 0

        self.lines = read_open_lines(context, {each: self._line_filters(each) for each in CHANNELS})
        if self.assumed.delay_days:
            self.lines = [_delayed(x, self.assumed.delay_days, context.today) for x in self.lines]
        skus, places = [x.sku for x in self.lines], [x.location for x in self.lines]
        # -1 for a line on its way to a shelf that has no stock row.
        self.line_shelf = positions(self._codes.encode(skus, places), self._shelves)
        units, stocked = np.array([x.units for x in self.lines], float), self.line_shelf >= 0
        self._unlisted = self._read_unlisted()
        self.incoming = self._unlisted + np.bincount(
            self.line_shelf[stocked], units[stocked], len(self)
        )

    def __len__(self) -> int:
        return len(self._shelves)

    @cached_property
    def products(self) -> dict[str, Row[Any]]:
        columns = products.c[
            "sku", "supplier", "case_pack", "unit_cost", "unit_price", "discontinued"
        ]
        stocked = products.c.sku.in_(select(stock.c.sku).where(*self._filters))
        rows = self.context.connection.execute(select(*columns).where(stocked))
        return {row.sku: row for row in rows}

    @cached_property
    def locations(self) -> dict[str, Row[Any]]:
        return {row.code: row for row in self.context.connection.execute(select(locations))}

    @cached_property
    def in_store(self) -> Flags:
        stores = {code for code, row in self.locations.items() if row.kind == "store"}
        return np.fromiter((code in stores for code in self.location), bool)

    @cached_property
    def sales_tell(self) -> Flags:
        """Whether sales show what leaves a shelf: it sells, or its store has sales on record."""
        period, selling = self._history_period, set(self.location[self.sells])
        recent = select(sales.c.sku).where(sales.c.date.between(period.start, period.end)).limit(1)
        for code in set(self.location[self.in_store]) - selling:
            if self.context.connection.scalar(recent.where(sales.c.location == code)):
                selling.add(code)
        at_seller = np.fromiter((code in selling for code in self.location), bool)
        tell: Flags = self.sells | (self.in_store & at_seller)
        return tell

    def per_product(self, column: str) -> Floats:
        values = {sku: getattr(row, column) for sku, row in self.products.items()}
        known = {sku: float(value) for sku, value in values.items() if value is not None}
        return np.fromiter((known.get(sku, np.nan) for sku in self.sku), np.float64)

    @cached_property
    def lead_time(self) -> tuple[Floats, Floats]:
        """Days from order to delivery, and their standard deviation."""
        (days, spread), assumed = self._usual_lead_time, self.assumed
        days = days if assumed.lead_days is None else np.full_like(days, assumed.lead_days)
        return np.maximum(days + assumed.delay_days, 0), spread

    @cached_property
    def _usual_lead_time(self) -> tuple[Floats, Floats]:
        @cache
        def of(supplier: str | None) -> tuple[float, float]:
            past = past_deliveries(self.context, ORDERED, (supplier,))
            spread = stdev(past.durations) if len(past.durations) >= FEWEST_DELIVERIES else 0
            return ASSUMED_LEAD_DAYS if past.lead_days is None else past.lead_days, spread

        by_sku = {sku: of(row.supplier) for sku, row in self.products.items()}
        days, spread = np.array([by_sku.get(sku) or of(None) for sku in self.sku], np.float64).T
        return days, spread

    @cached_property
    def computed_point(self) -> Floats:
        return reorder_point(self.demand, *self.lead_time)

    @property
    def moves_points(self) -> bool:
        """Whether an assumption changes how much leaves a shelf before a delivery can come."""
        return self.assumed.but(cover_days=None, budget=None) != Assumed()

    @cached_property
    def point(self) -> Floats:
        """The reorder point that was imported, or else one computed if the shelf still sells."""
        computed = np.isnan(self.set_point) & (self.daily_demand > 0)
        point: Floats = self.set_point.copy()
        if self.moves_points:
            # A point that was set moves as the computed one does, or with no sales, in proportion.
            days, spread = self._usual_lead_time
            shift = self.computed_point - reorder_point(self._usual_demand, days, spread)
            scale = self.assumed.factor * np.maximum(self.lead_time[0], 1) / np.maximum(days, 1)
            point = np.where(self.sells, np.maximum(point + shift, 0), np.round(point * scale))
        if computed.any():
            point[computed] = self.computed_point[computed]
        return point

    def cover(self, shelf: int, change: float = 0) -> float | None:
        units, demand = float(self.available[shelf] + change), float(self.daily_demand[shelf])
        return round(max(units, 0) / demand, 1) if demand > 0 else None

    def day(self, days_from_today: float) -> date:
        return self.context.today + timedelta(int(days_from_today))

    def each_day(self, days: int, *, cautious: bool = False) -> Iterator[Projection]:
        """Cautious takes the bad end of both ranges: high sales and late deliveries."""
        today, weekdays = self.context.today, self.demand.weekdays
        if cautious:
            estimate = self.demand.over(Period(start=today, end=self.day(days - 1)))
            busy = estimate.bounds()[1] / np.where(estimate.mean > 0, estimate.mean, np.inf)
            weekdays = weekdays * np.maximum(busy, 1)[:, None]
        for state in project(self.available, weekdays, self._deliveries(cautious), today, days):
            self.context.deadline.check()
            yield state

    def after(self, days: int, *, cautious: bool = False) -> Projection:
        return deque(self.each_day(days, cautious=cautious), maxlen=1)[0]

    def caveats(self, *, projected: bool = True) -> str:
        """What a reader must know before trusting the figures."""
        context, notes = self.context, [self._sales_caveat]
        oldest = context.connection.scalar(select(func.min(stock.c.as_of)).where(*self._filters))
        notes.append(age_note(STOCK, oldest, context))
        if projected and (unsure := sum(line.dependable is None for line in self.lines)):
            notes.append(context.say("outlook.left_out", n=unsure))
        if projected and self._unlisted.any():
            notes.append(context.say("outlook.undated", units=float(self._unlisted.sum())))
        return context.words.sentences(*notes)

    def _read_unlisted(self) -> Floats:
        query = unlisted.where(*self._filters)
        shelves, (_, units) = self._codes.read(self.context, query)
        return np.bincount(positions(shelves, self._shelves), units, len(self)).astype(np.float64)

    def _deliveries(self, cautious: bool) -> Deliveries:
        today = self.context.today
        due = [
            (shelf, ((arrival.latest if cautious else arrival.expected) - today).days, line.units)
            for line, shelf in zip(self.lines, self.line_shelf, strict=True)
            if shelf >= 0 and (arrival := line.dependable)
        ]
        shelves, days, units = np.array(due, np.float64).reshape(-1, 3).T
        return Deliveries(shelves.astype(np.int64), days.astype(np.int64), units)

    def _read_sales(self, needed: bool) -> tuple[SalesHistory, str]:
        try:
            period = history_period(self.context)
        except Refusal as reason:
            if needed:
                raise
            nothing: Indexes = np.empty(0, np.int64)
            yesterday = self.context.scope(self._request).last_days(1)
            units, gaps = np.empty(0), Gaps(SALES, yesterday)
            history = SalesHistory(self.context, yesterday, nothing, nothing, units, gaps, nothing)
            return history, str(reason)
        history = read_sales(self._request, self.context, self._codes, period)
        return history, history.caveat()

    def _line_filters(self, channel: Channel) -> list[Expression]:
        # A supplier here means its products, whoever a given order was placed with.
        shelf = {name: channel.fact.dimensions[name] for name in STOCK.dimensions}
        return self.context.scope(self._request).filters(replace(channel.fact, dimensions=shelf))


def _delayed(line: OpenLine, days: float, today: date) -> OpenLine:
    if not (arrival := line.arrival):
        return line
    dates: dict[str, Any] = {
        name: max(getattr(arrival, name) + timedelta(round(days)), today)
        for name in ("earliest", "expected", "latest")
    }
    return replace(line, arrival=replace(arrival, **dates))
