"""Keeps a file's own columns, such as Brand, in a table's spare columns."""

import re

from sqlalchemy import Connection

from assistant.engine.importing.batch import Job
from assistant.engine.importing.cells import folded, quoted, squeezed
from assistant.engine.importing.declarations import Target
from assistant.engine.importing.options import recall, remember
from assistant.engine.importing.reading import Reading

_LONGEST = 60
# Of a column's first values, at most this share are different ones.
_MOST_DISTINCT = 0.9
# Not a figure, a date, a link or a list.
_WORDED = re.compile(r"(?!.*(://|[|,<]))[\W\d]*[^\W\d].*")


def attribute_headers(connection: Connection, target: Target) -> dict[str, str]:
    """The header that each of the target's spare columns has been given."""
    return recall(connection, f"attributes of {target.name}") if target.spare else {}


def keep_attributes(reading: Reading, told: set[str], job: Job) -> None:
    """Give a spare column to each column that groups the sheet's things. `told` are headers."""
    target, grid = reading.target, reading.grid
    owner = target if target.label or not target.links else target.links[0].to
    if not owner.spare or owner.spare[0] not in target.fields:
        return
    headers = attribute_headers(job.connection, owner)
    stored = {squeezed(header): name for name, header in headers.items()}
    listed = {*told, *stored, *map(squeezed, reading.layout.attributes)}
    # Elsewhere, a column may tell of the row's place or batch, or be a setting of the system.
    one_row_each = not reading.layout.name and bool(target.label or reading.defaulted)
    for column in [*reading.free, *_with_other_values(reading), *reading.dropped]:
        header, key = grid.header[column][:_LONGEST], grid.keys[column]
        if column in reading.dropped and key not in told:
            continue
        if key not in listed and not (one_row_each and _groups(reading, column)):
            continue
        unused = (name for name in owner.spare if name not in headers)
        name = stored.get(squeezed(header)) or next(unused, None)
        if name in reading.columns or not grid.sample(column):
            continue
        if name is None:
            job.outcome.note(
                f"{quoted(header)} is left out: {owner.name} keep {len(owner.spare)} attributes."
            )
            continue
        stored[squeezed(header)], reading.columns[name] = name, [column]
        job.outcome.attributes.append(headers.setdefault(name, header))
    remember(job.connection, f"attributes of {owner.name}", headers)


def _with_other_values(reading: Reading) -> list[int]:
    """Columns that say more than their field keeps, as "Outlet" does for a location's kind."""
    return [
        column
        for name, pattern in reading.layout.keeps.items()
        for column in reading.columns_of(name)
        if reading.grid.keys[column] != name
        and not all(re.fullmatch(pattern, folded(cell)) for cell in reading.grid.sample(column))
    ]


def _groups(reading: Reading, column: int) -> bool:
    """Whether the column holds a few short names, each for several rows."""
    words = reading.words
    cells = [c for c in map(folded, reading.grid.sample(column)) if c not in words.no_value]
    values = set(cells)
    return (
        1 < len(values) <= _MOST_DISTINCT * len(cells)
        and not values <= words.yes | words.no
        and sum(len(v) <= _LONGEST and bool(_WORDED.fullmatch(v)) for v in values) > len(values) / 2
    )
