"""Reads the labelled examples in examples/*.txt. docs/domains.md gives the format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from assistant.engine.core.errors import DeclarationError, InvalidPlan, unknown_name
from assistant.engine.core.plan import (
    DOCUMENTS,
    FORGET,
    LOOKUP,
    QUERY,
    RECALL,
    REMEMBER,
    SAY,
    Request,
)
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import shape_of
from assistant.engine.queries.declarations import TIME_GRAINS

# A follow-up that keeps the last request, and an example that teaches only the other labels.
SAME, ANY = "same", "*"
AMOUNTS = ("period", "threshold", "limit", "quantity", "number")
_LEAST_SHARED = 100
PLACEHOLDER = re.compile(r"\{([a-z_]+)(?::([a-z_]+))?\}")


@dataclass(frozen=True)
class Labels:
    """What a clause asks for, apart from the things, dates and numbers in it."""

    ask: str
    condition: str | None = None
    by: tuple[str, ...] = ()
    order: str | None = None
    compare: str | None = None
    count: bool = False
    total: bool = False
    follow: bool = False


@dataclass(frozen=True)
class Example:
    text: str
    labels: Labels


def example_files(domain: Domain) -> list[Path]:
    return [path for folder in domain.folders for path in _files(folder)]


def read_examples(domain: Domain) -> list[Example]:
    """A small domain gets only a sample of each shared ask, which would otherwise swamp its own."""
    shared, own = (
        [example for path in _files(folder) for example in _read_file(path, domain)]
        for folder in domain.folders
    )
    most = max(_LEAST_SHARED, len(own) // 4)
    by_ask: dict[str, list[Example]] = defaultdict(list)
    for example in shared:
        by_ask[example.labels.ask].append(example)
    for ask, examples in by_ask.items():
        fits = ask in (ANY, SAME) or len(examples) <= most
        own += examples if fits else Random(0).sample(examples, most)
    return own


def is_about_data(ask: str) -> bool:
    return ask.partition(".")[0] not in (DOCUMENTS, SAY, REMEMBER, RECALL, FORGET)


def request_for(ask: str, domain: Domain) -> Request:
    """The bare request that an ask stands for."""
    name, _, fields = ask.partition(".")
    if not is_about_data(ask):
        return Request(tool=name, text=fields)
    if ask in domain.tool:
        return Request(tool=ask)
    if name in domain.record:
        return Request(tool=LOOKUP, record=name, fields=tuple(filter(None, fields.split("+"))))
    if ask in domain.condition:
        return Request(tool=QUERY, condition=ask)
    for measure in ask.split("+"):
        if measure not in domain.measure:
            valid = [
                *domain.measure,
                *domain.condition,
                *domain.record,
                *domain.tool,
                DOCUMENTS,
                SAME,
            ]
            raise InvalidPlan(unknown_name("ask", measure, valid))
    return Request(tool=QUERY, measures=tuple(ask.split("+")))


def _files(folder: Path) -> list[Path]:
    return sorted(folder.glob("examples/*.txt"))


def _read_file(path: Path, domain: Domain) -> Iterator[Example]:
    labels = None
    lines = map(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
    for number, line in enumerate(lines, start=1):
        try:
            if line.startswith("[") and line.endswith("]"):
                labels = _labels(line[1:-1].split() or [""], domain)
            elif line and not line.startswith("#"):
                if labels is None:
                    raise InvalidPlan("an example needs a [label] line above it")
                yield Example(_checked(line, number, domain), labels)
        except InvalidPlan as error:
            raise DeclarationError(f"{path}, line {number}: {error}") from None


def _labels(header: list[str], domain: Domain) -> Labels:
    labels = Labels(header[0], follow=header[0] == SAME)
    if is_about_data(labels.ask) and labels.ask not in (SAME, ANY):
        shape_of(request_for(labels.ask, domain), domain)
    for word in header[1:]:
        name, _, value = word.partition("=")
        if name == "by":
            for group in value.split(","):
                _require("grouping", group, [*domain.dimension, *TIME_GRAINS])
            labels = replace(labels, by=tuple(value.split(",")))
        elif name == "compare":
            _require("comparison", value, ["year", "previous"])
            labels = replace(labels, compare=value)
        elif word in ("most", "least"):
            labels = replace(labels, order=word)
        elif word in domain.condition:
            labels = replace(labels, condition=word)
        else:
            _require("label", word, ["count", "total", "follow", *domain.condition])
            labels = replace(labels, **{word: True})  # type: ignore[arg-type]
    return labels


def _checked(line: str, number: int, domain: Domain) -> str:
    """Shared examples say {thing}, which stands for each of a domain's dimensions in turn."""
    dimensions = [each.name for each in domain.dimensions if not each.exact]
    line = line.replace("{thing", "{" + dimensions[number % len(dimensions)])
    for name, role in PLACEHOLDER.findall(line):
        _require("placeholder", name, [*domain.dimension, *AMOUNTS])
        _require("role", role or "not", ["not", "old", *domain.roles])
    return line


def _require(what: str, name: str, valid: list[str]) -> None:
    if name not in valid:
        raise InvalidPlan(unknown_name(what, name, valid))
