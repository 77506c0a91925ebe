"""Lays a chart out in percent, so that it fits any screen and needs no chart library."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from assistant.engine.core.result import Chart
from assistant.engine.core.wording import Wording, capitalised, number, rounded
from ui.tables import set_cell

_GRID_LINES = 4
_MOST_X_LABELS = 4

_Write = Callable[[float | None], str]


@dataclass(frozen=True)
class Bar:
    left: float
    width: float
    text: str


# Each name, with a bar for each series.
Bars = list[tuple[str, list[Bar]]]


@dataclass(frozen=True)
class Lines:
    # An SVG path for each series, in a box of 100 by 100.
    paths: list[str]
    # Each of these is a position and a text.
    y_labels: list[tuple[float, str]]
    x_labels: list[tuple[float, str]]
    marks: list[tuple[float, str]]
    readings: list[tuple[float, str]]


def draw(chart: Chart, words: Wording) -> Bars | Lines:
    values = [value for series in chart.series.values() for value in series if value is not None]
    # The scale always holds zero, so that a small change never looks like a large one.
    low, high = min([0, *values]), max([0, *values])
    high = high if high > low else 1
    lay_out = _bars if chart.kind == "bar" else _lines
    return lay_out(
        chart,
        low,
        high,
        lambda value: set_cell(value and float(rounded(value, 2)), chart.money, words),
    )


def _bars(chart: Chart, low: float, high: float, write: _Write) -> Bars:
    def bar(value: float | None) -> Bar:
        size, scale = value or 0, 100 / (high - low)
        return Bar((min(size, 0) - low) * scale, abs(size) * scale, write(value))

    rows = zip(chart.x, *chart.series.values(), strict=True)
    return [(name, [bar(value) for value in values]) for name, *values in rows]


def _lines(chart: Chart, low: float, high: float, write: _Write) -> Lines:
    step = _round_step((high - low) / _GRID_LINES)
    first, last = math.floor(low / step), math.ceil(high / step)
    count = len(chart.x)

    def x(index: int) -> float:
        return round(100 * (index + 0.5) / count, 2)

    def y(value: float) -> float:
        return round(100 * (last - value / step) / (last - first), 2)

    def path(series: list[float | None]) -> str:
        """A missing value breaks the line. "h0" shows a point that stands alone."""
        runs = groupby(enumerate(series), lambda point: point[1] is not None)
        known = (" ".join(f"{x(i)},{y(v or 0)}" for i, v in run) for has, run in runs if has)
        return " ".join(f"M{points} h0" for points in known)

    def reading(index: int) -> str:
        values = ((name, series[index]) for name, series in chart.series.items())
        known = (
            f"{capitalised(name)}: {write(value)}" for name, value in values if value is not None
        )
        return "\n".join([chart.x[index], *known])

    every = max(1, math.ceil(count / _MOST_X_LABELS))
    return Lines(
        paths=[path(series) for series in chart.series.values()],
        y_labels=[(y(n * step), number(n * step)) for n in range(first, last + 1)],
        x_labels=[(x(i), chart.x[i]) for i in range((count - 1) % every // 2, count, every)],
        marks=[
            (x(i), f"{at} {chart.marks[at]}") for i, at in enumerate(chart.x) if at in chart.marks
        ],
        readings=[(x(i), reading(i)) for i in range(count)],
    )


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20… that is large enough."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(n * power for n in (1, 2, 5, 10) if n * power >= least)
