"""The lists from which a user says how each file is to be read, and what was picked from them."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from assistant.engine.core.wording import capitalised
from assistant.engine.importing.declarations import ID, VARIANT, Target
from assistant.engine.importing.options import ATTRIBUTE, Choices, ImportOptions
from assistant.engine.importing.readers import is_date
from ui.import_wording import ImportWording

# By a file's or sheet's name, then by key: "table", "dates", "decimals", "column:<header>",
# "value:<field>" or "replace". Under ALL are the ticks "skip", "complete" and "add".
Answers = Mapping[str, Mapping[str, str]]
ALL = ""
# As a column's field. An empty value means that nothing is picked.
LEFT_OUT = "-"
_DATE_ORDERS = ("day", "month", "year")
_DECIMAL_MARKS = {".": "1,234.5", ",": "1.234,5"}


@dataclass(frozen=True)
class Pick:
    key: str
    label: str
    # Value and text. With none, it is a date to fill in.
    options: Mapping[str, str]
    chosen: str = ""


def answered(answers: Answers, sheet: str, key: str, value: str) -> Answers:
    """With one more pick, and without those that it overrules."""
    own = dict(answers.get(sheet, {}))
    kind, _, name = key.partition(":")
    if kind == "field":
        kind, key, value = "column", f"column:{value}", name
    if kind == "table":
        own = {k: v for k, v in own.items() if ":" not in k}
    elif kind == "column" and value not in (LEFT_OUT, ATTRIBUTE, VARIANT):
        own = {k: v for k, v in own.items() if v != value and k != f"value:{value}"}
    return {**answers, sheet: {k: v for k, v in (own | {key: value}).items() if v}}


def import_options(answers: Answers, dry_run: bool) -> ImportOptions:
    def among(value: str | None, valid: Container[str | None]) -> Any:
        return value if value in valid else None

    def of_sheet(own: Mapping[str, str]) -> ImportOptions:
        columns, values = (
            {key.removeprefix(kind): v for key, v in own.items() if key.startswith(kind)}
            for kind in ("column:", "value:")
        )
        choices = Choices(
            own.get("table"),
            {header: "" if name == LEFT_OUT else name for header, name in columns.items()},
            among(own.get("dates"), _DATE_ORDERS),
            among(own.get("decimals"), _DECIMAL_MARKS),
        )
        return ImportOptions(choices, values)

    ticked = answers.get(ALL, {})
    return ImportOptions(
        skip_bad_rows="skip" in ticked,
        complete="complete" in ticked,
        add="add" in ticked,
        dry_run=dry_run,
        per_sheet={sheet: of_sheet(own) for sheet, own in answers.items()},
    )


@dataclass(frozen=True)
class Lists:
    """For one sheet."""

    wording: ImportWording
    # None while it is not known which table the sheet is.
    target: Target | None
    # Each header, with the field that it was read as, if the sheet could be read.
    columns: Mapping[str, str]
    answers: Mapping[str, str]
    # The stored things that all its rows could be for: key and name.
    places: Mapping[str, str]

    def all(self) -> list[Pick]:
        keys = ["table", "dates", "decimals"]
        if target := self.target:
            read = {name.partition("@")[0] for name in self.columns.values()}
            spread = any("@" in name for name in self.columns.values())
            needed = [target.as_of, *(group[0] for group in target.required)]
            days = [n for n in needed if n and n not in read and is_date(target.fields[n])]
            places = [
                link.column
                for link in target.links
                if link.default and read.isdisjoint(link.identity) and not spread
            ]
            keys += [f"value:{name}" for name in (*places, *days)]
            keys += [f"column:{header}" for header in self.columns]
        return [self.pick(key) for key in keys]

    def question(self, key: str, offers: Sequence[str]) -> Pick:
        """`offers` are the fields that a column is in doubt between."""
        pick, of_column = self.pick(key), key.startswith("column:")
        options = self._fields(filter(None, offers)) if of_column else pick.options
        listed = {value: text for value, text in options.items() if value}
        return replace(pick, options={"": self._say("open"), **listed}, chosen="")

    def pick(self, key: str) -> Pick:
        visit, imports = self.wording.visit, self.wording.imports
        kind, _, name = key.partition(":")
        chosen, options = self.answers.get(key, ""), dict[str, str]()
        if kind == "table":
            options = {each: visit.table_name(each) for each in (imports.target if imports else ())}
            chosen = self.target.name if self.target else ""
        elif kind == "dates":
            options = {order: self._say(order) for order in _DATE_ORDERS}
        elif kind == "decimals":
            options = _DECIMAL_MARKS
        elif kind == "field":
            options = {header: header for header in self.columns}
        elif kind == "column":
            chosen = chosen or self.columns.get(name, "")
            options = self._fields(self._possible(name, chosen))
        elif self.target and is_date(self.target.fields[name]):
            return Pick(key, self._say("day_of"), {}, chosen)
        else:
            kind, options = "place", {"@sheet": self._say("named"), **self.places}
        label = self._say(kind, field=self.wording.field(name), header=name)
        return Pick(key, label, {"": self._say("automatic"), **options}, chosen)

    def _possible(self, header: str, chosen: str) -> list[str]:
        if not (target := self.target):
            return []
        spare = {*target.spare, *(name for link in target.links for name in link.to.spare)}
        obscure = {f"{link.column}_{part}" for link in target.links for part in (ID, VARIANT)}
        names = [name for name in target.fields if name not in spare | obscure]
        if target.adds and any(link.default for link in target.links):
            names.append(f"{target.adds[0]}@{header}")
        names += [ATTRIBUTE] if spare.intersection(target.fields) else []
        return [*names, chosen] if chosen not in ("", LEFT_OUT) else names

    def _fields(self, names: Iterable[str]) -> dict[str, str]:
        def called(name: str) -> str:
            return self._say(name) if name == ATTRIBUTE else capitalised(self.wording.field(name))

        return {LEFT_OUT: self._say("left_out"), **{name: called(name) for name in names}}

    def _say(self, name: str, **values: object) -> str:
        return self.wording.visit.say(f"choose.{name}", **values)
