"""Finds the chunks that say the same, so that copies and translations do not compete."""

import re
from collections.abc import Sequence
from functools import cache

from assistant.engine.core.wording import CJK
from assistant.engine.knowledge.analyzer import Analyzer, normalised
from assistant.engine.knowledge.chunks import Chunk, Hit

# A translation has the same figures, and most of the same meanings in the glossary.
_SHARED_MEANINGS, _FEWEST_MEANINGS = 0.5, 3


def originals(chunks: Sequence[Chunk]) -> list[int]:
    """For each chunk, the first with the same heading and text, which may be itself."""
    first: dict[str, int] = {}
    keys = (_bare(_text(chunk)) for chunk in chunks)
    return [first.setdefault(key, at) for at, key in enumerate(keys)]


def distinct(hits: Sequence[Hit], analyzer: Analyzer, count: int) -> list[Hit]:
    """Keeps one of the hits that share their heading and best line, or translate each other.

    That is the first in the question's language, or else the first.
    """
    meanings = cache(lambda text: {key for key in analyzer.keys(text) if isinstance(key, int)})
    texts = {hit.chunk: _text(hit.chunk) for hit in hits}
    lines = {hit.chunk: _bare(hit.chunk.heading + hit.chunk.lines[hit.best].text) for hit in hits}

    def same(one: Chunk, other: Chunk) -> bool:
        first, second = texts[one], texts[other]
        if lines[one] == lines[other]:
            return True
        if _figures(first) != _figures(second) or is_chinese(first) == is_chinese(second):
            return False
        shared, either = meanings(first) & meanings(second), meanings(first) | meanings(second)
        return len(shared) >= _FEWEST_MEANINGS and len(shared) > _SHARED_MEANINGS * len(either)

    kept: list[Hit] = []
    for hit in hits:
        at = next((at for at, each in enumerate(kept) if same(each.chunk, hit.chunk)), None)
        if at is None:
            kept += [hit] if len(kept) < count else []
        elif hit.features["other_language"] < kept[at].features["other_language"]:
            kept[at] = hit
    return kept


def is_chinese(text: str) -> bool:
    return len(CJK.findall(text)) > len(text) / 5


def _text(chunk: Chunk) -> str:
    return " ".join([chunk.heading, *(line.text for line in chunk.lines)])


def _bare(text: str) -> str:
    """Without the spaces and list marks that differ between a Word file and its PDF."""
    return re.sub(r"[\s|*•]|- ", "", normalised(text))


def _figures(text: str) -> set[str]:
    return set(re.findall(r"\d+", text.replace(",", "")))
