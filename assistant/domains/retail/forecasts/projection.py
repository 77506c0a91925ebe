"""Stock day by day: what is available, plus what arrives, minus what sells."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from .demand import Floats, Indexes

_DUST = 1e-6


@dataclass(frozen=True)
class Deliveries:
    """For each delivery: its shelf, the days until it comes, and its units."""

    shelf: Indexes
    day: Indexes
    units: Floats


@dataclass(frozen=True)
class Projection:
    """For each shelf, at the end of the days projected."""

    left: Floats
    # Demand that found no stock. A shopper does not wait, so it is not carried forward.
    lost: Floats
    # Days from today until the first sale is lost. Infinite if none is.
    runs_out: Floats


def project(
    available: Floats, weekdays: Floats, deliveries: Deliveries, today: date, days: int
) -> Iterator[Projection]:
    """The state at each day's close, starting with today's. Deliveries come before sales."""
    left, lost = available, np.zeros(len(available))
    runs_out = np.full(len(available), np.inf)
    for day in range(days):
        due = deliveries.day == day
        left = left + np.bincount(deliveries.shelf[due], deliveries.units[due], len(left))
        wanted = weekdays[:, (today + timedelta(day)).weekday()]
        sold = np.clip(left, 0, wanted)
        left, lost = left - sold, lost + wanted - sold
        runs_out = np.where(wanted - sold > _DUST, np.minimum(runs_out, day), runs_out)
        yield Projection(left, lost, runs_out)
