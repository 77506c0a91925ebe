"""The dense index in Chroma. It holds nothing that cannot be rebuilt from the stored text."""

import hashlib
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout
from langchain_core.embeddings import Embeddings

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded
from assistant.engine.knowledge.embeddings import MODEL_SHARE, ModelUnavailable

if TYPE_CHECKING:
    from chromadb import Collection

_log = logging.getLogger(__name__)
_BATCH = 128


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


class Vectors:
    def __init__(self, embeddings: Embeddings, folder: Path, url: str | None, owner: str) -> None:
        """`owner` names the store, so that stores which share a server keep apart."""
        self._embeddings = embeddings
        self._folder = folder
        self._url = url
        self._name = f"documents-{digest(owner)}"
        self._model = str(getattr(embeddings, "model", type(embeddings).__name__))
        self._failing = False

    def nearest(
        self, texts: Sequence[str], question: str, count: int, deadline: Deadline
    ) -> dict[int, float]:
        """Positions in `texts` with their cosines, after indexing any that are new.

        Empty when the model or the server is down or slow, since search can go on by words alone.
        """
        allowed = Deadline(deadline.remaining * MODEL_SHARE)

        def search() -> dict[int, float]:
            vector = self._embeddings.embed_query(question)
            return self._query_or_rebuild(texts, vector, count, allowed)

        try:
            found = deadline.run(lambda: allowed.run(search))
        except (DeadlineExceeded, ModelUnavailable):
            allowed.stop()
            deadline.check()
            return {}
        except Exception as error:  # Chroma and each provider fail in their own ways.
            if not self._failing:
                _log.warning("Searching documents without the vector index for now: %s", error)
            self._failing = True
            return {}
        self._failing = False
        return found

    def _query_or_rebuild(
        self, texts: Sequence[str], vector: list[float], count: int, deadline: Deadline
    ) -> dict[int, float]:
        from chromadb.api.client import Client
        from chromadb.errors import ChromaError

        if self._url:
            return self._query(texts, vector, count, deadline)
        # An embedded client does not see other processes' writes, and two that write corrupt
        # the index. So each use opens it under a lock, and closes it again.
        try:
            with FileLock(self._folder.with_suffix(".lock"), timeout=deadline.remaining):
                try:
                    return self._query(texts, vector, count, deadline)
                except ChromaError:
                    # A client that failed to open stays in Chroma's cache.
                    Client.clear_system_cache()
                    shutil.rmtree(self._folder)
                    return self._query(texts, vector, count, deadline)
        except Timeout as error:
            raise DeadlineExceeded from error

    def _query(
        self, texts: Sequence[str], vector: list[float], count: int, deadline: Deadline
    ) -> dict[int, float]:
        ids = [digest(text) for text in texts]
        with self._collection(f"{self._model}/{len(vector)}") as collection:
            self._update(collection, dict(zip(ids, texts, strict=True)), deadline)
            query: Any = [vector]
            found = collection.query(query, n_results=count, include=["distances"])
        distances = dict(zip(found["ids"][0], (found["distances"] or [[]])[0], strict=True))
        return {at: 1 - distances[key] for at, key in enumerate(ids) if key in distances}

    def _update(self, collection: "Collection", texts: dict[str, str], deadline: Deadline) -> None:
        """Ids are digests of the text, so an interrupted update goes on where it stopped."""
        state = {**collection.metadata, "texts": digest(*texts)}
        if collection.metadata == state and collection.count() == len(texts):
            return
        present = set(collection.get(include=[])["ids"])
        stale, missing = sorted(present - texts.keys()), sorted(texts.keys() - present)
        for start in range(0, len(stale), _BATCH):
            collection.delete(stale[start : start + _BATCH])
        for start in range(0, len(missing), _BATCH):
            deadline.check()
            ids = missing[start : start + _BATCH]
            vectors: Any = self._embeddings.embed_documents([texts[key] for key in ids])
            collection.upsert(ids, vectors)
        collection.modify(metadata=state)

    @contextmanager
    def _collection(self, model: str) -> Iterator["Collection"]:
        import chromadb
        from chromadb.config import Settings

        settings = Settings(anonymized_telemetry=False)
        with ExitStack() as stack:
            client: Any = (
                chromadb.HttpClient(self._url, settings=settings)
                if self._url
                else chromadb.PersistentClient(self._folder, settings)
            )
            stack.callback(client.close)
            options = {
                "configuration": {"hnsw": {"space": "cosine"}},
                "metadata": {"model": model},
                "embedding_function": None,
            }
            collection = client.get_or_create_collection(self._name, **options)
            if collection.metadata["model"] != model:
                client.delete_collection(self._name)
                collection = client.get_or_create_collection(self._name, **options)
            yield collection
