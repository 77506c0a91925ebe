"""A query's rows and columns: what is shown beside what was asked for, and in which order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from operator import itemgetter
from typing import Any

from assistant.engine.core.algebra import (
    Change,
    Compare,
    Count,
    FieldOf,
    Figure,
    Holds,
    MeasureOf,
    Query,
    Rank,
)
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.compiler import is_line, with_lines
from assistant.engine.queries.declarations import TIME_GRAINS, Condition, Record
from assistant.engine.queries.evaluator import Evaluator
from assistant.engine.queries.frames import Column, Key, in_key_order, projected
from assistant.engine.queries.movers import keep_movers
from assistant.engine.queries.outline import (
    Names,
    asked_figures,
    entities_of,
    inside,
    joined,
    rows_of,
    simple_tests,
    type_of,
)


class Sheet:
    def __init__(self, asked: Query, context: ToolContext, abridge: bool = False) -> None:
        self.context, self.domain = context, context.domain
        by, first = rows_of(asked, self.domain), next(iter(asked.figures), None)
        # A count on its own also lists what it counts.
        self.counts = not (by or asked.figures[1:]) and _is_plain_count(first)
        if self.counts and isinstance(first, Count):
            asked, by = asked.but(figures=()), (self.domain.key_of(first.of),)
        # What the reply ranges over, though its table may be finer.
        self.subject = next((n for n in by if asked.by and not _is_pinned(n, asked)), "")
        self.subject = by[0] if self.counts else self.subject
        self.query = query = asked.but(by=by)
        self.rank = None if self._rank_only_cuts() else query.rank
        if condition := self.condition:
            by = joined(condition.grain, by)
        self.evaluator = Evaluator(
            query.but(by=by), context, query.by if asked.by or self.counts else ()
        )
        shown = self._shown(by)
        self.by = with_lines(by, shown, self.domain)
        self.frame = replace(self.evaluator.frame, by=self.by)
        self.columns = [self.evaluator.column(figure, self.frame) for figure in shown]
        self.asked = self.columns[: len(query.figures)]
        self.ranked = next(
            (c for c in self.columns if self.rank and c.figure == self.rank.figure), None
        )
        self._rows = (
            self.evaluator.rows(self.frame, self._driving(), self._padded()) if by else list
        )
        plain = not (query.rank or self.frame.sieves or (self.counts and self.subject != by[0]))
        if abridge and self.condition and plain:
            self.evaluator.scans.abridge()
        if self.rank and self.rank.n and len(shown) == 1 and not self.frame.sieves:
            self._read_only_the_top(self.rank, self.rank.skip + self.rank.n)

    @cached_property
    def condition(self) -> Condition | None:
        """The condition whose own rows and columns are listed, when no figure is asked for."""
        query = self.query
        for test in () if query.figures else query.where:
            if isinstance(test, Holds) and not (test.include or test.ignoring):
                condition = self.domain.condition[test.name]
                if test.negated and not all(
                    n in query.by or _is_pinned(n, query) for n in condition.grain
                ):
                    continue  # A product that is not low is low nowhere.
                reach, fact = self.domain.reach[condition.fact], self.record and self.record.fact
                if (
                    condition.grain
                    and reach.issuperset(query.by)
                    and not (self.rank or (fact and fact.date is not None))
                ):
                    return condition
        return None

    @cached_property
    def record(self) -> Record | None:
        """The record that each row stands for, if there is one."""
        by = self.query.by
        return next(
            (r for r in self.domain.records if by == (r.key,) or (r.has_lines and r.key in by)),
            None,
        )

    @cached_property
    def groups(self) -> Names:
        return tuple(name for name in self.by if not is_line(name))

    @cached_property
    def matching(self) -> list[Key]:
        """Every row that passes the tests, in the order for reading when there is no rank."""
        keys = list(self._rows())
        if not (self.query.figures or self.query.where or self.rank):
            keys = [key for key in keys if key != (None,)]
        if self.rank and self.groups == self.by:
            return keys
        keys = in_key_order(keys)
        if self.groups != self.by:
            if self.record and self.record.newest_first:
                dated = itemgetter(len(self.groups))
                keys.sort(key=lambda key: (dated(key) is not None, dated(key)), reverse=True)
        elif len(self.by) == 1 and self.by[0] not in TIME_GRAINS and (size := self._size()):
            if named := self.query.include.get(self.by[0]):
                place = {(key,): index for index, key in enumerate(named)}
                return sorted(keys, key=lambda key: place.get(key, 0))
            sizes = [-inf if each is None else float(each) for each in size.values(keys)]
            return [
                keys[at] for at in sorted(range(len(keys)), key=sizes.__getitem__, reverse=True)
            ]
        return keys

    @cached_property
    def rank_of(self) -> dict[Key, Any]:
        """The ranked figure of each row that has one."""
        pairs = (
            zip(self.matching, self.ranked.values(self.matching), strict=True)
            if self.ranked
            else ()
        )
        return {key: value for key, value in pairs if value is not None}

    @cached_property
    def ranking(self) -> list[list[Key]]:
        """The rows in order, in a list for each group that the ranking starts again in."""
        assert self.rank
        rank, value = self.rank, self.rank_of
        keys, most = list(value), rank.direction == "most"
        if isinstance(rank.figure, Change):
            # Only what fell is a faller.
            keys = [key for key in keys if (value[key] > 0 if most else value[key] < 0)]
        groups = defaultdict(list)
        for group, key in zip(projected(keys, self.by, rank.within), keys, strict=True):
            groups[group].append(key)
        return [_in_order(groups[group], value, rank) for group in in_key_order(groups)]

    @cached_property
    def keys(self) -> list[Key]:
        """The rows of the table."""
        if self.rank:
            return [key for each in self.ranking for key in _cut(each, self.rank_of, self.rank)]
        if not (rank := self.query.rank):
            return self.matching
        # The limit counts records, and an order may have many rows.
        kept = set(self.entities(self.query.by[0], self.matching)[rank.skip :][: rank.n])
        return [key for key in self.matching if key[self.by.index(self.query.by[0])] in kept]

    def entities(self, name: str, keys: Sequence[Key]) -> list[Any]:
        found = map(itemgetter(self.by.index(name)), keys)
        return list(dict.fromkeys(found) if self.by[1:] else found)

    def total(self, figure: Figure) -> Column:
        """The figure for all the rows together. Its key is `()`."""
        return self.evaluator.column(figure, replace(self.frame, by=()))

    def varies(self, name: str) -> bool:
        return name in self.groups and not _is_pinned(name, self.query)

    def _read_only_the_top(self, rank: Rank, limit: int) -> None:
        """The database can rank by a plain sum, or by the amount that one has changed."""
        scans, [column], most = self.evaluator.scans, self.columns, rank.direction == "most"
        figure = column.figure
        summed = figure.of if isinstance(figure, Change) and figure.unit == "amount" else figure
        plain = isinstance(summed, MeasureOf) and type_of(summed, self.domain).adds
        if not plain or column.by != self.by:
            return
        if summed is figure and most:
            scans.keep_largest(limit, rank.within)
        elif summed is not figure and not rank.within and len(scans.each) == 2:
            keep_movers(scans.each[0], scans.each[1], limit, rising=most)

    def _rank_only_cuts(self) -> bool:
        """A rank by a record's own key keeps the start of the list, in its usual order."""
        rank = self.query.rank
        if not rank or rank.direction == "most" or not isinstance(rank.figure, FieldOf):
            return False
        record = self.domain.record[rank.figure.record]
        return record.fields[0].name == rank.figure.name and self.query.by[0] == record.key

    def _shown(self, by: Names) -> list[Figure]:
        query = self.query
        figures = [*(asked_figures(query) if self.rank else query.figures)]
        tested = (test.left for test in simple_tests(query.where) if isinstance(test, Compare))
        tested = (each for each in tested if set(entities_of(each, self.domain)) <= set(by))
        beside = [each for each in tested if by and (self.rank or not query.figures or query.by)]
        if not query.figures and by:
            usual = list(self._usual([*figures, *beside]))
            figures = (
                [*usual, *figures]
                if self.condition or (self.record and self.record.has_lines)
                else [*figures, *usual]
            )
        return list({repr(each): each for each in (*figures, *beside)}.values())

    def _usual(self, others: list[Figure]) -> Iterator[Figure]:
        """The columns of a list that names none."""
        query, record = self.query, self.record
        held = [self.domain.condition[t.name] for t in query.where if isinstance(t, Holds)]
        if self.condition:
            yield from (MeasureOf(name=name) for name in self.condition.shows)
        elif record and record.has_lines and all(isinstance(each, FieldOf) for each in others):
            yield from _fields(record, query)
        elif record and not others and all(each.fact is record.fact for each in held):
            # Under another filter, a field such as a category's number of products would mislead.
            reached = self.domain.reach[record.fact].issuperset([*query.include, *query.exclude])
            yield from _fields(record, query) if reached else ()

    def _driving(self) -> list[Column]:
        """The columns whose groups are the rows. A field that only stands beside adds none."""
        if not self.query.figures and not self.rank and not self.record:
            return self.columns[:1] if self.condition else []
        first = self.ranked or next(iter(self.columns), None)
        others = (c for c in self.asked if not any(entities_of(c.figure, self.domain)))
        return [first, *others] if first else []

    def _padded(self) -> bool:
        """A top ten is not padded with what never sold, and a list of counts not with noughts."""
        rank, lead = self.rank, self.ranked or next(iter(self.columns), None)
        if rank and rank.direction == "least":
            return not isinstance(rank.figure, Change)
        if self.condition and self.frame.picks:
            return False
        return not (rank and rank.n) and not (lead and isinstance(lead.figure, Count))

    def _size(self) -> Column | None:
        """What a plain breakdown is sorted by, largest first."""
        lead = next(iter(self.asked or self.columns * bool(self.frame.sieves)), None)
        if lead and type_of(lead.figure, self.domain).kind == "text" and lead.parts:
            return lead.parts[0]
        if (
            lead
            and self.asked
            and not any(isinstance(e, FieldOf) for e in inside(lead.figure, False))
        ):
            return lead if type_of(lead.figure, self.domain).kind not in ("text", "date") else None
        return None


def _is_plain_count(figure: Figure | None) -> bool:
    return isinstance(figure, Count) and figure == Count(of=figure.of)


def _is_pinned(name: str, query: Query) -> bool:
    return len(query.include.get(name, ())) == 1


def _fields(record: Record, query: Query) -> Iterator[FieldOf]:
    """All of one record, or the usual columns of a list."""
    for each in record.fields[1:]:
        usual = not record.shows or each.name in record.shows or _is_pinned(record.key, query)
        if usual and each.name not in query.by:
            yield FieldOf(record=record.name, name=each.name)


def _in_order(keys: list[Key], value: dict[Key, Any], rank: Rank) -> list[Key]:
    """Rows that tie are in the order of their keys. Only those that can be shown are kept."""
    most = rank.direction == "most"
    if rank.n and len(keys) > rank.skip + rank.n:
        last = sorted(map(value.__getitem__, keys), reverse=most)[rank.skip + rank.n - 1]
        keys = [key for key in keys if (value[key] >= last if most else value[key] <= last)]
    return sorted(in_key_order(keys), key=value.__getitem__, reverse=most)


def _cut(keys: list[Key], value: dict[Key, Any], rank: Rank) -> list[Key]:
    """A tie for the one place that was asked for is kept whole."""
    if rank.n == 1 and len(keys) > rank.skip:
        return [key for key in keys if value[key] == value[keys[rank.skip]]]
    return keys[rank.skip :][: rank.n]
