"""Puts figures, tests and groups into words, for replies and for queries said back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from assistant.engine.core.algebra import (
    ALL_TIME,
    Aggregate,
    AnyOf,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    Filters,
    Holds,
    MeasureOf,
    Ratio,
    Scoped,
    Share,
    Test,
)
from assistant.engine.core.wording import capitalised, number, rounded
from assistant.engine.domain.describer import Describer
from assistant.engine.queries.declarations import DAY_FILTERS, TIME_GRAINS, Kind
from assistant.engine.queries.evaluator import percent_change
from assistant.engine.queries.frames import Column, Key
from assistant.engine.queries.outline import type_of

MOST_NAMES_IN_TEXT = 5


def tabled(value: Any, kind: Kind) -> object:
    if kind not in ("money", "ratio", "percent") or value is None:
        return value
    return rounded(value, 4 if kind == "money" and _needs_more_places(value) else 2)


def _needs_more_places(value: Any) -> bool:
    """A screw can cost 0.004, and 0.00 would be wrong."""
    return isinstance(value, Decimal) and abs(value) < 1 and rounded(value, 4) != rounded(value, 2)


@dataclass(frozen=True)
class Phrases(Describer):
    # The figure that a test compares with, by the repr of that part, where it is one for all rows.
    limits: Mapping[str, Any] = field(default_factory=dict)

    def say(self, template: str, /, **values: object) -> str:
        return self.words.say(template, **values)

    def clauses(self, parts: Iterable[str]) -> str:
        return self.say("separator.clause").join(filter(None, parts))

    def about(self, *parts: str) -> str:
        """What was understood, in brackets."""
        return self.say("about", parts=said) if (said := self.clauses(parts)) else ""

    def members(self, pairs: Iterable[tuple[str, str]], about: str = "") -> str:
        """As in "North: 12; South: 7."."""
        each = (self.say("query.member", name=name, value=value) for name, value in pairs)
        return self.say(
            "query.single", figures=self.say("separator.member").join(each), about=about
        )

    def plural(self, name: str) -> str:
        """As in "products", which is "3 products" without the 3."""
        return self.words.counted("", name).strip()

    def counted(self, count: int, name: str, test: str = "") -> str:
        """As in "3 products low on stock"."""
        things = self.words.counted(count, name)
        return self.say("query.counted", things=things, test=test) if test else things

    def group(self, name: str, key: str | None) -> str:
        if key is None:
            return self.say("query.unknown_group")
        if name in TIME_GRAINS:
            return capitalised(self.name(name, key)) if name in DAY_FILTERS else key
        return self.name(name, key)

    def dates(self, filters: Filters) -> str:
        if filters.period == ALL_TIME:
            return self.say("scope.all_time")
        return self.words.text(filters.period) if filters.period else ""

    def scoped(self, text: str, part: Scoped) -> str:
        """With the part's own filters, as in "revenue for North"."""
        every = (
            self.say("scope.every", things=self.plural(n), thing=self.words.label(n))
            for n in part.ignoring
        )
        own = self.clauses([self.describe(part), *every, self.dates(part)])
        template = f"scope.own.{'.'.join(part.include)}"
        template = template if self.words.has(template) else "scope.own.any"
        return self.say(template, text=text, filters=own) if own else text

    def label(self, figure: Figure) -> str:
        """What a figure is called, as a column is."""
        say, label = self.say, self.words.label
        match figure:
            case MeasureOf() | FieldOf():
                return self.scoped(self._called(figure), figure)
            case Count():
                text = say("operator.count", things=self.plural(figure.of), thing=label(figure.of))
                return self.scoped(text, figure)
            case Difference() | Ratio():
                left, right = self.label(figure.left), self.label(figure.right)
                return say(f"operator.{figure.kind}", left=left, right=right)
            case Share() | Change():
                return say(f"operator.{figure.kind}", of=self.label(figure.of))
            case Aggregate():
                text = say(f"operator.{figure.function}", of=self.label(figure.of))
                own = isinstance(figure.of, FieldOf)
                return text if own else say("operator.over", text=text, thing=label(figure.over))

    def written(self, figure: Figure, value: Any) -> str:
        """A value with no label."""
        kind = type_of(figure, self.domain).kind
        if value is None:
            return self.say("query.unknown_value")
        if dimension := self.dimension_of(figure):
            return self.name(dimension, str(value))
        if kind == "money":
            small = _needs_more_places(value)
            return self.words.money(value, len(number(value, 4).partition(".")[2]) if small else 2)
        if kind == "ratio" and isinstance(
            figure, FieldOf
        ):  # As it is stored, and a year with no comma.
            return str(value) if type_of(figure, self.domain).unit == "year" else number(value, 4)
        if kind == "ratio":
            return number(value, 1 if abs(value) >= 10 and isinstance(figure, MeasureOf) else 2)
        if kind == "percent":
            return f"{number(value, 1 if isinstance(figure, MeasureOf) else 2)}%"
        return number(value) if kind == "number" else str(value)

    def dimension_of(self, figure: Figure) -> str | None:
        """Set when the figure's value is an entity, as a product's supplier is."""
        if isinstance(figure, FieldOf):
            return self.domain.record[figure.record].field[figure.name].dimension
        return None

    def labelled(self, figure: Figure, value: str) -> str:
        """As in "213 on hand". A template `figure.<name>` overrides the general form."""
        if not isinstance(figure, MeasureOf | FieldOf):
            return self.say("figure.any", label=self.label(figure), value=value)
        own, general = f"figure.{figure.name}", "thing" if self.dimension_of(figure) else "any"
        template = own if self.words.has(own) else f"figure.{general}"
        text = self.say(template, value=value, label=self._called(figure))
        return self.scoped(text, figure)

    def _called(self, figure: MeasureOf | FieldOf) -> str:
        """A mean says so where it shares its name with the field that it is a mean of."""
        label = self.words.label(figure.name)
        shared = isinstance(figure, MeasureOf) and self.domain.record_for(figure.name)
        mean = shared and not type_of(figure, self.domain).adds
        return self.say("operator.mean", of=label) if mean else label

    def stated(self, column: Column, key: Key, test: str = "", brief: bool = False) -> str:
        """A row's figure with its label. Unless it is `brief`, with what it is made of too."""
        figure, value = column.figure, column.at(key)
        if isinstance(figure, Change):
            now, before = column.parts
            if brief:
                return self.trend(column, key)
            base = self.written(figure.of, before.at(key))
            figures = self.say("query.against", one=self.stated(now, key, test), other=base)
            return self.say(
                "query.within" if key else "query.member",
                name=self.trend(column, key),
                value=figures,
            )
        if value is None:
            template = "lookup.no_value" if isinstance(figure, FieldOf) else "query.no_figure"
            return self.say(template, label=self.label(figure))
        if isinstance(figure, Count):
            return self.scoped(self.counted(value, figure.of, test), figure)
        if isinstance(figure, Share):
            of = (
                figure.of.but(include={}, exclude={})
                if isinstance(figure.of, Scoped)
                else figure.of
            )
            return self.say("figure.share", value=self.written(figure, value), label=self.label(of))
        if not isinstance(figure, Difference | Ratio) or brief:
            return self.labelled(figure, self.written(figure, value))
        one, other = (self.stated(part, key, test, brief=True) for part in column.parts)
        sides = self.say("query.against", one=one, other=other)
        return self.say("query.member", name=self._gap(figure, value), value=sides)

    def _gap(self, figure: Difference | Ratio, value: Any) -> str:
        if isinstance(figure, Ratio):
            alike = type_of(figure.left, self.domain) == type_of(figure.right, self.domain)
            return self.say("figure.times" if alike else "figure.ratio", value=number(value, 3))
        way = "more" if value > 0 else "less" if value < 0 else "same"
        return self.say(f"figure.{way}", value=self._amount(figure, abs(value)))

    def _amount(self, figure: Figure, value: Any) -> str:
        if type_of(figure, self.domain).kind == "percent":
            return self.say("figure.change_points", value=number(value, 2))
        return self.written(figure, value)

    def trend(self, column: Column, key: Key, both: bool = False) -> str:
        """As in "up 4.2%". With `both`, as in "up 120.00 (4.2%)"."""
        change, (now, before) = column.figure, (part.at(key) for part in column.parts)
        assert isinstance(change, Change)
        if (value := column.at(key)) is None:
            return self.say("change.none")
        if change.unit == "amount" or type_of(change.of, self.domain).kind == "percent":
            by = self._amount(change.of, abs(value))
        else:
            by = f"{number(abs(value), 2)}%"
        if both and (percent := percent_change(now, before)) is not None:
            by += self.about(f"{number(abs(percent), 2)}%")
        return self.say(f"change.{'up' if value > 0 else 'down' if value else 'flat'}", by=by)

    def tests(self, tests: Sequence[Test]) -> str:
        """As in "low on stock, with over 2 and at most 5 on hand"."""
        limits: dict[str, list[Compare]] = {}
        for test in tests:
            if isinstance(test, Compare):
                limits.setdefault(repr(test.left), []).append(test)
        held = (self._holds(test) for test in tests if not isinstance(test, Compare))
        return self.clauses([*held, *map(self._limited, limits.values())])

    def _holds(self, test: Holds | AnyOf) -> str:
        if isinstance(test, AnyOf):
            return self.say("threshold.or").join(self.tests([each]) for each in test.tests)
        label = self.words.label(test.name)
        return self.scoped(self.say("query.not", test=label) if test.negated else label, test)

    def _limited(self, tests: list[Compare]) -> str:
        left, each = tests[0].left, []
        if isinstance(left, Change) and [(t.op, t.right) for t in tests] in (
            [("<", 0)],
            [(">", 0)],
        ):
            return self.say(f"change.test.{tests[0].op}", label=self.label(left.of))
        percent = "%" * (type_of(left, self.domain).kind == "percent")
        for test in tests:
            if isinstance(test.right, float | int):
                limit = number(test.right) + percent
            else:
                value = self.limits.get(repr(test.right))
                shown = "" if value is None else self.about(self.written(test.right, value))
                limit = self.say("threshold.figure", label=self.label(test.right)) + shown
            each.append(self.say(f"threshold.{test.op}", value=limit))
        limits, label = self.say("threshold.and").join(each), self.label(left)
        if isinstance(left, MeasureOf | FieldOf) and all(isinstance(t.right, float) for t in tests):
            figure = self.labelled(left, limits)
        else:
            figure = self.say("figure.any", label=label, value=limits)
        return self.say("query.test", label=label, limits=limits, figure=figure)
