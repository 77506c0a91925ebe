"""A second opinion on the ask, from sentence embeddings. It knows words that no example has."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from assistant.engine.domain.domain import Domain
from assistant.engine.knowledge.embeddings import ModelUnavailable
from assistant.engine.mentions.masking import Item
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.planning.classifier import Scores
from assistant.engine.planning.model_cache import Stored, cached

logger = logging.getLogger(__name__)

# Reading more than this would cost time for little gain: a question is seldom longer.
_MOST_ITEMS = 60


@dataclass(frozen=True)
class Meaning:
    embeddings: Embeddings
    asks: list[str]
    # One column for each ask. The last row is the bias.
    weights: NDArray[np.float32]

    def score(self, items: Sequence[Item]) -> Scores:
        """Empty if the embedding model cannot be loaded."""
        try:
            vector = np.array([*self.embeddings.embed_query(sentence(items)), 1])
        except ModelUnavailable:
            return {}
        return dict(zip(self.asks, (vector @ self.weights).tolist(), strict=True))


def load_meaning(
    domain: Domain, scanner: Scanner, embeddings: Embeddings, cache: Path
) -> Meaning | None:
    def train() -> Stored:
        embeddings.embed_query("")  # Find out that there is no model before any other work.
        from assistant.engine.planning.training import train_meaning

        logger.warning("Training the planner. This happens once, and takes up to a minute.")
        return train_meaning(domain, scanner, lambda items: embeddings.embed_query(sentence(items)))

    try:
        index, arrays = cached("meaning", domain, cache, train)
    except ModelUnavailable:
        return None
    return Meaning(embeddings, index["asks"], arrays["weights"])


def sentence(items: Sequence[Item]) -> str:
    """The clause as text, with a neutral stand-in for each span so that no name sways it."""
    text = ""
    for item in items[-_MOST_ITEMS:]:
        word = _stand_in(item) if item.span else item.word
        text += " " * (word[0].isalnum() and (word.isascii() or text[-1:].isascii())) + word
    return text.strip()


def _stand_in(item: Item) -> str:
    name = item.general.strip("<>")
    known = {"period": "Monday", "number": "5", "threshold": "over 5", "compare": "vs before"}
    return known.get(name, name[0].upper())
