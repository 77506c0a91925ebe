"""Takes one sheet from cells to staged rows: reads, checks, links and prepares each batch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.batch import Batch, Job
from assistant.engine.importing.cells import BadCell, Memo, quoted
from assistant.engine.importing.declarations import Link
from assistant.engine.importing.layout_rules import LayoutRules
from assistant.engine.importing.merging import Stage
from assistant.engine.importing.readers import Readers, is_number
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.resolvers import Resolver
from assistant.engine.importing.screening import Block, Screen
from assistant.engine.importing.summary import MOST_PROBLEMS, BadRows

_UNREADABLE = "could not be read"


class Loader:
    def __init__(
        self,
        reading: Reading,
        readers: Readers,
        job: Job,
        resolvers: dict[str, Resolver],
        skip_bad_rows: bool,
    ) -> None:
        self._resolvers = resolvers
        self._reading, self._target, self._job = reading, reading.target, job
        self._readers, self._skip_bad_rows = readers, skip_bad_rows
        self._rules = LayoutRules(reading)
        self._cells = {column: self._memo(column, name) for column, name in reading.used.items()}
        self._screen = Screen(reading, self._rules, self._cells, job.outcome, self._fail)
        self._keys: dict[str, Memo] = {}

    def load(self, covered: set[str], progress: Callable[[int], None]) -> Stage | None:
        """Things go to their resolvers. Other rows are staged, if there are any."""
        stage, target = None, self._target
        for number, block in enumerate(self._screen.blocks()):
            for batch in self._batches(block, first=number == 0):
                self._require(batch, before_rules=True)
                self._link(batch, covered)
                if target.prepare:
                    target.prepare(batch, self._job)
                if not target.label:
                    self._require(batch, before_rules=False)
                    self._fill(batch)
                    stage = stage or Stage(target, batch.columns, self._job)
                    stage.append(batch.columns)
                self._job.outcome.sample(batch.columns)
            if len(self._job.outcome.problems) >= MOST_PROBLEMS:
                self._stop_at_bad_rows()
            progress(self._job.outcome.rows_read)
        self._stop_at_bad_rows()
        return stage

    def _batches(self, block: Block, first: bool) -> Iterator[Batch]:
        """One batch, or one for each thing that has columns of its own."""
        numbers, cells = block
        reading = self._reading
        for thing, own in reading.spread.items() or [("", {})]:
            batch, bad = Batch(numbers, first=first), set[int]()
            batch.columns = {
                name: batch.get(name) for each in reading.spread.values() for name in each
            }
            for name, columns in (reading.columns | {n: [c] for n, c in own.items()}).items():
                parts = [self._mapped(self._cells[c], cells[c], batch, [c], bad) for c in columns]
                batch.cells[name] = cells[columns[0]]
                adding = is_number(self._target.fields[name])
                batch.columns[name] = parts[0] if len(parts) == 1 else _joined(parts, adding)
            for name, text in reading.values.items():
                batch.columns[name] = [self._value(name, text)] * len(numbers)
            if thing and reading.across:
                batch.columns[reading.across] = [thing] * len(numbers)
            batch.drop(bad)
            yield batch

    def _memo(self, column: int, name: str) -> Memo:
        read = self._readers.reader(column, self._target.fields[name])
        return Memo(lambda cell: read(self._rules.stripped(column, cell)))

    def _value(self, name: str, text: str) -> Any:
        try:
            return self._readers.value(text, self._target.fields[name])
        except BadCell as error:
            raise AssistantError(f"The value for {name}, {quoted(text)}, {error}.") from None

    def _mapped(
        self, memo: Memo, cells: Sequence[Any], batch: Batch, columns: list[int], bad: set[int]
    ) -> list[Any]:
        """Each cell's result. The positions of those that have none are added to `bad`."""
        try:
            return list(map(memo.__getitem__, cells))
        except BadCell:
            pass
        values = []
        for position, cell in enumerate(cells):
            try:
                values.append(memo[cell])
            except BadCell as error:
                values.append(None)
                parts = enumerate(cell if isinstance(cell, tuple) else [cell])
                place, text = next(((n, part) for n, part in parts if part), (0, ""))
                if position not in bad:
                    column = columns[place] if place < len(columns) else None
                    self._fail(batch.rows[position], f"{quoted(str(text))} {error}", column)
                bad.add(position)
        return values

    def _require(self, batch: Batch, before_rules: bool) -> None:
        """A column that has stand-ins is checked after the rules have had their say."""
        for group in self._target.required:
            if (group[0] in self._target.stand_ins) == before_rules:
                continue
            names = [
                name for name in (group if before_rules else group[:1]) if name in batch.columns
            ]
            if any(None not in batch.columns[name] for name in names):
                continue
            rows = enumerate(batch.each(*(names or group[:1])))
            blank = [position for position, values in rows if set(values) == {None}]
            column = next(
                (self._reading.columns[n][0] for n in names if n in self._reading.columns), None
            )
            for position in blank:
                self._fail(batch.rows[position], f"the {group[0]} is missing", column)
            batch.drop(blank)

    def _link(self, batch: Batch, covered: set[str]) -> None:
        """Put the key of each thing that the rows name in place of how they name it."""
        target = self._target
        own = Link(target.key[0], target, details=tuple(target.fields), prefix="")
        for link in [own] if target.label else target.links:
            names = [name for name in link.fields if name in batch.columns]
            if not names and not link.default:
                continue
            keys = self._keys.setdefault(link.column, Memo(partial(self._key, link, names)))
            cells = list(batch.each(*names)) if len(names) > 1 else batch.get((names or [""])[0])
            columns = [c for name in names for c in self._reading.columns.get(name, ())[:1]]
            bad = set[int]()
            batch.columns[link.column] = self._mapped(keys, cells, batch, columns, bad)
            batch.drop(bad)
            if covered and link is target.links[0]:
                repeats = [key in covered for key in batch.get(link.column)]
                self._job.skip(batch, repeats, f"another sheet gives it by {self._reading.across}")

    def _key(self, link: Link, names: list[str], cells: Any) -> str | None:
        target, resolver = self._target, self._resolvers[link.to.name]
        given = dict(zip(names, cells if len(names) > 1 else [cells], strict=False))
        if any(given.get(name) for name in link.identity):
            listed = bool(target.label or (target.as_of and link is target.links[0]))
            fields = {link.fields[name]: value for name, value in given.items()}
            return resolver.resolve(fields, self._job, listed=listed)
        if not link.default:
            return None
        key = resolver.default(link.default, self._job, whole_sheet=self._reading.defaulted)
        self._job.outcome.note(f"Rows with no {link.column} go to {key}.")
        return key

    def _fill(self, batch: Batch) -> None:
        target = self._target
        if target.line:
            batch.columns[target.line] = batch.rows
        if target.as_of:
            batch.columns[target.as_of] = [
                day or self._job.today for day in batch.get(target.as_of)
            ]
        for name, value in self._readers.defaults(target.table).items():
            batch.columns[name] = [value if each is None else each for each in batch.get(name)]

    def _fail(self, row: int, problem: str, column: int | None = None) -> None:
        outcome = self._job.outcome
        outcome.skip(_UNREADABLE, row)
        where = "" if column is None else f", column {quoted(self._reading.grid.header[column])}"
        line = f"{outcome.source}, row {row}{where}: {problem}."
        if len(outcome.problems) < MOST_PROBLEMS and line not in outcome.problems:
            outcome.problems.append(line)

    def _stop_at_bad_rows(self) -> None:
        problems = self._job.outcome.problems
        if problems and not self._skip_bad_rows:
            more = " There may be more." * (len(problems) >= MOST_PROBLEMS)
            advice = "Mend these rows, or leave them out with --skip-bad-rows."
            raise BadRows("\n  ".join([f"Nothing was imported. {advice}{more}", *problems]))


def _joined(parts: list[list[Any]], adding: bool) -> list[Any]:
    rows = zip(*parts, strict=True)
    if adding:
        return [sum(filter(None, row)) for row in rows]
    return [" / ".join(dict.fromkeys(filter(None, row))) or None for row in rows]
