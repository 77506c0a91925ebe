"""Fits a log-linear model by maximum likelihood, with AdaGrad."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from assistant.engine.core.linear import STEP, Linear, hashed

# One example: its features, and the right label for each head that it teaches.
Row = tuple[Collection[str], Mapping[str, str]]

# The damping slows the weights of rare features, so that common ones explain what they can.
_BATCH, _RATE, _DAMPING = 64, 0.15, 2
# A small set is passed over more often, so that every set gets about this many steps.
_STEPS, _LEAST_EPOCHS, _MOST_EPOCHS = 3000, 4, 15
# The steps between two of the weights that are averaged.
_EVERY = 25
# Weights under this many steps of `STEP` change no answer, and are most of the file.
_LEAST_KEPT = 2


def fit(rows: Sequence[Row]) -> Linear:
    found: dict[str, set[str]] = {}
    for _, labels in rows:
        for head, label in labels.items():
            found.setdefault(head, set()).add(label)
    heads = {head: sorted(found[head]) for head in sorted(found)}
    column = {pair: at for at, pair in enumerate((h, x) for h in heads for x in heads[h])}
    sizes = [len(labels) for labels in heads.values()]
    starts, head_of = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(sizes)), sizes)
    wanted = np.zeros((len(rows), len(column)), dtype=np.float32)
    for at, (_, labels) in enumerate(rows):
        wanted[at, [column[pair] for pair in labels.items()]] = 1
    taught = np.add.reduceat(wanted, starts, axis=1)[:, head_of]

    hashes = [np.sort(hashed(features)) for features, _ in rows]
    features, places, counts = np.unique(
        np.concatenate(hashes), return_inverse=True, return_counts=True
    )
    ends = np.cumsum([0, *map(len, hashes)])
    matrix = csr_matrix((np.ones(len(places), dtype=np.float32), places, ends))
    # A large set can spare the features that only one example has.
    common = counts > (len(rows) > 2 * _STEPS)
    matrix, features = matrix[:, common], features[common]

    random = np.random.default_rng(0)
    weights = np.zeros((len(features), len(column)), dtype=np.float32)
    squares = np.full_like(weights, _DAMPING)
    epochs = np.clip(_STEPS * _BATCH // len(rows), _LEAST_EPOCHS, _MOST_EPOCHS)
    batches = [
        batch
        for _ in range(epochs + 1)
        for batch in np.array_split(random.permutation(len(rows)), 1 + len(rows) // _BATCH)
    ]
    # The weights are averaged over the last two passes, so that the order of the rows matters less.
    averaged = set(range(len(batches) - 1, len(batches) * (epochs - 1) // (epochs + 1), -_EVERY))
    mean = np.zeros_like(weights)
    for at, batch in enumerate(batches):
        part = matrix[batch]
        used, indices = np.unique(part.indices, return_inverse=True)
        part = csr_matrix((part.data, indices, part.indptr), shape=(len(batch), len(used)))
        scores = part @ weights[used]
        odds = np.exp(scores - np.maximum.reduceat(scores, starts, axis=1)[:, head_of])
        chances = odds / np.add.reduceat(odds, starts, axis=1)[:, head_of]
        gradient = part.T @ ((chances - wanted[batch]) * taught[batch])
        squares[used] = summed = squares[used] + gradient * gradient
        weights[used] -= _RATE * gradient / np.sqrt(summed)
        if at in averaged:
            mean += weights

    whole = np.rint(mean / (len(averaged) * STEP)).clip(-127, 127).astype(np.int8)
    whole[abs(whole) < _LEAST_KEPT] = 0
    live = whole.any(axis=1)
    sparse = csr_matrix(whole[live])
    lengths, columns = np.diff(sparse.indptr).astype(np.uint16), sparse.indices.astype(np.uint16)
    return Linear(heads, features[live], lengths, columns, sparse.data)
