"""A sheet: rows of text from any kind of file, which can be read more than once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant.engine.importing.cells import REPEATED, printable

Row = list[str]
# Rows and columns of a merged cell, counted from 0: top, bottom and left.
Merge = tuple[int, int, int]


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    rows: Callable[[], Iterator[Row]]
    # Its name in a workbook that has several.
    tab: str = ""
    hidden: bool = False
    # Only text files have these.
    encoding: str = ""
    delimiter: str = ""

    @property
    def name(self) -> str:
        name = f"{self.path.name} [{self.tab}]" if self.tab else self.path.name
        return printable(name).replace("\n", " ")

    @property
    def stem(self) -> str:
        return Path(printable(self.path.name).removesuffix(".gz")).stem


def unmerged(rows: Iterable[Row], merges: Iterable[Merge]) -> Iterator[Row]:
    """Repeat each cell that is merged down several rows."""
    starting: dict[int, list[Merge]] = {}
    for merge in merges:
        starting.setdefault(merge[0], []).append(merge)
    running: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        for left, (bottom, text) in running.items():
            if number <= bottom:
                row += [""] * (left + 1 - len(row))
                row[left] = text
        for _, bottom, left in starting.get(number, ()):
            if left < len(row) and row[left]:
                running[left] = bottom, REPEATED + row[left]
        yield row
