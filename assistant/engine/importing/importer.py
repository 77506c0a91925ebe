"""Imports files into the database: all of them in one transaction, or none."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from pathlib import Path

from assistant.engine.importing.attributes import keep_attributes
from assistant.engine.importing.batch import Job
from assistant.engine.importing.cells import squeezed
from assistant.engine.importing.declarations import Imports
from assistant.engine.importing.files import find_files, open_sheets
from assistant.engine.importing.loading import Loader
from assistant.engine.importing.matching import Matcher
from assistant.engine.importing.options import (
    ATTRIBUTE,
    Ambiguous,
    Choices,
    ImportOptions,
    remember,
)
from assistant.engine.importing.overlaps import Overlaps
from assistant.engine.importing.planning import Planner, Step
from assistant.engine.importing.readers import Readers
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.resolvers import Resolver
from assistant.engine.importing.summary import Counts, Outcome, Summary
from assistant.engine.importing.vocabulary import load_vocabulary
from assistant.engine.storage.home import Storage
from assistant.engine.storage.stamps import DATA, write_stamp

# Told a sheet's name, and how many of its rows have been read.
Progress = Callable[[str, int], None]
_ENCODINGS = {"utf-8-sig": "", "gb18030": "GBK", "cp1252": "Windows-1252"}


def import_files(
    storage: Storage,
    imports: Imports,
    paths: Iterable[Path],
    options: ImportOptions | None = None,
    *,
    today: date,
    user: str = "local",
    progress: Progress = lambda name, rows: None,
) -> Summary:
    """Raises AssistantError, having written nothing, if a file cannot be read for certain."""
    options, paths = options or ImportOptions(), list(paths)
    vocabulary = load_vocabulary(imports)
    with ExitStack() as stack:
        files = find_files(paths)
        sheets = [s for f in files for s in open_sheets(f, options.encoding, vocabulary, stack)]
        connection = stack.enter_context(storage.data.write())
        resolvers: dict[str, Resolver] = {}
        resolvers |= {
            t.name: Resolver(t, connection, resolvers) for t in imports.targets if t.label
        }
        places = {link.to.name for t in imports.targets for link in t.links if link.default}
        known = {name for table in places for name in resolvers[table].names()}
        planner = Planner(Matcher(imports, vocabulary, known), options, connection)
        steps = planner.plan(sheets, named=set(map(str, paths)))
        summary, overlaps = Summary([], planner.passed_over, options.dry_run), Overlaps(connection)
        for step in steps:
            outcome, name = _described(step.reading), step.reading.grid.sheet.path.name
            guessed, told = step.reading.loose, step.choices.columns.values()
            patterns, pieces = vocabulary.patterns, vocabulary.words.counts
            job = Job(
                connection, resolvers, patterns, pieces, outcome, name, today, user, guessed, told
            )
            _load(step, job, resolvers, options, overlaps, partial(progress, outcome.source))
            summary.sheets.append(outcome)
        overlaps.close()
        if options.dry_run:
            connection.rollback()
        elif summary.changed:
            write_stamp(connection, DATA, uuid.uuid4().hex)
    return summary


def _load(
    step: Step,
    job: Job,
    resolvers: dict[str, Resolver],
    options: ImportOptions,
    overlaps: Overlaps,
    progress: Callable[[int], None],
) -> None:
    reading, target, outcome = step.reading, step.reading.target, job.outcome
    kept = {header for header, name in step.choices.columns.items() if name == ATTRIBUTE}
    keep_attributes(reading, kept, job)
    outcome.left_out = [h for c, h in enumerate(reading.grid.header) if h and c not in reading.used]
    kinds = {column: target.fields[name] for column, name in reading.used.items()}
    readers = Readers(reading.grid, kinds, reading.words, step.told, step.remembered, outcome.note)
    stage = Loader(reading, readers, job, resolvers, options.skip_bad_rows).load(
        overlaps.covered(reading), progress
    )
    outcome.counts[target.name] = Counts()
    for name, resolver in resolvers.items():
        counts = resolver.flush(job, readers.defaults(resolver.target.table))
        if counts or name == target.name:
            outcome.counts[name] = counts
    if stage:
        if stage.finish() and not step.choices.table:
            _doubt_balances(reading)
        overlaps.add(reading, stage.rows)
        if target.before_merge:
            target.before_merge(stage.rows, job)
        outcome.counts[target.name] = stage.merge()
    told = step.told if readers.order_mattered else replace(step.told, date_order=None)
    if step.remembered.table or step.remembered.columns:
        outcome.note("Earlier choices for this header apply. --forget drops them.")
    choices = told.over(step.remembered)
    remember(job.connection, step.key, {} if choices == Choices() else asdict(choices))


def _doubt_balances(reading: Reading) -> None:
    """Batches on one day add up. The balances after each of a day's movements do not."""
    target, layout = reading.target, reading.layout
    events = set(map(squeezed, [*layout.movements, *layout.unless]))
    if target.as_of in reading.columns and not events.isdisjoint(reading.grid.keys):
        raise Ambiguous(
            f"{reading.grid.sheet.name} looks like a list of movements, whose running balances "
            f"cannot be added up. Export the closing figures. If its rows for one day do add up, "
            f"say --as {target.name}."
        )


def _described(reading: Reading) -> Outcome:
    grid, used = reading.grid, reading.used
    things = {c: f"@{thing}" for thing, own in reading.spread.items() for c in own.values()}
    columns = [(grid.header[c], name + things.get(c, "")) for c, name in used.items()]
    return Outcome(
        source=grid.sheet.name,
        table=reading.target.name,
        layout=reading.layout.name,
        encoding=_ENCODINGS.get(grid.sheet.encoding, grid.sheet.encoding.upper()),
        columns=columns + [(f'"{text}"', name) for name, text in reading.values.items()],
    )
