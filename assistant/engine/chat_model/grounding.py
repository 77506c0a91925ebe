"""Holds a model's plan to what the user said: no guessed key, no near match, no dropped name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from assistant.engine.chat_model.asking import about_missing, about_name
from assistant.engine.chat_model.lines import check_not_an_amendment, with_earlier_lines
from assistant.engine.chat_model.toolbox import ASK
from assistant.engine.core.algebra import Change, Query, parts
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import (
    REMEMBER,
    SAY,
    Plan,
    Question,
    Request,
    Step,
)
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.core.values import Period
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import missing_parts, validate
from assistant.engine.memory.likeness import words_in
from assistant.engine.memory.tiers import ASIDES
from assistant.engine.mentions.entities.resolving import (
    EVERY,
    UnclearName,
    called,
    entities_in,
    keys_of,
    with_keys,
)
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.planner import Conversation

# Each entity as its dimension and its key.
Entities = set[tuple[str, str]]
# In place of keys: all the entities in the rows of the last answer.
ALL_ROWS = "@rows"
_REMINDER = "If that is meant, send the same plan again"


@dataclass(frozen=True)
class Grounding:
    conversation: Conversation
    naming: Naming
    reader: Reader

    def plan(self, given: Sequence[Step]) -> Plan:
        """The steps, or a question in their place. Raises InvalidPlan for the model to mend."""
        domain = self.naming.domain
        try:
            for step in given:
                if isinstance(step, Request) and step.tool == ASK:
                    return self._question(step.text)
            steps = tuple(self._with_unit(with_keys(s, domain, self._keys)) for s in given)
            used = self._entities(steps)
            self._check_choices(used)
        except UnclearName as unclear:
            return Plan(question=about_name(unclear, self.conversation.message, self.naming))
        steps = tuple(with_earlier_lines(step, self.conversation, domain) for step in steps)
        requests = [step for step in steps if isinstance(step, Request)]
        for request in requests:
            validate(request, domain)
            self._check_memory(request)
            check_not_an_amendment(request, self.conversation, domain, self.reader)
        self._remind_of_dropped(steps, used)
        for request in requests:
            if request.after is None and (missing := missing_parts(request, domain)):
                return Plan(question=about_missing(missing[0], request, self.naming))
        return Plan(steps=steps, learned=self._learned(used))

    @cached_property
    def _names(self) -> list[Span]:
        return [span for span in self.conversation.spans if span.kind == "thing" and span.keys]

    @cached_property
    def _earlier(self) -> Entities:
        """The entities that came up before this message."""
        conversation, focus = self.conversation, self.conversation.focus
        steps = [
            *conversation.summary.requests,
            focus.request,
            focus.suggestion,
            conversation.draft,
        ]
        steps += (step for past in conversation.recent for step in past.requests)
        found = {(name, key) for name, keys in focus.keys.items() for key in keys}
        if question := focus.question:
            slot = self.naming.domain.roles.get(question.slot or "", question.slot or "")
            found |= {(slot, key) for key in question.keys}
            steps.append(question.draft)
        # A message that was answered with a question has no steps, but its names came up.
        for past in conversation.recent[-2:]:
            if not past.requests:
                found |= _linked(self.reader.read(past.question, conversation.today))
        return found | self._entities(filter(None, steps))

    def _keys(self, name: str, dimension: str) -> Sequence[str]:
        """The model may give a key that has come up, or a name for code to find."""
        if name == ALL_ROWS:
            return self._rows(dimension)
        keys, message = keys_of(name, dimension, self.reader), self.conversation.message
        meant = {(dimension, key) for key in keys}
        if meant <= self._earlier | _linked(self._names):
            return keys
        for span in self._names:
            if span.match == "near" and span.dimension == dimension and keys[0] in span.keys:
                raise self._unclear(span)
        said = [message, *(past.question for past in self.conversation.recent)]
        said += (memory.text for memory in self.conversation.memories)
        if name.endswith(EVERY) or set(words_in(name)) <= set(words_in(" ".join(said))):
            return keys
        entity = self.conversation.catalogue.entities[dimension][keys[0]]
        if name == entity.key != entity.name:
            raise InvalidPlan(f"{name!r} has not come up. Give the name as the user typed it")
        # The model has put the user's word into the data's terms. For a group, such as a category,
        # that is its job. For one item among many, it is a guess.
        if self.naming.domain.dimension[dimension].via is None:
            raise UnclearName(name, dimension, [entity], near=True)
        return keys

    def _rows(self, dimension: str) -> Sequence[str]:
        focus = self.conversation.focus
        last = focus.request.include.get(dimension, ()) if focus.request else ()
        if not 0 < len(keys := focus.keys.get(dimension) or last) < MAX_TABLE_ROWS:
            raise InvalidPlan(
                f"the last answer has no short list of {dimension}: repeat its filters"
            )
        return keys

    def _check_choices(self, used: Entities) -> None:
        """To pick some of a name's matches is a guess, unless the conversation has settled it."""
        settled = self._earlier | _linked(span for span in self._names if len(span.keys) == 1)
        for span in self._names:
            matches = _linked([span])
            if matches & used - settled and not matches <= used:
                raise self._unclear(span)

    def _remind_of_dropped(self, steps: Sequence[Step], used: Entities) -> None:
        """Only once, because what looks like a name or a date may be an ordinary word."""
        conversation = self.conversation
        reminded = any(_REMINDER in each["error"] for each in conversation.rejected)
        if reminded or any(map(_reads_text, steps)):
            return
        dropped = [
            span
            for span in self._names
            if not {(span.dimension, key) for key in span.keys} & used
            and not {(e.dimension, e.key) for e in called(span.text, conversation.catalogue)} & used
        ]
        inside = [part for step in steps for part in parts(step)]
        if not any(getattr(part, "period", None) or isinstance(part, Change) for part in inside):
            now = Period(start=conversation.today, end=conversation.today)
            dropped += (s for s in conversation.spans if s.kind == "period" and s.past != now)
        if dropped:
            raise InvalidPlan(f"the plan leaves out {dropped[0].text!r}. {_REMINDER}")

    def _question(self, about: str) -> Plan:
        words = self.naming.words
        for span in self._names:
            doubtful = span.match == "near" or len(span.keys) > 1
            if doubtful and (span.text in about or about in (span.dimension, span.text)):
                raise self._unclear(span)
        if about in self.naming.domain.dimension:
            return Plan(question=Question(text=words.say("ask.missing", thing=words.label(about))))
        if about and about in self.conversation.message:
            return Plan(question=Question(text=words.say("ask.unused", words=about)))
        return Plan(steps=(Request(tool=SAY, text="unsure"),))

    def _check_memory(self, step: Request) -> None:
        own_words = set(words_in(step.text)) <= set(words_in(self.conversation.message))
        if step.tool == REMEMBER and not (step.fields or own_words):
            raise InvalidPlan("remember only the user's own words, from this message")

    def _learned(self, used: Entities) -> tuple[Request, ...]:
        """The user's own name for an entity, when this message has explained it."""
        question = self.conversation.focus.question
        if not (question and question.unknown):
            return ()
        # An answer is only a name, or picks an option. A message with more is a new question.
        message = self.conversation.message.strip(" .。")
        answers = _linked(span for span in self._names if span.text == message)
        answers |= set() if self._names else {(question.slot or "", key) for key in question.keys}
        if len(meant := answers & used) != 1:
            return ()
        include: dict[str, tuple[str, ...]] = {dimension: (key,) for dimension, key in meant}
        return (Request(tool=REMEMBER, record="episode", include=include, text=question.unknown),)

    def _with_unit(self, step: Step) -> Step:
        """A standing "show cases too" is applied by code, and not left to the model."""
        if not isinstance(step, Query):
            return step
        more = [
            each.but(name=name)
            for each in step.figures
            if each.kind == "measure"
            and (name := self.naming.domain.in_unit(each.name, self.conversation.unit))
        ]
        return step.but(figures=(*step.figures, *(e for e in more if e not in step.figures)))

    def _unclear(self, span: Span) -> UnclearName:
        entities = self.conversation.catalogue.entities[span.dimension or ""]
        found = [entities[key] for key in span.keys if key in entities]
        return UnclearName(span.text, span.dimension or "", found, span.match == "near")

    def _entities(self, steps: Iterable[Step]) -> Entities:
        return {entity for step in steps for entity in entities_in(step, self.naming.domain)}


def _linked(spans: Iterable[Span]) -> Entities:
    return {(s.dimension or "", key) for s in spans if s.match != "near" for key in s.keys}


def _reads_text(step: Step) -> bool:
    """A name or a date may be in such a step's text, where no filter shows it."""
    return isinstance(step, Request) and (bool(step.text) or step.tool in ASIDES)
