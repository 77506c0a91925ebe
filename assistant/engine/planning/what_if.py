"""Plans a message that supposes something. An assumption is applied or asked about."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from assistant.engine.core.algebra import Query
from assistant.engine.core.plan import Json, Plan, Question, Request
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.tools import Tool
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning import questions
from assistant.engine.planning.assumptions import Assumption, find_assumptions, without
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.items import shifted
from assistant.engine.planning.readings import SAME, is_about_data
from assistant.engine.planning.subjects import keys_of

_SLOT = "assumption"


def what_if(
    message: Clause,
    focus: Focus,
    naming: Naming,
    asks: Callable[[Clause], dict[str, float]],
    plan: Callable[[Clause, str], Plan],
) -> Plan | None:
    """None if nothing is supposed. `asks` scores a clause, and `plan` plans one for a given ask."""
    domain, last = naming.domain, focus.request
    message = _with_figure(focus.question, message) or message
    if not (found := find_assumptions(message, domain)):
        return None
    rest, chances = without(message, found), Counter(asks(message))
    if (is_if := message.has("suppose.if")) and rest.has("question"):
        chances.update(asks(rest))
    ask = max(chances, key=chances.__getitem__)
    if ask not in domain.tool:
        able = (t.name for t in domain.tools if ask in t.stands_for and _arguments(t, found))
        ask = next(able, ask)
    if isinstance(last, Query) and not (last.exclude or last.where or rest.spans):
        shown = {each.name for each in last.figures if each.kind == "measure"}
        calls = (
            Request(tool=t.name, include=last.include)
            for t in domain.tools
            if shown & {*t.stands_for}
        )
        last = next(calls, last)
    takes_them = last and last.tool in domain.tool and _arguments(domain.tool[last.tool], found)
    if takes_them and not (rest.spans or rest.words or rest.unknown or rest.has("question.word")):
        ask = SAME  # Nothing else is asked.
    tool = domain.tool.get(last.tool if last and ask == SAME else ask)
    if ask == SAME or not (tool and not tool.writes):
        # "What if it is 30?" only changes the question, and "if it helps" supposes nothing.
        vague = ask == SAME and tool and tool.parameters and not message.spans
        found = [each for each in found if each.parameter or vague]
    if not tool or tool.writes:
        limits = positions(message.of_kind("threshold"))
        found = [each for each in found if is_if and limits.isdisjoint(each.tokens)]
    elif tool.period:
        # "For the next 3 weeks" is then just its period.
        found = [e for e in found if not (e.parameter and e.parameter.unit == "period")]
    elif not tool.parameters:
        found = [each for each in found if each.parameter and is_if]
    if not found or not is_about_data(ask):
        return None
    if not tool or not (arguments := _arguments(tool, found)):
        return _question(found, message, focus, naming)
    rest = without(message, found)
    if ask == SAME and last and not rest.spans:
        return _supposing(Plan(steps=(last,)), arguments)
    return _supposing(plan(rest, ask), arguments)


def _arguments(tool: Tool, found: Sequence[Assumption]) -> Json | None:
    """None unless the tool can apply every one of them."""
    arguments = {
        each.parameter.name: each.value
        for each in found
        if each.parameter in tool.parameters
        if each.parameter
    }
    return arguments if len(arguments) == len(found) else None


def _supposing(plan: Plan, arguments: Json) -> Plan:
    """With the arguments in each call that the plan runs, offers or asks about."""

    def given(step: Request) -> Request:
        return step.but(arguments=step.arguments | arguments)

    if question := plan.question:
        readings = tuple(given(each) for each in question.readings if isinstance(each, Request))
        draft = given(question.draft) if isinstance(question.draft, Request) else None
        return plan.but(question=question.but(readings=readings, draft=draft))
    if plan.missed:
        return plan
    return plan.but(steps=tuple(given(each) for each in plan.steps if isinstance(each, Request)))


def _question(found: Sequence[Assumption], message: Clause, focus: Focus, naming: Naming) -> Plan:
    """Offers the tools that can apply them all, or else says what can be assumed."""
    names = [
        span for span in message.of_kind("thing") if len(span.keys) == 1 and span.match != "near"
    ]
    include = keys_of(names) or (focus.request.include if focus.request else {})
    calls = [
        Request(tool=tool.name, include=include, arguments=arguments)
        for tool in naming.domain.tools
        if (arguments := _arguments(tool, found))
        and not tool.needs
        and set(include) <= set(tool.filters)
    ]
    unclear = [each for each in found if not each.parameter]
    said = (as_typed([message.tokens[at] for at in each.tokens]) for each in unclear or found)
    question = questions.about_readings(calls[:3], naming) if calls else Question(text="")
    template = "ask.assumption_for" if calls else "ask.assumption"
    text = naming.words.say(
        template,
        words=naming.words.join(said),
        options=" / ".join(f"“{each}”" for each in question.options),
    )
    if unclear:
        question = questions.to_plan_again(question, message)
        question = question.but(slot=_SLOT, about=unclear[0].tokens.stop)
    return Plan(question=question.but(text=text))


def _with_figure(question: Question | None, answer: Clause) -> Clause | None:
    """The message that we asked about, with an answer such as "20%" put where it was lacking."""
    if not (question and question.slot == _SLOT and question.about is not None):
        return None
    if answer.of_kind("thing") or answer.has("question.word", "question.amount"):
        return None
    if not any(token.value is not None for token in answer.tokens):
        return None
    tokens, at = answer.scanner.lexicon.tokenise(question.message), question.about
    first, *others = answer.tokens
    spans = [Span.model_validate(span) for span in question.spans]

    return replace(
        answer,
        tokens=[*tokens[:at], replace(first, gap=" "), *others, *tokens[at:]],
        spans=[
            *(span for span in spans if span.start < at),
            *(shifted(span, at) for span in answer.spans),
            *(shifted(span, len(answer.tokens)) for span in spans if span.start >= at),
        ],
    )
