"""The setting in which a figure is worked out: its groups, filters and tests."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

from assistant.engine.core.algebra import Change, Figure, Filters, Scoped, Test
from assistant.engine.core.values import Period
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import CALENDAR_GRAINS
from assistant.engine.queries.outline import Names

# One part for each of the names in some `by`.
Key = tuple[Any, ...]
# Nothing is read until a figure is needed, so that all the reads of a fact can share one scan.
LazyKeys = Callable[[], Iterable[Key]]


@dataclass(frozen=True)
class Sieve:
    """Tests that need figures, and the groups that pass them."""

    by: Names
    tests: tuple[Test, ...]
    passing: Callable[[], dict[Key, None]]


@dataclass(frozen=True)
class Frame:
    by: Names
    filters: Filters
    # Tests that the database applies to the rows of a fact.
    picks: tuple[Test, ...] = ()
    sieves: tuple[Sieve, ...] = ()
    # What is being counted or aggregated over. A figure's own filters never remove these groups.
    over: Names = ()
    # Whether each group is tested, so that a group with no rows matters too.
    judged: bool = False
    # Inside the whole of a share: the dimensions that are neither filtered nor grouped.
    across: Names = ()
    # Inside a change: the change, and whether this is its base period.
    change: Change | None = None
    in_base: bool = False

    def by_also(self, *names: str) -> "Frame":
        return replace(self, by=tuple(dict.fromkeys((*self.by, *names))))

    def untested(self) -> "Frame":
        return replace(self, picks=(), sieves=())

    def within(self, part: Scoped, domain: SemanticModel) -> "Frame":
        """With a part's own filters in place of the query's."""
        own, outer = {*part.include, *part.exclude, *part.ignoring}, self.filters
        # A product that is named needs no category to find it.
        owned = {each.name for each in domain.dimensions if each.via in part.include}
        fixed = {
            *part.include,
            *part.ignoring,
            *self.across,
            *(CALENDAR_GRAINS if part.period else ()),
        }
        fixed |= {name for name in owned if domain.dimension[name].via in self.by}

        def merged(theirs: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
            kept = {name: keys for name, keys in theirs.items() if name not in own | owned}
            return {name: keys for name, keys in (kept | ours).items() if name not in self.across}

        filters = Filters(
            include=merged(outer.include, part.include),
            exclude=merged(outer.exclude, part.exclude),
            roles=merged(outer.roles, part.roles),
            period=part.period or outer.period,
        )
        by = tuple(name for name in self.by if name not in fixed or name in self.over)
        return replace(self, by=by, filters=filters)


@dataclass(frozen=True, eq=False)
class Column:
    """A figure in a frame."""

    figure: Figure
    # Takes keys of the frame, and gives None where the figure is unknown or has no meaning.
    values: Callable[[Sequence[Key]], list[Any]]
    # The frame's groups that the figure differs by.
    by: Names
    # The columns that it is worked out from.
    parts: tuple["Column", ...] = ()
    # Given whether to add those with nothing in them, the frame's groups that it has a figure for.
    groups: Callable[[bool], list[LazyKeys]] = field(default=lambda _: [])
    period: Period | None = None

    def at(self, key: Key) -> Any:
        return self.values([key])[0]


def projected(keys: Iterable[Key], by: Names, onto: Names) -> Iterable[Key]:
    """Each key with only the parts for `onto`."""
    if by == onto:
        return keys
    if len(onto) > 1:
        return map(itemgetter(*map(by.index, onto)), keys)
    return zip(map(itemgetter(by.index(onto[0])), keys)) if onto else (() for _ in keys)


def united(sources: Iterable[LazyKeys]) -> list[Key]:
    """Each key once. Most sources are dicts, whose keys are then not hashed again."""
    found: dict[Key, None] = {}
    for source in sources:
        found |= dict.fromkeys(source())
    return list(found)


def in_key_order(keys: Iterable[Key]) -> list[Key]:
    keys = list(keys)
    try:
        return sorted(keys, key=itemgetter(0) if keys and len(keys[0]) == 1 else None)
    except TypeError:  # None cannot be compared, and goes first.
        return sorted(keys, key=lambda key: [(part is not None, part) for part in key])
