"""Applies a layout's own rules to rows: what to strip, to inherit and to skip."""

import re
from collections.abc import Sequence

from assistant.engine.importing.cells import cleaned, squeezed
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.sheets import Row


class LayoutRules:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        layout, used = reading.layout, reading.used
        self._strip = {
            column: re.compile(pattern, re.I)
            for column, key in enumerate(reading.grid.keys)
            for name, pattern in layout.strip.items()
            if used.get(column) == name or key == squeezed(name)
        }
        self._skips = [
            (rule.reason, [(self._column(n), re.compile(p, re.I)) for n, p in rule.when.items()])
            for rule in layout.skip
        ]
        inherit = layout.inherit
        self._parent = self._column(inherit.parent) if inherit else None
        self._inherited = self._columns(inherit.fields if inherit else [])
        self._ids = self._columns(inherit.ids if inherit else [])
        self._parents: dict[str, Row] = {}

    def need_each_row(self, columns: Sequence[Sequence[str]]) -> bool:
        """Whether any of these rows may inherit or be skipped."""

        def may_match(column: int | None, form: re.Pattern[str]) -> bool:
            cells = {""} if column is None else set(columns[column])
            return any(form.fullmatch(cleaned(cell)) for cell in cells)

        skips = (all(may_match(*each) for each in conditions) for _, conditions in self._skips)
        return bool(self._reading.layout.inherit) or any(skips)

    def parent(self, row: Row) -> str:
        return row[self._parent] if self._parent is not None and self._parent < len(row) else ""

    def stripped(self, column: int, cell: str) -> str:
        pattern = self._strip.get(column)
        return pattern.sub("", cleaned(cell)) if pattern and pattern.search(cleaned(cell)) else cell

    def inherit(self, row: Row) -> None:
        if self._parent is not None:
            parent = self._parents.get(cleaned(self.stripped(self._parent, row[self._parent])), [])
            for column, value in zip(self._inherited, parent, strict=False):
                row[column] = row[column] if row[column].strip() else value
        for key in filter(None, (cleaned(row[column]) for column in self._ids)):
            self._parents.setdefault(key, [row[column] for column in self._inherited])

    def reason_to_skip(self, row: Row) -> str | None:
        for reason, conditions in self._skips:
            if all(form.fullmatch("" if c is None else cleaned(row[c])) for c, form in conditions):
                return reason
        return None

    def _columns(self, names: list[str]) -> list[int]:
        return [column for column in map(self._column, names) if column is not None]

    def _column(self, name: str) -> int | None:
        """The column of a field, or of the name or id in its place, or else with that header."""
        keys, links = self._reading.grid.keys, self._reading.target.links
        others = (field for link in links[1:] if link.column == name for field in link.identity)
        if columns := self._reading.columns_of(name, *others):
            return columns[0]
        return keys.index(squeezed(name)) if squeezed(name) in keys else None
