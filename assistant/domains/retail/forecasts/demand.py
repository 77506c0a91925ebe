"""Demand for many series at once: a recent mean, a weekday pattern and an 80% range.

A series is forecast from its own sales alone, so a product gets the same figure whether it is
asked about by name or turns up in a list.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assistant.kit import Period

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

HISTORY_DAYS = 112
HALF_LIFE_DAYS = 12
# A day counts towards the recent mean for at most this many typical selling days.
SPIKE = 3
# The largest day counts for at most this many times the second largest.
ONE_OFF = 1.4
# Zeros this unlikely to be chance mean that a product was not yet launched, or a shop closed.
LAUNCH_ODDS = 0.001
CLOSED_ODDS = 0.01
# How far weekdays are assumed to differ from each other before any sales are seen.
WEEKDAY_SPREAD = 0.3
# How far the true rate may wander from its estimate in a week, as a share of it.
WEEKLY_DRIFT = 0.04
Z_80 = 1.2816


@dataclass(frozen=True)
class Estimate:
    mean: Floats
    variance: Floats

    def bounds(self) -> tuple[Floats, Floats]:
        """The 80% range of a gamma distribution, by Wilson and Hilferty's approximation."""
        # Past 1/3 the approximation shrinks as the variance grows, which no range should.
        spread = np.minimum(_ratio(self.variance, 9 * self.mean**2), 1 / 3)
        low, high = (
            self.mean * np.maximum(1 - spread + z * np.sqrt(spread), 0) ** 3 for z in (-Z_80, Z_80)
        )
        return low, high


@dataclass(frozen=True)
class Demand:
    """Each array has one row for each series."""

    # Mean units for each day of the week, Monday first.
    weekdays: Floats
    # The variance of one day's units, and of the estimate of their mean.
    noise: Floats
    level_variance: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def rate(self) -> Floats:
        return np.asarray(self.weekdays.sum(axis=1) / 7)

    def scaled(self, factor: float) -> "Demand":
        return Demand(
            self.weekdays * factor, self.noise * factor**2, self.level_variance * factor**2
        )

    def over(self, period: Period) -> Estimate:
        weeks, rest = divmod(period.days, 7)
        days = np.full(7, float(weeks))
        days[(period.start.weekday() + np.arange(rest)) % 7] += 1
        return Estimate(self.weekdays @ days, self.variance(period.days))

    def variance(self, days: float | Floats) -> Floats:
        """Of the total over that many days. Noise averages out; a wrong rate does not."""
        drift = (WEEKLY_DRIFT * self.rate) ** 2 * days / 7
        return self.noise * days + (self.level_variance + drift) * days**2


def fit(history: Floats, last_day: date) -> Demand:
    """Learn from units sold, with a row for each series and a column for each day to `last_day`.

    NaN marks a day that was never imported.
    """
    # A return takes nothing off the shelf, so it is not negative demand.
    sold = np.fmax(history, 0)
    days = sold.shape[1]
    live = _days_on_sale(sold, 1.0 - np.isnan(history))
    usual, recurring = _without_spikes(sold)
    weekday = np.eye(7)[[(last_day - timedelta(n)).weekday() for n in reversed(range(days))]]
    pattern = _weekday_pattern(usual, live, weekday)
    shape = (pattern @ weekday.T) * live

    recency = 0.5 ** (np.arange(days)[::-1] / HALF_LIFE_DAYS)
    # Clipping alone would forecast too little: spikes that recur are put back as a share.
    rate = _ratio(usual @ recency, shape @ recency) * _ratio(recurring.sum(1), usual.sum(1))

    long_run = _ratio(recurring.sum(1), shape.sum(1))
    scatter = ((recurring - long_run[:, None] * shape) ** 2).sum(1)
    noise = _ratio(scatter, recurring.sum(1)) * rate
    # A few days can look steady by luck, so short histories lean towards counting noise.
    noise += np.maximum(rate - noise, 0) * 7 / (7 + live.sum(1))
    # Busy days come in runs, so the days are worth about half as many independent ones.
    independent_days = _ratio((live @ recency) ** 2, live @ recency**2) / 2
    return Demand(rate[:, None] * pattern, noise, _ratio(noise, independent_days))


def _days_on_sale(sold: Floats, known: Floats) -> Floats:
    """1 on each known day since a product's launch. A slow seller's leading zeros are real."""
    since_first = known * np.maximum.accumulate(sold > 0, axis=1)
    by_chance = _ratio(since_first.sum(1), known.sum(1)) ** (sold > 0).sum(axis=1)
    return np.where((by_chance < LAUNCH_ODDS)[:, None], since_first, known)


def _without_spikes(sold: Floats) -> tuple[Floats, Floats]:
    """Sales with every spike clipped, and with only a one-off clipped."""
    selling = sold > 0
    logs = np.log(sold, out=np.zeros_like(sold), where=selling)
    cap = SPIKE * np.exp(_ratio(logs.sum(1), selling.sum(1)))
    second = np.partition(sold, -2, axis=1)[:, -2] if sold.shape[1] > 1 else cap
    one_off = np.maximum(cap, ONE_OFF * second)
    return np.minimum(sold, cap[:, None]), np.minimum(sold, one_off[:, None])


def _weekday_pattern(sold: Floats, live: Floats, weekday: Floats) -> Floats:
    """Each weekday's share of a mean day, drawn towards 1 as far as it may be noise."""
    seen = live @ weekday
    mean = _ratio(sold.sum(1), live.sum(1))[:, None]
    means = _ratio(sold @ weekday, seen)
    within = (sold**2).sum(1) - (seen * means**2).sum(1)
    noise = _ratio(within, live.sum(1) - 7)[:, None]
    signal = (WEEKDAY_SPREAD * mean) ** 2 * seen
    trust = _ratio(signal, signal + noise) * (seen >= 2)
    quiet = 1 - _ratio((sold > 0).sum(1), live.sum(1))[:, None]
    closed = (means == 0) & (quiet**seen < CLOSED_ODDS)
    pattern = np.where(closed, 0, 1 + trust * (_ratio(means, mean) - 1))
    return _ratio(pattern, pattern.mean(axis=1, keepdims=True))


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """Division that gives 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)
