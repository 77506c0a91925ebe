"""The models of document search and the planner. Each is loaded when it is first needed."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from langchain_core.embeddings import Embeddings

from assistant.engine.core.errors import AssistantError

if TYPE_CHECKING:
    from assistant.engine.knowledge.transformer import Transformer

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# The share of a turn's remaining time that one model may take, downloading included.
MODEL_SHARE = 0.5

T = TypeVar("T")
_log = logging.getLogger(__name__)

# How well a passage answers a question, as log odds.
Reranker = Callable[[str, str], float]


class ModelUnavailable(Exception):
    """A model could not be loaded. The user has been told, and search goes on without it."""


def load_embeddings(name: str, cache: Path) -> Embeddings | None:
    """`name` is "builtin", "none", or LangChain's `provider:model`."""
    if name == "none":
        return None
    if name == "builtin":
        return BuiltinEmbeddings(cache)
    if ":" not in name:
        raise AssistantError(
            f"Bad setting embeddings: {name!r} is not builtin, none or provider:model."
        )
    return ProviderEmbeddings(name)


def load_reranker(name: str, cache: Path) -> Reranker | None:
    """`name` is the embeddings' name: "none" asks for search with no model at all."""
    return None if name == "none" else BuiltinReranker(cache)


class BuiltinEmbeddings(Embeddings):
    def __init__(self, cache: Path, model: str = EMBEDDER) -> None:
        self.model = model
        self._transformer = _Once(model, lambda: _open_transformer(model, cache))

    def embed_query(self, text: str) -> list[float]:
        mean = self._transformer.get().read(text).mean(axis=0)
        return list((mean / (mean @ mean) ** 0.5).tolist())

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


class ProviderEmbeddings(Embeddings):
    def __init__(self, model: str) -> None:
        self.model = model
        self._client = _Once(model, self._connect)

    def embed_query(self, text: str) -> list[float]:
        return self._client.get().embed_query(text)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._client.get().embed_documents(texts)

    def _connect(self) -> Embeddings:
        from langchain.embeddings import init_embeddings

        return init_embeddings(self.model)


class BuiltinReranker:
    """A cross-encoder: it reads the question and the passage together."""

    def __init__(self, cache: Path, model: str = RERANKER) -> None:
        self._transformer = _Once(model, lambda: _open_transformer(model, cache))

    def __call__(self, question: str, passage: str) -> float:
        import numpy as np

        model = self._transformer.get()

        def layer(name: str, x: np.ndarray) -> np.ndarray:
            matrix, bias = (
                model.weight(f"classifier.{name}.{part}") for part in ("weight", "bias")
            )
            return np.asarray(matrix @ x + bias)

        return float(
            layer("out_proj", np.tanh(layer("dense", model.read((question, passage))[0])))[0]
        )


class _Once(Generic[T]):
    """Loads a model one time, however many threads ask, and reports a failure one time."""

    def __init__(self, name: str, load: Callable[[], T]) -> None:
        self._name = name
        self._load: Callable[[], T] | None = load
        self._model: T | None = None
        self._lock = threading.Lock()

    def get(self) -> T:
        with self._lock:
            if self._load:
                try:
                    self._model = self._load()
                except Exception as error:  # The network, the disk and providers all differ.
                    reason = str(error).partition("\n")[0]
                    _log.warning("Going on without %s: %s", self._name, reason)
                self._load = None
        if self._model is None:
            raise ModelUnavailable(self._name)
        return self._model


def _open_transformer(model: str, cache: Path) -> "Transformer":
    from assistant.engine.knowledge.transformer import Transformer

    return Transformer(model, cache)
