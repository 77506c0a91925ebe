"""Guesses what each table and column is for, from its name, its keys and its sample."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, Literal

import sqlalchemy as sql

from assistant.engine.drafting.reflection import SAMPLE_ROWS, Sampled
from assistant.engine.drafting.words import ends, has, only, phrase_of, singular, without

# A group is text that repeats, such as a city. A flag is a yes or a no. A level is a number that
# does not add up, such as a price.
Use = Literal["key", "link", "label", "code", "group", "text", "flag", "date", "sum", "level"]
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:.*)?")
_YES_NO = ((1, 0), ("Y", "N"), ("y", "n"), ("yes", "no"), ("Yes", "No"), ("是", "否"), ("t", "f"))
_YES_NO += (("true", "false"), ("True", "False"), ("TRUE", "FALSE"), ("YES", "NO"))  # type: ignore[assignment]
_UNIX_TIMES = range(10**9 // 2, 3 * 10**9)
_MOST_GROUPS, _LONGEST_NAME, _FEW_ROWS, _MANY_THINGS = 200, 40, 30, 400


@dataclass(eq=False)
class Column:
    source: str
    phrase: str
    # The name of its type in the draft.
    type: str
    values: list[Any]
    use: Use = "text"
    # For a link: the table and the column that it refers to, and whether it is one of several.
    to: "tuple[Table, Column] | None" = None
    role: bool = False
    # For a flag: the value that means yes.
    yes: object = None

    @property
    def is_distinct(self) -> bool:
        return len(set(self.values)) == len(self.values)


@dataclass(eq=False)
class Table:
    source: Sampled
    phrase: str
    columns: list[Column]
    key: list[Column] = field(default_factory=list)
    # The column that a period applies to.
    date: Column | None = None
    # How many links point to it.
    referred: int = 0

    def having(self, *uses: Use) -> list[Column]:
        return [each for each in self.columns if each.use in uses]

    @property
    def is_named(self) -> bool:
        """Whether its rows are things with names, as customers are, or else events."""
        return len(self.key) == 1 and bool(self.having("label"))

    @property
    def is_dimension(self) -> bool:
        numbered = len(self.key) == 1 and bool(self.referred or self.having("code"))
        return self.is_named or (numbered and not self.source.large)

    def own(self, column: Column) -> str:
        """A column's words without the table's: "name" for customer_name."""
        rest = column.phrase
        for word in (self.phrase, *self.phrase.split()):
            rest = re.sub(rf"^{re.escape(word)}(s?\b|(?=[^\x00-\x7f])) ?", "", rest)
        return rest or column.phrase


def guess(sources: list[Sampled], left_out: dict[str, str]) -> list[Table]:
    """The tables that can be asked about, with the one that most others point to first."""
    phrases = [phrase_of(each.name).partition(" ") for each in sources]
    # A framework puts its application's name in front of each table's.
    prefixed = len(phrases) > 2 and all(
        rest and first == phrases[0][0] for first, _, rest in phrases
    )
    tables = [
        _keyed(source, words[2] if prefixed else "".join(words), left_out)
        for source, words in zip(sources, phrases, strict=True)
    ]
    by_source = {each.source.name.lower(): each for each in tables}
    by_phrase = {each.phrase: each for each in tables}
    for table in tables:
        _link(table, by_source, by_phrase, left_out)
    for table in tables:
        for column in table.having("text"):
            column.use = _use(column, table)
        _label(table)
        for column in table.having("sum") if table.is_named else ():
            column.use = (
                "level"
                if has(column.phrase, "trait") and not has(column.phrase, "recurring")
                else "sum"
            )
        table.date = _main_date(table)
    return sorted(tables, key=lambda each: (not each.is_named, -each.referred, -each.source.rows))


def _keyed(source: Sampled, phrase: str, left_out: dict[str, str]) -> Table:
    columns = []
    for name in source.types:
        if kind := _type(source.types[name], source.values[name]):
            columns.append(Column(name, phrase_of(name), kind, source.values[name]))
        else:
            left_out[f"{source.name}.{name}"] = "holds values of several types"
    table = Table(source, singular(without(phrase, "suffix") or "row"), columns)
    table.key = [each for each in columns if each.source in source.key]
    if len(table.key) < len(source.key):
        table.key = []
    if not table.key:
        ids = (each for each in columns if only(table.own(each), "id"))
        whole = (each for each in ids if len(each.values) == source.rows)
        table.key = [each for each in whole if _is_unique(each, table)][:1]
    if len(table.key) == 1 and table.key[0].type not in ("Date", "DateTime"):
        table.key[0].use = "key"
    return table


def _type(declared: object, values: list[Any]) -> str | None:
    """By the values where there are any, since SQLite holds them whatever a column is called."""
    kinds = set(map(type, values))
    if isinstance(declared, sql.Enum | sql.Uuid):
        return "AnyText"
    if kinds == {str}:
        return "String"
    if kinds & {str, bytes}:
        return None
    if isinstance(declared, sql.Boolean) and kinds != {int}:
        return "Boolean"
    if isinstance(declared, sql.Date | sql.DateTime) and kinds.isdisjoint((int, float)):
        return "Date" if isinstance(declared, sql.Date) else "DateTime"
    if Decimal in kinds:
        return "Numeric"
    if float in kinds or isinstance(declared, sql.Numeric | sql.Float):
        return "Float"
    if isinstance(declared, sql.BigInteger):
        return "BigInteger"
    return "Integer" if kinds or isinstance(declared, sql.Integer) else "String"


def _is_unique(column: Column, table: Table) -> bool:
    """Declared so, or seen to be in a sample that is the whole table."""
    source = table.source
    declared = source.key == [column.source] or column.source in source.unique
    return declared or (source.rows < SAMPLE_ROWS and column.is_distinct)


def _link(
    table: Table, by_source: dict[str, Table], by_phrase: dict[str, Table], left_out: dict[str, str]
) -> None:
    """A link only ever points to a unique column, so a join never repeats a row."""
    for column in table.columns:
        name, target = table.source.foreign.get(column.source, ("", ""))
        parent = by_source.get(name.lower())
        if not name and column.use != "key" and ends(column.phrase, "id"):
            words = without(column.phrase, "id").split()
            tails = (" ".join(words[at:]) for at in range(len(words)))
            parent = next((by_phrase[each] for each in tails if each in by_phrase), None)
            parent = None if parent is table and len(words) == len(table.phrase.split()) else parent
        if parent is None:
            continue
        named = [each for each in parent.columns if each.source.lower() == target.lower()]
        keys = named or parent.key
        alike = len(keys) == 1 and (name or keys[0].type[-4:] == column.type[-4:])
        if alike and _is_unique(keys[0], parent):
            column.use, column.to = "link", (parent, keys[0])
            parent.referred += 1
        else:
            why = f"a link to {parent.source.name}, which has no unique key that fits"
            left_out[f"{table.source.name}.{column.source}"] = why
    links = [(each, each.to[0]) for each in table.having("link") if each.to]
    counts = Counter(parent for _, parent in links)
    for column, parent in links:
        plain = without(column.phrase, "id") == parent.phrase
        column.role = parent is table or (counts[parent] > 1 and not plain)


def _use(column: Column, table: Table) -> Use:
    phrase, values, distinct = column.phrase, column.values, set(column.values)
    if column.type in ("Date", "DateTime") or (values and all(map(_is_date, values))):
        return "date"
    counts = ends(phrase, "adds") or ends(phrase, "level") or singular(phrase) != phrase
    for yes, no in _YES_NO:
        seen = distinct == {yes, no} and not counts and column.type != "Float"
        if column.type == "Boolean" or seen or (distinct <= {yes, no} and has(phrase, "flag")):
            column.yes = yes
            return "flag"
    if column.type in ("String", "AnyText"):
        return _use_of_text(column, table)
    if ends(phrase, "time") and values and all(int(each) in _UNIX_TIMES for each in values):
        return "date"
    if ends(phrase, "id") or has(phrase, "contact"):
        return "text"
    if has(phrase, "level") and not (has(phrase, "total") or ends(phrase, "amount")):
        return "level"
    # An unknown number is only averaged, since a sum of the wrong thing looks just like a figure.
    adds = has(phrase, "adds") or has(phrase, "money") or has(phrase, "unit")
    return "sum" if adds or any(singular(word) != word for word in phrase.split()) else "level"


def _use_of_text(column: Column, table: Table) -> Use:
    own, values, distinct = table.own(column), column.values, set(column.values)
    if not values or has(own, "contact") or has(own, "prose"):
        return "text"
    if column.is_distinct and only(own, "id") and len(table.key) == 1:
        return "code"
    short = sum(len(str(each)) for each in distinct) <= _LONGEST_NAME * len(distinct)
    if not short or has(own, "person") or only(own, "name") or only(own, "id"):
        return "text"
    repeats = len(distinct) <= min(_MOST_GROUPS, len(values) / 2)
    if repeats or ends(own, "group"):
        return "group"
    if column.is_distinct and ends(own, "id") and len(table.key) == 1:
        return "code"
    return "group" if len(values) <= _FEW_ROWS and not column.is_distinct else "text"


def _is_date(value: object) -> bool:
    return isinstance(value, date) or (isinstance(value, str) and bool(_DATE.fullmatch(value)))


def _label(table: Table) -> None:
    """A name; or a first and a last name; or else a code, for things that others point to."""
    if len(table.key) != 1 or table.key[0].use == "link":
        return
    # Many dated rows are events, whatever the date is called.
    key, many = table.key[0], table.source.rows > _MANY_THINGS or ends(table.phrase, "event")
    dated = any(many or not has(each.phrase, "life") for each in table.having("date"))
    texts = [each for each in table.having("text", "group", "code") if each.type == "String"]
    varied = [each for each in texts if 2 * len(set(each.values)) >= len(each.values)]
    lasting = table.referred or not (dated or table.having("link"))
    choices = [
        [each for each in varied if only(table.own(each), "name") or each.phrase == table.phrase][
            :1
        ],
        [each for part in ("first", "last") for each in texts if ends(each.phrase, part)][:2],
    ]
    if lasting and not (dated and table.having("link")):
        choices += [
            [each for each in varied if ends(each.phrase, "name") or ends(each.phrase, "title")][
                :1
            ],
            table.having("code")[:1],
            [key] * (key.type == "String"),
            [each for each in texts if each.is_distinct and not has(each.phrase, "contact")][:1],
        ]
    elif table.referred or not dated:
        choices += [[each for each in varied if only(table.own(each), "title")][:1]]
    for column in next(filter(None, choices), []):
        column.use = "label"
    if key.use == "key" and key.type == "String" and not table.is_named:
        key.use = "code"


def _main_date(table: Table) -> Column | None:
    """A thing such as a customer has no date, though the day it joined is on record."""
    dates = [each for each in table.having("date") if not has(each.phrase, "never_main")]
    if table.is_named:
        dates = [each for each in dates if not has(each.phrase, "life")]
        dates = [each for each in dates if not has(each.phrase, "later")]

    def place(column: Column) -> tuple[bool, bool, bool]:
        full = len(column.values) >= 0.95 * table.source.rows
        return not full, has(column.phrase, "later"), has(column.phrase, "stamp")

    return min(dates, key=place, default=None)
