"""Turns a reading into a call of one of the domain's tools."""

from datetime import date, timedelta

from assistant.engine.core.algebra import Query
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.tools import Tool
from assistant.engine.domain.validation import Shape, shape_of, validate
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.choices import fits_amount, is_lacking, with_choices
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.dating import Days, dates_of
from assistant.engine.planning.items import direction
from assistant.engine.planning.readings import NONE, SAME, Reading
from assistant.engine.planning.subjects import narrowing, with_named

# How many rows "the best" and "the best few" ask for.
_SIZES = {"one": 1, "few": 10}
_CHANGES = ("set", "more", "less", "drop", "later", "earlier")


def call_of(
    name: str, start: Query, reading: Reading, focus: Focus, naming: Naming, today: date
) -> Request:
    """`start` holds what is named or taken over. Raises InvalidPlan if a mention has no place."""
    domain, clause, request = naming.domain, reading.clause, Request(tool=name)
    shape = shape_of(request, domain)
    tool = domain.tool[name]
    _need(not _needs_a_query(reading))
    # What is left of an assumption, as in "and 10%", is no number of rows.
    _need(not (tool.parameters and any(span.unit == "percent" for span in clause.spans)))
    if earlier := _call_amended(name, shape, reading, focus):
        request = earlier
        kept = Query(include=earlier.include, exclude=earlier.exclude, roles=earlier.roles)
        start = with_named(kept, reading, domain)
        if earlier.lines:
            _need(start.exclude or not clause.has("exclude") or clause.has("link.instead"))
            request, start = _with_lines_picked(earlier, start)
    proposed = earlier is not None and not (focus.made and earlier == focus.request)
    _check_new_or_old(tool, start, clause, proposed, domain)
    if "follow" in reading.labels and not clause.of_kind("thing", "ordinal"):
        # "Print that order" means the one that the last reply showed or made.
        made = (n for n in shape.filters if focus.made and len(focus.keys.get(n, ())) == 1)
        able = {*shape.needs, *made}
        # "Cancel it", after an order was made, is not about a transfer.
        records = {n for n in focus.keys if focus.made and domain.dimension[n].exact}
        _need(not (tool.writes and records and not shape.needs) or records & {*shape.filters})
        shown = (n for n in able if focus.keys.get(n) and domain.dimension[n].exact)
        start = start.but(include={n: tuple(focus.keys[n]) for n in shown} | start.include)
    same_tool = focus.request is not None and focus.request.tool == name
    kept_days = request.period or (start.period if same_tool else None)
    request = request.but(
        period=_period(reading, kept_days, shape, today),
        text=request.text or (clause.text if "text" in shape.takes else ""),
    )
    request = _with_filters(request, start, reading, shape, domain)
    request = with_choices(_with_quantity(request, reading, tool), tool, clause)
    _need(fits_amount(tool, request.quantity, clause, domain))
    if tool.amount and isinstance(day := dates_of(reading, None, today, False).period, Period):
        _need(day.start <= today)  # Nothing can be set from a later day.
    request = _with_shift(request, clause) if tool.amends else request
    _need(not (request.lines and request.quantity))
    request = _with_rows(request, reading, shape)
    request = _with_roles_filled(request, shape, naming)
    validate(request, domain)
    return request


def _check_new_or_old(
    tool: Tool, start: Query, clause: Clause, proposed: bool, domain: Domain
) -> None:
    """ "Change it to 120" never makes a new order, and "order 120" never changes an old one."""
    if any(each.amends == tool.name for each in domain.tools):
        _need(proposed or not clause.has("edit.amend"))
    if not tool.amends or clause.has("edit.amend"):
        return
    numbered = any(domain.dimension[n].exact for n in start.include if n in domain.dimension)
    _need(proposed or numbered or clause.has(*(f"edit.{each}" for each in _CHANGES)))
    _need(not clause.has("edit.done"))
    verbs = {k.end for k in clause.keywords if k.tag == "edit.anew" and not k.start}
    _need(clause.has("edit.more") or verbs.isdisjoint(s.start for s in clause.of_kind("number")))


def _needs_a_query(reading: Reading) -> bool:
    """Whether the reading uses an operator, which no tool takes."""
    thresholds = reading.clause.of_kind("threshold")
    return bool(
        reading.labels.keys() & {"operator", "trend"}
        or reading.names("within", "not")
        or (reading.names("rank", "tested", "above", "below") and thresholds)
        or reading.having("thing", "than", "own", "part")
        or reading.having("ordinal", "nth")
    )


def _call_amended(name: str, shape: Shape, reading: Reading, focus: Focus) -> Request | None:
    """The last call or the last advice, if the reading goes on from it: "make it 12"."""
    main, same = reading.clause.main, reading.ask == SAME
    named = [span.keys for span in reading.having("thing", NONE) if span.dimension == main]
    follows = same or (shape.needs and ("follow" in reading.labels or not named))
    for call in (focus.request if follows else None, focus.suggestion):
        if not isinstance(call, Request) or call.tool != name or call == Request(tool=name):
            continue
        held = [each.include.get(main) for each in call.each()]
        if same or all(keys in held for keys in named):
            return call
    return None


def _with_lines_picked(call: Request, start: Query) -> tuple[Request, Query]:
    """Where the lines differ, a name picks among them: "only those for Wuxi"."""
    picked = call.narrowed(start.include, start.exclude, start.roles)
    return picked, Query(include=picked.include, roles=picked.roles)


def _period(reading: Reading, kept: Days, shape: Shape, today: date) -> Period | None:
    """A tool reads past days or coming ones. One that takes no period is about now."""
    clause = reading.clause
    due = any(clause.follows("edit.deadline", span.start) for span in clause.of_kind("period"))
    dates = dates_of(reading, kept, today, shape.looks_ahead or (due and "lines" in shape.takes))
    _need(not (dates.base or dates.days))
    if not isinstance(period := dates.period, Period):
        return None
    if "period" not in shape.takes:
        _need(not dates.said or period.end >= today - timedelta(1))
        return None
    _need(not dates.said or (period.end >= today if shape.looks_ahead else period.start <= today))
    return period


def _with_filters(
    request: Request, start: Query, reading: Reading, shape: Shape, domain: Domain
) -> Request:
    """What the thread implies is dropped if the tool cannot take it. What was said is not."""
    filters = {*shape.filters, *(span.dimension for span, _ in reading.spans)}
    roles = {*shape.roles, *(role for _, role in reading.spans)}
    includable = filters | set(shape.roles.values())
    include = {name: keys for name, keys in start.include.items() if name in includable}
    if not (shape.needs or shape.roles) and domain.dated_things.isdisjoint(shape.filters):
        implied = narrowing(start, reading)
        include |= {name: keys for name, keys in implied.items() if name in shape.filters}
    return request.but(
        include=include,
        exclude={name: keys for name, keys in start.exclude.items() if name in filters},
        roles={role: key for role, key in start.roles.items() if role in roles},
    )


def _with_quantity(request: Request, reading: Reading, tool: Tool) -> Request:
    amounts = [*reading.having("number", "quantity"), *reading.clause.of_kind("threshold")]
    amounts = [span for span in amounts if _is_correction(span, reading.clause)][-1:] or amounts
    _need(len({span.value for span in amounts}) < 2)
    for span in amounts:
        _need(span.unit not in ("day", "week", "month", "percent"))
        _need(tool.amount == "price" or span.unit != "money")
        unit = span.unit if span.unit in reading.clause.scanner.lexicon.own_units else None
        request = request.but(quantity=span.value, unit=unit)
        if "adds" in tool.takes:
            sign = (
                direction(span, reading.clause)
                if tool.amends
                else -is_lacking(span, reading.clause)
            )
            request = request.but(quantity=(sign or 1) * (span.value or 0), adds=bool(sign))
    return request


def _with_shift(request: Request, clause: Clause) -> Request:
    """The days of "3 days later" are counted from the date on record, and not from today."""
    if not (request.period and any(span.unit == "rolling" for span in clause.of_kind("period"))):
        return request
    sign = clause.has("edit.later") - clause.has("edit.earlier")
    _need(sign and request.quantity is None)
    return request.but(period=None, quantity=sign * request.period.days, unit="day", adds=True)


def _is_correction(amount: Span, clause: Clause) -> bool:
    """The 60 of "40, sorry, 60", but not the 40 of "60 rather than 40"."""
    ends = (each.end for each in clause.keywords if each.tag == "cue.correction")
    before = (clause.tokens[end : amount.start] for end in ends if end <= amount.start)
    return any(all(token.is_mark for token in between) for between in before)


def _with_rows(request: Request, reading: Reading, shape: Shape) -> Request:
    """With the grouping, the order and the number of the rows."""
    for span in reading.having("number", "limit"):
        _need(span.value and span.value >= 1)
        request = request.but(limit=int(span.value or 1))
    by = tuple(reading.names("by"))
    if "group_by" in shape.takes:
        request = request.but(group_by=by or request.group_by)
    else:
        _need(set(by) <= set(shape.filters))
    if (order := reading.labels.get("order")) and "order" in shape.takes:
        size = _SIZES.get(reading.labels.get("size", ""))
        request = request.but(order=order, limit=request.limit or size)
    return request


def _with_roles_filled(request: Request, shape: Shape, naming: Naming) -> Request:
    """The place under discussion fills a role left open, and so does the only place there is."""
    include, roles = dict(request.include), dict(request.roles)
    for dimension in set(shape.roles.values()):
        keys = include.get(dimension, ())
        if dimension in shape.filters and not set(keys) & set(roles.values()):
            continue
        include.pop(dimension, None)
        empty = [role for role in shape.needs if role in shape.roles and role not in roles]
        _need(len(keys) < 2)
        if keys and empty and keys[0] not in roles.values():
            roles[empty[-1]] = keys[0]
    for name in shape.needs:
        known = naming.catalogue.entities.get(name, {})
        if len(known) == 1 and not naming.domain.dimension[name].exact:
            include.setdefault(name, tuple(known))
    return request.but(include=include, roles=roles)


def _need(holds: object) -> None:
    if not holds:
        raise InvalidPlan("a mention has no place in this call")
