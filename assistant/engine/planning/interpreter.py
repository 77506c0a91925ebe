"""Turns one clause into one request, or raises the question that must be answered first."""

from dataclasses import dataclass

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import DOCUMENTS, LOOKUP, QUERY, SAY, Request
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import missing_parts, shape_of, validate
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.mentions.spans import THREAD, Span
from assistant.engine.planning import questions
from assistant.engine.planning.asks import NEAR_TIE, WITHIN_REACH, Asks, likely_asks
from assistant.engine.planning.building import Builder
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import SAME, is_about_data, request_for
from assistant.engine.planning.filters import Unused
from assistant.engine.planning.memory_requests import MEMORY_TOOLS, memory_request
from assistant.engine.planning.planner import Conversation
from assistant.engine.planning.references import (
    Unclear,
    earlier_question,
    first_asked_about,
    resolved,
    with_last_place,
)

UNSURE = Request(tool=SAY, text="unsure")
_SURE = 0.1


@dataclass(frozen=True)
class Interpreter:
    conversation: Conversation
    naming: Naming

    def request(self, clause: Clause, message: Clause, focus: Focus, ask: str | None) -> Request:
        """`message` is the whole that the clause is part of. `ask` overrules the classifier."""
        domain = self.naming.domain
        if earlier := earlier_question(clause, self.conversation):
            clause = clause.with_spans([span for span in clause.spans if span.kind != "ordinal"])
            if not clause.spans:
                return self.checked(earlier)
            focus, ask = Focus(request=earlier), SAME
        ask = ask or clause.ask
        asks = [(ask, 1.0)] if ask else likely_asks(clause, focus, domain)
        if not asks or (asks[0][0] == SAME and focus.missed):
            return UNSURE
        bare = focus.request if asks[0][0] == SAME else request_for(asks[0][0], domain)
        if bare is None or bare.tool == SAY:
            return bare or UNSURE
        if bare.tool == DOCUMENTS:
            return _document_search(clause, focus, follows=asks[0][0] == SAME)
        if declined := _changes_by_amount(bare, clause, domain):
            return declined
        if bare.tool in MEMORY_TOOLS:
            return memory_request(bare, clause, message, self.naming) or UNSURE
        focus = with_last_place(focus, clause, self.conversation)
        if any(span.dimension == clause.main for span in clause.of_kind("thing")):
            # Beside a name, "every last one" points to nothing.
            clause = clause.with_spans(
                [s for s in clause.spans if s.kind != "ordinal" or s.dimension or focus.keys]
            )
        try:
            spans = [resolved(span, clause, self.conversation, domain) for span in clause.spans]
            for span in (span for span in spans if span.unit == THREAD):
                # Going back leaves the present subject, and takes up the old request if need be.
                old = first_asked_about(span, self.conversation) if asks[0][0] == SAME else None
                focus = Focus(request=old)
                asks = [pair for pair in asks if old or pair[0] != SAME]
            built = self._built(clause.with_spans(spans), message, focus, asks)
            return _changes_by_amount(built, clause, domain) or self.checked(built)
        except Unclear as unclear:
            raise questions.about_missing(
                unclear.dimension, unclear.draft or bare, unclear.keys, self.naming
            ) from None

    def checked(self, request: Request) -> Request:
        if missing := missing_parts(request, self.naming.domain):
            keys = request.include.get(missing[0], ())
            raise questions.about_missing(missing[0], request, keys, self.naming)
        try:
            validate(request, self.naming.domain)
        except InvalidPlan:
            return UNSURE
        return request

    def _built(self, clause: Clause, message: Clause, focus: Focus, asks: Asks) -> Request:
        things = clause.of_kind("thing")
        for span in things:
            if span.match == "near":
                raise questions.about_span(span, message, self.naming, may_take_all=False)
        ask, request = self._best_fit(clause, message, focus, asks)
        shape, main = shape_of(request, self.naming.domain), self.naming.domain.dimensions[0].name
        needs = shape.needs
        if (
            clause.has("pronoun.one")
            and clause.leaning("follow") > -0.3
            and main in shape.filters
            and _lacks_subject(request, clause, self.naming.domain)
            and ask != SAME
        ):
            raise Unclear(main, draft=request)
        unsifted = not (request.include or request.order or request.thresholds)
        theirs = request.fields and clause.has("pronoun.many", "pronoun.place")
        if theirs and unsifted and request.record and request.record in clause.families:
            raise Unclear(request.record, draft=request)
        for span in things:
            if len(span.keys) > 1 and (needs or not _takes_all(span, clause, request)):
                raise questions.about_span(span, message, self.naming, may_take_all=not needs)
        unchanged = ask == SAME and request == focus.request
        ignored = not clause.spans or any(map(clause.is_excluded, things))
        return UNSURE if unchanged and ignored else request

    def _best_fit(
        self, clause: Clause, message: Clause, focus: Focus, asks: Asks
    ) -> tuple[str, Request]:
        """The likeliest ask that has a place for every span. A near tie is put to the user."""
        builder = Builder(
            clause, focus, self.naming.domain, self.conversation.today, self.conversation.unit
        )
        least, fitting = asks[0][1] - WITHIN_REACH, {}
        unused: list[Span] = []
        for ask, score in asks:
            if score < least:
                break
            # A change is never proposed only because nothing likelier had a place for a number.
            if is_about_data(ask) and not (unused and clause.reader.writes(ask) and score < 0):
                try:
                    fitting[ask] = builder.build(ask)
                    least = max(least, score - NEAR_TIE)
                except Unused as error:
                    unused.append(error.span)
        if not fitting:
            raise questions.about_unused(unused[0], self.naming)
        (ask, request), *rivals = fitting.items()
        for rival, other in rivals:
            alike = self.naming.ask(ask) == self.naming.ask(rival)
            if SAME in (ask, rival) or alike or _covers(request, other, self.naming.domain):
                continue
            if _covers(other, request, self.naming.domain):
                return rival, other
            raise questions.about_ask([ask, rival], message, self.naming)
        return ask, _in_full(request, self.naming.domain) if asks[0][1] < _SURE else request


def _changes_by_amount(request: Request, clause: Clause, domain: Domain) -> Request | None:
    """The refusal for "write off 6", which a tool that sets a level would read as "set to 6"."""
    tool = domain.tool.get(request.tool)
    if not (tool and tool.writes):
        return None
    groups = ("loss", "by_amount") if "text" in tool.takes else ("loss",)
    if any(clause.follows("level.before", span.start) for span in clause.of_kind("number")):
        return None
    cue = next((cue for cue in clause.keywords if cue.group in groups), None)
    return Request(tool=SAY, text=cue.name) if cue else None


def _in_full(request: Request, domain: Domain) -> Request:
    """In doubt about which name or date of an order is wanted, give them all."""
    record = domain.record.get(request.record or "")
    exact = any(name == request.record and domain.dimension[name].exact for name in request.include)
    amounts = {field.name for field in record.fields if field.kind == "number"} if record else ()
    return request.but(fields=()) if exact and not set(request.fields) & set(amounts) else request


def _document_search(clause: Clause, focus: Focus, follows: bool) -> Request:
    """A follow-up's text has the question that it follows on a line above its own."""
    last = focus.request
    if last and last.tool == DOCUMENTS and (follows or clause.leaning("follow") > 0):
        return Request(tool=DOCUMENTS, text=f"{last.text.splitlines()[0]}\n{clause.text}")
    return Request(tool=DOCUMENTS, text=clause.text)


def _lacks_subject(request: Request, clause: Clause, domain: Domain) -> bool:
    """Whether an "it" was left standing for nothing, which would give a broader answer."""
    # In "how many of it does York have" the store cannot be the "it".
    in_units = any(domain.measure[name].kind == "number" for name in request.measures)
    placed = request.include and not (in_units and clause.leaning("follow") > 0)
    placed = placed or clause.main in map(clause.family, request.include)
    about_one = request.fields or not (
        placed or request.group_by or request.period or request.condition
    )
    named = any(
        name in (clause.main, request.record) or domain.dimension[name].exact
        for name in request.include
    )
    return bool(about_one) and not (named or request.order or request.tool in domain.tool)


def _covers(request: Request, other: Request, domain: Domain) -> bool:
    """Whether the answer to one request holds the answer to the other."""
    if request.include != other.include:
        return False
    tool, rival = domain.tool.get(request.tool), domain.tool.get(other.tool)
    if tool and tool.writes:
        return False
    if any(domain.dimension[name].exact for name in request.include):
        # All that is known of an order holds each of its fields, and looking comes before changing.
        whole = not (request.fields or request.measures)
        return whole and (other.tool == LOOKUP or bool(rival and rival.writes))
    if tool and other.measures and not other.period and domain.dimensions[0].name in other.include:
        return True  # A tool's answer on one product gives the figures that it rests on.
    asked, others = {*request.measures, *request.fields}, {*other.measures, *other.fields}
    rest = {"measures": (), "fields": ()}
    return (
        bool(asked) == bool(others) and asked >= others and request.but(**rest) == other.but(**rest)
    )


def _takes_all(span: Span, clause: Clause, request: Request) -> bool:
    """Every match is meant in "which milk sells best" and in "all the milk"."""
    listed = request.tool == LOOKUP and request.record == span.dimension and not request.fields
    ranked = span.dimension in request.group_by or (request.tool == LOOKUP and request.order)
    sifted = request.tool == QUERY and not request.measures
    everything = (
        span.match == "all" or clause.follows("cue.all", span.start) or clause.has("cue.kinds")
    )
    meant = listed or ranked or sifted or everything or clause.is_excluded(span)
    return bool(meant) and len(span.keys) < MOST_KEYS
