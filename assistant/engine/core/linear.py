"""A log-linear model: several softmax heads over one set of yes-or-no features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# Weights are stored as whole multiples of this, which keeps a shipped model small.
STEP = 1 / 16
Scores = NDArray[np.float64]


def hashed(features: Iterable[str]) -> NDArray[np.uint32]:
    return np.array([crc32(each.encode(errors="replace")) for each in features], dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class Linear:
    # The labels of each head. The columns of the weights are in this order.
    heads: Mapping[str, Sequence[str]]
    # The features' hashes in order, how many weights each has, and the weights and their columns.
    features: NDArray[np.uint32]
    lengths: NDArray[np.uint16]
    columns: NDArray[np.uint16]
    weights: NDArray[np.int8]

    def scores(self, features: Iterable[str]) -> Scores:
        """One score for each column. The scores of two sets of features can be added."""
        keys = hashed(features)
        rows = np.searchsorted(self.features, keys).clip(max=len(self.features) - 1)
        rows = rows[self.features[rows] == keys] if len(self.features) else rows[:0]
        lengths = self.lengths[rows].astype(np.int64)
        places = np.repeat(self._ends[rows] - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        width = sum(map(len, self.heads.values()))
        return np.bincount(self.columns[places], self.weights[places] * STEP, width).astype(float)

    def probabilities(self, scores: Scores, head: str) -> dict[str, float]:
        """Empty for a head that no example taught."""
        if head not in self.heads:
            return {}
        own = scores[self._first[head] :][: len(self.heads[head])]
        odds = np.exp(own - own.max())
        return dict(zip(self.heads[head], (odds / odds.sum()).tolist(), strict=True))

    @cached_property
    def _ends(self) -> NDArray[np.int64]:
        return self.lengths.cumsum(dtype=np.int64)

    @cached_property
    def _first(self) -> dict[str, int]:
        starts = np.cumsum([0, *map(len, self.heads.values())]).tolist()
        return dict(zip(self.heads, starts, strict=False))
