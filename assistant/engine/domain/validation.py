"""Checks a request against the domain's declarations, whichever planner wrote it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from assistant.engine.core.algebra import Query
from assistant.engine.core.errors import InvalidPlan, unknown_name
from assistant.engine.core.plan import (
    DOCUMENTS,
    FORGET,
    LOOKUP,
    OWN_TOOL,
    QUERY,
    RECALL,
    REMEMBER,
    SAY,
    Plan,
    Request,
    Step,
)
from assistant.engine.domain.domain import Domain
from assistant.engine.queries.checks import check_query
from assistant.engine.queries.declarations import TIME_GRAINS, Fact, reaches

_MEMORY_TOOLS = (REMEMBER, RECALL, FORGET)
_MEMORY_KINDS = ("profile", "fact", "episode", "instruction")


@dataclass(frozen=True)
class Shape:
    """The parts of a request that its tool reads. Any other part would be silently ignored."""

    filters: Collection[str] = ()
    groups: Collection[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    takes: Collection[str] = ()
    needs: tuple[str, ...] = ()
    looks_ahead: bool = False


def shape_of(request: Request, domain: Domain) -> Shape:
    if request.tool in (DOCUMENTS, SAY):
        return Shape(takes=("text",))
    if request.tool == OWN_TOOL:
        return Shape(takes=("text", "arguments"))
    if request.tool in _MEMORY_TOOLS:
        return Shape(domain.dimension, takes=("record", "fields", "unit", "text"))
    if request.tool == QUERY:
        return _query_shape(request, domain)
    if request.tool == LOOKUP:
        return _lookup_shape(request, domain)
    _require("tool", [request.tool], [QUERY, LOOKUP, DOCUMENTS, SAY, *_MEMORY_TOOLS, *domain.tool])
    tool = domain.tool[request.tool]
    takes = {*tool.takes, *(["period"] if tool.period else [])}
    takes |= {"arguments"} if tool.parameters else set()
    takes |= {"quantity", "unit"} if "quantity" in (*tool.takes, *tool.needs) else set()
    filters = {*tool.filters, *(name for name in tool.needs if name in domain.dimension)}
    groups = filters if "group_by" in takes else ()
    return Shape(filters, groups, tool.roles, takes, tool.needs, tool.period == "future")


def validate_plan(plan: Plan, domain: Domain) -> None:
    try:
        if bool(plan.steps) == bool(plan.question):
            raise InvalidPlan("a plan has either steps or a question")
        for lesson in plan.learned:
            _require("tool for `learned`", [lesson.tool], [REMEMBER])
            validate(lesson, domain)
        for index, step in enumerate(plan.steps):
            validate_step(step, domain)
            if step.after is not None and step.after >= index:
                raise InvalidPlan("`after` must be the index of an earlier step")
        if (
            sum(step.tool in domain.tool and domain.tool[step.tool].writes for step in plan.steps)
            > 1
        ):
            raise InvalidPlan("a plan can propose only one change")
    except InvalidPlan as error:
        raise InvalidPlan(str(error), plan.stored()) from None


def validate_step(request: Step, domain: Domain) -> None:
    validate(request, domain)
    if request.after is None and (missing := missing_parts(request, domain)):
        raise InvalidPlan(f"{request.tool} needs {', '.join(missing)}: ask the user")


def validate(request: Step, domain: Domain) -> None:
    """Raise InvalidPlan, saying what would be valid, unless every part of the request is used."""
    if isinstance(request, Query):
        check_query(request, domain)
        return
    shape = shape_of(request, domain)
    for line in request.lines if "lines" in shape.takes else ():
        if line.lines or line.tool != request.tool:
            raise InvalidPlan("a line is one call of the same tool")
        validate(line, domain)
    _require("filter", [*request.include, *request.exclude], shape.filters)
    _require("group_by", request.group_by, shape.groups)
    _require("role", request.roles, shape.roles)
    parts = request.stored().keys() - {"tool", "include", "exclude", "group_by", "roles", "after"}
    _require(f"part of a {request.tool} request", sorted(parts), shape.takes)
    if tool := domain.tool.get(request.tool):
        parameters = {each.name: each for each in tool.parameters}
        _require("argument", request.arguments, parameters)
        for name, value in request.arguments.items():
            if not parameters[name].allows(value):
                raise InvalidPlan(
                    f"{name} is {' or '.join(parameters[name].choices) or 'a number'}"
                )
    if request.tool == SAY:
        replies = [name[4:] for name in domain.templates if name.startswith("say.")]
        _require("fixed reply", [request.text], replies)
    if request.tool in _MEMORY_TOOLS:
        _check_memory(request)
    if request.compare and set(request.group_by) & set(TIME_GRAINS):
        raise InvalidPlan("compare cannot be combined with grouping by time")
    ranks = request.thresholds or request.order or request.count
    several = any(len(keys) > 1 for keys in request.include.values())
    if (
        request.measures
        and ranks
        and not (request.group_by or several or request.after is not None)
    ):
        raise InvalidPlan("thresholds, order and count need a group_by")


def missing_parts(request: Step, domain: Domain) -> list[str]:
    """What the tool needs and the request lacks, which the user is then asked for."""
    if isinstance(request, Query):
        return []
    if request.lines:
        return [*dict.fromkeys(p for each in request.each() for p in missing_parts(each, domain))]
    single = {name for name, keys in request.include.items() if len(keys) == 1}
    given = {*single, *request.roles, *(["quantity"] if request.quantity is not None else [])}
    return [part for part in shape_of(request, domain).needs if part not in given]


def _check_memory(request: Request) -> None:
    _require("kind of memory", filter(None, [request.record]), _MEMORY_KINDS)
    _require("setting", request.fields, ["language"])
    if request.exclude or request.after is not None:
        raise InvalidPlan(f"{request.tool} takes no `exclude` or `after`")
    if request.tool != REMEMBER:
        return
    things, text = sum(map(len, request.include.values())), bool(request.text.strip())
    settings = bool(request.fields) + bool(request.unit)
    if request.fields:
        _require("language", [request.text], ["en", "zh", ""])
    whole = {
        "profile": things == 1 and not settings,
        "fact": things <= 1 and text and not settings,
        "episode": things == 1 and text and not settings,
        "instruction": not things and (settings == 1 or (text and not settings)),
    }
    if not whole.get(request.record or ""):
        raise InvalidPlan(
            "remember takes a `record`: profile with one thing; fact with text, and one thing if "
            "the text is a name for it; or instruction with text, a unit, or the field language"
        )


def _query_shape(request: Request, domain: Domain) -> Shape:
    _require("measure", request.measures, domain.measure)
    _require("condition", filter(None, [request.condition]), domain.condition)
    condition = domain.condition.get(request.condition or "")
    measures = request.measures or (condition.shows if condition else ())
    if not measures:
        raise InvalidPlan("a query needs a measure, or a condition that lists things")
    facts = [measure.fact for measure in domain.inputs(*measures)]
    if condition and not condition.grain and set(facts) != {condition.fact}:
        raise InvalidPlan(f"the condition {condition.name} applies only to {condition.fact.name}")
    filters = _reached([*facts, *([condition.fact] if condition else [])], domain)
    takes = {"measures", "condition", "period", "thresholds", "order", "limit", "count"}
    if all(fact.date is not None for fact in facts):
        return Shape(filters, [*filters, *TIME_GRAINS], takes={*takes, "compare"})
    return Shape(filters, filters, takes=takes)


def _lookup_shape(request: Request, domain: Domain) -> Shape:
    _require("record", [request.record or ""], domain.record)
    record = domain.record[request.record or ""]
    _require("field", request.fields, [field.name for field in record.fields])
    conditions = [
        each.name
        for each in domain.conditions
        if each.fact is record.fact
        or (each.grain and set(each.grain) <= set(record.fact.dimensions))
    ]
    _require("condition", filter(None, [request.condition]), conditions)
    kinds = {field.name: field.kind for field in record.fields}
    takes = {"record", "fields", "condition", "limit", "count"}
    takes |= {"period"} if record.fact.date is not None else set()
    takes |= {"order"} if request.fields or request.group_by else set()
    if kinds[request.fields[0]] not in ("text", "date") if request.fields else request.group_by:
        takes.add("thresholds")
    filters = _reached([record.fact], domain)
    roles = {role: domain.roles[role] for role in record.fact.roles}
    return Shape(filters, () if request.fields else filters, roles, takes)


def _reached(facts: list[Fact], domain: Domain) -> list[str]:
    return [each.name for each in domain.dimensions if all(reaches(fact, each) for fact in facts)]


def _require(what: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise InvalidPlan(unknown_name(what, name, valid))
