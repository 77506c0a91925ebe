"""Reads a message against the live catalogue: its spans, its language, and a plain yes or no."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from sqlalchemy import select

from assistant.engine.core.linear import Linear
from assistant.engine.core.reply import Language
from assistant.engine.core.wording import CJK
from assistant.engine.domain.catalogue import Catalogue, Entity
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.entities.full_names import find_full_names
from assistant.engine.mentions.entities.linker import Linker
from assistant.engine.mentions.entities.live_names import LiveNames
from assistant.engine.mentions.entities.names import joined, words_of
from assistant.engine.mentions.entities.variants import Variants
from assistant.engine.mentions.homonyms import rivals_of
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token, as_typed
from assistant.engine.mentions.vocabulary import KnownWords
from assistant.engine.storage.home import Storage

# Among the names that a user has taught, this one stands for "here" and "my store".
HERE = "(here)"
_CONTAINED = re.compile(
    r"""(?:["“'‘](?P<quoted>.+?)["”'’]|(?P<bare>[^\W字的]+))(?:字样|字|一词)?"""
)


class Reader:
    """Both planners work from what this finds, so both link names in the same way."""

    def __init__(
        self,
        domain: Domain,
        storage: Storage,
        scanner: Scanner,
        neighbours: Linear,
        counts: Mapping[str, int],
    ) -> None:
        """`neighbours` tells where a name belongs, and `counts` which words are everyday ones."""
        self._domain, self._storage, self._neighbours = domain, storage, neighbours
        self.scanner = scanner
        self.vocabulary = KnownWords(scanner.lexicon, counts, scanner.families)
        self.names = LiveNames(domain, storage, self.scanner.lexicon)

    @property
    def catalogue(self) -> Catalogue:
        return self.names.latest.catalogue

    def read(
        self, message: str, today: date, taught: Mapping[str, Entity] | None = None
    ) -> list[Span]:
        """`taught` holds this user's own names for things. A list is read row by row."""
        rows, spans, at = message.splitlines(), list[Span](), 0
        if sum(any(map(str.isdigit, row)) for row in rows) < 2:
            return self._read(message, today, taught)
        for row in filter(str.strip, rows):
            found = self._read(row, today, taught, in_list=True)
            spans += (span.but(start=span.start + at, end=span.end + at) for span in found)
            at += len(self.scanner.lexicon.tokenise(row))
        return spans

    def _read(
        self, message: str, today: date, taught: Mapping[str, Entity] | None, in_list: bool = False
    ) -> list[Span]:
        loaded, tokenise = self.names.refresh(), self.scanner.lexicon.tokenise
        tokens = self.tokens(message)
        own = {
            joined(t.stem for t in words_of(tokenise(name))): thing
            for name, thing in (taught or {}).items()
            if name != HERE
        }
        full = find_full_names(tokens, (loaded.names, loaded.references), own, self.vocabulary)
        if part := self._containing(tokens):
            full = [part, *(span for span in full if not positions([span]) & positions([part]))]
        # A number that is also a code is a number in "over 1000" and in "March 2024".
        numeric = [
            s for s in full if all(t.value is not None for t in words_of(tokens[s.start : s.end]))
        ]
        certain = [span for span in full if span not in numeric]
        neighbours, variants = self._neighbours, self.variants(tokens)
        linker = Linker(tokens, loaded.names, self.scanner, self.vocabulary, neighbours, variants)

        def find_names(spans: list[Span]) -> list[Span]:
            units = {c.start for c in self.scanner.keywords(tokens, spans) if c.group == "unit"}
            free = [
                s for s in numeric if not positions([s]) & positions(spans) and s.end not in units
            ]
            return linker.link(spans + free)

        spans = [self._as_member(s) for s in self.scanner.scan(tokens, certain, today, find_names)]
        spans = spans if self._domain.schema else self._placed(spans, tokens)
        if in_list or sum(span.dimension == self._domain.dimensions[0].name for span in spans) > 1:
            spans = [each for span in spans for each in self._apart(span, tokens, today)]
        home = (taught or {}).get(HERE)
        return self._with_home(spans, tokens, home) if home else spans

    def _apart(self, span: Span, tokens: Sequence[Token], today: date) -> list[Span]:
        """In a list, the 6 of "fresh milk 6" is a quantity, and not a size that nothing has."""
        at = span.end - 1
        if span.kind != "thing" or span.match != "near" or tokens[at].value is None:
            return [span]
        names = self._read(as_typed(tokens[span.start : at]), today, None)
        if len(names) != 1 or names[0].end - names[0].start != at - span.start:
            return [span]
        number = Span(kind="number", start=at, end=span.end, text=tokens[at].raw)
        return [names[0].but(start=span.start, end=at), number.but(value=tokens[at].value)]

    def variants(self, tokens: Sequence[Token]) -> Variants:
        main = self._domain.dimensions[0]
        things = self.catalogue.entities[main.name] if main.variants else {}
        return Variants(tokens, things, self.scanner, self.vocabulary)

    def whole_names(self, tokens: Sequence[Token]) -> list[Span]:
        return find_full_names(tokens, [self.names.latest.names], {}, self.vocabulary)

    def tokens(self, message: str) -> list[Token]:
        in_names = self.names.latest.names.postings
        tokens = self.scanner.lexicon.tokenise(message)
        return [
            each if each.stem in in_names else self.vocabulary.corrected(each) for each in tokens
        ]

    def language(self, message: str, spans: Sequence[Span]) -> Language | None:
        """None when the message is only a name, a number or "ok", which any language may hold."""
        if CJK.search(message):
            return "zh"
        taken = positions(span for span in spans if span.kind == "thing")
        words = [
            t.text
            for at, t in enumerate(self.tokens(message))
            if at not in taken and t.raw.isalpha()
        ]
        return "en" if set(words) - {"ok"} or len(message.split()) > 2 else None

    def agrees(self, message: str) -> bool | None:
        """True or False when the whole message is a yes or a no, and None when it says more."""
        tokens = self.scanner.lexicon.tokenise(message)
        keywords = self.scanner.lexicon.keywords(tokens)
        answers = [keyword for keyword in keywords if keyword.group == "answer"]
        covered = {at for keyword in answers for at in range(keyword.start, keyword.end)}
        said = {keyword.name for keyword in answers}
        if others := [at for at, t in enumerate(tokens) if at not in covered and not t.is_mark]:
            # A no may be wordy, because to mistake one costs nothing. A yes may not.
            plain = len(others) <= 5 and all(self.vocabulary.ordinary(tokens))
            asking = any(
                keyword.group in ("question", "term", "noun")
                and not covered.issuperset(range(keyword.start, keyword.end))
                for keyword in keywords
            )
            # The 别 of 分别 is no refusal.
            refuses = any(
                keyword.name == "no"
                and (
                    keyword.end - keyword.start > 1
                    or keyword.start == 0
                    or keyword.start - 1 not in others
                )
                for keyword in answers
            )
            wordy_no = refuses and plain and not asking and not self.read(message, date.today())
            return False if wordy_no else None
        if "no" in said:
            return False
        doubting = any(token.text == "?" for token in tokens) or "doubt" in said
        return True if "yes" in said and not doubting else None

    def _containing(self, tokens: Sequence[Token]) -> Span | None:
        """Everything whose "name contains" a word, or the words in quotes."""
        for cue in (k for k in self.scanner.keywords(tokens, ()) if k.group == "containing"):
            if not (found := _CONTAINED.match(as_typed(tokens[cue.end :]).strip())):
                continue
            word, main = (
                (found["quoted"] or found["bare"]).casefold(),
                self._domain.dimensions[0].name,
            )
            keys = tuple(
                key
                for key, thing in self.catalogue.entities[main].items()
                if any(word in name.casefold() for name in (thing.name, *thing.aliases))
            )
            end = min(cue.end + len(self.tokens(found[0])), len(tokens))
            span = Span(kind="thing", start=cue.start, end=end, dimension=main, keys=keys)
            return span.but(match="all" if keys else "near")
        return None

    def _with_home(self, spans: list[Span], tokens: Sequence[Token], home: Entity) -> list[Span]:
        """A bare "here" is often idle, so it counts only when the message names no other place."""
        if not any(self.scanner.families.get(s.dimension or "") == home.dimension for s in spans):
            bare = [
                keyword
                for keyword in self.scanner.keywords(tokens, spans)
                if keyword.tag == "here.bare"
            ][:1]
            spans += [
                Span(
                    kind="thing",
                    start=c.start,
                    end=c.end,
                    text=as_typed(tokens[c.start : c.end]),
                    unit="here",
                )
                for c in bare
            ]
        placed = {"dimension": home.dimension, "keys": (home.key,)}
        return sorted(
            (s.but(**placed) if s.unit == "here" else s for s in spans), key=lambda s: s.start
        )

    def _placed(self, spans: list[Span], tokens: Sequence[Token]) -> list[Span]:
        """With each name in the dimension that the rest of the message points to."""
        loaded, scanner, placed = self.names.latest, self.scanner, []
        keywords = scanner.keywords(tokens, ())
        spans = [s for s in spans if not scanner.homonyms.is_word(s, spans, keywords)]
        if any(s.kind == "period" for s in spans) or any(k.group == "negation" for k in keywords):
            # "Shipped" is a status, but "shipped last week" and "not shipped" are about a date.
            dated = [each.name for each in self._domain.conditions if each.dated_by is not None]
            terms = {(k.start, k.end) for k in keywords if k.name in dated}
            spans = [span for span in spans if (span.start, span.end) not in terms]
        keywords, indexes = scanner.keywords(tokens, spans), (loaded.names, loaded.references)
        # A doubtful name says nothing of what the words beside it mean.
        words = scanner.words(keywords, ())
        for span in spans:
            rivals = rivals_of(span, tokens, loaded.catalogue, indexes, scanner.lexicon.tokenise)
            if len(rivals) > 1 and span.kind == "thing":
                span = scanner.homonyms.placed(span, rivals, keywords, words, loaded.catalogue)
            placed.append(span)
        return placed

    def _as_member(self, span: Span) -> Span:
        """ "The warehouse" is a place, and not a kind of place, when there is only one."""
        dimension = self._domain.dimension.get(span.dimension or "")
        if not (dimension and dimension.via and span.keys) or span.kind != "thing":
            return span
        if f"name.{dimension.name}.{span.keys[0]}" not in self.scanner.lexicon.lists:
            return span
        members = select(self._domain.dimension[dimension.via].key).where(
            dimension.held_in == span.keys[0]
        )
        with self._storage.data.read() as connection:
            keys = tuple(map(str, connection.scalars(members.limit(2))))
        if len(keys) == 1:
            return span.but(dimension=dimension.via, keys=keys)
        return span if keys else span.but(keys=(), match="near")
