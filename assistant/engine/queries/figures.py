"""One request's figures beside those that they are compared with, as phrases, table and chart."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from operator import itemgetter

from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Cell, Table
from assistant.engine.core.result import Chart
from assistant.engine.core.values import Period
from assistant.engine.core.wording import Number, capitalised, cell, number
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import phrases
from assistant.engine.queries.declarations import TIME_GRAINS, Kind
from assistant.engine.queries.measuring import Grid, Key

_MOST_BARS = 20


@dataclass(frozen=True)
class Figures:
    grid: Grid
    base: Grid | None = None
    # The days that a condition such as "no sales" looked at.
    looked_back: Period | None = None

    @property
    def request(self) -> Request:
        return self.grid.request

    @property
    def context(self) -> ToolContext:
        return self.grid.context

    @property
    def lead(self) -> str:
        """The measure that is compared, ranked and held against thresholds."""
        return self.request.measures[0]

    @cached_property
    def change_name(self) -> str:
        """A percentage changes by points, since a percentage of one would be misread."""
        return "change_points" if self._kind(self.lead) == "percent" else "change"

    def change(self, key: Key = ()) -> float | None:
        now = self.grid.value(self.lead, key)
        before = self.base.value(self.lead, key) if self.base else None
        if now is None or before is None:
            return None
        if self.change_name == "change_points":
            return float(now) - float(before)
        return 100 * (float(now) - float(before)) / float(before) if before > 0 else None

    def rank(self, key: Key) -> Number | None:
        return self.change(key) if self.base else self.grid.value(self.lead, key)

    def name(self, key: Key) -> str:
        return " / ".join(self._names(key))

    def written(self, value: Number | None) -> str:
        """A value of the lead measure, with no label."""
        if value is None:
            return self.context.say("query.unknown_value")
        return phrases.written(value, self._kind(self.lead))

    def labelled(self, key: Key = (), names: Sequence[str] = ()) -> list[str]:
        """Each known figure with its label, as in "213 on hand"."""
        return [
            phrases.figure(name, phrases.written(value, self._kind(name)), self.context)
            for name in names or self.request.measures
            if (value := self.grid.value(name, key)) is not None
        ]

    def trend(self, key: Key = ()) -> str:
        """As in "up 4.2%"."""
        change, say = self.change(key), self.context.say
        if change is None:
            return say("change.none")
        amount = phrases.figure(self.change_name, number(abs(change), 2), self.context)
        return say(f"change.{'up' if change > 0 else 'down' if change else 'flat'}", by=amount)

    def dates(self) -> str:
        period = next(iter(self.grid.periods.values()), self.looked_back)
        if self.base:
            base = next(iter(self.base.periods.values()))
            return self.context.say("change.dates", period=period, base=base)
        return self.context.words.text(period) if period else ""

    def table(self, keys: Sequence[Key], title: str) -> Table:
        """Names and figures repeat down a long table, so each is worded once."""
        request, columns = self.request, list[Iterable[Cell]]()
        for index, name in enumerate(request.group_by):
            named = cache(partial(phrases.group_name, name, context=self.context))
            columns.append(map(named, map(itemgetter(index), keys)))
        figures: list[tuple[Callable[[Key], Number | None], Kind]] = [
            (partial(self.grid.value, name), self._kind(name)) for name in request.measures
        ]
        compared = ["before", self.change_name] if self.base else []
        if self.base:
            before = partial(self.base.value, self.lead)
            figures += [(before, self._kind(self.lead)), (self.change, "percent")]
        for value, kind in figures:
            columns.append(map(cache(partial(_cell, kind)), map(value, keys)))
        empty = self.context.words.table(
            title, [*request.group_by, *request.measures, *compared], []
        )
        rows = list(map(list, zip(*columns, strict=True)))
        return empty.model_copy(update={"rows": rows, "total_rows": len(rows)})

    def chart(self, keys: Sequence[Key], title: str) -> Chart | None:
        group_by = self.request.group_by
        trend = group_by[0] in TIME_GRAINS and group_by[0] != "weekday" and not self.request.order
        if len(group_by) > 1 or len(keys) <= 2 or (len(keys) > _MOST_BARS and not trend):
            return None
        grids = {self.lead: self.grid} | ({"before": self.base} if self.base else {})
        series = {
            self.context.words.label(name): [_plotted(grid.value(self.lead, key)) for key in keys]
            for name, grid in grids.items()
        }
        x = [self.name(key) for key in keys]
        return Chart(kind="line" if trend else "bar", title=capitalised(title), x=x, series=series)

    def _kind(self, name: str) -> Kind:
        return self.context.domain.measure[name].kind

    def _names(self, key: Key) -> list[str]:
        parts = zip(self.request.group_by, key, strict=True)
        return [phrases.group_name(name, part, self.context) for name, part in parts]


def _cell(kind: Kind, value: Number | None) -> Cell:
    return cell(phrases.tabled(value, kind))


def _plotted(value: Number | None) -> float | None:
    return None if value is None else float(value)
