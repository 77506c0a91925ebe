"""The planner's trained weights: shipped for the built-in domains, and otherwise trained once."""

import hashlib
import json
import logging
import tempfile
import zipfile
import zlib
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from assistant.engine.core.linear import Linear
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.scanner import Scanner, declared_words
from assistant.engine.planning.examples import example_files
from assistant.engine.planning.generic import as_trained
from assistant.engine.planning.readings import Weights

logger = logging.getLogger(__name__)

FILE = "planner.npz"
# The code that decides what the weights are, under engine/.
_CODE = (
    "core/linear mentions/lexicon mentions/masking mentions/numbers mentions/periods "
    "mentions/scanner mentions/tokens planning/clause planning/examples planning/features "
    "planning/fitting planning/generic planning/readings planning/templates planning/training"
)
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error)
_MOST_CACHED = 8
_MODELS = ("asks", "labels", "mentions", "names")


def load_weights(domain: Domain, scanner: Scanner, cache: Path) -> Weights:
    taught = as_trained(domain)
    digest = sources_digest(taught)
    cached = cache / "planners" / f"{domain.name}-{digest}.npz"
    # Domains with the same sources, such as two new ones, have the same weights.
    for path in (domain.data / FILE, *cached.parent.glob(f"*-{digest}.npz")):
        if found := read(path, digest):
            return found
    logger.warning("Training the planner for %s. This happens once.", domain.name)
    from assistant.engine.planning.training import train  # It needs SciPy, which is slow to import.

    weights = train(taught, scanner if taught is domain else Scanner(taught))
    try:
        write(weights, cached, digest)
        older = sorted(
            cached.parent.glob(f"{domain.name}-*"), key=lambda each: each.stat().st_mtime
        )
        for path in older[:-_MOST_CACHED]:
            path.unlink(missing_ok=True)
    except OSError as error:
        logger.warning("Cannot cache the planner in %s, so each start trains it: %s", cache, error)
    return weights


def sources_digest(domain: Domain) -> str:
    """A hash of all that training reads. A store's own attributes are not a part of it."""
    words = [path for folder in domain.folders for path in sorted(folder.glob("words/*.toml"))]
    code = [Path(__file__).parents[1] / f"{name}.py" for name in _CODE.split()]
    declared = [
        [(each.name, each.via, each.exact) for each in domain.dimensions if not each.called],
        [(each.name, each.writes) for each in domain.tools],
        [(each.name, each.grain) for each in domain.conditions],
        [
            (each.name, [(field.name, field.kind) for field in each.fields])
            for each in domain.records
        ],
        declared_words(domain),
    ]
    digest = hashlib.sha256(json.dumps(declared).encode())
    for path in [*example_files(domain), *words, domain.folders[0] / "periods.toml", *code]:
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def read(path: Path, digest: str) -> Weights | None:
    """None if the file is missing, damaged or from other sources. It holds no pickle."""
    with suppress(*_UNREADABLE), np.load(path, allow_pickle=False) as file:
        if (index := json.loads(file["index"].tobytes()))["digest"] == digest:
            arrays = [field.name for field in fields(Linear)[1:]]
            models = {m: Linear(index[m], *(file[f"{m}.{a}"] for a in arrays)) for m in _MODELS}
            return Weights(**models, counts=index["counts"])
    return None


def write(weights: Weights, path: Path, digest: str) -> None:
    """Another process sees the whole file or none of it."""
    index = {"digest": digest, "counts": weights.counts}
    arrays: dict[str, Any] = {}
    for name in _MODELS:
        model = getattr(weights, name)
        index[name] = model.heads
        arrays |= {f"{name}.{each.name}": getattr(model, each.name) for each in fields(Linear)[1:]}
    arrays["index"] = np.frombuffer(json.dumps(index, ensure_ascii=False).encode(), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
    Path(file.name).chmod(0o644)
    Path(file.name).replace(path)
