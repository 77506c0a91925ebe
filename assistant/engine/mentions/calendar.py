"""Turns the parts of a date expression into days. periods.toml names these readers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from assistant.engine.core.dates import add, containing
from assistant.engine.core.values import Period

_LONG_UNITS = {"fortnight": (2, "week"), "half": (6, "month")}
_THIRDS = {"上": (1, 10), "中": (11, 20), "下": (21, 31)}


@dataclass(frozen=True)
class Reading:
    parts: Mapping[str, str]
    today: date
    # Whether a date with no year or week is the coming one, and not the latest.
    ahead: bool

    def number(self, *names: str, default: int = 0) -> int:
        return next((int(self.parts[name]) for name in names if name in self.parts), default)

    def length(self) -> tuple[int, str]:
        times, unit = _LONG_UNITS.get(self.parts["unit"], (1, self.parts["unit"]))
        return times * self.number("count", "few", default=1), unit

    def in_year(self, make: Callable[[int], Period]) -> Period:
        """In the year that was said, or else the nearest in the direction of the question."""
        if "year" in self.parts:
            year = self.number("year")
            return make(year + 2000 if year < 100 else year)
        if "year_shift" in self.parts:
            return make(self.today.year + self.number("year_shift"))
        period = make(self.today.year)
        if self.ahead:
            return period if period.end >= self.today else make(self.today.year + 1)
        return period if period.start <= self.today else make(self.today.year - 1)

    def in_month(self, first: int, last: int, clip: bool = False) -> Period:
        def make(start: date) -> Period:
            end = min(last, containing(start, "month").end.day) if clip else last
            return Period(start=start.replace(day=first), end=start.replace(day=end))

        if month := self.number("m", "month"):
            return self.in_year(lambda year: make(date(year, month, 1)))
        passed = last < self.today.day if self.ahead else first > self.today.day
        nearest = (1 if self.ahead else -1) * passed
        return make(add(self.today.replace(day=1), self.number("shift", default=nearest), "month"))


def read_period(reader: str, reading: Reading) -> Period:
    return _READERS[reader](reading)


def _day(r: Reading) -> Period:
    return containing(r.today + timedelta(r.number("day")), "day")


def _calendar(r: Reading) -> Period:
    unit = r.parts.get("unit") or r.parts.get("to_date") or "year"
    shift = -2 if "before" in r.parts else r.number("shift", "year_shift")
    if unit in _LONG_UNITS:
        return _rolling(r)
    period = containing(add(r.today, shift, unit), unit)
    if shift:
        return period
    return period.but(start=r.today) if r.ahead else period.but(end=r.today)


def _ago(r: Reading) -> Period:
    count, unit = r.length()
    return containing(add(r.today, -count, unit), unit)


def _rolling(r: Reading) -> Period:
    count, unit = r.length()
    if r.ahead or "ahead" in r.parts:
        return Period(start=r.today, end=add(r.today, count, unit) - timedelta(1))
    return Period(start=add(r.today, -count, unit), end=r.today - timedelta(1))


def _date(r: Reading) -> Period:
    if r.number("m") > 12:  # 25/12 can only have its day first.
        r = Reading({**r.parts, "m": r.parts["date"], "date": r.parts["m"]}, r.today, r.ahead)
    return r.in_month(r.number("date"), r.number("date"))


def _dates(r: Reading) -> Period:
    if "third" in r.parts:
        return r.in_month(*_THIRDS[r.parts["third"]], clip=True)
    if "halved" in r.parts:
        return r.in_month(*((1, 15) if r.number("nth") == 1 else (16, 31)), clip=True)
    return r.in_month(r.number("date", default=1), r.number("last", default=7))


def _month(r: Reading) -> Period:
    month, shift = r.number("m", "month"), r.number("shift", default=2)
    if shift == 2:
        return r.in_month(1, 31, clip=True)
    moved = (shift < 0 and month >= r.today.month) or (shift > 0 and month <= r.today.month)
    return containing(date(r.today.year + shift * moved, month, 1), "month")


def _span_of_months(r: Reading, first: int, count: int) -> Period:
    def make(year: int) -> Period:
        start = date(year, first, 1)
        return Period(start=start, end=add(start, count, "month") - timedelta(1))

    return r.in_year(make)


def _months(r: Reading) -> Period:
    first = r.number("m", default=1)
    return _span_of_months(r, first, (r.number("last") - first) % 12 + 1)


def _weekdays(r: Reading, first: int, days: int) -> Period:
    start = containing(r.today, "week").start + timedelta(first)
    if "shift" in r.parts:
        start += timedelta(7 * r.number("shift"))
    elif r.ahead and start + timedelta(days) <= r.today:
        start += timedelta(7)
    elif not r.ahead and start >= r.today:
        start -= timedelta(7)
    return Period(start=start, end=start + timedelta(days - 1))


def _weekday(r: Reading) -> Period:
    return _weekdays(r, r.number("weekday", default=r.number("count", default=7) - 1), 1)


def _rest(r: Reading) -> Period:
    """ "The end of the month": looking ahead, the days until then; looking back, its last day."""
    if "unit" in r.parts:
        end = containing(add(r.today, r.number("shift"), r.parts["unit"]), r.parts["unit"]).end
    else:
        end = r.in_month(1, 31, clip=True).end
    return Period(start=min(r.today, end) if r.ahead else end, end=end)


def _holiday(r: Reading) -> Period:
    """The days that bear the holiday's name. The reply says them back."""
    country, _, name = r.parts["holiday"].partition(":")

    def make(year: int) -> Period:
        if not name:
            return containing(date.fromisoformat(f"{year}-{country}"), "day")
        import holidays

        categories = ("public", "unofficial") if country == "US" else None
        subdivision = "CA" if "After" in name else None
        known = holidays.country_holidays(
            country, subdivision, year, observed=False, language="en_US", categories=categories
        )
        days = known.get_named(name, lookup="istartswith")
        return Period(start=min(days), end=max(days))

    if "previous" in r.parts:
        return make(r.today.year - 1)
    return r.in_year(make)


_READERS: dict[str, Callable[[Reading], Period]] = {
    "day": _day,
    "calendar": _calendar,
    "ago": _ago,
    "rolling": _rolling,
    "date": _date,
    "dates": _dates,
    "month": _month,
    "months": _months,
    "quarter": lambda r: _span_of_months(r, 3 * r.number("count", "nth") - 2, 3),
    "half": lambda r: _span_of_months(r, 6 * r.number("count", "nth") - 5, 6),
    "year": lambda r: _span_of_months(r, 1, 12),
    "weekday": _weekday,
    "weekend": lambda r: _weekdays(r, 5, 2),
    "rest": _rest,
    "holiday": _holiday,
    "ever": lambda r: Period(start=date(1970, 1, 1), end=r.today),
}
