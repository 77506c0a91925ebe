"""Chooses what to quote, or that nothing should be."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from assistant.engine.core.result import Passage
from assistant.engine.knowledge.chunks import render

if TYPE_CHECKING:
    from assistant.engine.knowledge.ranking import Hit

MOST_CHARACTERS = 600
# The chance that the quotation answers must reach this, or the question is declined.
_LEAST_CHANCE = 0.4
_LEAST_CHANCE_IN_DOUBT = 0.85
# A second passage is quoted too when it has this chance, and then gets at least this room.
_RIVAL_CHANCE = 0.06
_RIVAL_ROOM = 220


def quote(hits: Sequence["Hit"], doubtful: bool = False) -> list[Passage]:
    chosen = [*hits[:1], *(hit for hit in hits[1:2] if hit.chance >= _RIVAL_CHANCE)]
    if sum(hit.chance for hit in chosen) < (_LEAST_CHANCE_IN_DOUBT if doubtful else _LEAST_CHANCE):
        return []
    first, *rivals = chosen
    held = sum(min(len(render(rival.chunk.lines)), _RIVAL_ROOM) for rival in rivals)
    best = _excerpt(first, MOST_CHARACTERS - held) or _excerpt(first, MOST_CHARACTERS)
    room = MOST_CHARACTERS - sum(len(passage.text) for passage in best)
    return best + [passage for rival in rivals for passage in _excerpt(rival, room)]


def _excerpt(hit: "Hit", room: int) -> list[Passage]:
    """The best line, and as many of its neighbours as fit. Nothing between them is left out."""
    lines, scores = hit.chunk.lines, hit.line_scores
    start = scores.index(max(scores))
    end = start + 1
    if len(render(lines[start:end])) > room:
        return []
    while wider := [
        (lines[added].block == lines[start].block, scores[added], low, high)
        for added, low, high in ((start - 1, start - 1, end), (end, start, end + 1))
        if 0 <= added < len(lines) and len(render(lines[low:high])) <= room
    ]:
        *_, start, end = max(wider)
    return [hit.chunk.passage(hit.chance, lines[start:end])]
