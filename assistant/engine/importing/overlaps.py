"""Keeps the sheets of one import from counting twice, or from hiding each other."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Table, func, select

from assistant.engine.importing.dating import undated_name
from assistant.engine.importing.declarations import Target
from assistant.engine.importing.merging import same_key
from assistant.engine.importing.options import Ambiguous
from assistant.engine.importing.readers import is_date
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.summary import Outcome


@dataclass
class Overlaps:
    """The staged rows of this import's sheets for one table so far."""

    connection: Connection
    # Whether the user has said that the sheets add up.
    adding: bool
    _earlier: list[tuple[Reading, Table]] = field(default_factory=list)
    _days: dict[Table, set[Any]] = field(default_factory=dict)

    def covered(self, reading: Reading) -> set[str]:
        """The things that an earlier sheet gave in more detail, as a list does for its summary."""
        return {
            key
            for other, rows in self._rivals(reading)
            if not other.defaulted and _exclusive(reading, other)
            for key in self.connection.scalars(select(rows.c[other.target.links[0].column]))
        }

    def add(self, reading: Reading, rows: Table, outcome: Outcome) -> None:
        sheet, target = reading.grid.sheet, reading.target
        for other, theirs in self._rivals(reading):
            kind = "sheet" if other.grid.sheet.path == sheet.path else "file"
            if other.defaulted and self._clash(reading, other, rows, theirs):
                raise Ambiguous(
                    f"{other.grid.sheet.name} and {sheet.name} have the same rows and no "
                    f"{reading.across}. If each is one {reading.across}, say --set "
                    f"{reading.across}=@{kind}. {'If they add up, say --add. ' * target.of_events}"
                    f"If not, import only the right {kind}."
                )
        replaced = [
            f"{shared:,} of {other.grid.sheet.name}"
            for other, theirs in (self._earlier if target.of_events and not self.adding else ())
            if not self._days_of(target, rows).isdisjoint(self._days_of(target, theirs))
            and (shared := self._shared(target, rows, theirs))
        ]
        outcome.name(
            "This file's rows replace {}. If the files add up, as two tills' do, import them "
            "again with --add.",
            replaced,
        )
        self._earlier.append((reading, rows))

    def _days_of(self, target: Target, rows: Table) -> set[Any]:
        """Its keys without their subject, such as days and places. Most files share none."""
        if rows not in self._days:
            names = [name for name in target.key if name not in target.identity] or target.key
            self._days[rows] = set(self.connection.execute(select(*rows.c[*names]).distinct()))
        return self._days[rows]

    def _shared(self, target: Target, rows: Table, theirs: Table) -> int:
        both = rows.join(theirs, same_key(target, rows, theirs))
        return self.connection.execute(select(func.count()).select_from(both)).scalar_one()

    def _clash(self, reading: Reading, other: Reading, rows: Table, theirs: Table) -> bool:
        """Files of events may overlap in time, but then they agree on all but a day cut short."""
        target = reading.target
        both = rows.join(theirs, same_key(target, rows, theirs))
        days = [rows.c[name] for name in target.key if is_date(target.fields[name])]
        exclusive = _exclusive(reading, other)
        if not (exclusive or (days and target.adds)) or _is_other_day(reading, other):
            return False
        shared = self._shared(target, rows, theirs)
        if exclusive:
            return shared > 0
        differing = select(func.count(), func.count(days[0].distinct())).select_from(both)
        differs = rows.c[target.adds[0]] != theirs.c[target.adds[0]]
        count, on_days = self.connection.execute(differing.where(differs)).one()
        return bool(count > shared / 4 and on_days > 1)

    def _rivals(self, reading: Reading) -> list[tuple[Reading, Table]]:
        unplaced = reading.defaulted and not (reading.target.line or self.adding)
        return self._earlier if unplaced else []


def _is_other_day(reading: Reading, other: Reading) -> bool:
    """Whether they are one report, dated differently by their names or titles."""
    days = {each.values.get(each.target.as_of or "") for each in (reading, other)}
    return len(days) > 1 and undated_name(reading) == undated_name(other)


def _exclusive(reading: Reading, other: Reading) -> bool:
    """Snapshots, and the sheets of one workbook, have no reason to give a row twice."""
    return bool(reading.target.as_of) or other.grid.sheet.path == reading.grid.sheet.path
