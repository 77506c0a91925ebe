"""The questions that the planner asks back. Each is raised, which ends the planning."""

from collections.abc import Sequence

from assistant.engine.core.plan import Question, Request
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.clause import Clause

# The slot of a question about what is being asked for.
ASK = "ask"
_MOST_OPTIONS = 8


class NeedsAnswer(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


def about_span(span: Span, message: Clause, naming: Naming, may_take_all: bool) -> NeedsAnswer:
    """Which of several things, whether a near miss was meant, or that the name is unknown."""
    words, dimension = naming.words, span.dimension or ""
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
    own = next(each for each in message.spans if each.text == span.text)
    spans = [
        span.but(start=own.start, end=own.end) if each is own else each for each in message.spans
    ]
    question = _to_plan_again(message.with_spans(spans), text, options, keys)
    # Only words that matched nothing are worth remembering. A choice among valid matches is not.
    unknown = span.text if span.match == "near" and span.unit is None else ""
    return NeedsAnswer(question.but(slot=dimension, about=own.start, unknown=unknown))


def about_ask(asks: Sequence[str], message: Clause, naming: Naming) -> NeedsAnswer:
    options = [naming.ask(ask) for ask in asks]
    text = naming.words.say("ask.which_ask", first=options[0], second=options[1])
    return NeedsAnswer(_to_plan_again(message, text, options, asks).but(slot=ASK))


def about_missing(part: str, draft: Request, keys: Sequence[str], naming: Naming) -> NeedsAnswer:
    words, dimension = naming.words, naming.domain.roles.get(part, part)
    known = naming.catalogue.entities.get(dimension, {})
    if not keys and len(known) <= _MOST_OPTIONS:
        keys = [key for key in known if key not in draft.roles.values()]
    keys = tuple(keys[:_MOST_OPTIONS])
    template = f"ask.missing_{part}" if words.has(f"ask.missing_{part}") else "ask.missing"
    text = words.say(template, thing=words.label(part))
    options = tuple(_options(dimension, keys, naming))
    return NeedsAnswer(Question(text=text, options=options, draft=draft, slot=part, keys=keys))


def about_unused(span: Span, naming: Naming) -> NeedsAnswer:
    unplaced = span.kind == "period" and not span.past
    text = naming.words.say("ask.dates" if unplaced else "ask.unused", words=span.text)
    return NeedsAnswer(Question(text=text))


def filled(question: Question, key: str, domain: Domain) -> Request:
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


def _to_plan_again(
    message: Clause, text: str, options: Sequence[str], keys: Sequence[str]
) -> Question:
    spans = tuple(span.stored() for span in message.spans)
    return Question(
        text=text, options=tuple(options), keys=tuple(keys), message=message.text, spans=spans
    )
