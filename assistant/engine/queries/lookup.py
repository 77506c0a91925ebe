"""The `lookup` tool: the fields of records, or a list of the records that match."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Request
from assistant.engine.core.result import Result
from assistant.engine.core.wording import capitalised
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries import coverage, phrases
from assistant.engine.queries.compiler import compile_records
from assistant.engine.queries.counting import count_by
from assistant.engine.queries.declarations import Field, Record

Row = dict[str, Any]
_GROUP = "(group)"


def run_lookup(request: Request, context: ToolContext) -> Result:
    record = context.domain.record[request.record or ""]
    condition = context.domain.condition.get(request.condition or "")
    coverage.require_rows(record.fact, context)
    looked_back, notes = coverage.judged_part(condition, request, context)
    names = [*(field.name for field in record.fields), _GROUP]
    statement = compile_records(record, context.scope(request), condition)
    rows = [dict(zip(names, row, strict=False)) for row in context.connection.execute(statement)]

    identity, about = (
        record.fields[0],
        phrases.about(request, context, request.period or looked_back),
    )
    if rows and request.group_by and request.group_by[0] != identity.dimension:
        pairs = ((None if r[_GROUP] is None else str(r[_GROUP]), r[identity.name]) for r in rows)
        result = count_by(pairs, record.name, record.fact, about, request, context)
    else:
        result = _Listing(request, record, about, context).result(rows)
    return result.but(text=context.words.sentences(result.text, *notes))


@dataclass(frozen=True)
class _Listing:
    request: Request
    record: Record
    about: str
    context: ToolContext

    @property
    def identity(self) -> Field:
        return self.record.fields[0]

    @property
    def asked(self) -> list[Field]:
        by_name = {field.name: field for field in self.record.fields}
        return [by_name[name] for name in self.request.fields]

    @property
    def test(self) -> str:
        request, context = self.request, self.context
        condition = context.words.label(request.condition) if request.condition else ""
        limits = phrases.limits(request, request.fields[0], context) if request.fields else ""
        return phrases.clauses([condition, limits], context)

    @property
    def _besides(self) -> str:
        """What was understood, for a sentence that names the records itself."""
        request = self.request
        others = {n: keys for n, keys in request.include.items() if n != self.identity.dimension}
        return phrases.about(request.but(include=others), self.context, self.test, request.period)

    def result(self, rows: list[Row]) -> Result:
        request, context, asked, note = self.request, self.context, self.asked, ""
        if rows and asked and all(row[field.name] is None for row in rows for field in asked):
            labels = context.words.join(map(context.words.label, request.fields))
            raise Refusal(context.say("lookup.blank", label=labels, about=self.about))
        if asked and (request.order or request.thresholds):
            value = itemgetter(asked[0].name)
            note = coverage.left_out(
                sum(value(row) is None for row in rows), asked[0].name, context
            )
            found = phrases.ranked(rows, value, request)
            rows = phrases.cut(found, value, request)
        else:
            # The limit counts records, and an order may have many rows.
            found, kept = rows, set(self._distinct(self.identity, rows)[: request.limit])
            rows = [row for row in rows if str(row[self.identity.name]) in kept]

        shown = [self.identity, *(asked or self._usual_fields(rows))]
        keys = {each.dimension: self._distinct(each, rows) for each in shown if each.dimension}
        text = context.words.sentences(self._sentence(found, rows, shown[1:]), note)
        if not rows or (len(rows) == 1 and asked):
            return Result(text=text, keys=keys)
        cells = ([self._cell(field, row) for field in shown] for row in rows)
        title = self.test or context.words.label(self.record.name)
        table = context.words.table(title, [field.name for field in shown], cells)
        return Result(text=text, tables=[table], keys=keys)

    def _sentence(self, found: list[Row], rows: list[Row], fields: list[Field]) -> str:
        """`found` is every row that matches, and `rows` is what the limit leaves of them."""
        request, context = self.request, self.context
        if not rows and not (self.test or request.count):
            return coverage.no_rows(self.record.fact, self.about, context)
        if rows and request.fields and request.order and not request.count:
            first = [row for row in rows if row[fields[0].name] == rows[0][fields[0].name]]
            figures = self._figures(fields if len(first) == 1 else fields[:1], rows[0])
            names = list(dict.fromkeys(map(self._name, first)))
            return phrases.leaders(names, figures, self.about, request, context)
        if rows and not (request.count or request.thresholds):
            if request.fields:
                return self._values(found, rows, fields)
            if len(rows) == 1 and (request.limit or not self.test):
                figures = self._figures(fields, rows[0])
                return phrases.members([(self._name(rows[0]), figures)], context, self._besides)
        names = list({row[self.identity.name]: self._name(row) for row in found}.values())
        return phrases.matching(
            names, len(names), self.record.name, self.test, self.about, request, context
        )

    def _values(self, found: list[Row], rows: list[Row], fields: list[Field]) -> str:
        context = self.context
        same = len({tuple(row[field.name] for field in fields) for row in found}) == 1
        if same and not self.test and (fields[0].dimension or not (self._besides or found[1:])):
            figures = self._figures(fields, rows[0])
            return capitalised(context.say("query.single", figures=figures, about=self.about))
        if len(rows) <= phrases.MOST_NAMES_IN_TEXT:
            each = ((self._name(row), self._figures(fields, row)) for row in rows)
            return phrases.members(each, context, self._besides)
        count = len(self._distinct(self.identity, found))
        return context.say(
            "lookup.in_table",
            things=phrases.counted(count, self.record.name, self.test, context),
            label=context.words.both(context.words.label(field.name) for field in fields),
            about=self.about,
        )

    def _usual_fields(self, rows: Sequence[Row]) -> list[Field]:
        """All of one record, or the usual columns of a list. Empty columns are left out."""
        return [
            field
            for field in self.record.fields[1:]
            if (len(rows) == 1 or not self.record.shows or field.name in self.record.shows)
            and any(row[field.name] is not None for row in rows)
        ]

    def _figures(self, fields: Sequence[Field], row: Row) -> str:
        context, each = self.context, []
        for field in fields:
            value = row[field.name]
            if value is None:
                each.append(context.say("lookup.no_value", label=context.words.label(field.name)))
            elif field.dimension:
                name = context.name(field.dimension, str(value))
                each.append(phrases.figure(field.name, name, context, general="figure.thing"))
            else:
                each.append(phrases.figure(field.name, phrases.written(value, field.kind), context))
        return phrases.clauses(each, context)

    def _cell(self, field: Field, row: Row) -> object:
        value = row[field.name]
        if field.dimension and value is not None:
            return self.context.name(field.dimension, str(value))
        return phrases.tabled(value, field.kind)

    def _name(self, row: Row) -> str:
        return str(self._cell(self.identity, row))

    @staticmethod
    def _distinct(field: Field, rows: Sequence[Row]) -> list[str]:
        values = (row[field.name] for row in rows)
        return list(dict.fromkeys(str(value) for value in values if value is not None))
