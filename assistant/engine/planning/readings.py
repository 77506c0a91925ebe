"""A reading of a clause: what it asks for, its labels, and the role of each of its mentions."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from assistant.engine.core.linear import Linear
from assistant.engine.core.plan import DOCUMENTS, FORGET, RECALL, REMEMBER, SAY
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.clause import Clause

# A follow-up that keeps the last ask, and an example that teaches only its other labels.
SAME, ANY = "same", "*"
# Words around a question that ask for nothing. Alone, they are off the topic.
REMARK = "say.remark"
# No label, or a mention's plainest role. A mention that adds nothing to the question is idle.
NONE, IDLE = "-", "idle"

# A clause has at most one label from each of these heads.
HEADS = {
    "follow": "follow",
    "count": "count",
    "operator": "share difference ratio mean median sum",
    "compare": "compare compare=year compare=previous",
    "unit": "amount percent",
    "trend": "up down why=up why=down why=either",
    "order": "most least",
    "size": "one few all",
    "either": "or",
    "edit": "total invert drop=tests",
}
LABELS = {label: head for head, labels in HEADS.items() for label in labels.split()}

# The roles that a word can play, by the kind of its meaning.
_TESTS = ("rank", "tested", "none", "some", "above", "below")
WORD_ROLES = {
    "noun": ("within", "by", "over", *_TESTS[:4], "also"),
    "figure": (*_TESTS, "also"),
    "condition": ("not", "where"),
}
ROLES = tuple(dict.fromkeys(role for roles in WORD_ROLES.values() for role in roles))
# The roles of a name beside being a filter: excluded, taken back, only widening, the part in a
# share, the thing compared with, and the place where one test is judged.
SPAN_ROLES = ("not", "old", "also", "part", "than", "own")

# The labels and roles that account for each kind of operator word.
_USES = {
    "share": "share percent",
    "difference": "difference amount compare compare=year compare=previous above below",
    "ratio": "ratio share",
    "mean": "mean above below",
    "median": "median",
    "why": "why=up why=down why=either",
    "change": "compare compare=year compare=previous difference",
    "most": "most above",
    "least": "least below",
    "best": "most least above below",
    "worst": "most least above below",
    "up": "up most why=up above",
    "down": "down least why=down below",
    "each": "by within over",
    "negation": "not none old invert drop=tests",
    "pronoun": f"follow {SAME}",
}


@dataclass(frozen=True)
class Reading:
    clause: Clause
    ask: str
    # By head. A head with no label is left out.
    labels: Mapping[str, str]
    spans: tuple[tuple[Span, str], ...]
    # Each measure, field, condition or dimension with a role, and where it stands in the clause.
    words: tuple[tuple[str, str, int], ...]

    @property
    def follows(self) -> bool:
        """Whether it goes on from the last answer."""
        return self.ask == SAME or "follow" in self.labels

    @property
    def equalities(self) -> list[tuple[Span, str]]:
        """Each plain number that stands by a tested figure, as in "a price of 20"."""
        tested = {at: name for role, name, at in self.words if role == "tested"}
        return [
            (span, tested[word.start])
            for span in self.having("number", NONE)
            for word in self.clause.words
            if word.start in tested and self.clause.is_value_of(word, span)
        ]

    def names(self, *roles: str) -> list[str]:
        return list(dict.fromkeys(name for role, name, _ in self.words if role in roles))

    def having(self, kind: str, *roles: str) -> list[Span]:
        return [span for span, role in self.spans if span.kind == kind and role in roles]


def is_about_data(ask: str) -> bool:
    return ask.partition(".")[0] not in (DOCUMENTS, SAY, REMEMBER, RECALL, FORGET)


def bare_name(name: str) -> str:
    """A field without its record."""
    return name.rpartition(".")[2]


def kind_of(ask: str, domain: Domain) -> str:
    kinds: dict[str, Collection[str]] = {
        "tool": domain.tool,
        "measure": domain.measure,
        "condition": domain.condition,
    }
    return next(
        (k for k, names in kinds.items() if ask in names), "field" if "." in ask else "list"
    )


def said_by(ask: str, domain: Domain) -> set[str]:
    """The meanings that an ask covers. "Low" covers "products", and a price covers its record."""
    grain = domain.condition[ask].grain[:1] if ask in domain.condition else ()
    return {*ask.split("."), *grain}


def accounts_for(keyword: Keyword, said: Collection[str]) -> bool:
    """Whether a reading with these labels and roles makes use of such a word."""
    if keyword.tag in ("pronoun.time", "pronoun.place"):
        return True  # Every reading takes these from the thread.
    uses = _USES.get(keyword.group) or _USES.get(keyword.name, "")
    return any(use in said for use in uses.split())


@dataclass(frozen=True)
class Weights:
    # What a clause asks for; its labels; the role of each mention; and where a name belongs.
    asks: Linear
    labels: Linear
    mentions: Linear
    names: Linear
    # How often the examples about data have each word, and each pair of Chinese characters.
    counts: Mapping[str, int]
