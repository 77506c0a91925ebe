"""Turns a reading into a step: a query, a call of a tool, a search or a fixed reply."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import pairwise

from assistant.engine.core.algebra import Compare, Query
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import DOCUMENTS, SAY, Question, Request, Step
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import THREAD, Span
from assistant.engine.planning import questions
from assistant.engine.planning.calls import call_of
from assistant.engine.planning.candidates import Outcome
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.dating import dates_of
from assistant.engine.planning.memory_requests import MEMORY_TOOLS, memory_request
from assistant.engine.planning.operators import query_of
from assistant.engine.planning.operators.parts import Parts
from assistant.engine.planning.planner import Conversation
from assistant.engine.planning.readings import NONE, REMARK, SAME, Reading, is_about_data
from assistant.engine.planning.references import first_asked_about, resolved, with_last_place
from assistant.engine.planning.subjects import (
    inherited,
    last_step,
    shown_rows,
    with_named,
)
from assistant.engine.queries.outline import inside, rows_of


@dataclass(frozen=True)
class Builder:
    conversation: Conversation
    focus: Focus
    # The whole message, of which the reading may be one clause.
    message: Clause
    reader: Reader
    naming: Naming

    def __call__(self, reading: Reading) -> Outcome:
        """The step, or what must be asked first. Raises InvalidPlan if a mention has no place."""
        try:
            if not is_about_data(reading.ask) or self._follows_documents(reading):
                return self._aside(reading)
            return self._about_data(reading)
        except questions.Unclear as unclear:
            question = questions.about_missing(unclear.dimension, None, unclear.keys, self.naming)
            return questions.to_plan_again(question, self.message)
        except questions.Unplaced as unplaced:
            return Question(text=self.naming.words.say("ask.dates", words=unplaced.span.text))
        except questions.Ambiguous as ambiguous:
            return questions.about_span(
                ambiguous.span, self.message, self.naming, ambiguous.may_take_all
            )

    def identity(self, outcome: Outcome) -> Hashable:
        """What two outcomes share when they would give the same answer."""
        if isinstance(outcome, Query):
            by = rows_of(outcome, self.naming.domain)
            lefts = [test.left for test in outcome.where if isinstance(test, Compare)]
            figures = tuple(each for each in outcome.figures if each not in lefts or outcome.rank)
            filters = dict(sorted(outcome.include.items()))
            return outcome.but(by=by, figures=figures, include=filters).model_dump_json()
        if isinstance(outcome, Request) and (tool := self.naming.domain.tool.get(outcome.tool)):
            twin = next(each for each in self.naming.domain.tools if each.run is tool.run)
            outcome = outcome.but(tool=twin.name)
        return outcome.text if isinstance(outcome, Question) else outcome.model_dump_json()

    def _follows_documents(self, reading: Reading) -> bool:
        last = self.focus.request
        return reading.ask == SAME and last is not None and last.tool == DOCUMENTS

    def _aside(self, reading: Reading) -> Step:
        tool, _, name = reading.ask.partition(".")
        clause, last = reading.clause, self.focus.request
        if tool in MEMORY_TOOLS:
            return memory_request(tool, name, clause, self.reader)
        if tool == SAY:
            return Request(tool=SAY, text="off_topic" if reading.ask == REMARK else name)
        # A follow-up's text has the question that it follows on a line above its own.
        if reading.follows and isinstance(last, Request) and last.tool == DOCUMENTS:
            lines = [*last.text.splitlines()[:1], clause.text]
            return Request(tool=DOCUMENTS, text="\n".join(lines))
        return Request(tool=DOCUMENTS, text=clause.text)

    def _about_data(self, reading: Reading) -> Outcome:
        naming, domain, today = self.naming, self.naming.domain, self.conversation.today
        if not all(_has_a_place(s, reading, domain) for s in reading.having("number", NONE, "old")):
            raise InvalidPlan("a number has no place")
        _check_lists(reading)
        reading, focus = self._with_references(reading)
        last = last_step(focus, domain)
        if reading.ask == SAME and last is None:
            reading = self._bare_name(reading)
        tool = last.tool if last and reading.ask == SAME else reading.ask
        start = with_named(inherited(reading, focus, domain), reading, domain)
        if tool in domain.tool:
            step: Step = call_of(tool, start, reading, focus, naming, today)
        else:
            rows = shown_rows(last, focus, domain) if last and reading.follows else {}
            dates = dates_of(reading, start.period, today, ahead=False)
            step = query_of(
                start, Parts(reading, domain, dates, today, rows, self.conversation.unit)
            )
        if (
            reading.ask == SAME
            and step == last
            and not reading.having("thing", NONE, "not")
            and not reading.clause.of_kind("period", "number", "threshold", "ordinal")
        ):
            raise InvalidPlan("the follow-up changes nothing")
        if last is None and _is_adrift(step, reading):
            raise questions.Unclear(reading.clause.main)
        needs_one = tool in domain.tool and domain.tool[tool].needs
        for span in (s for s, role in reading.spans if s.kind == "thing" and role != "old"):
            several = span.keys[1:] and (needs_one or not _takes_all(span, step, reading, domain))
            if _is_in_an_unknown_name(span, reading.clause):
                span = span.but(match="near")
            if span.match == "near" or several:
                raise questions.Ambiguous(span, span.match != "near" and not needs_one)
        return questions.completed(step, naming).question or step

    def _with_references(self, reading: Reading) -> tuple[Reading, Focus]:
        """With each ordinal and each "here" turned into the entity that it points to."""
        conversation, clause = replace(self.conversation, focus=self.focus), reading.clause
        focus, labels = with_last_place(self.focus, clause, conversation), dict(reading.labels)
        spans = []
        for span, role in reading.spans:
            if span.kind == "ordinal" and role != "nth" and span.unit != THREAD:
                labels["follow"] = "follow"
            if span.kind in ("thing", "ordinal") and role != "nth":
                role = "also" if role in (NONE, "not") and _only_widens(span, reading) else role
                span = resolved(span, reading, conversation, self.reader)
                # An unknown name is asked about once the rest of the reading has been checked.
                span = span.but(dimension=span.dimension or clause.main, keys=span.keys or ("",))
            if span.kind == "thing" and span.unit == THREAD:
                # Going back leaves the present subject, and takes up the old request if need be.
                old = first_asked_about(span, conversation) if reading.ask == SAME else None
                focus = Focus(request=old)
            spans.append((span, role))
        words, listed = reading.words, [name for name, keys in focus.keys.items() if keys[1:]][:1]
        if listed and clause.has("cue.among") and not focus.missed:
            # "Which one" is one of the rows just listed, if no noun says otherwise.
            words = tuple((r, listed[0] if (r, at) == ("by", -1) else n, at) for r, n, at in words)
        return replace(reading, spans=tuple(spans), labels=labels, words=words), focus

    def _bare_name(self, reading: Reading) -> Reading:
        """With nothing to follow, a name alone asks for the first measure, or for its record."""
        clause, domain = reading.clause, self.naming.domain
        names = clause.of_kind("thing")
        if not names or names != clause.spans or clause.unknown or reading.labels.keys() - {"size"}:
            raise InvalidPlan("there is nothing to follow")
        if self.focus.missed and names[0].dimension != clause.main:
            raise questions.Unclear(clause.main)
        own = domain.dimension.get(names[0].dimension or "")
        listed = own and own.exact and own.name in domain.record
        return replace(reading, ask=own.name if own and listed else domain.measures[0].name)


def _only_widens(span: Span, reading: Reading) -> bool:
    """True of the warehouse in "each store and the warehouse" and in "all, not just there"."""
    clause = reading.clause
    alone = sum(each.dimension == span.dimension for each in clause.spans) == 1
    listed = clause.family(span.dimension) in reading.names("by")
    whole = clause.has("cue.whole", "cue.any") and clause.family(span.dimension) != clause.main
    added = clause.follows("also.before", span.start)
    joined = clause.follows("link.list", span.start) and span in reading.having("thing", NONE)
    replaced = whole and clause.follows("link.instead", span.start)
    asked = clause.family(span.dimension) == reading.ask
    return alone and (replaced or (listed and joined) or ((listed or whole or asked) and added))


def _is_in_an_unknown_name(span: Span, clause: Clause) -> bool:
    """ "Silver spoons" are not from the supplier Silver Line, if spoons are unheard of."""
    after = [word for word in clause.unknown if word.start == span.end]
    alone = span.match == "part" and span.end - span.start == 1
    return alone and bool(after) and not clause.tokens[span.end].is_chinese


def _check_lists(reading: Reading) -> None:
    """In "A and B aside", the names are both left out or both kept."""
    links = {(k.start, k.end) for k in reading.clause.keywords if k.tag == "link.list"}
    for (one, role), (other, next_role) in pairwise(reading.spans):
        listed = (one.end, other.start) in links and one.dimension == other.dimension
        comma = reading.clause.tokens[other.start - 1].text == ","
        if listed and not comma and {role, next_role} == {NONE, "not"}:
            raise InvalidPlan("a list of names has one role")


def _is_adrift(step: Step, reading: Reading) -> bool:
    """With nothing to point to, "how many of those are left" must not get the total of all."""
    clause = reading.clause
    listing = isinstance(step, Query) and (step.by or step.where or step.rank)
    pointing = reading.follows and clause.has("pronoun.one", "pronoun.many")
    return pointing and not (listing or clause.main in map(clause.family, step.include))


def _takes_all(span: Span, step: Step, reading: Reading, domain: Domain) -> bool:
    """Every match is meant in "which milk sells best", "all the milk" and "except milk"."""
    clause = reading.clause
    if isinstance(step, Query):
        inner = [each for figure in step.figures for each in inside(figure)]
        rows = {*(step.by if step.figures else rows_of(step, domain))}
        rows |= {each.of for each in inner if each.kind == "count"}
        rows |= {each.over for each in inner if each.kind == "aggregate"}
        meant = span.dimension in rows or bool(step.rank)
    else:
        meant = span.dimension in step.group_by
    meant |= span.match == "all" or span in reading.having("thing", "not")
    meant |= clause.follows("cue.all", span.start) or clause.has("cue.kinds")
    return meant and len(span.keys) < MOST_KEYS


def _has_a_place(span: Span, reading: Reading, domain: Domain) -> bool:
    """A figure's value, an article, a count of things named anyway, or a number taken back."""
    clause = reading.clause
    others = [each for each in clause.of_kind("number", "threshold") if each is not span]
    if any(span == number for number, _ in reading.equalities):
        return reading.ask not in domain.tool
    counts = span.unit == "place" or (span.value or 0) <= max(len(clause.of_kind("thing")), 1)
    restated = any(each.value == span.value for each in others)
    taken_back = bool(others) and span in reading.having("number", "old")
    return (
        counts or restated or taken_back or (clause.is_aside(span.start) and span.unit != "money")
    )
