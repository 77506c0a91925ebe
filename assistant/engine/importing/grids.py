"""Finds a sheet's header under its titles, and joins on the sheets that it refers to by id."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest

from assistant.engine.importing.cells import cleaned, folded
from assistant.engine.importing.sheets import Row, Sheet
from assistant.engine.importing.vocabulary import ImportVocabulary

_MOST_TITLE_ROWS = 40
_SAMPLE_ROWS = 200
_MOST_JOINED_ROWS = 1_000_000
_FIGURE = re.compile(r"\W*\d[\d\W]*")


@dataclass(frozen=True, eq=False)
class Grid:
    """A sheet's rows under its header."""

    sheet: Sheet
    title: str
    # All that stands above the header.
    above: str
    # As written, and as compared with synonyms.
    header: list[str]
    keys: list[str]
    # For the columns that are headed object.field, the field.
    field_parts: dict[int, str]
    # The number that a spreadsheet shows for the first row.
    first_row: int
    rows: Callable[[], Iterator[Row]]

    @cached_property
    def _sample(self) -> list[Row]:
        return list(islice(self.rows(), _SAMPLE_ROWS))

    def sample(self, column: int) -> list[str]:
        """The first values of a column, without blanks."""
        cells = (cleaned(row[column]) for row in self._sample if column < len(row))
        return [cell for cell in cells if cell]


def find_grid(sheet: Sheet, vocabulary: ImportVocabulary, named: set[str]) -> Grid | None:
    """The header is the first row with the most headers that are known, or `named` by the user."""
    top = [[cleaned(cell) for cell in row] for row in islice(sheet.rows(), _MOST_TITLE_ROWS)]
    filled = [number for number, row in enumerate(top) if any(row)]
    if not filled:
        return None

    def fit(candidate: tuple[int, int, Row]) -> tuple[int, bool]:
        cells = candidate[2]
        known = vocabulary.count_known(cells) + len(named & set(map(vocabulary.header, cells)))
        return known, sum(map(bool, cells)) > 1

    single = [(number, number, top[number]) for number in filled]
    double = [
        (number, number + 1, _stacked(top[number], top[number + 1]))
        for number in filled
        if number + 1 in filled and _are_stacked(top[number], top[number + 1], vocabulary)
    ]
    # A lower row that repeats itself makes sense only with the row above it.
    needed = [each for each in double if _repeats(top[each[1]])]
    first, last, header = max([*needed, *single, *double], key=fit)
    title = " ".join(cell for row in top[:first] if sum(map(bool, row)) == 1 for cell in row)
    keys = [vocabulary.header(cell) for cell in header]
    above = " ".join(cell for row in top[:first] for cell in row)
    parts = {at: part for at, cell in enumerate(header) if (part := vocabulary.field_part(cell))}

    def rows() -> Iterator[Row]:
        return islice(sheet.rows(), last + 1, None)

    return Grid(sheet, title, above, header, keys, parts, last + 2, rows)


def _are_stacked(upper: Row, lower: Row, vocabulary: ImportVocabulary) -> bool:
    """Whether the upper row's cells head groups of the lower row's."""
    groups = sum(map(bool, upper)) > 1 and not all(upper + [""] * (len(lower) - len(upper)))
    figures = any(_FIGURE.fullmatch(cell) for cell in lower)
    return groups and not figures and vocabulary.count_known(lower) > 0


def _repeats(row: Row) -> bool:
    return len(set(filter(None, row))) < sum(map(bool, row))


def _stacked(upper: Row, lower: Row) -> Row:
    header, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        header.append(f"{group} {below}".strip() if below and below != above else above)
    return header


def joined(grid: Grid, other: Grid, vocabulary: ImportVocabulary) -> Grid | None:
    """The grid with the other's columns, if it refers to the id in the other's first column."""
    if not other.keys:
        return None
    things = vocabulary.header(other.sheet.tab or other.sheet.stem)
    thing = re.sub("ies$", "y", things).removesuffix("s")
    keys = [thing + key if key in vocabulary.words.vague else key for key in other.keys]
    if not keys[0].endswith(vocabulary.words.id_endings) or keys[0] not in grid.keys:
        return None
    added = [column for column, key in enumerate(keys) if key and key not in grid.keys]
    by_id: dict[str, Row] = {}
    for row in other.rows():
        if row and (key := folded(row[0])):
            if key in by_id or len(by_id) > _MOST_JOINED_ROWS:
                return None
            by_id[key] = [row[column] if column < len(row) else "" for column in added]
    link, width, blanks = grid.keys.index(keys[0]), len(grid.keys), [""] * len(added)

    def rows() -> Iterator[Row]:
        for row in grid.rows():
            full = row + [""] * (width - len(row))
            yield full[:width] + by_id.get(folded(full[link]), blanks) + full[width:]

    header = grid.header + [f"{other.header[column]} ({other.sheet.name})" for column in added]
    return replace(grid, header=header, keys=grid.keys + [keys[c] for c in added], rows=rows)
