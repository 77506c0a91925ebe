"""Fills the shared sentence templates from a domain's declarations, so that it needs no examples.

In `[M by=D most one]` and "which {D} has the highest {M}", M is a measure and D a dimension. R is
a record, F and T are its number and text fields, and C is a condition. `{Ds}` is a plural.
"""

import re
from collections.abc import Iterable, Iterator
from random import Random

from assistant.engine.core.reply import Language
from assistant.engine.core.wording import CJK, Wording, plural
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.scanner import plain_label
from assistant.engine.planning.generic import STAND_IN

_VARIABLE = re.compile(r"\b[MRFTDC]2?(?=s?\b)", re.ASCII)
_SLOT = re.compile(r"\{([MRFTDC]2?)(s?)\}")
_FILLINGS = 4
Line = tuple[int, str, str]


def filled(lines: Iterable[Line], domain: Domain) -> Iterator[Line]:
    """A template is passed over if the domain has nothing to put in one of its places."""
    random, generic = Random(0), domain.has_few_examples
    domain = STAND_IN if generic else domain
    for number, header, line in lines:
        if generic and "drop=D" in header:
            continue  # Such a label names its dimension.
        words = Wording(domain.templates, _language(line))
        inside = " ".join(re.findall(r"\{[^}]*\}", line))
        variables = sorted(set(_VARIABLE.findall(f"{header} {inside}")))
        for turn in range(_FILLINGS if variables and not generic else 1):
            if (names := _chosen(variables, domain, random)) is not None:
                yield number + turn, _named(header, names), _worded(line, names, words)


def _chosen(variables: list[str], domain: Domain, random: Random) -> dict[str, str] | None:
    dimensions = [each.name for each in domain.dimensions if not (each.exact or each.called)]
    wanted = {each[0] for each in variables}
    choices = []
    for record in domain.records:
        fields = [
            (f"{record.name}.{field.name}", field.kind)
            for field in record.fields[1:]
            if field.name.removesuffix("s") not in domain.groups or field.dimension
        ]
        own = {
            "R": [record.name],
            "F": [name for name, kind in fields if kind not in ("text", "date")],
            "T": [name for name, kind in fields if kind in ("text", "date")],
        }
        choices += [own] * all(own[letter] for letter in wanted & own.keys())
    pools = random.choice(choices) if choices else {"R": dimensions}
    pools |= {
        "M": [each.name for each in domain.measures if not each.of],
        "C": list(domain.condition),
        "D": dimensions,
    }
    names: dict[str, str] = {}
    for variable in sorted(variables, key=lambda each: each != "R"):
        if not (free := [n for n in pools.get(variable[0], ()) if n not in names.values()]):
            return None
        names[variable] = random.choice(free)
    return names


def _named(text: str, names: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda found: names[found[0]], text)


def _worded(line: str, names: dict[str, str], words: Wording) -> str:
    def word(slot: re.Match[str]) -> str:
        label = plain_label(words.label(names[slot[1]].rpartition(".")[2]))
        label = plural(label) if slot[2] else label
        # Two English words in a Chinese line must not run together.
        return f" {label} " if words.language == "zh" and label.isascii() else label

    return re.sub(r"\{\w+:\w+\}", lambda found: _named(found[0], names), _SLOT.sub(word, line))


def _language(line: str) -> Language:
    return "zh" if CJK.search(line) else "en"
