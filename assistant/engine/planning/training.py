"""Trains the classifier's heads from the labelled examples."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from assistant.engine.core.plan import DOCUMENTS
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.masking import Item, message_features, neighbour_features
from assistant.engine.mentions.scanner import Scanner
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.classifier import NONE, Heads, feature_values
from assistant.engine.planning.examples import (
    AMOUNTS,
    ANY,
    PLACEHOLDER,
    SAME,
    Example,
    Labels,
    is_about_data,
    read_examples,
)
from assistant.engine.planning.model_cache import Stored

# Dates in examples are masked, so which day they are read on does not matter.
_ANY_DAY = date(2024, 1, 1)
# Words this rare in the examples stand in for the unknown words of real messages.
_RARE = 4
Row = tuple[set[str], dict[str, str]]


@dataclass(frozen=True)
class Parsed:
    items: list[Item]
    # The role that each placeholder was written with, by the token that it starts at.
    roles: dict[int, str]
    labels: Labels


def train_classifier(examples: Sequence[Example], scanner: Scanner) -> Stored:
    parsed = [parse(example, scanner) for example in examples]
    about_data = [each for each in parsed if is_about_data(each.labels.ask)]
    vocabulary = Counter(word for each in about_data for word in _words(each.items))
    seen = Counter(word for each in parsed for word in {item.general for item in each.items})
    common = frozenset(word for word, count in seen.items() if count > 1)
    groups = sorted({group for each in parsed for group in each.labels.by})
    clauses = [(message_features(e.items, common), _targets(e.labels, groups)) for e in parsed]
    neighbours = [row for each in about_data for row in _neighbour_rows(each, vocabulary)]
    heads = {"clause": _fit(clauses), "neighbours": _fit(neighbours)}
    index = {name: [list(each.features), each.columns] for name, each in heads.items()}
    taught = Counter(f"{head}={label}" for _, targets in clauses for head, label in targets.items())
    words = {"vocabulary": dict(vocabulary), "common": sorted(common), "examples": dict(taught)}
    return {**index, **words}, {name: each.weights for name, each in heads.items()}


def train_meaning(
    domain: Domain, scanner: Scanner, embed: Callable[[list[Item]], list[float]]
) -> Stored:
    """Embedding is the slow part, so an ask with many examples gives only a sample of them."""
    by_ask: dict[str, list[Example]] = defaultdict(list)
    for example in read_examples(domain):
        by_ask[example.labels.ask].append(example)
    by_ask.pop(ANY, None)
    sample = [
        example
        for examples in by_ask.values()
        for example in Random(0).sample(
            examples, min(len(examples), round(7 * len(examples) ** 0.5))
        )
    ]
    vectors = np.array([embed(parse(example, scanner).items) for example in sample])
    centre = vectors.mean(axis=0)
    asks, weights = _linear(vectors - centre, [example.labels.ask for example in sample], 2.0)
    weights[:, -1] -= weights[:, :-1] @ centre
    return {"asks": asks}, {"weights": weights.T.astype(np.float32)}


def parse(example: Example, scanner: Scanner) -> Parsed:
    tokens = scanner.lexicon.tokenise(example.text, masks=True)
    spans, roles = [], {}
    for at, token in enumerate(tokens):
        if found := PLACEHOLDER.fullmatch(token.raw):
            name, role = found.groups()
            kind = "thing" if name not in AMOUNTS else name if name in AMOUNTS[:2] else "number"
            spans.append(
                Span.model_validate({"kind": kind, "start": at, "end": at + 1, "dimension": name})
            )
            roles[at] = role or (name if name in ("limit", "quantity") else NONE)
    return Parsed(
        scanner.items(tokens, scanner.scan(tokens, spans, _ANY_DAY)), roles, example.labels
    )


def _words(items: Sequence[Item]) -> Iterator[str]:
    yield from (item.general for item in items if not item.span)
    for first, second in pairwise(items):
        if not (first.word.isascii() or second.word.isascii()):
            yield first.word + second.word


def _targets(labels: Labels, groups: Sequence[str]) -> dict[str, str]:
    """The label for each head that this example can teach."""
    targets = {} if labels.ask == ANY else {"ask": labels.ask}
    if labels.ask == DOCUMENTS or (is_about_data(labels.ask) and labels.ask != SAME):
        targets["follow"] = str(labels.follow)
    if is_about_data(labels.ask):
        targets |= {
            "order": labels.order or NONE,
            "compare": labels.compare or NONE,
            "count": str(labels.count),
            "total": str(labels.total),
        }
        if labels.ask != ANY:
            targets["condition"] = labels.condition or NONE
            targets |= {f"by {group}": str(group in labels.by) for group in groups}
    return targets


def _neighbour_rows(example: Parsed, vocabulary: Mapping[str, int]) -> Iterator[Row]:
    items = example.items
    for at, item in enumerate(items):
        if item.span and item.span.start in example.roles:
            targets = {f"{item.span.kind} role": example.roles[item.span.start]}
            targets |= {"name": "True"} if item.span.kind == "thing" else {}
            yield neighbour_features(items, at, at + 1), targets
    rare = [
        not i.span
        and i.word.isalpha()
        and vocabulary[i.general] <= _RARE * (1 if i.word.isascii() else 3)
        for i in items
    ]
    for is_rare, run in groupby(range(len(items)), key=rare.__getitem__):
        if is_rare and (places := list(run)):
            yield neighbour_features(items, places[0], places[-1] + 1), {"name": "False"}


def _fit(rows: Sequence[Row]) -> Heads:
    counts = Counter(feature for features, _ in rows for feature in features)
    # A small domain cannot spare the features that only one example has.
    least = 2 if len(rows) > 3000 else 1
    index = {
        f: at
        for at, f in enumerate(sorted(f for f, n in counts.items() if n >= least or f[0] == "w"))
    }
    kept = [sorted(feature for feature in features if feature in index) for features, _ in rows]
    matrix = csr_matrix(
        (
            np.concatenate([feature_values(features) for features in kept or [[]]]),
            [index[feature] for features in kept for feature in features],
            np.cumsum([0, *map(len, kept)]),
        ),
        shape=(len(rows), len(index)),
    )
    columns, weights = [], []
    for head in sorted({head for _, targets in rows for head in targets}):
        taught = [at for at, (_, targets) in enumerate(rows) if head in targets]
        labels = [rows[at][1][head] for at in taught]
        if len(set(labels)) < 2:
            continue
        names, found = _linear(matrix[taught], labels, 2.5)
        weights += list(found)
        columns += [[head, name] for name in names]
    table = np.array(weights, dtype=np.float16).reshape(len(columns), len(index) + 1)
    return Heads(index, columns, np.ascontiguousarray(table.T))


def _linear(matrix: Any, labels: list[str], fit: float) -> tuple[list[str], NDArray[np.float64]]:
    """A row of weights for each label, with its bias last."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LinearSVC(C=fit, dual=True, tol=0.02, random_state=0).fit(matrix, labels)
    weights = np.column_stack([model.coef_, model.intercept_])
    # With two labels scikit-learn gives the weights of the second alone.
    return list(map(str, model.classes_)), weights if len(weights) > 1 else np.vstack(
        [-weights, weights]
    )
