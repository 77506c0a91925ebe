"""Settles a name or a word that several tables have, by the tables that the message names.

Leeds may be a customer's city and a branch's. In "how many branches are in Leeds" it is a branch's.
"""

from collections.abc import Collection, Mapping, Sequence

from assistant.engine.domain.catalogue import Catalogue, Entity
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.entities.names import NameIndex, joined, words_of
from assistant.engine.mentions.lexicon import Keyword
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

    def record_of(self, name: str) -> str | None:
        """The record that a value or a condition belongs to, as a species does to a pet."""
        homes = self._homes.get(name, ())
        return next((each.name for each in self._domain.records if each.fact in homes), None)

    def placed(
        self,
        span: Span,
        rivals: Mapping[str, list[str]],
        keywords: Sequence[Keyword],
        known: Catalogue,
    ) -> Span:
        """`rivals` has the keys that the span's words have in each dimension."""
        nouns = {(k.start, k.end): k.name for k in keywords if k.group == "noun"}
        # "From Leeds" and "from the depot Leeds", or "origin Leeds" and "Leeds branch".
        starts = {span.start, *(start for start, end in nouns if end == span.start)}
        starts |= {k.start for k in keywords if k.tag == "link.filler" and k.end in starts}
        roles = [k.name for k in keywords if k.group == "role" and k.end in starts]
        beside = [
            k.name
            for k in keywords
            if k.group == "noun" and (k.end in starts or k.start == span.end)
        ]
        meant = [name for name in (*roles, *beside) if name in rivals][:1]
        if not meant:
            named = [k for k in keywords if k.group in ("noun", "term") and k.name in self._homes]
            places = [each.start for each in named]
            others = {k.start: k.name for k in named if places.count(k.start) == 1}
            meant = self.nearest(rivals, span.start, others)
        own = self._domain.dimension
        if meant[1:] and own[meant[0]].key is own[meant[1]].key:
            return span  # No word says which role it has, so no query that needs one can be made.
        # A place is likelier than someone's home town, and the reply says which was read.
        name = min(meant, key=lambda each: len(known.entities[self._domain.root(each)]))
        return span.but(dimension=name, keys=tuple(rivals[name]))

    def _distance(self, name: str, other: str) -> int:
        """In one table; reached from the other's; linked to the other; reaching it; or apart."""
        ours, theirs, reach = (
            self._homes.get(name, set()),
            self._homes.get(other, set()),
            self._domain.reach,
        )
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
