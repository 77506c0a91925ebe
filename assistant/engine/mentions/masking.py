"""A message with its spans masked, and the features that the classifier sees in it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import Token

_RARE = "<rare>"
# These word lists serve other steps, and would only be noise to the classifier.
_UNSEEN_LISTS = ("answer", "link", "modifier", "ordinal", "variant", "same_size", "sizing")


@dataclass(frozen=True, slots=True)
class Item:
    """A token, or a span in the place of its tokens."""

    word: str
    # A category stands where a product can, so both are seen as a product too.
    general: str
    # The word lists that a phrase starting here is in, and whether one goes on through here.
    tags: tuple[str, ...] = ()
    inside: bool = False
    span: Span | None = None


def mask(
    tokens: Sequence[Token],
    spans: Sequence[Span],
    keywords: Sequence[Keyword],
    families: Mapping[str, str],
) -> list[Item]:
    starting = {span.start: span for span in spans}
    tags: dict[int, list[str]] = {}
    inside: set[int] = set()
    for keyword in keywords:
        if keyword.group not in _UNSEEN_LISTS and keyword.tag not in ("memory.wording", "cue.each"):
            tags.setdefault(keyword.start, []).append(keyword.tag)
            inside.update(range(keyword.start + 1, keyword.end))
    items, at = [], 0
    while at < len(tokens):
        if span := starting.get(at):
            items.append(_masked(span, families))
            at = span.end
            continue
        token = tokens[at]
        word = token.raw if token.is_chinese or token.raw.lower() == "one" else token.text
        items.append(
            Item(
                word,
                word if token.is_chinese else token.stem,
                tuple(tags.get(at, ())),
                at in inside,
            )
        )
        at += 1
    return items


def message_features(items: Sequence[Item], known: Collection[str]) -> set[str]:
    """Word n-grams, pieces of words for typos, and pairs of the word lists that occur."""
    asking = asking_part(items)
    items = [item for item in items if item.span or item.word[0].isalnum() or item.word in ",?%"]
    general = ["^", *(item.general for item in items if item.word != "?"), "$"]
    found = {f"w {item.word}" for item in items} | {f"n {min(len(items), 12) // 2}"}
    found.update(f"g {word}" for word in general[1:-1])
    found.update(f"g {a} {b}" for a, b in pairwise(general))
    found.update(
        f"3 {a} {b} {c}" for a, b, c in zip(general, general[1:], general[2:], strict=False)
    )
    found.update(f"w {a.word} {b.word}" for a, b in pairwise(items) if a.span or b.span)
    words = [item.general for item in items if not item.span and item.word[0].isalpha()]
    for word in words:
        if len(word) > 3:
            found.update(f"c {f'<{word}>'[at : at + 4]}" for at in range(len(word) - 1))
    rare = sum(word not in known for word in words)
    found.update(f"{_RARE} {count}" for count in range(min(rare, 3)))
    concepts = list(_concepts(items))
    found.update(f"t {a} {b}" for a, b in pairwise(["^", *concepts, "$"]))
    tags = sorted({tag for item in items for tag in item.tags} | {i.word for i in items if i.span})
    found.update(f"t {tag}" for tag in tags)
    found.update(
        f"q {tag}" for item in asking for tag in item.tags if tag.startswith(("term", "unrecorded"))
    )
    found.update(f"p {a} {b}" for at, a in enumerate(tags) for b in tags[:at])
    return found


def neighbour_features(items: Sequence[Item], start: int, end: int) -> set[str]:
    """What stands around some items, which tells their role, or whether a name belongs there."""
    left = [*reversed(items[max(0, start - 4) : start]), *[Item("^", "^")] * 4][:4]
    right = [*items[end : end + 4], *[Item("$", "$")] * 4][:4]
    found = {f"lr {left[0].general} {right[0].general}"}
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


def asking_part(items: Sequence[Item], loosely: bool = False) -> list[Item]:
    """The last stretch between marks that asks something. What comes before is often a preamble."""
    asking: list[Item] = []
    part: list[Item] = []
    for item in [*items, Item(".", ".")]:
        part.append(item)
        if item.word in ",.;!?:。-":
            tags = {tag.partition(".")[0] for each in part for tag in each.tags}
            about = "term" in tags or (loosely and any(each.span for each in part))
            asking, part = part if "question" in tags and about else asking, []
    return asking or list(items)


def _concepts(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        if item.tags:
            yield max(
                item.tags, key=lambda tag: (tag.startswith("term"), tag.startswith("noun"), tag)
            )
        elif not item.inside:
            yield item.general


def _masked(span: Span, families: Mapping[str, str]) -> Item:
    if span.kind in ("thing", "ordinal"):
        known = span.dimension or ""
        dimension = known if known in families else next(iter(families))
        tags = (
            (f"span.{span.unit or span.kind}",)
            if span.kind == "ordinal" or span.unit == "here"
            else ()
        )
        return Item(f"<{dimension}>", f"<{families[dimension]}>", tags, span=span)
    word = f"<compare.{span.unit}>" if span.kind == "compare" else f"<{span.kind}>"
    return Item(word, f"<{span.kind}>", span=span)
