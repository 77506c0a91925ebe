"""Finds the parts of names that people type: "marbles", "the 3L paint", 绿珠."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from assistant.engine.mentions.entities.names import Entry, Form, NameIndex, Spelling
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token
from assistant.engine.mentions.vocabulary import KnownWords

# More matches than this are not listed in full, and so are never all used.
MOST_KEYS = 300
_LONGEST_RUN = 14
_FEW = 4


@dataclass(frozen=True)
class Run:
    """Words in a row that all occur in the names of some things."""

    places: tuple[int, ...]
    entries: set[int]
    # How many of its words are not everyday words.
    telling: int


@dataclass(frozen=True)
class Part:
    span: Span
    run: Run
    # Whether it is all of a name but its size.
    whole: bool


class PartFinder:
    """Works on one message."""

    def __init__(
        self, tokens: Sequence[Token], index: NameIndex, scanner: Scanner, vocabulary: KnownWords
    ) -> None:
        self._tokens, self._index, self._vocabulary = tokens, index, vocabulary
        self._families, self._is_size = scanner.families, scanner.lexicon.tokenise.is_size
        self._main = next(iter(scanner.families))
        self.ordinary = vocabulary.ordinary(tokens)
        keywords = scanner.lexicon.keywords(tokens)
        self.fillers = {
            at for c in keywords if c.tag == "link.filler" for at in range(c.start, c.end)
        }
        self._links = {c.start for c in keywords if c.tag == "link.list" and c.end == c.start + 1}
        # The 饼 of 几饼 is a unit, and the 品 of 新品 is any product.
        self._not_names = {c.end for c in keywords if c.tag == "question.amount"}
        self._not_names &= {c.start for c in keywords if c.group == "unit"}
        self._not_names |= {c.start for c in keywords if c.group == "noun"}
        self._not_names |= {at + 1 for at, token in enumerate(tokens) if token.raw in "这那每本1一"}
        self._spellings = [self._spelling(at) for at in range(len(tokens))]

    def find(self, spans: Sequence[Span]) -> list[Part]:
        """The best runs that do not overlap. A run may take over a whole name that it extends."""
        names = [span for span in spans if span.kind == "thing" and span.keys]
        blocked = positions(spans) - positions(names)
        runs = [run for start in range(len(self._tokens)) for run in self._runs(start, blocked)]
        parts: list[Part] = []
        name_at, taken = {at: span for span in names for at in positions([span])}, set[int]()
        for run in sorted(runs, key=lambda run: (-run.telling, -len(run.places))):
            extent = range(run.places[0], run.places[-1] + 1)
            touched = list(dict.fromkeys(name_at[at] for at in extent if at in name_at))
            if not taken.isdisjoint(extent) or not self._extends(run, touched):
                continue
            entries = self._fitting(
                run, in_a_row=bool(touched) and touched[0].dimension != self._main
            )
            if entries:
                whole = bool(self._wholly(entries, run.places))
                parts.append(Part(self._span(run, entries), run, whole))
                taken |= positions([parts[-1].span])
        return sorted(parts, key=lambda part: part.span.start)

    def is_measurement(self, at: int) -> bool:
        """A number, or what makes it a size: the L of 2L, the GB of 32GB, the M of M8."""
        token, before = self._tokens[at], self._tokens[max(at - 2, 0) : at]
        if token.value is not None or self._is_letter(at):
            return True
        stuck = (
            bool(before)
            and before[-1].value is not None
            and not token.spaced
            and token.text.isascii()
        )
        return (stuck and token.text.isalpha() and len(token.text) <= 3) or (
            self._is_size(token) and any(each.value is not None for each in before)
        )

    def _is_letter(self, at: int) -> bool:
        token, after = self._tokens[at], self._tokens[at + 1 : at + 2]
        lone = len(token.text) == 1 and "a" <= token.text <= "z"
        return lone and any(each.value is not None and not each.spaced for each in after)

    def _spelling(self, at: int) -> Spelling:
        token = self._tokens[at]
        if token.stem in self._index.postings:
            return Spelling(frozenset([token.stem]))
        if self.ordinary[at] or not token.text.isalpha() or token.is_chinese:
            return Spelling(frozenset())
        return self._index.spell(token)

    def _runs(self, start: int, blocked: set[int]) -> Iterator[Run]:
        places: list[int] = []
        entries: set[int] = set()
        for at in range(start, min(start + _LONGEST_RUN, len(self._tokens))):
            token = self._tokens[at]
            if at in blocked or (token.is_mark and token.text not in "-/&()"):
                return
            if places and not token.is_chinese and (token.is_mark or token.text in ("of", "and")):
                continue
            having = self._index.having(self._spellings[at].stems)
            entries = entries & having if places else having
            if not entries:
                return
            places.append(at)
            telling = sum(not (self.ordinary[p] or self.is_measurement(p)) for p in places)
            yield Run(tuple(places), entries, telling)

    def _extends(self, run: Run, names: Sequence[Span]) -> bool:
        """A whole name gives way only to a run that holds all of it, and says more."""
        inside = positions(names)
        adds = any(
            not self.ordinary[at] or self.is_measurement(at) for at in set(run.places) - inside
        )
        return not names or (
            adds and run.places[0] <= min(inside) and max(inside) <= run.places[-1]
        )

    def _fitting(self, run: Run, in_a_row: bool) -> list[Entry]:
        """The entries whose names hold the run's words in a way that a person could mean."""
        places = run.places
        words = [at for at in places if not self.is_measurement(at)]
        edges = [at for at in (places[0], places[-1]) if self.ordinary[at] and at in words]
        plain = not run.telling and not self._may_be_plain_name(places, words)
        if plain or self._cuts_a_size(places):
            return []
        entries = [self._index.entries[at] for at in islice(run.entries, 4 * MOST_KEYS)]
        if any(map(self._belongs_outside, edges)):
            return self._wholly(entries, places) if len(places) > 1 else []
        entries = [entry for entry in entries if self._numbers_fit(entry, places)]
        together = self._having_in_a_row(entries, words or places)
        if in_a_row or not run.telling or self._links & set(range(places[0], places[-1])):
            return together
        if any(self._tokens[at].is_chinese for at in words):
            return self._fitting_chinese(entries, together, words, bool(edges))
        # An everyday word at either end must stand beside its neighbour in the name too.
        for edge in edges:
            entries = self._having_in_a_row(entries, words[:2] if edge == words[0] else words[-2:])
        return entries

    def _fitting_chinese(
        self, entries: list[Entry], together: list[Entry], words: Sequence[int], plain_edge: bool
    ) -> list[Entry]:
        if len(words) == 1:
            # One character names a thing only as a word of its own, and only as its last.
            alone = self._vocabulary.stands_alone(self._tokens, words[0])
            alone = alone and words[0] not in self._not_names
            return [
                e for e in entries if alone and any(self._in_a_row(c[-1:], words) for c in e.cores)
            ]
        if together:
            return together
        # An abbreviation keeps the order. To end in a common character it must keep both ends.
        # The 段 of 2段 goes with its number, which may stand anywhere.
        counted = {at + 1 for at, token in enumerate(self._tokens) if token.value is not None}
        chinese = [at for at in words if self._tokens[at].is_chinese and at not in counted]
        words = chinese or words
        ends = self._tokens[words[0]].stem, self._tokens[words[-1]].stem
        return [
            entry
            for entry in entries
            if any(self._in_order(form, chinese) for form in entry.forms)
            and (
                not plain_edge or any(core and (core[0], core[-1]) == ends for core in entry.cores)
            )
        ]

    def _having_in_a_row(self, entries: list[Entry], places: Sequence[int]) -> list[Entry]:
        return [e for e in entries if any(self._in_a_row(form, places) for form in e.forms)]

    def _belongs_outside(self, at: int) -> bool:
        """A little word never ends a name, and neither does half of 还有."""
        pairs = (self._tokens[max(at - 1, 0) : at + 1], self._tokens[at : at + 2])
        strangers = [
            pair for pair in pairs if any(t.stem not in self._index.postings for t in pair)
        ]
        halved = any(self._vocabulary.is_frequent("".join(t.raw for t in p)) for p in strangers)
        return at in self.fillers or at in self._links or (self._tokens[at].is_chinese and halved)

    def _cuts_a_size(self, places: Sequence[int]) -> bool:
        tokens, after = self._tokens, places[-1] + 1
        starts_in_unit = (
            tokens[places[0]].value is None
            and self.is_measurement(places[0])
            and not self._is_letter(places[0])
        )
        ends_in_number = tokens[places[-1]].value is not None and after < len(tokens)
        return starts_in_unit or (ends_in_number and self._is_size(tokens[after]))

    def _may_be_plain_name(self, places: Sequence[int], words: Sequence[int]) -> bool:
        """Everyday words alone may be a name, but not those that questions are made of."""
        if not words:
            return len(places) > 1 and any(self._tokens[at].value is None for at in places)
        tokens = [self._tokens[at] for at in words]
        if any(token.is_chinese for token in tokens):
            pairs = [a.text + b.text for a, b in pairwise(tokens)]
            return not all(map(self._vocabulary.is_frequent, pairs))
        return not all(self._vocabulary.is_frequent(token.stem) for token in tokens)

    def _numbers_fit(self, entry: Entry, places: Sequence[int]) -> bool:
        """In "send 3 paint" the 3 is not that of "Paint 3L": its neighbour must match too."""
        for index, at in enumerate(places):
            pairs = [places[index : index + 2], places[max(index - 1, 0) : index + 1]]
            sized = len(pairs[0]) == 2 and self._is_size(self._tokens[pairs[0][1]])
            if self._tokens[at].value is not None and not any(
                len(pair) == 2 and self._in_a_row(form, pair)
                for pair in pairs[: 1 if sized else 2]
                for form in entry.forms
            ):
                return False
        return True

    def _in_a_row(self, form: Form, places: Sequence[int]) -> bool:
        form = tuple(stem for stem in form if stem not in ("of", "and"))
        return any(
            all(form[start + step] in self._spellings[at].stems for step, at in enumerate(places))
            for start in range(len(form) - len(places) + 1)
        )

    def _in_order(self, form: Form, places: Sequence[int]) -> bool:
        rest = iter(form)
        return all(self._tokens[at].stem in rest for at in places)

    def _span(self, run: Run, entries: list[Entry]) -> Span:
        words = [at for at in run.places if not self.is_measurement(at)]
        main = [entry for entry in entries if entry.thing.dimension == self._main]
        others = [entry for entry in entries if entry.thing.dimension != self._main]
        # Places and suppliers are called by the start of their names.
        first = self._spellings[run.places[0]].stems
        leading = [entry for entry in others if any(form[0] in first for form in entry.forms)]
        closest = self._closest(main, words)
        chosen = leading if leading and words and len(closest) != 1 else closest or others
        dimension = chosen[0].thing.dimension
        chosen = [entry for entry in chosen if entry.thing.dimension == dimension]
        exact = [at for at in words if not self._spellings[at].doubtful]
        lone_character = len(words) == 1 and self._tokens[words[0]].is_chinese
        doubtful = (words and not exact) or (
            dimension != self._main
            and (lone_character or (not leading and self._families[dimension] != dimension))
        )
        chosen.sort(key=lambda entry: (len(entry.thing.name), entry.thing.key))
        return Span(
            kind="thing",
            start=run.places[0],
            end=run.places[-1] + 1,
            dimension=dimension,
            keys=tuple(entry.thing.key for entry in chosen[:MOST_KEYS]),
            match="near" if doubtful else "part" if words else "size",
        )

    def _closest(self, entries: list[Entry], words: Sequence[int]) -> list[Entry]:
        """Prefer Tonic 1L to Tonic Zero for "tonic", and Brown Sugar to Sugar Tongs for "sugar"."""
        if not words:
            return entries
        last = self._spellings[words[-1]].stems
        headed = [e for e in entries if any(core[-1] in last for core in e.cores if core)]
        return self._wholly(entries, words) or (headed if len(entries) <= _FEW else []) or entries

    def _wholly(self, entries: list[Entry], words: Sequence[int]) -> list[Entry]:
        return [
            entry
            for entry in entries
            if any(len(core) == len(words) and self._in_a_row(core, words) for core in entry.cores)
        ]
