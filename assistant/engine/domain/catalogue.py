"""The names of things, read from the live database."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, null, select

from assistant.engine.core.reply import Language
from assistant.engine.core.wording import CJK
from assistant.engine.queries.declarations import Dimension


@dataclass(frozen=True, slots=True)
class Entity:
    dimension: str
    key: str
    name: str
    aliases: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()

    def called(self, language: Language) -> str:
        """Its name in that language, if it has one."""
        if language == "zh" and not CJK.search(self.name):
            return next((alias for alias in self.aliases if CJK.search(alias)), self.name)
        return self.name


@dataclass(frozen=True, eq=False)
class Catalogue:
    entities: Mapping[str, Mapping[str, Entity]]

    def name(self, dimension: str, key: str, language: Language) -> str:
        thing = self.entities.get(dimension, {}).get(key)
        return thing.called(language) if thing else key


def read_catalogue(connection: Connection, dimensions: Iterable[Dimension]) -> Catalogue:
    return Catalogue({each.name: read_entities(connection, each) for each in dimensions})


def read_entities(
    connection: Connection, dimension: Dimension, only: Iterable[str] | None = None
) -> dict[str, Entity]:
    label = dimension.key if dimension.label is None else dimension.label
    aliases = null() if dimension.aliases is None else dimension.aliases
    rows = select(dimension.key, label.label("shown"), aliases, *dimension.codes)
    if only is not None:
        rows = rows.where(dimension.key.in_([*map(dimension.key.type.python_type, only)]))
    things: dict[str, Entity] = {}
    for raw, name, others, *codes in connection.execute(
        rows.where(dimension.key.is_not(None)).distinct().order_by(dimension.key)
    ).all():
        key = str(raw)
        # A category stands on many rows, and any of them may hold its aliases.
        known = things[key].aliases if key in things else ()
        if others:
            known = tuple(dict.fromkeys((*known, *filter(None, map(str.strip, others.split("|"))))))
        own_codes = tuple(map(str, filter(None, codes)))
        things[key] = Entity(dimension.name, key, str(name or key).strip(), known, own_codes)
    return things
