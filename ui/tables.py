"""Sets a table's cells: figures to the right, with the same decimals down a column."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.engine.core.reply import Cell, Table
from assistant.engine.core.wording import number

_MOST_UNBROKEN_CHARS = 28
_LARGE = 100


@dataclass(frozen=True)
class SetTable:
    # Each cell is its text and its CSS class.
    header: list[tuple[str, str]]
    rows: list[list[tuple[str, str]]]


def set_table(table: Table) -> SetTable:
    header, columns = [], []
    for index, name in enumerate(table.columns):
        values = [row[index] for row in table.rows]
        figures = [value for value in values if isinstance(value, int | float)]
        places = places_for(figures)
        texts = [set_cell(value, places) for value in values]
        long = any(len(text) > _MOST_UNBROKEN_CHARS for text in texts)
        style = "figure" if figures else "long" if long else ""
        header.append((name, style))
        columns.append([(text, style) for text in texts])
    return SetTable(header, [list(row) for row in zip(*columns, strict=True)])


def places_for(figures: Sequence[float]) -> int:
    """Enough decimals that no figure is rounded."""
    places = max((len(number(each, 4).partition(".")[2]) for each in figures), default=0)
    # A table does not say which column is money, but large figures with a fraction mostly are.
    return 2 if places == 1 and max(map(abs, figures)) >= _LARGE else places


def set_cell(value: Cell, places: int) -> str:
    if isinstance(value, int | float):
        return f"{value:,.{places}f}"
    return "–" if value is None else value
