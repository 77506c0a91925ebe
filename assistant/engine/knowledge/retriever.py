"""The knowledge base as a LangChain retriever, and the search through any retriever."""

from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.result import Passage
from assistant.engine.knowledge.base import KnowledgeBase
from assistant.engine.knowledge.quoting import MOST_CHARACTERS

_MOST_PASSAGES = 5


class KnowledgeRetriever(BaseRetriever):
    """Chroma and keyword search, reranked. Quotations come first, marked `quoted` in metadata."""

    knowledge: KnowledgeBase
    timeout: float

    def _get_relevant_documents(self, query: str, **options: Any) -> list[Document]:
        deadline = options.get("deadline") or Deadline(self.timeout)
        earlier, doubtful = options.get("earlier", ""), options.get("doubtful", False)
        answer = self.knowledge.answer(query, deadline, earlier, doubtful)
        return [
            Document(
                each.text,
                metadata={"source": each.document, "quoted": quoted}
                | each.model_dump(include={"section", "score"}),
            )
            for passages, quoted in ((answer.quoted, True), (answer.retrieved, False))
            for each in passages
        ]


@dataclass(frozen=True)
class Found:
    # It is empty when the documents do not cover the question.
    quoted: list[Passage]
    retrieved: list[Passage]
    no_documents: bool = False


def search(
    retriever: BaseRetriever, question: str, deadline: Deadline, earlier: str, doubtful: bool
) -> Found:
    """`earlier` is the question that this one follows. A `doubtful` one may be off the topic."""
    if isinstance(retriever, KnowledgeRetriever):
        found = retriever.invoke(question, deadline=deadline, earlier=earlier, doubtful=doubtful)
        return Found(
            [_passage(each) for each in found if each.metadata["quoted"]],
            [_passage(each) for each in found if not each.metadata["quoted"]],
            no_documents=not (found or retriever.knowledge.documents()),
        )
    # Another retriever is trusted to return only what bears on the question, best first.
    found = retriever.invoke(f"{earlier}\n{question}".strip(), {"tags": ["nostream"]})
    passages = [_passage(each).but(score=1.0) for each in found[:_MOST_PASSAGES]]
    return Found([each.but(text=_start(each.text)) for each in passages[:1]], passages)


def _passage(document: Document) -> Passage:
    about = document.metadata
    return Passage(
        document=str(about.get("source") or document.id or "document"),
        section=str(about.get("section") or about.get("title") or ""),
        text=document.page_content.replace("\0", ""),
        score=about["score"] if isinstance(about.get("score"), float) else 0.0,
    )


def _start(text: str) -> str:
    return text if len(text) <= 2 * MOST_CHARACTERS else f"{text[: 2 * MOST_CHARACTERS]}…"
