"""The trained heads: small linear models over the words of a masked message."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assistant.engine.planning.model_cache import Stored

NONE = "-"
Scores = dict[str, float]
# Pieces of words, triples and pairs are many and weak. The word lists are few and strong.
_WEIGHTS = {"c ": 0.6, "3 ": 0.6, "t ": 1.1, "p ": 0.6}


def feature_values(features: Iterable[str]) -> NDArray[np.float32]:
    values = np.array([_WEIGHTS.get(feature[:2], 1.0) for feature in features], dtype=np.float32)
    return values / np.float32(np.linalg.norm(values) or 1)


@dataclass(frozen=True)
class Heads:
    """Several heads over one set of features. A score above 0 means "more likely than not"."""

    features: Mapping[str, int]
    # One (head, label) for each column of the weights. Their last row is the bias.
    columns: list[list[str]]
    weights: NDArray[np.float16]

    def score(self, features: Iterable[str]) -> dict[str, Scores]:
        known = sorted(feature for feature in features if feature in self.features)
        rows = self.weights[[self.features[feature] for feature in known]].astype(np.float32)
        totals = feature_values(known) @ rows + self.weights[-1]
        scores: dict[str, Scores] = {}
        for (head, label), total in zip(self.columns, totals.tolist(), strict=True):
            scores.setdefault(head, {})[label] = total
        return scores


@dataclass(frozen=True)
class Classifier:
    # Over a whole clause: what it asks for. Over a span's neighbours: its role.
    clause: Heads
    neighbours: Heads
    # How often each word, and each pair of Chinese characters, occurs in questions about data.
    vocabulary: Mapping[str, int]
    # The words that more than one example of any kind has.
    common: frozenset[str]
    # How many examples each "head=label" has.
    examples: Mapping[str, int]


def classifier_of(stored: Stored) -> Classifier:
    index, arrays = stored

    def heads(name: str) -> Heads:
        features, columns = index[name]
        return Heads({feature: at for at, feature in enumerate(features)}, columns, arrays[name])

    common = frozenset(index["common"])
    return Classifier(
        heads("clause"), heads("neighbours"), index["vocabulary"], common, index["examples"]
    )
