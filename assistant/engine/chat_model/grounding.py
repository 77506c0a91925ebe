"""Holds a model's plan to what the user said: no guessed key, no dropped name, no near match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistant.engine.chat_model.calls import ALL_ROWS
from assistant.engine.chat_model.schemas import CODE_ONLY
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import (
    DOCUMENTS,
    FORGET,
    OWN_TOOL,
    RECALL,
    REMEMBER,
    SAY,
    Plan,
    Question,
    Request,
)
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import missing_parts, validate
from assistant.engine.memory.likeness import words_in
from assistant.engine.mentions.spans import Span
from assistant.engine.planning import questions
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.planner import Conversation

Things = set[tuple[str, str]]
_READS_NO_DATA = (OWN_TOOL, DOCUMENTS, SAY, REMEMBER, RECALL, FORGET)
# The parts of a request in which a span of each kind can end up.
_PARTS_FOR = {
    "period": ("period", "compare"),
    "threshold": ("thresholds", "quantity", "period"),
    "compare": ("compare",),
}


@dataclass(frozen=True)
class Grounding:
    conversation: Conversation
    message: Clause
    naming: Naming
    # What the embedded planner makes of the same message.
    second_opinion: Plan

    def plan(self, requests: Sequence[Request]) -> Plan:
        """The steps, or a question in their place. Raises InvalidPlan for the model to mend."""
        steps = tuple(self._with_unit(self._with_rows(request)) for request in requests)
        for step in steps:
            validate(step, self.naming.domain)
            self._check_words(step)
        used = self._things(steps)
        for span in self.message.of_kind("thing"):
            if self._is_in_doubt(span, steps, used):
                return Plan(question=self._about_span(span))
        self._check_keys(used)
        if not any(step.tool in _READS_NO_DATA for step in steps):
            self._check_nothing_dropped(steps, used)
        for step in steps:
            if step.after is None and (missing := missing_parts(step, self.naming.domain)):
                keys = step.include.get(missing[0], ())
                return Plan(
                    question=questions.about_missing(missing[0], step, keys, self.naming).question
                )
        learned = [each for each in self.second_opinion.learned if self._things([each]) <= used]
        return Plan(steps=steps, learned=tuple(learned))

    def question(self, about: str) -> Plan:
        """The model says what is unclear, and code words the question and its options."""
        words, doubtful = self.naming.words, self.message.of_kind("thing")
        doubtful = [span for span in doubtful if span.match == "near" or len(span.keys) != 1]
        if doubtful:
            span = next((span for span in doubtful if span.text in about), doubtful[0])
            return Plan(question=self._about_span(span))
        if about in self.naming.domain.dimension:
            return Plan(question=Question(text=words.say("ask.missing", thing=words.label(about))))
        if about and about in self.conversation.message:
            return Plan(question=Question(text=words.say("ask.unused", words=about)))
        return Plan(steps=(Request(tool=SAY, text="unsure"),))

    def _is_in_doubt(self, span: Span, steps: Sequence[Request], used: Things) -> bool:
        meant = {(span.dimension or "", key) for key in span.keys}
        # A thing that the message also names outright is not taken from this span.
        sure = self._linked([s for s in self.message.spans if s != span and len(s.keys) == 1])
        chosen = (meant & used) - sure
        if span.match == "near" or not span.keys:
            # Leaving out an unknown name would answer a broader question.
            return bool(chosen) or not any(step.tool in _READS_NO_DATA for step in steps)
        opinion, last = self.second_opinion, self.conversation.focus.request
        settled = self._things([*opinion.steps, *filter(None, [last])])
        if len(meant) == 1 or chosen <= settled:
            return False
        # Picking some of the matches is a guess. So is taking all, if the message reads as one.
        return not meant <= used or bool(opinion.question and opinion.question.about == span.start)

    def _check_keys(self, used: Things) -> None:
        """A key must exist and must have come up, or it is a guess."""
        conversation, focus = self.conversation, self.conversation.focus
        earlier = [
            *conversation.summary.requests,
            *(r for m in conversation.recent for r in m.requests),
        ]
        earlier += filter(None, (focus.request, focus.suggestion, conversation.draft))
        known = self._linked(conversation.spans) | self._things(self.second_opinion.steps)
        known |= {(name, key) for name, keys in focus.keys.items() for key in keys}
        for cue in self.message.keywords:
            known |= {cue.name.partition(".")[::2]} if cue.group == "narrows" else set()
        if question := focus.question:
            earlier += filter(None, [question.draft])
            slot = self.naming.domain.roles.get(question.slot or "", question.slot or "")
            known |= self._linked([Span.model_validate(each) for each in question.spans])
            known |= {(slot, key) for key in question.keys}
        known |= self._things(earlier)
        for dimension, key in sorted(used):
            if (dimension, key) not in known or key not in conversation.catalogue.entities[
                dimension
            ]:
                raise InvalidPlan(f"{key!r} is not the key of a {dimension} that has come up")

    def _check_nothing_dropped(self, steps: Sequence[Request], used: Things) -> None:
        """A name or a period may go unused only if the embedded planner leaves it too."""
        other = self.second_opinion.steps
        reads = any(step.tool not in _READS_NO_DATA for step in other)
        for span in self.message.of_kind("thing"):
            meant = self._linked([span])
            needed = meant & self._things(other) if reads else not self.message.is_excluded(span)
            if needed and not meant & used:
                raise InvalidPlan(f"the question names {span.text!r}, and the plan leaves it out")
        for span in self.message.spans:
            parts = _PARTS_FOR.get(span.kind, ())
            ours, theirs = (
                any(p in s.stored() for s in plan for p in parts) for plan in (steps, other)
            )
            if theirs and not ours:
                raise InvalidPlan(f"the plan has no {parts[0]} for {span.text!r}")

    def _check_words(self, step: Request) -> None:
        if step.tool == SAY and step.text in CODE_ONLY:
            raise InvalidPlan("only the user confirms or cancels a change")
        if step.tool == DOCUMENTS and not step.text.strip():
            raise InvalidPlan("documents needs the question as text")
        own_words = set(words_in(step.text)) <= set(words_in(self.conversation.message))
        if step.tool == REMEMBER and not (step.fields or own_words):
            raise InvalidPlan("remember only the user's own words, from this message")

    def _with_rows(self, request: Request) -> Request:
        focus, filled = self.conversation.focus, {}
        for name in (name for name, keys in request.include.items() if keys == (ALL_ROWS,)):
            last = focus.request.include.get(name, ()) if focus.request else ()
            filled[name] = tuple(focus.keys.get(name) or last)
            if not 0 < len(filled[name]) < MAX_TABLE_ROWS:
                raise InvalidPlan(
                    f"the last answer has no short list of {name}: repeat its filters"
                )
        return request.but(include=request.include | filled)

    def _with_unit(self, request: Request) -> Request:
        """A standing "show cases too" is applied by code, and not left to the model."""
        unit, domain = self.conversation.unit, self.naming.domain
        more = [name for each in request.measures if (name := domain.in_unit(each, unit))]
        return request.but(measures=tuple(dict.fromkeys((*request.measures, *more))))

    def _about_span(self, span: Span) -> Question:
        several = span.match != "near" and len(span.keys) > 1 and span.unit != "here"
        return questions.about_span(span, self.message, self.naming, several).question

    def _things(self, requests: Sequence[Request]) -> Things:
        def each_thing(request: Request) -> Iterator[tuple[str, str]]:
            for name, keys in (*request.include.items(), *request.exclude.items()):
                yield from ((name, key) for key in keys)
            yield from ((self.naming.domain.roles[r], key) for r, key in request.roles.items())

        return {thing for request in requests for thing in each_thing(request)}

    def _linked(self, spans: Sequence[Span]) -> Things:
        return {(s.dimension or "", key) for s in spans if s.match != "near" for key in s.keys}
