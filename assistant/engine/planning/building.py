"""Builds one request from a clause, an ask and the focus. Every span must find a place in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from assistant.engine.core.plan import LOOKUP, QUERY, Request
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import shape_of
from assistant.engine.memory.tiers import Focus
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import SAME, request_for
from assistant.engine.planning.filters import (
    Unused,
    named_in,
    narrowed,
    with_named,
    with_roles_filled,
)
from assistant.engine.planning.follow_ups import carried, widened
from assistant.engine.planning.grouping import with_grouping
from assistant.engine.planning.quantities import with_numbers, with_thresholds
from assistant.engine.planning.timing import require_period_used, with_periods
from assistant.engine.queries.declarations import reaches


@dataclass(frozen=True)
class Builder:
    clause: Clause
    focus: Focus
    domain: Domain
    today: date
    # The unit that the user always wants to see as well.
    unit: str | None = None

    def build(self, ask: str) -> Request:
        clause, domain, same = self.clause, self.domain, ask == SAME
        request = self.focus.request if same and self.focus.request else request_for(ask, domain)
        request = self._rerouted(self._in_unit(self._with_condition(request, same)))
        shape = shape_of(request, domain)

        request = widened(carried(request, clause, shape, self.focus, domain, same), clause)
        named = named_in(clause, shape)
        if request.fields and set(request.fields) == named.include.keys():
            raise Unused(clause.of_kind("thing")[0])  # Nobody asks for the category of a category.
        request = with_named(request, named, domain)
        request = with_roles_filled(request, shape, clause.reader.catalogue, domain)
        request = with_periods(request, clause, shape, self.today, domain)
        request = with_thresholds(request, clause, shape, self.today, domain)
        request = with_numbers(request, clause, shape)
        request = with_grouping(request, clause, shape, set(named.include), same)
        require_period_used(request, clause, shape)
        if "text" in shape.takes:
            request = request.but(text=request.text or clause.text)
        return narrowed(request, clause, shape, domain)

    def _with_condition(self, request: Request, same: bool) -> Request:
        if request.tool not in (QUERY, LOOKUP) or (request.condition and not same):
            return request
        record = self.domain.record.get(request.record or "")
        for name in (self.clause.best("condition"), *self._said_conditions(request)):
            condition = self.domain.condition.get(name or "")
            if condition and (condition.fact is record.fact if record else condition.grain):
                return request.but(condition=name)
        return request

    def _said_conditions(self, request: Request) -> Iterator[str]:
        """A term names the condition in "the value of dead stock", but not in "X is low"."""
        clause = self.clause
        about_one = any(span.dimension == clause.main for span in clause.spans)
        if request.fields or clause.best("order") or (about_one and request.tool == QUERY):
            return
        for cue in clause.keywords:
            if cue.group == "term" and cue.name in self.domain.condition:
                plausible = clause.scores.get("condition", {}).get(cue.name, -1) > -0.7
                if plausible or request.record or not clause.is_well_taught("condition", cue.name):
                    yield cue.name

    def _in_unit(self, request: Request) -> Request:
        """Add the measure that restates the one asked for in the user's unit."""
        asked = next((cue.name for cue in self.clause.keywords if cue.group == "in_unit"), None)
        other = self.domain.in_unit("+".join(request.measures), asked or self.unit)
        if other is None:
            return request
        return request.but(
            measures=(other, *request.measures) if asked else (*request.measures, other)
        )

    def _rerouted(self, request: Request) -> Request:
        """A supplier's lead time, asked of a product, is the product's field of that name."""
        named = [span.dimension or "" for span in self.clause.of_kind("thing")]
        last, follows = self.focus.request, self.clause.leaning("follow") > -0.6
        if last and follows and not (named or self.focus.keys.get(request.record or "")):
            named = list(last.include)
        dimensions = [
            self.domain.dimension[name] for name in named if name in self.domain.dimension
        ]
        able = [
            record
            for record in self.domain.records
            if set(request.fields) <= {field.name for field in record.fields[1:]}
            and all(reaches(record.fact, dimension) for dimension in dimensions)
        ]
        if not (request.fields and able) or any(record.name == request.record for record in able):
            return request
        # Who supplies a product at one store is still a fact of the catalogue, and not of an order.
        exact = any(dimension.exact for dimension in dimensions)
        return request.but(record=able[0].name) if exact or able[0].fact.date is None else request
