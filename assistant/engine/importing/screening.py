"""Sets aside the rows that are not data: blanks, totals, notes and repeated headers."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from assistant.engine.importing.cells import BadCell, Memo, cleaned, folded
from assistant.engine.importing.layout_rules import LayoutRules
from assistant.engine.importing.places import Places
from assistant.engine.importing.readers import is_number
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.sheets import Row
from assistant.engine.importing.summary import Outcome

_BATCH_ROWS = 4000
_TOTAL, _NOTE = "a total", "a note"
_REMARK = re.compile(r"\D+:.*|# .*|([-=_*`~])\1\1+")
Block = tuple[Sequence[int], list[Sequence[str]]]


class Screen:
    def __init__(
        self,
        reading: Reading,
        rules: LayoutRules,
        values: Mapping[int, Memo],
        outcome: Outcome,
        fail: Callable[[int, str], None],
    ) -> None:
        self._grid, self._rules, self._outcome, self._fail = reading.grid, rules, outcome, fail
        self._width, target = len(reading.grid.header), reading.target
        self._reading, columns = reading, reading.columns_of
        self._identity = columns(*target.identity or target.key)
        self._key = columns(*target.key, *(n for k in target.links[1:] for n in k.identity))
        # A row is looked at closely only if one of these columns has an odd value in it.
        self._watched = {*self._key, *columns(*(n for group in target.required for n in group))}
        self._figures = {
            c: values[c] for c, n in reading.used.items() if is_number(target.fields[n])
        }
        totals = "|".join(map(re.escape, reading.words.totals))
        summed = "|".join(map(re.escape, [*reading.words.summed, *reading.words.counts]))
        label = f"(?:{totals})(?: ?(?:{summed}))*|{reading.words.row_count}"
        self._total = re.compile(rf"\W*(?:{label})\W*(?:[:(]\s*\d.*)?")
        self._subtotal = re.compile(rf"(?:{totals})\W+(?:for )?(.+)|(.+?)\W*(?:{totals})\W*")
        self._text = Memo(lambda cell: folded(cleaned(cell)))
        self._header = [self._text[cell] for cell in reading.grid.header]
        self._odd = Memo(self._is_odd)
        self._places = Places(reading, self._text, values)
        self._above: Row = []
        self._headings: set[str] = set()
        self._may_sum = True

    def blocks(self) -> Iterator[Block]:
        """The data rows' numbers and columns, some thousands of rows at a time."""
        first = self._grid.first_row
        for rows in self._runs():
            numbers: Sequence[int] = range(first, first + len(rows))
            first += len(rows)
            self._outcome.rows_read += len(rows)
            columns = self._if_ordinary(rows)
            if columns is None:
                screened = zip(numbers, map(self._kept, numbers, rows), strict=True)
                kept = {number: row for number, row in screened if row}
                numbers, columns = list(kept), list(zip(*kept.values(), strict=True))
            if numbers:
                self._above = [column[-1] for column in columns]
                yield numbers, columns

    def _runs(self) -> Iterator[list[Row]]:
        """The lines of one order stay together, because rules may share its amounts over them."""
        stream, ahead = self._grid.rows(), list[Row]()
        while rows := ahead + list(islice(stream, _BATCH_ROWS)):
            ahead, parent = [], self._rules.parent(rows[-1])
            for row in islice(stream, _BATCH_ROWS if parent else 0):
                if self._rules.parent(row) != parent:
                    ahead = [row]
                    break
                rows.append(row)
            yield rows

    def _if_ordinary(self, rows: list[Row]) -> list[Sequence[str]] | None:
        if set(map(len, rows)) != {self._width}:
            return None
        columns: list[Sequence[str]] = list(zip(*rows, strict=True))
        odd = any(any(map(self._odd.__getitem__, columns[column])) for column in self._watched)
        return None if odd or self._rules.need_each_row(columns) else columns

    def _is_odd(self, cell: str) -> bool:
        if cell[:1].isdigit() and cell[-1].isdigit():
            return False  # Spares a column of times, in which no value comes twice.
        text = self._text[cell]
        if not text or text in self._header or text in self._reading.layout.wholes:
            return True
        return self._sums(text) or bool(_REMARK.fullmatch(text))

    def _sums(self, text: str) -> bool:
        return bool(self._total.fullmatch(text) or self._subtotal.fullmatch(text))

    def _kept(self, number: int, cells: Row) -> Row | None:
        if not any(map(self._text.__getitem__, cells)):
            self._outcome.rows_read -= 1
            return None
        row, reason = cells[: self._width] + [""] * (self._width - len(cells)), None
        if any(self._odd[row[column]] for column in self._watched):
            reason = self._why_not_data(number, row)
        if not reason and (beside := [c for c in map(cleaned, cells[self._width :]) if c]):
            if not self._are_remarks(beside):
                self._fail(number, f"has {len(cells)} cells, and the header has {self._width}")
                return None
            self._outcome.warnings["a remark beside a row is passed over"] += 1
        if not reason:
            self._rules.inherit(row)
            if self._places.fill(row, self._above):
                self._outcome.note(f"A blank {self._reading.across} is taken as the one above it.")
            self._above = row
            reason = self._rules.reason_to_skip(row)
        if reason:
            self._outcome.skip(reason, number)
        return None if reason else row

    def _are_remarks(self, beside: list[str]) -> bool:
        """In a text file, they could be the last cells, pushed over by a stray delimiter."""
        worded = not any(re.match(r"\W*\d[\d\W]*\w{0,3}$", cell) for cell in beside)
        return not self._grid.sheet.delimiter or (worded and self._width - 1 in self._figures)

    def _why_not_data(self, number: int, row: Row) -> str | None:
        texts = [self._text[cell] for cell in row]
        filled = [text for text in texts if text]
        names = [texts[column] for column in self._identity if texts[column]]
        if texts == self._header:
            return "the header again"
        if len(filled) == 1 and self._width > 1:
            self._headings.add(filled[0])
        if any(self._total.fullmatch(texts[column]) for column in self._key):
            return _TOTAL
        if filled and all(map(_REMARK.fullmatch, filled)) and self._width > 1:
            return _NOTE
        if names:
            closes = all(self._closes_group(name, texts) for name in names)
            return _TOTAL if closes or self._places.is_sum(row) else None
        if any(map(self._sums, filled)) or self._is_unlabelled_sum(number, row):
            return _TOTAL
        # A line that was cut short starts with a code or a date, and must not pass as a note.
        worded = len(filled) == 1 and filled[0][0].isalpha()
        return _NOTE if filled and (worded or not re.search(r"\d", "".join(filled))) else None

    def _closes_group(self, name: str, texts: Row) -> bool:
        """Dairy Total is a total only under a row or heading that says Dairy. Else it is a name."""
        if self._total.fullmatch(name):
            return True
        parts = self._subtotal.fullmatch(name)
        group = parts and (parts[1] or parts[2])
        above = {*map(self._text.__getitem__, self._above)}
        return bool(group) and group not in texts and (group in above or group in self._headings)

    def _is_unlabelled_sum(self, number: int, row: Row) -> bool:
        """Whether a figure in it is the sum of its column. That takes a pass, so once a sheet."""
        if not self._may_sum or any(self._text[row[column]] for column in self._key):
            return False
        self._may_sum = False
        sums = dict.fromkeys(self._figures, 0.0)
        try:
            for earlier in islice(self._grid.rows(), number - self._grid.first_row):
                for column, cell in enumerate(earlier):
                    if column in sums:
                        sums[column] += float(self._figures[column][cell] or 0)
            stated = {column: values[row[column]] for column, values in self._figures.items()}
        except BadCell:
            return False
        return any(value and math.isclose(value, sums[column]) for column, value in stated.items())
