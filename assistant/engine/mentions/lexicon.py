"""The word lists in words/*.toml, and where their phrases occur in a message."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assistant.engine.core.wording import read_toml
from assistant.engine.mentions.tokens import Token, Tokeniser

_LONGEST_PHRASE = 8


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
        for tag, phrases in declared.items():
            # A column headed "Brand" is 品牌 too.
            alike = (each for name, each in self.lists.items() if name.startswith("attribute."))
            others = [p for each in alike if phrases[0].lower() in each for p in each]
            self.lists[tag] += [*phrases, *(others if tag.startswith("noun.") else ())]
        self.tokenise = Tokeniser(
            numbers={word: int(value) for word, value in self.meanings("spelling.number").items()},
            sizes=self.meanings("spelling.size"),
            not_numbers=self.lists["spelling.not_number"],
        )
        self._phrases: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
        for tag, phrases in self.lists.items():
            group, _, name = tag.partition(".")
            for phrase in phrases if group not in ("spelling", "calendar", "attribute") else ():
                self._phrases[_key(self.tokenise(phrase))].append((group, name))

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
        stems, blocked = _key(tokens), set(taken)
        found = []
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(stems)) + 1):
                if end - 1 in blocked:
                    break
                found += [
                    Keyword(*tag, start, end) for tag in self._phrases.get(stems[start:end], ())
                ]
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


def _key(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.stem for token in tokens)
