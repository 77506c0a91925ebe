"""Finds what a message supposes, such as "if demand rises 20%", and sets it apart from the ask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from assistant.engine.domain.domain import Domain
from assistant.engine.domain.parameters import Parameter
from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.spans import positions
from assistant.engine.mentions.tokens import stretch_around
from assistant.engine.planning.clause import Clause

_DAYS_IN = {"day": 1, "week": 7, "month": 30}
# How many tokens may stand between an amount and the word that gives its direction or meaning.
_REACH = 5


@dataclass(frozen=True)
class Assumption:
    # None if the words do not say enough: "if it rains", or "if demand changes 20%".
    parameter: Parameter | None
    value: float
    tokens: range


@dataclass(frozen=True)
class _Amount:
    start: int
    end: int
    value: float
    unit: str
    # Whether its own word says which way it goes, as "halves" does.
    signed: bool = False


def find_assumptions(clause: Clause, domain: Domain) -> list[Assumption]:
    parameters = {p.name: p for tool in domain.tools for p in tool.parameters if p.unit}
    found = [each for a in _amounts(clause) if (each := _assumption(a, clause, parameters))]
    for word in (k for k in clause.keywords if k.tag == "suppose.if" and parameters):
        stretch = range(word.start, stretch_around(clause.tokens, word.start).stop)
        if not any(each.tokens[-1] in stretch for each in found):
            found.append(Assumption(None, 0, stretch))
    return found


def without(clause: Clause, found: Sequence[Assumption]) -> Clause:
    """The rest of the message. Names and dates inside an assumption stay."""
    gone = {at for each in found for at in each.tokens}
    named = [
        s for s in clause.spans if s.kind == "thing" and (s.keys or s.unit or s.start not in gone)
    ]
    dated = [s for s in clause.of_kind("period") if not _is_amount(s.start, s.end, clause, found)]
    gone -= positions([*named, *dated])
    kept = [at for at in range(len(clause.tokens)) if at not in gone]
    spans = [
        span.but(start=kept.index(span.start), end=kept.index(span.end - 1) + 1)
        for span in clause.spans
        if gone.isdisjoint(range(span.start, span.end))
    ]
    return replace(clause, tokens=[clause.tokens[at] for at in kept], spans=spans)


def _is_amount(start: int, end: int, clause: Clause, found: Sequence[Assumption]) -> bool:
    inside = (a for a in _amounts(clause) if a.start < end and start < a.end)
    return any(amount.start in each.tokens for amount in inside for each in found)


def _amounts(clause: Clause) -> Iterator[_Amount]:
    """Each number with its unit, whether it was taken for a number, a limit or a period."""
    named = positions(span for span in clause.of_kind("thing") if span.keys)
    keywords = clause.scanner.lexicon.keywords(clause.tokens, named)
    for word in (k for k in keywords if k.group == "amount"):
        unit, value = word.name.split(".")
        named.update(range(word.start, word.end))
        yield _Amount(
            word.start, word.end, float(value), unit.replace("share", "percent"), unit == "percent"
        )
    units = [k for k in keywords if k.group in ("unit", "percent")]
    named.update(*(range(k.start, k.end) for k in units))
    for at, token in enumerate(clause.tokens):
        if token.value is None or at in named:
            continue
        after = next((k for k in units if k.start == at + 1), None)
        before = next((k for k in units if k.end == at and k.tag == "unit.percent"), None)
        end = after.end if after else at + 1
        if after and after.group == "percent":
            yield _Amount(at, end, token.value * int(after.name), after.name)
        elif before or (after and after.name == "percent"):
            yield _Amount(before.start if before else at, end, token.value, "percent")
        elif after and after.name in _DAYS_IN:
            yield _Amount(at, end, token.value * _DAYS_IN[after.name], "day")
        elif at not in positions(s for s in clause.of_kind("period") if s.text != token.raw):
            yield _Amount(at, end, token.value, "money")


def _assumption(
    amount: _Amount, clause: Clause, parameters: dict[str, Parameter]
) -> Assumption | None:
    stretch = stretch_around(clause.tokens, amount.start)
    named = positions(span for span in clause.of_kind("thing") if span.keys)
    keywords = [
        k
        for k in clause.scanner.lexicon.keywords(clause.tokens, named)
        if k.start in stretch and not amount.start <= k.start < amount.end
    ]

    def gap(word: Keyword) -> int:
        between = range(min(word.end, amount.end), max(word.start, amount.start))
        return sum(at not in named for at in between)

    near = sorted((k for k in keywords if gap(k) <= _REACH), key=gap)
    is_level = any(k.tag == "level.before" and k.end == amount.start for k in near)
    ways = [k for k in near if k.group == "direction" and gap(k) < 3][:1]
    unit = "percent" if amount.unit.isdigit() else amount.unit
    is_change = amount.signed or bool(ways and not is_level)
    able = [
        (cue, parameter)
        for cue in sorted(keywords, key=gap)
        if cue.group == "assumption" and (unit != "money" or cue in near)
        for name in cue.name.split("+")
        if (parameter := parameters.get(name))
        and unit == str(parameter.unit).replace("period", "day")
    ]
    if unit == "percent" and not (able or clause.words or clause.unknown or named):
        # "And down 10%" can only mean the parameter that is a percentage.
        able = [(way, each) for way in ways for each in parameters.values() if each.unit == unit]
    if not able:
        return None
    cue, parameter = next((each for each in able if each[1].signed == is_change), able[0])
    value = amount.value
    if parameter.signed and not is_change and unit == "percent":
        # "Falls to 80%" and "1.5 times" give the new level. A bare "20%" may be up or down.
        is_change, value = is_level or amount.unit == "100", value - 100
    elif parameter.signed and ways and ways[0].name == "down" and not amount.signed:
        value = -value
    opening = [k for k in keywords if k.tag == "suppose.if" and k.start < amount.start][-1:]
    words: list[_Amount | Keyword] = [amount, cue, *(ways if parameter.signed else ()), *opening]
    tokens = range(min(each.start for each in words), max(each.end for each in words))
    return Assumption(parameter if is_change or not parameter.signed else None, value, tokens)
