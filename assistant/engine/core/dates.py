"""Calendar arithmetic. Weeks start on Monday."""

from calendar import monthrange
from datetime import date, timedelta

from assistant.engine.core.values import Period

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def add(day: date, count: int, unit: str) -> date:
    if unit in MONTHS_IN:
        return add_months(day, count * MONTHS_IN[unit])
    return day + timedelta(count * (7 if unit == "week" else 1))


def containing(day: date, unit: str) -> Period:
    """The calendar day, week, month, quarter or year that the day is in."""
    if unit in MONTHS_IN:
        start = date(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], 1)
    else:
        start = day - timedelta(day.weekday() if unit == "week" else 0)
    return Period(start=start, end=add(start, 1, unit) - timedelta(1))


def months_earlier(period: Period, months: int) -> Period:
    """The same dates some months earlier. The end of a month stays the end of a month."""
    end = add_months(period.end, -months)
    if period.start.day == 1 and period.end == containing(period.end, "month").end:
        end = containing(end, "month").end
    return Period(start=add_months(period.start, -months), end=end)


def just_before(period: Period, running: bool) -> Period:
    """The period before. One that is still running is set against the same part of the last."""
    start, end = period.start, period.end
    if running and start == containing(end, "week").start:
        return Period(start=start - timedelta(7), end=end - timedelta(7))
    for unit, months in MONTHS_IN.items():
        if running and start == containing(end, unit).start:
            return months_earlier(period, months)
    if start.day == 1 and end == containing(end, "month").end:
        return months_earlier(period, (end.year - start.year) * 12 + end.month - start.month + 1)
    return Period(start=start - timedelta(period.days), end=start - timedelta(1))


def bucket(day: date, grain: str) -> str:
    """The key of the day's group. Keys sort in order of time."""
    if grain == "weekday":
        return str(day.weekday())
    if grain == "weekpart":
        return "weekend" if day.weekday() >= 5 else "weekdays"
    if grain == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    return containing(day, grain).start.isoformat()[: {"month": 7, "year": 4}.get(grain, 10)]
