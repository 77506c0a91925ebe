"""Words the answer to a query: what was asked for first, then what was understood."""

from collections import Counter
from collections.abc import Sequence

from assistant.engine.core.algebra import (
    Change,
    Compare,
    Count,
    FieldOf,
    Holds,
    MeasureOf,
    Query,
    Scoped,
    Share,
    Test,
)
from assistant.engine.core.errors import Refusal
from assistant.engine.core.wording import capitalised
from assistant.engine.queries import coverage
from assistant.engine.queries.frames import Column, Key
from assistant.engine.queries.outline import entities_of, simple_tests, type_of
from assistant.engine.queries.phrases import MOST_NAMES_IN_TEXT, Phrases
from assistant.engine.queries.reading import Reading
from assistant.engine.queries.sheet import Sheet

_MOST_IN_EACH = 12


class Answer:
    def __init__(self, sheet: Sheet, phrases: Phrases, reading: Reading) -> None:
        self.sheet, self.phrases, self.about = sheet, phrases, reading.about
        self.query, self.context = sheet.query, sheet.context
        self.words, self.say = phrases.words, phrases.say
        self.test = phrases.tests(_placed(self.query))

    def text(self) -> str:
        sheet, query = self.sheet, self.query
        if not sheet.by:
            return self._overall(sheet.asked)
        lead = query.figures[0] if query.figures else None
        of_entities = bool(lead and any(entities_of(lead, sheet.domain)))
        if sheet.rank and sheet.keys:
            return self._ranking_in_each() if sheet.rank.within else self._ranking()
        if sheet.rank and sheet.matching:
            return self._unranked()
        tested = (test.left for test in simple_tests(query.where) if isinstance(test, Compare))
        if (
            lead is None
            or lead in tested
            or (not sheet.keys and (of_entities or sheet.frame.sieves))
        ):
            return self._matching()
        return self._values() if of_entities else self._breakdown()

    def _overall(self, columns: Sequence[Column], across: str = "") -> str:
        """The figures for everything that the query covers, and what the first rests on."""
        lead, phrases = columns[0], self.phrases
        counts = any(isinstance(each.figure, Count) for each in (lead, *lead.parts))
        test = self.test if counts else ""
        about = self.about("" if counts else self.test, totals=bool(across))
        if none := self._no_rows(lead, about):
            return none
        if isinstance(lead.figure, Change) and lead.parts[0].at(()) is not None:
            text = self.say("query.single", figures=phrases.stated(lead, (), test), about=about)
            others = phrases.clauses(phrases.stated(each, ()) for each in columns[1:])
            others = others and capitalised(self.say("query.single", figures=others, about=""))
            return self.words.sentences(capitalised(text), others)
        if lead.at(()) is None:
            text = self.say("gap.undefined", label=phrases.label(lead.figure), about=about)
        else:
            figures = phrases.clauses(phrases.stated(each, (), test) for each in columns)
            template = "query.total" if across else "query.single"
            text = self.say(template, figures=figures, things=across, about=about)
        return self.words.sentences(capitalised(text), self._working(lead))

    def _no_rows(self, lead: Column, about: str) -> str:
        """No row for a day means 0, but a snapshot with no row says nothing of the entity."""
        if not isinstance(lead.figure, MeasureOf):
            return ""
        first = self.sheet.domain.inputs(lead.figure.name)[0]
        sparse = first.fact.date is not None or first.fact.sources or self.query.where
        lead.at(())
        if self.sheet.evaluator.scans.lacking(first)["rows"] or (
            sparse and first.aggregate != "mean"
        ):
            return ""
        return coverage.no_rows(first.fact, about, self.context)

    def _working(self, lead: Column) -> str:
        known = [part for part in lead.parts if part.at(()) is not None]
        if isinstance(lead.figure, Share) and len(known) == 2:
            part, whole = (self.phrases.written(each.figure, each.at(())) for each in known)
            return self.say("query.part_of", part=part, whole=whole)
        if known and (isinstance(lead.figure, MeasureOf) or lead.at(()) is None):
            figures = (self.phrases.stated(each, ()) for each in known)
            return self.say("query.working", figures=self.words.both(figures))
        return ""

    def _breakdown(self) -> str:
        sheet, keys, lead = self.sheet, self.sheet.keys, self.sheet.asked[0]
        totals = [
            sheet.total(f) for f in self.query.figures if not any(entities_of(f, sheet.domain))
        ]
        if not keys:
            return self._overall(totals)
        sizes = (self.words.counted(len(sheet.entities(name, keys)), name) for name in sheet.groups)
        across, few = self.words.both(sizes), len(keys) <= MOST_NAMES_IN_TEXT
        each = [(self._name(key), self._bare(lead, key)) for key in keys[:MOST_NAMES_IN_TEXT]]
        if isinstance(lead.figure, Share) and totals[0].at(()) in (100, None):
            # The shares of a mix add up to 100%, which nobody needs telling.
            label, about = self.phrases.label(lead.figure), self.about(self.test, totals=True)
            text = capitalised(self.say("query.total", figures=label, things=across, about=about))
            few = few or (len(sheet.by) == 1 and sheet.by[0] in sheet.domain.dimension)
        else:
            text = self._overall(totals, across)
        members = self.phrases.members(each) if few else ""
        rest = self.say("query.rest") if few and len(keys) > len(each) else ""
        return self.words.sentences(text, members, rest)

    def _ranking(self) -> str:
        sheet, phrases, keys = self.sheet, self.phrases, self.sheet.keys
        rank, ranked = sheet.rank, sheet.ranked
        assert rank and ranked
        best = sheet.rank_of[keys[0]]
        first = [key for key in keys if sheet.rank_of[key] == best]
        names = list(dict.fromkeys(map(self._name, first)))
        ahead = list(map(sheet.rank_of.get, sheet.ranking[0])).index(best)
        place = self._place(ahead)
        counts = isinstance(ranked.figure, Count)
        # Those that tie share the ranked figure, and no other.
        others = [each for each in sheet.asked if each is not ranked]
        leads = others and others[0] is sheet.asked[0] and rank.n == 1
        beside = others if len(first) == 1 and not leads else []
        figures = phrases.clauses(phrases.stated(c, keys[0], self.test) for c in (ranked, *beside))
        about = self.about("" if counts else self.test)
        values = {"names": self._few(names), "n": len(names), "place": place, "about": about}
        text = self.say("query.first", figures=figures, **values)
        if leads and len(first) <= MOST_NAMES_IN_TEXT:
            asked = dict.fromkeys((self._name(key), self._figures(others, key)) for key in first)
            if len(asked) == 1:
                lead = capitalised(next(iter(asked))[1])
                text = self.say("query.of_first", lead=lead, figures=figures, **values)
            else:
                text = self.words.sentences(phrases.members(asked), text)
        more = (
            self.say("query.ranked", things=self._count(len(keys), sheet.by))
            if keys != first
            else ""
        )
        return self.words.sentences(text, more, self._left_out())

    def _ranking_in_each(self) -> str:
        sheet, rank = self.sheet, self.sheet.rank
        assert rank and sheet.ranked
        groups = self.words.both(map(self.words.label, rank.within))
        label, about = self.phrases.label(rank.figure), self.about(self.test)
        several = rank.n != 1 and not rank.skip
        place = (
            self.say(f"place.{'top' if rank.n else 'all'}.{rank.direction}", n=rank.n)
            if several
            else self._place(rank.skip)
        )
        head = self.say("query.in_each", place=place, label=label, groups=groups, about=about)
        columns = list({id(each): each for each in (*sheet.asked, sheet.ranked)}.values())
        each = ((self._name(key), self._figures(columns, key)) for key in sheet.keys)
        few = len(sheet.keys) <= _MOST_IN_EACH
        rows = (
            self.phrases.members(each)
            if few
            else self.say("query.ranked", things=self._count(len(sheet.keys), sheet.by))
        )
        return self.words.sentences(capitalised(head), rows, self._left_out())

    def _unranked(self) -> str:
        """There are rows, but none has the place that was asked for."""
        sheet, rank = self.sheet, self.sheet.rank
        assert rank
        about, label = self.about(self.test), self.phrases.label(rank.figure)
        if not sheet.rank_of:
            return self.say("gap.undefined", label=label, about=about)
        if isinstance(rank.figure, Change) and not sheet.ranking:
            thing, label = self.words.label(sheet.groups[0]), self.phrases.label(rank.figure.of)
            return self.say(f"change.no_{rank.direction}", thing=thing, label=label, about=about)
        return self.say("query.too_few", place=self._place(rank.skip), label=label, about=about)

    def _place(self, ahead: int) -> str:
        """As in "highest", "second lowest" or "latest"."""
        rank = self.sheet.rank
        assert rank
        kind = type_of(rank.figure, self.sheet.domain).kind
        scale = (
            "change"
            if isinstance(rank.figure, Change)
            else kind
            if kind in ("date", "text")
            else "any"
        )
        end = self.say(f"place.{scale}.{rank.direction}")
        own = f"place.nth.{ahead + 1}"
        return self.say(own if self.words.has(own) else "place.nth.any", end=end, n=ahead + 1)

    def _matching(self) -> str:
        """How many entities pass the tests, and which when they are few."""
        sheet, phrases, keys = self.sheet, self.phrases, self.sheet.matching
        varied = [name for name in sheet.groups if sheet.varies(name)]
        if not (varied or sheet.counts) and (yes_or_no := self._whether()):
            return capitalised(yes_or_no)
        thing = sheet.subject or (varied or sheet.groups)[0]
        found = sheet.entities(thing, keys)
        found = [key for key in found if key is not None or not sheet.counts]
        whole = sheet.evaluator.scans.whole
        rows, count = (whole.rows, whole.entities[thing]) if whole else (len(keys), len(found))
        about = self.about(by=[thing])
        if not (count or sheet.counts):
            if self.test:
                label = self.words.label(thing)
                return self.say("query.no_match", thing=label, test=self.test, about=about)
            return coverage.no_rows(
                sheet.evaluator.measurer.listing_fact(sheet.frame), about, self.context
            )
        if len(sheet.keys) == 1 and sheet.record and sheet.columns and self.query.rank:
            return self._values(sheet.columns)
        counted = phrases.counted(count, thing, self.test)
        if sheet.condition and thing != sheet.groups[0]:
            # It is products that are low, and stores are where they are low.
            counted = self.say("query.where", things=phrases.counted(count, thing), test=self.test)
        names = self.words.join(phrases.group(thing, key) for key in found[:MOST_NAMES_IN_TEXT])
        template = "query.named" if 0 < count <= MOST_NAMES_IN_TEXT else "query.single"
        text, more = self.say(template, figures=counted, about=about, names=names), ""
        if rows > len(sheet.entities(thing, keys)) and sheet.by == sheet.groups and (rows > count):
            grain = self.words.both(map(self.words.label, varied))
            more = self.say("query.pairs", rows=rows, grain=grain)
        elif len(keys) == 1 and sheet.columns and (sheet.condition or sheet.frame.sieves):
            where = (phrases.group(n, sheet.entities(n, keys)[0]) for n in varied if n != thing)
            figures = self._figures(sheet.columns, keys[0])
            more = capitalised(
                self.say("query.single", figures=figures, about=phrases.about(*where))
            )
        return self.words.sentences(capitalised(text), more, self._left_out())

    def _whether(self) -> str:
        """For a query that names its one row, as "is milk low at Ayr" does."""
        sheet, query = self.sheet, self.query
        if (sheet.by != sheet.groups and len(sheet.keys) != 1) or not sheet.columns:
            return ""
        if sheet.keys and not query.where:
            return self._values(sheet.columns)
        if sheet.keys:
            figures = self._figures(sheet.columns, sheet.keys[0])
            return self.say("query.yes", test=self.test, figures=figures, about=self.about())
        if not sheet.condition or not all(isinstance(test, Holds) for test in query.where):
            return ""
        # The figures show why not. With no row at all, the answer is neither yes nor no.
        shown = tuple(each.figure for each in sheet.columns)
        plain = Sheet(query.but(where=(), figures=shown, by=sheet.groups), self.context)
        if (
            not plain.evaluator.rows(plain.frame, plain.columns[:1], padded=False)()
            and sheet.frame.picks
        ):
            return coverage.no_rows(sheet.condition.fact, self.about(), self.context)
        key = tuple(query.include[name][0] for name in plain.by)
        figures = self._figures(plain.columns, key)
        return self.say("query.no", test=self.test, figures=figures, about=self.about())

    def _values(self, usual: Sequence[Column] = ()) -> str:
        """Figures that belong to single entities, and have no total."""
        sheet, phrases, keys = self.sheet, self.phrases, self.sheet.keys
        columns = [each for each in usual if each.at(keys[0]) is not None] or sheet.asked or usual
        lead, record = columns[0], sheet.groups[-1]
        shown = [tuple(each) for each in zip(*(c.values(keys) for c in columns), strict=True)]
        if all(value is None for row in shown for value in row):
            labels = self.words.join(phrases.label(each.figure) for each in columns)
            raise Refusal(self.say("lookup.blank", label=labels, about=self.about()))
        named = all(not sheet.varies(name) for name in sheet.groups)
        alone = named and not self.query.exclude and set(self.query.include) <= set(sheet.groups)
        if (
            len(set(shown)) == 1
            and not (self.test or usual)
            and (phrases.dimension_of(lead.figure) or alone)
        ):
            figures = self._figures(columns, keys[0])
            return capitalised(self.say("query.single", figures=figures, about=self.about()))
        if len(keys) <= MOST_NAMES_IN_TEXT:
            each = dict.fromkeys((self._name(key), self._figures(columns, key)) for key in keys)
            return phrases.members(each, self.about(self.test, without=sheet.groups))
        things = phrases.counted(len(sheet.entities(record, sheet.matching)), record, self.test)
        labels = self.words.both(phrases.label(each.figure) for each in columns)
        text = self.say("lookup.in_table", things=things, label=labels, about=self.about())
        if isinstance(lead.figure, MeasureOf):
            # Classes, such as A, B and C.
            sizes = sorted(Counter(row[0] for row in shown if row[0]).items())
            classes = phrases.members((name, phrases.counted(n, record)) for name, n in sizes)
            return self.words.sentences(classes, text)
        return text

    def _left_out(self) -> str:
        """Rows that could be neither tested nor ranked. A field that is blank has its own note."""
        sheet, notes = self.sheet, []
        unknown = list(sheet.evaluator.judging.unjudged.values())
        if sheet.ranked and not isinstance(sheet.ranked.figure, FieldOf):
            unknown.append((sheet.ranked, len(sheet.matching) - len(sheet.rank_of)))
        for column, count in unknown:
            things, label = self._count(count, column.by), self.phrases.label(column.figure)
            notes.append(self.say("gap.unranked", things=things, label=label) if count else "")
        return self.words.sentences(*notes)

    def _name(self, key: Key) -> str:
        groups = self.sheet.groups
        shown = [name for name in groups if self.sheet.varies(name)] or groups
        return " / ".join(self.phrases.group(name, key[groups.index(name)]) for name in shown)

    def _few(self, names: list[str]) -> str:
        shown, others = names[:MOST_NAMES_IN_TEXT], len(names) - MOST_NAMES_IN_TEXT
        return self.words.both(
            [*shown, self.say("query.others", n=others)] if others > 0 else shown
        )

    def _bare(self, column: Column, key: Key) -> str:
        if isinstance(column.figure, Change):
            return self.phrases.trend(column, key)
        return self.phrases.written(column.figure, column.at(key))

    def _figures(self, columns: Sequence[Column], key: Key) -> str:
        known = (
            c
            for c in columns
            if c.at(key) is not None or isinstance(c.figure, FieldOf) or c is columns[0]
        )
        return self.phrases.clauses(self.phrases.stated(each, key, brief=True) for each in known)

    def _count(self, count: int, by: Sequence[str]) -> str:
        return self.words.counted(count, by[0] if len(by) == 1 else "row")


def _placed(query: Query) -> list[Test]:
    """Beside "in stock at Bath", a plain "low" is said to be "low at Ayr"."""
    tests = list(simple_tests(query.where))
    others = (each.left if isinstance(each, Compare) else each for each in tests)
    named = {name for each in others if isinstance(each, Scoped) for name in each.include}
    here = {name: keys for name, keys in query.include.items() if name in named}
    return [
        test.but(include=here) if isinstance(test, Holds) and not test.include else test
        for test in query.where
    ]
