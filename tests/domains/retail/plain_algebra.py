"""The algebra's meaning as plain loops over rows. It shares no code with the evaluator."""

import operator
import statistics
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache, cached_property

from tests.domains.retail.query_store import days
from tests.domains.retail.random_store import CONDITIONS, HISTORY, MEASURES, Plain

COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
FUNCTIONS = {"sum": sum, "mean": statistics.mean, "median": statistics.median}
FUNCTIONS |= {"min": min, "max": max}
GRAINS = {
    "day": str,
    "week": lambda date: str(date - timedelta(date.weekday())),
    "month": lambda date: f"{date:%Y-%m}",
    "weekday": lambda date: str(date.weekday()),
    "weekpart": lambda date: "weekend" if date.weekday() > 4 else "weekdays",
}
DERIVED = {
    "gross_margin": (("gross_profit", "revenue"), lambda a, b: 100 * a / b if b > 0 else None),
    "sell_through": (("units", "on_hand"), lambda a, b: 100 * a / (a + b) if a + b > 0 else None),
}
OWNER = {"category": "product", "supplier": "product", "region": "location", "kind": "location"}


@dataclass(frozen=True)
class Here:
    """One row of a query: its filters, its own keys, and the tests that its facts' rows pass."""

    include: dict
    exclude: dict
    period: object
    keys: dict = field(default_factory=dict)
    tests: tuple = ()

    def without(self, names):
        parts = (self.include, self.exclude, self.keys)
        include, exclude, keys = ({n: v for n, v in p.items() if n not in names} for p in parts)
        return replace(self, include=include, exclude=exclude, keys=keys)

    def narrowed(self, part):
        owned = [name for name, owner in OWNER.items() if owner in part.include]
        rest = self.without([*part.include, *part.ignoring])
        keys = rest.without([name for name in owned if OWNER[name] in self.keys]).keys
        if part.period:
            keys = {n: key for n, key in keys.items() if n not in ("day", "week", "month")}
        rest = rest.without(owned)
        include, period = rest.include | part.include, part.period or self.period
        return replace(rest, include=include, period=period, keys=keys)

    def has(self, row):
        for name, keys, wanted in self.filters:
            if ("date" if name in GRAINS else name) in row:
                key = GRAINS[name](row["date"]) if name in GRAINS else row[name]
                if (key in keys) != wanted:
                    return False
        return True

    @cached_property
    def filters(self):
        return [
            *((name, [key], True) for name, key in self.keys.items()),
            *((name, keys, True) for name, keys in self.include.items()),
            *((name, keys, False) for name, keys in self.exclude.items()),
        ]

    def days(self):
        """Those that the sales cover."""
        period = days(-HISTORY, -1) if self.period == "all" else self.period or days(-30, -1)
        return covered_days(period.start, period.end)


@cache
def covered_days(start, end):
    sales, each = days(-HISTORY, -1), (start + timedelta(n) for n in range((end - start).days + 1))
    return [day for day in each if sales.start <= day <= sales.end]


class PlainAlgebra:
    """For stores in which every product has a stock row at every location."""

    def __init__(self, rows):
        self.tables = Plain(rows).tables
        self.shelf = {(row["product"], row["location"]): row for row in self.tables["stock"]}

    def rows(self, query):
        """Each row that passes the tests, by its key."""
        here = Here(query.include, query.exclude, query.period)
        picks = tuple(test for test in query.where if self.is_pick(test))
        self.others = [test for test in query.where if test not in picks]
        self.query = replace(here, tests=picks)
        found = self.groups(self.query, query.by) if query.by else [self.query]
        return {tuple(each.keys.values()): each for each in found}

    def groups(self, here, names):
        found = [here]
        for name in names:
            found = [
                replace(each, keys=each.keys | {name: key})
                for each in found
                for key in self.keys(each, name)
            ]
        return found

    def keys(self, here, name):
        if name in GRAINS:
            dates = (day for day in here.days() if here.has({"date": day}))
            return sorted({GRAINS[name](day) for day in dates})
        return list(dict.fromkeys(row[name] for row in self.matching("stock", here)))

    def matching(self, table, here):
        dates = set(here.days())
        return [
            row
            for row in self.tables[table]
            if (table != "sales" or row["date"] in dates)
            and here.has(row)
            and all(self.picked(test, row) for test in here.tests)
        ]

    def is_pick(self, test):
        if test.kind == "any":
            return all(map(self.is_pick, test.tests))
        return test.kind == "condition" or (
            test.left.kind == "field" and isinstance(test.right, float)
        )

    def picked(self, test, row):
        if test.kind == "any":
            return any(self.picked(each, row) for each in test.tests)
        if test.kind == "compare":
            value = row[test.left.name]
            return value is not None and COMPARE[test.op](float(value), test.right)
        [location] = test.include.get("location", [row["location"]])
        return CONDITIONS[test.name](self.shelf[row["product"], location]) != test.negated

    def passes(self, here, tests=None):
        return all(self.holds(test, here) for test in (self.others if tests is None else tests))

    def holds(self, test, here):
        if test.kind == "any":
            return any(self.holds(each, here) for each in test.tests)
        if self.is_pick(test):
            return bool(self.matching("stock", replace(here, tests=(*here.tests, test))))
        left, right = self.value(test.left, here, tested=False), test.right
        if not isinstance(right, float):
            bare = replace(here, tests=()) if right.kind == "aggregate" else here
            right = self.value(right, bare, tested=False)
        return None not in (left, right) and COMPARE[test.op](round(left, 6), round(right, 6))

    def value(self, figure, here, tested=True):
        return getattr(self, f"of_{figure.kind}")(figure, here, tested)

    def of_measure(self, figure, here, tested, whole=False):
        if figure.name in DERIVED:
            names, compute = DERIVED[figure.name]
            inputs = [self.of_measure(figure.but(name=name), here, tested, True) for name in names]
            return None if None in inputs else compute(*inputs)
        here, daily = here.narrowed(figure), figure.name == "daily_revenue"
        table, value = MEASURES["revenue" if daily else figure.name]
        values = [value(row) for row in self.matching(table, here)]
        known = [float(each) for each in values if each is not None]
        if len(known) < len(values) and (whole or not known):
            return None
        if daily:
            dates = [day for day in here.days() if here.has({"date": day})]
            return sum(known) / len(dates) if dates else None
        return sum(known)

    def of_field(self, figure, here, _tested):
        [product] = figure.include.get("product") or [here.keys["product"]]
        value = self.shelf[product, "La"][figure.name]
        return None if value is None else float(value)

    def members(self, here, name, tested):
        found = self.groups(here.without([name]) if name in here.keys else here, [name])
        return [e for e in found if e.keys[name] is not None and (not tested or self.passes(e))]

    def of_count(self, figure, here, tested):
        return len(self.members(here.narrowed(figure), figure.of, tested))

    def of_aggregate(self, figure, here, tested):
        here = replace(here, keys={n: k for n, k in here.keys.items() if n != figure.over})
        if figure.of.kind in ("measure", "field"):
            here = here.narrowed(figure.of)
        values = [self.value(figure.of, e, tested) for e in self.members(here, figure.over, tested)]
        known = [value for value in values if value is not None]
        return FUNCTIONS[figure.function](known) if known or figure.function == "sum" else None

    def of_share(self, figure, here, tested):
        part = self.value(figure.of, here, tested)
        whole = self.value(figure.of, replace(here.without(figure.across), tests=()), False)
        return None if part is None or not whole or whole < 0 else 100 * part / whole

    def of_difference(self, figure, here, tested):
        left, right = (self.value(each, here, tested) for each in (figure.left, figure.right))
        return None if None in (left, right) else left - right

    def of_ratio(self, figure, here, tested):
        left, right = (self.value(each, here, tested) for each in (figure.left, figure.right))
        return None if left is None or not right else left / right

    def of_change(self, figure, here, tested):
        """For periods that are not whole months, which have a rule of their own."""
        first, *_, last = here.days()
        back = timedelta(365) if figure.base == "year" else last - first + timedelta(1)
        base = days(0, 0).but(start=first - back, end=last - back)
        now = self.value(figure.of, here, tested)
        before = self.value(figure.of, replace(here, period=base), tested)
        if None in (now, before):
            return None
        in_points = figure.of.kind == "share" or getattr(figure.of, "name", "") in DERIVED
        if figure.unit == "amount" or in_points:
            return now - before
        return 100 * (now - before) / before if round(before, 6) > 0 else None
