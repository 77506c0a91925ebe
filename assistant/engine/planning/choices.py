"""Reads the words that pick one of a parameter's choices, and those that say what a number is."""

from collections import Counter, defaultdict

from assistant.engine.core.plan import Request, Step
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.parameters import Parameter
from assistant.engine.domain.tools import Tool
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.tokens import stretch_around
from assistant.engine.planning.clause import Clause

# A word list named "maybe+a" only hints at a. It takes words from two such lists to choose it.
_HINT = "maybe"


def with_choices(request: Request, tool: Tool, clause: Clause) -> Request:
    """A choice that the words leave in doubt is left out, for the tool to ask about."""
    arguments = dict(request.arguments)
    for parameter in tool.parameters:
        if said := _said(parameter, clause):
            # A supplier's name says as much as the word "supplier".
            lexicon, kinds = clause.scanner.lexicon, {s.dimension for s in clause.of_kind("thing")}
            lists = lexicon.meanings(parameter.name)
            said += [[lists[kind].split("+")] for kind in kinds if kind and kind in lists]
            arguments.pop(parameter.name, None)
            able = set(parameter.choices).intersection(*(set().union(*each) for each in said))
            votes: Counter[str] = Counter()
            for first, *others in {tuple(names) for each in said for names in each}:
                votes.update({others[0]: 1} if first == _HINT else {first: 2})
            most = max([2, *(votes[name] for name in able)])
            best = [name for name in able if votes[name] == most or len(able) == 1]
            arguments |= {parameter.name: best[0]} if len(best) == 1 else {}
    return request.but(arguments=arguments)


def gives_choice(last: Step, clause: Clause, domain: Domain) -> bool:
    """Whether a message such as "they expired" only names the choice that the last call lacked."""
    if not isinstance(last, Request) or last.arguments or clause.spans or clause.has("question"):
        return False
    tool = domain.tool.get(last.tool)
    return bool(tool and tool.amount and choice_words(tool, clause))


def as_count(last: Step | None, clause: Clause, domain: Domain) -> Request | None:
    """The change that lacked its reason, once "it is a count" says that it was none."""
    tools = {tool.amount: tool.name for tool in domain.tools}
    if not isinstance(last, Request) or last.tool != tools.get("change") or last.arguments:
        return None
    said = clause.has("level.counted") and not (clause.spans or clause.has("question", "negation"))
    return last.but(tool=tools["count"]) if said and "count" in tools else None


def without_false_names(clause: Clause, domain: Domain) -> Clause:
    """Beside a named thing, a choice's word such as "broken" is no part of "Broken Rice"."""
    names = clause.of_kind("thing")
    if len(parts := [span for span in names if span.match != "full"]) in (0, len(names)):
        return clause
    groups = {each.name for tool in domain.tools for each in tool.parameters if each.choices}
    words = {
        (k.start, k.end)
        for k in clause.scanner.lexicon.keywords(clause.tokens)
        if k.group in groups
    }
    false = [span for span in parts if (span.start, span.end) in words]
    kept = [span for span in clause.spans if span not in false]
    named = any(span.dimension == clause.main for span in kept)
    return clause.with_spans(kept) if false and named else clause


def choice_words(tool: Tool | None, clause: Clause) -> set[int]:
    """The tokens that the tool reads as a choice, whatever else they may mean."""
    groups = [each.name for each in tool.parameters] if tool else []
    return {at for k in clause.keywords if k.group in groups for at in range(k.start, k.end)}


def fits_amount(tool: Tool, quantity: float | None, clause: Clause, domain: Domain) -> bool:
    """ "Write off 6" never sets a level to 6, and "cut it to 6" never takes 6 away."""
    numbers = [s for s in clause.of_kind("number", "threshold") if s.match != "part"]
    if tool.writes and clause.has("level.unread"):
        return False
    if not tool.amount:
        lacking = (k for k in clause.keywords if k.tag == "level.lacking")
        beside = {at for k in lacking for at in (k.start, k.end)}
        own = (s for s in numbers if s.value == quantity and tool.writes and not tool.needs)
        for span in own:
            planned = numbers[1:] and clause.follows("level.planned", span.start)
            if planned or beside.intersection(range(span.start, span.end + 2)):
                return False
        return not (tool.writes and any(clause.follows("level.either", s.start) for s in numbers))
    levels = {span.value for span in numbers if _is_level(span, clause)}
    # In "4 of the 10 broke" and "9 dollars 50", no one number is sure to be the quantity.
    several = len(numbers) > 1 and not clause.has("cue.correction", "link.retract")
    if clause.has("level.unwanted"):
        return False
    if tool.amount in ("count", "change") and clause.has("level.setting"):
        return False
    reasons = any(
        names[0] in parameter.choices
        for each in domain.tools
        if each.amount == "change"
        for parameter in each.parameters
        for phrase in _said(parameter, clause)
        for names in phrase
    )
    if tool.amount == "change":
        changes = reasons or clause.has("level.change", "level.either")
        return not (levels or several or (clause.has("level.counted") and not changes))
    if tool.amount == "price":
        per_pack = clause.has(*(f"unit.{name}" for name in clause.scanner.lexicon.own_units))
        if per_pack or (several and levels != {quantity}):
            return False
    if levels:
        return quantity in levels or not several
    either = clause.has("level.either") and not clause.has("level.setting", "level.counted")
    signed = any((s.value or 0) < 0 or clause.tokens[s.start - 1].text == "+" for s in numbers)
    apart = any(_is_apart(span, clause) for span in numbers)
    return not (numbers and (clause.has("level.change") or reasons or either or signed or apart))


def is_lacking(number: Span, clause: Clause) -> bool:
    """True of "6 short" and 少了6个, if that is the only number."""
    words = [k for k in clause.keywords if k.tag == "level.lacking"]
    after = (k.start for k in words if not clause.tokens[k.start].is_chinese)
    stretch = stretch_around(clause.tokens, number.start)
    beside = any(k.end == number.start for k in words) or any(
        0 <= at - number.end <= 2 and at in stretch for at in after
    )
    return beside and clause.of_kind("number", "threshold") == [number]


def _is_apart(number: Span, clause: Clause) -> bool:
    """True of "it is 8 out", but not of "8 out back"."""
    stop = stretch_around(clause.tokens, number.start).stop
    return any(
        k.tag == "level.apart" and (k.start, k.end) == (number.end, stop) for k in clause.keywords
    )


def _is_level(number: Span, clause: Clause) -> bool:
    """True of "to 6", "now: 6" and "6 teapots left", but not of "is now 6 short"."""
    if any(k.tag == "level.apart" and 0 <= k.start - number.end < 2 for k in clause.keywords):
        return False
    start = number.start - (number.start > 0 and clause.tokens[number.start - 1].is_mark)
    stretch = stretch_around(clause.tokens, number.start)
    return number.op == "<=" or any(
        (k.tag == "level.before" and k.end in (start, number.start))
        or (k.tag == "level.after" and number.end <= k.start < stretch.stop)
        for k in clause.keywords
    )


def _said(parameter: Parameter, clause: Clause) -> list[list[list[str]]]:
    """For each phrase, the lists that it is in. A list "a+b" means a, unless other words say b."""
    phrases = defaultdict(list)
    denied = {k.end for k in clause.keywords if k.group == "negation"}
    for keyword in clause.keywords:
        if keyword.group == parameter.name and keyword.start not in denied:
            phrases[keyword.start].append(keyword.name.split("+"))
    return list(phrases.values())
