"""Puts the names of things, and a request's filters, into the user's language."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.engine.core.algebra import Filters
from assistant.engine.core.plan import Request
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import Catalogue
from assistant.engine.domain.semantic_model import SemanticModel
from assistant.engine.queries.declarations import DAY_FILTERS

_MOST_NAMES = 3


@dataclass(frozen=True)
class Describer:
    domain: SemanticModel
    catalogue: Catalogue
    words: Wording

    def name(self, dimension: str, key: str) -> str:
        """A thing's name. A template `name.<dimension>.<key>` translates a fixed value."""
        if self.words.has(template := f"name.{dimension}.{key}"):
            return self.words.say(template)
        return self.catalogue.name(dimension, key, self.words.language)

    def describe(self, request: Filters | Request, listed: Sequence[str] = ()) -> str:
        """The request's filters in words, so that a reply can say what was understood.

        Several entities of a `listed` dimension are only counted, because the reply names them.
        """
        listed = request.group_by if isinstance(request, Request) else listed
        parts = [
            self._included(name, request.include[name], name in listed)
            for name in (*self.domain.dimension, *DAY_FILTERS)
            if name in request.include
        ]
        for role, key in request.roles.items():
            parts.append(f"{self.words.label(role)} {self.name(self.domain.roles[role], key)}")
        parts += [
            self.words.say("scope.without", names=self._things(name, keys, listed=False))
            for name, keys in request.exclude.items()
        ]
        return self.words.say("separator.clause").join(parts)

    def _included(self, dimension: str, keys: Sequence[str], listed: bool) -> str:
        """A template `scope.only.<dimension>` words the filter, as in "stores only"."""
        names = self._things(dimension, keys, listed)
        template = f"scope.only.{dimension}"
        return self.words.say(template, names=names) if self.words.has(template) else names

    def _things(self, dimension: str, keys: Sequence[str], listed: bool) -> str:
        if len(keys) > (1 if listed else _MOST_NAMES):
            return self.words.say("scope.chosen", things=self.words.counted(len(keys), dimension))
        return self.words.join(self.name(dimension, key) for key in keys)
