"""Finds codes and whole names, longest first, so that "Stock Car" is a product."""

from collections.abc import Iterator, Mapping, Sequence

from assistant.engine.domain.catalogue import Entity
from assistant.engine.mentions.entities.names import NameIndex, joined
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import Token
from assistant.engine.mentions.vocabulary import KnownWords

_LONGEST_NAME = 30
_LONGEST_CODE = 8


def find_full_names(
    tokens: Sequence[Token],
    indexes: Sequence[NameIndex],
    taught: Mapping[str, Entity],
    vocabulary: KnownWords,
) -> list[Span]:
    """`taught` holds the names that this user has given to things, as joined stems."""
    found = []
    for start, token in enumerate(tokens):
        if token.is_mark:
            continue
        for end, words in _runs(tokens, start):
            stems = joined(word.stem for word in words)
            things = [taught[stems]] if stems in taught else indexes[0].names.get(stems, [])
            if not things and len(words) <= _LONGEST_CODE:
                code = joined(word.text for word in words)
                things = [thing for index in indexes for thing in index.codes.get(code, [])]
                things = things if things and _is_meant_as_code(words, tokens, vocabulary) else []
            if things and (stems in taught or not vocabulary.is_generic(words, things[0])):
                keys = (thing.key for thing in things if thing.dimension == things[0].dimension)
                found.append(_span(start, end, things[0].dimension, tuple(dict.fromkeys(keys))))
        if unknown := _unknown_code(tokens, start, indexes):
            found.append(unknown)
    kept, taken = list[Span](), set[int]()
    for span in sorted(found, key=lambda span: (span.start - span.end, not span.keys)):
        if taken.isdisjoint(range(span.start, span.end)):
            kept.append(span)
            taken.update(range(span.start, span.end))
    return kept


def _runs(tokens: Sequence[Token], start: int) -> Iterator[tuple[int, list[Token]]]:
    words = []
    for at in range(start, min(start + _LONGEST_NAME, len(tokens))):
        if not tokens[at].is_mark:
            words.append(tokens[at])
            yield at + 1, words


def _is_meant_as_code(
    words: Sequence[Token], tokens: Sequence[Token], vocabulary: KnownWords
) -> bool:
    """A code may be a common word, such as ON, or a small number, such as store 12."""
    if any(word.is_chinese for word in words) and all(word.value is not None for word in words):
        return False
    if all(word.value is not None for word in words):
        at = next(at for at, token in enumerate(tokens) if token is words[0])
        return len(words[0].text) >= 3 or vocabulary.follows_noun(tokens, at)
    if any(word.value is not None for word in words):
        # "top 5" and "a 2 litre" are not the codes TOP5 and A2.
        return not (
            words[1].spaced and vocabulary.is_ordinary_word(words[0]) and len(words[1].text) < 3
        )
    shouted = (
        all(token.raw.isupper() for token in tokens if token.raw.isalpha()) and len(tokens) > 3
    )
    capitals = words[0].raw.isupper() and not shouted and len(words[0].raw) > 1
    beside_chinese = (
        len(words[0].raw) == 1 and words[0].raw.isupper() and any(t.is_chinese for t in tokens)
    )
    plain = any(map(vocabulary.is_ordinary_word, words)) or len(words[0].raw) == 1
    return capitals or beside_chinese or not plain


def _unknown_code(tokens: Sequence[Token], start: int, indexes: Sequence[NameIndex]) -> Span | None:
    """PO-9999 looks like an order number, so it must not be passed over as a word and a number."""
    dimension = next(
        (i.prefixes[tokens[start].text] for i in indexes if tokens[start].text in i.prefixes), None
    )
    at = start + 1 + (start + 1 < len(tokens) and tokens[start + 1].text in "-#")
    if dimension and at < len(tokens) and tokens[at].raw.isdigit() and len(tokens[at].raw) >= 3:
        return _span(start, at + 1, dimension, ()).but(match="near")
    return None


def _span(start: int, end: int, dimension: str, keys: tuple[str, ...]) -> Span:
    return Span(kind="thing", start=start, end=end, dimension=dimension, keys=keys)
