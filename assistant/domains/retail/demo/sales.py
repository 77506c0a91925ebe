"""Two years of demo sales, with weekday and seasonal patterns and steady growth."""

from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assistant.kit import MONEY_PLACES

from ..facts import DEMAND_DAYS
from .chain import SEED, Chain

HISTORY_DAYS = 731
_YEARLY_GROWTH = 1.12
_WEEKDAYS = np.array([0.85, 0.85, 0.9, 0.95, 1.1, 1.25, 1.1])
# The day of the year when a season peaks, and how sharply.
_SEASONS = {None: (0, 0.0), "summer": (205, 0.5), "winter": (10, 0.35), "new_year": (30, 0.8)}


def insert_sales(connection: Connection, chain: Chain, today: date) -> None:
    days = [today + timedelta(offset) for offset in range(-HISTORY_DAYS, 0)]
    sold = _units_sold(chain, days)
    day, product, store = np.nonzero(sold)
    units = sold[day, product, store]
    prices = [int(each.unit_price.scaleb(MONEY_PLACES)) for each in chain.products.values()]
    columns = (
        np.array([each.isoformat() for each in days], object)[day],
        np.array(list(chain.products), object)[product],
        np.array([each.code for each in chain.stores], object)[store],
        units,
        units * np.array(prices, np.int64)[product],
    )
    # Straight to the driver: converting each value through SQLAlchemy takes several seconds.
    marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(columns))
    connection.exec_driver_sql(
        f"INSERT INTO sales (date, sku, location, quantity, revenue) VALUES ({marks})",
        list(zip(*(column.tolist() for column in columns), strict=True)),
    )


def _units_sold(chain: Chain, days: list[date]) -> NDArray[np.int64]:
    """Units by day, product and store."""
    random, stories = np.random.default_rng(SEED), chain.stories
    skus, codes = list(chain.products), [each.code for each in chain.stores]
    growth = _YEARLY_GROWTH ** (np.arange(-len(days), 0) / 365)
    trade = growth * _WEEKDAYS[[day.weekday() for day in days]]
    seasons = {name: _season(days, *shape) for name, shape in _SEASONS.items()}
    demand = np.array([each.daily_units * seasons[each.season] for each in chain.products.values()])
    rates = (demand * trade).T[:, :, None] * np.array([each.size for each in chain.stores])
    sold = np.asarray(random.poisson(rates), np.int64)

    for shelf in stories.shelves:
        if daily := shelf.get("daily_units"):
            units = sold[:, skus.index(shelf["sku"]), codes.index(shelf["location"])]
            units[:] = random.poisson(daily * trade)
            recent = trade[-DEMAND_DAYS:]
            running = np.rint(np.cumsum(recent) / recent.sum() * daily * DEMAND_DAYS)
            units[-DEMAND_DAYS:] = np.diff(running, prepend=0)
    for sku, last in stories.last_sold.items():
        sold[last + 1 :, skus.index(sku)] = 0
    for sku, first in stories.first_sold.items():
        sold[:first, skus.index(sku)] = 0
        sold[first, skus.index(sku)] += 1
    return sold


def _season(days: list[date], peak: int, sharpness: float) -> NDArray[np.float64]:
    """A factor for each day, whose mean over a year is 1."""
    angles = 2 * np.pi * (np.array([day.timetuple().tm_yday for day in days]) - peak) / 365.25
    factors: NDArray[np.float64] = np.exp(sharpness * np.cos(angles)) / np.i0(sharpness)
    return factors
