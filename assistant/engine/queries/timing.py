"""Picks the days that each measure of a request is read for, and those it is compared with."""

from dataclasses import dataclass
from datetime import timedelta

from assistant.engine.core.dates import bucket, containing, just_before, months_earlier
from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import coverage
from assistant.engine.queries.declarations import Measure

# A trend with no period looks back far enough to show a shape.
_TREND_DAYS = {"week": 84, "month": 365, "quarter": 730, "year": 3650, "weekday": 84}
_COMPARED_DAYS = 30
# Months differ by this much, and nobody needs telling.
_USUAL_DIFFERENCE_DAYS = 3


@dataclass(frozen=True)
class Dates:
    # By measure, because days of cover reads today's stock and four weeks of sales.
    periods: dict[str, Period]
    bases: dict[str, Period]
    notes: list[str]


def choose_dates(request: Request, looked_back: Period | None, context: ToolContext) -> Dates:
    dates, inputs = Dates({}, {}, []), context.domain.inputs(*request.measures)
    for measure in inputs:
        if measure.fact.date is None or not (wanted := _wanted(measure, request, context)):
            continue
        period, note = coverage.covered_part(measure.fact, wanted, context)
        dates.notes.append(note if request.period else "")
        if request.compare:
            running = bool(request.period) and (
                wanted.end > period.end or wanted.end >= context.today
            )
            period = _whole_days(period, context)
            base = dates.bases[measure.name] = _base(request, period, running)
            coverage.require_base(measure.fact, base, context)
            if abs(base.days - period.days) > _USUAL_DIFFERENCE_DAYS:
                dates.notes.append(context.say("gap.lengths", days=period.days, base=base.days))
        dates.periods[measure.name] = period
        dates.notes.append(_part_groups(request, period, context))
    asked = request.period
    if asked and not (dates.periods or looked_back or asked.start <= context.today <= asked.end):
        label = coverage.fact_label(inputs[0].fact, context)
        raise Refusal(context.say("gap.snapshot", fact=label, period=asked))
    return dates


def _wanted(measure: Measure, request: Request, context: ToolContext) -> Period | None:
    """None means all dates."""
    if request.period:
        return request.period
    last_days = context.scope(request).last_days
    if grain := next((name for name in request.group_by if name in _TREND_DAYS), None):
        period = last_days(_TREND_DAYS[grain])
        return (
            period
            if grain == "weekday"
            else period.but(start=containing(period.start, grain).start)
        )
    if days := measure.default_days or (request.compare and _COMPARED_DAYS):
        return last_days(days)
    return coverage.covered_days(measure.fact, context) if measure.aggregate == "daily" else None


def _whole_days(period: Period, context: ToolContext) -> Period:
    """Today is not over, so a period that is still running is compared up to yesterday."""
    if period.start < context.today <= period.end:
        return period.but(end=context.today - timedelta(1))
    return period


def _base(request: Request, period: Period, running: bool) -> Period:
    if isinstance(request.compare, Period):
        return request.compare
    return months_earlier(period, 12) if request.compare == "year" else just_before(period, running)


def _part_groups(request: Request, period: Period, context: ToolContext) -> str:
    """A month that the period cuts short would otherwise look like a bad month."""
    cut = dict.fromkeys(
        bucket(day, grain)
        for grain in request.group_by
        if grain in _TREND_DAYS and grain != "weekday"
        for day in (period.start, period.end)
        if (whole := containing(day, grain)).start < period.start or whole.end > period.end
    )
    return context.say("gap.part_groups", names=context.words.both(cut), n=len(cut)) if cut else ""
