"""Keeps a large index of names as JSON, under the hash of all that it was made from."""

import hashlib
import json
import logging
import tempfile
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from assistant.engine.domain.catalogue import Entity
from assistant.engine.mentions.entities.names import NameIndex
from assistant.engine.mentions.lexicon import Lexicon

logger = logging.getLogger(__name__)

# Fewer are indexed too quickly to be worth a file.
_LEAST_THINGS = 1000


def cached_index(
    things: Sequence[Entity], lexicon: Lexicon, codes_only: bool, path: Path
) -> NameIndex:
    if len(things) < _LEAST_THINGS:
        return NameIndex(things, lexicon.tokenise, codes_only)
    digest = _digest(things, lexicon)
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())[digest]
        return NameIndex(things, lexicon.tokenise, codes_only, stored)
    index = NameIndex(things, lexicon.tokenise, codes_only)
    try:
        _save(json.dumps({digest: index.stored()}), path)
    except OSError as error:
        logger.warning("Cannot save %s, so each start indexes the names: %s", path, error)
    return index


def _digest(things: Sequence[Entity], lexicon: Lexicon) -> str:
    """Of the names themselves, since a restore or another system changes them with no stamp."""
    rows = [(each.dimension, each.key, each.name, each.aliases, each.codes) for each in things]
    digest = hashlib.sha256(json.dumps([unicodedata.unidata_version, rows]).encode())
    words = [path for folder in lexicon.folders for path in sorted(folder.glob("words/*.*"))]
    for path in [*words, *sorted(Path(__file__).parents[1].rglob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _save(text: str, path: Path) -> None:
    """Another process sees the whole file or none of it."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
