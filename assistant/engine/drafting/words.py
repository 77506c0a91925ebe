"""Turns identifiers into words, and looks them up in data/common/drafting.toml."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import CJK, plural, read_toml

_WORD = re.compile(r"[\u3400-\u9fff]+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SINGULAR = (
    (r"(?<!mov)(?<!cook)(?<!calor)(?<!spec)(?<!ser)(?<=..)ies$", "y"),
    (r"(ss|x|(?<!ca)ch|sh|stat?us|\bbus|campus|bonus|hero)es$", r"\1"),
    (r"(?<=..[^sui])(?<!specie)(?<!serie)(?<!new)s$", ""),
    (r"(?<=menu)s$|(?<=sku)s$|(?<=taxi)s$", ""),
    (r"\bpeople$", "person"),
    (r"\bchildren$", "child"),
)


@cache
def _file() -> dict[str, Any]:
    return read_toml(shipped("data") / "common" / "drafting.toml")


def _split(text: str) -> list[str]:
    return [each.strip() for each in text.split("|") if each.strip()]


@cache
def clues(name: str) -> list[str]:
    return _split(_file()["clue"][name])


@cache
def _pattern(name: str) -> str:
    """English clues are whole words, and Chinese ones may be any part of an identifier."""
    return "|".join(rf"\b{each}s?\b" if each.isascii() else each for each in clues(name))


def has(phrase: str, clue: str) -> bool:
    return bool(re.search(_pattern(clue), phrase))


def ends(phrase: str, clue: str) -> bool:
    return bool(re.search(f"(?:{_pattern(clue)})$", phrase))


def only(phrase: str, clue: str) -> bool:
    return bool(re.fullmatch(_pattern(clue), phrase))


def without(phrase: str, clue: str) -> str:
    return " ".join(re.sub(_pattern(clue), "", phrase).split())


def phrase_of(identifier: str) -> str:
    """ "tblOrderQty" is "order quantity"."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", identifier))
    words = [_file()["short"].get(each.lower(), each.lower()) for each in _WORD.findall(plain)]
    words = words[1:] if words[1:] and only(words[0], "prefix") else words
    return " ".join(words) or " ".join(re.findall(r"[^\W_]+", identifier.lower())) or "unnamed"


def singular(phrase: str) -> str:
    for pattern, ending in _SINGULAR:
        if re.search(pattern, phrase):
            return re.sub(pattern, ending, phrase)
    return phrase


def joined(*parts: str) -> str:
    return re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", " ".join(filter(None, parts)))


def verbs(word: str) -> list[str]:
    """What is done on a ship_date, with the past participle first. Empty if it is no verb."""
    known = [row for row in map(_split, _file()["verbs"]) if word in row]
    return known[0] if known else [word] * (word.endswith("ed") or bool(CJK.search(word)))


@cache
def _glossary() -> dict[str, list[tuple[list[str], list[str]]]]:
    found: dict[str, list[tuple[list[str], list[str]]]] = {}
    for same, hints in _file()["word"].items():
        for word in _split(same):
            found.setdefault(word, []).append((_split(same), _split(hints)))
    return found


def synonyms(phrase: str, hints: bool = True) -> list[str]:
    """Other words for it, in both languages. A hint only points to it, as "spent" does to cost."""
    rows = _glossary().get(phrase) or _glossary().get(singular(phrase), [])
    return [word for same, more in rows for word in (*same, *more * hints)]


def opposite(label: str) -> str:
    """Empty unless it is a word of its own, as "inactive" is."""
    return str(_file()["opposite"].get(label, ""))


def sexes(value: str) -> list[str]:
    rows = (row for row in map(clues, ("female", "male")) if value.lower() in row)
    return [word for row in rows for word in row if not word.isascii() or word[1:]]


def in_language(phrase: str, chinese: bool) -> str:
    words = (each for each in (phrase, *synonyms(phrase, hints=False)))
    return next((each for each in words if bool(CJK.search(each)) == chinese), phrase)


class Names:
    """Hands out Python names, each once."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*taken, *keyword.kwlist}

    def new(self, *phrases: str, many: bool = False) -> str:
        """From the first phrase whose name is free."""
        names = [_name(plural(each) if many else each) for each in phrases]
        name, number = next((each for each in names if each not in self._taken), names[-1]), 1
        while name in self._taken:
            name = f"{names[-1]}_{(number := number + 1)}"
        self._taken.add(name)
        return name


def _name(phrase: str) -> str:
    if CJK.search(phrase := " ".join(in_language(each, False) for each in phrase.split())):
        from pypinyin import lazy_pinyin  # Its tables take a moment to load.

        phrase = " ".join("".join(lazy_pinyin(each)) for each in phrase.split())
    name = "_".join(re.findall("[a-z0-9]+", phrase))
    return name if name[:1].isalpha() else f"n_{name}".strip("_")
