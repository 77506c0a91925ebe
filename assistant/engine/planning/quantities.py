"""Gives a clause's numbers their place in a request: a threshold, a quantity or a limit."""

from datetime import date, timedelta

from assistant.engine.core.plan import Request, Threshold
from assistant.engine.core.values import Period
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import Shape
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.filters import Unused

_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_CENTURY = 36_500


def with_thresholds(
    request: Request, clause: Clause, shape: Shape, today: date, domain: Domain
) -> Request:
    condition = domain.condition.get(request.condition or "")
    looks_back = condition is not None and condition.looks_back is not None
    in_days = domain.unit_of(request) == "day"
    thresholds = []
    for span in _with_ends_settled(clause):
        days = _DAYS_IN.get(span.unit or "")
        value = (span.value or 0) * (days or 1)
        if days and looks_back and span.op in (">", ">=") and 1 <= value < _CENTURY:
            # "Unsold for over 60 days" is a period.
            period = Period(start=today - timedelta(int(value)), end=today - timedelta(1))
            request = request.but(period=period)
        elif "quantity" in shape.takes and not days:
            request = request.but(quantity=value, unit=_own_unit(span, clause))
        elif "thresholds" not in shape.takes or _own_unit(span, clause) or (days and not in_days):
            raise Unused(span)
        else:
            thresholds.append(Threshold(op=span.op or "=", value=value))
            if span.upper is not None:
                thresholds.append(Threshold(op="<=", value=span.upper * (days or 1)))
    edges = [each.value + step for each in thresholds for step in (-0.001, 0, 0.001)]
    if thresholds and not any(all(each.holds(edge) for each in thresholds) for edge in edges):
        # "Under 20, with over 100 in stock" has a limit on another measure.
        raise Unused(clause.of_kind("threshold")[-1])
    return request.but(thresholds=tuple(thresholds)) if thresholds else request


def _with_ends_settled(clause: Clause) -> list[Span]:
    """ "Under 10, not counting exactly 10" says whether the limit itself is in."""
    spans = clause.of_kind("threshold")
    ends = [s for s in clause.spans if s.op == "=" or s.kind == "number"]
    if len(limits := [s for s in spans if s not in ends]) != 1:
        return spans
    for end in (end for end in ends if end.value == limits[0].value):
        if not (clause.is_excluded(end) or clause.has("also")):
            raise Unused(end)
        op = (limits[0].op or "")[0] + "=" * (not clause.is_excluded(end))
        return [limits[0].but(op=op)]
    return spans


def with_numbers(request: Request, clause: Clause, shape: Shape) -> Request:
    numbers = clause.of_kind("number")
    if len(numbers) > 1:
        numbers = [s for s in numbers if s.match == "full" and not clause.is_excluded(s)] or numbers
    if len({span.value for span in numbers}) > 1:
        numbers = [span for span in numbers if not _is_idle(span, request)] or numbers
    if len({span.value for span in numbers}) > 1:
        raise Unused(min(numbers, key=lambda span: max(clause.roles(span).values())))
    for span in numbers:
        value = span.value or 0
        if "quantity" in shape.takes and (value or "quantity" in shape.needs):
            request = request.but(quantity=value, unit=_own_unit(span, clause))
        elif "limit" in shape.takes and _is_limit(span, request, clause):
            request = request.but(limit=int(value))
        elif not _is_idle(span, request):
            raise Unused(span)
    return request


def _is_limit(span: Span, request: Request, clause: Clause) -> bool:
    value = span.value or 0
    if span.match != "full" or value < 1 or value % 1:
        return False
    # "Of the three regions, which…" only counts them.
    later = {cue.tag for cue in clause.keywords if cue.start > span.end}
    if span.unit == "place" and "question.word" in later and any("rank." in tag for tag in later):
        return False
    ranked = request.order or clause.best("order") or clause.has("rank")
    if ranked or clause.follows("cue.leading", span.start):
        return True
    one = len(request.include.get(clause.main, ())) == 1 and not clause.has("noun", "cue.group")
    if one or (span.unit == "place" and not clause.has("sort")):
        return False
    listed = request.group_by or not request.measures or clause.has("noun", "sort")
    return bool(listed) and clause.roles(span).get("limit", -1) > (0.3 if span.unit else 0)


def _is_idle(span: Span, request: Request) -> bool:
    """An article, "it has zero", or a count of what is named anyway: "the two northern stores"."""
    counts_names = any(len(keys) == span.value for keys in request.include.values())
    zero = span.value == 0 and bool(request.thresholds or not request.measures)
    restated = any(limit.value == span.value for limit in request.thresholds)
    return span.value == 1 or zero or restated or span.unit == "place" or counts_names


def _own_unit(span: Span, clause: Clause) -> str | None:
    """Only a unit that the domain adds, such as a case, changes what a number means."""
    return span.unit if span.unit in clause.reader.scanner.lexicon.own_units else None
