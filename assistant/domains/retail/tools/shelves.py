"""Reads rows into arrays. A shelf is one product at one location, and is given one number."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select

from assistant.kit import ToolContext

from ..forecasts.demand import Floats, Indexes

Keys = NDArray[np.object_]
Flags = NDArray[np.bool_]

_MOST_LOCATIONS = 2**24
# Larger batches live long enough to set off full garbage collections, and take twice as long.
_ROWS_AT_ONCE = 250


class ShelfCodes:
    """Numbers shelves as it meets them, so that a million rows need no million strings."""

    def __init__(self) -> None:
        self._products: dict[str, int] = defaultdict(count().__next__)
        self._locations: dict[str, int] = defaultdict(count().__next__)

    def encode(self, skus: Sequence[str], locations: Sequence[str]) -> Indexes:
        product = np.fromiter(map(self._products.__getitem__, skus), np.int64)
        location = np.fromiter(map(self._locations.__getitem__, locations), np.int64)
        return product * _MOST_LOCATIONS + location

    def decode(self, codes: Indexes) -> tuple[Keys, Keys]:
        product, location = np.divmod(codes, _MOST_LOCATIONS)
        skus, locations = (np.array([*keys], object) for keys in (self._products, self._locations))
        return skus[product], locations[location]

    def at(self, codes: Indexes, locations: Sequence[str]) -> Indexes:
        """Where each shelf's location stands in `locations`, or -1."""
        numbers = np.fromiter(map(self._locations.__getitem__, locations), np.int64)
        return positions(codes % _MOST_LOCATIONS, numbers)

    def read(
        self, context: ToolContext, query: Select[Any, Any, Any, Any]
    ) -> tuple[Indexes, Floats]:
        """Run a query for a SKU, a location and two numbers. NULL becomes NaN."""
        codes, numbers = [np.empty(0, np.int64)], [np.empty((2, 0))]
        streamed = query.execution_options(stream_results=True, max_row_buffer=20_000)
        with context.connection.execute(streamed) as result:
            for rows in result.partitions(_ROWS_AT_ONCE):
                context.deadline.check()
                skus, locations, *values = zip(*rows, strict=True)
                codes.append(self.encode(skus, locations))
                numbers.append(np.array(values, np.float64))
        return np.concatenate(codes), np.concatenate(numbers, axis=1)


def positions(codes: Indexes, among: Indexes) -> Indexes:
    """Where each code stands in `among`, or -1 if it is not there."""
    if not len(among):
        return np.full(len(codes), -1)
    order = among.argsort()
    found = order[np.searchsorted(among[order], codes).clip(max=len(among) - 1)]
    return np.where(among[found] == codes, found, -1)
