"""How likely each candidate is to be right, in view of its rivals and of the thread.

The scorer's decisions are each learned alone, from single lines. This logistic model sees a whole
candidate. Its features name no word and no measure, so one set of weights serves every domain.
tests/benchmarks/confidence.py fits them on conversations whose answers are known.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import Self

from assistant.engine.core.algebra import (
    Change,
    Count,
    FieldOf,
    Holds,
    MeasureOf,
    Query,
    Rank,
    parts,
)
from assistant.engine.core.plan import DOCUMENTS, Question, Step
from assistant.engine.core.shipped import shipped
from assistant.engine.domain.domain import Domain
from assistant.engine.memory.tiers import Focus
from assistant.engine.planning.candidates import Candidate, Outcome
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.readings import SAME, is_about_data, kind_of, said_by
from assistant.engine.queries.declarations import TIME_GRAINS

FILE = "common/confidence.json"
_MOST_JUDGED = 8
_TINY, _FLOOR = 1e-6, 0.003


@dataclass(frozen=True)
class Confidence:
    weights: Mapping[str, float]

    @classmethod
    def shipped(cls) -> Self:
        return cls(json.loads((shipped("data") / FILE).read_text(encoding="utf-8")))

    def ranked(
        self, candidates: Sequence[Candidate], focus: Focus, domain: Domain
    ) -> list[tuple[float, Candidate]]:
        judged = []
        for each, found in described(candidates, focus, domain):
            score = sum(self.weights.get(name, 0) * value for name, value in found.items())
            judged.append((1 / (1 + exp(-score)), each))
        return sorted(judged, key=lambda pair: -pair[0])


def described(
    candidates: Sequence[Candidate], focus: Focus, domain: Domain
) -> Iterator[tuple[Candidate, dict[str, float]]]:
    """The likeliest candidates, each with its features."""
    total = sum(each.probability for each in candidates) + _TINY
    for each in candidates[:_MOST_JUDGED]:
        share, kind = each.probability / total, _kind(each.outcome)
        rival = next((other for other in candidates if other is not each), None)
        found = {
            kind: 1.0,
            "share": share,
            "log share": log(share + _TINY) / 2,
            f"{kind}: share": share,
            f"{kind}: log total": log(total) / 2,
            f"{kind}: odds of share": _log_odds(share),
            f"{kind}: probability": each.probability,
            f"{kind}: odds": _log_odds(each.probability),
            f"{kind}: odds of ask": _log_odds(each.asked),
            f"{kind}: first": each is candidates[0],
        }
        if rival:
            weight = rival.probability / total
            found |= {
                f"{kind}: rival {name}": weight
                for name in _differences(each.outcome, rival.outcome)
            }
        if is_about_data(each.reading.ask):
            found |= dict.fromkeys(_of_reading(each, domain), 1.0)
            found |= dict.fromkeys(_of_thread(each, focus, domain), 1.0)
            found |= dict.fromkeys(_unsaid(each, focus, domain), 1.0)
        else:
            found |= {f"{kind}: {name}": 1.0 for name in _of_clause(each.reading.clause, focus)}
        yield each, found


def _log_odds(chance: float) -> float:
    return log((chance + _FLOOR) / (max(1 - chance, 0) + _FLOOR)) / 2


def _kind(outcome: Outcome) -> str:
    if isinstance(outcome, Question):
        return "which" if outcome.about is not None and not outcome.unknown else "question"
    return outcome.tool if outcome.tool in ("query", "say", "documents") else "tool"


def _differences(outcome: Outcome, rival: Outcome) -> list[str]:
    """Two readings that differ only in their rows often give the same figure."""
    if not (isinstance(outcome, Query) and isinstance(rival, Query)):
        return [_kind(rival)]
    parts = [name for name, value in vars(outcome).items() if value != getattr(rival, name)]
    more = {name: bool(getattr(outcome, name)) for name in parts}
    return [f"only {parts[0]} {more[parts[0]]}"] if len(parts) == 1 else parts


def _of_reading(candidate: Candidate, domain: Domain) -> Iterator[str]:
    reading, clause, outcome = candidate.reading, candidate.reading.clause, candidate.outcome
    yield f"ask {SAME if reading.ask == SAME else kind_of(reading.ask, domain)}"
    yield from (
        f"{head} {label}"
        for head, label in reading.labels.items()
        if head in ("operator", "count", "trend")
    )
    yield from (f"{'implied' if at < 0 else 'word'} {role}" for role, _, at in reading.words)
    yield from (
        f"{span.kind} {role}" for span, role in reading.spans if span.kind in ("thing", "number")
    )
    used, covered = {name for _, name, _ in reading.words}, said_by(reading.ask, domain)
    idle = [word for word in clause.words if (used | covered).isdisjoint(word.meanings)]
    yield from (f"idle {clause.scanner.kinds[word.meanings[0]]}" for word in idle)
    yield from (f"idle {tag}" for tag in candidate.idle)
    sure = any(span.keys and span.match != "near" for span in clause.spans)
    yield f"unknown {min(len(clause.unknown), 2)} sure names {sure}"
    yield f"ask said {any(not covered.isdisjoint(word.meanings) for word in clause.words)}"
    if isinstance(outcome, Query):
        ranked = outcome.rank and ("within" if outcome.rank.within else bool(outcome.rank.n))
        yield f"rows {min(len(outcome.by), 2)} rank {ranked}"
        yield f"rows {min(len(outcome.by), 2)} each {clause.has('operator.each')}"
        yield f"tests {min(len(outcome.where), 3)}"


def _of_thread(candidate: Candidate, focus: Focus, domain: Domain) -> Iterator[str]:
    """What the candidate keeps of the last step, beside what the message says itself."""
    reading, last = candidate.reading, focus.request
    if last is None or isinstance(candidate.outcome, Question):
        yield f"no thread {last is None} missed {focus.missed} {_kind(candidate.outcome)}"
        return
    step: Step = candidate.outcome
    clause, main = reading.clause, reading.clause.main
    named = {clause.family(span.dimension) == main for span in clause.of_kind("thing")}
    own = f"names {sorted(named)}"
    listed = "list" if any(keys[1:] for keys in focus.keys.values()) else "single"
    for name in last.include:
        if clause.family(name) not in (clause.family(span.dimension) for span in clause.spans):
            what = "main" if name == main else "group" if clause.family(name) == main else "place"
            kept = f"keeps {what} {step.include.get(name) == last.include[name]}"
            yield from (f"{kept} {own}", f"{kept} {listed} order {'order' in reading.labels}")
            yield f"{kept} period {bool(clause.of_kind('period'))}"
    if last.period and not clause.of_kind("period"):
        yield f"keeps period {step.period == last.period} has {step.period is not None}"
    follows = reading.ask == SAME or "follow" in reading.labels
    yield f"follows {follows} {listed} length {min(len(clause.items) // 4, 3)}"
    yield f"follows {follows} {own} pronoun {clause.has('pronoun')}"
    yield f"follows {follows} order {'order' in reading.labels} {listed} {own}"
    noun = any(main in word.meanings for word in clause.words)
    yield f"follows {follows} order {'order' in reading.labels} {listed} noun {noun}"


def _of_clause(clause: Clause, focus: Focus) -> Iterator[str]:
    """What tells a message that is not about the data."""
    last = focus.request
    thread = last and ("documents" if last.tool == DOCUMENTS else "data")
    yield f"thread {thread} length {min(len(clause.items) // 4, 3)}"
    yield f"unknown {min(len(clause.unknown), 2)}"
    yield f"unrecorded {clause.has('unrecorded')}"
    yield f"words {min(len(clause.words), 2)} operators {min(len(clause.operators), 2)}"
    yield from (f"{span.kind} {span.match == 'near'}" for span in clause.spans)


def _unsaid(candidate: Candidate, focus: Focus, domain: Domain) -> Iterator[str]:
    """Whether each part of a query comes from the message, from the last step, or from nowhere."""
    step, clause, last = candidate.outcome, candidate.reading.clause, focus.request
    if not isinstance(step, Query):
        return
    said = {meaning for word in clause.words for meaning in word.meanings}
    said |= {"rank"} if clause.has("rank", "sort", "moved") else set()
    if clause.of_kind("compare") or clause.has("moved", "operator.change", "cue.versus"):
        said.add("change")
    before = {*_names(last, domain)} if isinstance(last, Query) else set()
    for kind, name in _names(step, domain):
        yield f"{kind} said {name in said} before {(kind, name) in before}"


def _names(query: Query, domain: Domain) -> Iterator[tuple[str, str]]:
    """What a query is made of, each with its kind."""
    for part in parts(query):
        if isinstance(part, MeasureOf | FieldOf | Holds):
            yield part.kind, part.name
        elif isinstance(part, Change):
            yield "change", "change"
        elif isinstance(part, Rank):
            yield f"rank of {part.n and min(part.n, 2)}", "rank"
        record = part.of if isinstance(part, Count) else getattr(part, "record", "")
        if record in domain.dated_things:
            yield "record", record
    for name in query.by:
        dated = "record" if name in domain.dated_things else "time" * (name in TIME_GRAINS)
        yield dated or ("main" if name == domain.dimensions[0].name else "rows"), name
