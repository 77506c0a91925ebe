"""Tells which thing a row means, and creates the things that are new."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, select

from assistant.engine.importing.batch import Job
from assistant.engine.importing.bulk import upsert
from assistant.engine.importing.cells import BadCell, folded, quoted, squeezed
from assistant.engine.importing.declarations import ID, VARIANT, Target
from assistant.engine.importing.options import recall, remember
from assistant.engine.importing.summary import MOST_PROBLEMS, Counts

_ALIASES = "aliases"
# Their keys go into one statement, and a database takes only so many values.
_ROWS_AT_ONCE = 10_000
_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
# A long code that a spreadsheet has written as an amount.
_AS_AN_AMOUNT = re.compile(r"(\d{6,})\.0|(\d{1,3}(?:[,. ]\d{3}){3,})")


class Resolver:
    """A table of things, held in memory for the length of an import."""

    def __init__(
        self,
        target: Target,
        connection: Connection,
        others: Mapping[str, "Resolver"],
        are_places: bool,
    ) -> None:
        self._are_places = are_places
        self.target, self._connection, self._others = target, connection, others
        self._key, self._label = target.key[0], target.label or target.key[0]
        self._start_sheet()

    @cached_property
    def rows(self) -> dict[str, dict[str, Any]]:
        stored = self._connection.execute(select(self.target.table)).mappings()
        return {row[self._key]: dict(row) for row in stored}

    @cached_property
    def _remembered(self) -> dict[str, str]:
        """Other systems' ids for these things, and under "" the default thing."""
        return dict(recall(self._connection, f"ids of {self.target.name}"))

    def names(self) -> set[str]:
        return set(self._index)

    @property
    def default_key(self) -> str | None:
        return self._remembered.get("")

    def default(self, name: str, job: Job, *, whole_sheet: bool) -> str:
        """The thing for rows that name none. A sheet that names none means the only one."""
        if self.default_key not in self.rows:
            sole = whole_sheet and len(self.rows) == 1
            key = next(iter(self.rows)) if sole else self.resolve({self._key: name}, job)
            self._remembered[""] = key
        return self._remembered[""]

    def resolve(self, given: Mapping[str, Any], job: Job, *, listed: bool = False) -> str:
        """The key of the thing that these fields describe, which is stored with them.

        In a sheet that is a list of the things, what it says replaces what is stored, and two
        names under one code are two things. Any other sheet only fills in blanks.
        """
        fields = self._tidied(given, job)
        code, label = fields.get(self._key), fields.get(self._label)
        variant, other_id = fields.pop(VARIANT, None), fields.pop(ID, None)
        if code and label:
            self._names.setdefault(code, label)
        if label and variant and not folded(label).endswith(f" {folded(variant)}"):
            label = fields[self._label] = f"{label} - {variant}"
        elif code and variant and not label:
            label = fields[self._label] = self._name_for(code, variant)
        bare_id, other_id = other_id, other_id and "/".join(filter(None, (other_id, variant)))
        if code:
            key = self._by_code(code, label, other_id)
        elif not variant and (only := self._only_variant(bare_id, label)):
            key = only
            fields.pop(self._label, None)
            label = other_id = None
        else:
            key = self._without_code(fields, label, other_id, has_codes=self._key in given)
            key = f"{key} ({label})" if f"{key} ({label})" in self.rows else key
        by_other_code = not other_id and any(name in fields for name in self.target.codes)
        if listed and label and (code or by_other_code) and self._label != self._key:
            key = self._own_key(key, code or key, label, other_id, job)
        if code and code.isdigit() and key != code and key.lstrip("0") == code:
            job.outcome.warnings["a code without its leading zeros was matched"] += 1
        if other_id and key != other_id:
            self._remembered[other_id] = key
        if bare_id and variant:
            # An empty key says that several things share the id.
            self._variants[bare_id] = key if self._variants.get(bare_id, key) == key else ""
        if key == bare_id and not label and key not in self.rows and (key.isdigit() or self._index):
            job.outcome.warnings[f"an id is not in {self.target.name}, and becomes a name"] += 1
        if code and label and self._is_placeholder(key, other_id) and folded(code) != folded(key):
            self._add_alias(key, code, fields)
        for link in self.target.links:
            named = {own: fields[name] for name, own in link.fields.items() if name in fields}
            if named:
                fields[link.column] = self._others[link.to.name].resolve(named, job)
        self._store(key, fields, replace=listed)
        return key

    def flush(self, job: Job, defaults: Mapping[str, Any]) -> Counts:
        """Write what the sheet changed."""
        for key, before in self._before.items():
            if (row := self.rows[key]) != before:
                if self.target.complete:
                    self.target.complete(row, job)
                row |= {name: value for name, value in defaults.items() if row[name] is None}
        dirty = [self.rows[key] for key, before in self._before.items() if self.rows[key] != before]
        added = sum(before is None for before in self._before.values())
        counts = Counts(added, len(dirty) - added, len(self._before) - len(dirty))
        self._name_surprises(job)
        table = self.target.table
        for start in range(0, len(dirty), _ROWS_AT_ONCE):
            rows = dirty[start : start + _ROWS_AT_ONCE]
            these = table.c[self._key].in_([row[self._key] for row in rows])
            with job.undo.changing(table, select(table).where(these)):
                self._connection.execute(upsert(self._connection, table), rows)
            vars(self).pop("_index", None)
        for other_id, key in self._variants.items():
            alone = self._remembered.get(f"{other_id}/", key) == key
            self._remembered[f"{other_id}/"] = key if alone else ""
        remember(self._connection, f"ids of {self.target.name}", self._remembered)
        self._start_sheet()
        return counts

    def _name_surprises(self, job: Job) -> None:
        """Things that get another name, and new places that may be old ones spelled anew."""
        table, label = self.target.name, self._label
        renamed = [
            f"{key} from {quoted(before[label])} to {quoted(self.rows[key][label])}"
            for key, before in self._before.items()
            if before and before[label] not in (key, self.rows[key][label])
        ]
        job.outcome.name(f"Renamed in {table}: {{}}.", renamed)
        added = [key for key, before in self._before.items() if before is None]
        older = self.rows.keys() - added if self._are_places and added else set()
        names = {self.rows[key][column] for key in older for column in (self._key, label)}
        for name in (self.rows[key][label] for key in added[:MOST_PROBLEMS]):
            if near := min((other for other in names if _is_near(name, other)), default=None):
                job.outcome.note(
                    f"{quoted(name)} is new in {table}. Is it the same as {quoted(near)}? If so, "
                    f"use --undo, and first import a {table} file that gives it as an alias."
                )

    def _start_sheet(self) -> None:
        # Each thing that the sheet names: its row as it was, and who the sheet says it is.
        self._before: dict[str, dict[str, Any] | None] = {}
        self._owners: dict[str, tuple[str, str | None]] = {}
        self._new: dict[str, str] = {}
        # The first name that it gives each code, and the thing with options that has each id.
        self._names: dict[str, str] = {}
        self._variants: dict[str, str] = {}

    def _name_for(self, code: str, variant: str) -> str:
        """For a row with options and no name, which its code or an earlier row then gives."""
        stored = (self._before.get(code) or self.rows.get(code) or {}).get(self._label) or code
        options = (rf"(?<!\w){re.escape(folded(each))}(?!\w)" for each in variant.split(" / "))
        if stored != code and all(re.search(each, folded(stored)) for each in options):
            return str(stored)
        return f"{self._names.get(code) or stored.partition(' - ')[0]} - {variant}"

    def _only_variant(self, other_id: str | None, label: str | None) -> str | None:
        """The thing that an earlier file listed under this id with options, if there is one."""
        key = self._remembered.get(f"{other_id}/") if other_id not in self._remembered else None
        if key == "" and not label:
            raise BadCell(f"is the id of several {self.target.name}. Give the options too")
        if key not in self.rows:
            return None
        return key if folded(self.rows[key][self._label]).startswith(folded(label or "")) else None

    @cached_property
    def _index(self) -> dict[str, dict[str, list[str]]]:
        """Keys by folded spelling and by the column that has it, from before this sheet."""
        index: dict[str, dict[str, list[str]]] = {}
        for key, row in self.rows.items():
            for column, text in self._spellings(row):
                index.setdefault(folded(text), {}).setdefault(column, []).append(key)
        return index

    def _spellings(self, row: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        for column in (self._key, self._label, *self.target.codes):
            if row[column]:
                yield column, row[column]
        if row[self._key].isdigit():
            yield "unpadded", row[self._key].lstrip("0")
        yield from ((_ALIASES, alias) for alias in (row.get(_ALIASES) or "").split("|") if alias)

    def _found(self, text: str | None, *columns: str) -> list[str]:
        by_column = self._index.get(folded(text or ""), {})
        return next((list(dict.fromkeys(by_column[c])) for c in columns if c in by_column), [])

    def _one(self, text: str | None, *columns: str) -> str | None:
        keys = self._found(text, *columns)
        if len(keys) > 1:
            raise BadCell(f"could be any of {', '.join(keys[:4])}. Give its {self._key}")
        return keys[0] if keys else None

    def _by_key(self, text: str) -> str | None:
        if text in self.rows:
            return text
        return self._new.get(folded(text)) or next(iter(self._found(text, self._key)), None)

    def _by_code(self, code: str, label: str | None, other_id: str | None) -> str:
        namesakes = self._found(label, self._label)
        shared = [f"{code} ({other_id})", *(k for k in namesakes if k.startswith(f"{code} ("))]
        if key := next((k for k in shared if k in self.rows), None) or self._by_key(code):
            return key
        # A spreadsheet drops the zeros from 00410.
        padded = self._found(code, "unpadded")
        if label and self._label != self._key:
            # A thing that was stored without a code has been given one.
            bare = [k for k in (other_id, f"#{other_id}", *namesakes) if k and k in self.rows]
            bare = [k for k in bare if self._is_placeholder(k, other_id) and self._is_free(k, code)]
            return next(iter(bare or [k for k in padded if k in namesakes]), code)
        key = self._one(code, self._label, _ALIASES, *self.target.codes)
        return key or (padded[0] if len(padded) == 1 else self._remembered.get(code, code))

    def _without_code(
        self, fields: Mapping[str, Any], label: str | None, other_id: str | None, has_codes: bool
    ) -> str:
        if other_id:
            key = self._remembered.get(other_id)
            # A bare number may only have counted another file's rows.
            if key in self.rows and (
                not (label and other_id.isdigit()) or key in self._found(label, self._label)
            ):
                return key
            # Beside a column of codes, a bare number could be one of them.
            if has_codes:
                return f"#{other_id}" if other_id.isdigit() else other_id
            return self._by_code(other_id, label, None)
        codes = [(column, fields[column]) for column in self.target.codes if column in fields]
        for column, code in codes:
            if key := self._one(code, self._key, column):
                return key
        if label and not codes:
            return self._by_key(label) or self._one(label, self._label, _ALIASES) or label
        if not codes:
            raise BadCell(f"has no {self._key} or {self._label}")
        return str(codes[0][1])

    def _own_key(self, key: str, code: str, name: str, other_id: str | None, job: Job) -> str:
        """A key for the second thing that a sheet lists under one code."""
        owner = (folded(name), other_id)
        if self._owners.setdefault(key, owner) == owner:
            return key
        own = code if code not in self.rows else f"{code} ({other_id or name})"
        job.outcome.note(
            f"{quoted(name)} shares the {self._key} {quoted(code)} with "
            f"{quoted(self.rows[key][self._label])}, so it is kept apart as {own}."
        )
        return own

    def _is_placeholder(self, key: str, other_id: str | None) -> bool:
        row = self._before.get(key) or self.rows.get(key)
        return row is not None and key in (row[self._label], other_id, f"#{other_id}")

    def _is_free(self, key: str, code: str) -> bool:
        return key not in self._before or code in (self.rows[key].get(_ALIASES) or "").split("|")

    def _add_alias(self, key: str, code: str, fields: dict[str, Any]) -> None:
        aliases = (fields.get(_ALIASES) or self.rows[key].get(_ALIASES) or "").split("|")
        fields[_ALIASES] = "|".join(filter(None, dict.fromkeys([*aliases, code])))

    def _tidied(self, given: Mapping[str, Any], job: Job) -> dict[str, Any]:
        fields = {name: value for name, value in given.items() if value is not None}
        for name in (self._key, ID, *self.target.codes):
            if _ROUNDED_BY_EXCEL.fullmatch(fields.get(name, "")):
                if name == self._key or self._key not in fields:
                    raise BadCell("has lost digits in a spreadsheet. Export it again, as text")
                job.outcome.warnings[
                    f"a {name} has lost digits in a spreadsheet and is left out"
                ] += 1
                del fields[name]
            elif amount := _AS_AN_AMOUNT.fullmatch(fields.get(name, "")):
                fields[name] = re.sub(r"\D", "", amount[1] or amount[2])
        return fields

    def _store(self, key: str, fields: Mapping[str, Any], replace: bool) -> None:
        self._index  # noqa: B018 - built before the first change, to hold only older things
        row, table = self.rows.get(key), self.target.table
        if row is None:
            for group in self.target.required[1:]:
                if not any(name in fields for name in group):
                    raise BadCell(f"is not in {self.target.name}, and a new one needs {group[0]}")
            self._before[key], self._new[folded(key)] = None, key
            row = self.rows[key] = dict.fromkeys(table.c.keys()) | {
                self._key: key,
                self._label: key,
            }
        elif key not in self._before:
            self._before[key] = dict(row)
        before = self._before[key] or {}
        for name, value in fields.items():
            if name not in row or name == self._key:
                continue
            blank = row[name] is None or (name == self._label and row[name] == key)
            # Within one sheet, the first value holds.
            if blank or name == _ALIASES or (replace and row[name] == before.get(name)):
                row[name] = value


def _is_near(name: str, other: str) -> bool:
    """A slip, or a word more or less. Store 1 and Store 2 are not near, nor are Shop A and B."""
    marks = [re.findall(r"\d+|\b[a-z]\b", folded(each)) for each in (name, other)]
    short, long = sorted(map(squeezed, (name, other)), key=len)
    within = len(short.encode()) > 3 and (long.startswith(short) or long.endswith(short))
    shared = sum(block.size for block in SequenceMatcher(a=short, b=long).get_matching_blocks())
    return marks[0] == marks[1] and (within or shared >= max(len(long) - 1, 3))
