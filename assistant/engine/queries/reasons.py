"""Why a figure changed: the entities that add most to the change."""

from dataclasses import replace

from assistant.engine.core.algebra import Change, MeasureOf
from assistant.engine.core.result import Result
from assistant.engine.core.wording import capitalised
from assistant.engine.queries import tables
from assistant.engine.queries.frames import Column, Key, in_key_order
from assistant.engine.queries.phrases import Phrases
from assistant.engine.queries.reading import Reading
from assistant.engine.queries.sheet import Sheet

_MOST_NAMED, _MOST_LISTED = 3, 10


class Reasons:
    """It notes its reads when it is made, so that they share the scans of the change itself."""

    def __init__(self, sheet: Sheet) -> None:
        change, evaluator = sheet.query.figures[0], sheet.evaluator
        assert isinstance(change, Change) and isinstance(change.of, MeasureOf)
        self.sheet, amount = sheet, change.but(unit="amount")
        frames = {name: replace(sheet.frame, by=(name,)) for name in _splits(sheet, change.of)}
        self.columns = {name: evaluator.column(amount, frame) for name, frame in frames.items()}
        self.rows = {
            n: evaluator.rows(frames[n], [c], padded=False) for n, c in self.columns.items()
        }
        self.total = sheet.total(amount)

    def result(self, phrases: Phrases, reading: Reading) -> Result:
        say, query, (now, before) = phrases.say, self.sheet.query, self.total.parts
        change = self.total.at(()) or 0
        way = "up" if change > 0 else "down" if change < 0 else "flat"
        figures = say(
            "query.against",
            one=phrases.stated(now, ()),
            other=phrases.written(now.figure, before.at(())),
        )
        head = say("query.member", name=phrases.trend(self.total, (), both=True), value=figures)
        texts = [
            say(f"why.not_{query.why}") if query.why not in ("either", way) else "",
            capitalised(
                say("query.single", figures=head, about=reading.about(phrases.tests(query.where)))
            ),
        ]
        result = Result(text="")
        for name, column in self.columns.items():
            if not (keys := self._movers(name, column, change)):
                continue
            label = phrases.words.label(name)
            each = (
                phrases.group(name, k[0]) + phrases.about(phrases.trend(column, k))
                for k in keys[:_MOST_NAMED]
            )
            template = "why.also" if result.tables else "why.most"
            texts.append(say(template, thing=label, names=phrases.words.join(each)))
            title = say("query.title", label=phrases.label(column.figure), groups=label)
            result.tables.append(tables.table(title, (name,), [column], keys, phrases))
            result.keys[name] = [key[0] for key in keys if key[0] is not None]
            if len(result.tables) == 1:
                result = result.but(
                    chart=tables.chart(title, (name,), column, keys, True, (), phrases)
                )
        return result.but(text=phrases.words.sentences(*texts))

    def _movers(self, name: str, column: Column, change: float) -> list[Key]:
        """Those that moved the way that the whole did, the furthest first."""
        keys = list(self.rows[name]())
        moved = {
            key: abs(value)
            for key, value in zip(keys, column.values(keys), strict=True)
            if value and (not change or (value > 0) == (change > 0))
        }
        return sorted(in_key_order(moved), key=moved.__getitem__, reverse=True)[:_MOST_LISTED]


def _splits(sheet: Sheet, measure: MeasureOf) -> list[str]:
    """The fact's first dimension, that one's first grouping, and the fact's other dimensions."""
    domain, include = sheet.domain, sheet.query.include | measure.include
    fact = domain.inputs(measure.name)[0].fact
    first, *others = (
        d.name for d in domain.dimensions if d.name in fact.dimensions and not d.exact
    )
    grouping = [each.name for each in domain.dimensions if each.via == first][:1]
    single = {name for name, keys in include.items() if len(keys) == 1}
    splits = [*([] if first in single else [first, *grouping]), *others]
    return [name for name in splits if name not in single]
