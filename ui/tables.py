"""Sets a table's cells: figures to the right, and money with its symbol and its cents."""

from dataclasses import dataclass
from itertools import groupby

from assistant.engine.core.reply import Cell, Table
from assistant.engine.core.wording import Wording, number

_MOST_UNBROKEN_CHARS = 28


@dataclass(frozen=True)
class SetTable:
    # Each cell is its text and its CSS class.
    header: list[tuple[str, str]]
    rows: list[list[tuple[str, str]]]


def set_table(table: Table, words: Wording) -> SetTable:
    header, columns = [], []
    for index, name in enumerate(table.columns):
        values = [row[index] for row in table.rows]
        figures = [value for value in values if isinstance(value, int | float)]
        texts = [set_cell(value, index in table.money, words) for value in values]
        long = any(len(text) > _MOST_UNBROKEN_CHARS for text in texts)
        style = "figure" if figures else "long" if long else ""
        header.append((name, style))
        columns.append([(text, style) for text in texts])
    return SetTable(header, [list(row) for row in zip(*columns, strict=True)])


def set_cell(value: Cell, money: bool, words: Wording) -> str:
    """No figure is rounded."""
    if isinstance(value, int | float):
        plain = number(value, 4)
        return words.money(value, max(2, len(plain.partition(".")[2]))) if money else plain
    return "–" if value is None else value


def split_at_tables(text: str) -> list[str | list[list[str]]]:
    """A quotation's lines, with each run of rows such as "a | b" as one table."""
    found: list[str | list[list[str]]] = []
    for width, group in groupby(text.splitlines(), lambda line: line.count(" | ")):
        lines = [line for line in group if line.strip()]
        found += [[line.split(" | ") for line in lines]] if width and lines[1:] else lines
    return found
