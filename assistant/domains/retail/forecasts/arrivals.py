"""When a delivery will come, judged by how late the same supplier or route has been."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean, median_low, stdev
from typing import Literal

RECENT_DELIVERIES = 100
FEWEST_DELIVERIES = 5
# The share of a promise's error that a correction must have removed in the past.
WORTHWHILE = 0.2
# Days before and after the promise, for the range when there is too little to learn from.
ASSUMED_RANGE = (-1, 3)

# "stalled" is later than the past can explain, so its dates are a guess.
Basis = Literal["corrected", "promise", "little_history", "overdue", "stalled"]


@dataclass(frozen=True)
class Arrival:
    expected: date
    earliest: date
    latest: date
    deliveries: int
    basis: Basis


class TrackRecord:
    """Days from due to received, in rising order, and the days that they add to a promise."""

    def __init__(self, delays: Iterable[int]) -> None:
        self.delays = tuple(sorted(delays))
        self.is_enough = len(self.delays) >= FEWEST_DELIVERIES
        self.correction = _correction(self.delays) if self.is_enough else 0

    def predict(self, due: date, today: date) -> Arrival:
        waited = (today - due).days
        # It has not come yet, which rules out every delay shorter than the wait so far.
        possible = self.delays[bisect_left(self.delays, waited) :] if self.is_enough else ()
        basis: Basis
        if len(possible) >= 2:
            early, late = _middle_range(possible)
            corrects = self.correction != 0 or waited > 0
            delay = median_low(possible) if corrects else 0
            basis = "overdue" if waited > 0 else "corrected" if delay else "promise"
        elif waited <= 0:
            delay, (early, late) = 0, ASSUMED_RANGE
            basis = "promise" if self.is_enough else "little_history"
        else:
            # The longer that it has been missing, the longer it is likely to stay missing.
            delay, early, late = waited + math.ceil(waited / 2), waited, 2 * waited + 3
            basis = "stalled"
        days = (delay, max(min(early, delay), waited), max(late, delay))
        expected, earliest, latest = (due + timedelta(n) for n in days)
        return Arrival(expected, earliest, latest, len(self.delays), basis)


def _correction(delays: tuple[int, ...]) -> int:
    """The median delay, if adding it would have beaten the promise by more than luck."""
    usual = median_low(delays)
    gains = [abs(delay) - abs(delay - usual) for delay in delays]
    luck = stdev(gains) / math.sqrt(len(gains))
    return usual if fmean(gains) > max(luck, WORTHWHILE * fmean(map(abs, delays))) else 0


def _middle_range(delays: tuple[int, ...]) -> tuple[int, int]:
    """The shortest run of days that held 80% of the delays."""
    held = math.ceil(0.8 * len(delays))
    return min(zip(delays, delays[held - 1 :], strict=False), key=lambda run: run[1] - run[0])
