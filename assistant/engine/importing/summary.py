"""What an import understood and did, as figures and as text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from assistant.engine.core.errors import AssistantError
from assistant.engine.core.values import Period

_ROWS_SHOWN = 5
MOST_PROBLEMS = 20


class BadRows(AssistantError):
    """Rows that cannot be read, each with its file, row and column."""


@dataclass
class Counts:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    # Rows of a snapshot that are the same but for their date.
    confirmed: int = 0

    def __bool__(self) -> bool:
        """Whether anything is different now."""
        return bool(self.added or self.changed or self.removed or self.confirmed)

    def __str__(self) -> str:
        return ", ".join(f"{n:,} {what}" for what, n in vars(self).items() if n) or "no rows"


@dataclass
class Outcome:
    """One sheet."""

    source: str
    table: str
    layout: str = ""
    encoding: str = ""
    # Header and field.
    columns: list[tuple[str, str]] = field(default_factory=list)
    # The headers of the columns that were kept as attributes, and of those that were not read.
    attributes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    rows_read: int = 0
    # The first rows as they were understood, by field. A dry run also finds the first and last day.
    first_rows: list[dict[str, object]] = field(default_factory=list)
    days: Period | None = None
    # By table: its own first, then those of the things that it names.
    counts: dict[str, Counts] = field(default_factory=dict)
    # By reason: how many rows, and the first few of them.
    skipped: Counter[str] = field(default_factory=Counter)
    skipped_rows: dict[str, list[int]] = field(default_factory=dict)
    # The first few bad rows.
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Things worth a look in rows that were loaded, and how often each came up.
    warnings: Counter[str] = field(default_factory=Counter)

    def skip(self, reason: str, row: int) -> None:
        self.skipped[reason] += 1
        rows = self.skipped_rows.setdefault(reason, [])
        if len(rows) <= _ROWS_SHOWN and row not in rows:
            rows.append(row)

    def sample(self, columns: Mapping[str, Sequence[object]]) -> None:
        rows = islice(zip(*columns.values(), strict=True), _ROWS_SHOWN - len(self.first_rows))
        self.first_rows += (dict(zip(columns, row, strict=True)) for row in rows)

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < MOST_PROBLEMS:
            self.notes.append(text)

    def name(self, sentence: str, things: Sequence[str]) -> None:
        """A note that lists the things in place of {}, if there are any."""
        if things:
            more = f"; and {len(things) - MOST_PROBLEMS:,} more" * (len(things) > MOST_PROBLEMS)
            self.notes.append(sentence.format("; ".join(things[:MOST_PROBLEMS]) + more))

    def __str__(self) -> str:
        rows = f"{self.rows_read:,} row{'s' * (self.rows_read != 1)}"
        about = ", ".join(filter(None, [self.layout, self.encoding, rows]))
        pairs = (name if header == name else f"{header} → {name}" for header, name in self.columns)
        lines = [f"Columns: {', '.join(pairs)}"]
        if self.attributes:
            lines.append(f"Attributes, to filter and group by: {', '.join(self.attributes)}")
        if self.left_out:
            lines.append(f"Left out: {', '.join(self.left_out)}")
        lines += [f"{table}: {counts}" for table, counts in self.counts.items()]
        lines += [f"Skipped {n:,}: {why}{self._rows(why)}" for why, n in self.skipped.items() if n]
        lines += [f"  {problem}" for problem in self.problems]
        lines += [f"Warning: {what} ({n:,})." for what, n in self.warnings.items() if n]
        lines += [f"Note: {note}" for note in self.notes]
        return "\n  ".join([f"{self.source} → {self.table} ({about})", *lines])

    def _rows(self, reason: str) -> str:
        rows = sorted(self.skipped_rows.get(reason, []))
        listed = ", ".join(map(str, rows[:_ROWS_SHOWN])) + ", …" * (len(rows) > _ROWS_SHOWN)
        return f" (row{'s' * (len(rows) > 1)} {listed})" if rows else ""


@dataclass(frozen=True)
class Summary:
    """`str(summary)` is plain text for the user. It quotes their files, so escape it in a page."""

    sheets: list[Outcome]
    # Sheets and files that were not loaded, each with the reason.
    passed_over: list[str]
    dry_run: bool

    @property
    def changed(self) -> bool:
        return any(counts for sheet in self.sheets for counts in sheet.counts.values())

    def __str__(self) -> str:
        end = "Imported." if self.changed else "Nothing changed."
        if self.dry_run:
            end = "Dry run: nothing was written."
        others = (f"Not loaded: {reason}" for reason in self.passed_over)
        return "\n".join([*map(str, self.sheets), *others, end])
