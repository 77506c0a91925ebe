"""Decides which table a sheet is, from its headers, its name and its title."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.cells import folded, quoted, squeezed
from assistant.engine.importing.columns import map_columns, take_leading_id
from assistant.engine.importing.declarations import Imports, Target
from assistant.engine.importing.grids import Grid
from assistant.engine.importing.options import Ambiguous, Choices
from assistant.engine.importing.readers import is_number
from assistant.engine.importing.reading import Reading
from assistant.engine.importing.vocabulary import ImportVocabulary, Layout

_FIRM, _LOOSE, _TITLE = 2, 1, 3


class Unmatched(AssistantError):
    """A sheet that is none of the tables."""

    def __init__(self, message: str, *, near: bool, has_figures: bool = False) -> None:
        super().__init__(message)
        # It was meant as a table, so that passing over it would lose data.
        self.near = near
        self.has_figures = has_figures


@dataclass(frozen=True)
class Matcher:
    imports: Imports
    vocabulary: ImportVocabulary
    # The folded names of the stored things that a column can be headed by.
    known: set[str]

    def match(self, grid: Grid, choices: Choices, values: Mapping[str, str]) -> Reading:
        def read(target: Target, layout: Layout) -> Reading:
            reading = Reading(grid, target, layout, self.vocabulary.words)
            reading.values = {name: v for name, v in values.items() if name in target.fields}
            map_columns(reading, choices.columns, self.known)
            return reading

        plain = self.vocabulary.plain
        named = (
            read(self.imports.target[table], layout.over(plain[table]))
            for layout in self.vocabulary.layouts
            if set(grid.keys).issuperset(map(squeezed, layout.signature))
            for table in layout.tables
            if choices.table in (None, table)
        )
        chosen = next((reading for reading in named if not reading.missing), None)
        if not chosen and choices.table:
            chosen = read(self.imports.target[choices.table], plain[choices.table])
            if chosen.missing:
                raise _lacking(chosen)
        if not chosen:
            readings = [read(target, plain[target.name]) for target in self.imports.targets]
            chosen = _choose(readings, self._titled(grid))
        if chosen.ambiguity:
            raise Ambiguous(f"{grid.sheet.name}: {chosen.ambiguity}")
        take_leading_id(chosen)
        return chosen

    def _titled(self, grid: Grid) -> set[str]:
        """The tables that the sheet is named after. "Purchase orders" does not say "orders"."""
        for text in (grid.sheet.tab, grid.sheet.stem, grid.title):
            plain = self.vocabulary.plain.items()
            found = {
                (t, squeezed(w)) for t, layout in plain for w in layout.titles if _says(text, w)
            }
            longest = {t for t, w in found if not any(w != v and w in v for _, v in found)}
            if longest:
                return longest
        return set()


def _choose(readings: list[Reading], titled: set[str]) -> Reading:
    """Facts come before things, since a file of facts also describes the things in it."""
    name = readings[0].grid.sheet.name
    fitting = [r for r in readings if not r.missing and _is_likely(r, r.target.name in titled)]
    facts = [reading for reading in fitting if not reading.target.label]
    ranked = sorted(facts or fitting, key=lambda r: -_score(r, titled))
    best = ranked[0] if ranked else None
    if not (best and (best.target.name in titled or _has_firm_figure(best))):
        meant = [r for r in readings if r.target.name in titled and r.missing]
        meant = [r for r in meant if not best or not r.target.label]
        if meant:
            raise _lacking(min(meant, key=lambda reading: len(reading.missing)))
    with_figures = [
        r for r in readings if _figures(r) and not r.fields.isdisjoint(r.target.identity)
    ]
    if not facts and with_figures:
        raise _lacking(max(with_figures, key=lambda r: (bool(r.missing), _score(r, titled))))
    if not best:
        raise Unmatched(
            f"{name}: its columns ({_listed(readings[0].grid)}) are not those of a table. "
            'Name the table and the columns, as in --as TABLE --map "HEADER=FIELD".',
            near=False,
        )
    tied = [
        rival.target.name
        for rival in ranked
        if _score(rival, titled) == _score(best, titled)
        or (_has_firm_figure(rival) and _has_firm_figure(best) and best.target.name not in titled)
    ]
    if len(tied) > 1:
        flags = " or ".join(f"--as {table}" for table in tied)
        raise Ambiguous(f"{name} could be {' or '.join(tied)}. Say which with {flags}.")
    guessed = best.layout.assumed and best.target.name not in titled and not _has_firm_figure(best)
    if guessed and best.has_dates_left_out():
        raise Ambiguous(
            f"{name} could be {best.target.name}, but it has a column of dates that would be left "
            f"out. If that is right, say --as {best.target.name}. If not, name the table and the "
            'column, as in --as TABLE --map "HEADER=FIELD".'
        )
    return best


def _is_likely(reading: Reading, titled: bool) -> bool:
    grid, layout = reading.grid, reading.layout
    names = f"{grid.sheet.tab or grid.sheet.stem} {grid.title}"
    against = any(squeezed(word) in grid.keys or _says(names, word) for word in layout.unless)
    if against and not _has_firm_figure(reading):
        return False
    if titled or layout.assumed:
        return True
    firm = [
        name
        for name in _own_fields(reading) - reading.loose
        if any(grid.keys[c] not in reading.words.vague for c in reading.columns.get(name, ()))
    ]
    if reading.target.label:
        # A list of customers or receipts names places too, but is not about them.
        width = sum(map(bool, grid.keys))
        return (
            bool(firm or _signs(reading))
            and len(reading.used) >= min(2, width)
            and (0 in reading.used or 2 * len(reading.used) > width)
        )
    return bool(firm or _signs(reading)) or reading.fields.issuperset(reading.target.columns)


def _own_fields(reading: Reading) -> set[str]:
    """Its fields, without those for things that any table's file might name."""
    target = reading.target
    shared = [] if target.label else [*target.links[:1], *(k for k in target.links if k.default)]
    return reading.fields - {name for link in shared for name in link.fields}


def _score(reading: Reading, titled: set[str]) -> int:
    own = sum(_LOOSE if name in reading.loose else _FIRM for name in _own_fields(reading))
    return own + _FIRM * min(_signs(reading), 2) + _TITLE * (reading.target.name in titled)


def _signs(reading: Reading) -> int:
    return len(set(map(squeezed, reading.layout.signs)).intersection(reading.grid.keys))


def _figures(reading: Reading) -> set[str]:
    """The required numbers that it has."""
    required = {name for group in reading.target.required for name in group}
    return {name for name in required & reading.fields if is_number(reading.target.fields[name])}


def _has_firm_figure(reading: Reading) -> bool:
    return bool(_figures(reading) - reading.loose)


def _says(text: str, words: str) -> bool:
    spaced = re.sub(r"[\W_]+", " ", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
    return bool(re.search(rf"(?<![a-z]){re.escape(words.replace('_', ' '))}s?(?![a-z])", spaced))


def _lacking(reading: Reading) -> Unmatched:
    table, name = reading.target.name, reading.grid.sheet.name
    if reading.missing:
        field = reading.missing[0]
        message = (
            f"{name} looks like {table}, but has no column for {' or '.join(reading.missing)} "
            f'among {_listed(reading.grid)}. Name one with --map "HEADER={field}", give a value '
            f"with --set {field}=VALUE, or choose another table with --as."
        )
    else:
        message = f"{name}: its columns do not show which table it is. Say so, as in --as {table}."
    return Unmatched(message, near=True, has_figures=bool(_figures(reading)))


def _listed(grid: Grid) -> str:
    names = [quoted(cell) for cell in grid.header if cell]
    return ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
