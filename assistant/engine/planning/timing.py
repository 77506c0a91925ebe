"""Turns a clause's periods into a request's period and comparison."""

from datetime import date, timedelta

from assistant.engine.core.dates import MONTHS_IN, containing, just_before
from assistant.engine.core.plan import QUERY, Request
from assistant.engine.core.values import Period
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import Shape
from assistant.engine.mentions.spans import UNTIL_NOW, Span
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.filters import Unused
from assistant.engine.queries.declarations import TIME_GRAINS

_RANGE = ("and", "to", "until", "till", "through", "到", "至")


def with_periods(
    request: Request, clause: Clause, shape: Shape, today: date, domain: Domain
) -> Request:
    spans = [span for span in clause.of_kind("period") if not _is_retracted(span, clause)]
    spans = _without_restated([s for s in spans if s.unit != UNTIL_NOW] or spans, clause)
    if len(spans) > 1 and not clause.has("cue.versus", "link.list", "term.growth"):
        # "The boss wants last month's sales today."
        spans = [s for s in spans if s.unit != "day" or not s.past or s.past.end < today] or spans[
            :1
        ]
    spans = [span for span in spans if not _is_an_aside(span, clause, shape, today)]
    periods = [_read(span, shape) for span in spans]
    if (
        len(spans) == 1
        and clause.has("term.growth")
        and not clause.of_kind("compare")
        and "compare" in shape.takes
    ):
        periods = _ends_of(spans[0], periods[0])
    stated = next((span.unit for span in clause.of_kind("compare")), None)
    if stated == "after":
        if spans or not request.period:
            raise Unused(clause.of_kind("compare")[0])
        return request.but(period=_just_after(request.period))
    if stated == "before":
        stated = "previous"
        if request.period and not (spans or clause.has("cue.versus", "term.growth")):
            return request.but(period=just_before(request.period, running=False))
    if "compare" not in shape.takes:
        if stated or len(set(periods)) > 1:
            raise Unused((clause.of_kind("compare") or spans)[-1])
        return _with_one(request, spans[0], periods[0], shape, today, domain) if spans else request
    related = stated or clause.has("cue.versus", "link.list", "term.growth")
    if len(periods) > 2 or (len(set(periods)) == 2 and not (related or clause.best("compare"))):
        raise Unused(spans[0])  # "The last two weeks of May" is no comparison.
    if periods and periods[0].start >= today and periods[0].end > today:
        raise Unused(spans[0])

    compare = stated or clause.best("compare")
    base = None
    if len(periods) == 2 and periods[0] == periods[1]:
        # "Last week against the previous week."
        compare = "previous" if clause.has("cue.versus", "term.growth") else compare
    elif len(periods) == 2:
        periods.sort(key=lambda period: (period.end, period.start), reverse=True)
        base = periods.pop()
    elif (
        periods
        and not stated
        and clause.follows("cue.versus", spans[0].start)
        and (compare or clause.has("term.growth"))
    ):
        base = periods.pop()
    period = periods[0] if periods else request.period
    if base:
        return _against(request, period, base, today)
    kept = request.compare if isinstance(request.compare, str) or not periods else None
    return request.but(period=period, compare=compare or kept)


def require_period_used(request: Request, clause: Clause, shape: Shape) -> None:
    """A "month" or a "quarter" that became no period must not get the default period."""
    used = request.period or request.compare or set(request.group_by) & set(TIME_GRAINS)
    for cue in clause.keywords if "compare" in shape.takes and not used else ():
        if cue.group == "noun" and cue.name in ("week", *MONTHS_IN):
            text = as_typed(clause.tokens[max(cue.start - 2, 0) : cue.end + 1])
            raise Unused(Span(kind="period", start=cue.start, end=cue.end, text=text))


def _just_after(period: Period) -> Period:
    start = period.end + timedelta(1)
    unit = next((unit for unit in MONTHS_IN if containing(period.start, unit) == period), None)
    return (
        containing(start, unit)
        if unit
        else Period(start=start, end=period.end + timedelta(period.days))
    )


def _ends_of(span: Span, period: Period) -> list[Period]:
    """The growth "from April to May" sets one month against the other."""
    unit = (span.unit or "").removesuffix("s")
    if unit not in MONTHS_IN:
        return [period]
    return list(dict.fromkeys(containing(day, unit) for day in (period.start, period.end)))


def _is_an_aside(span: Span, clause: Clause, shape: Shape, today: date) -> bool:
    """True of the day in "There is a wedding on Saturday. Who can spare some?"."""
    if clause.is_in_question(span.start) or "compare" in shape.takes:
        return False
    if not (span.past and span.future):
        return not span.future
    coming = span.past.start > today and not shape.looks_ahead
    return coming or ("period" not in shape.takes and span.future.end >= today)


def _without_restated(spans: list[Span], clause: Clause) -> list[Span]:
    """Dates stand for the holiday beside them, and "15 days" for "half a month"."""

    def restates(vague: Span, exact: Span) -> bool:
        if vague.past and exact.past:
            rolling = vague.unit == exact.unit == "rolling" and vague.start < exact.start
            rolling = rolling and not clause.has("cue.versus", "term.growth")
            return rolling and abs(vague.past.days - exact.past.days) <= 2
        between = clause.tokens[min(vague.end, exact.end) : max(vague.start, exact.start)]
        dated = exact.unit in ("date", "dates") and not any(t.text in _RANGE for t in between)
        aside = vague.start < exact.start and any(token.is_pause for token in between)
        return bool(exact.past) and vague.unit is None and (dated or aside)

    return [span for span in spans if not any(restates(span, other) for other in spans)]


def _is_retracted(span: Span, clause: Clause) -> bool:
    """A period can be taken back in favour of another, but not cut out of one."""
    others = [each.past for each in clause.of_kind("period") if each is not span and each.past]
    if not others or not clause.is_excluded(span):
        return False
    own = span.past
    inside = own and any(each.start <= own.start and own.end <= each.end for each in others)
    if inside and not clause.has("cue.correction"):
        raise Unused(span)
    return True


def _against(request: Request, period: Period | None, base: Period, today: date) -> Request:
    """ "Against last year" means the same dates, and a running month meets as much of the last."""
    if period is None:
        unit = next(
            (
                u
                for u in ("day", "week", "month", "quarter", "year")
                if containing(base.start, u) == base
            ),
            "month",
        )
        period = containing(today, unit).but(end=today)
    if base == containing(base.start, "year") and base.start.year == period.start.year - 1:
        return request.but(period=period, compare="year")
    if (
        period.end >= today
        and period.days > 1
        and just_before(period, running=True).start == base.start
    ):
        return request.but(period=period, compare="previous")
    return request.but(period=period, compare=base)


def _with_one(
    request: Request, span: Span, period: Period, shape: Shape, today: date, domain: Domain
) -> Request:
    condition = domain.condition.get(request.condition or "")
    if (
        period == containing(today, "day")
        and not shape.looks_ahead
        and (request.tool == QUERY or (condition and condition.dated_by is None))
    ):
        return request  # "Overdue as of today" says nothing more than "overdue".
    if "period" not in shape.takes:
        if period.end < today and span.unit != "rolling":
            raise Unused(span)
        return request
    if request.tool == QUERY and not (condition and condition.looks_back):
        facts = [
            measure.fact
            for measure in domain.inputs(
                *(request.measures or condition.shows if condition else request.measures)
            )
        ]
        coming = span.future and span.future.end >= today and span.unit != "rolling"
        if coming and (period.start > today or not all(fact.as_of is not None for fact in facts)):
            raise Unused(span)
    if (period.end < today and shape.looks_ahead) or (
        period.start > today and not shape.looks_ahead
    ):
        raise Unused(span)
    return request.but(period=period)


def _read(span: Span, shape: Shape) -> Period:
    period = span.future if shape.looks_ahead else span.past
    if period is None:
        raise Unused(span)
    return period
