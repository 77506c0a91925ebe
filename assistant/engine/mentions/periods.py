"""Finds dates and periods in a message, by the grammar in periods.toml."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate

from assistant.engine.core.values import Period
from assistant.engine.core.wording import read_toml
from assistant.engine.mentions.calendar import Reading, read_period
from assistant.engine.mentions.lexicon import Lexicon
from assistant.engine.mentions.spans import UNTIL_NOW, Span
from assistant.engine.mentions.tokens import Token

_TAKEN = "§"
_LONG_AGO = date(1900, 1, 1)
# Not in the middle of a word or a number.
_EDGE = r"(?:(?<![a-z\d.])|(?![a-z\d.]))"


@dataclass(frozen=True)
class _Found:
    start: int
    end: int
    reader: str
    parts: dict[str, str]


class PeriodFinder:
    def __init__(self, lexicon: Lexicon, open_past: bool = False) -> None:
        """With `open_past`, the data goes back to its start, so "before March" has an answer."""
        self._open_past = open_past
        grammar = read_toml(lexicon.folders[0] / "periods.toml")
        names = {tag.split(".")[1] for tag in lexicon.lists if tag.startswith("calendar.")}
        self._meanings = {name: lexicon.meanings(f"calendar.{name}") for name in names}
        pieces = {
            f"{{{name}}}": text for name, text in {**grammar["parts"], "to": grammar["to"]}.items()
        }
        for name, phrases in self._meanings.items():
            pieces[f"<{name}>"] = f"(?P<{name}>{'|'.join(sorted(phrases, key=len, reverse=True))})"
        placeholder = re.compile(r"\{[a-z]+\}|(?<!\?P)<[a-z_]+>")

        def expand(pattern: str) -> str:
            return placeholder.sub(lambda found: expand(pieces[found[0]]), pattern)

        self._patterns = [
            (reader, re.compile(f"{_EDGE}(?:{expand(pattern)}){_EDGE}"))
            for reader, patterns in grammar["readers"].items()
            for pattern in patterns
        ]
        self._to = re.compile(grammar["to"])
        self._range_opener = grammar["between"]
        self._open = [
            (side, re.compile(f"(?:{before})$"), re.compile(after))
            for side, patterns in grammar["open"].items()
            for before, after in (pattern.split(_TAKEN) for pattern in patterns)
        ]

    def find(self, tokens: Sequence[Token], taken: Collection[int], today: date) -> list[Span]:
        text, starts = _flatten(tokens, taken)
        # A day of the month is never spelt out in English: "May's three best sellers".
        spelt = {
            starts[at]
            for at, t in enumerate(tokens)
            if t.value is not None and t.raw.isascii() and t.raw.isalpha()
        }
        found = self._longest(text, spelt)
        spans = []
        while found:
            first = last = found.pop(0)
            if found and self._joins(text, first, found[0]):
                last = found.pop(0)
            start, end, unit = first.start, last.end, first.reader
            past, future = (_read(first, last, today, ahead) for ahead in (False, True))
            for side, before, after in self._open:
                if past and before.search(text[:start]) and (rest := after.match(text[end:])):
                    if side in ("before", "by") and future and future.end > today:
                        future = future.but(start=today)
                    unit = (
                        UNTIL_NOW
                        if side == "before" and 0 <= (today - past.end).days <= 1
                        else unit
                    )
                    until, end = past.start - timedelta(1), end + rest.end()
                    past = _opened(past, side, today)
                    strict = text[:start].endswith("before ") or rest[0].endswith("前")
                    if self._open_past and strict and side == "before" and until > _LONG_AGO:
                        past, unit = Period(start=_LONG_AGO, end=until), first.reader
                    break
            spans.append(
                Span(
                    kind="period",
                    start=bisect_left(starts, start),
                    end=bisect_left(starts, end),
                    past=past,
                    future=future,
                    unit=unit,
                )
            )
        return spans

    def _joins(self, text: str, first: _Found, second: _Found) -> bool:
        """One period: "March to May" and "between March and May". Two: "March and May"."""
        gap = text[first.end : second.start]
        opened = text[: first.start].endswith(self._range_opener)
        if gap == " " and first.reader == second.reader in ("month", "weekday"):
            return True  # The hyphen of "Oct-Dec" is no token.
        relative = {first.reader, second.reader} <= {"calendar", "rolling"}
        return bool(self._to.fullmatch(gap)) and not relative and (opened or gap.strip() != "and")

    def _longest(self, text: str, spelt: set[int]) -> list[_Found]:
        kept: list[_Found] = []
        for each in sorted(self._matches(text), key=lambda each: each.start - each.end):
            if each.reader == "date" and spelt & set(range(each.start, each.end)):
                continue
            if all(each.end <= other.start or other.end <= each.start for other in kept):
                kept.append(each)
        return sorted(kept, key=lambda each: each.start)

    def _matches(self, text: str) -> Iterator[_Found]:
        for reader, pattern in self._patterns:
            for match in pattern.finditer(text):
                parts = {
                    name.rstrip("2"): self._meanings.get(name, {}).get(value, value)
                    for name, value in match.groupdict().items()
                    if value
                }
                yield _Found(match.start(), match.end(), reader, parts)


def _read(first: _Found, last: _Found, today: date, ahead: bool) -> Period | None:
    """None for a date that does not exist, such as June 31."""
    try:
        if first is last:
            return read_period(first.reader, Reading(first.parts, today, ahead))
        # One end of a range often gives the year, the month or the week for both.
        shared = {"year", "year_shift"} | (
            {"m", "month", "shift"} if first.reader == last.reader else set()
        )
        ends = [
            read_period(own.reader, Reading(_filled(own.parts, other.parts, shared), today, ahead))
            for own, other in ((first, last), (last, first))
        ]
        start = ends[0].start
        if start > ends[1].end:
            start = read_period(first.reader, Reading(first.parts, ends[1].end, False)).start
        return Period(start=start, end=ends[1].end)
    except (ValueError, OverflowError):
        return None


def _opened(period: Period, side: str, today: date) -> Period | None:
    """Looking back, "before March" has no first day, so it is asked about."""
    if side in ("before", "by"):
        return None if side == "before" and period.end < today else period
    start = period.start if side == "since" else period.end + timedelta(1)
    return Period(start=start, end=today) if start <= today else period


def _filled(own: dict[str, str], other: dict[str, str], shared: set[str]) -> dict[str, str]:
    return {name: value for name, value in other.items() if name in shared} | own


def _flatten(tokens: Sequence[Token], taken: Collection[int]) -> tuple[str, list[int]]:
    """The text that the patterns see, and where in it each token starts."""
    words = [_TAKEN if at in taken else token.text for at, token in enumerate(tokens)]
    chinese = ["\u3400" <= word[0] <= "\u9fff" for word in words]
    pieces = [
        word + ("" if at + 1 == len(words) or chinese[at] or chinese[at + 1] else " ")
        for at, word in enumerate(words)
    ]
    return "".join(pieces), [0, *accumulate(map(len, pieces))][:-1]
