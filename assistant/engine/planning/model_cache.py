"""Keeps trained models as plain arrays, under the hash of all that they were trained from."""

import hashlib
import json
import logging
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.engine.domain.domain import Domain
from assistant.engine.planning.examples import example_files

logger = logging.getLogger(__name__)

# A model: its labels and other lists as JSON, and its weights. No pickle, so loading runs no code.
Stored = tuple[dict[str, Any], dict[str, NDArray[Any]]]

_TRAINING_CODE = (
    "mentions/numbers mentions/lexicon mentions/masking mentions/periods mentions/scanner "
    "mentions/tokens planning/classifier planning/examples planning/meaning planning/training"
)
_MOST_FILES = 8


def cached(kind: str, domain: Domain, cache: Path, train: Callable[[], Stored]) -> Stored:
    path = cache / "planners" / f"{domain.name}-{kind}-{_digest(domain)}.npz"
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        return json.loads(arrays.pop("index").tobytes()), arrays
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        model = train()
    try:
        _save(model, path)
    except OSError as error:
        logger.warning("Cannot cache the planner in %s, so each start trains it: %s", cache, error)
    return model


def _digest(domain: Domain) -> str:
    words = [path for folder in domain.folders for path in sorted(folder.glob("words/*.toml"))]
    code = [Path(__file__).parents[1] / f"{name}.py" for name in _TRAINING_CODE.split()]
    families = [(each.name, each.via, each.exact) for each in domain.dimensions]
    asks = [*domain.measure, *domain.tool, *domain.condition, *domain.record]
    digest = hashlib.sha256(json.dumps([families, asks]).encode())
    for path in [*example_files(domain), *words, domain.folders[0] / "periods.toml", *code]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _save(model: Stored, path: Path) -> None:
    """Another process sees the whole file or none of it."""
    index = np.frombuffer(json.dumps(model[0], ensure_ascii=False).encode(), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        np.savez(file, allow_pickle=False, index=index, **model[1])
    Path(file.name).replace(path)
    for old in sorted(
        path.parent.glob(f"{path.stem.rpartition('-')[0]}-*.npz"),
        key=lambda each: each.stat().st_mtime,
    )[:-_MOST_FILES]:
        old.unlink(missing_ok=True)
