"""Decides which words are names, which may be another thing, and which are names unknown."""

from collections.abc import Sequence
from itertools import groupby

from rapidfuzz import fuzz

from assistant.engine.core.linear import Linear
from assistant.engine.mentions.entities.homophones import with_homophones
from assistant.engine.mentions.entities.names import NameIndex
from assistant.engine.mentions.entities.partial_names import Part, PartFinder
from assistant.engine.mentions.entities.variants import Variants
from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.masking import neighbour_features
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import Token, as_typed, stretch_around
from assistant.engine.mentions.vocabulary import NAME_LIKE_LISTS, QUESTION_WORDS, KnownWords

# The least probability that a name belongs in a place, by how little the words themselves say.
_FOR_ONE_RARE_WORD = 0.01
_FOR_EVERYDAY_WORDS = 0.75
_FOR_UNKNOWN_WORDS = 0.6
_FOR_UNKNOWN_WORDS_ALONE = 0.25
_FOR_WORDS_ASIDE = 0.97
_SUGGESTIONS = 4
# So many tokens on each side of a word tell whether it is a name.
_NEAR = 60


class Linker:
    """Works on one message."""

    def __init__(
        self,
        tokens: Sequence[Token],
        index: NameIndex,
        scanner: Scanner,
        vocabulary: KnownWords,
        neighbours: Linear,
        variants: Variants,
    ) -> None:
        self._tokens, self._index, self._scanner = tokens, index, scanner
        self._vocabulary, self._neighbours, self._variants = vocabulary, neighbours, variants
        self._parts = PartFinder(tokens, index, scanner, vocabulary)
        # A guess is enough to look for a name, but not to stop the user with a question.
        self._ordinary = vocabulary.ordinary(tokens, guess=False)
        self._main = next(iter(scanner.families))

    def link(self, spans: list[Span]) -> list[Span]:
        parts = self._parts.find(spans)
        taken = positions(part.span for part in parts)
        spans = [span for span in spans if not taken & positions([span])]
        sure = [span for span in spans if self._is_sure(span)]
        sure += [part.span for part in parts if self._least_score(part) is None]
        everyday = (span for span in spans if not self._is_sure(span))
        doubted = [(span, _FOR_UNKNOWN_WORDS) for span in everyday if not self._ranks(span, sure)]
        doubted += [(p.span, least) for p in parts if (least := self._least_score(p)) is not None]
        kept = [span for span, least in doubted if self._belongs(span, sure) > least]
        spans = self._merged(sorted([*sure, *kept], key=lambda span: span.start))
        spans = self._variants.narrowed(spans)
        modifiers = [
            k for k in self._scanner.keywords(self._tokens, spans) if k.group == "modifier"
        ]
        taken = positions(spans)
        spans = self._without_glosses([self._with_neighbours(s, taken, modifiers) for s in spans])
        spans = sorted(spans + self._unknown(spans), key=lambda span: span.start)
        return with_homophones(self._tokens, spans, self._index, self._main)

    def _is_sure(self, span: Span) -> bool:
        """A category called "Other" or "Sale" is a name only where a name belongs."""
        words = self._tokens[span.start : span.end]
        text = words[0].stem if len(words) == 1 else as_typed(words)
        marked = words[0].raw.isupper() or self._vocabulary.is_plural_noun(words[0])
        return span.kind != "thing" or marked or not self._vocabulary.is_frequent(text)

    def _ranks(self, span: Span, others: Sequence[Span]) -> bool:
        """In "the top 3", the word asks for a ranking, even beside a category called "Tops"."""
        keywords = self._scanner.keywords(self._tokens, others)
        return any(each.group == "rank" and each.start == span.start for each in keywords)

    def _least_score(self, part: Part) -> float | None:
        run = part.run
        if part.span.match == "near" and len(run.places) == 1:
            return _FOR_UNKNOWN_WORDS_ALONE
        if part.span.match == "size" or (run.telling and len(run.places) > 1):
            return None
        if run.telling or (part.whole and len(run.places) > 1):
            return _FOR_ONE_RARE_WORD
        # A word that no example has is likelier a name, when it is in one, than an idle word.
        unseen = any(self._vocabulary.is_unseen(self._tokens[at]) for at in run.places)
        return _FOR_UNKNOWN_WORDS_ALONE if unseen else _FOR_EVERYDAY_WORDS

    def _belongs(self, span: Span, others: Sequence[Span]) -> float:
        start, end = max(span.start - _NEAR, 0), span.end + _NEAR
        near = [each for each in (*others, span) if start <= each.start and each.end <= end]
        near = [each.but(start=each.start - start, end=each.end - start) for each in near]
        items = self._scanner.items(self._tokens[start:end], near)
        at = next(at for at, item in enumerate(items) if item.span is near[-1])
        scores = self._neighbours.scores(neighbour_features(items, at, at + 1))
        return self._neighbours.probabilities(scores, "name").get("True", 0.0)

    def _merged(self, spans: list[Span]) -> list[Span]:
        """Join the pieces of one name: "三升的颜料", "paint, the 3L"."""
        merged: list[Span] = []
        for span in spans:
            last = merged[-1] if merged else None
            if last and last.kind == span.kind == "thing" and last.dimension == span.dimension:
                gap = range(last.end, span.start)
                beside = all(
                    at in self._parts.fillers or self._tokens[at].text == "," for at in gap
                )
                shared = tuple(key for key in last.keys if key in span.keys)
                sized = [each for each in (last, span) if each.match != "size"]
                if beside and (shared or len(sized) == 1):
                    match = "part" if shared and "near" not in (last.match, span.match) else "near"
                    merged[-1] = last.but(end=span.end, keys=shared or sized[0].keys, match=match)
                    continue
            merged.append(span)
        return merged

    def _without_glosses(self, spans: list[Span]) -> list[Span]:
        """Drop the words that only say what kind of thing is named: "kite day, any box kites?"."""
        keywords = self._scanner.keywords(self._tokens, spans)
        links = {at for c in keywords if c.tag == "link.list" for at in (c.start, c.end)}
        named = [s for s in spans if s.dimension == self._main and len(s.keys) == 1]

        counted = {keyword.end for keyword in keywords if keyword.tag == "question.amount"}

        def is_gloss(span: Span) -> bool:
            if span.match != "part" or {span.start, span.end} & links:
                return False
            if span.end - span.start == 1 and span.start in counted:
                return any(s.end < span.start for s in named)  # "Emma, how many copies?"
            return (span.dimension, len(span.keys)) != (self._main, 1) and any(
                s.keys[0] in span.keys and s.end - s.start > span.end - span.start for s in named
            )

        return [span for span in spans if not is_gloss(span)]

    def _with_neighbours(self, span: Span, taken: set[int], modifiers: Sequence[Keyword]) -> Span:
        """Red marbles are not the green ones that "marbles" alone would find."""
        if span.kind != "thing" or span.match == "size" or not span.keys:
            return span
        if span.dimension != self._main and span.match == "full":
            return span
        start, end = span.start, span.end
        modifier = next((each for each in modifiers if each.end == start), None)
        sized = any(token.value is not None for token in self._tokens[start:end])
        modifier = None if sized else modifier
        if modifier and not self._ends_a_word(start - 1):
            start = modifier.start
        for keyword in () if sized else modifiers:
            # "Marbles in red", 弹珠红色的.
            after_in = keyword.start == end + 1 and self._tokens[end].text == "in"
            closes = keyword.end == len(self._tokens) or self._tokens[keyword.end].is_mark
            if (after_in and closes) or (
                keyword.start == end and keyword.end in self._variants.labels
            ):
                end, modifier = keyword.end, keyword
        while self._is_strange(start - 1, taken):
            start -= 1
        while self._is_strange(end, taken):
            end += 1
        size = (
            self._size_at(end, taken)
            or self._size_at(start - 2, taken)
            or self._number_at(span, taken)
        )
        added = self._tokens[start : span.start] + self._tokens[span.end : end]  # type: ignore[operator]
        # One odd character beside a whole name is more often a verb than a variant.
        slight = span.match == "full" and not modifier and len(added) == 1 and added[0].is_chinese
        if not size and (slight or not added):
            return span
        return span.but(
            start=min([start, *size]), end=max([end, *(at + 1 for at in size)]), match="near"
        )

    def _ends_a_word(self, at: int) -> bool:
        pair = "".join(token.raw for token in self._tokens[max(at - 1, 0) : at + 1])
        return at > 0 and self._tokens[at].is_chinese and self._vocabulary.is_phrase(pair)

    def _size_at(self, at: int, taken: set[int]) -> list[int]:
        places = [at, at + 1]
        if at < 0 or at + 1 >= len(self._tokens) or taken & set(places):
            return []
        number, unit = self._tokens[at], self._tokens[at + 1]
        return (
            places
            if number.value is not None and self._scanner.lexicon.tokenise.is_size(unit)
            else []
        )

    def _number_at(self, span: Span, taken: set[int]) -> list[int]:
        """The 9 of "Volume 9", when there are only volumes 1 and 2."""
        after = self._tokens[span.end : span.end + 2]
        bare = (
            bool(after) and after[0].raw.isdigit() and not (len(after) > 1 and after[1].is_chinese)
        )
        return [span.end] if bare and len(span.keys) > 1 and span.end not in taken else []

    def _is_strange(self, at: int, taken: set[int]) -> bool:
        if not 0 <= at < len(self._tokens) or at in taken:
            return False
        scrap = len(self._tokens[at].text) == 1 and not self._tokens[at].is_chinese
        return not (
            scrap
            or at in self._variants.labels
            or self._ordinary[at]
            or self._parts.is_measurement(at)
        )

    def _unknown(self, spans: Sequence[Span]) -> list[Span]:
        """Strange words where a name belongs. Passing over them would give a broader answer."""
        keywords = self._scanner.keywords(self._tokens, spans)
        listed = (keyword for keyword in keywords if keyword.group not in NAME_LIKE_LISTS)
        taken = positions(spans) | {
            at
            for keyword in listed
            for at in range(keyword.start, keyword.end)
            if not self._tokens[at].is_chinese or keyword.end - keyword.start > 1
        }
        named = any(span.dimension == self._main for span in spans)

        def is_odd(at: int) -> bool:
            # With no product named, even an everyday word that no example has may be one: "bin".
            token = self._tokens[at]
            unseen = (
                not (named or token.is_chinese or at in taken)
                and token.text.isalpha()
                and self._vocabulary.is_unseen(token)
            )
            return unseen or self._is_strange(at, taken)

        found = []
        for odd, run in groupby(range(len(self._tokens)), is_odd):
            places = list(run)
            span = Span(kind="thing", start=places[0], end=places[-1] + 1, match="near")
            # A run that sounds just like a name is that name, wherever it stands.
            if odd and with_homophones(self._tokens, [span], self._index, self._main)[0].keys:
                found.append(span)
            elif (
                odd
                and self._belongs(span, spans) > self._least_for_unknown(places, keywords, named)
                and self._vocabulary.may_be_noun(self._tokens, span.start, span.end)
            ):
                found.append(self._with_suggestions(span, positions(spans)))
        return found

    def _least_for_unknown(
        self, places: Sequence[int], keywords: Sequence[Keyword], named: bool
    ) -> float:
        if all(self._ordinary[at] for at in places):
            exclaimed = len(stretch_around(self._tokens, places[0])) == 1 < len(self._tokens)
            return _FOR_WORDS_ASIDE if exclaimed else _FOR_EVERYDAY_WORDS
        if self._vocabulary.is_proper_name(self._tokens, places[0], places[-1] + 1):
            return _FOR_ONE_RARE_WORD
        if self._is_an_aside(places[0], keywords, named):
            return _FOR_WORDS_ASIDE
        return _FOR_UNKNOWN_WORDS if named else _FOR_UNKNOWN_WORDS_ALONE

    def _is_an_aside(self, at: int, keywords: Sequence[Keyword], named: bool) -> bool:
        """Whether a word is in a preamble, and the question has a subject without it."""
        own = stretch_around(self._tokens, at)
        asking = [c.start in own for c in keywords if c.tag in QUESTION_WORDS]
        listing = any(c.group == "noun" and c.start not in own for c in keywords)
        return bool(asking) and not any(asking) and (named or listing)

    def _with_suggestions(self, span: Span, taken: set[int]) -> Span:
        # In "clay marbles" only the first word is strange, but the second says what to suggest.
        after = self._tokens[span.end : span.end + 1]
        if (
            after
            and after[0].stem in self._index.postings
            and span.end not in self._parts.fillers | taken
        ):
            span = span.but(end=span.end + 1)
        stems = [token.stem for token in self._tokens[span.start : span.end]]
        sharing = [self._index.entries[at] for at in sorted(self._index.having(stems))[:500]]
        typed = "".join(stems)
        scored = [
            (max(fuzz.ratio(typed, "".join(f)) + (f[0] == stems[0]) for f in e.forms), e.thing)
            for e in sharing
        ]
        best = [thing for score, thing in sorted(scored, key=lambda pair: -pair[0]) if score >= 40]
        keys = [thing.key for thing in best if thing.dimension == best[0].dimension]
        return (
            span.but(dimension=best[0].dimension, keys=tuple(keys[:_SUGGESTIONS])) if best else span
        )
