"""The word lists in words/*.toml, and where their phrases occur in a message."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from assistant.engine.core.wording import read_toml
from assistant.engine.mentions.tokens import Token, Tokeniser

_LONGEST_PHRASE = 8
_Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class Keyword:
    """A listed phrase. The list `noun.location` gives the group "noun" and the name "location"."""

    group: str
    name: str
    start: int
    end: int

    @property
    def tag(self) -> str:
        return f"{self.group}.{self.name}"


class Lexicon:
    """Each list is one string of phrases separated by "|". Lists with one name add up.

    `declared` holds more phrases for them, by the list's tag.
    """

    def __init__(self, folders: Iterable[Path], declared: Mapping[str, list[str]]) -> None:
        self.lists: dict[str, list[str]] = defaultdict(list)
        self.ordinary: set[str] = set()
        self.folders = tuple(folders)
        for folder in self.folders:
            shared = set(self.lists)
            for path in sorted(folder.glob("words/*.toml")):
                self._collect("", read_toml(path))
            for path in sorted(folder.glob("words/ordinary*.txt")):
                lines = path.read_text(encoding="utf-8").splitlines()
                self.ordinary.update(*(line.split() for line in lines if line[:1] != "#"))
        # The units that the domain adds to the shared ones, such as "case".
        self.own_units = {tag[5:] for tag in self.lists.keys() - shared if tag.startswith("unit.")}
        attributes = [each for tag, each in self.lists.items() if tag.startswith("attribute.")]
        for tag, phrases in declared.items():
            # A column headed "Brand" is 品牌 too.
            others = [p for each in attributes if phrases[0].lower() in each for p in each]
            self.lists[tag] += [*phrases, *(others if tag.startswith("noun.") else ())]
        self.tokenise, self._phrases = _index(
            tuple((tag, tuple(phrases)) for tag, phrases in self.lists.items()),
            tuple(self.meanings("spelling.number").items()),
            tuple(self.meanings("spelling.size").items()),
        )
        # One message is searched several times, mostly with the same tokens taken.
        self._recent = lru_cache(maxsize=8)(self._find)

    def meanings(self, prefix: str) -> dict[str, str]:
        """Each phrase of the lists under a prefix, with the name of its list."""
        return {
            phrase: tag.removeprefix(f"{prefix}.")
            for tag, phrases in self.lists.items()
            if tag.startswith(f"{prefix}.")
            for phrase in phrases
        }

    def keywords(self, tokens: Sequence[Token], taken: Iterable[int] = ()) -> list[Keyword]:
        """Within a group the longer phrase wins, so a list named `none` can hide a false one."""
        return list(self._recent(_key(tokens), frozenset(taken)))

    def _find(self, stems: tuple[str, ...], blocked: frozenset[int]) -> list[Keyword]:
        found = []
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(stems)) + 1):
                if end - 1 in blocked or (tags := self._phrases.get(stems[start:end])) is None:
                    break
                found += [Keyword(*tag, start, end) for tag in tags]
        covered: dict[tuple[str, int], tuple[int, int]] = {}
        kept = []
        for keyword in sorted(
            dict.fromkeys(found), key=lambda keyword: keyword.start - keyword.end
        ):
            places, extent = (
                [(keyword.group, at) for at in range(keyword.start, keyword.end)],
                (keyword.start, keyword.end),
            )
            if all(covered.get(place, extent) == extent for place in places):
                covered.update(dict.fromkeys(places, extent))
                kept.append(keyword)
        return sorted(
            (keyword for keyword in kept if not keyword.tag.endswith(".none")),
            key=lambda keyword: keyword.start,
        )

    def _collect(self, prefix: str, entries: Mapping[str, Any]) -> None:
        for key, value in entries.items():
            if isinstance(value, dict):
                self._collect(f"{prefix}{key}.", value)
            else:
                self.lists[prefix + key] += filter(None, map(str.strip, value.split("|")))


@lru_cache(maxsize=8)
def _index(
    lists: tuple[tuple[str, tuple[str, ...]], ...], numbers: _Pairs, sizes: _Pairs
) -> tuple[Tokeniser, dict[tuple[str, ...], _Pairs]]:
    """The lists that hold each phrase. Its beginnings are keys too, so a search can stop early."""
    tokenise = Tokeniser(
        numbers={word: int(value) for word, value in numbers},
        sizes=dict(sizes),
        not_numbers=dict(lists).get("spelling.not_number", ()),
    )
    index: dict[tuple[str, ...], _Pairs] = {}
    for tag, phrases in lists:
        group, _, name = tag.partition(".")
        for phrase in phrases if group not in ("spelling", "calendar", "attribute") else ():
            key = _key(tokenise(phrase))
            index[key] = (*index.get(key, ()), (group, name))
            for end in range(1, len(key)):
                index.setdefault(key[:end], ())
    return tokenise, index


def _key(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.stem for token in tokens)
