"""The table and the chart of a query's answer."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import Any

from assistant.engine.core.algebra import Change, Difference, FieldOf, Ratio, Share
from assistant.engine.core.reply import Cell, Table
from assistant.engine.core.result import Chart
from assistant.engine.core.wording import capitalised, cell
from assistant.engine.queries.declarations import CALENDAR_GRAINS
from assistant.engine.queries.frames import Column, Key
from assistant.engine.queries.outline import Names, type_of
from assistant.engine.queries.phrases import Phrases, tabled

_MOST_BARS, _MOST_LINES = 20, 8


def table(
    title: str, by: Names, columns: Iterable[Column], keys: Sequence[Key], phrases: Phrases
) -> Table:
    """Names and figures repeat down a long table, so each is worded once."""
    cells: dict[str, Iterable[Cell]] = {}
    money = []
    for index, name in enumerate(by):
        named = cache(partial(phrases.group, name))
        cells[phrases.words.label(name)] = map(named, map(itemgetter(index), keys))
    for header, column in (each for one in columns for each in _spread(one, phrases)):
        if header not in cells:
            money += [len(cells)] * _is_money(column, phrases)
            cells[header] = map(cache(partial(_cell, column, phrases)), column.values(keys))
    rows = list(map(list, zip(*cells.values(), strict=True)))
    headers = list(map(capitalised, cells))
    return Table.model_construct(
        title=capitalised(title), columns=headers, rows=rows, total_rows=len(rows), money=money
    )


def _is_money(column: Column, phrases: Phrases) -> bool:
    return type_of(column.figure, phrases.domain).kind == "money"


def _spread(column: Column, phrases: Phrases) -> Iterator[tuple[str, Column]]:
    """A column with its header, after those that it is worked out from."""
    figure, label = column.figure, phrases.label(column.figure)
    if isinstance(figure, Change):
        now, before = column.parts
        of = phrases.label(figure.of)
        points = type_of(figure.of, phrases.domain).kind == "percent"
        unit = "points" if points else figure.unit
        yield of, now
        yield (
            phrases.say("column.year" if figure.base == "year" else "column.before", of=of),
            before,
        )
        label = phrases.say(f"column.{unit}", of=of)
    elif isinstance(figure, Share):
        yield phrases.label(figure.of), column.parts[0]
        label = phrases.say("column.share", label=label)
    elif isinstance(figure, Difference | Ratio) or type_of(figure, phrases.domain).kind == "text":
        yield from ((phrases.label(part.figure), part) for part in column.parts)
    yield label, column


def _cell(column: Column, phrases: Phrases, value: Any) -> Cell:
    if value is not None and (dimension := phrases.dimension_of(column.figure)):
        return phrases.name(dimension, str(value))
    return cell(tabled(value, type_of(column.figure, phrases.domain).kind))


def chart(
    title: str,
    by: Names,
    column: Column,
    keys: Sequence[Key],
    ranked: bool,
    part: Container[str],
    phrases: Phrases,
) -> Chart | None:
    """A line through time, with one for each of a few entities, or else bars.

    `part` has the weeks or months that the period cuts short.
    """
    figure = column.figure
    if isinstance(figure, FieldOf) or type_of(figure, phrases.domain).kind in ("text", "date"):
        return None
    times = [name for name in by if name in CALENDAR_GRAINS and not ranked]
    at = by.index(times[0]) if times else 0
    x = list(dict.fromkeys(key[at] for key in keys))
    if len(by) == 1:
        spread = list(_spread(column, phrases))
        sides = isinstance(figure, Difference) or (isinstance(figure, Change) and not ranked)
        drawn = spread[:2] if sides else spread[-1:]
        series, column = {name: each.values(keys) for name, each in drawn}, drawn[0][1]
        if sides and isinstance(figure, Change):
            title = phrases.say("query.title", label=drawn[0][0], groups=phrases.words.label(by[0]))
    elif len(by) == 2 and times and len(others := {key[1 - at]: 0 for key in keys}) <= _MOST_LINES:
        series = {
            phrases.group(by[1 - at], other): column.values(
                [(other, each) if at else (each, other) for each in x]
            )
            for other in others
        }
    else:
        return None
    if len(x) <= 2 or (len(x) > _MOST_BARS and not times):
        return None
    return Chart(
        kind="line" if times else "bar",
        title=capitalised(title),
        x=[phrases.group(by[at], each) for each in x],
        series={n: [None if v is None else float(v) for v in each] for n, each in series.items()},
        marks={
            each: phrases.say("column.part", of=phrases.words.label(by[at]))
            for each in x
            if each in part
        },
        money=_is_money(column, phrases),
    )
