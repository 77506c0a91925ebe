"""Turns a clause's things into a request's filters and roles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

from assistant.engine.core.plan import Request
from assistant.engine.domain.catalogue import Catalogue
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import Shape
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.classifier import NONE
from assistant.engine.planning.clause import Clause

Keys = dict[str, tuple[str, ...]]


class Unused(Exception):
    """The request has no place for a span. Answering anyway would answer another question."""

    def __init__(self, span: Span) -> None:
        self.span = span


@dataclass
class Named:
    """The things that a clause names itself."""

    include: Keys = field(default_factory=dict)
    exclude: Keys = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)


def named_in(clause: Clause, shape: Shape) -> Named:
    named = Named()
    things = [span for span in clause.of_kind("thing") if shape.roles or not clause.is_added(span)]
    excluded = [span for span in things if clause.is_excluded(span)]
    things = [span for span in things if span not in excluded]
    for role, span in _roles(clause, things, shape).items():
        named.roles[role] = span.keys[0]
        things = [each for each in things if each.keys != span.keys]
    for spans, keys in ((things, named.include), (excluded, named.exclude)):
        for span in spans:
            dimension = span.dimension or ""
            retracted = keys is named.exclude and (
                dimension in named.include or dimension in map(shape.roles.get, named.roles)
            )
            if retracted:
                kept = (key for key in named.include.get(dimension, ()) if key not in span.keys)
                named.include |= {dimension: left} if (left := tuple(kept)) else {}
            elif dimension not in shape.filters:
                raise Unused(span)
            else:
                keys[dimension] = tuple(dict.fromkeys((*keys.get(dimension, ()), *span.keys)))
    return named


def with_named(request: Request, named: Named, domain: Domain) -> Request:
    """A new thing replaces the old ones of its family: a region replaces a store."""
    families = {each.name: each.via or each.name for each in domain.dimensions}
    replaced = {families[name] for name in named.include}
    if any(domain.dimension[name].exact for name in named.include):
        replaced = set(families.values())  # Another order is about other things altogether.
    include = {
        name: keys for name, keys in request.include.items() if families[name] not in replaced
    }
    exclude = {name: keys for name, keys in request.exclude.items() if name not in named.include}
    for name, keys in named.exclude.items():
        exclude[name] = tuple(dict.fromkeys((*exclude.get(name, ()), *keys)))
        if not (left := tuple(key for key in include.pop(name, ()) if key not in keys)):
            continue
        include[name] = left
        del exclude[name]
    return request.but(
        include=include | named.include, exclude=exclude, roles=request.roles | named.roles
    )


def with_roles_filled(
    request: Request, shape: Shape, catalogue: Catalogue, domain: Domain
) -> Request:
    """The place under discussion fills a role left open, and so does the only place there is."""
    include, roles = dict(request.include), dict(request.roles)
    for dimension in set(shape.roles.values()):
        keys = include.get(dimension, ())
        if dimension in shape.filters and not set(keys) & set(roles.values()):
            continue
        include.pop(dimension, None)
        empty = [role for role in shape.needs if role in shape.roles and role not in roles]
        if len(keys) == 1 and empty and keys[0] not in roles.values():
            roles[empty[-1]] = keys[0]
    for name in shape.needs:
        if (
            len(things := catalogue.entities.get(name, {})) == 1
            and not domain.dimension[name].exact
        ):
            include.setdefault(name, tuple(things))
    include = {name: keys for name, keys in include.items() if name in shape.filters}
    return request.but(include=include, roles=roles)


def narrowed(request: Request, clause: Clause, shape: Shape, domain: Domain) -> Request:
    """Leave the warehouse out of "which store" and "all stores", unless it is named."""
    about_orders = any(domain.dimension[name].exact for name in shape.filters)
    if (
        about_orders
        or shape.needs
        or shape.roles
        or any(map(clause.is_added, clause.of_kind("thing")))
    ):
        return request
    for cue in (cue for cue in clause.keywords if cue.group == "narrows"):
        dimension, _, key = cue.name.partition(".")
        placed = {dimension, clause.family(dimension)} & request.include.keys()
        if dimension in shape.filters and dimension not in request.group_by and not placed:
            request = request.but(include=request.include | {dimension: (key,)})
    return request


def _roles(clause: Clause, things: Sequence[Span], shape: Shape) -> dict[str, Span]:
    """The likeliest way to share the roles out, such as "from" and "to" between two stores."""
    able = [s for s in things if s.dimension in shape.roles.values() and len(s.keys) == 1][:4]
    if not able:
        return {}
    scores = [clause.roles(span) for span in able]
    # A tool that can also filter by the dimension need not give every such thing a role.
    spare = (
        len(able) if able[0].dimension in shape.filters else max(0, len(able) - len(shape.roles))
    )
    choices = permutations([*shape.roles, *[NONE] * spare], len(able))
    best = max(
        choices, key=lambda roles: sum(s.get(r, -1) for s, r in zip(scores, roles, strict=True))
    )
    return {role: span for role, span in zip(best, able, strict=True) if role != NONE}
