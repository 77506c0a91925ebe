"""What the scorer sees of a clause, and of the place of one mention in it.

Each phrase is seen at three levels: its words, its word list and its kind. "Takings" is also the
term `revenue`, and also some figure. So what is learned of one measure holds for every other.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.masking import Item
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.readings import SAME, is_about_data, kind_of

# Where phrases overlap, the longest is kept, and then the one whose group is first here.
_GROUPS = (
    "operator",
    "rank",
    "unrecorded",
    "term",
    "exclude",
    "negation",
    "pronoun",
    "question",
    "cue",
    "sort",
)
# That a clause has no word of these groups says much.
_TELLING = ("rank", "operator", "term")
_MOST_PHRASES = 80


class Phrase(NamedTuple):
    start: int
    word: str
    tag: str
    kind: str


_START, _END = Phrase(-1, "^", "^", "^"), Phrase(-1, "$", "$", "$")


class Features:
    def __init__(self, clause: Clause) -> None:
        self._clause = clause
        self._phrases = list(_phrases(clause))
        self._tags = sorted(
            {tag for item in clause.items for tag in item.tags}
            | {item.word for item in clause.items if item.span}
        )

    def of_clause(self) -> set[str]:
        clause = self._clause
        items = [i for i in clause.items if i.span or i.word[0].isalnum() or i.word in ",%"]
        phrases = [each for each in self._phrases if each.word not in '?."“”'][-_MOST_PHRASES:]
        found = {"bias", f"length {min(len(phrases), 12) // 2}"}
        found.update(f"unknown {count}" for count in range(min(len(clause.unknown), 3)))
        found.update(f"w {item.word}" for item in items)
        found.update(f"w {a.word} {b.word}" for a, b in pairwise(items) if a.span or b.span)
        found.update(_runs("g", [item.general for item in items], 1, 2, 3))
        found.update(_runs("t", [each.tag for each in phrases], 2))
        found.update(_runs("k", [each.kind for each in phrases], 1, 2, 3))
        found.update(_pieces(items))
        found.update(f"t {tag}" for tag in self._tags)
        absent = [group for group in _TELLING if not clause.has(group)]
        found.update(f"no {group} {tag}" for group in absent for tag in ("", *self._tags))
        found.update(f"p {a} {b}" for at, a in enumerate(self._tags) for b in self._tags[:at])
        # The order of the mentions, whatever stands between them.
        mentions = [each for each in phrases if each.kind != each.word]
        found.update(_runs("m", [each.kind for each in mentions], 2, 3))
        terms = [
            each.tag for each in mentions if each.kind in ("<figure>", "<condition>", "<noun>")
        ]
        found.update(_runs("o", terms, 2))
        asked = (each for each in mentions if not clause.is_aside(each.start))
        found.update(f"q {each.tag}" for each in asked)
        return found

    def of_cut(self, at: int) -> set[str]:
        """What each side of a gap has, and what they have together."""
        sides = [[p for p in self._phrases if (p.start < at) == left] for left in (True, False)]
        marks = [
            {p.kind.partition(".")[0] for p in side if p.kind != p.word}
            | {f"n{min(len(side) // 3, 3)}"}
            for side in sides
        ]
        asking = [sorted(each & {"question", "<entity>", "<figure>"}) for each in marks]
        found = self.of_mention(at, at) | {f"| {asking}"}
        found.update(f"| {left} & {right}" for left in marks[0] for right in marks[1])
        for name, side in zip("LR", sides, strict=True):
            found.update(f"| {name} {phrase.word}" for phrase in side[:_MOST_PHRASES])
        return found

    def of_mention(self, start: int, end: int) -> set[str]:
        first, last = (bisect_left(self._phrases, (at,)) for at in (start, end))
        before = self._phrases[max(first - _MOST_PHRASES, 0) : first][::-1]
        after = self._phrases[last : last + _MOST_PHRASES]
        own = self._phrases[first] if first < last else Phrase(0, "|", "|", "|")
        found = {"bias", f"is {own.word}", f"is {own.tag}", f"is {own.kind}"}
        stretches = self._clause.stretches
        found.add(f"{own.kind} aside {self._clause.is_aside(start)}")
        left, right = [*before[:4], *[_START] * 3], [*after[:4], *[_END] * 3]
        found.add(f"{own.kind} ranked {self._clause.has('rank')} {left[0].tag}")
        found.add(f"{left[0].kind} {own.kind} {right[0].kind}")
        for side, near, all_of in (("l", left, before), ("r", right, after)):
            found.update(
                f"{own.kind} {side} {' '.join(p.kind for p in near[:n])}" for n in (1, 2, 3)
            )
            found.update(f"{own.kind} {side}w {' '.join(p.word for p in near[:n])}" for n in (1, 2))
            found.update({f"{own.tag} {side} {near[0].word}", f"{own.tag} {side} {near[0].tag}"})
            found.update(f"{own.kind} {side}~ {p.word}" for p in near)
            found.update(f"{own.kind} {side}{at} {p.kind}" for at, p in enumerate(near[1:3]))
            mentions = [each for each in all_of if each.kind != each.word]
            kinds = [each.kind for each in mentions]
            found.update(f"{own.kind} {side}m {' '.join(kinds[:n])}" for n in (1, 2))
            found.update(f"{own.kind} {side}* {kind}" for kind in kinds)
            found.update(
                f"{own.kind} {side}s {p.kind}"
                for p in mentions
                if stretches[p.start] == stretches[start]
            )
            found.update(f"{own.kind} {side}= again" for p in mentions if p.tag == own.tag)
        return found


def _phrases(clause: Clause) -> Iterator[Phrase]:
    items, kinds = {item.start: item for item in clause.items}, clause.scanner.kinds
    listed = [
        (w.start, w.start + 1 if w.tag[0] == "<" else w.end, w.tag, f"<{kinds[w.meanings[0]]}>")
        for w in clause.words
    ]
    keywords = sorted(
        (keyword for keyword in clause.keywords if keyword.group in _GROUPS),
        key=lambda keyword: (keyword.start - keyword.end, _GROUPS.index(keyword.group)),
    )
    listed += [
        (k.start, k.end, k.tag, "unrecorded" if k.group == "unrecorded" else k.tag)
        for k in keywords
    ]
    listed += [(word.start, word.stop, "<unknown>", "<unknown>") for word in clause.unknown]
    found = []
    for start, end, tag, kind in listed:
        if all(at in items and not items[at].span for at in range(start, end)):
            words = " ".join(items.pop(at).general for at in range(start, end))
            found.append(Phrase(start, words, tag, kind))
    for start, item in items.items():
        kind = "<entity>" if item.span and item.span.kind == "thing" else item.general
        kind = "<ordinal>" if item.span and item.span.kind == "ordinal" else kind
        found.append(Phrase(start, item.word if item.span else item.general, item.general, kind))
    return iter(sorted(found))


def _runs(name: str, words: Sequence[str], *lengths: int) -> Iterator[str]:
    padded = ["^", *words, "$"]
    for length in lengths:
        for at in range(len(padded) - length + 1):
            yield f"{name} {' '.join(padded[at : at + length])}"


def _pieces(items: Sequence[Item]) -> Iterator[str]:
    """The two ends of each longer word, which survive most typos and inflections."""
    for word in (item.general for item in items if not item.span and len(item.general) > 4):
        yield from (f"c {word[:4]}-", f"c -{word[-4:]}")


def given_ask(ask: str, domain: Domain, tag: str = "") -> set[str]:
    """Every other decision is made in view of the ask: "stock" is idle beside "low"."""
    kind = ask if ask == SAME else kind_of(ask, domain)
    if domain.has_few_examples and kind != "tool" and is_about_data(ask):
        ask = kind = "figure" if kind in ("measure", "field") else kind
    return {f"ask {ask}", f"ask {kind}", f"ask {ask} {tag}", f"ask {kind} {tag}"}
