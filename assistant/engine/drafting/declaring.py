"""Works out a domain's declarations from the guesses, each with its Python and its words."""

import json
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
    verbs,
    without,
)

Kind = Literal["table", "role", "group", "count", "measure", "field", "condition"]
_IMPORTED = ("cast", "day_of", "func", "literal", "metadata", "select", "scope")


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
        self._names, self._variables = Names(RESERVED_NAMES), Names(_IMPORTED)
        self.variable = {each: self._variables.new(each.phrase, many=True) for each in tables}
        self.attribute: dict[Column, str] = {}
        for table in tables:
            names = Names(dir(ColumnCollection))
            for each in table.columns:
                plain = (
                    each.source.isascii() and each.source.islower() and each.source.isidentifier()
                )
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

    def sql(self, table: Table, column: Column) -> str:
        plain = f"{self.variable[table]}.c.{self.attribute[column]}"
        return f"day_of({plain})" if column.use == "date" and column.type != "Date" else plain

    def fact(self, table: Table) -> str:
        return self.variable[table].upper() + "_FACT" * (self.variable[table] in _LISTS)

    def is_shared(self, part: Part) -> bool:
        """Whether another table has a column of the same name."""
        return part.column is not None and self._shared[part.table.own(part.column)] > 1

    def _part(self, kind: Kind, table: Table, column: Column | None, label: str) -> Part:
        """A name that several tables have, or that says too little, gets its table's in front."""
        full = label if label.startswith(table.phrase) else joined(table.phrase, label)
        if column and (self._shared[label] > 1 or only(label, "vague")) and kind != "condition":
            label = full
        name = self._names.new(label, f"{table.phrase} {label if column else 'record'}")
        self.parts.append(part := Part(kind, name, label, table, column))
        return part

    def _add_dimensions(self, table: Table) -> None:
        name = self.name[table]
        if table.is_dimension:
            self.dimensions.append(self._thing(name, table, self.variable[table]))
        for column in table.having("group"):
            self._dimension[column] = own = self._part(
                "group", table, column, table.own(column)
            ).name
            via = [f'via="{name}"'] * table.is_dimension
            self.dimensions.append(["Dimension", quoted(own), self.sql(table, column), *via])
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
        fact, rows = self.fact(table), plural(table.phrase)
        fields = [["Field", quoted(self.name[table]), *self._identity(table)]]
        if not table.is_named or not self.measures:
            name = self._names.new(f"{self.name[table]} count")
            self.parts.append(Part("count", name, rows, table))
            self.measures.append(
                ["Measure", quoted(name), quoted(f"How many {rows}"), fact, "literal(1)"]
            )
        for column in table.columns:
            value = self.sql(table, column)
            value = f"cast({value}, String)" if column.type == "AnyText" else value
            if name := self._dimension.get(column, ""):
                if column not in table.key or table.key[1:]:
                    fields.append(["Field", quoted(name), value, f'dimension="{name}"'])
            elif column.use in ("sum", "level"):
                fields.append(self._add_number(table, column))
            elif column.use == "date":
                name = self._part("field", table, column, column.phrase).name
                fields.append(["Field", quoted(name), value, '"date"'])
            elif column.use in ("text", "code") and [column] != table.key:
                name = self._part("field", table, column, table.own(column)).name
                fields.append(["Field", quoted(name), value])
            self.conditions += self._conditions(table, column)
        if not fields[1:]:
            name = self._names.new(f"{self.name[table]} key")
            fields.append(["Field", quoted(name), fields[0][2]])
        self._add_product(table)
        listed = (
            "(" + "".join(f"\n    {name}({', '.join(rest)})," for name, *rest in fields) + "\n)"
        )
        newest = ["newest_first=True"] * bool(self.facts[table].date)
        self.records.append(
            ["Record", quoted(self.name[table]), quoted(f"The {rows}"), fact, listed, *newest]
        )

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
        phrase, value = column.phrase, self.sql(table, column)
        adds, dated = column.use == "sum", bool(self.facts[table].date)
        measured = adds or (not has(phrase, "place") and (dated or not table.is_named))
        part = self._part("measure" if measured else "field", table, column, table.own(column))
        kind = "money" if has(phrase, "money") and not has(phrase, "not_money") else "number"
        unit = [f'unit="{each}"' for each in ("day", "year") if ends(phrase, each)]
        worse = ["higher_is_worse=True"] * has(phrase, "worse")
        if measured:
            about = quoted(f"{'Sum' if adds else 'Mean'} of {part.label}")
            how = (
                ['"money"'] * (kind == "money")
                if adds
                else [quoted(kind.replace("number", "ratio")), '"mean"']
            )
            self.measures.append(
                ["Measure", quoted(part.name), about, self.fact(table), value, *how, *unit, *worse]
            )
        # A ratio is never added up.
        kind = "ratio" if kind == "number" and not adds and not has(phrase, "place") else kind
        return ["Field", quoted(part.name), value, quoted(kind), *unit]

    def _add_product(self, table: Table) -> None:
        """Quantity times price, where no column holds the amount and none could change it."""
        numbers = table.having("sum", "level")
        counts = [each for each in numbers if has(each.phrase, "quantity") and each.use == "sum"]
        money = [each for each in numbers if has(each.phrase, "money")]
        if len(counts) == len(money) == 1 and money[0].use == "level" and not table.is_named:
            if any(has(each.phrase, "adjustment") for each in numbers):
                return
            about = quoted(f"Sum of {counts[0].phrase} times {money[0].phrase}")
            value = f"{self.sql(table, counts[0])} * {self.sql(table, money[0])}"
            name = self._part("measure", table, None, "value" if about.isascii() else "金额").name
            self.measures.append(
                ["Measure", quoted(name), about, self.fact(table), value, '"money"']
            )

    def _conditions(self, table: Table, column: Column) -> Iterator[list[str]]:
        """A flag; or a further date, so that "closed last month" reads the day of closing."""
        value, event = self.sql(table, column), without(table.own(column), "time")
        if column.use == "flag":
            label = without(table.own(column), "flag") or column.phrase
            label = f"with {label}" if column.phrase.startswith("has ") else label
            yes = "" if column.type == "Boolean" else f" == {quoted(column.yes)}"
            test = [f"lambda _: {value}{yes}"]
        elif column.use == "date" and column is not table.date and event:
            label = next(iter(verbs(event)), event)
            test = [f"lambda scope: scope.has_come({value})", f"dated_by={value}"]
        else:
            return
        name = self._part("condition", table, column, label).name
        about = quoted(f"The {table.phrase} is {label}")
        yield ["Condition", quoted(name), about, self.fact(table), *test]


_LISTS = ("dimensions", "measures", "conditions", "records")


def _in_order(labels: list[Column]) -> list[Column]:
    return sorted(labels, key=lambda each: not ends(each.phrase, "first"))
