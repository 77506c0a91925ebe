"""Turns a reading's periods into the days to read, and the days to compare them with."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import permutations
from typing import Literal

from assistant.engine.core.algebra import ALL_TIME, Keys
from assistant.engine.core.dates import MONTHS_IN, add, containing, just_before
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.values import Period
from assistant.engine.mentions.spans import UNTIL_NOW, Span
from assistant.engine.planning.questions import Unplaced
from assistant.engine.planning.readings import NONE, Reading

Days = Period | Literal["all"] | None
Base = Literal["previous", "year"] | Period | None


_PLAIN = {"compare", "size", "follow"}


@dataclass(frozen=True)
class Dates:
    period: Days
    base: Base = None
    # Whether the clause itself gave the period.
    said: bool = False
    # The part of the week, as in "on weekends".
    days: Keys = field(default_factory=dict)


def dates_of(reading: Reading, kept: Days, today: date, ahead: bool) -> Dates:
    """`kept` is the period that a follow-up has taken over."""
    clause, compare = reading.clause, reading.labels.get("compare", "")
    spans = _without_restated(reading.having("period", NONE, "base"))
    if reading.having("period", "old") and not spans:
        raise InvalidPlan("a period is taken back only in favour of another")
    for outer, inner in permutations(clause.of_kind("period"), 2):
        within = outer.past and inner.past and _holds(outer.past, inner.past)
        if within and clause.follows("exclude.before", inner.start):
            raise InvalidPlan("days cannot be left out of a period")
    spans, days = _parts_of_week(reading, spans, kept)
    alone = len(days.get("weekpart", ())) == 1 and not clause.has("link.list", "exclude")
    if alone and "weekpart" in reading.names("by") and not _compares(reading):
        raise InvalidPlan("one part of the week is a filter, and no breakdown")
    asked = [
        span
        for span in spans
        if not (clause.is_aside(span.start) and _is_now_or_later(span, today))
    ]
    spans = spans if ahead else asked
    periods = [_read(span, today, ahead) for span in spans]
    stated = next((span.unit for span in clause.of_kind("compare")), None)
    if stated == "before" and not (periods or clause.has("cue.versus", "operator", "rank")):
        compare = ""  # "And the month before?" moves the period, and compares nothing.
    if stated == "after" or (stated == "before" and not (compare or periods)):
        if periods or not isinstance(kept, Period):
            raise InvalidPlan("there is no period to move from")
        return Dates(
            _after(kept) if stated == "after" else just_before(kept, False), None, True, days
        )

    base: Base = None
    if stated or compare:
        base = (
            "year" if stated == "year" or (not stated and compare.endswith("year")) else "previous"
        )
    if compare and periods and not (stated or kept or periods[1:] or _compares(reading)):
        raise InvalidPlan("no word asks for a comparison")
    related = base or reading.labels.get("operator") in ("difference", "ratio")
    if len(periods) == 1 and compare and not stated and spans[0].unit in ("month", "quarter"):
        # The growth "from April to May" sets one month against the other.
        ends = [containing(day, spans[0].unit) for day in (periods[0].start, periods[0].end)]
        periods = ends if (ends[1].start - ends[0].end).days == 1 else periods
    if len(days.get("weekpart", ())) > 1 and not stated and len(periods) < 2:
        base = None  # "Weekends against weekdays" compares no periods.
    if len(periods) == 2 and periods[0] == periods[1]:
        base = "previous"  # "Last week against the previous week".
    if (
        len(periods) == 2
        and "by" in {role for role, _, _ in reading.words}
        and periods[1] == containing(add(periods[0].start, -1, "year"), "year")
    ):
        related = True  # "By month, beside last year's".
    if len(periods) > 1 + bool(related):
        raise InvalidPlan("there are too many periods")
    if len(set(periods)) == 2:
        earlier, later = sorted(periods, key=lambda period: (period.end, period.start))
        return Dates(later, _against(later, earlier, today), True, days)
    if len(periods) == 1 and base and not stated and spans[0] in reading.having("period", "base"):
        units = (
            u for u in ("day", "week", *MONTHS_IN) if containing(periods[0].start, u) == periods[0]
        )
        period = (
            kept
            if isinstance(kept, Period)
            else containing(today, next(units, "month")).but(end=today)
        )
        return Dates(period, _against(period, periods[0], today), False, days)
    always = clause.has("always.sure") or (clause.has("always.likely") and not kept)
    if periods:
        return Dates(ALL_TIME if spans[0].unit == "ever" else periods[0], base, True, days)
    return Dates(ALL_TIME if always and not base else kept, base, False, days)


def _holds(outer: Period, inner: Period) -> bool:
    return outer != inner and outer.start <= inner.start and inner.end <= outer.end


def _compares(reading: Reading) -> bool:
    """False of "revenue on Monday", though "on" may also mean "against"."""
    clause = reading.clause
    little = {keyword.start for keyword in clause.keywords if keyword.tag == "link.filler"}
    versus = [keyword.start for keyword in clause.keywords if keyword.tag == "cue.versus"]
    return (
        not little.issuperset(versus)
        or bool(reading.labels.keys() - _PLAIN)
        or clause.has("operator", "moved")
    )


def _without_restated(spans: list[Span]) -> list[Span]:
    """ "Up to now" adds nothing to a period, and dates stand for the unknown time beside them."""
    spans = [span for span in spans if span.unit not in (UNTIL_NOW, "ever")] or spans[:1]
    dated = any(span.unit in ("date", "dates") for span in spans)
    return [span for span in spans if not (dated and span.unit in (None, "holiday"))]


def _parts_of_week(reading: Reading, spans: list[Span], kept: Days) -> tuple[list[Span], Keys]:
    """Beside another period, 周末 and "Saturday" mean each such day of it."""
    parts = [keyword.name for keyword in reading.clause.keywords if keyword.group == "days"]
    weekends = [span for span in spans if span.unit == "weekend"]
    periods = [*(span.past for span in spans), kept if reading.clause.has("cue.only") else None]
    longer = any(isinstance(period, Period) and period.days > 7 for period in periods)
    if weekends and (parts or longer or "weekpart" in reading.names("by")):
        spans, parts = [span for span in spans if span not in weekends], [*parts, "weekend"]
    named = [
        span for span in spans if span.unit == "weekday" and span.past and longer and not parts
    ]
    spans = [span for span in spans if not (parts and span.unit == "weekday")]
    weekdays = tuple(str(span.past.start.weekday()) for span in named if span.past)
    found = {"weekpart": tuple(dict.fromkeys(parts)), "weekday": weekdays}
    return [s for s in spans if s not in named], {
        name: keys for name, keys in found.items() if keys
    }


def _is_now_or_later(span: Span, today: date) -> bool:
    """In a preamble, "today" and "on Saturday" are about the user and not the figures."""
    if not (span.past and span.future):
        return not span.future
    return span.past.start >= today or span.unit in ("weekday", "weekend", "holiday")


def _read(span: Span, today: date, ahead: bool) -> Period:
    if (period := span.future if ahead else span.past) is None:
        raise Unplaced(span)
    coming = span.unit == "date" and span.future and span.future.start > today > period.end
    if coming and span.future and span.future.start - today < (today - period.end) / 10:
        raise InvalidPlan("this is a coming day, and not that day of last year")
    return period


def _against(period: Period, base: Period, today: date) -> Base:
    """ "Against last year" means the same dates, and a running month meets as much of the last."""
    if base == containing(base.start, "year") and base.start.year == period.start.year - 1:
        return "year"
    running = period.end >= today and period.days > 1
    return "previous" if running and just_before(period, True).start == base.start else base


def _after(period: Period) -> Period:
    start = period.end + timedelta(1)
    unit = next((unit for unit in MONTHS_IN if containing(period.start, unit) == period), None)
    if unit:
        return containing(start, unit)
    return Period(start=start, end=period.end + timedelta(period.days))
