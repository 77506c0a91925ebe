"""Turns text into terms that match across wording and language, by the domain's word lists."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import rjieba

from assistant.engine.core.wording import CJK, read_toml

_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+(?:[.,:]\d+)*|[^\W\d_\u3400-\u9fff]+(?:'[a-z]+)?|[^\s-]")
_INSIDE_A_VERB = re.compile(r" (?:it|them|this|that)(?= (?:up|off|out|back|in|away|aside|down)\b)")
_LONGEST_ENTRY = 5
_ROOT_LETTERS = 5
# What a minor term counts for beside another.
MINOR = 0.5

# A word in its bare form, a piece of a word, or a line of the glossary.
Key = str | int
Stems = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    text: str
    # A text that has any of these has the term.
    keys: frozenset[Key]
    # A text that has these has a related word: the root in English, the characters in Chinese.
    parts: tuple[str, ...]
    synonyms: tuple[str, ...]
    minor: bool


@dataclass(frozen=True)
class AnswerType:
    """A kind of answer, such as a duration or a sum of money."""

    in_question: re.Pattern[str]
    in_answer: re.Pattern[str]


class Analyzer:
    def __init__(self, folders: Sequence[Path]) -> None:
        rows = list(_rows(folders, "glossary.txt"))
        self._minor = {number for number, row in enumerate(rows) if row[0].startswith("~")}
        self._glossary = [[entry.lstrip("~ ") for entry in row] for row in rows]
        self._meanings: dict[Stems, set[int]] = defaultdict(set)
        for number, row in enumerate(self._glossary):
            for entry in row:
                self._meanings[_stems(entry)].add(number)
        # A meaning is related to the words of its phrases: "outage" to "power", by "power cut".
        self._related = [
            {
                f"~{meaning}"
                for entry in row
                if " " in entry
                for stem in _stems(entry)
                for meaning in self._meanings.get((stem,), ())
            }
            for row in self._glossary
        ]
        self._stop = {_stems(word) for row in _rows(folders, "stop-words.txt") for word in row}
        files = [read_toml(path) for each in folders for path in each.glob("knowledge/kinds.toml")]
        patterns = {name: value for file in files for name, value in file.items()}
        self._asking = re.compile(patterns["asking"])
        self._lacking = re.compile(patterns["lacking"])
        self._number = re.compile(patterns["number"])
        self._answer_types = [
            AnswerType(
                re.compile(kind["asks"]),
                re.compile(kind["gives"].replace("{n}", patterns["number"]), re.IGNORECASE),
            )
            for file in reversed(files)
            for kind in file.get("kind", {}).values()
        ]

    def terms(self, question: str) -> list[Term]:
        """The words that carry meaning, each once."""
        found: dict[Stems, Term] = {}
        for word in self._words(question):
            stems = _stems(word)
            meanings = sorted(self._meanings.get(stems, ()))
            filler = not meanings and all((stem,) in self._stop for stem in stems)
            if filler or stems in self._stop or not word[0].isalnum():
                continue
            chinese = CJK.match(word)
            found[stems] = Term(
                text=word,
                keys=frozenset(["".join(stems), *meanings]),
                parts=stems if chinese else tuple(stem[:_ROOT_LETTERS] for stem in stems),
                synonyms=tuple(entry for each in meanings for entry in self._glossary[each]),
                minor=not self._minor.isdisjoint(meanings)
                or len(word) == 1
                or (not meanings and bool(self._number.match(word))),
            )
        return list(found.values())

    def keys(self, text: str) -> set[Key]:
        """All that a term could match in a text, words inside longer ones included."""
        stems = _stems(text)
        found: set[Key] = {stem[:_ROOT_LETTERS] for stem in stems}
        for size in range(1, _LONGEST_ENTRY + 1):
            for run in (stems[at : at + size] for at in range(len(stems) - size + 1)):
                chinese = CJK.match(run[0])
                if size <= 2 or (chinese and size <= 4):
                    found.add("".join(run))
                if run in self._meanings and run not in self._stop and (size > 1 or not chinese):
                    found |= self._meanings[run]
        # One character has its own meaning only where it is a word by itself.
        for word in self._words(text) if CJK.search(text) else ():
            if (word,) not in self._stop:
                found.update(self._meanings.get((word,), ()))
        return found.union(*(self._related[key] for key in found if isinstance(key, int)))

    def share_in(self, text: str, keys: set[Key]) -> float:
        """The share of a text's terms that are among `keys`. A minor term counts for less."""
        weights = {term: MINOR if term.minor else 1 for term in self.terms(text)}
        found = sum(weight for term, weight in weights.items() if term.keys & keys)
        return found / (sum(weights.values()) or 1)

    def lacking(self, text: str) -> set[Key]:
        """What a text says is not there, such as the card in "I lost my card"."""
        names = ("".join(groups) for groups in self._lacking.findall(normalised(text)))
        return {key for name in names for term in self.terms(name) for key in term.keys}

    def is_question(self, clause: str) -> bool:
        return bool(self._asking.search(clause))

    def answer_type(self, question: str) -> AnswerType | None:
        types = self._answer_types
        return next((each for each in types if each.in_question.search(question)), None)

    def _words(self, text: str) -> Iterator[str]:
        """Listed phrases first. The Chinese between them is split by a general dictionary."""
        tokens = _TOKEN.findall(normalised(text))
        stems = tuple(map(_stem, tokens))
        words: list[str] = []
        end = len(tokens)
        # Working from the end splits Chinese better than from the start.
        while end:
            starts = range(max(0, end - _LONGEST_ENTRY), end)
            start = next((at for at in starts if self._is_listed(stems[at:end])), end - 1)
            words.append(("" if CJK.match(tokens[start]) else " ").join(tokens[start:end]))
            end = start
        for loose, group in groupby(reversed(words), lambda word: bool(CJK.fullmatch(word))):
            run = list(group)
            yield from rjieba.cut("".join(run), False) if loose else run

    def _is_listed(self, stems: Stems) -> bool:
        return stems in self._meanings or stems in self._stop


def normalised(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return _INSIDE_A_VERB.sub("", plain)


def _stems(text: str) -> Stems:
    return tuple(map(_stem, _TOKEN.findall(normalised(text))))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Take off inflections only. A full stemmer would join "customer" and "custom"."""
    word = word.removesuffix("'s").replace(",", "") or word
    word = re.sub(r"(?<=\w{2}[^su])s$", "", word)
    bare = re.sub(r"(?<=\w{3})(ed|ing)$", "", word)
    if bare != word:
        bare = re.sub(r"(?<=\w{2})([bgmnprt])\1$", r"\1", bare)
    return re.sub(r"(?<=\w{3})e$", "", re.sub(r"(?<=\w{2})y$", "i", bare))


def _rows(folders: Sequence[Path], name: str) -> Iterator[list[str]]:
    for path in (path for folder in folders for path in folder.glob(f"knowledge/{name}")):
        for line in path.read_text(encoding="utf-8-sig").splitlines():
            row = [entry.strip() for entry in re.split("[,，]", line) if entry.strip()]
            if row and not line.startswith("#"):
                yield row
