"""Says a query back as one whole question, with every part in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assistant.engine.core.algebra import (
    ALL_TIME,
    Aggregate,
    AnyOf,
    Change,
    Count,
    Difference,
    FieldOf,
    Figure,
    Filters,
    Holds,
    MeasureOf,
    Query,
    Rank,
    Ratio,
    Scoped,
    Share,
    Test,
    parts,
)
from assistant.engine.core.plan import Step
from assistant.engine.core.values import Period
from assistant.engine.core.wording import capitalised, number
from assistant.engine.domain.describer import Describer
from assistant.engine.domain.naming import Naming
from assistant.engine.queries.outline import rows_of, type_of
from assistant.engine.queries.phrases import Phrases

_MOST_NAMES = 8


def say_step(step: Step, naming: Naming) -> str:
    """A query as a question, or a call of a tool as a request."""
    if isinstance(step, Query):
        return say_query(step, naming)
    words = naming.words
    amounts = (words.text(each) for each in (step.quantity, step.period) if each)
    about = words.say("separator.clause").join(filter(None, [naming.describe(step), *amounts]))
    what = naming.ask(step.tool)
    return capitalised(words.say("ask.call", what=what, about=about) if about else what)


def say_query(query: Query, naming: Describer) -> str:
    """The wording is in replies/questions.toml."""
    return _Question(naming.domain, naming.catalogue, naming.words).whole(query)


@dataclass(frozen=True)
class _Question(Phrases):
    def part(self, name: str, /, **values: object) -> str:
        return self.say(f"question.{name}", **values)

    def whole(self, query: Query) -> str:
        first, rank = next(iter(query.figures), None), query.rank
        by = query.by or rows_of(query, self.domain)[: None if rank else 0 if first else 1]
        tests = self.part("and").join(map(self.test, query.where))
        among = self.part("among", tests=tests) if tests else ""
        figures = self.words.both(map(self.label, query.figures))
        if query.why and isinstance(first, Change):
            way, base = self.part(f"way.{query.why}"), self.base(first)
            text = self.part("why", of=self.label(first.of), way=way, base=base)
        elif rank:
            subject, n = self.ranked(rank, by), rank.n or 0
            text = self.part("of_ranked" if first else "ranked", figures=figures, rows=subject, n=n)
        elif first is None:
            things, among = self.rows(by), ""
            text = self.part("which" if tests else "list", things=things, tests=tests)
        elif isinstance(first, Count) and query.figures == (Count(of=first.of),) and not by:
            things, among = self.plural(first.of), ""
            text = self.part("how_many" if tests else "how_many_all", things=things, tests=tests)
        else:
            groups = self.part("by", groups=self.labels(by)) if by else ""
            worded = type_of(first, self.domain).kind in ("text", "date")
            text = self.part("what_text" if worded else "what", figures=figures, groups=groups)
        after = "" if query.after is None else self.part("after")
        scope = self.scope(query) + after
        # After a part's own filters, the query's would be read as more of those.
        own = any(isinstance(each, Scoped) and self.scoped("", each) for each in parts(query))
        form = "whole_after_scope" if own and scope else "whole"
        return capitalised(self.part(form, text=text, scope=scope, among=among).lstrip())

    def rows(self, by: Sequence[str], one: bool = False, n: int | None = None) -> str:
        """As in "products by location"."""
        first, *others = by or ("row",)
        things = self.words.label(first) if one else self.words.counted(n, first) if n else ""
        things = things or self.part(
            "things", things=self.plural(first), thing=self.words.label(first)
        )
        return self.part("rows", things=things, groups=self.labels(others)) if others else things

    def ranked(self, rank: Rank, by: Sequence[str]) -> str:
        """As in "the 3 products with the highest revenue in each region"."""
        rows = self.rows([name for name in by if name not in rank.within], rank.n == 1, rank.n)
        dated = type_of(rank.figure, self.domain).kind == "date"
        end = self.say(f"place.{'date' if dated else 'any'}.{rank.direction}")
        nth = rank.n == 1 and self.words.has(f"question.nth.{rank.skip + 1}")
        end = self.part(f"nth.{rank.skip + 1}", end=end) if nth else end
        text = self.part(
            "with" if rank.n else "ordered", rows=rows, end=end, of=self.label(rank.figure)
        )
        if rank.skip and not nth:
            text = self.part("skip", text=text, n=rank.skip)
        return (
            self.part("within", text=text, groups=self.labels(rank.within)) if rank.within else text
        )

    def label(self, figure: Figure) -> str:
        match figure:
            case MeasureOf() | FieldOf() if self.words.has(f"question.noun.{figure.name}"):
                return self._of_record(figure, self.part(f"noun.{figure.name}"))
            case FieldOf():
                return self._of_record(figure, self.words.label(figure.name))
            case Share():
                across = self.labels(figure.across)
                return self.part(
                    "share" if across else "share_of_all", of=self.label(figure.of), across=across
                )
            case Difference() | Ratio():
                return self.part(
                    figure.kind, left=self.label(figure.left), right=self.label(figure.right)
                )
            case Change():
                return self.part(figure.unit, of=self.label(figure.of), base=self.base(figure))
            case Aggregate() if not isinstance(figure.of, FieldOf):
                text = self.say(f"operator.{figure.function}", of=self.label(figure.of))
                return self.part("over", text=text, thing=self.words.label(figure.over))
        return super().label(figure)

    def _of_record(self, figure: MeasureOf | FieldOf, label: str) -> str:
        """As in "order's supplier", where the label alone could be another record's."""
        if isinstance(figure, FieldOf):
            records = sum(figure.name in each.field for each in self.domain.records)
            record = self.words.label(figure.record)
            if figure.name == figure.record:
                label = self.part("name", record=record)
            elif records > 1 or figure.name in self.domain.dimension:
                label = self.part("field", record=record, field=label)
        return self.scoped(label, figure)

    def base(self, change: Change) -> str:
        if isinstance(change.base, Period):
            return self.part("base.dates", dates=change.base)
        return self.part(f"base.{change.base}")

    def test(self, test: Test) -> str:
        if isinstance(test, AnyOf):
            return self.part("either", tests=self.part("or").join(map(self.test, test.tests)))
        if isinstance(test, Holds):
            label = self.scoped(self.words.label(test.name), test)
            having = label.removeprefix("with ")  # "Have negative stock", not "are with".
            form = ("holds", "fails") if having == label else ("has", "lacks")
            return self.part(form[test.negated], test=having)
        if isinstance(test.right, float | int):
            limit = number(test.right, 6) + "%" * (
                type_of(test.left, self.domain).kind == "percent"
            )
        else:
            limit = self.say("threshold.figure", label=self.label(test.right))
        limit = self.say(f"threshold.{test.op}", value=limit)
        return self.part("compare", of=self.label(test.left), limit=limit)

    def scoped(self, text: str, part: Scoped) -> str:
        every = (
            self.part(
                "only",
                names=self.say(
                    "scope.every", things=self.plural(name), thing=self.words.label(name)
                ),
            )
            for name in part.ignoring
        )
        own = "".join(every) + self.scope(part)
        return self.part("own", text=text, scope=own.rstrip("，")) if own else text

    def scope(self, filters: Filters) -> str:
        """Each part brings its own space or comma."""
        said = []
        for name, keys in filters.include.items():
            form = f"only_at.{name}" if self.words.has(f"question.only_at.{name}") else "only"
            said.append(self.part(form, names=self.names(name, keys)))
        for role, key in filters.roles.items():
            name = self.name(self.domain.roles[role], key)
            said.append(self.part("role", role=self.words.label(role), name=name))
        said += [self.part("without", names=self.names(*each)) for each in filters.exclude.items()]
        if (period := filters.period) == ALL_TIME:
            said.append(self.part("all_time"))
        elif isinstance(period, Period):
            said.append(self.part("day" if period.days == 1 else "days", dates=period))
        return "".join(said)

    def names(self, dimension: str, keys: Sequence[str]) -> str:
        if len(keys) > _MOST_NAMES:
            return self.say("scope.chosen", things=self.words.counted(len(keys), dimension))
        return self.words.both(self.name(dimension, key) for key in keys)

    def labels(self, names: Iterable[str]) -> str:
        return self.words.both(map(self.words.label, names))
