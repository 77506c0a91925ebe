"""What the page shows without being asked. It all comes from the domain, and makes no turn."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from itertools import islice, zip_longest

from assistant.engine.core.algebra import Change, FieldOf, Holds, MeasureOf, Query, parts
from assistant.engine.core.errors import DeadlineExceeded, PassingFault, Refusal
from assistant.engine.core.plan import LOOKUP, QUERY, Request, Step
from assistant.engine.core.reply import Language
from assistant.engine.core.result import Result
from assistant.engine.domain import small_talk
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.tools import ToolContext
from assistant.engine.memory.tiers import Focus
from assistant.engine.queries.declarations import TIME_GRAINS
from assistant.engine.queries.flat import as_query
from assistant.engine.storage.transcript import Exchange
from ui.chips import Offer, is_valid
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


def next_questions(visit: Visit, turns: Sequence[Exchange]) -> list[Offer]:
    """The last reply's options, or else the templates `next.<topic>.*` that fit its answer."""
    last, services = turns[-1], visit.runner.services
    if last.reply.status != "answered" or last.reply.options:
        exact = len(last.readings) == len(last.reply.options)
        return [Offer(*each) for each in zip_longest(last.reply.options, last.readings * exact)]
    focus = Focus.model_validate(visit.runner.state(last.thread).get("focus", {}))
    if (request := focus.request) is None:
        return []
    naming = services.naming(last.reply.language)
    names = _names(focus.suggestion or request, focus, naming)
    suggested = focus.suggestion and f"suggested.{focus.suggestion.tool}"
    topics, already = _topics(request, services.domain)
    found: dict[str, Offer] = {}
    for topic in (suggested, *topics):
        for template in services.domain.templates:
            start, _, name = template.rpartition(".")
            if start == f"next.{topic}" and name not in already:
                step = (
                    focus.suggestion
                    if topic == suggested
                    else _extended(request, name, services.domain)
                )
                if step is None or is_valid(step, naming):
                    with suppress(KeyError):  # The answer named nothing of a kind that this needs.
                        label = naming.words.say(template, **names)
                        found.setdefault(label, Offer(label, step))
    asked = {turn.message for turn in turns}
    return [each for each in found.values() if each.step or each.label not in asked][:_MOST_NEXT]


def _names(subject: Step, focus: Focus, naming: Naming) -> dict[str, object]:
    """What a template can name. `here` is the places that the question was narrowed to."""
    about = {name: keys[0] for name, keys in focus.keys.items() if keys}
    about |= {name: keys[0] for name, keys in subject.include.items() if len(keys) == 1}
    names: dict[str, object] = {name: naming.name(name, key) for name, key in about.items()}
    for role, key in subject.roles.items():
        names[role] = naming.name(naming.domain.roles[role], key)
    if isinstance(subject, Request) and subject.quantity:
        names["quantity"] = subject.quantity
    if isinstance(subject, Request) and subject.lines:
        names["lines"] = len(subject.lines)
    words = naming.words
    names["here"] = "".join(
        words.say(f"here.{name}", names=words.both(naming.name(name, key) for key in keys))
        for name, keys in subject.include.items()
        if words.has(f"here.{name}")
    )
    return names


def _extended(step: Step, name: str, domain: Domain) -> Query | None:
    """A template named `compare`, or after a grouping, adds that to the same query."""
    if step.tool not in (QUERY, LOOKUP) or name not in ("compare", *domain.groups):
        return None
    query = as_query(step, domain).but(why=None)
    figures = query.figures or ((query.rank.figure,) if query.rank else ())
    if name == "compare":
        return query.but(figures=tuple(Change(of=each, base="year") for each in figures[:1]))
    if name in TIME_GRAINS:  # A trend is of the whole, over its own usual dates.
        measures = (each for each in parts(query) if isinstance(each, MeasureOf))
        return query.but(
            figures=(*islice(measures, 1),), by=(name,), where=(), rank=None, period=None
        )
    rank = query.rank and query.rank.but(within=(*query.rank.within, name))
    return query.but(by=(*query.by, name), rank=rank)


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
    single = (name for name, keys in query.include.items() if len(keys) == 1)
    return topics or list(query.by[:1]), {*query.by, *query.stored(), *compares, *single}


def reading(visit: Visit, language: Language) -> AbstractContextManager[ToolContext]:
    return visit.runner.services.reading(language, visit.runner.new_turn(visit.login.name))
