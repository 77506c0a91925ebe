"""Picks the tools, terms and examples that bear on a message, with the embedded classifier."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

from rapidfuzz import fuzz, process

from assistant.engine.chat_model.context import compact
from assistant.engine.chat_model.schemas import arguments_of
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request
from assistant.engine.domain.domain import Domain
from assistant.engine.memory.tools import MEMORY_TOOLS
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import Example, read_examples, request_for
from assistant.engine.planning.splitting import split

_ASKS_A_CLAUSE = 3
# An ask that scores this much under the best is not worth its tokens.
_OUT_OF_REACH = 0.7
_EXAMPLES_AN_ASK = 2


class Relevance:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._examples: dict[str, list[Example]] = defaultdict(list)
        for example in read_examples(domain):
            self._examples[example.labels.ask].append(example)

    def asks(self, message: Clause) -> dict[str, Request]:
        """What the message may be asking for, best first, each with its bare request."""
        found = {}
        for clause in split(message):
            for ask, score in clause.asks[:_ASKS_A_CLAUSE]:
                if score > clause.asks[0][1] - _OUT_OF_REACH:
                    with suppress(InvalidPlan):  # "The same again" has no request of its own.
                        found[ask] = request_for(ask, self._domain)
        return found

    def terms(self, requests: Sequence[Request]) -> list[str]:
        """What the measures and conditions in them mean."""
        domain = self._domain
        measures = [domain.measure.get(name) for each in requests for name in each.measures]
        conditions = [domain.condition.get(each.condition or "") for each in requests]
        terms = (f"{term.name}: {term.description}" for term in (*measures, *conditions) if term)
        return list(dict.fromkeys(terms))

    def examples(self, message: Clause, asks: dict[str, Request]) -> list[str]:
        """The nearest example of each ask, and then the next nearest."""
        masked = _masked(message)
        # A memory's label does not say what to keep, so its examples would mislead.
        shown = {ask: bare for ask, bare in asks.items() if bare.tool not in MEMORY_TOOLS}
        nearest = [list(self._nearest(masked, ask, bare)) for ask, bare in shown.items()]
        return [line for rank in zip_longest(*nearest) for line in rank if line]

    def _nearest(self, masked: str, ask: str, bare: Request) -> Iterator[str]:
        examples = self._examples[ask]
        texts = [example.text for example in examples]
        for *_, at in process.extract(masked, texts, scorer=fuzz.ratio, limit=_EXAMPLES_AN_ASK):
            labels = examples[at].labels
            request = bare.but(
                condition=labels.condition or bare.condition,
                group_by=labels.by,
                order=labels.order,
                compare=labels.compare,
                count=labels.count,
            )
            yield f"{texts[at]} → {request.tool} {compact(arguments_of(request))}"


def _masked(message: Clause) -> str:
    """Written as the examples are, so that a name does not decide which is nearest."""
    text = message.text
    for span in message.spans:
        text = text.replace(span.text, f"{{{span.dimension or span.kind}}}", 1)
    return text.lower()
