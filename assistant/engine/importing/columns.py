"""Says which field each of a sheet's columns holds, if the sheet is a given table."""

import re
from collections.abc import Mapping

from sqlalchemy import Date

from assistant.engine.importing.cells import folded, plain, quoted, squeezed
from assistant.engine.importing.declarations import ID
from assistant.engine.importing.readers import is_date, is_number, share_read
from assistant.engine.importing.reading import Reading

_CODE = re.compile(r"\S*\d\S*|[\d ]+")


def map_columns(reading: Reading, told: Mapping[str, str], known: set[str]) -> None:
    """`told` is the user's own mapping, and `known` the things that a column can be headed by."""
    fields, several = reading.target.fields, reading.target.several
    ignored = re.compile("|".join(reading.layout.ignore) or "(?!)")
    for column, key in enumerate(reading.grid.keys):
        name, _, thing = told.get(key, "").partition("@")
        if thing and name in fields:
            reading.spread.setdefault(thing, {})[name] = column
        elif name in fields and (name in several or name not in reading.columns):
            reading.columns.setdefault(name, []).append(column)
        elif key in told or ignored.fullmatch(key):
            reading.dropped.add(column)
    # In the end a firm header gets its column whatever is in it, so that bad cells are shown.
    for loose, checked in ((False, True), (True, True), (False, False)):
        for name in fields:
            wanted = name not in reading.columns or (loose and name in reading.target.joins)
            if wanted and name not in reading.values:
                _take(reading, name, loose, checked)
    if ID in reading.loose and _numbers_the_rows(reading):
        del reading.columns[ID]
    if main := next(iter(reading.layout.spread), reading.layout.rest):
        _spread_out(reading, main, known)


def _take(reading: Reading, name: str, loose: bool, checked: bool) -> None:
    grid, layout, target = reading.grid, reading.layout, reading.target
    synonyms = (layout.loose if loose else layout.headers).get(name, [])
    free, wanted = reading.free, dict.fromkeys(map(squeezed, synonyms))
    found = [column for key in wanted for column in free if grid.keys[column] == key]
    if (
        not (found or loose)
        and name in layout.resembles
        and (checked or name not in target.several)
    ):
        found = [
            column for column in free if re.fullmatch(layout.resembles[name], grid.keys[column])
        ]
    found = found or [c for key in wanted for c in free if grid.field_parts.get(c) == key]
    if checked:
        found = [column for column in found if _fits(reading, name, column)]
    if not found:
        return
    if loose and name not in reading.columns:
        reading.loose.add(name)
    if name in target.several:
        reading.columns.setdefault(name, []).extend(found)
        return
    found = [column for column in found if grid.sample(column)] or found
    kind = target.fields[name]
    if is_number(kind):
        found = [column for column in found if not _holds_days(reading, column)] or found
    reading.columns[name] = found[:1]
    vital = (is_number(kind) or is_date(kind)) and any(name == g[0] for g in target.required)
    for rival in found[1:]:
        twin = grid.keys[rival] == grid.keys[found[0]]
        if (vital or twin) and grid.sample(rival) != grid.sample(found[0]):
            first, second = grid.header[found[0]], grid.header[rival]
            way_out = "Rename one of them." if twin else f'Say which, as in --map "{first}={name}".'
            reading.ambiguity = (
                f"both {quoted(first)} and {quoted(second)} could be {name}. {way_out}"
            )


def _fits(reading: Reading, name: str, column: int) -> bool:
    """Whether the column's first values could be those of the field."""
    pattern = re.compile(reading.layout.strip.get(name, ""), re.IGNORECASE)
    cells = [pattern.sub("", cell) for cell in reading.grid.sample(column)]
    identity = reading.target.identity
    others = {squeezed(word) for n in identity[1:2] for word in reading.layout.loose.get(n, ())}
    if name in identity[:1] and reading.grid.keys[column] in others:
        # A header such as Item may stand over codes or over names.
        codes = [cell for cell in cells if folded(cell) not in reading.words.totals]
        return sum(bool(_CODE.fullmatch(cell)) for cell in codes) >= 0.7 * len(codes)
    return share_read(cells, reading.target.fields[name], reading.words) >= 0.5


def _holds_days(reading: Reading, column: int) -> bool:
    """Whether a header such as Ordered, which may be a date's, stands over Excel's day numbers."""
    layout, fields = reading.layout, reading.target.fields
    dates = [name for name in fields if is_date(fields[name])]
    words = [w for n in dates for w in (*layout.headers.get(n, ()), *layout.loose.get(n, ()))]
    dated = reading.grid.keys[column] in map(squeezed, words)
    return dated and share_read(reading.grid.sample(column), Date(), reading.words) == 1


def take_leading_id(reading: Reading) -> None:
    """In a list of things, a first column of distinct ids is theirs, whatever it is called."""
    target, cells = reading.target, reading.grid.sample(0)
    if target.label and target.key[0] in reading.columns and ID not in reading.columns:
        named = 0 in reading.free and reading.grid.keys[0].endswith(reading.words.id_endings)
        if named and len(set(cells)) == len(cells) and all(map(_CODE.fullmatch, cells)):
            reading.columns[ID] = [0]


def _numbers_the_rows(reading: Reading) -> bool:
    """Whether a column called ID goes on counting where a thing comes up again."""

    def repeats(name: str) -> bool:
        cells = reading.grid.sample(reading.columns[name][0]) if name in reading.columns else []
        return len(set(cells)) < len(cells)

    several_each = reading.across and not reading.defaulted
    return bool(several_each) and not repeats(ID) and any(map(repeats, reading.target.identity))


def _spread_out(reading: Reading, main: str, known: set[str]) -> None:
    """Find the columns that each give the main figure for one thing, such as one place."""
    if main not in reading.target.fields or not reading.across:
        return
    if not reading.defaulted and not reading.spread:
        # A column headed Warehouse is one of several places if it holds the missing figures.
        own = reading.columns.get(reading.across, [])
        if main in reading.missing and own and _fits(reading, main, own[0]):
            del reading.columns[reading.across]
            _find_spread(reading, main, known)
            if len(reading.spread) < 2:
                reading.spread, reading.columns[reading.across] = {}, own
    else:
        _find_spread(reading, main, known)
    if main in reading.columns and len(reading.spread) == 1 and not reading.layout.name:
        reading.spread = {}
    if reading.spread:
        reading.columns.pop(main, None)  # It is their total.
    if reading.spread and not reading.layout.name:
        reading.loose.add(main)
        _doubt_neighbours(reading, main)


def _find_spread(reading: Reading, main: str, known: set[str]) -> None:
    layout = reading.layout
    takes_rest = layout.rest and main in reading.missing
    for column in reading.free:
        header = plain(reading.grid.header[column])
        found = [
            (name, match[1])
            for name, patterns in layout.spread.items()
            for pattern in patterns
            if (match := re.fullmatch(pattern, header.replace("_", " "), re.IGNORECASE))
        ]
        if takes_rest or folded(header) in known:
            found.insert(0, (main, header))
        for name, thing in found[:1]:
            sure = layout.name and not layout.rest
            if sure or (reading.grid.sample(column) and _fits(reading, name, column)):
                reading.spread.setdefault(thing.strip(), {})[name] = column
    reading.spread = {thing: own for thing, own in reading.spread.items() if main in own}


def _doubt_neighbours(reading: Reading, main: str) -> None:
    """Figures beside those of the places may be one more place, with a name like any other."""
    taken = {own[main] for own in reading.spread.values()}
    for column in reading.free:
        header = reading.grid.header[column]
        explained = any(
            folded(w) in folded(header) for w in (*reading.spread, *reading.words.totals)
        )
        beside = not taken.isdisjoint((column - 1, column + 1)) and reading.grid.sample(column)
        if beside and not explained and _fits(reading, main, column):
            reading.ambiguity = (
                f"{quoted(header)} may be one more {reading.across}. If it is, say --map "
                f'"{header}={main}@{header}". If not, --map "{header}=".'
            )
