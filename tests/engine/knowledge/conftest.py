import zlib
from contextlib import ExitStack, closing

import pytest
from langchain_core.embeddings import Embeddings

from assistant.engine.core.shipped import shipped
from assistant.engine.knowledge.base import KnowledgeBase
from assistant.engine.storage.home import open_storage
from assistant.engine.storage.tables import JOURNAL
from tests.backends import home_url

LOANS = """\
# Borrowing

## Loan periods

| Kind | Period |
| --- | --- |
| Novels | 21 days |
| Atlases | 4 days |

## Late books

The penalty for an overdue book is 30 cents a day. It is waived for children.
"""
BUILDING = """\
# 馆舍管理

## 消防

灭火器每 45 天检查一次。

## 钥匙

钥匙丢失须在 2 小时内报告主管。
"""


class LetterEmbeddings(Embeddings):
    """Counts pairs of letters, and records what it was asked to index."""

    def __init__(self, model="letters", size=64):
        self.model, self.size, self.indexed = model, size, []

    def embed_query(self, text):
        vector = [0.0] * self.size
        for at in range(len(text)):
            vector[zlib.crc32(text[at : at + 2].lower().encode()) % self.size] += 1
        return vector

    def embed_documents(self, texts):
        self.indexed += texts
        return [self.embed_query(text) for text in texts]


@pytest.fixture
def letters():
    return LetterEmbeddings


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "documents"
    folder.mkdir()
    (folder / "loans.md").write_text(LOANS, encoding="utf-8")
    (folder / "馆舍.md").write_text(BUILDING, encoding="utf-8")
    return folder


@pytest.fixture
def open_base(tmp_path):
    with ExitStack() as stack:

        def open_base(embeddings=None, store="library", **options):
            storage = stack.enter_context(
                closing(open_storage(tmp_path / store, JOURNAL, home_url(tmp_path)))
            )
            return KnowledgeBase(storage, embeddings, [shipped("data") / "common"], **options)

        yield open_base


@pytest.fixture
def base(open_base, folder):
    base = open_base()
    base.add([folder])
    return base
