"""Answers the best reading of a clause, offers the likely ones, or declines."""

from math import isclose

from assistant.engine.core.plan import (
    DOCUMENTS,
    SAY,
    Plan,
    Question,
    Request,
)
from assistant.engine.core.turn import Turn
from assistant.engine.domain.naming import Naming
from assistant.engine.planning import questions
from assistant.engine.planning.candidates import Candidate
from assistant.engine.planning.readings import SAME, is_about_data

# A reading is answered, or offered, from this probability of being right. docs/planner.md says how
# the two were chosen.
ANSWER, OFFER = 0.7, 0.1
# A change with no rival is previewed sooner, since the preview itself asks whether it was meant.
_PREVIEW = 0.45
_MOST_OFFERED = 3
UNSURE = Request(tool=SAY, text="unsure")
SMALL_TALK = ("say.greeting", "say.help", "say.thanks")


def decided(
    judged: list[tuple[float, Candidate]],
    candidates: list[Candidate],
    naming: Naming,
    unconfirmed: bool,
    turn: Turn,
) -> Plan:
    """`judged` is in the order of confidence, and `candidates` in the scorer's.

    With `unconfirmed`, the last reading was only offered, so a follow-up that keeps its ask is too.
    """
    shown = [[round(chance, 3), each.outcome.stored()] for chance, each in judged]
    turn.log("readings", readings=shown[:_MOST_OFFERED])
    if not judged:
        return Plan(steps=(UNSURE,), missed=True)
    # Unless a figure is likelier right than not, the scorer says whether to ask or to search.
    first = judged[0][1] if judged[0][0] > 1 / 2 and _looks_up(judged[0][1]) else candidates[0]
    # Of several that would do, the scorer's choice is the plainest.
    sure = sorted((p for p in judged if p[0] >= ANSWER), key=lambda p: -p[1].probability)
    rivals = (pair for pair in (*sure, *judged) if _looks_up(pair[1]) if _looks_up(first))
    chance, best = next(rivals, None) or max(judged, key=lambda pair: pair[1].probability)
    if _declines(best) or _searches(best):
        # The documents say when they hold no answer, so they are tried before declining.
        search = next((each.outcome for each in candidates if _searches(each)), best.outcome)
        assert isinstance(search, Request) and isinstance(best.outcome, Request)
        otherwise = best.outcome.text if _declines(best) else ""
        if search.tool != DOCUMENTS or (best.reading.clause.of_kind("period") and otherwise):
            return Plan(steps=(best.outcome,), missed=True)
        return Plan(
            steps=(search,), doubtful=bool(otherwise) or chance < OFFER, otherwise=otherwise
        )
    if isinstance(best.outcome, Question):
        return Plan(question=best.outcome, missed=best.outcome.draft is None)
    if best.reading.ask in SMALL_TALK:
        return Plan(steps=(best.outcome,))
    # Where no example teaches the words, one that two tables share can give a dead heat.
    tied = any(isclose(best.probability, e.probability) for e in candidates if e is not best)
    if chance >= ANSWER and not tied and not (unconfirmed and best.reading.ask == SAME):
        return Plan(steps=(best.outcome,))
    likely = (
        each.outcome
        for chance, each in judged
        if chance >= OFFER and is_about_data(each.reading.ask)
    )
    steps = [each for each in likely if not isinstance(each, Question)]
    if not steps:
        return Plan(steps=(UNSURE,), missed=True)
    tool = naming.domain.tool.get(best.reading.ask)
    if tool and tool.writes and chance >= _PREVIEW and steps == [best.outcome]:
        return Plan(steps=(best.outcome,))
    return Plan(question=questions.about_readings(steps[:_MOST_OFFERED], naming), missed=True)


def _looks_up(candidate: Candidate) -> bool:
    return not isinstance(candidate.outcome, Question) and candidate.outcome.tool not in (
        SAY,
        DOCUMENTS,
    )


def _searches(candidate: Candidate) -> bool:
    return isinstance(candidate.outcome, Request) and candidate.outcome.tool == DOCUMENTS


def _declines(candidate: Candidate) -> bool:
    says = isinstance(candidate.outcome, Request) and candidate.outcome.tool == SAY
    return says and candidate.reading.ask not in SMALL_TALK
