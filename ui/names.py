"""Completes the name that is being typed, from the catalogue."""

import re
from functools import lru_cache
from itertools import islice

from fastapi import APIRouter, Request

from assistant.engine.core.wording import CJK
from assistant.engine.domain.catalogue import Catalogue
from ui.site import Site

_MOST_NAMES, _LONGEST = 6, 40
_WORD_START = re.compile(rf"{CJK.pattern}|(?<![a-z0-9])[a-z0-9]", re.IGNORECASE)


def routes(site: Site) -> APIRouter:
    router = APIRouter()

    @router.get("/names")
    def names(request: Request, typed: str = "") -> dict[str, object]:
        catalogue = site.visit(request).runner.services.reader.names.refresh().catalogue
        fragment, found = complete(typed, catalogue)
        return {"fragment": fragment, "names": found}

    return router


def complete(typed: str, catalogue: Catalogue) -> tuple[str, list[str]]:
    """The longest ending of the text that starts a word of some names, and those names."""
    names, folded = _listed(catalogue)
    for word in _WORD_START.finditer(typed, max(0, len(typed) - _LONGEST)):
        fragment = typed[word.start() :]
        if len(fragment) < (2 if CJK.search(fragment) else 3) or "\n" in fragment:
            continue
        # The text comes first in the pattern, which makes the search a fast one.
        text = re.escape(fragment.lower())
        pattern = text if CJK.match(fragment) else rf"{text}(?<![a-z0-9]{text})"
        hits = islice(re.finditer(pattern, folded), _MOST_NAMES)
        if found := [*dict.fromkeys(names[folded.count("\n", 0, hit.start())] for hit in hits)]:
            return fragment, [name for name in found if name.lower() != fragment.lower()]
    return "", []


@lru_cache(maxsize=1)
def _listed(catalogue: Catalogue) -> tuple[list[str], str]:
    """Every name, shortest first, and the same in lower case with one on each line."""
    entities = (each for some in catalogue.entities.values() for each in some.values())
    called = {
        " ".join(each.called(language).split()) for each in entities for language in ("en", "zh")
    }
    names = sorted(called, key=lambda name: (len(name), name))
    return names, "\n".join(names).lower()
