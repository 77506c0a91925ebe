"""The embedded planner: cuts a message into questions, and ranks the readings of each."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import prod

from assistant.engine.core.algebra import Query
from assistant.engine.core.plan import (
    DOCUMENTS,
    MAX_STEPS,
    QUERY,
    REMEMBER,
    SAY,
    Plan,
    Question,
    Request,
    Step,
)
from assistant.engine.core.turn import Turn
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.planning import questions, short_answers
from assistant.engine.planning.candidates import Candidate, Ranker
from assistant.engine.planning.choices import as_count, gives_choice, without_false_names
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.confidence import Confidence
from assistant.engine.planning.deciding import SMALL_TALK, UNSURE, decided
from assistant.engine.planning.edits import edited
from assistant.engine.planning.lists import listing_of
from assistant.engine.planning.planner import Conversation
from assistant.engine.planning.readings import NONE, REMARK, SAME, Weights, is_about_data
from assistant.engine.planning.references import earlier_question, with_sibling
from assistant.engine.planning.steps import Builder
from assistant.engine.planning.take_up import advice_for, taken_up, verbs_in
from assistant.engine.planning.what_if import what_if

_MOST_CUTS, _MOST_PLACES = 3, 12

# Each clause's candidates, likeliest first.
Ranking = list[list[Candidate]]


@dataclass(frozen=True)
class EmbeddedPlanner:
    domain: Domain
    reader: Reader
    weights: Weights
    confidence: Confidence = field(default_factory=Confidence.shipped)

    def plan(self, conversation: Conversation, turn: Turn) -> Plan:
        if conversation.rejected:
            return Plan(steps=(UNSURE,))  # Never try again with another meaning.
        naming = Naming(self.domain, conversation.catalogue, conversation.words)
        planning, focus = _Planning(self, conversation, naming, turn), conversation.focus
        message = self.clause(conversation.message, conversation.spans)
        message = without_false_names(message, self.domain)
        if focus.question and (plan := planning.answering(focus.question, message)):
            return plan
        advised = taken_up(focus.suggestion, message)
        if advised := advised or advice_for(focus, message, self.domain):
            return questions.completed(advised, naming)
        agrees = self.reader.agrees(message.text)
        if agrees is False and focus.made and message.has("noun", "pronoun", "edit.undo"):
            agrees = None  # After the yes, "cancel that order" is a request of its own.
        if agrees is not None and not (agrees and message.has("answer.thanks")):
            # With no proposal waiting, a yes takes up the last advice. That needs its own yes.
            if agrees and focus.suggestion and verbs_in(message) <= {focus.suggestion.tool, "any"}:
                return questions.completed(focus.suggestion, naming)
            reply = "dropped" if focus.question and not agrees else "nothing_pending"
            return Plan(steps=(Request(tool=SAY, text=reply),))
        if offered := _single_subject(focus):
            planning, focus = replace(planning, unconfirmed=True), Focus(request=offered)
        return planning.plan(with_sibling(message, focus, self.reader), focus)

    def clause(self, text: str, spans: Sequence[Span]) -> Clause:
        return Clause(self.reader.tokens(text), spans, self.reader.scanner, self.weights.counts)


@dataclass(frozen=True)
class _Planning:
    planner: EmbeddedPlanner
    conversation: Conversation
    naming: Naming
    turn: Turn
    # The focus is a reading that was only offered. Its subject is sure, and its ask is not.
    unconfirmed: bool = False

    def plan(self, message: Clause, focus: Focus, ask: str = "") -> Plan:
        """`ask` overrules the scorer's."""
        if ask in ("", SAME) and (by_lines := self._by_lines(message, focus)):
            return by_lines
        if earlier := earlier_question(message, self.conversation):
            message = message.with_spans([span for span in message.spans if span.kind != "ordinal"])
            if not message.spans:
                return questions.completed(earlier, self.naming)
            focus, ask = Focus(request=earlier), SAME
        if count := as_count(focus.request, message, self.planner.domain):
            return questions.completed(count, self.naming)
        if focus.request and gives_choice(focus.request, message, self.planner.domain):
            ask = focus.request.tool
        if plan := self._what_if(message, focus, ask):
            return plan
        _, ranking = self._ranked(message, message, focus, ask, 0 if ask else MAX_STEPS)
        plans = [self._decided(candidates, focus) for candidates in ranking]
        if unsettled := next(
            (plan for plan in plans if plan.question or plan.steps == (UNSURE,)), None
        ):
            return unsettled
        if (
            plans[1:]
            and not message.has("unrecorded")
            and any(p.missed or p.doubtful for p in plans)
        ):
            return Plan(steps=(UNSURE,), missed=True)  # The cut may be what was wrong.
        steps = [step for plan in plans for step in plan.steps]
        for at, (earlier, step) in enumerate(pairwise(steps)):
            # In "which sold best, and who supplies it?" the second waits for the first one's rows.
            listed = isinstance(earlier, Query) and (earlier.rank or earlier.where)
            follows = "follow" in ranking[at + 1][0].reading.labels and step.tool != DOCUMENTS
            steps[at + 1] = step.but(after=at) if listed and follows else step
        # The figure leads the reply, and a quotation follows it.
        steps = [step for at, step in enumerate(steps) if step not in steps[:at]]
        if all(step.after is None for step in steps):
            steps.sort(key=lambda step: step.tool == DOCUMENTS)
        return plans[0] if len(plans) == 1 else Plan(steps=tuple(steps))

    def _what_if(self, message: Clause, focus: Focus, ask: str) -> Plan | None:
        """The plan for a message that supposes something, which is applied or asked about."""

        def asks(clause: Clause) -> dict[str, float]:
            return {ask: 1} if ask else self._asks(clause)

        def plan(rest: Clause, ask: str) -> Plan:
            return self._decided(self._ranked(rest, message, focus, ask, 0)[1][0], focus)

        return what_if(message, focus, self.naming, asks, plan)

    def _by_lines(self, message: Clause, focus: Focus) -> Plan | None:
        """The plan for an edit of a proposal's lines, or for a change with several."""

        def ask_of(clause: Clause) -> str:
            asks = self._asks(clause)
            return max(asks, key=asks.__getitem__)

        listing = listing_of(message)
        frame = listing.frame if listing else message
        if (edit := edited(message, focus, self.naming, lambda: ask_of(frame))) or not listing:
            return edit
        # A list is a new request, whatever proposal came before it.
        focus = focus if focus.request and focus.request.tool == QUERY else Focus()
        _, ranking = self._ranked(frame, message, focus, "", MAX_STEPS)
        framed = self._decided(ranking[0], focus)
        return None if ranking[1:] else listing.plan(framed, self.naming, ask_of)

    def answering(self, question: Question, answer: Clause) -> Plan | None:
        """The plan that a short answer to our question completes. Any other message drops it."""
        reader = self.planner.reader
        if question.readings:
            at = short_answers.place_chosen(question, answer, reader)
            return None if at is None else questions.completed(question.readings[at], self.naming)
        if not short_answers.is_short_answer(answer, question, reader):
            return None
        keys = short_answers.chosen(question, answer, reader)
        if question.draft and len(keys) == 1 and len(answer.spans) <= 1:
            return questions.completed(
                questions.filled(question, keys[0], self.naming.domain), self.naming
            )
        if question.draft and answer.spans:
            return self.plan(answer, Focus(request=question.draft), SAME)
        if not (keys and question.message):
            return None
        named = (span.dimension for span in answer.of_kind("thing") if keys[0] in span.keys)
        dimension, focus = next(named, question.slot) or "", self.conversation.focus
        spans = [Span.model_validate(span) for span in question.spans]
        if question.about is None:  # The answer says what "it" or "those" were.
            focus = Focus(request=Request(tool=DOCUMENTS, include={dimension: keys}))
        match = "all" if len(keys) > 1 and answer.has("cue.all") else "part"
        settled = {"keys": keys, "dimension": dimension, "match": match}
        spans = [span.but(**settled) if span.start == question.about else span for span in spans]
        plan = self.plan(
            self.planner.clause(question.message, spans), focus.but(question=None, missed=False)
        )
        if question.unknown and len(keys) == 1:
            episode = Request(
                tool=REMEMBER, record="episode", include={dimension: keys}, text=question.unknown
            )
            return plan.but(learned=(episode,))
        return plan

    def _ranked(
        self, clause: Clause, message: Clause, focus: Focus, ask: str, most: int
    ) -> tuple[float, Ranking]:
        """The likeliest way to read a clause as at most `most` questions, and its probability."""
        planner = self.planner
        ranker = Ranker(clause, planner.weights, planner.domain)
        if ask:
            ranker.asks = {ask: 1}
        elif (
            plain := clause.with_spans([s for s in clause.spans if s.match != "near"])
        ) is not clause:
            # A question on policy may hold any word, so doubtful names are also read as words.
            as_words = Ranker(plain, planner.weights, planner.domain)
            if max(as_words.asks, key=as_words.asks.__getitem__) in SMALL_TALK and not any(
                span.keys for span in clause.spans
            ):
                ranker = as_words  # A greeting is no unknown name.
            for name, chance in as_words.asks.items():
                ranker.asks[name] = max(
                    ranker.asks.get(name, 0), 0 if is_about_data(name) else chance
                )
        build = Builder(self.conversation, focus, message, planner.reader, self.naming)
        whole = ranker.candidates(build, build.identity)
        cuts = {at: ranker.chances_of_cut(at) for at in clause.cuts[:_MOST_PLACES]} if most else {}
        uncut = prod(chances.get(NONE, "question" not in chances) for chances in cuts.values())
        best = uncut * sum(candidate.probability for candidate in whole), [whole]
        ways = [(p, at, kind) for at in cuts for kind, p in cuts[at].items() if kind != NONE]
        for chance, at, kind in heapq.nlargest(_MOST_CUTS, ways):
            if chance > best[0]:
                first, second = clause.part(0, at), clause.part(at, len(clause.tokens))
                joining = (k.end for k in second.keywords if k.tag == "link.clause" and not k.start)
                second = second.part(next(joining, 0), len(second.tokens))
                if kind == "question":
                    parts, ranking = self._as_two(first, second, message, focus, most)
                else:
                    sides = (first, second) if kind == "opening" else (second, first)
                    parts, ranking = self._beside_a_remark(*sides, message, focus, most)
                best = max(best, (chance * parts, ranking), key=lambda pair: pair[0])
        return best

    def _as_two(
        self, first: Clause, second: Clause, message: Clause, focus: Focus, most: int
    ) -> tuple[float, Ranking]:
        """A second question, or a follow-up that amends the first: "and give their prices too"."""
        domain = self.planner.domain
        chance, (one,) = self._ranked(first, message, focus, "", 0)
        if most < 2 or not (one and second.tokens and _is_a_question(one[0], domain)):
            return 0, []
        other, rest = self._ranked(second, message, _after(one[0], focus), "", most - 1)
        if rest[0] and rest[0][0].reading.ask == SAME and isinstance(one[0].outcome, Query):
            return chance * other, rest
        sound = all(each and _is_a_question(each[0], domain) for each in rest)
        return chance * other * sound, [one, *rest]

    def _beside_a_remark(
        self, remark: Clause, rest: Clause, message: Clause, focus: Focus, most: int
    ) -> tuple[float, Ranking]:
        """A remark is left out only if it names nothing. A search is given the whole message."""
        if not rest.tokens or any(
            span.match != "near" for span in remark.of_kind("thing", "threshold")
        ):
            return 0, []
        dated = positions(remark.of_kind("period"))
        if dated and all(at in dated or token.is_mark for at, token in enumerate(remark.tokens)):
            return 0, []  # "Sales, next week".
        asks = self._asks(remark.with_spans(remark.of_kind("period", "number")))
        chance, ranking = self._ranked(rest, message, focus, "", most - 1)
        if not ranking[0] or (not ranking[1:] and not is_about_data(ranking[0][0].reading.ask)):
            return 0, []
        tool = self.planner.domain.tool.get(ranking[0][0].reading.ask)
        numbered = any(span.match != "part" for span in remark.of_kind("number"))
        if tool and numbered and (tool.amount or "adds" in tool.takes):
            return 0, []  # "And the cost to 3" is no remark.
        story = [DOCUMENTS, "say.no_data"] * (not remark.has("question", "term", "unrecorded"))
        idle = (REMARK, "say.off_topic", *SMALL_TALK, *story)
        return chance * sum(asks.get(ask, 0) for ask in idle), ranking

    def _decided(self, candidates: list[Candidate], focus: Focus) -> Plan:
        judged = self.planner.confidence.ranked(candidates, focus, self.planner.domain)
        return decided(judged, candidates, self.naming, self.unconfirmed, self.turn)

    def _asks(self, clause: Clause) -> dict[str, float]:
        return Ranker(clause, self.planner.weights, self.planner.domain).asks


def _single_subject(focus: Focus) -> Step | None:
    """The first of the readings on offer, if they all ask about the same thing and list nothing."""
    steps = focus.question.readings if focus.question else ()
    plain = all(isinstance(s, Query) and not (s.by or s.rank or s.where) for s in steps[:1])
    alike = all(s.include and s.include == steps[0].include for s in steps)
    return steps[0] if steps and plain and alike else None


def _is_a_question(candidate: Candidate, domain: Domain) -> bool:
    """A preamble and a change stay with the rest of their message."""
    ask = candidate.reading.ask
    writes = ask in domain.tool and domain.tool[ask].writes
    return not writes and ask != SAME and (is_about_data(ask) or ask in (DOCUMENTS, "say.no_data"))


def _after(first: Candidate, focus: Focus) -> Focus:
    """In "what is the warranty on kettles, and how many have we got?" the product carries over."""
    clause = first.reading.clause
    if is_about_data(first.reading.ask):
        return focus if isinstance(first.outcome, Question) else Focus(request=first.outcome)
    for span in (s for s in clause.of_kind("thing") if s.dimension == clause.main and s.keys):
        request = Request(tool=DOCUMENTS, text=clause.text, include={clause.main: span.keys})
        return Focus(request=request, missed=span.match == "near" or len(span.keys) > 1)
    return focus
