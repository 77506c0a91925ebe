"""Lays out an upload for its reader: a card for each sheet, with its rows, notes and lists."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from assistant.engine.core.errors import AssistantError
from assistant.engine.core.wording import capitalised, money
from assistant.engine.importing.attributes import attribute_headers
from assistant.engine.importing.declarations import Imports, Target
from assistant.engine.importing.files import find_files, open_sheets
from assistant.engine.importing.grids import Grid, find_grid
from assistant.engine.importing.options import ATTRIBUTE
from assistant.engine.importing.summary import Outcome
from assistant.engine.importing.vocabulary import load_vocabulary
from ui.choices import ALL, LEFT_OUT, Answers, Lists, Pick
from ui.import_wording import ImportWording, Message
from ui.site import Site
from ui.uploads import Upload, tables_among

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Card:
    name: str
    # Each column's title, and under it the header that it came from.
    header: list[tuple[str, str]]
    rows: list[list[str]]
    # The lists that need a look, and those that are folded away.
    asked: list[Pick]
    folded: list[Pick]
    # None if the sheet could not be read.
    outcome: Outcome | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Preview:
    site: Site
    wording: ImportWording
    upload: Upload
    paths: Sequence[Path]
    answers: Answers

    @property
    def problems(self) -> list[Message]:
        return [self.wording.message(line.strip()) for line in self.upload.problem.splitlines()]

    @property
    def sheets(self) -> list[Outcome]:
        return self.upload.tables.sheets if self.upload.tables else []

    def cards(self) -> list[Card]:
        if not (imports := self.wording.imports):
            return []
        if self.upload.problem:
            return self._unread(imports)
        return [self._read(imports.target[each.table], each) for each in self.sheets]

    def ticks(self) -> list[str]:
        """The choices for all the files together, where they would make a difference."""
        imports, asked = self.wording.imports, {each.asks for each in self.problems}
        tables = Counter(imports.target[each.table] for each in self.sheets) if imports else {}
        bear = {
            "skip": "skip" in asked,
            "complete": any(target.lacking for target in tables),
            "add": any(target.of_events and n > 1 for target, n in tables.items())
            or "--add" in self.upload.problem,
        }
        return [name for name in bear if bear[name] or name in self.answers.get(ALL, {})]

    def text(self, value: object) -> str:
        visit = self.wording.visit
        if isinstance(value, bool):
            return visit.say("upload.yes" if value else "upload.no")
        if isinstance(value, Decimal) and value == round(value, 2):
            return money(value)
        return "" if value is None else visit.words.text(value)

    def title(self, table: str, name: str) -> str:
        """What a field is called. An attribute goes by the header that it was first loaded with."""
        imports = self.wording.imports
        if imports and name in imports.target[table].spare:
            with self.site.own.data.read() as connection:
                headers = attribute_headers(connection, imports.target[table])
            return headers.get(name) or self.wording.visit.say("field.attribute")
        return capitalised(self.wording.field(name))

    def _read(self, target: Target, sheet: Outcome) -> Card:
        # A value that stands for a whole column is listed in quotes.
        read = {header: name for header, name in sheet.columns if not header.startswith('"')}
        kept = dict.fromkeys(sheet.attributes, ATTRIBUTE)
        columns = read | kept | dict.fromkeys(sheet.left_out, LEFT_OUT)
        picks = self._lists(sheet.source, target, columns).all()
        places = {f"value:{link.column}" for link in target.links if link.default}
        several = len(self._places(target)) > 1 or len(self.sheets) > 1
        asked = [each for each in picks if each.key in places and several]

        sources = {name: header for header, name in reversed(read.items())}
        shown = dict.fromkeys([*read.values(), *target.columns])
        names = [n for n in shown if any(row.get(n) is not None for row in sheet.first_rows)]
        return Card(
            sheet.source,
            [(self.title(target.name, name), sources.get(name, "")) for name in names],
            [[self.text(row.get(name)) for name in names] for row in sheet.first_rows],
            asked,
            [each for each in picks if each not in asked],
            sheet,
            list(filter(None, self._notes(sheet))),
        )

    def _notes(self, sheet: Outcome) -> Iterator[str]:
        visit, say = self.wording.visit, self.wording.say
        for reason, n in (+sheet.skipped).items():
            rows = sorted(sheet.skipped_rows.get(reason, []))[:_ROWS_SHOWN]
            listed = visit.words.join([*map(str, rows), *["…"] * (n > len(rows))])
            where = visit.say("upload.rows", n=n, rows=listed) if rows else ""
            yield visit.say("upload.skipped", n=n, reason=say(reason)) + where
        yield from map(say, sheet.problems)
        for what, n in (+sheet.warnings).items():
            yield visit.say("upload.warning", what=capitalised(say(what)), n=n)
        yield from map(say, sheet.notes)
        for name, headers in (("attributes", sheet.attributes), ("left_out", sheet.left_out)):
            yield visit.say(f"upload.{name}", headers=visit.words.join(headers)) if headers else ""

    def _unread(self, imports: Imports) -> list[Card]:
        """The sheets that the problem names, and those with picks that may have caused it."""
        problems, cards, vocabulary = self.problems, [], load_vocabulary(imports)
        with suppress(AssistantError), ExitStack() as stack:
            for path in find_files(tables_among(self.site, self.paths), stack):
                for sheet in open_sheets(path, None, vocabulary, stack):
                    named = (
                        each
                        for each in problems
                        if sheet.name in (each.values.get("file"), each.values.get("other"))
                    )
                    about = next(named, None)
                    wanted = about or self.answers.get(sheet.name)
                    if wanted and (grid := find_grid(sheet, vocabulary, set())):
                        cards.append(self._as_written(imports, grid, about))
        return sorted(cards, key=lambda card: not card.rows)

    def _as_written(self, imports: Imports, grid: Grid, about: Message | None) -> Card:
        name, rows = grid.sheet.name, islice(grid.rows(), _ROWS_SHOWN if about else 0)
        about = about or Message("")
        table = self.answers.get(name, {}).get("table") or about.values.get("table", "")
        columns = dict.fromkeys(filter(None, grid.header), "")
        lists = self._lists(name, imports.target.get(table), columns)
        offers = [value for key, value in about.values.items() if key.startswith("offer")]
        return Card(
            name,
            [(cell, "") for cell in grid.header],
            [[cell[:100] for cell in row] for row in rows],
            [lists.question(about.asks, offers)] if about.asks else [],
            [each for each in lists.all() if each.key != about.asks],
        )

    def _lists(self, name: str, target: Target | None, columns: Mapping[str, str]) -> Lists:
        answers = self.answers.get(name, {})
        return Lists(self.wording, target, columns, answers, self._places(target))

    def _places(self, target: Target | None) -> dict[str, str]:
        imports = self.wording.imports
        targets = [target] if target else imports.targets if imports else ()
        for place in (link.to for each in targets for link in each.links if link.default):
            key, label = place.table.c[place.key[0]], place.table.c[place.label or place.key[0]]
            with self.site.own.data.read() as connection:
                rows = connection.execute(select(key, label).order_by(label))
                return {row[0]: row[1] for row in rows}
        return {}
