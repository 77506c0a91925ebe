"""Reads header synonyms, layouts and word lists from their TOML files."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pydantic import BaseModel, ConfigDict, ValidationError

from assistant.engine.core.errors import DeclarationError
from assistant.engine.core.shipped import shipped
from assistant.engine.core.wording import read_toml
from assistant.engine.importing.cells import folded, squeezed
from assistant.engine.importing.declarations import Imports, Target

Synonyms = dict[str, list[str]]
_BRACKETED = re.compile(r"(.+?)\s*[(\[/]([^()\[\]]*)[)\]]?")


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Skip(_Data):
    reason: str
    # Field or header, to a pattern that its whole cell matches. All must hold.
    when: dict[str, str]


class Inherit(_Data):
    """A row's blank `fields` come from the earlier row whose `ids` hold its `parent`."""

    fields: list[str]
    parent: str
    ids: list[str]


class Layout(_Data):
    """How one kind of file is read. docs/importing.md explains each key."""

    name: str = ""
    tables: list[str] = []
    signature: list[str] = []
    headers: Synonyms = {}
    resembles: dict[str, str] = {}
    loose: Synonyms = {}
    ignore: list[str] = []
    spread: Synonyms = {}
    rest: str | None = None
    strip: dict[str, str] = {}
    skip: list[Skip] = []
    inherit: Inherit | None = None
    wholes: list[str] = []
    movements: list[str] = []
    attributes: list[str] = []
    keeps: dict[str, str] = {}
    # These tell a table's plain file from that of another table.
    titles: list[str] = []
    signs: list[str] = []
    unless: list[str] = []
    assumed: bool = False

    def over(self, base: "Layout") -> "Layout":
        """Its own firm headers for a field take the place of all that the base has for it."""
        own = self.headers.keys()
        changes = {name: getattr(self, name) for name in self.model_fields_set}
        for name in ("headers", "resembles", "loose"):
            kept = {key: words for key, words in getattr(base, name).items() if key not in own}
            changes[name] = kept | getattr(self, name)
        changes |= {"ignore": base.ignore + self.ignore, "skip": base.skip + self.skip}
        return base.model_copy(update=changes | {"strip": base.strip | self.strip})

    def words(self) -> Iterator[str]:
        for words in (*self.headers.values(), *self.loose.values(), self.signature, self.signs):
            yield from words


class Words(_Data):
    """What cells say in any domain. data/common/imports/words.toml explains each list."""

    no_text: frozenset[str]
    no_value: frozenset[str]
    totals: list[str]
    summed: list[str]
    row_count: str
    currencies: list[str]
    counts: list[str]
    measures: list[str]
    remarks: list[str]
    months: list[list[str]]
    weekdays: list[str]
    yes: frozenset[str]
    no: frozenset[str]
    vague: frozenset[str]
    id_endings: tuple[str, ...]
    as_of: list[str]
    dictionary: str
    column_lists: frozenset[str]


class _DomainFile(_Data):
    shared: Layout = Layout()
    plain: dict[str, Layout] = {}
    layout: list[Layout] = []
    # Patterns for the domain's own rules.
    patterns: dict[str, str] = {}


@dataclass(frozen=True, eq=False)
class ImportVocabulary:
    words: Words
    # The plain layout of each table, and those of particular systems.
    plain: dict[str, Layout]
    layouts: list[Layout]
    patterns: dict[str, re.Pattern[str]]

    def header(self, cell: str) -> str:
        """A header as synonyms are compared with it: squeezed, and without a unit."""
        parts = _BRACKETED.fullmatch(folded(cell))
        return squeezed(parts[1] if parts and parts[2].strip() in self._units else cell)

    def field_part(self, cell: str) -> str:
        """Of a header written as object.field, such as 商品.品名, the field. Else ""."""
        owner, _, own = cell.rpartition(".")
        is_owner = squeezed(owner) in self._known or not owner.isascii()
        key = self.header(own) if is_owner and not self._is_known(self.header(cell)) else ""
        # Customer.Name is no product's name, and Min.Qty no quantity.
        unsure = key in self.words.vague or (owner.isascii() and key in self.words.summed)
        return "" if unsure else key

    def count_known(self, cells: Iterable[str]) -> int:
        return sum(map(self._is_known, {self.field_part(c) or self.header(c) for c in cells}))

    def _is_known(self, key: str) -> bool:
        return key in self._known or bool(self._resembling.fullmatch(key))

    @cached_property
    def _resembling(self) -> re.Pattern[str]:
        patterns = {text for layout in self.plain.values() for text in layout.resembles.values()}
        return re.compile("|".join(patterns) or "(?!)")

    @cached_property
    def _units(self) -> set[str]:
        words = self.words
        return {*words.currencies, *words.counts, *words.measures, *words.remarks}

    @cached_property
    def _known(self) -> set[str]:
        layouts = (*self.plain.values(), *self.layouts)
        return {squeezed(word) for layout in layouts for word in layout.words()}


@lru_cache(maxsize=4)
def load_vocabulary(imports: Imports) -> ImportVocabulary:
    words = Words.model_validate(read_toml(shipped("data") / "common/imports/words.toml"))
    files = []
    for path in sorted(imports.layouts.glob("*.toml")) if imports.layouts else ():
        try:
            files.append(_DomainFile.model_validate(read_toml(path)))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise DeclarationError(f"{path}: {where}: {first['msg']}.") from None
    shared = Layout()
    for file in files:
        shared = file.shared.over(shared)
    declared = {name: layout for file in files for name, layout in file.plain.items()}
    layouts = [layout for file in files for layout in file.layout]
    for name, layout in declared.items():
        _check(layout, [name], imports)
    for layout in layouts:
        _check(layout, layout.tables, imports)
    plain = {
        each.name: _with_own_names(declared.get(each.name, Layout()).over(shared), each)
        for each in imports.targets
    }
    patterns = {name: re.compile(text) for file in files for name, text in file.patterns.items()}
    return ImportVocabulary(words, plain, layouts, patterns)


def _with_own_names(layout: Layout, target: Target) -> Layout:
    """A column's own name is always a header for it, and a table's name a title."""
    headers = dict(layout.headers)
    loose = {squeezed(word) for words in layout.loose.values() for word in words}
    linked = [name for link in target.links if link.prefix is None for name in link.fields]
    for name in (*target.columns, *linked):
        if squeezed(name) not in loose:
            headers[name] = [name, *headers.get(name, [])]
    return layout.model_copy(update={"headers": headers, "titles": [target.name, *layout.titles]})


def _check(layout: Layout, tables: list[str], imports: Imports) -> None:
    for name in set(tables) - imports.target.keys():
        raise DeclarationError(f"An import layout names the table {name}, which is not declared.")
    fields = {field for name in tables for field in imports.target[name].fields}
    for name in {*layout.headers, *layout.resembles, *layout.loose, *layout.spread} - fields:
        raise DeclarationError(f"An import layout names {name}, which is no field of {tables[0]}.")
