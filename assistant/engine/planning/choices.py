"""Reads the words that pick one of a parameter's choices, and those that say what a number is."""

from collections import Counter, defaultdict

from assistant.engine.core.plan import Request
from assistant.engine.domain.parameters import Parameter
from assistant.engine.domain.tools import Tool
from assistant.engine.planning.clause import Clause


def with_choices(request: Request, tool: Tool, clause: Clause) -> Request:
    """A choice that the words leave in doubt is left out, for the tool to ask about."""
    arguments = dict(request.arguments)
    for parameter in tool.parameters:
        if said := _said(parameter, clause):
            arguments.pop(parameter.name, None)
            able = set(parameter.choices).intersection(*(set().union(*each) for each in said))
            votes = Counter(names[0] for each in said for names in each if names[0] in able)
            best = [name for name, count in votes.items() if count == max(votes.values())]
            arguments |= {parameter.name: best[0]} if len(best) == 1 else {}
    return request.but(arguments=arguments)


def choice_words(tool: Tool | None, clause: Clause) -> set[int]:
    """The tokens that the tool reads as a choice, whatever else they may mean."""
    groups = [each.name for each in tool.parameters] if tool else []
    return {at for k in clause.keywords if k.group in groups for at in range(k.start, k.end)}


def fits_amount(tool: Tool, clause: Clause, changing: list[Tool]) -> bool:
    """ "Write off 6" never sets a level to 6, and "cut it to 6" never takes 6 away."""
    numbers = clause.of_kind("number", "threshold")
    ends = {keyword.end for keyword in clause.keywords if keyword.tag == "level.before"}
    ends |= {at + 1 for at, token in enumerate(clause.tokens) if at in ends and token.is_mark}
    to_level = any(span.start in ends or span.op == "<=" for span in numbers)
    if tool.amount == "change":
        return not to_level
    reasons = (
        names[0] in parameter.choices
        for each in changing
        for parameter in each.parameters
        for phrase in _said(parameter, clause)
        for names in phrase
    )
    by_amount = clause.has("level.change") or any(reasons)
    return tool.amount is None or to_level or not (numbers and by_amount)


def _said(parameter: Parameter, clause: Clause) -> list[list[list[str]]]:
    """For each phrase, the lists that it is in. A list "a+b" means a, unless other words say b."""
    phrases = defaultdict(list)
    for keyword in (each for each in clause.keywords if each.group == parameter.name):
        phrases[keyword.start].append(keyword.name.split("+"))
    return list(phrases.values())
