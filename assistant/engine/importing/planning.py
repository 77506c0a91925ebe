"""Works out how each sheet is to be read, and in what order, before anything is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

from sqlalchemy import Connection

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.cells import folded
from assistant.engine.importing.grids import Grid, find_grid, joined
from assistant.engine.importing.matching import Matcher, Unmatched
from assistant.engine.importing.options import ATTRIBUTE, Choices, ImportOptions, header_key, recall
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.sheets import Sheet

_DICTIONARY_ROWS = 40


@dataclass(frozen=True)
class Step:
    reading: Reading
    # Where its choices are kept, what the user says now, and what they said before.
    key: str
    told: Choices
    remembered: Choices

    @property
    def choices(self) -> Choices:
        return self.told.over(self.remembered)


@dataclass
class Planner:
    matcher: Matcher
    options: ImportOptions
    connection: Connection
    passed_over: list[str] = field(default_factory=list)

    def plan(self, sheets: Sequence[Sheet], named: set[str]) -> list[Step]:
        """`named` are the files that the user gave by name, as opposed to found in a folder."""
        grids = self._grids(sheets)
        for options in (self.options, *self.options.per_sheet.values()):
            self._check_options(options, grids)
        tried = {grid: self._try(grid, grid) for grid in grids}
        # A sheet that is no table itself may hold columns that others refer to.
        lookups = [g for g, r in tried.items() if isinstance(r, Unmatched) and not r.has_figures]
        used = set()
        for grid in (grid for grid in grids if grid not in lookups):
            wider = grid
            for lookup in lookups:
                if both := joined(wider, lookup, self.matcher.vocabulary):
                    wider = both
                    used.add(lookup)
            if wider is not grid:
                tried[grid] = self._try(wider, grid)
        steps = [step for step in tried.values() if isinstance(step, Step)]
        loaded = {step.reading.grid.sheet.path for step in steps}
        faults = [
            (g.sheet, f) for g, f in tried.items() if isinstance(f, Unmatched) and g not in used
        ]
        for sheet, fault in sorted(faults, key=lambda each: not each[1].near):
            expected = fault.near or str(sheet.path) in named or not steps
            if expected and sheet.path not in loaded:
                raise fault
            self.passed_over.append(
                str(fault) if fault.has_figures else f"{sheet.name} is no table."
            )
        if not steps:
            raise AssistantError(f"Nothing to import: {' '.join(self.passed_over)}")
        order = list(self.matcher.imports.targets)
        return sorted(steps, key=lambda s: (order.index(s.reading.target), s.reading.defaulted))

    def _grids(self, sheets: Sequence[Sheet]) -> list[Grid]:
        wanted = {folded(name) for name in self.options.sheets}
        for name in wanted - {folded(sheet.tab) for sheet in sheets}:
            if tabs := ", ".join(sheet.tab for sheet in sheets if sheet.tab):
                raise AssistantError(f"There is no sheet called {name}. The sheets are {tabs}.")
        grids = []
        for sheet in sheets:
            if sheet.tab and wanted and folded(sheet.tab) not in wanted:
                continue
            if sheet.hidden and not wanted:
                self.passed_over.append(f"{sheet.name} is hidden.")
            elif len(sheets) > 1 and not wanted and self._explains_others(sheet):
                self.passed_over.append(f"{sheet.name} describes the columns of other files.")
            elif grid := find_grid(sheet, self.matcher.vocabulary, set(self._columns(sheet))):
                grids.append(grid)
            else:
                self.passed_over.append(f"{sheet.name} is empty.")
        return grids

    def _explains_others(self, sheet: Sheet) -> bool:
        """By its name, or by a column such as Field with headers under it."""
        vocabulary, words = self.matcher.vocabulary, self.matcher.vocabulary.words
        top = list(islice(sheet.rows(), _DICTIONARY_ROWS))
        name = folded((sheet.tab or sheet.stem).replace("_", " "))
        for column in zip_longest(*top, fillvalue=""):
            headed = any(
                folded(cell.replace("_", " ")) in words.column_lists for cell in column[:5]
            )
            if headed and vocabulary.count_known(column) > 1:
                return True
        return bool(re.search(words.dictionary, name))

    def _own(self, sheet: Sheet) -> ImportOptions:
        return self.options.per_sheet.get(sheet.name, self.options)

    def _columns(self, sheet: Sheet) -> dict[str, str]:
        header = self.matcher.vocabulary.header
        return {header(cell): name for cell, name in self._own(sheet).choices.columns.items()}

    def _check_options(self, options: ImportOptions, grids: list[Grid]) -> None:
        targets, choices = self.matcher.imports.target, options.choices
        if choices.table and choices.table not in targets:
            raise AssistantError(f"There is no table {choices.table}. Choose {', '.join(targets)}.")
        possible = [targets[choices.table]] if choices.table else targets.values()
        fields = dict.fromkeys(name for target in possible for name in target.fields)
        for name in {name for target in targets.values() for name in target.spare}:
            fields.pop(name, None)
        for name in (*choices.columns.values(), *options.values):
            if name and name.partition("@")[0] not in (*fields, ATTRIBUTE):
                raise AssistantError(f"There is no field {name}. Choose {', '.join(fields)}.")
        for cell in choices.columns:
            if not any(self.matcher.vocabulary.header(cell) in grid.keys for grid in grids):
                raise AssistantError(f'No file has a column "{cell}".')

    def _try(self, grid: Grid, original: Grid) -> Step | Unmatched:
        key, sheet = header_key(original.keys), grid.sheet
        columns = {cell: name for cell, name in self._columns(sheet).items() if cell in grid.keys}
        told = replace(self._own(sheet).choices, columns=columns)
        remembered = Choices() if self.options.forget else Choices(**recall(self.connection, key))
        names = {"@file": sheet.stem, "@sheet": sheet.tab or sheet.stem}
        values = {name: names.get(text, text) for name, text in self._own(sheet).values.items()}
        try:
            reading = self.matcher.match(grid, told.over(remembered), values)
        except Unmatched as fault:
            return fault
        return Step(reading, key, told, remembered)
