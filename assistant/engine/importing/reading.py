"""One way to read a sheet: as which table, and each column as which field."""

from dataclasses import dataclass, field
from datetime import date, datetime

from sqlalchemy import Date

from assistant.engine.importing.cells import folded
from assistant.engine.importing.declarations import Target
from assistant.engine.importing.grids import Grid
from assistant.engine.importing.readers import share_read
from assistant.engine.importing.vocabulary import Layout, Words


@dataclass(eq=False)
class Reading:
    grid: Grid
    target: Target
    layout: Layout
    words: Words
    # Only the fields in `target.several` have more than one column.
    columns: dict[str, list[int]] = field(default_factory=dict)
    # Where each thing of the `across` link has columns of its own: thing, field, column.
    spread: dict[str, dict[str, int]] = field(default_factory=dict)
    # Values for fields that have no column.
    values: dict[str, str] = field(default_factory=dict)
    # The fields whose header could have meant something else.
    loose: set[str] = field(default_factory=set)
    # Why this reading, if it is chosen, needs the user's word.
    ambiguity: str | None = None
    dropped: set[int] = field(default_factory=set)
    # When the same snapshot was first imported: the time in UTC, and the store's day.
    first_read: tuple[datetime, date] | None = None

    @property
    def fields(self) -> set[str]:
        spread = {name for columns in self.spread.values() for name in columns}
        across = {self.across} if spread and self.across else set()
        return {*self.columns, *self.values} | spread | across

    @property
    def across(self) -> str | None:
        return next((link.column for link in self.target.links if link.default), None)

    @property
    def missing(self) -> list[str]:
        return [group[0] for group in self.target.required if self.fields.isdisjoint(group)]

    @property
    def defaulted(self) -> bool:
        """Whether all its rows go to a link's default, for want of a column."""
        links = self.target.links
        return any(link.default and self.fields.isdisjoint(link.identity) for link in links)

    @property
    def used(self) -> dict[int, str]:
        """Each column that is read, and as what."""
        found = {column: name for name, columns in self.columns.items() for column in columns}
        found |= {c: name for columns in self.spread.values() for name, c in columns.items()}
        return dict(sorted(found.items()))

    @property
    def free(self) -> list[int]:
        taken = self.dropped | self.used.keys()
        return [column for column, key in enumerate(self.grid.keys) if key and column not in taken]

    def columns_of(self, *names: str) -> list[int]:
        return [column for name in names for column in self.columns.get(name, ())]

    def has_dates_left_out(self) -> bool:
        def holds_dates(column: int) -> bool:
            # A column of ordinary numbers could pass for Excel's count of days.
            cells = [c for c in self.grid.sample(column) if not c.isdigit() or len(c) == 8]
            cells = [cell for cell in cells if folded(cell) not in self.words.no_value]
            return bool(cells) and share_read(cells, Date(), self.words) > 0.8

        return any(map(holds_dates, self.free))
