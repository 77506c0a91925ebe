"""What a domain's import rules work with: a batch of rows, and the job that it is part of."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import compress
from typing import Any, Protocol

from sqlalchemy import Connection

from assistant.engine.importing.cells import folded
from assistant.engine.importing.options import Ambiguous
from assistant.engine.importing.summary import Outcome
from assistant.engine.importing.undo import UndoLog


@dataclass(eq=False)
class Batch:
    """Some thousands of rows, held by column, so that most work on them runs in C."""

    # The number of each row in its sheet.
    rows: Sequence[int]
    # The values of each field that the sheet has. A blank is None.
    columns: dict[str, Sequence[Any]] = field(default_factory=dict)
    # The same cells as they were written.
    cells: dict[str, Sequence[str]] = field(default_factory=dict)
    # Whether it is the sheet's first, and so the one to judge the sheet by.
    first: bool = False

    def get(self, name: str) -> Sequence[Any]:
        """A field's values, which are all None if the sheet lacks it."""
        return self.columns.get(name) or [None] * len(self.rows)

    def each(self, *names: str) -> Iterable[tuple[Any, ...]]:
        return zip(*map(self.get, names), strict=True)

    def drop(self, positions: Iterable[int]) -> None:
        if gone := set(positions):
            kept = [position not in gone for position in range(len(self.rows))]
            self.rows = list(compress(self.rows, kept))
            self.columns = {n: list(compress(each, kept)) for n, each in self.columns.items()}
            self.cells = {n: list(compress(each, kept)) for n, each in self.cells.items()}


class Things(Protocol):
    """A table of things, with all that this import has added so far."""

    @property
    def rows(self) -> Mapping[str, dict[str, Any]]: ...

    @property
    def default_key(self) -> str | None: ...


@dataclass(frozen=True, eq=False)
class Job:
    """The import of one sheet, inside the transaction of the whole import."""

    connection: Connection
    things: Mapping[str, Things]
    patterns: Mapping[str, re.Pattern[str]]
    # The words for a single piece, such as "ea" and "pcs".
    pieces: Collection[str]
    outcome: Outcome
    file_name: str
    today: date
    user: str
    # The fields whose header could have meant something else.
    guessed: Collection[str]
    # The fields whose column the user has named.
    told: Collection[str]
    # A rule that writes to a table does so inside `undo.changing`, so that it can be taken back.
    undo: UndoLog
    # For a snapshot that was imported before: the first time in UTC, and that day.
    first_read: tuple[datetime, date] | None = None
    # What a rule has concluded from the sheet's earlier batches.
    findings: dict[str, Any] = field(default_factory=dict)

    def header(self, field: str) -> str:
        """The header of a field's column, or "" if the sheet has none."""
        return next((header for header, name in self.outcome.columns if name == field), "")

    def unit(self, written: str) -> str:
        """One spelling for each unit: "case" for "Cases", and "" for single pieces."""
        return "" if folded(written) in self.pieces else folded(written).rstrip("s.")

    def ambiguous(self, problem: str) -> Ambiguous:
        """The error to raise when the sheet can be read in two ways. Nothing is then imported."""
        return Ambiguous(f"{self.outcome.source}: {problem}")

    def says(self, pattern: str, text: str | None) -> bool:
        """Whether one of the domain's `patterns` is found in the text."""
        return bool(text and self.patterns[pattern].search(folded(text)))

    def skip(self, batch: Batch, flags: Iterable[bool], reason: str) -> None:
        """Take the flagged rows out of the batch, and tell the user why."""
        positions = [position for position, flag in enumerate(flags) if flag]
        for position in positions:
            self.outcome.skip(reason, batch.rows[position])
        batch.drop(positions)
