"""What the page shows without being asked. It all comes from the domain, and makes no turn."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from assistant.engine.core.algebra import Change, FieldOf, Holds, MeasureOf, parts
from assistant.engine.core.errors import DeadlineExceeded, PassingFault, Refusal
from assistant.engine.core.plan import LOOKUP, QUERY, Request, Step
from assistant.engine.core.reply import Language
from assistant.engine.core.result import Result
from assistant.engine.domain import small_talk
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import ToolContext
from assistant.engine.memory.tiers import Focus
from assistant.engine.queries.flat import as_query
from assistant.engine.storage.transcript import Exchange
from ui.site import Visit

# A domain that has a reading tool with one of these names gets that view.
VIEWS = BRIEF, LEDGER = "brief", "ledger"
_MOST_NEXT = 3


def view(visit: Visit, name: str, limit: int | None = None) -> Result | None:
    tool = visit.runner.services.domain.tool.get(name)
    if name not in VIEWS or tool is None or tool.writes or tool.needs:
        return None
    request = Request(tool=name, limit=limit if "limit" in tool.takes else None)
    try:
        with reading(visit, visit.words.language) as context:
            return context.deadline.run(lambda: tool.run(request, context))
    except Refusal as refusal:
        return Result(status="declined", text=str(refusal))
    except (DeadlineExceeded, PassingFault):
        return Result(status="fallback", text=visit.words.say("fallback"))


def starters(visit: Visit) -> list[str]:
    with reading(visit, visit.words.language) as context:
        return small_talk.starters(context)


def next_questions(visit: Visit, turns: Sequence[Exchange]) -> list[str]:
    """The templates `next.<topic>.*` that fit the last answer, filled with its names."""
    last, services = turns[-1], visit.runner.services
    if last.reply.status != "answered" or last.reply.options:
        return []
    focus = Focus.model_validate(visit.runner.state(last.thread).get("focus", {}))
    if (request := focus.request) is None:
        return []
    words = services.words(last.reply.language)
    naming = services.naming(last.reply.language)
    about = {name: keys[0] for name, keys in focus.keys.items() if keys}
    subject = focus.suggestion or request
    about |= {name: keys[0] for name, keys in subject.include.items() if len(keys) == 1}
    names: dict[str, object] = {name: naming.name(name, key) for name, key in about.items()}
    for role, key in subject.roles.items():
        names[role] = naming.name(services.domain.roles[role], key)
    if isinstance(subject, Request) and subject.quantity:
        names["quantity"] = subject.quantity

    suggested = focus.suggestion and f"suggested.{focus.suggestion.tool}"
    topics, already = _topics(request, services.domain)
    found = []
    for topic in (suggested, *topics):
        for template in services.domain.templates:
            start, _, name = template.rpartition(".")
            if start == f"next.{topic}" and name not in already:
                with suppress(KeyError):  # The answer named nothing of a kind that this one needs.
                    found.append(words.say(template, **names))
    asked = {turn.message for turn in turns}
    return [question for question in dict.fromkeys(found) if question not in asked][:_MOST_NEXT]


def _topics(step: Step, domain: Domain) -> tuple[list[str], set[str]]:
    """What a step is about, and the groupings and parts that it already has."""
    if isinstance(step, Request) and step.tool not in (QUERY, LOOKUP):
        return [step.tool], {*step.group_by, *step.stored()}
    query = as_query(step, domain)
    inner = list(parts(query))
    topics = [each.name for each in inner if isinstance(each, Holds)]
    topics += [each.name for each in inner if isinstance(each, MeasureOf)]
    topics += [each.record for each in inner if isinstance(each, FieldOf)]
    compares = ["compare"] if any(isinstance(each, Change) for each in inner) else []
    return topics or list(query.by[:1]), {*query.by, *query.stored(), *compares}


def reading(visit: Visit, language: Language) -> AbstractContextManager[ToolContext]:
    return visit.runner.services.reading(language, visit.runner.new_turn(visit.login.name))
