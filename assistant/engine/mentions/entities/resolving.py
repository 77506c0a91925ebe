"""Turns the names in a request into keys, for callers that do not know the keys."""

from datetime import date

from assistant.engine.core.errors import InvalidPlan, unknown_name
from assistant.engine.core.plan import Request
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.reader import Reader

_MOST_LISTED = 8


def with_keys(request: Request, reader: Reader, domain: Domain) -> Request:
    """Raises InvalidPlan, which lists what was near, unless each name means one entity."""

    def keys(filters: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {
            dimension: tuple(key_of(name, dimension, reader) for name in names)
            for dimension, names in filters.items()
        }

    roles = {r: key_of(name, domain.roles.get(r, r), reader) for r, name in request.roles.items()}
    return request.but(include=keys(request.include), exclude=keys(request.exclude), roles=roles)


def key_of(name: str, dimension: str, reader: Reader) -> str:
    catalogue = reader.names.refresh().catalogue.entities
    if dimension not in catalogue:
        raise InvalidPlan(unknown_name("dimension", dimension, catalogue))
    if name in catalogue[dimension]:
        return name
    spans = reader.read(name[:200], date.today())
    found = [span for span in spans if span.dimension == dimension]
    keys = [key for span in found for key in span.keys]
    whole = len(spans) == 1 and spans[0].text.casefold() == name.strip().casefold()
    if whole and len(keys) == 1 and found[0].match != "near":
        return keys[0]
    near = ", ".join(catalogue[dimension][key].name for key in keys[:_MOST_LISTED])
    hint = f" It may be: {near}." if near else ""
    raise InvalidPlan(f"{name!r} is not the name of one {dimension}.{hint}")
