"""Generates a clause's readings, likeliest first, and pools those that give the same step.

A reading is one choice for each decision, and its probability is the product of theirs. Readings
that cannot be built into a well-typed step are dropped, so none leaves out a part of the question.
"""

import heapq
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from math import prod

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.linear import Scores
from assistant.engine.core.plan import Question, Step
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.masking import Word
from assistant.engine.mentions.spans import Span
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning.choices import choice_words
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.features import Features, given_ask
from assistant.engine.planning.generic import asks_named
from assistant.engine.planning.readings import (
    ANY,
    IDLE,
    NONE,
    SAME,
    SPAN_ROLES,
    WORD_ROLES,
    Reading,
    Weights,
    accounts_for,
    bare_name,
    is_about_data,
    said_by,
)

# These bound the search, and so a turn's time. They do not weigh one reading against another.
_MOST_READINGS, _MOST_ASKS, _LEAST_CHANCE, _NEGLIGIBLE = 400, 8, 0.001, 0.005

# What a reading comes to: a step to run, or a question that must be answered first.
Outcome = Step | Question
# One decision: what it is about, and its choices with their probabilities, likeliest first.
Decision = tuple[str | Span | Word, list[tuple[str, float]]]


@dataclass
class Candidate:
    outcome: Outcome
    # Its likeliest reading, and the probability of all its readings together.
    reading: Reading
    probability: float
    # The word lists of the operator words that this reading makes no use of.
    idle: list[str]
    # The probability of its ask alone.
    asked: float


class Ranker:
    """Works on one clause."""

    def __init__(self, clause: Clause, weights: Weights, domain: Domain) -> None:
        self._clause, self._weights, self._domain = clause, weights, domain
        self._features = Features(clause)
        self._whole = self._features.of_clause()
        self._seen: dict[tuple[int, int], Scores] = {}
        self.asks = weights.asks.probabilities(weights.asks.scores(self._whole), "ask")
        if clause.scanner.generic:
            self.asks = asks_named(self.asks, clause, domain)

    def chances_of_cut(self, at: int) -> dict[str, float]:
        """Whether a second question starts at this token, or a remark ends or starts there."""
        model = self._weights.mentions
        chances = model.probabilities(model.scores(self._features.of_cut(at)), "cut")
        return {"question": 1} if self._asks_twice(at) else chances

    def _asks_twice(self, at: int) -> bool:
        """After "how many…?" or "how many…, and", another asking word starts a second question."""
        clause = self._clause
        asking = [k.start for k in clause.keywords if k.tag in QUESTION_WORDS]
        joined = any(
            k.tag == "link.clause" and k.start == at and k.end in asking for k in clause.keywords
        )
        mark = clause.tokens[at - 1].text
        apart = mark == "?" or (mark == "," and joined)
        return apart and bool(asking) and min(asking) < at <= max(asking)

    def candidates(
        self, build: Callable[[Reading], Outcome], same: Callable[[Outcome], Hashable]
    ) -> list[Candidate]:
        """Likeliest first. `build` raises InvalidPlan for a reading that makes no sense."""
        likely = heapq.nlargest(_MOST_ASKS, self.asks, key=self.asks.__getitem__)
        if (top := self._domain.tool.get(likely[0])) and top.amount:
            # A write-off that cannot be read must not leave an order as the best reading.
            others = (each.name for each in self._domain.tools if each.writes and not each.amount)
            far = {ask for ask in others if self.asks.get(ask, 0) < self.asks[top.name] / 2}
            likely = [ask for ask in likely if ask not in far]
        streams = (self._readings(ask) for ask in likely if self.asks[ask] > _LEAST_CHANCE)
        found: dict[Hashable, Candidate] = {}
        total = 0.0
        for bound, reading, chance, idle in islice(
            heapq.merge(*streams, key=lambda r: -r[0]), _MOST_READINGS
        ):
            if bound <= total * _NEGLIGIBLE:
                break
            try:
                outcome = build(reading)
            except InvalidPlan:
                continue
            new = Candidate(outcome, reading, 0, idle, self.asks.get(reading.ask, 1))
            found.setdefault(same(outcome), new).probability += chance
            total += chance
        return sorted(found.values(), key=lambda candidate: -candidate.probability)

    def _readings(self, ask: str) -> Iterator[tuple[float, Reading, float, list[str]]]:
        """A bound on all later readings, the reading, its probability, and its idle operators."""
        clause, base = self._clause, self.asks[ask]
        decisions = self._decisions(ask)
        # "Average" asks for nothing more of a measure that is a mean.
        implicit = [str(getattr(self._domain.measure.get(ask), "aggregate", ""))]
        operators: list[tuple[Keyword, dict[str, float]]] = []
        if is_about_data(ask):
            base *= self._chance_of_lead(ask)
            # What the data does not record is never passed over, except in a preamble.
            chosen = choice_words(self._domain.tool.get(ask), clause)
            unrecorded = (k.start for k in clause.keywords if k.group == "unrecorded")
            base *= all(clause.is_aside(at) or at in chosen for at in unrecorded)
            unknown = (word for word in clause.unknown if word.start not in chosen)
            odd = (self._chances("unknown", word.start, word.stop) for word in unknown)
            base *= min((chances.get(IDLE, 1) for chances in odd), default=1)
            operators = [
                (
                    k,
                    {}
                    if clause.negates_a_name(k)
                    else self._chances("operator", k.start, k.end, ask, k.tag),
                )
                for k in clause.operators
            ]
        for chance, choices in _best_first([options for _, options in decisions]):
            reading = self._reading(
                ask, [(d[0], c) for d, c in zip(decisions, choices, strict=True)]
            )
            said = {ask, *implicit, *choices, *(role for role, _, _ in reading.words)}
            idle = [(k.tag, p.get(IDLE, 0)) for k, p in operators if not accounts_for(k, said)]
            own = base * chance * prod(p for _, p in idle)
            yield base * chance, reading, own, [tag for tag, _ in idle]

    def _chance_of_lead(self, ask: str) -> float:
        """Against the likeliest choice: a word that means the ask leads, and no other does."""
        own, chance = [], 1.0
        for word in self._clause.words:
            leads = self._chances("leads", word.start, word.end).get("True", 0.5)
            if bare_name(ask) in self._meanings(word):
                own.append(leads / max(leads, 1 - leads))
            else:
                chance *= (1 - leads) / max(leads, 1 - leads)
        return chance * max(own, default=1)

    def _decisions(self, ask: str) -> list[Decision]:
        clause, model = self._clause, self._weights.labels
        scores = model.scores(self._whole | given_ask(ask, self._domain))
        heads = [*model.heads] if is_about_data(ask) else ["follow"]
        found: list[tuple[str | Span | Word, Mapping[str, float]]] = [
            (head, model.probabilities(scores, head))
            for head in heads
            if (head, ask) != ("follow", SAME)
        ]
        if is_about_data(ask):
            covered = said_by(ask, self._domain)
            words = (word for word in clause.words if covered.isdisjoint(self._meanings(word)))
            found += [(word, self._word_roles(word, ask)) for word in words]
            spans = [span for span in clause.spans if span.kind != "compare"]
            found += [(span, self._span_roles(span, ask)) for span in spans]
        return [(about, _likely(chances)) for about, chances in found]

    def _word_roles(self, word: Word, ask: str) -> dict[str, float]:
        roles = self._chances("word", word.start, word.end, ask, word.tag)
        senses = self._chances("sense", word.start, word.end, ask, word.tag)
        choices = {IDLE: roles.get(IDLE, 0)}
        for role, chance in ((role, p) for role, p in roles.items() if self._is_licensed(role)):
            able = [m for m in word.meanings if role in WORD_ROLES[self._clause.scanner.kinds[m]]]
            weights = {meaning: senses.get(meaning, _LEAST_CHANCE) for meaning in able}
            choices |= {
                f"{role}={m}": chance * w / sum(weights.values()) for m, w in weights.items()
            }
        return choices

    def _span_roles(self, span: Span, ask: str) -> dict[str, float]:
        head = "thing" if span.kind == "ordinal" else span.kind
        chances = self._chances(head, span.start, span.end, ask, span.kind)
        if head == "threshold":
            sides = [NONE, *self._clause.figures_beside(span)]
            return {side: chances.get(side, 1) for side in sides}
        if head != "thing":
            return chances
        # A preposition settles a role, since stock sent the wrong way is a costly mistake.
        able = [role for role, of in self._domain.roles.items() if of == span.dimension]
        wanted = self._domain.tool[ask].roles if ask in self._domain.tool else ()
        keywords = self._clause.keywords if wanted else ()
        asking = (k.start for k in keywords if k.tag == "toward.asking")
        toward = "from" if span.end in asking else "to"
        for k in keywords:
            role = k.name if k.group == "role" else toward if k.tag == "toward.word" else None
            if role and k.end == span.start and role in able and role in wanted:
                return {role: 1, "old": chances.get("old", 0)}
        able += [NONE, *SPAN_ROLES, *["nth"] * (span.kind == "ordinal")]
        return {role: p for role, p in chances.items() if role in able and self._is_licensed(role)}

    def _is_licensed(self, role: str) -> bool:
        """Nothing is negated in a clause that has no word for it."""
        return role not in ("not", "none") or self._clause.has("exclude", "negation")

    def _reading(self, ask: str, choices: list[tuple[str | Span | Word, str]]) -> Reading:
        labels = {
            about: label for about, label in choices if isinstance(about, str) and label != NONE
        }
        uses = [(label, about.start) for about, label in choices if isinstance(about, Word)]
        # A label learned for categories stands for the attribute, such as a brand, that is named.
        actual = {
            self._clause.scanner.like.get(m, m): m for w in self._clause.words for m in w.meanings
        }
        ask = ".".join(actual.get(part, part) for part in ask.split("."))
        uses += [(labels.pop("implied"), -1)] if "implied" in labels else []
        words = [
            (use.partition("=")[0], use.partition("=")[2], at) for use, at in uses if "=" in use
        ]
        return Reading(
            self._clause,
            ask,
            labels,
            tuple((about, role) for about, role in choices if isinstance(about, Span)),
            tuple((role, bare_name(ask) if name == ANY else name, at) for role, name, at in words),
        )

    def _meanings(self, word: Word) -> list[str]:
        return [self._clause.scanner.like.get(meaning, meaning) for meaning in word.meanings]

    def _chances(
        self, head: str, start: int, end: int, ask: str = "", tag: str = ""
    ) -> dict[str, float]:
        model = self._weights.mentions
        if (start, end) not in self._seen:
            self._seen[start, end] = model.scores(self._features.of_mention(start, end))
        given = model.scores(given_ask(ask, self._domain, tag)) if ask else 0
        return model.probabilities(self._seen[start, end] + given, head)


def _likely(chances: Mapping[str, float]) -> list[tuple[str, float]]:
    total = sum(chances.values()) or 1
    kept = ((label, chance / total) for label, chance in chances.items())
    return sorted((p for p in kept if p[1] > _LEAST_CHANCE), key=lambda p: -p[1]) or [(NONE, 1.0)]


def _best_first(decisions: list[list[tuple[str, float]]]) -> Iterator[tuple[float, list[str]]]:
    """Every way to make the decisions, in falling order of probability."""
    heap = [(-prod(options[0][1] for options in decisions), (0,) * len(decisions), 0)]
    while heap:
        chance, picks, last = heapq.heappop(heap)
        yield -chance, [options[pick][0] for options, pick in zip(decisions, picks, strict=True)]
        for at in range(last, len(decisions)):
            if (pick := picks[at] + 1) < len(options := decisions[at]):
                moved = chance * options[pick][1] / options[pick - 1][1]
                heapq.heappush(heap, (moved, (*picks[:at], pick, *picks[at + 1 :]), at))
