"""Splits a message that asks two or three things into its clauses."""

from dataclasses import replace

from assistant.engine.core.plan import DOCUMENTS, MAX_STEPS, SAY
from assistant.engine.mentions.entities.names import words_of
from assistant.engine.mentions.spans import positions
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import SAME, is_about_data

_MARKS = frozenset("?.;,!。")
_MOST_CUTS = 12
# On the classifier's scale: the least that each side must score on its own.
_FOR_DATA_AND_POLICY = -0.5
_FOR_TWO_FIGURES = 0.0
_NOBODY_SURE = -0.45
_LEAST_WORDS_IF_UNSURE = 7


def split(message: Clause, most: int = MAX_STEPS) -> list[Clause]:
    """Only where each side is a question of its own. A preamble stays with its question."""
    if most == 1 or message.reader.writes(message.asks[0][0]):
        return [message]
    taken = positions(message.spans)
    cuts = {at + 1 for at, t in enumerate(message.tokens) if t.text in _MARKS and at not in taken}
    # A Chinese "also" is a verb or an adverb too, so it joins clauses only after a mark.
    cuts |= {
        c.start
        for c in message.keywords
        if c.tag == "link.clause" and not message.tokens[c.start].is_chinese
    }
    best, best_margin = None, 0.0
    for cut in sorted(cuts)[:_MOST_CUTS]:
        first, second = message.part(0, cut), message.part(cut, len(message.tokens))
        if min(len(words_of(first.tokens)), len(words_of(second.tokens))) < 2:
            continue
        readings = [
            (_as_data_and_policy(first, second, message, True), first, _as_policy(second)),
            (_as_data_and_policy(second, first, message, False), _as_policy(first), second),
            (_as_two_figures(first, second, message), first, second),
        ]
        margin, *sides = max(readings, key=lambda reading: reading[0])
        if margin > best_margin:
            best, best_margin = sides, margin
    if best is None:
        return [message]
    first, second = best
    if second.ask:
        return best
    # With no subject of its own, the second question is about that of the first.
    named = any(second.family(span.dimension) == second.main for span in second.spans)
    return [first, *split(replace(second, is_continuation=not (named or first.ask)), most - 1)]


def _as_two_figures(first: Clause, second: Clause, whole: Clause) -> float:
    """By how much the two sides pass as two questions. Not above 0 if they do not."""
    if not (first.has(*QUESTION_WORDS) and second.has(*QUESTION_WORDS)):
        return 0
    (one, one_score), (two, two_score) = first.asks[0], second.asks[0]
    if not all(is_about_data(ask) and ask != SAME for ask in (one, two)):
        return 0
    if whole.asks[0][0] == two and whole.asks[0][1] > max(1, two_score):
        return 0  # The first part only sets the scene for the second.
    # "On hand and reserved" is one request with two measures.
    if "+" in whole.asks[0][0] or (one == two and not second.of_kind("thing")):
        return 0
    return min(one_score, two_score) - _FOR_TWO_FIGURES


def _as_data_and_policy(data: Clause, policy: Clause, whole: Clause, data_first: bool) -> float:
    second = policy if data_first else data
    joined = any(cue.tag == "link.clause" and cue.start == 0 for cue in second.keywords)
    asking = policy.has(*QUESTION_WORDS, "term.rule") or policy.tokens[-1].text == "?"
    if not (joined or (data.has("question") and asking)):
        return 0
    ask, score = data.asks[0]
    named = any(s.match != "near" and len(s.keys) == 1 for s in data.of_kind("thing")) or (
        bool(data.plain.of_kind("thing")) and data.has("question")
    )
    named = named or (data.has("pronoun") and bool(whole.of_kind("thing")))
    likely = score > 0.3 or (named and (score > -0.2 or data.has("question")))
    if not (likely and is_about_data(ask)) or ask == SAME or data.reader.writes(ask):
        return 0
    overall, overall_score = whole.plain.asks[0]
    if overall not in (ask, DOCUMENTS) and overall_score > 0.3 and not data.has("question"):
        return 0  # "York has none and needs some. Who can spare it?" is one question.
    rival, rival_score = policy.plain.asks[0]
    policy_score = dict(policy.plain.asks).get(DOCUMENTS, -9)
    if rival != DOCUMENTS:
        # A question that is not surely about data is worth putting to the documents.
        long = len(words_of(policy.tokens)) >= _LEAST_WORDS_IF_UNSURE
        hinted = (data_first and long) or (overall == DOCUMENTS and named)
        rival_score -= 0.5 * (rival == f"{SAY}.no_data")
        if not (asking and hinted) or rival_score > min(0, max(policy_score + 0.35, _NOBODY_SURE)):
            return 0
    return min(score, max(policy_score + 0.3, _NOBODY_SURE)) - _FOR_DATA_AND_POLICY


def _as_policy(clause: Clause) -> Clause:
    """Without the word that joined it on, which would only mislead the search."""
    joining = (cue.end for cue in clause.keywords if cue.tag == "link.clause" and cue.start == 0)
    return replace(clause.part(next(joining, 0), len(clause.tokens)), ask=DOCUMENTS)
