"""Order lines and transfers that are still to come, each with its expected arrival."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property, partial
from statistics import median_low

from sqlalchemy import select

from assistant.kit import Expression, Fact, ToolContext

from ..facts import ORDERS, TRANSFERS, outstanding
from ..forecasts.arrivals import FEWEST_DELIVERIES, RECENT_DELIVERIES, Arrival, TrackRecord
from ..tables import purchase_orders as orders
from ..tables import suppliers, transfers

# A longer lead time is a slip, such as a date in that column.
_MOST_LEAD_DAYS = 3650

# A supplier's name, or the two ends of a route.
Source = tuple[str | None, ...]


@dataclass(frozen=True, eq=False)
class Channel:
    """Orders and transfers differ only in what their columns are called."""

    name: str
    fact: Fact
    source: tuple[Expression, ...]
    sent: Expression
    promised: Expression
    to_come: Expression

    @property
    def number(self) -> Expression:
        return self.fact.dimensions[self.name]


ORDERED = Channel(
    "order", ORDERS, (orders.c.supplier,), orders.c.ordered, orders.c.promised, outstanding(orders)
)
TRANSFERRED = Channel(
    "transfer",
    TRANSFERS,
    (transfers.c.from_location, transfers.c.to_location),
    transfers.c.shipped,
    transfers.c.expected,
    outstanding(transfers),
)
CHANNELS = (ORDERED, TRANSFERRED)


@dataclass(frozen=True, slots=True)
class OpenLine:
    channel: Channel
    number: str
    sku: str
    location: str
    units: float
    promised: date | None
    source: Source
    # None when there is neither a promised date nor a lead time to count from.
    arrival: Arrival | None

    def is_overdue(self, today: date) -> bool:
        return self.promised is not None and self.promised < today

    @property
    def dependable(self) -> Arrival | None:
        """The arrival, unless it is too much of a guess to plan on."""
        return self.arrival if self.arrival and self.arrival.basis != "stalled" else None


@dataclass(frozen=True)
class PastDeliveries:
    """One source's latest deliveries, as days after the promise and days after sending."""

    delays: Sequence[int]
    durations: Sequence[int]
    stated_days: float | None

    @cached_property
    def lead_days(self) -> float | None:
        enough = len(self.durations) >= FEWEST_DELIVERIES
        return median_low(self.durations) if enough else self.stated_days

    @cached_property
    def _against_promise(self) -> TrackRecord:
        return TrackRecord(self.delays)

    @cached_property
    def _against_lead_time(self) -> TrackRecord:
        return TrackRecord(days - math.ceil(self.lead_days or 0) for days in self.durations)

    def predict(self, sent: date | None, promised: date | None, today: date) -> Arrival | None:
        if promised:
            return self._against_promise.predict(promised, today)
        if sent and self.lead_days is not None:
            due = sent + timedelta(math.ceil(self.lead_days))
            return self._against_lead_time.predict(due, today)
        return None


def past_deliveries(context: ToolContext, channel: Channel, source: Source) -> PastDeliveries:
    if None in source:
        return PastDeliveries((), (), None)
    received = channel.fact.rows.c.received
    # The lines of an order that came together are one delivery, and one piece of evidence.
    rows = context.connection.execute(
        select(received, channel.number, channel.sent, channel.promised)
        .distinct()
        .where(received <= context.today)
        .where(*(column == key for column, key in zip(channel.source, source, strict=True)))
        .order_by(received.desc(), channel.number.desc())
        .limit(RECENT_DELIVERIES)
    ).all()
    stated = select(suppliers.c.lead_time_days).where(
        suppliers.c.name == source[0], suppliers.c.lead_time_days.between(0, _MOST_LEAD_DAYS)
    )
    return PastDeliveries(
        [(came - promised).days for came, _, _, promised in rows if promised],
        [(came - sent).days for came, _, sent, _ in rows if sent and sent <= came],
        context.connection.scalar(stated) if channel is ORDERED else None,
    )


def read_open_lines(
    context: ToolContext, filters: Mapping[Channel, Iterable[Expression]]
) -> list[OpenLine]:
    """The lines of these channels, each under its own filters, with the soonest first."""
    lines = (line for channel in filters for line in _read(context, channel, filters[channel]))
    return sorted(lines, key=_soonest)


def _read(context: ToolContext, channel: Channel, only: Iterable[Expression]) -> Iterator[OpenLine]:
    past = cache(partial(past_deliveries, context, channel))

    @cache
    def predict(source: Source, sent: date | None, promised: date | None) -> Arrival | None:
        return past(source).predict(sent, promised, context.today)

    shelf = (channel.fact.dimensions[name] for name in ("product", "location"))
    query = select(
        channel.number, *shelf, channel.to_come, channel.sent, channel.promised, *channel.source
    ).where(channel.to_come > 0, *only)
    rows = context.connection.execute(query).all()
    for number, sku, location, units, sent, promised, *keys in rows:
        context.deadline.check()
        source = tuple(keys)
        arrival = predict(source, sent, promised)
        yield OpenLine(channel, number, sku, location, units, promised, source, arrival)


def count_deliveries(lines: Iterable[OpenLine]) -> int:
    """An order or a transfer is one delivery, however many lines it has."""
    return len({(line.channel, line.number) for line in lines})


def _soonest(line: OpenLine) -> tuple[bool, date, str, str]:
    expected = line.arrival.expected if line.arrival else date.max
    return line.dependable is None, expected, line.number, line.sku
