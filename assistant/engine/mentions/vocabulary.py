"""Tells the everyday words of a question from the words that may be a name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from assistant.engine.domain.catalogue import Entity
from assistant.engine.mentions.entities.names import is_slip
from assistant.engine.mentions.lexicon import Lexicon
from assistant.engine.mentions.tokens import Token, as_typed, stem

# A Chinese character is in many words, so alone it must be this common to count as everyday.
_COMMON_CHARACTER = 25
_FREQUENT_WORD = 6
# The word lists that make a stretch of a message a question.
QUESTION_WORDS = ("question.word", "question.amount")
# The word lists whose words may as well be a part of a name.
NAME_LIKE_LISTS = (
    *("modifier", "memory", "answer", "variant", "same_size", "sizing"),
    *("edit", "take_up"),
)
_LONGEST_WORD = 4
# So many characters on each side settle a Chinese word's part of speech.
_CONTEXT = 40
# A past tense, an adverb, a superlative, a drawn-out cry, or too short to say.
_NOT_A_NOUN = re.compile(r"[^e]ed$|[^l]ly$|...est$|(.)\1\1|^[a-z]{1,2}$")
# jieba's tags for nouns, abbreviations, distinguishing words and words that it does not know.
_CHINESE_NOUNS = ("n", "j", "b", "x", "vn")


class KnownWords:
    def __init__(
        self, lexicon: Lexicon, counts: Mapping[str, int], families: Mapping[str, str]
    ) -> None:
        self._lexicon, self._counts, self._families = lexicon, counts, families
        self._listed = {stem(word) for word in lexicon.ordinary}
        phrases = [
            p
            for tag, each in lexicon.lists.items()
            if tag.startswith(("term", "calendar", "noun"))
            for p in each
        ]
        self._adjectives = {
            phrase
            for tag, each in lexicon.lists.items()
            if tag.startswith(("rank", "modifier"))
            for phrase in each
            if stem(phrase) == phrase and not phrase.endswith("er")
        }
        self._keywords = sorted(
            {w for p in phrases for w in p.split() if w.isascii() and len(w) > 3}
        )

    def is_ordinary_word(self, token: Token) -> bool:
        return token.stem in self._listed or token.stem in self._counts

    def is_plural_noun(self, token: Token) -> bool:
        """ "Top" and "short" ask something, but tops and shorts are things."""
        return token.text != token.stem and token.text.removesuffix("s") in self._adjectives

    def is_unseen(self, token: Token) -> bool:
        return token.stem not in self._counts

    def is_frequent(self, word: str) -> bool:
        return self._counts.get(word, 0) >= (
            _FREQUENT_WORD if word.isascii() or len(word) > 1 else _COMMON_CHARACTER
        )

    def is_phrase(self, text: str) -> bool:
        """Whether some Chinese characters are a word, or a pair seen in the examples."""
        return text in self._listed or self._counts.get(text, 0) >= 2

    def ordinary(self, tokens: Sequence[Token], guess: bool = True) -> list[bool]:
        """For each token, whether it is an everyday word or a part of one.

        With `guess`, Chinese characters that only look like a noun together are not.
        """
        flags = [token.is_mark or self._is_ordinary_alone(token) for token in tokens]
        known = [False] * len(tokens)
        for start in range(len(tokens)):
            for end in range(start + 2, min(start + _LONGEST_WORD, len(tokens)) + 1):
                if tokens[start].is_chinese and self.is_phrase(
                    "".join(t.raw for t in tokens[start:end])
                ):
                    known[start:end] = [True] * (end - start)
        for keyword in self._lexicon.keywords(tokens):
            if keyword.group not in (*NAME_LIKE_LISTS, "time"):
                if keyword.end - keyword.start > 1 or not tokens[keyword.start].is_chinese:
                    known[keyword.start : keyword.end] = [True] * (keyword.end - keyword.start)
                flags[keyword.start] = True
        # Two common characters can make a noun that is not common at all, as 大 and 米 do.
        for noun in _chinese_words(tokens, guess=guess):
            if len(noun) > 1 and not any(known[noun.start : noun.stop]):
                flags[noun.start : noun.stop] = [False] * len(noun)
        for place in _chinese_words(tokens, ("ns",), guess=False):
            if len(place) > 1 and not self.is_phrase(as_typed(tokens[place.start : place.stop])):
                flags[place.start : place.stop] = known[place.start : place.stop] = [False] * len(
                    place
                )
        return [
            (flag or in_phrase) and not self.is_plural_noun(token)
            for token, flag, in_phrase in zip(tokens, flags, known, strict=True)
        ]

    def may_be_noun(self, tokens: Sequence[Token], start: int, end: int) -> bool:
        """Whether some words that no list has could be a name at all, by their part of speech."""
        if not all(token.is_chinese for token in tokens[start:end]):
            return not all(_NOT_A_NOUN.search(token.text) for token in tokens[start:end])
        skipped = max(start - _CONTEXT, 0)
        nouns = _chinese_words(tokens[skipped : end + _CONTEXT])
        start, end = start - skipped, end - skipped
        if end - start == 1:
            return range(start, end) in nouns
        return any(noun.start < end and start < noun.stop for noun in nouns)

    def is_proper_name(self, tokens: Sequence[Token], at: int, end: int) -> bool:
        """A capital in mid-sentence, a possessive, a word before "branch", or a Chinese place."""
        token, places = tokens[at], [f"noun.{name}" for name in self._families][1:]
        if any(
            keyword.tag in places and keyword.start == end
            for keyword in self._lexicon.keywords(tokens)
        ):
            return True
        if token.is_chinese:
            near = tokens[max(at - _CONTEXT, 0) : end + _CONTEXT]
            return any(min(at, _CONTEXT) in noun for noun in _chinese_words(near, ("ns",)))
        opening = at == 0 or tokens[at - 1].is_mark
        return token.raw[-2:] in ("'s", "’s") or (token.raw.istitle() and not opening)

    def stands_alone(self, tokens: Sequence[Token], at: int) -> bool:
        """Whether a Chinese character is a word here, and not a part of a known longer one."""
        return not any(
            at in word and len(word) > 1 for word in _chinese_words(tokens, ("",), guess=False)
        )

    def is_generic(self, words: Sequence[Token], thing: Entity) -> bool:
        """A kind called "store" or a product called "Item" cannot be told from the noun."""
        whole = [c for c in self._lexicon.keywords(words) if c.end - c.start == len(words)]
        family = self._families[thing.dimension]
        # A category may well be called "Pharmacy", though a store is one too.
        own_noun = any(
            c.group == "noun" and self._families.get(c.name, family) == family for c in whole
        )
        return own_noun or (family != thing.dimension and any(c.group == "name" for c in whole))

    def follows_noun(self, tokens: Sequence[Token], at: int) -> bool:
        at -= at > 0 and tokens[at - 1].text == "#"
        return any(
            keyword.group == "noun" and keyword.end == at
            for keyword in self._lexicon.keywords(tokens)
        )

    def corrected(self, token: Token) -> Token:
        """Mend a slip in a word that carries meaning, such as "yesterdya" or "revnue"."""
        if len(token.text) < 4 or not token.text.isalpha() or self.is_ordinary_word(token):
            return token
        found = process.extractOne(token.text, self._keywords, scorer=OSA.distance, score_cutoff=1)
        if found and found[0][0] == token.text[0] and is_slip(token.text, found[0]):
            return replace(token, text=found[0], stem=stem(found[0]))
        return token

    def _is_ordinary_alone(self, token: Token) -> bool:
        if token.is_chinese:
            return token.raw in self._listed or self.is_frequent(token.raw)
        return self.is_ordinary_word(token)


def unseen_words(tokens: Sequence[Token], counts: Mapping[str, int], most: int) -> list[range]:
    """The English words and Chinese nouns that the examples have no more than `most` times."""
    english = [
        range(at, at + 1)
        for at, token in enumerate(tokens)
        if token.text.isascii() and token.text.isalpha() and counts.get(token.stem, 0) <= most
    ]
    pairs = [counts.get(a.raw + b.raw, 0) for a, b in pairwise(tokens)]
    nouns = (noun for noun in _chinese_words(tokens, (*_CHINESE_NOUNS, "v")) if len(noun) > 1)
    return english + [noun for noun in nouns if min(pairs[noun.start : noun.stop - 1]) <= most]


def _chinese_words(
    tokens: Sequence[Token], kinds: tuple[str, ...] = _CHINESE_NOUNS, guess: bool = True
) -> list[range]:
    """The tokens of each word of these kinds. With `guess`, words outside the dictionary too."""
    if not any(token.is_chinese for token in tokens):
        return []
    import rjieba  # Its dictionary takes a moment to load, which English need not wait for.

    text = "".join(token.raw[0] if token.is_chinese else " " for token in tokens)
    nouns, at = [], 0
    for word, part in rjieba.tag(text, guess):
        if part.startswith(kinds) and not word.isspace():
            nouns.append(range(at, at + len(word)))
        at += len(word)
    return nouns
