"""An index of the catalogue's names. A lookup's cost depends on the words, not on its size."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from assistant.engine.domain.catalogue import Entity
from assistant.engine.mentions.tokens import Token, Tokeniser

Form = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """Its names are split only when a message may mean it, which is seldom."""

    thing: Entity
    tokenise: Tokeniser

    @property
    def forms(self) -> tuple[Form, ...]:
        """Each of its names as stems."""
        return self._split[0]

    @property
    def cores(self) -> tuple[Form, ...]:
        """The same without sizes."""
        return self._split[1]

    @cached_property
    def _split(self) -> tuple[tuple[Form, ...], tuple[Form, ...]]:
        names = _words(self.thing, self.tokenise)
        return _forms(names), tuple(map(_core, names))


class Stored(TypedDict):
    """An index as JSON, in which a thing is its place among those that were indexed."""

    names: dict[str, list[int]]
    codes: dict[str, list[int]]
    prefixes: dict[str, str]
    postings: dict[str, list[int]]


@dataclass(frozen=True, slots=True)
class Spelling:
    """The indexed words that a typed word may be."""

    stems: frozenset[str]
    # One letter changed can make another real word: Bolton is not a typo for Boston.
    doubtful: bool = False


class NameIndex:
    """`stored` must come from an index of the same things, and spares splitting their names."""

    def __init__(
        self,
        things: Iterable[Entity],
        tokenise: Tokeniser,
        codes_only: bool = False,
        stored: Stored | None = None,
    ) -> None:
        self._things, self._tokenise = list(things), tokenise
        self.entries = [] if codes_only else [Entry(thing, tokenise) for thing in self._things]
        self.names: dict[str, list[Entity]] = defaultdict(list)
        self.codes: dict[str, list[Entity]] = defaultdict(list)
        # The letters that codes start with, such as "po", and the dimension that they are of.
        self.prefixes: dict[str, str] = {}
        self.postings: dict[str, set[int]] = defaultdict(set)
        if stored:
            self._load(stored)
        else:
            self._build(codes_only)
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for stem in self.postings:
            if stem.isascii() and stem.isalpha():
                self._by_initial[stem[0]].append(stem)

    def stored(self) -> Stored:
        place = {id(thing): at for at, thing in enumerate(self._things)}
        names, codes = (
            {text: [place[id(thing)] for thing in things] for text, things in lookup.items()}
            for lookup in (self.names, self.codes)
        )
        postings = {stem: sorted(places) for stem, places in self.postings.items()}
        return Stored(names=names, codes=codes, prefixes=self.prefixes, postings=postings)

    def add_reference(self, thing: Entity) -> None:
        """Safe while other threads look codes up."""
        self._things.append(thing)
        self._add_codes(thing, codes_only=True)

    def spell(self, token: Token) -> Spelling:
        """For a word that is in no name: the words that it shortens or misspells."""
        word, near = token.stem, self._by_initial.get(token.stem[0], [])
        if len(word) >= 3 and (
            longer := [s for s in near if s.startswith(word) and len(s) > len(word) + 1]
        ):
            return Spelling(frozenset(longer), doubtful=len(word) == 3)
        if len(token.text) < 4:
            return Spelling(frozenset())
        typed = word if len(word) >= len(token.text) else token.text.removesuffix("s")
        most = 1 if len(word) < 7 else 2
        found = [
            (stem, distance)
            for spelling in {word, typed}
            for stem, distance, _ in process.extract(
                spelling, near, scorer=OSA.distance, score_cutoff=most
            )
        ]
        least = min((distance for _, distance in found), default=0)
        stems = frozenset(stem for stem, distance in found if distance == least)
        return Spelling(
            stems, doubtful=not all(is_slip(word, stem) or is_slip(typed, stem) for stem in stems)
        )

    def having(self, stems: Iterable[str]) -> set[int]:
        sets = [self.postings[stem] for stem in stems if stem in self.postings]
        return sets[0] if len(sets) == 1 else set().union(*sets)

    def _load(self, stored: Stored) -> None:
        for lookup, saved in ((self.names, stored["names"]), (self.codes, stored["codes"])):
            for text, places in saved.items():
                lookup[text] = [self._things[at] for at in places]
        self.prefixes.update(stored["prefixes"])
        self.postings.update((stem, set(places)) for stem, places in stored["postings"].items())

    def _build(self, codes_only: bool) -> None:
        for at, thing in enumerate(self._things):
            self._add_codes(thing, codes_only)
            for form in () if codes_only else _forms(_words(thing, self._tokenise)):
                self.names[joined(form)].append(thing)
                for stem in form:
                    self.postings[stem].add(at)

    def _add_codes(self, thing: Entity, codes_only: bool) -> None:
        own_code = [thing.key] if codes_only or thing.key != thing.name else []
        for code in (*own_code, *thing.codes):
            words = words_of(self._tokenise(code))
            self.codes[joined(word.text for word in words)].append(thing)
            if len(words) > 1 and words[0].value is None and words[-1].value is not None:
                self.prefixes.setdefault(words[0].text, thing.dimension)
                if codes_only and len(words[-1].text) >= 4:
                    self.codes[words[-1].text].append(thing)


def words_of(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if not token.is_mark]


def joined(words: Iterable[str]) -> str:
    """Without spaces, so that "tea pot" finds "Teapot". Two numbers stay apart."""
    text = ""
    for word in words:
        text += " " * (text[-1:].isdigit() and word[0].isdigit()) + word
    return text


def is_slip(typed: str, word: str) -> bool:
    """A letter dropped, doubled or swapped, or any one letter in a long word."""
    distance = OSA.distance(typed, word)
    if distance > 1:
        return distance == 2 and len(word) >= 9
    return (
        len(word) >= 8
        or sorted(typed) == sorted(word)
        or (len(typed) != len(word) and len(word) >= 5)
    )


def _words(thing: Entity, tokenise: Tokeniser) -> list[list[Token]]:
    return [words_of(tokenise(name)) for name in (thing.name, *thing.aliases)]


def _forms(names: Sequence[Sequence[Token]]) -> tuple[Form, ...]:
    return tuple(dict.fromkeys(tuple(word.stem for word in name) for name in names if name))


def _core(name: Sequence[Token]) -> Form:
    """Both "Poster Paint 3L" and "3L Poster Paint" are poster paint."""
    first = next((at for at, token in enumerate(name) if token.value is not None), len(name))
    return tuple(token.stem for token in name[:first] or name[2:])
