"""Turns the names in a step into keys, for callers that do not know the keys."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any, TypeVar

from assistant.engine.core.algebra import Filters, Keys, parts
from assistant.engine.core.errors import InvalidPlan, unknown_name
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Value
from assistant.engine.domain.catalogue import Catalogue, Entity
from assistant.engine.domain.domain import Domain
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.mentions.reader import Reader
from assistant.engine.queries.declarations import DAY_FILTERS

V = TypeVar("V", bound=Value)

# After a name: every entity that it matches, as in "milk*".
EVERY = "*"
_MOST_LISTED = 8


class UnclearName(InvalidPlan):
    """A name that means no entity, or several. With `near`, the keys only resemble it."""

    def __init__(
        self, name: str, dimension: str, found: Sequence[Entity], near: bool = False
    ) -> None:
        hint = f" It may be: {', '.join(e.name for e in found[:_MOST_LISTED])}." if found else ""
        super().__init__(f"{name!r} is not the name of one {dimension}.{hint}")
        self.name, self.dimension, self.near = name, dimension, near or not found
        self.keys = tuple(each.key for each in found)


def with_keys(step: V, domain: Domain, find: Callable[[str, str], Sequence[str]]) -> V:
    """The step with `find(name, dimension)` in place of each name, however deep its filter is."""

    def keys(filters: Keys) -> Keys:
        return filters | {
            dimension: tuple(dict.fromkeys(key for name in names for key in find(name, dimension)))
            for dimension, names in filters.items()
            if dimension not in DAY_FILTERS
        }

    def only_key(name: str, role: str) -> str:
        first, *others = find(name, domain.roles[role])
        if others:
            raise InvalidPlan(f"{role} takes one value")
        return first

    def resolved(held: Any) -> Any:
        if isinstance(held, tuple):
            return tuple(map(resolved, held))
        return with_keys(held, domain, find) if isinstance(held, Value) else held

    changes = {name: resolved(held) for name, held in vars(step).items()}
    if isinstance(step, Filters | Request):
        changes |= {"include": keys(step.include), "exclude": keys(step.exclude)}
        changes["roles"] = {role: only_key(name, role) for role, name in step.roles.items()}
    return step.but(**changes)


def entities_in(step: Value, domain: Domain) -> Iterator[tuple[str, str]]:
    """The dimension and the key of each entity in any of the step's filters."""
    for part in parts(step):
        if isinstance(part, Filters | Request):
            for dimension, keys in (*part.include.items(), *part.exclude.items()):
                yield from ((dimension, key) for key in keys)
            yield from ((domain.roles.get(role, role), key) for role, key in part.roles.items())


def keys_of(name: str, dimension: str, reader: Reader) -> tuple[str, ...]:
    """Raises UnclearName unless the name means one entity, or asks for all that it matches."""
    catalogue = reader.catalogue
    if dimension not in catalogue.entities:
        raise InvalidPlan(unknown_name("dimension", dimension, catalogue.entities))
    entities = catalogue.entities[dimension]
    if name in entities:
        return (name,)
    words = name.removesuffix(EVERY).strip()[:200]
    exact = called(words, catalogue)
    found, near = [each for each in exact if each.dimension == dimension], False
    if not found or name.endswith(EVERY):
        spans = reader.read(words, date.today())
        mine = [span for span in spans if span.dimension == dimension]
        near = not (found or (len(spans) == 1 and spans[0].text.casefold() == words.casefold()))
        near |= any(span.match == "near" for span in mine)
        matched = (entities[key] for span in mine for key in span.keys if key in entities)
        found = list(dict.fromkeys([*found, *matched]))
    if exact and not found:
        raise InvalidPlan(f"{name!r} is a {exact[0].dimension}, and not a {dimension}")
    # A list that has reached the linker's limit may not be all of them.
    most = MOST_KEYS - 1 if name.endswith(EVERY) else 1
    if near or not 0 < len(found) <= most:
        raise UnclearName(words, dimension, found, near)
    return tuple(each.key for each in found)


def called(name: str, catalogue: Catalogue) -> list[Entity]:
    """The entities of any dimension that have just this name or code."""
    folded = name.casefold()
    return [
        each
        for entities in catalogue.entities.values()
        for each in entities.values()
        if folded in map(str.casefold, (each.key, each.name, *each.aliases, *each.codes))
    ]
