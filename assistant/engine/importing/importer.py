"""Imports files into the database: all of them in one transaction, or none."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import partial
from itertools import groupby
from pathlib import Path

from sqlalchemy import Connection, select

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.attributes import keep_attributes
from assistant.engine.importing.batch import Job
from assistant.engine.importing.cells import printable, squeezed
from assistant.engine.importing.dating import date_snapshots
from assistant.engine.importing.declarations import Imports, Target
from assistant.engine.importing.files import find_files, open_sheets
from assistant.engine.importing.history import next_number, record_import
from assistant.engine.importing.loading import Loader
from assistant.engine.importing.matching import Matcher
from assistant.engine.importing.merging import Stage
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
from assistant.engine.importing.undo import UndoLog
from assistant.engine.importing.vocabulary import ImportVocabulary, load_vocabulary
from assistant.engine.storage.home import Storage
from assistant.engine.storage.tables import import_choices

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
    preview: Callable[[Connection, UndoLog], None] = lambda connection, undo: None,
) -> Summary:
    """Raises AssistantError, having written nothing, if a file cannot be read for certain.

    A dry run calls `preview` while its changes are still in the tables.
    """
    options, paths = options or ImportOptions(), list(paths)
    if options.complete and options.skip_bad_rows:
        raise AssistantError("--complete would empty the rows that --skip-bad-rows leaves out.")
    vocabulary = load_vocabulary(imports)
    try:
        with ExitStack() as stack:
            files = find_files(paths, stack)
            sheets = [s for f in files for s in open_sheets(f, options.encoding, vocabulary, stack)]
            connection = stack.enter_context(storage.data.write())
            things: dict[str, Resolver] = {}
            places = {link.to.name for t in imports.targets for link in t.links if link.default}
            for target in (each for each in imports.targets if each.label):
                things[target.name] = Resolver(target, connection, things, target.name in places)
            known = {name for table in places for name in things[table].names()}
            planner = Planner(Matcher(imports, vocabulary, known), options, connection)
            steps = planner.plan(sheets, named=set(map(str, paths)))
            undo = UndoLog(connection, next_number(connection))
            run = _Run(connection, things, vocabulary, options, undo, today, user, progress)
            summary = Summary(run.load(steps), planner.passed_over, options.dry_run)
            if options.dry_run:
                preview(connection, undo)
                connection.rollback()
            elif summary.changed:
                record_import(connection, undo, summary, today, user)
            else:
                undo.discard()
    except AssistantError as error:
        error.args = (printable(str(error)),)  # It may quote a file's name.
        raise
    storage.note_contents()
    return summary


@dataclass(frozen=True)
class _Run:
    """One import, inside its transaction."""

    connection: Connection
    things: dict[str, Resolver]
    vocabulary: ImportVocabulary
    options: ImportOptions
    undo: UndoLog
    today: date
    user: str
    progress: Progress

    def load(self, steps: Sequence[Step]) -> list[Outcome]:
        with self.undo.changing(import_choices, select(import_choices)):
            date_snapshots(steps, self.connection, self.today)
            tables = groupby(steps, lambda step: step.reading.target)
            return [each for target, own in tables for each in self._load_table(target, [*own])]

    def _load_table(self, target: Target, steps: list[Step]) -> list[Outcome]:
        adding = self.options.add and target.of_events and len(steps) > 1
        overlaps, jobs, stages = Overlaps(self.connection, adding), [], []
        for step in steps:
            jobs.append(job := self._job(step))
            if stage := self._stage(step, job, overlaps):
                stages.append(stage)
                overlaps.add(step.reading, stage.rows, job.outcome)
                if adding:
                    del job.outcome.counts[target.name]
                else:
                    job.outcome.counts[target.name] = stage.merge()
        if adding or target.lacking:
            # What concerns all the sheets together is said under the last.
            together = Stage.of(target, [select(each.rows) for each in stages], jobs[-1])
            if adding:
                together.finish()
                jobs[-1].outcome.counts[target.name] = together.merge()
            self._settle_lacking(target, together, jobs[-1])
            stages.append(together)
        for stage in stages:
            stage.rows.drop(self.connection)
        return [job.outcome for job in jobs]

    def _job(self, step: Step) -> Job:
        reading = step.reading
        return Job(
            connection=self.connection,
            things=self.things,
            patterns=self.vocabulary.patterns,
            pieces=self.vocabulary.words.counts,
            outcome=_described(reading),
            file_name=printable(reading.grid.sheet.path.name),
            today=self.today,
            user=self.user,
            guessed=reading.loose,
            told=step.choices.columns.values(),
            undo=self.undo,
            first_read=reading.first_read,
        )

    def _stage(self, step: Step, job: Job, overlaps: Overlaps) -> Stage | None:
        """Store the things that a sheet names, and return its own rows, one for each key."""
        reading, target, outcome = step.reading, step.reading.target, job.outcome
        kept = {header for header, name in step.choices.columns.items() if name == ATTRIBUTE}
        keep_attributes(reading, kept, job)
        grid, used = reading.grid, reading.used
        outcome.left_out = [cell for at, cell in enumerate(grid.header) if cell and at not in used]
        kinds = {column: target.fields[name] for column, name in used.items()}
        readers = Readers(grid, kinds, reading.words, step.told, step.remembered, outcome.note)
        loader = Loader(reading, readers, job, self.things, self.options.skip_bad_rows)
        stage = loader.load(overlaps.covered(reading), partial(self.progress, outcome.source))
        outcome.counts[target.name] = Counts()
        for name, resolver in self.things.items():
            counts = resolver.flush(job, readers.defaults(resolver.target.table))
            if counts or name == target.name:
                outcome.counts[name] = counts
        outcome.days = stage.days() if stage and self.options.dry_run else None
        if stage and stage.finish() and not step.choices.table:
            _doubt_balances(reading)
        dated = readers.order_mattered or target.as_of in reading.values
        told = step.told if dated else replace(step.told, date_order=None)
        if step.remembered.table or step.remembered.columns:
            outcome.note("Earlier choices for this header apply. --forget drops them.")
        choices = told.over(step.remembered)
        remember(self.connection, step.key, {} if choices == Choices() else asdict(choices))
        return stage

    def _settle_lacking(self, target: Target, named: Stage, job: Job) -> None:
        """Name the stored rows that the files lack, and empty them if the files are whole."""
        if not target.lacking:
            return
        lacking, outcome = Stage.of(target, [target.lacking(named.rows, job)], job), job.outcome
        what, done = ("open ", "closed") if target.line else ("", "set to 0")
        if keys := lacking.keys():
            said = f"These stored {what}{target.name} are not in this import"
            if self.options.complete:
                outcome.name(f"{said}, and are {done}: {{}}.", keys)
                outcome.counts[target.name].changed += lacking.merge().changed
            else:
                advice = f"If the files are whole, import with --complete to have them {done}."
                outcome.name(f"{said}, and stay as they are: {{}}. {advice}", keys)
        lacking.rows.drop(self.connection)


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
    outcome = Outcome(
        source=grid.sheet.name,
        table=reading.target.name,
        layout=reading.layout.name,
        encoding=_ENCODINGS.get(grid.sheet.encoding, grid.sheet.encoding.upper()),
        columns=columns + [(f'"{text}"', name) for name, text in reading.values.items()],
    )
    if reading.first_read:
        outcome.note(f"The same file was first imported on {reading.first_read[1]}.")
    return outcome
