"""One clause of a message, and what the classifier makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.masking import (
    Item,
    asking_part,
    message_features,
    neighbour_features,
)
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import Token, as_typed, stretch_around
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning.classifier import NONE, Scores

# How far a word such as "except" reaches over little words to its thing.
_REACH = 4
_LITTLE = ("link.filler", "link.loose")
# With such a lead on the words alone, the embedding model is not even loaded.
_CLEAR_LEAD = 1.2
_ENOUGH_EXAMPLES = 40
_MEANING_SHARE = 0.4
_ASKING_SHARE = 0.25
# When the whole message is like no example, its preamble is likely to blame.
_LOST = -0.3
_ASKING_SHARE_IF_LOST = 0.6


@dataclass(frozen=True)
class Clause:
    tokens: Sequence[Token]
    spans: Sequence[Span]
    reader: Reader
    # Set on a later clause of a message that takes its subject from the clause before.
    is_continuation: bool = False
    # Set when splitting the message has already settled what this clause asks for.
    ask: str | None = None

    @property
    def text(self) -> str:
        return as_typed(self.tokens)

    @property
    def families(self) -> Mapping[str, str]:
        """Each dimension, with the one that it is reached through: a region's is the location."""
        return self.reader.scanner.families

    @property
    def main(self) -> str:
        """The dimension that the domain is mostly about."""
        return next(iter(self.families))

    def family(self, dimension: str | None) -> str | None:
        return self.families.get(dimension or "")

    @cached_property
    def plain(self) -> "Clause":
        """The clause with its doubtful names as ordinary words again."""
        return self.with_spans([span for span in self.spans if span.match != "near"])

    @cached_property
    def keywords(self) -> list[Keyword]:
        return self.reader.scanner.keywords(self.tokens, self.spans)

    @cached_property
    def items(self) -> list[Item]:
        return self.reader.scanner.items(self.tokens, self.spans)

    @cached_property
    def scores(self) -> dict[str, Scores]:
        return self._score(self.items)

    @cached_property
    def asks(self) -> list[tuple[str, float]]:
        """What it may be asking for, best first."""
        scores, meaning = self.scores["ask"], self.reader.meaning
        second, first = sorted([-1, *scores.values()])[-2:]
        if first - second < _CLEAR_LEAD:
            if len(asking := asking_part(self.items, loosely=first <= _LOST)) < len(self.items) - 2:
                share = _ASKING_SHARE if first > _LOST else _ASKING_SHARE_IF_LOST
                scores = _blended(scores, self._score(asking)["ask"], share)
            scores = _blended(scores, meaning.score(self.items) if meaning else {}, _MEANING_SHARE)
        return sorted(scores.items(), key=lambda pair: -pair[1])

    def best(self, head: str) -> str | None:
        scores = self.scores.get(head, {NONE: 0})
        label = max(scores, key=scores.__getitem__)
        return None if label == NONE else label

    def leaning(self, head: str) -> float:
        """For a yes-or-no head: above 0 means yes."""
        return self.scores.get(head, {}).get("True", -0.5)

    def is_well_taught(self, head: str, label: str) -> bool:
        return self.reader.classifier.examples.get(f"{head}={label}", 0) >= _ENOUGH_EXAMPLES

    def has(self, *tags: str) -> bool:
        return any(cue.tag in tags or cue.group in tags for cue in self.keywords)

    def of_kind(self, kind: str) -> list[Span]:
        return [span for span in self.spans if span.kind == kind]

    def roles(self, span: Span) -> Scores:
        at = next(at for at, item in enumerate(self.items) if item.span is span)
        scores = self.reader.classifier.neighbours.score(neighbour_features(self.items, at, at + 1))
        roles = dict(scores.get(f"{span.kind} role", {NONE: 0.0}))
        # A preposition outweighs all else, since stock sent the wrong way is a costly mistake.
        for cue in self.keywords:
            if cue.group == "role" and span.kind == "thing" and self.follows(cue.tag, span.start):
                roles[cue.name] = max(roles.get(cue.name, 0), 2 if cue.end == span.start else 1)
        return roles

    def is_excluded(self, span: Span) -> bool:
        """Also true of a retracted span. "Except A and B" excludes both."""
        first, last = self._list_around(span)
        if self.follows("exclude.before", first.start):
            return True
        if self._precedes("exclude.after", last.end):
            # In "口琴去掉预留的" the word is not about the one product named.
            ends = (
                c.end for c in self.keywords if c.tag == "exclude.after" and c.start >= last.end
            )
            after = self.tokens[min(ends) :][:1]
            return span.dimension != self.main or all(
                t.is_mark or t.raw in "呢吧了的" for t in after
            )
        if self._is_corrected(span):
            return True
        roles = self.roles(span)
        # A name is taken back only in favour of another.
        replaced = sum(each.kind == span.kind for each in self.spans) > 1
        return max(roles.get("not", -1), roles.get("old", -1) if replaced else -1) > 0.2

    def is_added(self, span: Span) -> bool:
        """True of the warehouse in "all the stores, including the warehouse"."""
        family, whole = self.family(span.dimension), self.has("cue.whole")
        nouns = [cue for cue in self.keywords if cue.tag == f"noun.{family}"]
        alike = (s for s in self.spans if s is not span and s.dimension == span.dimension)
        if not (nouns or whole or self.has("link.total")) or not all(map(self.is_excluded, alike)):
            return False
        joined = self.follows("link.list", span.start) and self.tokens[span.start - 1].raw != ","
        return (
            (joined and any(0 < span.start - noun.end <= 3 for noun in nouns))
            or ((whole or self.has("cue.any")) and self.follows("link.instead", span.start))
            or self.follows("also.before", span.start)
            or self._precedes("also.after", span.end)
        )

    def _is_corrected(self, span: Span) -> bool:
        """True of the 60 in "order 60, sorry, 72" and in "swap 60 for 72"."""
        alike = (s for s in self.spans if (s.kind, s.dimension) == (span.kind, span.dimension))
        swapped = self.follows("link.swap", span.start)
        later = (each for each in alike if each.start >= span.end)
        tags = ("cue.correction", "link.restate")
        return any(swapped or self.follows(tag, each.start) for each in later for tag in tags)

    def follows(self, tag: str, at: int) -> bool:
        """Whether a listed phrase ends at that token, or only little words stand between."""
        skipped = self._little_words()
        ends = {cue.end for cue in self.keywords if cue.tag == tag}
        for _ in range(_REACH + 1):
            if at in ends:
                return True
            at -= 1
            if at not in skipped and not (tag == "cue.correction" and self.tokens[at].is_mark):
                break
        return False

    def is_in_question(self, at: int) -> bool:
        """Whether a token stands with the question word, and not in a preamble."""
        own = stretch_around(self.tokens, at)
        asking = [c.start in own for c in self.keywords if c.tag in QUESTION_WORDS]
        return any(asking) or len(own) >= len(self.tokens) - 1

    def list_start(self, at: int) -> int:
        """Where "product and store" starts, given where "store" does."""
        for link in (cue for cue in self.keywords if cue.tag == "link.list" and cue.end == at):
            return next(
                (c.start for c in self.keywords if c.group == "noun" and c.end == link.start), at
            )
        return at

    def part(self, start: int, end: int) -> "Clause":
        spans = [
            span.but(start=span.start - start, end=span.end - start)
            for span in self.spans
            if start <= span.start < end
        ]
        return Clause(self.tokens[start:end], spans, self.reader)

    def with_spans(self, spans: Sequence[Span]) -> "Clause":
        return self if spans == self.spans else replace(self, spans=spans)

    def _score(self, items: Sequence[Item]) -> dict[str, Scores]:
        classifier = self.reader.classifier
        return classifier.clause.score(message_features(items, classifier.common))

    def _precedes(self, tag: str, at: int) -> bool:
        skipped = self._little_words()
        for cue in self.keywords:
            if cue.tag == tag and cue.start >= at and skipped.issuperset(range(at, cue.start)):
                # In "A不算B" the word is B's, and in "A不算预留" it is the term's.
                starts = {span.start for span in self.of_kind("thing")}
                terms = (c for c in self.keywords if c.group == "term")
                return cue.end not in starts and not any(c.start <= cue.end < c.end for c in terms)
        return False

    def _little_words(self) -> set[int]:
        little = (cue for cue in self.keywords if cue.tag in _LITTLE or cue.group == "noun")
        return {at for cue in little for at in range(cue.start, cue.end)}

    def _list_around(self, span: Span) -> tuple[Span, Span]:
        links = {at for c in self.keywords if c.tag == "link.list" for at in range(c.start, c.end)}
        links -= {at for at in links if self.tokens[at].raw == ","}
        between = links | self._little_words()
        group: list[Span] = []
        for each in self.spans:
            last = group[-1] if group else each
            gap = set(range(last.end, each.start))
            alike = (each.kind, self.family(each.dimension)) == (
                last.kind,
                self.family(last.dimension),
            )
            if not (alike and gap <= between and (gap & links or not gap)):
                if span in group:
                    break
                group = []
            group.append(each)
        return group[0], group[-1]


def _blended(scores: Scores, others: Scores, share: float) -> Scores:
    return {ask: own + share * (others.get(ask, own) - own) for ask, own in scores.items()}
