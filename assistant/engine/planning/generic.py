"""The asks of a domain with few examples: the scorer picks a kind, and a word of that kind the ask.

So "which {noun} has the highest {figure}" is learned once, for every noun and figure.
"""

from collections.abc import Mapping

from assistant.engine.domain.domain import Domain
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.readings import bare_name, is_about_data


def ask_taught(ask: str, clause: Clause) -> str:
    """The ask's kind, if a word of the line says which of that kind is meant."""
    name, generic = bare_name(ask), clause.scanner.generic
    said = any(name in word.meanings for word in clause.words) or generic.get(name) == "<noun>"
    return generic.get(name, ask) if said and is_about_data(ask) else ask


def asks_named(chances: Mapping[str, float], clause: Clause, domain: Domain) -> dict[str, float]:
    """Gives each kind's probability to each word of that kind. Which word leads is judged later."""
    asks = {ask: chance for ask, chance in chances.items() if ask[0] != "<"}
    scanner, meant = clause.scanner, [word.meanings for word in clause.words]
    if not (clause.unknown or any(word.tag in ("<noun>", "<figure>") for word in clause.words)):
        # "How many cats" counts pets, and "who is certified" lists drivers.
        names = [
            *(each[0] for each in meant),
            *(e.dimension or "" for e in clause.of_kind("thing")),
        ]
        records = (scanner.homonyms.record_of(name) for name in names if name not in domain.record)
        meant += [(record,) for record in records if record][:1]
    for name, share in {name: 1 / len(each) for each in meant for name in each}.items():
        ask = name
        if scanner.kinds[name] == "figure" and name not in domain.measure:
            ask = f"{scanner.homonyms.record_of(name)}.{name}"
        asks[ask] = asks.get(ask, 0) + share * chances.get(scanner.generic.get(name, ""), 0)
    return asks
