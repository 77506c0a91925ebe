"""Mends Chinese names in which a pinyin keyboard gave the wrong character with the right sound."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from assistant.engine.mentions.entities.names import NameIndex
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import Token

# Two characters can sound alike and be another town or another product.
_SHORTEST = 3
_MOST_SOUNDED = 40


def with_homophones(
    tokens: Sequence[Token], spans: Sequence[Span], index: NameIndex, main: str
) -> list[Span]:
    """`spans` are in order. A wrong character may have broken one name into several of them."""
    mended: list[Span] = []
    for pieces in _adjoining(spans):
        start, end = pieces[0].start, max(piece.end for piece in pieces)
        words, keys = tokens[start:end], []
        doubtful = any(piece.match == "near" for piece in pieces)
        if doubtful and len(words) >= _SHORTEST and all(word.is_chinese for word in words):
            keys = _sounding_like(words, index, main)
        whole = pieces[0].but(end=end, dimension=main, keys=tuple(keys), match="part")
        mended += [whole] if keys else pieces
    return mended


def _adjoining(spans: Sequence[Span]) -> Iterator[list[Span]]:
    pieces: list[Span] = []
    for span in spans:
        if pieces and not (
            span.start <= pieces[-1].end and "full" not in (span.match, pieces[-1].match)
        ):
            yield pieces
            pieces = []
        pieces.append(span)
    if pieces:
        yield pieces


def _sounding_like(words: Sequence[Token], index: NameIndex, main: str) -> list[str]:
    shared = Counter(at for word in words for at in index.having([word.stem]))
    entries = [
        index.entries[at]
        for at, count in shared.most_common(_MOST_SOUNDED)
        if 2 * count >= len(words)
    ]
    return sorted(
        entry.thing.key
        for entry in entries
        if entry.thing.dimension == main
        and any(_sound(word.raw for word in words) in _sound(form) for form in entry.forms)
    )


def _sound(characters: Iterable[str]) -> str:
    from pypinyin import lazy_pinyin  # Slow to import, and seldom needed.

    return f" {' '.join(lazy_pinyin(list(characters)))} "
