"""What a question asks for: its terms, how much each matters, and the kind of answer."""

import re
from dataclasses import dataclass

from assistant.engine.core.wording import CJK
from assistant.engine.knowledge.analyzer import Analyzer, AnswerType, Term, normalised

_CLAUSE_END = re.compile(r"[,.?!;。](?!\d)")
_MOST_TERMS = 40


@dataclass(frozen=True)
class Question:
    text: str
    terms: tuple[Term, ...]
    # For each term: whether it is in a clause that asks, and not in the background around it.
    asked: tuple[bool, ...]
    answer_type: AnswerType | None

    def in_words_of(self, passage: str) -> str:
        """Swap each term for the synonym or translation that a passage uses.

        The reranker knows little shop talk, and is weak across languages. This mends both.
        """
        text, passage = self.text, normalised(passage)
        for term in self.terms:
            used = [each for each in term.synonyms if _has(passage, each)]
            if used and term.text not in passage:
                synonym = max(used, key=len)
                spaced = synonym if synonym.isascii() == term.text.isascii() else f" {synonym} "
                edge = "" if CJK.match(term.text) else r"\b"
                text = re.sub(edge + re.escape(term.text) + edge, spaced, text, flags=re.ASCII)
        return text


def read_question(text: str, analyzer: Analyzer, context: str = "") -> Question:
    """`context`, the question before this one, supplies what a follow-up leaves out."""
    text, context = normalised(text), normalised(context)
    clauses = _CLAUSE_END.split(text)
    asking = ",".join(filter(analyzer.is_question, clauses)) or text
    own = analyzer.terms(text)
    if analyzer.is_question(text) and sum(not term.minor for term in own) > 2:
        context = ""
    if analyzer.lacking(text):
        context = ""  # "And without a card?" The earlier words would only find the general rule.
    asked = analyzer.terms(asking) or own
    terms = tuple(dict.fromkeys([*asked, *own, *analyzer.terms(context)]))[:_MOST_TERMS]
    return Question(
        text=f"{context} {text}".strip(),
        terms=terms,
        asked=tuple(term in asked for term in terms),
        answer_type=analyzer.answer_type(text) or analyzer.answer_type(context),
    )


def _has(text: str, word: str) -> bool:
    """An English word may go on, with an ending, but must start where a word starts."""
    edge = r"\b" if word.isascii() else ""
    return word in text and bool(re.search(edge + re.escape(word), text))
