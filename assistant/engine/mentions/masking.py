"""A message with its spans masked, and what stands around a place in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import Token, stem

# These word lists serve other steps, and would only be noise to the planner.
_UNSEEN_LISTS = (
    "answer",
    "link",
    "modifier",
    "ordinal",
    "settles",
    "variant",
    "same_size",
    "sizing",
)


@dataclass(frozen=True, slots=True)
class Item:
    """A token, or a span in the place of its tokens."""

    start: int
    word: str
    # A category stands where a product can, so both are seen as a product too.
    general: str
    # The word lists that a phrase starting here is in.
    tags: tuple[str, ...] = ()
    span: Span | None = None


@dataclass(frozen=True)
class Word:
    """A term or a noun, with the measures, fields, conditions or dimensions that it may mean."""

    start: int
    end: int
    tag: str
    meanings: tuple[str, ...]


def mask(
    tokens: Sequence[Token],
    spans: Sequence[Span],
    keywords: Sequence[Keyword],
    families: Mapping[str, str],
    like: Mapping[str, str],
    labels: Mapping[str, str],
) -> list[Item]:
    """An attribute such as a brand is seen as the dimension that it is `like`, and in Chinese as
    that dimension's label."""
    starting = {span.start: span for span in spans}
    tags: dict[int, list[str]] = {}
    seen_as: dict[int, str] = {}
    for keyword in keywords:
        if keyword.group not in _UNSEEN_LISTS and keyword.tag != "memory.wording":
            name = like.get(keyword.name, keyword.name)
            tags.setdefault(keyword.start, []).append(f"{keyword.group}.{name}")
            if name != keyword.name:
                chinese = tokens[keyword.start].is_chinese
                words = cycle(labels[name] if chinese else [stem(name)])
                seen_as |= dict(zip(range(keyword.start, keyword.end), words, strict=False))
    items, at = [], 0
    while at < len(tokens):
        if span := starting.get(at):
            items.append(_masked(span, families, like))
            at = span.end
            continue
        token = tokens[at]
        word = token.raw if token.is_chinese or token.raw.lower() == "one" else token.text
        word, general = (
            seen_as.get(at, word),
            seen_as.get(at, word if token.is_chinese else token.stem),
        )
        items.append(Item(at, word, general, tuple(tags.get(at, ()))))
        at += 1
    return items


def generalised(
    items: Sequence[Item], words: Sequence[Word], generic: Mapping[str, str]
) -> list[Item]:
    """With one item for each declared word, which shows only its kind, and all names alike."""
    declared = {each.start: each for each in words if each.meanings[0] in generic}
    inside = {at for each in declared.values() for at in range(each.start + 1, each.end)}
    found = []
    for item in (each for each in items if each.start not in inside):
        if item.span and item.span.kind in ("thing", "ordinal"):
            item = replace(item, word="<name>", general="<name>")
        elif word := declared.get(item.start):
            ranks = (tag for tag in item.tags if tag.startswith("rank."))
            item = Item(item.start, word.tag, word.tag, (word.tag, *ranks))
        found.append(
            replace(item, tags=tuple(t for t in item.tags if t.partition(".")[2] not in generic))
        )
    return found


def neighbour_features(items: Sequence[Item], start: int, end: int) -> set[str]:
    """What stands around some items, which tells their role, or whether a name belongs there."""
    left = [*reversed(items[max(0, start - 4) : start]), *[Item(-1, "^", "^")] * 4][:4]
    right = [*items[end : end + 4], *[Item(-1, "$", "$")] * 4][:4]
    found = {"bias", f"lr {left[0].general} {right[0].general}"}
    for side, near in (("l", left), ("r", right)):
        found.update(f"{side} {' '.join(item.general for item in near[:n])}" for n in (1, 2, 3))
        found.update(f"{side}{at} {item.general}" for at, item in enumerate(near[1:3]))
        found.update(f"{side}~ {item.general}" for item in near)
        found.update(
            f"{side}t{min(at, 2)} {tag}" for at, item in enumerate(near) for tag in item.tags
        )
    found.update(f"before {item.general}" for item in items[:start] if item.span)
    found.update(f"after {item.general}" for item in items[end:] if item.span)
    return found


def _masked(span: Span, families: Mapping[str, str], like: Mapping[str, str]) -> Item:
    if span.kind in ("thing", "ordinal"):
        known = like.get(span.dimension or "", span.dimension or "")
        dimension = known if known in families else next(iter(families))
        pointing = span.kind == "ordinal" or span.unit == "here"
        tags = (f"span.{span.unit or span.kind}",) if pointing else ()
        return Item(span.start, f"<{dimension}>", f"<{families[dimension]}>", tags, span)
    word = f"<compare.{span.unit}>" if span.kind == "compare" else f"<{span.kind}>"
    return Item(span.start, word, f"<{span.kind}>", span=span)
