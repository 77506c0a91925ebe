"""Settles a name or a word that several tables have, by the tables that the message names.

Leeds may be a customer's city and a branch's. In "how many branches are in Leeds" it is a branch's.
"""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Table

from assistant.engine.domain.catalogue import Catalogue, Entity
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.entities.names import NameIndex, joined, words_of
from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.masking import Word
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import Token, Tokeniser
from assistant.engine.queries.declarations import Fact


class Homonyms:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        # The facts whose own columns hold each measure, field, condition, record and dimension.
        self._homes: dict[str, set[Fact]] = {each.name: {each.fact} for each in domain.records}
        for record in domain.records:
            for field in (each for each in record.fields if each.name not in domain.record):
                self._homes.setdefault(field.name, set()).add(record.fact)
        self._homes |= {name: {e.fact for e in domain.inputs(name)} for name in domain.measure}
        self._homes |= {each.name: {each.fact} for each in domain.conditions}

    def nearest(self, names: Collection[str], at: int, others: Mapping[int, str]) -> list[str]:
        """The meanings closest to what else is named, which is given by its place."""
        if len(names) == 1:
            return list(names)
        context = [others[place] for place in sorted(others, key=lambda place: abs(place - at))]
        distances = {name: [self._distance(name, other) for other in context] for name in names}
        return [name for name, each in distances.items() if each == min(distances.values())]

    def settled(
        self,
        words: Sequence[Word],
        keywords: Sequence[Keyword],
        spans: Sequence[Span],
        generic: Mapping[str, str],
    ) -> list[Word]:
        """No example teaches what a word with several meanings means, so its neighbours say."""
        fitting = {w: each for w in words if (each := self._fitting(w, words, keywords, generic))}
        others = {word.start: each[0] for word, each in fitting.items() if not each[1:]}
        others |= {span.start: span.dimension for span in spans if span.dimension}
        found = []
        for word, meanings in fitting.items():
            # In "units sold", the second word says which units.
            again = [
                name
                for name in meanings
                if [name] in fitting.values() and generic.get(name) == "<figure>"
            ]
            meant = self.nearest(again or meanings, word.start, others)
            tag = generic.get(meant[0], word.tag)
            # A word such as "latest" ranks by a date as "dearest" does by a price.
            ranks = tag == "<text>" and any(
                k.group == "rank" and k.start == word.start for k in keywords
            )
            found.append(Word(word.start, word.end, "<figure>" if ranks else tag, tuple(meant)))
        return found

    def _fitting(
        self,
        word: Word,
        words: Sequence[Word],
        keywords: Sequence[Keyword],
        generic: Mapping[str, str],
    ) -> list[str]:
        """The word's meanings that are of the kind that the question needs. None if it is idle."""
        said, own = {k.tag for k in keywords}, {k.tag for k in keywords if k.start == word.start}
        others = [each.meanings for each in words if each is not word]
        kinds = {generic.get(name) for name in word.meanings}
        unfit: set[str] = set()
        if "settles.who" in own:  # It stands for a noun, unless there is one.
            things = (name for each in others for name in each if generic.get(name) == "<noun>")
            dated = self._domain.dated_things
            unfit |= {"<noun>"} if any(self._domain.root(e) not in dated for e in things) else set()
        if "<text>" in kinds and ("<condition>" in kinds or "link.verb" in own):
            # "Issued" is a date in "when was it issued". Elsewhere it is a condition, or idle.
            unfit |= {"<condition>", "<figure>"} if "settles.when" in said else {"<text>"}
            unfit |= {"<figure>"} if "settles.counting" in said else set()
            # In "policies started", the word is not about the day that an employee started.
            named = {each[0] for each in others}
            if "link.verb" in own and not any(
                generic.get(e) == "<condition>" and self.record_of(e) in named
                for e in word.meanings
            ):
                unfit.add("<condition>")
            unfit |= {"<noun>"} if self._domain.record.keys().isdisjoint(word.meanings) else set()
        if {"<noun>", "<figure>"} <= kinds:  # "How many payments", but "payments by month".
            listed = any(k.tag == "settles.listing" and k.end == word.start for k in keywords)
            beside = any(all(generic.get(name) == "<figure>" for name in each) for each in others)
            unfit.add("<figure>" if listed or beside or "settles.counting" in said else "<noun>")
        fitting = [name for name in word.meanings if generic.get(name) not in unfit]
        if "settles.popular" in own:  # It counts the rows that point to a thing, not the reverse.
            facts = [self._domain.record[e[0]].fact for e in others if e[0] in self._domain.record]
            return [name for name in fitting if not any(name in each.dimensions for each in facts)]
        return fitting

    def is_word(self, span: Span, spans: Sequence[Span], keywords: Sequence[Keyword]) -> bool:
        """Whether what looks like a name is a word for a column.

        True of "industry" beside Acme Industries, and of a channel called Phone in "Ann's phone".
        """
        owners = {each.dimension for each in spans if each is not span}
        for k in keywords if span.kind == "thing" else ():
            if k.name in self._homes and k.start <= span.start and span.end <= k.end:
                longer = k.end - k.start > span.end - span.start
                owned = k.group == "term" and self.record_of(k.name) in owners
                if (
                    longer
                    or span.match != "full"
                    or (owned and k.name not in self._domain.condition)
                ):
                    return True
        return False

    def record_of(self, name: str) -> str | None:
        """The record that a value or a condition belongs to, as a species does to a pet."""
        homes = self._homes.get(name, ())
        return next((each.name for each in self._domain.records if each.fact in homes), None)

    def placed(
        self,
        span: Span,
        rivals: Mapping[str, list[str]],
        keywords: Sequence[Keyword],
        words: Sequence[Word],
        known: Catalogue,
    ) -> Span:
        """`rivals` has the keys that the span's words have in each dimension."""
        own, nouns = self._domain.dimension, [each for each in keywords if each.group == "noun"]
        # "From Leeds" and "from the Leeds depot", or else "origin Leeds" and "Leeds origin".
        starts = {span.start, *(each.start for each in nouns if each.end == span.start)}
        starts |= {k.start for k in keywords if k.tag == "link.filler" and k.end in starts}
        cues = [k.name for k in keywords if k.group == "role" and k.end in starts]
        owns = span.text.endswith(("'s", "’s"))
        cues += [k.name for k in nouns if k.end == span.start or (k.start == span.end and not owns)]
        # A role, such as an origin, is never assumed. In "the manager of Ann", she is not one.
        roles = [e for e in rivals if own[e].label is not None and e not in self._domain.record]
        said = {
            k.name for k in nouns if k.name in roles and isinstance(own[k.name].key.table, Table)
        }
        meant = [name for name in (*cues, *(() if len(said) > 1 else said)) if name in rivals][:1]
        others = {each.start: each.meanings[0] for each in words if not each.meanings[1:]}
        plain = [name for name in rivals if name not in roles] or roles
        meant = meant or self.nearest(plain, span.start, others)
        # A place is likelier than someone's home town, and the reply says which was read.
        name = min(meant, key=lambda each: len(known.entities[self._domain.root(each)]))
        return span.but(dimension=name, keys=tuple(rivals[name]))

    def _distance(self, name: str, other: str) -> int:
        """In one table; reached from the other's; linked to the other; reaching it; or apart."""
        ours, theirs = self._homes.get(name, set()), self._homes.get(other, set())
        reach = self._domain.reach
        ties = (
            ours & theirs,
            any(name in reach[fact] for fact in theirs),
            any(other in e.field for e in self._domain.records if e.fact in ours),
            any(other in reach[fact] for fact in ours),
        )
        return next((at for at, tie in enumerate(ties) if tie and name != other), len(ties))


def rivals_of(
    span: Span,
    tokens: Sequence[Token],
    known: Catalogue,
    indexes: Sequence[NameIndex],
    tokenise: Tokeniser,
) -> dict[str, list[str]]:
    """By dimension, the keys of the things that have the same code or name as the span's."""
    code = joined(word.text for word in words_of(tokens[span.start : span.end]))
    things: list[Entity] = [each for index in indexes for each in index.codes.get(code, ())]
    if not any(each.dimension == span.dimension for each in things):
        own = known.entities.get(span.dimension or "", {})
        names = (words_of(tokenise(own[key].name)) for key in span.keys if key in own)
        things = [
            e for name in names for e in indexes[0].names.get(joined(w.stem for w in name), ())
        ]
    found: dict[str, list[str]] = {}
    for thing in dict.fromkeys(things):
        found.setdefault(thing.dimension, []).append(thing.key)
    return found | {span.dimension or "": list(span.keys)}
