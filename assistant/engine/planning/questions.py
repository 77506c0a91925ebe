"""The questions that the planner asks back."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.engine.core.plan import Plan, Question, Request, Step
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import missing_parts
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning.clause import Clause
from assistant.engine.queries.sentences import say_step

_MOST_OPTIONS = 8


@dataclass
class Unclear(Exception):
    """A pronoun or an ordinal points to nothing, or to several entities."""

    dimension: str
    keys: tuple[str, ...] = ()


@dataclass
class Ambiguous(Exception):
    """A name matches several entities, or none for sure."""

    span: Span
    may_take_all: bool = False


@dataclass
class Unplaced(Exception):
    """The calendar has no dates for a time, such as "the high season"."""

    span: Span


def about_span(span: Span, message: Clause, naming: Naming, may_take_all: bool) -> Question:
    """Which of several things, whether a near miss was meant, or that the name is unknown."""
    words, dimension = naming.words, span.dimension or ""
    span = span.but(keys=tuple(filter(None, span.keys)))
    keys = span.keys[:_MOST_OPTIONS]
    options = _options(dimension, keys, naming)
    if span.unit == "here":
        template = "ask.missing"
    elif span.match == "near":
        template = "ask.near" if keys else "ask.unknown"
    else:
        template = "ask.which" if len(span.keys) == len(keys) else "ask.which_of_many"
    text = words.say(
        template, words=span.text, names=words.join(options), thing=words.label(dimension)
    )
    if may_take_all and len(span.keys) < MOST_KEYS:
        options.append(words.say("ask.all"))
    # The span comes from a clause, so its place in the whole message is found by its words.
    alike = [each for each in message.spans if each.text == span.text]
    own = next((each for each in alike if each.start == span.start), alike[0])
    spans = [
        span.but(start=own.start, end=own.end) if each is own else each for each in message.spans
    ]
    question = to_plan_again(
        Question(text=text, options=tuple(options), keys=keys), message.with_spans(spans)
    )
    # Only words that matched nothing are worth remembering. A choice among valid matches is not.
    unknown = span.text if span.match == "near" and span.unit is None else ""
    return question.but(
        slot=dimension if keys or span.unit else "", about=own.start, unknown=unknown
    )


def about_readings(steps: Sequence[Step], naming: Naming) -> Question:
    """Each reading is offered as a whole question. The one that is picked teaches no rule."""
    words = naming.words
    said = {say_step(step, naming): step for step in reversed(steps)}
    options = tuple(reversed(said))
    text = words.say(
        "ask.readings", n=len(options), readings=" / ".join(f"“{each}”" for each in options)
    )
    return Question(text=text, options=options, readings=tuple(said[each] for each in options))


def completed(step: Step, naming: Naming) -> Plan:
    """The step, or a question for the next part that its tool needs."""
    if isinstance(step, Request) and (missing := missing_parts(step, naming.domain)):
        return Plan(
            question=about_missing(missing[0], step, step.include.get(missing[0], ()), naming)
        )
    return Plan(steps=(step,))


def about_missing(
    part: str, draft: Request | None, keys: Sequence[str], naming: Naming
) -> Question:
    words, dimension = naming.words, naming.domain.roles.get(part, part)
    known = naming.catalogue.entities.get(dimension, {})
    if not keys and len(known) <= _MOST_OPTIONS:
        keys = [key for key in known if not draft or key not in draft.roles.values()]
    keys = tuple(keys[:_MOST_OPTIONS])
    own = f"ask.missing_{part}"
    template = next(filter(words.has, (f"{own}.{draft and draft.tool}", own, "ask.missing")))
    text = words.say(template, thing=words.label(part))
    options = tuple(_options(dimension, keys, naming))
    return Question(text=text, options=options, draft=draft, slot=part, keys=keys)


def filled(question: Question, key: str, domain: Domain) -> Step:
    """The question's draft, with the part that was missing."""
    assert question.draft and question.slot
    draft, slot = question.draft, question.slot
    if slot in domain.roles:
        return draft.but(roles=draft.roles | {slot: key})
    return draft.but(include=draft.include | {slot: (key,)})


def _options(dimension: str, keys: Sequence[str], naming: Naming) -> list[str]:
    names = [naming.name(dimension, key) for key in keys]
    return [
        name if names.count(name) == 1 else f"{name} ({key})"
        for name, key in zip(names, keys, strict=True)
    ]


def to_plan_again(question: Question, message: Clause) -> Question:
    text = as_typed(message.tokens, "\n")
    return question.but(message=text, spans=tuple(span.stored() for span in message.spans))
