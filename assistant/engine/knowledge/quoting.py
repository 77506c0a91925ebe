"""Chooses what to quote, or that nothing should be."""

from collections.abc import Sequence

from assistant.engine.core.result import Passage
from assistant.engine.knowledge.chunks import Hit, render

MOST_CHARACTERS = 600
# The probability that the quotation answers must reach this, or the question is declined.
_THRESHOLD = 0.5
_THRESHOLD_IF_DOUBTFUL = 0.85
# A second passage needs this probability, and then gets at least this room.
_SECOND_PROBABILITY = 0.2
_SECOND_ROOM = 220


def quote(hits: Sequence[Hit], doubtful: bool = False) -> list[Passage]:
    chosen = [*hits[:1], *(hit for hit in hits[1:2] if _is_close_second(hit, hits[0]))]
    if sum(hit.probability for hit in chosen) < (
        _THRESHOLD_IF_DOUBTFUL if doubtful else _THRESHOLD
    ):
        return []
    first, *others = chosen
    held = sum(min(len(render(other.chunk.lines)), _SECOND_ROOM) for other in others)
    best = _excerpt(first, MOST_CHARACTERS - held) or _excerpt(first, MOST_CHARACTERS)
    room = MOST_CHARACTERS - sum(len(passage.text) for passage in best)
    return best + [passage for other in others for passage in _excerpt(other, room)]


def _is_close_second(hit: Hit, first: Hit) -> bool:
    """It may well be the answer, and is neither an exception nor in a less welcome language."""
    return (
        hit.probability >= _SECOND_PROBABILITY
        and not hit.features["general_rival"]
        and hit.features["other_language"] <= first.features["other_language"]
    )


def _excerpt(hit: Hit, room: int) -> list[Passage]:
    """The best line, and as many of its neighbours as fit. Nothing between them is left out."""
    lines, scores = hit.chunk.lines, hit.line_scores
    start = hit.best
    end = start + 1
    if len(render(lines[start:end])) > room:
        return []
    while wider := [
        (lines[added].block == lines[start].block, scores[added], low, high)
        for added, low, high in ((start - 1, start - 1, end), (end, start, end + 1))
        if 0 <= added < len(lines) and len(render(lines[low:high])) <= room
    ]:
        *_, start, end = max(wider)
    return [hit.chunk.passage(hit.probability, lines[start:end])]
