"""Dates a snapshot that has no column of dates, by its title, its name or an earlier import."""

import hashlib
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from itertools import chain

from sqlalchemy import Connection

from assistant.engine.importing.cells import BadCell, folded, quoted
from assistant.engine.importing.dates import DateReader, fitting_orders
from assistant.engine.importing.options import Ambiguous, DateOrder, recall, remember
from assistant.engine.importing.planning import Step
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.vocabulary import Words

_MOST_FILES = 1000
_YEAR, _DAY = r"(?:19|20)\d\d", r"\d\d?(?:st|nd|rd|th)?"
_FIGURES = (
    rf"{_YEAR}[-/. 年]\d\d?[-/. 月]\d\d?|\d\d?月\d\d?[日号]"
    rf"|\d\d?[-/. ]\d\d?[-/. ]{_YEAR}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    rf"|{_YEAR}[01]\d[0-3]\d(?:\d{{4}}|\d{{6}})?|[0-3]\d[0-3]\d{_YEAR}"
)
# Dates that no column settles are read one way only if that makes the file this new.
_FRESH_DAYS = 1


def date_snapshots(steps: Sequence[Step], connection: Connection, today: date) -> None:
    """Give each undated sheet its date, and say when the same file was first imported."""
    snapshots = [step for step in steps if step.reading.target.as_of]
    if not snapshots:
        return
    written = {id(step): _written_dates(step.reading) for step in snapshots}
    orders = fitting_orders(text for texts in written.values() for text in texts)
    # By the digest of each file: when it was first read, and the first and last day it stood for.
    seen = {}
    earlier = recall(connection, "snapshot files")
    newest = max((last for *_, last in earlier.values()), default="")
    for step in snapshots:
        reading, as_of = step.reading, step.reading.target.as_of or ""
        days = (_read(text, step, orders, today) for text in written[id(step)])
        if as_of not in reading.fields and (day := max(filter(None, days), default=None)):
            reading.values[as_of] = day.isoformat()
        digest, now = _digest(reading), datetime.now(UTC).replace(tzinfo=None)
        at, first, last = earlier.get(digest, (now.isoformat(), str(today), str(today)))
        if digest in earlier:
            reading.first_read = datetime.fromisoformat(at), date.fromisoformat(first)
        if last >= newest:
            last = str(today)
        elif as_of not in reading.fields and last < str(today):
            reading.values[as_of] = last  # Newer files have come since.
        seen[digest] = [at, first, last]
    remember(connection, "snapshot files", dict(list((earlier | seen).items())[-_MOST_FILES:]))


def undated_name(reading: Reading) -> str:
    """The same for one report's files of different days."""
    return _dates(reading.words).sub("", _spaced(reading.grid.sheet.name))


def _dates(words: Words) -> re.Pattern[str]:
    """Finds a date inside other text."""
    month = rf"(?<![a-z])(?:{'|'.join(chain(*words.months))})(?![a-z])"
    worded = rf"(?:{_DAY}[- ]?{month}|{month}[- ]?{_DAY}\b)(?:,?[- ]?{_YEAR})?"
    return re.compile(rf"(?<!\d)(?:{_FIGURES}|{worded})(?!\d)")


def _written_dates(reading: Reading) -> list[str]:
    """A date that is called the snapshot's comes before others, such as the day of printing."""
    if reading.target.as_of in reading.fields:
        return []
    grid, dates, labels = reading.grid, _dates(reading.words), "|".join(reading.words.as_of)
    places = [_spaced(text) for text in (grid.above, grid.sheet.tab, grid.sheet.stem)]
    labelled = re.findall(rf"(?:{labels})\W*({dates.pattern})", " ".join(places))
    return labelled or next(filter(None, map(dates.findall, reversed(places))), [])


def _read(text: str, step: Step, orders: list[DateOrder], today: date) -> date | None:
    """None unless it is a day up to today."""
    told = step.told.date_order
    found: dict[DateOrder, date] = {}
    for order in [told] if told else orders:
        for spelled in _with_year(text, today):
            if (day := _in_order(spelled, order, step.reading.words)) and day <= today:
                found.setdefault(order, day)
    days = set(found.values())
    if len(days) < 2 or (today - max(days)).days <= _FRESH_DAYS:
        return max(days, default=None)
    if step.remembered.date_order in found:
        return found[step.remembered.date_order]
    raise Ambiguous(
        f"{step.reading.grid.sheet.name} is dated {quoted(text)}, which could be "
        f"{' or '.join(map(str, sorted(days)))}. Say which with "
        f"{' or '.join(f'--{order}-first' for order in found)}."
    )


def _with_year(text: str, today: date) -> list[str]:
    """Spellings to try, as a cell might have them. With no year, the latest comes first."""
    if len(re.findall(r"\d+", re.sub(r"月\d+", "", text))) == 1 and not text.isdigit():
        years = (today.year, today.year - 1) if today.month <= 2 else (today.year,)
        return [f"{year}年{text}" if "月" in text else f"{text} {year}" for year in years]
    return [text, re.sub(r"^(\d\d)(\d\d)(\d{4})$", r"\1-\2-\3", text)]


def _in_order(text: str, order: DateOrder, words: Words) -> date | None:
    try:
        return DateReader(words, lambda _: order)(text)
    except BadCell:
        return None


def _digest(reading: Reading) -> str:
    sheet = reading.grid.sheet
    with sheet.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(ascii([sheet.tab, reading.values]).encode())
    return digest.hexdigest()[:16]


def _spaced(text: str) -> str:
    return folded(text).replace("_", " ")
