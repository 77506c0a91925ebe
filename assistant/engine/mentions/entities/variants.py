"""Tells a thing's variants apart by the words in which their names differ, in any order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise, product

from assistant.engine.domain.catalogue import Entity
from assistant.engine.mentions.entities.names import Form, NameIndex, words_of
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import VARIANT, Span, positions
from assistant.engine.mentions.tokens import Token, as_typed
from assistant.engine.mentions.vocabulary import KnownWords

_MOST_VARIANTS = 40
_MOST_COMPARED = 2000
_REACH = 8
_SCALES = {"l": ("ml", 1000), "kg": ("g", 1000), "m": ("mm", 1000), "cm": ("mm", 10)}
# The word lists whose words ask something, and so are no part of a name.
_ASKING = ("term", "rank", "question", "noun", "exclude", "pronoun")


class Variants:
    """Works on one message. `things` are the main dimension's, or none if it has no variants."""

    def __init__(
        self,
        tokens: Sequence[Token],
        things: Mapping[str, Entity],
        scanner: Scanner,
        vocabulary: KnownWords,
    ) -> None:
        self._tokens, self._things, self._vocabulary = tokens, things, vocabulary
        self._tokenise, self._main = scanner.lexicon.tokenise, next(iter(scanner.families))
        self._spellings = [{token.stem} for token in tokens]
        self._glue: set[int] = set()
        self._asking: set[int] = set()
        self.labels: set[int] = set()
        self._sizing: set[str] = set()
        for keyword in scanner.lexicon.keywords(tokens):
            places = range(keyword.start, keyword.end)
            if keyword.group == "variant" and tokens[keyword.start].raw.isdigit():
                continue  # "One" is a label, and 1 is not.
            if keyword.tag in ("link.filler", "unit.piece") or keyword.group == "variant":
                self._glue.update(places)
            elif keyword.group in _ASKING:
                self._asking.update(places)
            if keyword.tag == "variant.label":
                self.labels.update(places)
            if keyword.group == "sizing":
                self._sizing.add(keyword.name)
            if keyword.group == "same_size":
                for at in places:
                    self._spellings[at] = {tokens[at].stem, keyword.name}

    def narrowed(self, spans: Sequence[Span]) -> list[Span]:
        """ "Gloves, navy, in a 9" is one name. The longest span takes over the pieces beside it."""
        spans = list(spans)
        for span in sorted(spans, key=lambda each: (each.match == "size", each.start - each.end)):
            several = self._is_loose(span) and 1 < len(span.keys) <= _MOST_VARIANTS
            if several and span.match == "part" and any(span is each for each in spans):
                blocked = positions(each for each in spans if not self._is_loose(each))
                grown = self._grown(self._grown(span, 1, blocked), -1, blocked)
                spans = [s for s in spans if s.end <= grown.start or grown.end <= s.start]
                spans.append(grown)
        return sorted(spans, key=lambda span: span.start)

    def sibling(self, key: str, spans: Sequence[Span], index: NameIndex) -> Span | None:
        """What "the navy one" or "and the 9?" means, just after a question about `key`."""
        own = self._forms(key)
        blocked = positions(each for each in spans if not self._is_loose(each))
        named = positions(each for each in spans if each.kind == "thing") - blocked
        stems = set().union(*own)
        said = [
            at
            for at in range(len(self._tokens))
            if at in named or (at not in blocked | self._glue and self._may_tell_apart(at))
        ]
        new = [at for at in said if not self._spellings[at] & stems and at not in self._glue]
        # "And the lamp?" after the desk fan need not be the desk lamp.
        least_shared = 2 if named and max(named) + 1 not in self.labels else 1
        ranked: dict[tuple[int, int], list[str]] = {}
        hits: dict[str, list[int]] = {}
        having = index.having(stem for at in new for stem in self._spellings[at])
        for entry in (index.entries[at] for at in islice(having, _MOST_COMPARED)):
            theirs = set().union(*entry.forms)
            found = [at for at in said if self._spellings[at] & theirs]
            changes = min(_changes(own, entry.forms, least_shared), default=None)
            fits = named.intersection(new) <= set(found) and entry.thing.dimension == self._main
            if fits and changes is not None and (named or self._is_set_off(found)):
                ranked.setdefault((-len(found), changes), []).append(entry.thing.key)
                hits[entry.thing.key] = found
        if not ranked:
            return None
        keys = sorted(ranked[min(ranked)])
        places = sorted({*hits[keys[0]], *named})
        start, end = places[0], places[-1] + 1
        while end < len(self._tokens) and end not in blocked and self._spellings[end] & stems:
            end += 1
        if end - start > _REACH or blocked.intersection(range(start, end)):
            return None
        text = as_typed(self._tokens[start:end])
        span = Span(kind="thing", start=start, end=end, text=text, dimension=self._main)
        repeated = [self._tokens[at] for at in named.difference(new)]
        leans = all(map(self._tokenise.is_size, repeated)) or end in self.labels
        return span.but(keys=tuple(keys), match="part", unit=VARIANT if leans else None)

    def by_size(self, keys: Sequence[str]) -> tuple[str, ...]:
        """The one that "the bigger one" or 小的 picks, if all have a size in one unit."""
        sizes = {key: self._size(key) for key in keys}
        units = {size and size[0] for size in sizes.values()}
        if len(self._sizing) != 1 or len(units) != 1 or None in units or len(keys) < 2:
            return ()
        best = (max if "largest" in self._sizing else min)(filter(None, sizes.values()))
        return tuple(key for key in keys if sizes[key] == best)

    def _size(self, key: str) -> tuple[str, float] | None:
        words = self._tokenise(self._things[key].name) if key in self._things else []
        numbers = [at for at, word in enumerate(words) if word.value is not None]
        if not numbers:
            return None
        unit = "".join(word.stem for word in words[numbers[-1] + 1 :][:1])
        base, scale = _SCALES.get(unit, (unit, 1))
        return base, (words[numbers[-1]].value or 0) * scale

    def _grown(self, span: Span, step: int, blocked: set[int]) -> Span:
        forms = {key: self._forms(key) for key in span.keys}
        stems = {key: set().union(*each) for key, each in forms.items()}
        keys, edge = span.keys, span.end - 1 if step > 0 else span.start
        for at in range(edge + step, edge + step * _REACH, step):
            if not 0 <= at < len(self._tokens) or at in blocked:
                break
            having = tuple(key for key in keys if self._spellings[at] & stems[key])
            if having and having != keys and self._is_part_of(at, forms[having[0]]):
                keys, edge = having, at
            elif having == keys != span.keys and at == edge + step and at not in self._asking:
                edge = at
            elif not (at in self._glue or having == keys):
                break
        if step > 0 and keys != span.keys and edge + 1 in self.labels:
            edge += 1
        start, end = min(span.start, edge), max(span.end, edge + 1)
        # With every word of "Phone 64GB" said, "Phone Pro 64GB" is not meant.
        said = set().union(*self._spellings[start:end])
        whole = tuple(key for key in keys if any(said.issuperset(form) for form in forms[key]))
        return span.but(keys=whole or keys, start=start, end=end)

    def _may_tell_apart(self, at: int) -> bool:
        token = self._tokens[at]
        return not (token.is_mark or at in self._asking or (at in self._glue and token.raw != "A"))

    def _is_part_of(self, at: int, forms: Sequence[Form]) -> bool:
        """Whether a word that the name has is meant as that, and not as a quantity or the like."""
        token, after = self._tokens[at], self._tokens[at + 1 : at + 2]
        if not self._may_tell_apart(at):
            return False
        if token.value is not None:
            pairs = {pair for form in forms for pair in pairwise(form)}
            closing = self._tokens[at - 1].text == "in" and all(each.is_mark for each in after)
            paired = any(
                (token.stem, s) in pairs for each in self._spellings[at + 1 : at + 2] for s in each
            )
            return closing or paired or bool({at - 1, at + 1} & self.labels)
        stems = set().union(*forms)
        # The 大 of 大概 is no size.
        strangers = [
            self._tokens[min(at, other) : max(at, other) + 1]
            for other in (at - 1, at + 1)
            if 0 <= other < len(self._tokens)
            and other not in self._glue
            and self._tokens[other].stem not in stems
        ]
        return not token.is_chinese or not any(
            self._vocabulary.is_phrase(as_typed(pair)) for pair in strangers
        )

    def _is_set_off(self, places: Sequence[int]) -> bool:
        """Everyday words name a variant in "the floor one", but not in "on the floor today"."""
        after = places[-1] + 1
        rest = (t for at, t in enumerate(self._tokens) if at >= after and at not in self._glue)
        ends = all(token.is_mark or token.raw == "呢" for token in rest)
        if self._tokens[places[0]].is_chinese and len(places) == 1:
            ends = ends and self._vocabulary.stands_alone(self._tokens, places[0])
        return (ends and len(self._tokens) <= 6) or bool({places[0] - 1, after} & self.labels)

    def _is_loose(self, span: Span) -> bool:
        """Whether the span may turn out to be a piece of a variant's name."""
        piece = span.kind == "thing" and (span.dimension == self._main or span.match == "near")
        return (piece and span.match != "full") or (span.kind == "number" and span.match == "full")

    def _forms(self, key: str) -> list[Form]:
        names = (self._things[key].name, *self._things[key].aliases) if key in self._things else ()
        return [tuple(word.stem for word in words_of(self._tokenise(name))) for name in names]


def _changes(own: Sequence[Form], others: Sequence[Form], least_shared: int) -> Iterator[int]:
    """How many words differ, for each pair of names that are more alike than not."""
    for one, other in product(map(set, own), map(set, others)):
        if len(one & other) >= max(least_shared, len(one - other)):
            yield len(one ^ other)
