"""The asks of a domain with few examples: the scorer picks a kind, and a word of that kind the ask.

So "which {noun} has the highest {figure}" is learned once, on made-up words, for every noun and
figure. All the domains with no examples share one set of weights, and a new word needs no training.
"""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import Column, Integer, MetaData, Table

from assistant.engine.core.shipped import shipped
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.masking import Word
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.readings import bare_name, is_about_data
from assistant.engine.queries.declarations import Condition, Dimension, Fact, Field, Measure, Record

_ROWS = Table("rows", MetaData(), _ANY := Column("any", Integer))
_FACT = Fact("rows", _ROWS, {})
# The templates are filled from it. The three real words are both terms and words that rank.
STAND_IN = Domain(
    name="any",
    schema=None,
    data=shipped("data") / "none",
    dimensions=(
        *(Dimension(name, _ANY) for name in ("zork", "zelt", "zumb", "zarn")),
        Dimension("busiest", _ANY, exact=True),
    ),
    measures=(
        *(Measure(name, "", _FACT, _ANY) for name in ("quab", "quog")),
        *(Measure(name, "", _FACT, _ANY, of="quab") for name in ("dearest", "cheapest")),
    ),
    conditions=tuple(Condition(name, "", _FACT, lambda _: _ANY) for name in ("vond", "vusk")),
    records=(
        Record(
            "zork",
            "",
            _FACT,
            (
                Field("zork", _ANY, dimension="zork"),
                *(Field(name, _ANY, "number") for name in ("plix", "plon")),
                Field("trem", _ANY),
            ),
        ),
    ),
)


def as_trained(domain: Domain) -> Domain:
    """The declarations that training reads."""
    if not domain.has_few_examples:
        return domain
    if not any(domain.data.glob("examples/*.txt")):
        return STAND_IN
    parts = ("dimensions", "measures", "conditions", "records")
    return replace(domain, **{n: (*getattr(domain, n), *getattr(STAND_IN, n)) for n in parts})  # type: ignore[arg-type]


def ask_taught(ask: str, clause: Clause) -> str:
    """The ask's kind, if a word of the line says which of that kind is meant."""
    name, generic = bare_name(ask), clause.scanner.generic
    said = any(name in word.meanings for word in clause.words) or generic.get(name) == "<noun>"
    return generic.get(name, ask) if said and is_about_data(ask) else ask


def asks_named(chances: Mapping[str, float], clause: Clause, domain: Domain) -> dict[str, float]:
    """Gives each kind's probability to each word of that kind. Which word leads is judged later."""
    asks = {ask: chance for ask, chance in chances.items() if ask[0] != "<"}
    scanner, words = clause.scanner, list(clause.words)
    if any(word.tag == "<figure>" for word in words):  # Then it is no mere greeting.
        asks |= dict.fromkeys(("say.greeting", "say.thanks"), 0.0)
    named = {span.dimension for span in clause.spans}
    leading = (
        w for w in clause.words if w.tag in ("<noun>", "<figure>") and w.meanings[0] not in named
    )
    if not (clause.unknown or any(leading)):
        # "How many cats" counts pets, and "who is certified" lists drivers.
        names = [*(w.meanings[0] for w in words), *(e.dimension for e in clause.of_kind("thing"))]
        owners = (scanner.homonyms.record_of(e) for e in names if e and e not in domain.record)
        words += [Word(0, 0, "<noun>", (record,)) for record in owners if record][:1]
    shares = {n: chances.get(w.tag, 0) / len(w.meanings) for w in words for n in w.meanings}
    for name, share in shares.items():
        field = scanner.kinds[name] == "figure" and name not in domain.measure
        ask = f"{scanner.homonyms.record_of(name)}.{name}" if field else name
        asks[ask] = asks.get(ask, 0) + share
    return asks
