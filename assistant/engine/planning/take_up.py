"""Reads "order all of that" and "only do the first two": the last advice, or a part of it."""

from assistant.engine.core.algebra import Query
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request, Step
from assistant.engine.domain.domain import Domain
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import positions
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.items import Item
from assistant.engine.planning.subjects import keys_of

_IDLE = ("take_up", "answer.yes", "answer.filler", "answer.thanks", "pronoun", "role", "link")
_PICKING = ("cue.all", "cue.everything", "cue.only", "cue.leading", "exclude")


def verbs_in(message: Clause) -> set[str]:
    """The tools that its verbs ask for, or "any". "Orders" and the 订 of 订单 are no verbs."""
    nouns = [k for k in message.keywords if k.group == "noun"]
    return {
        k.name
        for k in message.keywords
        if k.group == "take_up" and k.name != "idle"
        if not message.tokens[k.start].text.endswith("s")
        if not any(n.start <= k.start and k.end < n.end for n in nouns)
    }


def advice_for(focus: Focus, message: Clause, domain: Domain) -> Request | None:
    """A plain list has no quantities, so "order all of that" gets the advice for what it shows."""
    last, shown = focus.request, tuple(focus.keys.get(message.main, ()))
    if not isinstance(last, Query) or not shown[1:] or message.spans or focus.missed:
        return None
    for tool in domain.tools:
        if any(
            taken_up(Request(tool=name), message) for name in verbs_in(message) & {*tool.stands_for}
        ):
            include = {name: keys for name, keys in last.include.items() if name in tool.filters}
            return Request(tool=tool.name, include=include | {message.main: shown})
    return None


def taken_up(advice: Step | None, message: Clause) -> Request | None:
    """None unless every word has its place, and the verb is that of the advice."""
    verbs, whole = verbs_in(message), Item(message, 0)
    if not isinstance(advice, Request) or not verbs or not verbs <= {advice.tool, "any"}:
        return None
    tags = (*_IDLE, *_PICKING)
    idle = (k for k in message.keywords if k.tag in tags or k.group in tags)
    known = positions(message.spans).union(*(range(k.start, k.end) for k in idle))
    others = (token for at, token in enumerate(message.tokens) if at not in known)
    if any(token.text == "?" or not token.is_mark for token in others):
        return None
    things, lines = message.of_kind("thing"), advice.each()
    if any(span.match == "near" for span in things) or message.of_kind("period", "threshold"):
        return None
    if whole.amounts:
        if whole.amounts[1:] or not message.has("cue.leading"):
            return None
        lines = lines[: max(0, int(whole.amounts[0].value or 0))]
    elif whole.places:
        places = (int(span.value or 0) for span in whole.places)
        lines = [lines[at - (at > 0)] for at in places if 0 < abs(at) <= len(lines)]
    # What is left out is named. "The first" may be left out too, but is not read here.
    if not lines or (message.has("exclude") and (not things or len(things) < len(message.spans))):
        return None
    if not things:
        return Request.of(lines)
    roles = {role: s.keys[0] for s in things if (role := whole.role(s)) in lines[0].roles and role}
    named = keys_of([span for span in things if whole.role(span) not in roles])
    call = Request.of(lines)
    own = {name for line in call.lines for name in (*line.include, *line.roles)}
    try:
        if message.has("exclude"):
            return call.narrowed({}, keys_of(things), {}) if not things[1:] else None
        return call.narrowed(named, {}, roles) if own.issuperset([*named, *roles]) else None
    except InvalidPlan:
        return None
