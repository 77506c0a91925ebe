"""Words the answer to a query: the figure first, then what was understood, then the table."""

from collections.abc import Sequence

from assistant.engine.core.plan import Request
from assistant.engine.core.result import Result
from assistant.engine.core.wording import capitalised
from assistant.engine.queries import coverage, phrases
from assistant.engine.queries.declarations import TIME_GRAINS, Derived
from assistant.engine.queries.figures import Figures
from assistant.engine.queries.measuring import Key


class Answer:
    """`asked` is the request as the planner wrote it, before its defaults were filled in."""

    def __init__(self, asked: Request, figures: Figures) -> None:
        self.asked, self.figures = asked, figures
        self.request, self.context, self.grid = figures.request, figures.context, figures.grid
        self.words, self.say = self.context.words, self.context.say
        self.condition = self.words.label(asked.condition) if asked.condition else ""

    def result(self) -> Result:
        request = self.request
        if not request.group_by:
            return Result(text=self.overall())
        found = phrases.ranked(self._in_reading_order(), self.figures.rank, request)
        keys = phrases.cut(found, self.figures.rank, request)
        if request.order and keys and not request.count:
            text = self._ranking(keys)
        elif request.thresholds or request.count or not self.asked.measures:
            text = self._matching(found)
        else:
            text = self._breakdown(found)
        things = {
            name: list(dict.fromkeys(filter(None, (key[index] for key in keys))))
            for index, name in enumerate(request.group_by)
            if name not in TIME_GRAINS
        }
        groups = self.words.both(map(self.words.label, request.group_by))
        title = self.say("query.title", label=self.words.label(self.figures.lead), groups=groups)
        table = self.figures.table(keys, title if self.asked.measures else self.condition)
        if self.grid.whole:
            table.total_rows = self.grid.whole.rows
        chart = self.figures.chart(keys, title) if self.asked.measures else None
        return Result(text=text, tables=[table] if keys else [], keys=things, chart=chart)

    def overall(self, across: str = "") -> str:
        """The figure for everything that the request covers, and what it was worked out from."""
        figures, lead = self.figures, self.figures.lead
        about = self.about(self.condition, grouped_too=not across)
        first = self.context.domain.inputs(lead)[0]
        # No row for a day means 0, but a snapshot with no row says nothing of the thing.
        sparse = first.fact.date is not None or first.fact.sources or self.condition
        if not self.grid.rows(first.name) and (not sparse or first.aggregate == "mean"):
            return coverage.no_rows(first.fact, about, self.context)
        if self.grid.value(lead) is None:
            text = self.say("gap.undefined", label=self.words.label(lead), about=about)
        elif figures.base:
            text = self.say(
                "change.sentence",
                change=figures.trend(),
                figure=figures.labelled()[0],
                base=figures.written(figures.base.value(lead)),
                about=about,
            )
        else:
            template = "query.total" if across else "query.single"
            text = self.say(template, figures=self._figures(), things=across, about=about)
        measure, working = self.context.domain.measure[lead], ""
        if isinstance(measure, Derived) and (inputs := figures.labelled(names=measure.inputs)):
            working = self.say("query.working", figures=self.words.both(inputs))
        return self.words.sentences(capitalised(text), working)

    def about(self, *tests: str, grouped_too: bool = True, by: Sequence[str] = ()) -> str:
        """What was understood. `by` holds the dimensions that the sentence itself ranges over."""
        request = self.request
        if not grouped_too:
            named = {n: keys for n, keys in request.include.items() if not self._varies(n)}
            request = request.but(include=named)
        fact = self.context.domain.inputs(self.figures.lead)[0].fact
        listed = by or [name for name in request.group_by if self._varies(name)]
        whole = phrases.unfiltered(fact, self.request.but(group_by=tuple(listed)), self.context)
        return phrases.about(request, self.context, *whole, *tests, self.figures.dates())

    def _ranking(self, keys: list[Key]) -> str:
        figures = self.figures
        first = [key for key in keys if figures.rank(key) == figures.rank(keys[0])]
        # Those that tie share the ranked figure, and no other.
        parts = figures.labelled(keys[0], [figures.lead] if len(first) > 1 else [])
        if figures.base:
            parts = [figures.trend(keys[0]), *(parts if len(first) == 1 else [])]
        text = phrases.leaders(
            [figures.name(key) for key in first],
            phrases.clauses(parts, self.context),
            self.about(self.condition, self._limits()),
            self.request,
            self.context,
        )
        more = self.say("query.ranked", things=self._count(keys)) if keys != first else ""
        return self.words.sentences(text, more, self._left_out())

    def _matching(self, keys: list[Key]) -> str:
        request, context = self.request, self.context
        test = phrases.clauses([self.condition, self._limits()], context)
        varied = [name for name in request.group_by if self._varies(name)]
        if keys and not varied and not request.count:
            figures = self._figures(keys[0])
            return capitalised(
                self.say("query.yes", test=test, figures=figures, about=self.about())
            )
        thing = (self.asked.group_by or varied or request.group_by)[0]
        found = list(dict.fromkeys(key[request.group_by.index(thing)] for key in keys))
        whole = self.grid.whole
        rows, count = (whole.rows, whole.things[thing]) if whole else (len(keys), len(found))
        first = found[: phrases.MOST_NAMES_IN_TEXT]
        names = [phrases.group_name(thing, key, context) for key in first]
        # It is products that are low, and stores are where they are low.
        where = not self.asked.measures and thing != request.group_by[0]
        understood = self.about(by=[thing])
        text = phrases.matching(names, count, thing, test, understood, request, context, where)
        more = ""
        if rows > count:
            grain = self.words.both(map(self.words.label, varied))
            more = self.say("query.pairs", rows=rows, grain=grain)
        elif len(keys) == 1:
            others = [name for name in varied if name != thing]
            parts = [
                phrases.group_name(n, keys[0][request.group_by.index(n)], context) for n in others
            ]
            about = self.say("about", parts=phrases.clauses(parts, context)) if parts else ""
            more = capitalised(
                self.say("query.single", figures=self._figures(keys[0]), about=about)
            )
        return self.words.sentences(text, more, self._left_out())

    def _breakdown(self, keys: list[Key]) -> str:
        figures, group_by = self.figures, self.request.group_by
        if not keys:
            return self.overall()
        sizes = (
            self.words.counted(len({key[index] for key in keys}), name)
            for index, name in enumerate(group_by)
        )
        members = ""
        if len(keys) <= phrases.MOST_NAMES_IN_TEXT:
            shown = (
                figures.trend if figures.base else lambda key: figures.written(figures.rank(key))
            )
            members = phrases.members(((figures.name(k), shown(k)) for k in keys), self.context)
        return self.words.sentences(self.overall(across=self.words.both(sizes)), members)

    def _in_reading_order(self) -> list[Key]:
        """Dates in order, named things as they were named, and a plain breakdown largest first."""
        (thing, *others), keys = self.request.group_by, self.grid.keys
        if others or thing in TIME_GRAINS or self.request.order or not self.asked.measures:
            return keys
        if named := self.request.include.get(thing):
            place = {(key,): index for index, key in enumerate(named)}
            return sorted(keys, key=lambda key: place.get((key[0] or "",), 0))
        value = {key: self.grid.value(self.figures.lead, key) for key in keys}
        return sorted(keys, key=lambda key: (value[key] is None, -(value[key] or 0)))

    def _left_out(self) -> str:
        if not (self.request.order or self.request.thresholds):
            return ""
        unknown = [key for key in self.grid.keys if self.figures.rank(key) is None]
        label = self.words.label(self._ranked_by)
        return self.say("gap.unranked", things=self._count(unknown), label=label) if unknown else ""

    def _limits(self) -> str:
        return phrases.limits(self.request, self._ranked_by, self.context)

    @property
    def _ranked_by(self) -> str:
        return f"ranked_{self.figures.change_name}" if self.figures.base else self.figures.lead

    def _varies(self, name: str) -> bool:
        """Whether the rows can differ in this dimension."""
        return name in self.request.group_by and len(self.request.include.get(name, ())) != 1

    def _figures(self, key: Key = ()) -> str:
        change = self.figures.trend(key) if self.figures.base else ""
        return phrases.clauses([change, *self.figures.labelled(key)], self.context)

    def _count(self, keys: list[Key]) -> str:
        group_by = self.request.group_by
        return self.words.counted(len(keys), group_by[0] if len(group_by) == 1 else "row")
