"""Works out a domain's declarations from the guesses, each with its Python and its words."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import ColumnCollection

from assistant.engine.core.wording import plural
from assistant.engine.domain.checks import RESERVED_NAMES
from assistant.engine.drafting.guesses import Column, Table
from assistant.engine.drafting.words import (
    Names,
    ends,
    has,
    joined,
    only,
    opposite,
    verbs,
    without,
)

Kind = Literal["table", "role", "group", "count", "mean", "measure", "field", "condition"]
# A table's variable must hide none of these. Its fact has the same name in capitals.
_IMPORTED = ("cast", "day_of", "func", "list", "literal", "metadata", "select", "scope")
_LISTS = ("dimensions", "measures", "conditions", "records")


@dataclass(eq=False)
class Part:
    """Something that users can name."""

    kind: Kind
    name: str
    label: str
    table: Table
    column: Column | None = None


@dataclass
class Reach:
    """A fact: the joins that it needs, and its column for each dimension."""

    joins: list[str] = field(default_factory=list)
    dimensions: dict[str, str] = field(default_factory=dict)
    date: str | None = None


def quoted(value: object) -> str:
    """As a literal of both Python and TOML."""
    return json.dumps(value, ensure_ascii=False)


class Declarations:
    """Each list holds calls: a class of the kit, and then its arguments as Python."""

    def __init__(self, tables: list[Table]) -> None:
        self.tables, self.parts = tables, list[Part]()
        self.dimensions, self.measures, self.conditions, self.records = (
            list[list[str]]() for _ in range(4)
        )
        self.subqueries: list[str] = []
        self._names, self._variables = Names(RESERVED_NAMES), Names(_IMPORTED + _LISTS)
        self.variable = {each: self._variables.new(each.phrase, many=True) for each in tables}
        self.attribute: dict[Column, str] = {}
        for table in tables:
            names = Names(dir(ColumnCollection))
            for each in table.columns:
                plain = re.fullmatch("[a-z][a-z0-9_]*", each.source)
                self.attribute[each] = names.new(each.source if plain else each.phrase)
        self.name = {each: self._part("table", each, None, each.phrase).name for each in tables}
        self._shared = Counter(table.own(each) for table in tables for each in table.columns)
        self._dimension: dict[Column, str] = {}
        for table in tables:
            self._add_dimensions(table)
        self.facts = {each: self._reach(each) for each in tables}
        # A bare name asks for the first measure, so the events come first.
        for table in sorted(tables, key=lambda each: (each.is_named, -each.source.rows)):
            self._add_figures(table)
        if tables and not self.measures:
            self._add_count(tables[0])

    def sql(self, table: Table, column: Column) -> str:
        plain = f"{self.variable[table]}.c.{self.attribute[column]}"
        return f"day_of({plain})" if column.use == "date" and column.type != "Date" else plain

    def fact(self, table: Table) -> str:
        return self.variable[table].upper()

    def is_shared(self, part: Part) -> bool:
        """Whether another table has a column of the same name."""
        return part.column is not None and self._shared[part.table.own(part.column)] > 1

    def _part(self, kind: Kind, table: Table, column: Column | None, label: str) -> Part:
        """A name that several tables have, or that says too little, gets its table's in front."""
        full = label if label.startswith(table.phrase) else joined(table.phrase, label)
        if column and (self._shared[label] > 1 or only(label, "vague")) and kind != "condition":
            label = full
        name = self._names.new(label, f"{table.phrase} {'record' if kind == 'table' else label}")
        self.parts.append(part := Part(kind, name, label, table, column))
        return part

    def _add_dimensions(self, table: Table) -> None:
        name = self.name[table]
        if table.is_dimension:
            self.dimensions.append(self._thing(name, table, self.variable[table]))
        for column in table.having("group"):
            own = self._part("group", table, column, table.own(column)).name
            self._dimension[column] = own
            via = [f'via="{name}"'] * table.is_dimension
            value = self.sql(table, column)
            done = any(
                each[0] == "已" and each[2:] for each in set(column.values)
            )  # 已取消 is 取消 too.
            also = [f'aliases=func.replace({value}, "已", "")'] * (done and column.type == "String")
            self.dimensions.append(["Dimension", quoted(own), value, *also, *via])
        for column in table.having("link"):
            assert column.to
            parent, key = column.to
            if not (parent.is_dimension and [key] == parent.key):
                continue
            self._dimension[column], rows = self.name[parent], self.variable[parent]
            if column.role:
                role = self._part("role", table, column, without(column.phrase, "id") or "parent")
                self._dimension[column] = role.name
                if parent is table:  # Only some employees are managers.
                    among = f"{self.sql(table, key)}.in_(select({self.sql(table, column)}))"
                    own, rows = rows, self._variables.new(role.name, many=True)
                    self.subqueries.append(f"{rows} = select({own}).where({among}).subquery()")
                self.dimensions.append(self._thing(role.name, parent, rows))

    def _thing(self, name: str, table: Table, rows: str) -> list[str]:
        key, labels, codes = (
            [f"{rows}.c.{self.attribute[each]}" for each in columns]
            for columns in (table.key, _in_order(table.having("label")), table.having("code"))
        )
        label = labels or codes[:1]
        if labels[1:]:
            whole = all(len(each.values) == table.source.rows for each in table.having("label"))
            label = labels if whole else [f'func.coalesce({each}, "")' for each in labels]
            label = [' + " " + '.join(label)]
        others = [each for each in codes if each not in key]
        return [
            *("Dimension", quoted(name), *key, *label * (label != key)),
            *[f"codes=({', '.join(others)},)"] * bool(others),
            *["exact=True"] * (not table.is_named),
        ]

    def _reach(self, table: Table) -> Reach:
        """Follows links outwards. A table that two equally short ways lead to is not reached."""
        reach, seen = Reach(), {table}
        reach.date = self.sql(table, table.date) if table.date else None
        if table.is_dimension:
            reach.dimensions[self.name[table]] = self.sql(table, table.key[0])
        level: list[tuple[Table, list[str]]] = [(table, [])]
        while level:
            ways = Counter(e.to[0] for t, _ in level for e in t.columns if e.to and not e.role)
            onward = []
            for owner, joins in level:
                found = {} if owner.is_dimension else dict.fromkeys(owner.having("group"))
                for link in owner.having("link"):
                    assert link.to
                    parent, key = link.to
                    if link.role or (parent not in seen and ways[parent] == 1):
                        found[link] = None
                    if link in found and not link.role:
                        on = f"{self.sql(owner, link)} == {self.sql(parent, key)}"
                        onward.append((parent, [*joins, f"{self.variable[parent]}, {on}"]))
                        if parent.is_dimension and [key] != parent.key:
                            reach.dimensions[self.name[parent]] = self.sql(parent, parent.key[0])
                            reach.joins += onward[-1][1]
                own = {
                    self._dimension[e]: self.sql(owner, e) for e in found if e in self._dimension
                }
                # A line of an order has the order's date.
                dates = owner.date and not (reach.date or table.is_named)
                reach.date = self.sql(owner, owner.date) if owner.date and dates else reach.date
                reach.dimensions |= own
                reach.joins += joins if own or dates else []
            seen |= {each.to[0] for owner, _ in level for each in owner.columns if each.to}
            level = onward
        reach.joins = list(dict.fromkeys(reach.joins))
        return reach

    def _add_figures(self, table: Table) -> None:
        name, fields = self.name[table], []
        if table.source.large:
            self._add_count(table)
        for column in table.columns:
            fields += self._fields(table, column)
            self.conditions += self._conditions(table, column)
        self._add_product(table)
        key, *dimension = self._identity(table)
        fields = fields or [[quoted(self._names.new(f"{name} key")), key]]
        lines = (
            f"    Field({', '.join(each)}),\n"
            for each in [[quoted(name), key, *dimension], *fields]
        )
        about, newest = (
            f"The {plural(table.phrase)}",
            ["newest_first=True"] * bool(self.facts[table].date),
        )
        self.records.append(
            [
                "Record",
                quoted(name),
                quoted(about),
                self.fact(table),
                f"(\n{''.join(lines)})",
                *newest,
            ]
        )

    def _add_measure(self, part: Part, about: str, *arguments: str) -> None:
        fact = self.fact(part.table)
        self.measures.append(["Measure", quoted(part.name), quoted(about), fact, *arguments])

    def _add_count(self, table: Table) -> None:
        rows = plural(table.phrase)
        self.parts.append(
            part := Part("count", self._names.new(f"{self.name[table]} count"), rows, table)
        )
        self._add_measure(part, f"How many {rows}", "literal(1)")

    def _fields(self, table: Table, column: Column) -> list[list[str]]:
        """The arguments of a column's field, if it has one."""
        value = self.sql(table, column)
        value = f"cast({value}, String)" if column.type == "AnyText" else value
        if [column] == table.key and column.use != "date":
            return []
        if name := self._dimension.get(column):
            return [[quoted(name), value, f'dimension="{name}"']]
        if column.use in ("sum", "level"):
            return [self._add_number(table, column)]
        if column.use == "date":
            return [
                [quoted(self._part("field", table, column, column.phrase).name), value, '"date"']
            ]
        if column.use in ("text", "code"):
            return [[quoted(self._part("field", table, column, table.own(column)).name), value]]
        return []

    def _identity(self, table: Table) -> list[str]:
        keys = [self.sql(table, each) for each in table.key]
        if len(keys) == 1 and table.key[0].use != "date":
            key = f"cast({keys[0]}, String)" if table.key[0].type == "AnyText" else keys[0]
            return [key, *[f'dimension="{self.name[table]}"'] * table.is_dimension]
        keys = [f"{self.variable[table]}.c.{self.attribute[each]}" for each in table.key]
        parts = (f"cast({each}, String)" for each in keys)
        return [' + "/" + '.join(parts) or f"{self.variable[table]}.c.row_number"]

    def _add_number(self, table: Table, column: Column) -> list[str]:
        """A field, and a measure of the same name where the column can be put together."""
        phrase, value, adds = column.phrase, self.sql(table, column), column.use == "sum"
        label = without(table.own(column), "cents") or phrase
        value += " / 100.0" * has(phrase, "cents")
        of_events = self.facts[table].date or not table.is_named
        measured = adds or (of_events and not has(phrase, "place"))
        part = self._part("measure" if measured else "field", table, column, label)
        money = has(phrase, "money") and not has(phrase, "not_money")
        # The engine never adds up a field that is money or a ratio.
        kind = quoted("money" if money else "number" if adds else "ratio")
        unit = [f'unit="{each}"' for each in ("day", "week", "month", "year") if ends(phrase, each)]
        options = [*unit, *["higher_is_worse=True"] * has(phrase, "worse")]
        mean = f"Mean of {part.label}", value, '"money"' if money else '"ratio"', '"mean"', *options
        if adds:
            self._add_measure(part, f"Sum of {part.label}", value, *[kind] * money, *options)
        elif measured:
            self._add_measure(part, *mean)
        if adds and table.source.large:
            name = self._names.new(f"mean {part.name}")
            self.parts.append(
                twin := Part(
                    "mean", name, joined("mean" if phrase.isascii() else "平均", part.label), table
                )
            )
            self._add_measure(twin, *mean)
        return [quoted(part.name), value, kind, *unit]

    def _add_product(self, table: Table) -> None:
        """Quantity times price, where no column holds the amount and none could change it."""
        numbers = table.having("sum", "level")
        counts = [each for each in numbers if has(each.phrase, "quantity") and each.use == "sum"]
        money = [each for each in numbers if has(each.phrase, "money")]
        changed = any(has(each.phrase, "adjustment") for each in numbers)
        if (
            len(counts) == len(money) == 1
            and money[0].use == "level"
            and not (changed or table.is_named)
        ):
            about = f"Sum of {counts[0].phrase} times {money[0].phrase}"
            part = self._part("measure", table, None, "value" if about.isascii() else "金额")
            value = f"{self.sql(table, counts[0])} * {self.sql(table, money[0])}"
            self._add_measure(part, about, value, '"money"')

    def _conditions(self, table: Table, column: Column) -> Iterator[list[str]]:
        """A flag; or a further date, so that "closed last month" reads the day of closing."""
        value, event = self.sql(table, column), without(table.own(column), "time")
        if column.use == "flag":
            label = without(table.own(column), "flag") or column.phrase
            label = f"with {label}" if column.phrase.startswith("has ") else label
            yes = value if column.type == "Boolean" else f"{value} == {quoted(column.yes)}"
            no = f"~{value}" if column.type == "Boolean" else f"{value} != {quoted(column.yes)}"
            tests = {label: [f"lambda _: {yes}"], opposite(label): [f"lambda _: {no}"]}
        elif column.use == "date" and column is not table.date and event:
            label = next(iter(verbs(event)), event)
            tests = {label: [f"lambda scope: scope.has_come({value})", f"dated_by={value}"]}
            tests[opposite(label)] = [f"lambda _: {value}.is_(None)"]
        elif column.use == "link" and len(column.values) < table.source.rows:
            label = without(without(column.phrase, "id"), "preposition")
            tests = {opposite(next(iter(verbs(label)), "")): [f"lambda _: {value}.is_(None)"]}
        else:
            return
        for each in filter(None, tests):
            name = self._part("condition", table, column if each == label else None, each).name
            about = quoted(f"The {table.phrase} is {each}")
            yield ["Condition", quoted(name), about, self.fact(table), *tests[each]]


def _in_order(labels: list[Column]) -> list[Column]:
    return sorted(labels, key=lambda each: not ends(each.phrase, "first"))
