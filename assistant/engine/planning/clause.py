"""One clause of a message, as the mentions that a reading must account for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.masking import Item, Word
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token, as_typed
from assistant.engine.mentions.vocabulary import QUESTION_WORDS, unseen_words

# How many little words may stand between a phrase such as "except" and what it applies to.
_REACH = 4
_LITTLE = ("link.filler", "link.loose")
_EQUALS = frozenset(["of", "at", "is", "are", "as", "their", "a", *"为是装件个"])
_CLAUSE_ENDS = frozenset("?.;,!:。")


@dataclass(frozen=True)
class Clause:
    tokens: Sequence[Token]
    spans: Sequence[Span]
    scanner: Scanner
    # How often the examples about data have each word.
    counts: Mapping[str, int]
    # A word that they have no more often than this is unknown. In training, it has itself once.
    rare: int = 0

    @property
    def text(self) -> str:
        return as_typed(self.tokens)

    @property
    def main(self) -> str:
        """The dimension that the domain is mostly about."""
        return next(iter(self.scanner.families))

    def family(self, dimension: str | None) -> str | None:
        """The dimension that this one is reached through: a region's family is the location."""
        return self.scanner.families.get(dimension or "")

    @cached_property
    def keywords(self) -> list[Keyword]:
        return self.scanner.keywords(self.tokens, self.spans)

    @cached_property
    def items(self) -> list[Item]:
        return self.scanner.items(self.tokens, self.spans, self.keywords)

    @cached_property
    def words(self) -> list[Word]:
        words = self.scanner.words(self.keywords, self.spans)
        # The first noun of "store format" and "product category" only says whose it is.
        owners = {(w.start, self.family(w.meanings[0])) for w in words}
        words = [w for w in words if (w.end, w.meanings[0]) not in owners]
        return sorted(words, key=lambda word: word.start)

    def figures_beside(self, span: Span) -> dict[str, Word]:
        """The nearest word for a figure on each side of a threshold, which it may limit."""
        able = [w for w in self.words if "figure" in map(self.scanner.kinds.get, w.meanings)]
        # "Over 5 and under 9" share a word. A threshold further off keeps its word to itself.
        others = self.of_kind("threshold")
        low = max((s.end for s in others if s.end < span.start - 2), default=0)
        high = min((s.start for s in others if s.start > span.end + 2), default=len(self.tokens))
        left = [word for word in able if low <= word.start < span.start][-1:]
        right = [word for word in able if span.end <= word.start < high][:1]
        return dict([*(("left", w) for w in left), *(("right", w) for w in right)])

    @cached_property
    def operators(self) -> list[Keyword]:
        """Words such as "share", "highest" and "those", unless a longer term holds them."""
        return [
            keyword
            for keyword in self.keywords
            if keyword.group in ("operator", "rank", "pronoun", "negation")
            and not any(_is_inside(keyword, other) for other in self.keywords)
        ]

    @cached_property
    def unknown(self) -> list[range]:
        """Words that the data may know nothing of: "footfall", or one that no example has."""
        listed = [range(k.start, k.end) for k in self.keywords if k.group == "unrecorded"]
        taken = positions(self.spans).union(*(range(k.start, k.end) for k in self.keywords))
        unseen = unseen_words(self.tokens, self.counts, self.rare)
        return listed + [word for word in unseen if not taken.issuperset(word)]

    @cached_property
    def cuts(self) -> list[int]:
        """Where a second question might start."""
        taken, count = positions(self.spans), len(self.tokens)
        free = (at for at in range(count) if at not in taken)
        marks = {at + 1 for at in free if self.tokens[at].text in _CLAUSE_ENDS}
        # A Chinese "also" is a verb or an adverb too, so it joins clauses only after a mark.
        links = (k.start for k in self.keywords if k.tag == "link.clause")
        cuts = marks | {at for at in links if not self.tokens[at].is_chinese}
        # "Sales, margin and cost by month" is one list of figures.
        figures = [w for w in self.words if self.scanner.kinds[w.meanings[0]] == "figure"]
        alike: list[Sequence[Word | Keyword]] = [figures, self.operators]
        listed = {
            at
            for each in alike
            for one, other in pairwise(each)
            if other.start - one.end == 1 and self.tokens[one.end].text in (",", "and")
            for at in (one.end, other.start)
        }
        return sorted(at for at in cuts - listed if 1 < at < count - 1)

    def has(self, *tags: str) -> bool:
        return not self._lists.isdisjoint(tags)

    @cached_property
    def _lists(self) -> set[str]:
        return {name for keyword in self.keywords for name in (keyword.tag, keyword.group)}

    @cached_property
    def stretches(self) -> list[int]:
        """For each token, and for the end, how many pauses come before it."""
        return [*accumulate((token.is_pause for token in self.tokens), initial=0)]

    @cached_property
    def _asking(self) -> set[int]:
        return {self.stretches[k.start] for k in self.keywords if k.tag in QUESTION_WORDS}

    def sole(self, group: str) -> str:
        """The one list of a group that the clause has words from, if there is just one."""
        names = {keyword.name for keyword in self.keywords if keyword.group == group}
        return names.pop() if len(names) == 1 else ""

    def of_kind(self, *kinds: str) -> list[Span]:
        return [span for span in self.spans if span.kind in kinds]

    def follows(self, tag: str, at: int) -> bool:
        """Whether a listed phrase ends at that token, or only little words stand between."""
        ends = {keyword.end for keyword in self.keywords if keyword.tag == tag}
        little = (k for k in self.keywords if k.tag in _LITTLE or k.group == "noun")
        skipped = {place for k in little for place in range(k.start, k.end)}
        return any(skipped.issuperset(range(end, at)) for end in ends if 0 <= at - end <= _REACH)

    def is_value_of(self, word: Word, number: Span) -> bool:
        """True of "a price of 20" and of "24 to a case"."""
        between = self.tokens[min(word.end, number.end) : max(word.start, number.start)]
        figure = self.scanner.kinds[word.meanings[0]] == "figure"
        return figure and all(token.text in _EQUALS for token in between)

    def negates_a_name(self, keyword: Keyword) -> bool:
        """True of "no" in "who supplies no tea", which a reading can never pass over."""
        skipped = {at for word in self.words for at in range(word.start, word.end)}
        skipped.update(*(range(k.start, k.end) for k in self.keywords if k.tag == "cue.any"))
        names = (span.start for span in self.of_kind("thing") if span.start >= keyword.end)
        direct = any(skipped.issuperset(range(keyword.end, start)) for start in names)
        return keyword.group == "negation" and keyword.start > 0 and direct

    def is_aside(self, at: int) -> bool:
        """Whether a token is in a preamble, and the question stands elsewhere."""
        return bool(self._asking) and self.stretches[at] not in self._asking

    def part(self, start: int, end: int) -> "Clause":
        spans = [
            span.but(start=span.start - start, end=span.end - start)
            for span in self.spans
            if start <= span.start < end
        ]
        return replace(self, tokens=self.tokens[start:end], spans=spans)

    def with_spans(self, spans: Sequence[Span]) -> "Clause":
        return self if spans == self.spans else replace(self, spans=spans)


def _is_inside(keyword: Keyword, other: Keyword) -> bool:
    longer = other.end - other.start > keyword.end - keyword.start
    phrase = other.group in ("term", "rank", "operator", "question") and keyword.group != "rank"
    return longer and phrase and other.start <= keyword.start < other.end
