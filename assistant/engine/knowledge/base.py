"""The documents of one store: adding them, searching them, and quoting them."""

import threading
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from langchain_core.embeddings import Embeddings
from sqlalchemy import delete, insert, select

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError
from assistant.engine.core.result import Passage
from assistant.engine.knowledge.chunks import Hit, split
from assistant.engine.knowledge.embeddings import Reranker, wait_for_models
from assistant.engine.knowledge.loaders import READERS, UNKNOWN_KIND, read_document
from assistant.engine.knowledge.outline import Section, printable
from assistant.engine.knowledge.quoting import quote
from assistant.engine.knowledge.vectors import Vectors, digest
from assistant.engine.storage.home import Storage
from assistant.engine.storage.tables import documents

if TYPE_CHECKING:  # It loads NumPy and a Chinese dictionary, so it waits for the first search.
    from assistant.engine.knowledge.ranking import Ranker

_MOST_PASSAGES = 5
_INDEXING_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Outcome:
    """What became of one file."""

    name: str
    status: Literal["added", "replaced", "unchanged", "skipped", "failed"]
    sections: int = 0
    # Why it was skipped or failed.
    reason: str = ""


@dataclass(frozen=True)
class Document:
    name: str
    sections: int
    added: datetime


@dataclass(frozen=True)
class Answer:
    # Empty when the documents do not cover the question.
    quoted: list[Passage]
    # The best passages, best first, whether or not they answer the question.
    retrieved: list[Passage]


class KnowledgeBase:
    """Cheap to make and safe to share between threads.

    Pass `load_reranker(settings.embeddings, settings.cache)` as `reranker`: without it, fewer
    questions are answered.
    """

    def __init__(
        self,
        storage: Storage,
        embeddings: Embeddings | None,
        folders: Sequence[Path],
        chroma_url: str | None = None,
        reranker: Reranker | None = None,
    ) -> None:
        self._database = storage.state
        self._folders = folders
        self._embeddings = embeddings
        self._reranker = reranker
        owner = f"{storage.state.url} {storage.folder.name}"
        index = storage.folder / "chroma"
        self._vectors = Vectors(embeddings, index, chroma_url, owner) if embeddings else None
        self._lock = threading.Lock()
        self._loaded: tuple[list[tuple[str, str]], Ranker] | None = None

    def add(self, paths: Iterable[Path]) -> list[Outcome]:
        """Load files and folders. A file replaces the document of the same name."""
        named = [Path(path).absolute() for path in paths]
        outcomes = []
        seen: dict[str, Path] = {}
        for path in dict.fromkeys(file for each in named for file in _files(each)):
            name = document_name(path)
            if path not in named and path.suffix.lower() not in READERS:
                outcomes.append(Outcome(name, "skipped", reason=UNKNOWN_KIND))
                continue
            try:
                if (first := seen.setdefault(name, path)) != path:
                    raise AssistantError(f"{first} has the same name. Rename one of them.")
                outcomes.append(self._store(name, read_document(path)))
            except AssistantError as error:
                outcomes.append(Outcome(name, "failed", reason=printable(str(error))))
        return outcomes

    def prepare(self) -> None:
        """Wait for the models and index the documents. A question never waits for a download."""
        wait_for_models(self._embeddings, self._reranker)
        self._ranker().prepare(Deadline(_INDEXING_SECONDS))

    def documents(self) -> list[Document]:
        with self._database.read() as connection:
            rows = connection.execute(select(documents).order_by(documents.c.name))
            return [Document(row.name, len(row.sections), row.added) for row in rows]

    def remove(self, name: str) -> None:
        with self._database.write() as connection:
            if not connection.execute(delete(documents).where(documents.c.name == name)).rowcount:
                raise AssistantError(f"There is no document named {name}.")

    def answer(
        self, question: str, deadline: Deadline, context: str = "", doubtful: bool = False
    ) -> Answer:
        """`context` is the question that this one follows. A `doubtful` one may be off topic."""
        hits = self.rank(question, deadline, context)
        return Answer(
            quote(hits, doubtful),
            [hit.chunk.passage(hit.probability) for hit in hits[:_MOST_PASSAGES]],
        )

    def rank(self, question: str, deadline: Deadline, context: str = "") -> list[Hit]:
        """The candidates with their features, for those who measure or tune the search."""
        return deadline.run(self._ranker).rank(question, deadline, context)

    def close(self) -> None:
        """Let go of the loaded text. Chroma is open only while it is in use."""
        with self._lock:
            self._loaded = None

    def _store(self, name: str, sections: list[Section]) -> Outcome:
        stored = [section.model_dump(mode="json") for section in sections]
        new = digest(repr(stored))
        named = documents.c.name == name
        with self._database.write() as connection:
            old = connection.scalar(select(documents.c.digest).where(named))
            if old == new:
                return Outcome(name, "unchanged", len(sections))
            connection.execute(delete(documents).where(named))
            row = {"name": name, "digest": new, "added": datetime.now(), "sections": stored}
            connection.execute(insert(documents).values(row))
        return Outcome(name, "replaced" if old else "added", len(sections))

    def _ranker(self) -> "Ranker":
        """Checked on every use, because another process may have changed the documents."""
        from assistant.engine.knowledge.ranking import Ranker

        in_order = select(documents.c.name, documents.c.digest).order_by(documents.c.name)
        with self._lock, self._database.read() as connection:
            version = [(name, each) for name, each in connection.execute(in_order)]
            if self._loaded is None or self._loaded[0] != version:
                rows = connection.execute(in_order.add_columns(documents.c.sections))
                # The first of several copies is cited, so "a.md" goes before "a (1).md".
                chunks = [
                    chunk
                    for row in sorted(rows, key=lambda row: (len(row.name), row.name))
                    for section in row.sections
                    for chunk in split(printable(row.name), Section.model_validate(section))
                ]
                self._loaded = version, Ranker(chunks, self._folders, self._vectors, self._reranker)
            return self._loaded[1]


def document_name(path: Path) -> str:
    """The file's name, spelt the same on every file system, and safe to print."""
    return printable(unicodedata.normalize("NFC", path.name.encode(errors="replace").decode()))


def _files(path: Path) -> list[Path]:
    """In a folder, hidden files and Word's lock files are passed over."""
    if not path.is_dir():
        return [path]
    return [
        each
        for each in sorted(path.rglob("*"))
        if each.is_file()
        and not any(part.startswith((".", "~$")) for part in each.relative_to(path).parts)
    ]
