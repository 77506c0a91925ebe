"""What the page shows without being asked. It all comes from the domain, and makes no turn."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import islice, product, zip_longest

from assistant.engine.core.algebra import Change, FieldOf, Holds, Keys, MeasureOf, Query, parts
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
# A template named `run_<tool or measure>` runs that for what it names, with no planner.
_RUN = "run_"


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
    naming, domain = services.naming(last.reply.language), services.domain
    subject = focus.suggestion or request
    keys: Keys = {name: (found[0],) for name, found in focus.keys.items() if found}
    keys |= {name: found for name, found in subject.include.items() if len(found) == 1}
    places = {n: found for n, found in subject.include.items() if naming.words.has(f"here.{n}")}
    names = _names(subject, keys, places, naming)
    suggested = focus.suggestion and f"suggested.{focus.suggestion.tool}"
    topics, already = _topics(request, domain)
    offers: dict[str, Offer] = {}
    for topic, template in product((suggested, *topics), domain.templates):
        start, _, name = template.rpartition(".")
        if start != f"next.{topic}" or name in already:
            continue
        used = set(re.findall(r"\{(\w+)\}", domain.templates[template][naming.words.language]))
        if not used <= names.keys():
            continue  # The answer named nothing of a kind that this one needs.
        if topic == suggested:
            step = focus.suggestion
        elif name.startswith(_RUN):
            include = {n: keys[n] for n in keys if n in used} | (places if "here" in used else {})
            step = _asked(name.removeprefix(_RUN), include, domain)
        else:
            step = _extended(request, name, domain)
        if step is None or is_valid(step, naming):
            label = naming.words.say(template, **names)
            offers.setdefault(label, Offer(label, step))
    done = [each for turn in turns for each in (turn.message, *turn.steps)]
    return [each for each in offers.values() if (each.step or each.label) not in done][:_MOST_NEXT]


def _names(subject: Step, keys: Keys, places: Keys, naming: Naming) -> dict[str, object]:
    """What a template can name. `here` is the places that the question was narrowed to."""
    names: dict[str, object] = {name: naming.name(name, key) for name, (key,) in keys.items()}
    for role, key in subject.roles.items():
        names[role] = naming.name(naming.domain.roles[role], key)
    if isinstance(subject, Request):
        amounts = {"quantity": subject.quantity, "lines": len(subject.lines)}
        names |= {name: amount for name, amount in amounts.items() if amount}
    words = naming.words
    names["here"] = "".join(
        words.say(f"here.{name}", names=words.both(naming.name(name, key) for key in some))
        for name, some in places.items()
    )
    return names


def _asked(name: str, include: Keys, domain: Domain) -> Step:
    """A measure, or a call of a tool. What can take the tool's leading role takes it."""
    if name not in domain.tool:
        return Query(figures=(MeasureOf(name=name),), include=include)
    role = domain.leading_role
    taker = include.pop(domain.tool[name].roles.get(role, ""), ())
    return Request(tool=name, include=include, roles={role: taker[0]} if taker else {})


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
