"""Keeps the catalogue and its indexes in step with the database."""

import gc
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from assistant.engine.domain.catalogue import Catalogue, Entity, read_entities
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.entities.name_cache import cached_index
from assistant.engine.mentions.entities.names import NameIndex
from assistant.engine.mentions.lexicon import Lexicon
from assistant.engine.storage.home import Storage, Version
from assistant.engine.storage.writes import writes_after

# Their keys go into one statement, and a database takes only so many values.
_MOST_WRITES = 1000


@dataclass(frozen=True)
class Names:
    version: Version
    catalogue: Catalogue
    names: NameIndex
    # Order numbers and the like, which every confirmed write can add to.
    references: NameIndex


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Left on, it searches the growing index for garbage again and again, and finds none."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class LiveNames:
    def __init__(self, domain: Domain, storage: Storage, lexicon: Lexicon) -> None:
        self._domain, self._storage, self._lexicon = domain, storage, lexicon
        self._loaded: Names | None = None
        self._lock = threading.Lock()

    @property
    def latest(self) -> Names:
        """As last read, with no look at the database."""
        return self._loaded or self.refresh()

    def refresh(self) -> Names:
        """Catch up, if any process has changed the data."""
        with self._storage.data.read() as connection:
            version = self._storage.version(connection)
        if (old := self._loaded) and old.version == version:
            return old
        # The lock comes first, so that those who wait for it hold no connection.
        with self._lock, self._storage.data.read() as connection:
            names, version = self._loaded, self._storage.version(connection)
            if names is None or names.version.data != version.data:
                names = self._read(connection, version)
            elif names.version != version:
                extended = self._extended(connection, version, names)
                names = extended or self._read(connection, version, kept=names)
            self._loaded = names
            return names

    @_collector_paused()
    def _read(self, connection: Connection, version: Version, kept: Names | None = None) -> Names:
        """All the references, and all the names too unless they are kept."""
        things = {
            each.name: kept.catalogue.entities[each.name]
            if kept and not each.exact
            else read_entities(connection, each)
            for each in self._domain.dimensions
        }
        names = kept.names if kept else self._index(things, exact=False)
        return Names(version, Catalogue(things), names, self._index(things, exact=True))

    def _extended(self, connection: Connection, version: Version, old: Names) -> Names | None:
        """With the references that writes have added. None if they may have done more than add."""
        writes = writes_after(connection, old.version.write)
        if writes is None or len(writes) > _MOST_WRITES or not all(writes):
            return None
        things, added = dict(old.catalogue.entities), list[Entity]()
        for dimension in self._domain.dimensions:
            keys = {key for touched in writes for key in touched.get(dimension.name, ())}
            if dimension.exact and keys:
                known, found = things[dimension.name], read_entities(connection, dimension, keys)
                if any(known[key] != found.get(key) for key in keys if key in known):
                    return None
                added += [thing for key, thing in found.items() if key not in known]
                # A copy, because running turns may be going through the old one.
                things[dimension.name] = {**known, **found}
        for thing in added:
            old.references.add_reference(thing)
        return Names(version, Catalogue(things), old.names, old.references)

    def _index(self, things: Mapping[str, Mapping[str, Entity]], exact: bool) -> NameIndex:
        # Values that the word lists name, such as a location's kind, are found through them.
        fixed = {tag.split(".")[1] for tag in self._lexicon.lists if tag.startswith("name.")}
        chosen = (
            d.name for d in self._domain.dimensions if d.exact == exact and d.name not in fixed
        )
        each = [thing for name in chosen for thing in things[name].values()]
        path = self._storage.folder / ("references.json" if exact else "names.json")
        return cached_index(each, self._lexicon, exact, path)
