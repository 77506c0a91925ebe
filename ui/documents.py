"""Compares uploaded documents with each other and with the stored ones, before any is added."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from assistant.engine.core.errors import AssistantError
from assistant.engine.knowledge.base import document_name
from assistant.engine.knowledge.loaders import read_document
from assistant.engine.knowledge.outline import Section
from assistant.engine.storage.home import Storage
from assistant.engine.storage.tables import documents
from ui.site import Visit

# A newer copy shares this much of its phrases. Less will do if the names differ only by edition.
_SHARED, _SHARED_BY_NAMESAKES = 0.5, 0.1
_EDITION = re.compile(
    r"v?\d+|final|copy|new|old|draft|updated?|revised|最?[新终旧]版?|副本|修订版?|[\W_]"
)


@dataclass(frozen=True)
class NewDocument:
    name: str
    sections: int
    # "added", "replaced", "unchanged" or "failed".
    status: str
    # The stored document that it seems to be a newer copy of, and whether that one is to go.
    older: str = ""
    replaces: bool = False


def read_documents(own: Storage, visit: Visit, paths: Sequence[Path]) -> list[NewDocument]:
    names = [document_name(path) for path in paths]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise AssistantError(visit.say("upload.same_name", name=twice))
    if not paths:
        return []
    with own.state.read() as connection:
        rows = connection.execute(select(documents.c.name, documents.c.sections))
        stored = {name: [*map(Section.model_validate, sections)] for name, sections in rows}
    others = {name: _phrases(each) for name, each in stored.items() if name not in names}
    found = []
    for name, path in zip(names, paths, strict=True):
        try:
            sections = read_document(path)
        except AssistantError as error:
            raise AssistantError(f"{name}: {error}") from error
        if name in stored:
            status = "unchanged" if stored[name] == sections else "replaced"
            found.append(NewDocument(name, len(sections), status))
        else:
            older = _older(name, _phrases(sections), others)
            found.append(NewDocument(name, len(sections), "added", older))
    return found


def _older(name: str, phrases: set[int], others: dict[str, set[int]]) -> str:
    def subject(file: str) -> str:
        return _EDITION.sub("", Path(file).stem.casefold())

    shares = {n: len(phrases & each) / (len(phrases | each) or 1) for n, each in others.items()}
    alike = [
        other
        for other, share in shares.items()
        if share >= (_SHARED_BY_NAMESAKES if subject(other) == subject(name) else _SHARED)
    ]
    return max(alike, key=shares.__getitem__, default="")


def _phrases(sections: Sequence[Section]) -> set[int]:
    """Each run of three words. A Chinese character counts as a word."""
    text = " ".join(str(block) for section in sections for block in section.blocks)
    words = re.findall(r"[a-z\d]+|[^\W_]", text.casefold())
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))
