"""What a reply says of its own reading: the filters and dates, and what the data lacks."""

from collections.abc import Iterable, Iterator, Sequence

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    FieldOf,
    MeasureOf,
    Scoped,
)
from assistant.engine.core.errors import Refusal
from assistant.engine.core.values import Period
from assistant.engine.queries import coverage
from assistant.engine.queries.declarations import Field, Measure
from assistant.engine.queries.frames import Column
from assistant.engine.queries.outline import inside
from assistant.engine.queries.phrases import Phrases
from assistant.engine.queries.sheet import Sheet


class Reading:
    def __init__(self, sheet: Sheet, phrases: Phrases) -> None:
        self.sheet, self.phrases = sheet, phrases
        self.query, self.context, self.evaluator = sheet.query, sheet.context, sheet.evaluator
        columns = [*sheet.columns, *self.evaluator.judging.compared.values()]
        # Each period that was read for the query as a whole, with the first figure that used it.
        self.periods: dict[str, str] = {}
        for label, dates in (each for column in columns for each in self._dates(column)):
            if not any(known.startswith(dates) for known in self.periods):
                self.periods[dates] = label
        for test, condition in self.evaluator.compiler.conditions(sheet.frame.picks):
            own = test.period if isinstance(test, Scoped) else None
            period = self.evaluator.timing.looked_back(
                condition, self.query.but(period=own or self.query.period)
            )
            if period and not own:
                self.periods.setdefault(
                    phrases.words.text(period), phrases.words.label(condition.name)
                )
        if not self.periods and self.evaluator.timing.used and self.query.period:
            self.periods[phrases.dates(self.query)] = ""

    def about(
        self, *tests: str, by: Sequence[str] = (), totals: bool = False, without: Sequence[str] = ()
    ) -> str:
        """`by` is what the sentence itself ranges over, and `without` what it names itself."""
        sheet, query = self.sheet, self.query
        named = [name for name in sheet.groups if sheet.varies(name)] if totals else without
        include = {name: keys for name, keys in query.include.items() if name not in named}
        said = self.phrases.describe(query.but(include=include), listed=sheet.groups)
        whole = self._unfiltered(by or [name for name in sheet.groups if sheet.varies(name)])
        return self.phrases.about(said, *whole, *tests, next(iter(self.periods), ""))

    def check(self) -> list[str]:
        """Refuse what the data cannot tell, and give the notes that belong with the rest."""
        sheet, context, asked = self.sheet, self.context, self.query.period
        compiler, timing = self.evaluator.compiler, self.evaluator.timing
        if isinstance(asked, Period) and not (
            timing.used or asked.start <= context.today <= asked.end
        ):
            label = coverage.fact_label(self.evaluator.scans.each[0].fact, context)
            raise Refusal(context.say("gap.snapshot", fact=label, period=asked))
        about, notes = self.phrases.about(self.phrases.describe(self.query)), []
        for test, condition in compiler.conditions(sheet.frame.picks):
            own = sheet.frame.within(test if isinstance(test, Scoped) else Scoped(), sheet.domain)
            notes.append(
                coverage.unjudged(
                    condition, compiler.scope(own.filters, condition.fact), about, context
                )
            )
        return [*notes, *self._lacking()]

    def notes(self) -> list[str]:
        """On the dates that were read, once all has been."""
        say, scans = self.context.say, self.evaluator.scans
        others = (
            say("gap.other_dates", label=label, dates=dates)
            for dates, label in self.periods.items()
        )
        ages = (
            coverage.age_note(
                each.fact, min(filter(None, each.columns["#as_of"]), default=None), self.context
            )
            for each in scans.each
            if each.done and each.fact.as_of is not None
        )
        # A template `basis.<fact>` says what that fact's rows leave out.
        bases = filter(self.context.words.has, sorted({f"basis.{s.fact.name}" for s in scans.each}))
        timing = self.evaluator.timing.notes
        return [*list(others)[1:], *timing, *sorted(set(ages))[-1:], *map(say, bases)]

    def _dates(self, column: Column) -> Iterator[tuple[str, str]]:
        figure, label = column.figure, self.phrases.label(column.figure)
        own = any(isinstance(each, Scoped) and each.period for each in inside(figure))
        if isinstance(figure, Change) and column.period and (base := column.parts[1].period):
            yield label, self.context.say("change.dates", period=column.period, base=base)
        elif column.parts and own:
            yield from (each for part in column.parts for each in self._dates(part))
        elif column.period and not own:
            yield label, self.phrases.words.text(column.period)

    def _unfiltered(self, listed: Iterable[str]) -> Iterator[str]:
        """As in "all locations", for each dimension that has a template `scope.all.<dimension>`."""
        sheet, context = self.sheet, self.context
        figures = [
            each
            for column in sheet.columns[:1] or self.evaluator.judging.compared.values()
            for each in inside(column.figure)
        ]
        measures = sheet.domain.inputs(*(e.name for e in figures if isinstance(e, MeasureOf)))
        filters = [self.query, *(each for each in figures if isinstance(each, Scoped))]
        named = [*listed, *(name for each in filters for name in (*each.include, *each.exclude))]
        named += [each.over for each in figures if isinstance(each, Aggregate)]
        narrowed = set(map(sheet.domain.root, named))
        for name in measures[0].fact.dimensions if measures else ():
            several = len(context.catalogue.entities.get(name, ())) > 1
            if name not in narrowed and several and context.words.has(f"scope.all.{name}"):
                yield context.say(f"scope.all.{name}")

    def _lacking(self) -> Iterator[str]:
        """Notes on the rows that lack an input. If all of them do, there is no answer."""
        sheet, context = self.sheet, self.context
        # A list's usual columns are only shown, so a blank among them leaves no row out.
        columns = [
            *sheet.asked,
            *filter(None, [sheet.ranked]),
            *self.evaluator.judging.compared.values(),
        ]
        for column in (*sheet.asked, *filter(None, [sheet.ranked])):
            column.values(sheet.matching[:1] if sheet.by else [()])
        for column in columns:
            for each in inside(column.figure):
                if isinstance(each, MeasureOf):
                    values: Sequence[Measure | Field] = sheet.domain.inputs(each.name)
                elif isinstance(each, FieldOf) and (
                    each is not column.figure or column is sheet.ranked
                ):
                    values = [sheet.domain.record[each.record].field[each.name]]
                else:
                    continue
                for value in values:
                    found = self.evaluator.scans.lacking(value)
                    if 0 < found["rows"] == found["missing"] and column in (
                        columns[0],
                        sheet.ranked,
                    ):
                        label = coverage.input_label(value.name, context)
                        raise Refusal(context.say("gap.all_rows", input=label, about=self.about()))
                    yield coverage.left_out(found["missing"], value.name, context)
