"""The models of document search. Each is downloaded and loaded when it is first needed."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from langchain_core.embeddings import Embeddings

from assistant.engine.core.errors import AssistantError
from assistant.engine.knowledge.downloads import STALL_SECONDS, Download, Model

if TYPE_CHECKING:
    from assistant.engine.knowledge.transformer import Transformer

EMBEDDER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files={
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    size=479_723_763,
)
RERANKER = Model(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision="1427fd652930e4ba29e8149678df786c240d8825",
    files={
        "config.json": "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
        "tokenizer.json": "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        "model.safetensors": "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    },
    size=487_676_249,
)
# The share of a turn's remaining time that one model may take, loading and indexing included.
MODEL_SHARE = 0.5

T = TypeVar("T")
_log = logging.getLogger(__name__)

# How well a passage answers a question, as log odds.
Reranker = Callable[[str, str], float]


class ModelUnavailable(Exception):
    """A model is still downloading, or cannot be loaded. The user has been told."""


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


def wait_for_models(*models: object, patience: float = STALL_SECONDS) -> bool:
    """Downloads and loads the built-in ones among `models`. False if one did not arrive."""
    builtin = [each for each in models if isinstance(each, _Builtin)]
    for each in builtin:
        with suppress(ModelUnavailable):
            each.transformer()
    arrived = [each.wait(patience) for each in builtin]
    return all(arrived)


class _Builtin:
    """A model that runs on this machine, once its files are here."""

    def __init__(self, cache: Path, model: Model, most_tokens: int) -> None:
        self.model = model.repository
        self._cache, self._most_tokens = cache, most_tokens
        self._download = Download(model)
        self._transformer = _Once(self.model, self._open)

    def transformer(self) -> "Transformer":
        return self._transformer.get()

    def wait(self, patience: float) -> bool:
        try:
            if self._transformer.pending:
                self._download.wait(patience)
            self.transformer()
        except OSError as error:
            _log.warning("Going on without %s for now: %s", self.model, error)
            return False
        except ModelUnavailable:
            return False
        return True

    def _open(self) -> "Transformer":
        if not self._download.done():
            self._download.start()
            raise ModelUnavailable(self.model)
        from assistant.engine.knowledge.transformer import Transformer

        return Transformer(self._download.folder, self._cache, self._most_tokens)


class BuiltinEmbeddings(_Builtin, Embeddings):
    def __init__(self, cache: Path, model: Model = EMBEDDER) -> None:
        super().__init__(cache, model, most_tokens=256)

    def embed_query(self, text: str) -> list[float]:
        mean = self.transformer().read(text).mean(axis=0)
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


class BuiltinReranker(_Builtin):
    """A cross-encoder: it reads the question and the passage together."""

    def __init__(self, cache: Path, model: Model = RERANKER) -> None:
        # A full Chinese chunk is about 370 tokens.
        super().__init__(cache, model, most_tokens=512)

    def __call__(self, question: str, passage: str) -> float:
        import numpy as np

        model = self.transformer()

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
        self._load = load
        self.pending = True
        self._model: T | None = None
        self._lock = threading.Lock()

    def get(self) -> T:
        with self._lock:
            if self.pending:
                try:
                    self._model = self._load()
                except ModelUnavailable:  # It is on its way, so the next call looks again.
                    raise
                except Exception as error:  # The network, the disk and providers all differ.
                    reason = str(error).partition("\n")[0]
                    _log.warning("Going on without %s: %s", self._name, reason)
                self.pending = False
        if self._model is None:
            raise ModelUnavailable(self._name)
        return self._model
