"""Sets a reply for the terminal. Data is always printed as text, never as markup."""

import re

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from assistant.engine.core.reply import Cell, Reply, Table
from assistant.engine.core.wording import number

_MOST_ROWS = 25
_CODE = re.compile(r"[A-Z\d-]{1,12}")


def print_reply(console: Console, reply: Reply) -> None:
    for part in set_reply(reply):
        # The terminal wraps the text itself, so that a pipe gets whole lines.
        console.print(part, soft_wrap=isinstance(part, Text))


def set_reply(reply: Reply, most_rows: int = _MOST_ROWS) -> list[Text | RichTable]:
    """The text, the tables, the sources that the text does not name, and the options."""
    uncited = (each for each in reply.sources if each.document not in reply.text)
    return [
        plain(reply.text),
        *(_set_table(table, most_rows) for table in reply.tables),
        *(plain(f"[{each.document}, {each.section}]", "dim") for each in uncited),
        *(plain(f"  · {option}", "cyan") for option in reply.options),
    ]


def plain(text: str, style: str = "") -> Text:
    """Without control characters, with which a name could drive the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in text), style)


def _set_table(table: Table, most_rows: int) -> RichTable:
    rows = table.rows[:most_rows]
    caption = f"{len(rows)} / {table.total_rows:,}" if len(rows) < table.total_rows else None
    printed = RichTable(box=box.SIMPLE_HEAD, caption=caption, caption_justify="left")
    places = []
    for index, column in enumerate(table.columns):
        values = [row[index] for row in rows]
        numeric = any(isinstance(value, int | float) for value in values)
        # Names may wrap, but a date or a code is no use in two pieces.
        whole = [len(v) for v in values if isinstance(v, str) and _CODE.fullmatch(v)]
        printed.add_column(
            plain(column),
            justify="right" if numeric else "left",
            overflow="fold",
            min_width=max(whole, default=None),
        )
        decimals = (number(v, 4).partition(".")[2] for v in values if isinstance(v, float))
        most = max(map(len, decimals), default=0)
        places.append(most and max(most, 2))  # Money that ends in a 0 keeps it.
    for row in rows:
        printed.add_row(*map(_set_cell, row, places))
    return printed


def _set_cell(value: Cell, places: int) -> Text:
    return plain(f"{value:,.{places}f}" if isinstance(value, int | float) else value or "")
