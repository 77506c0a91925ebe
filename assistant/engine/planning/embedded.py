"""The embedded planner: link, classify, merge with the focus, and ask rather than guess."""

from dataclasses import dataclass

from assistant.engine.core.plan import DOCUMENTS, REMEMBER, SAY, Plan, Question, Request
from assistant.engine.core.turn import Turn
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import Span
from assistant.engine.planning import questions, short_answers
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import SAME, is_about_data
from assistant.engine.planning.interpreter import UNSURE, Interpreter
from assistant.engine.planning.planner import Conversation
from assistant.engine.planning.references import with_sibling, without_dismissed
from assistant.engine.planning.splitting import split

_SURELY_POLICY = 0.15


@dataclass(frozen=True)
class EmbeddedPlanner:
    domain: Domain
    reader: Reader

    def plan(self, conversation: Conversation, turn: Turn) -> Plan:
        if conversation.rejected:
            return _say("unsure")  # Never try again with another meaning.
        message = Clause(
            self.reader.tokens(conversation.message), list(conversation.spans), self.reader
        )
        turn.log("classified", asks=[[ask, round(score, 2)] for ask, score in message.asks[:3]])
        naming = Naming(self.domain, conversation.catalogue, conversation.words)
        interpreter = Interpreter(conversation, naming)
        try:
            plan = _after_question(message, interpreter) or _after_yes_or_no(message, interpreter)
            if plan is None:
                message = with_sibling(without_dismissed(message), conversation.focus)
                plan = _plan(message, interpreter, conversation.focus)
        except questions.NeedsAnswer as need:
            plan = Plan(question=need.question)
        if plan.steps == (Request(tool=DOCUMENTS, text=message.text),):
            return plan.but(doubtful=dict(message.plain.asks).get(DOCUMENTS, -1) < _SURELY_POLICY)
        failed = plan.question or plan.steps == (UNSURE,)
        return plan.but(missed=True) if failed and _changes_subject(message) else plan


def _changes_subject(message: Clause) -> bool:
    ask, score = message.asks[0]
    families = {message.family(span.dimension) for span in message.of_kind("thing")}
    named = bool(families & {message.main, None})
    if ask == SAME:
        return named or not message.spans
    return named or (is_about_data(ask) and score > -0.3 and message.leaning("follow") < 0)


def _plan(message: Clause, interpreter: Interpreter, focus: Focus, ask: str | None = None) -> Plan:
    steps: list[Request] = []
    if focus.question and not ask and message.asks[0][0] == SAME and not message.of_kind("thing"):
        # "And yesterday?" follows on from a message that was not understood.
        return _say("unsure")
    for clause in [message] if ask else split(message):
        step = interpreter.request(clause, message, focus, ask)
        steps += [step] if step not in steps else []
        focus = _after_policy(clause, focus) if step.tool == DOCUMENTS else Focus(request=step)
    # The figure leads the reply, and a quotation follows it.
    return Plan(steps=tuple(sorted(steps, key=lambda step: step.tool == DOCUMENTS)))


def _after_policy(clause: Clause, focus: Focus) -> Focus:
    """In "what is the warranty on kettles, and how many have we got?" the product carries over."""
    for span in (s for s in clause.of_kind("thing") if s.dimension == clause.main and s.keys):
        request = Request(tool=DOCUMENTS, text=clause.text, include={clause.main: span.keys})
        return Focus(request=request, missed=span.match == "near" or len(span.keys) > 1)
    return focus


def _after_question(answer: Clause, interpreter: Interpreter) -> Plan | None:
    """The plan that a short answer to our question completes."""
    question = interpreter.conversation.focus.question
    if question is None or not short_answers.is_short_answer(answer, question):
        return None
    keys = short_answers.chosen(question, answer, interpreter.naming)
    if question.draft and len(keys) == 1 and len(answer.spans) <= 1:
        request = questions.filled(question, keys[0], interpreter.naming.domain)
        return Plan(steps=(interpreter.checked(request),))
    if question.draft and answer.spans:
        return _plan(answer, interpreter, Focus(request=question.draft), SAME)
    return _plan_again(question, keys, answer, interpreter) if keys else None


def _plan_again(
    question: Question, keys: tuple[str, ...], answer: Clause, interpreter: Interpreter
) -> Plan:
    focus, spans = (
        interpreter.conversation.focus.but(question=None, missed=False),
        list(map(Span.model_validate, question.spans)),
    )
    message = Clause(answer.reader.tokens(question.message), spans, answer.reader)
    if question.slot == questions.ASK:
        return _plan(message, interpreter, focus, keys[0])
    named = (span.dimension for span in answer.of_kind("thing") if keys[0] in span.keys)
    dimension = next(named, question.slot) or ""
    match = "all" if len(keys) > 1 and answer.has("cue.all") else "part"
    spans = [
        span.but(keys=keys, dimension=dimension, match=match)
        if span.start == question.about
        else span
        for span in spans
    ]
    plan = _plan(message.with_spans(spans), interpreter, focus)
    if question.unknown and len(keys) == 1:
        episode = Request(
            tool=REMEMBER, record="episode", include={dimension: keys}, text=question.unknown
        )
        return plan.but(learned=(episode,))
    return plan


def _after_yes_or_no(message: Clause, interpreter: Interpreter) -> Plan | None:
    """With no proposal waiting, a yes takes up the last advice, which then needs its own yes."""
    focus, agrees = interpreter.conversation.focus, message.reader.agrees(message.text)
    if agrees is None or (agrees and message.has("answer.thanks")):
        return None
    if agrees and focus.suggestion:
        return Plan(steps=(interpreter.checked(focus.suggestion),))
    return _say("dropped" if focus.question and not agrees else "nothing_pending")


def _say(name: str) -> Plan:
    return Plan(steps=(Request(tool=SAY, text=name),))
