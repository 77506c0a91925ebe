"""What the operators work from, and the edits that several of them make."""

from dataclasses import dataclass
from datetime import date

from assistant.engine.core.algebra import (
    Aggregate,
    Change,
    Compare,
    Count,
    Difference,
    FieldOf,
    Figure,
    Holds,
    Keys,
    MeasureOf,
    Query,
    Ratio,
    Scoped,
    Share,
    Test,
)
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.domain.domain import Domain
from assistant.engine.planning.dating import Dates
from assistant.engine.planning.readings import Reading
from assistant.engine.queries.outline import inside


@dataclass(frozen=True)
class Parts:
    """What the operators work from."""

    reading: Reading
    domain: Domain
    dates: Dates
    today: date
    # The entities that the last answer listed.
    rows: Keys
    # The unit that the user always wants to see as well.
    unit: str | None = None

    def label(self, head: str) -> str:
        return self.reading.labels.get(head, "")

    def combined(self, measure: str) -> str:
        """How a measure's rows are put together, such as "sum". Empty for a derived one."""
        own = [each for each in self.domain.inputs(measure) if each.name == measure]
        return own[0].aggregate if own else ""

    def figure(self, name: str, query: Query) -> Figure:
        """A measure; or a field, of the record that fits the query best; or a count."""
        domain, (own, _, field) = self.domain, name.rpartition(".")
        if name in domain.measure:
            record = domain.record_for(name)
            single = record and self._is_of_single_rows(name, record.key, query)
            return (
                FieldOf(record=record.name, name=name)
                if record and single
                else MeasureOf(name=name)
            )
        about = {*query.include, *query.exclude, *query.by}
        able = [r for r in domain.records if field in r.field and field != r.fields[0].name]
        # Who supplies a product at one store is still a fact of the catalogue, not of an order.
        able = [r for r in able if r.fact.date is None or r.name == own or r.key in about] or (
            [] if field in domain.groups else able
        )
        if domain.has_few_examples and field in domain.groups:
            able = []
        if not able:
            need(field in domain.groups)
            return Count(of=field)
        fitting = max(
            able,
            key=lambda r: (
                r.has_lines and r.key in about,
                len(about & domain.reach[r.fact]),
                r.name == own,
                r.key in about,
            ),
        )
        return FieldOf(record=fitting.name, name=field)

    def _is_of_single_rows(self, measure: str, key: str, query: Query) -> bool:
        """True of "visits with a fee over 50" and "the largest fee", not of "fees by doctor"."""
        reading, domain = self.reading, self.domain
        nouns = {domain.key_of(name) for word in reading.clause.words for name in word.meanings}
        tested = key in nouns and measure in reading.names("tested", "above", "below")
        extreme = "order" in reading.labels and not (
            query.by or reading.follows or reading.clause.unknown
        )
        return tested or extreme or key in (*query.by, domain.key_of(reading.ask))


def lead_of(query: Query, parts: Parts | None = None) -> Figure:
    found = query.figures or (shown_first(query, parts) if parts else ())
    need(found)
    return found[0]


def shown_first(query: Query, parts: Parts) -> tuple[Figure, ...]:
    """The figure that a list shows first, though the query names none."""
    tests = [each.left for each in query.where if isinstance(each, Compare)]
    held = (parts.domain.condition[each.name] for each in query.where if isinstance(each, Holds))
    usual = [MeasureOf(name=name) for condition in held for name in condition.shows]
    return tuple([*tests, *usual][:1])


def led_by(query: Query, figure: Figure) -> Query:
    """A ranking by the old lead follows it."""
    follows = query.rank and query.figures[:1] == (query.rank.figure,)
    rank = query.rank.but(figure=figure) if query.rank and follows else query.rank
    return query.but(figures=(figure, *query.figures[1:]), rank=rank)


def swapped(query: Query, new: Figure) -> Query:
    """The same query about another figure, inside any share or change."""

    def swap(figure: Figure) -> Figure:
        if isinstance(figure, Share | Change | Aggregate) and isinstance(new, MeasureOf):
            return figure.but(of=swap(figure.of))
        if isinstance(figure, Difference | Ratio):
            return figure.but(left=swap(figure.left), right=swap(figure.right))
        return with_filters(new, include=figure.include) if isinstance(figure, Scoped) else new

    return led_by(query, swap(query.figures[0]))


def with_filters(figure: Figure, **filters: object) -> Figure:
    if isinstance(figure, Share | Change | Aggregate):
        return figure.but(of=with_filters(figure.of, **filters))
    need(isinstance(figure, Scoped))
    return figure.but(**filters)


def judges_rows(test: Test) -> bool:
    """Such a test means something else once the rows change."""
    return isinstance(test, Compare) and not any(each.kind == "field" for each in inside(test.left))


def need(holds: object) -> None:
    if not holds:
        raise InvalidPlan("a mention has no place in this query")
