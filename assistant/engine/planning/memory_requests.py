"""Reads what the user wants remembered, recalled or forgotten."""

from itertools import groupby

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import FORGET, RECALL, REMEMBER, Request
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import Span, positions
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning import questions
from assistant.engine.planning.clause import Clause

MEMORY_TOOLS = (REMEMBER, RECALL, FORGET)


def memory_request(tool: str, kind: str, clause: Clause, reader: Reader) -> Request:
    """`kind` is the kind of memory. Raises InvalidPlan if the words do not fit."""
    if request := _request(tool, kind, clause, reader):
        return request
    raise InvalidPlan("there is nothing to remember or to forget")


def _request(tool: str, kind: str, clause: Clause, reader: Reader) -> Request | None:
    if tool == RECALL:
        return Request(tool=RECALL, text=_rest(clause))
    if tool == FORGET:
        what = _rest(clause)
        return Request(tool=FORGET, text=what) if what or clause.has("memory.everything") else None
    if kind == "language":
        named = [keyword.name for keyword in clause.keywords if keyword.group == "language"]
        wanted = [
            c.name
            for c in clause.keywords
            if c.group == "language" and not clause.follows("exclude.before", c.start)
        ]
        text = "" if len(named) == len(wanted) != 1 else (wanted or [""])[0]
        return Request(tool=REMEMBER, record="instruction", fields=("language",), text=text)
    units = clause.scanner.lexicon.own_units
    unit = next(
        (
            keyword.name
            for keyword in clause.keywords
            if keyword.group == "unit" and keyword.name in units
        ),
        None,
    )
    if kind == "instruction":
        return Request(
            tool=REMEMBER, record=kind, unit=unit, text="" if unit else _statement(clause)
        )
    things = [
        s
        for s in clause.of_kind("thing")
        if s.keys and s.unit != "here" and not clause.follows("exclude.before", s.start)
    ]
    if kind == "name" and all(span.match == "near" for span in things):
        # A nickname that stands right beside the name was taken for a part of it.
        things = [span for span in reader.whole_names(clause.tokens) if span.keys] or things
    if kind == "fact" or not things:
        return (
            Request(tool=REMEMBER, record="fact", text=_statement(clause))
            if clause.has("memory.remember")
            else None
        )
    return _about_a_thing(kind, min(things, key=_doubt), clause)


def _about_a_thing(kind: str, span: Span, clause: Clause) -> Request | None:
    if span.match == "near" or len(span.keys) > 1:
        raise questions.Ambiguous(span)
    include = {span.dimension or "": span.keys}
    if kind == "profile":
        return Request(tool=REMEMBER, record="profile", include=include)
    name = _rest(clause, span)
    return Request(tool=REMEMBER, record="fact", include=include, text=name) if name else None


def _doubt(span: Span) -> tuple[bool, bool, int]:
    """A nickname may itself resemble a name. The thing meant is the one named best."""
    return span.match == "near", len(span.keys) > 1, span.start - span.end


def _statement(clause: Clause) -> str:
    """The message without its "remember that"."""
    start = next((c.end for c in clause.keywords if c.tag == "memory.remember" and c.start < 4), 0)
    return as_typed(clause.tokens[start:]).lstrip(":,- ")


def _rest(clause: Clause, *used: Span) -> str:
    """The longest stretch that is neither the wording of the request nor a span already used."""
    keywords = clause.scanner.keywords(clause.tokens, used)
    spent = positions(used) | {
        at for c in keywords if c.group == "memory" for at in range(c.start, c.end)
    }
    spent |= {at for at, token in enumerate(clause.tokens) if token.is_mark and token.text != "-"}
    runs = [
        list(run)
        for taken, run in groupby(range(len(clause.tokens)), spent.__contains__)
        if not taken
    ]
    return as_typed(clause.tokens[at] for at in max(runs, key=len, default=[]))
