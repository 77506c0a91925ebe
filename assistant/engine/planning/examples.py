"""Reads the labelled examples in examples/*.txt. docs/domains.md gives the format."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from assistant.engine.core.errors import DeclarationError, InvalidPlan, unknown_name
from assistant.engine.domain.domain import Domain
from assistant.engine.planning.readings import (
    ANY,
    LABELS,
    ROLES,
    SAME,
    SPAN_ROLES,
    bare_name,
    is_about_data,
)
from assistant.engine.planning.templates import filled

AMOUNTS = ("period", "threshold", "limit", "quantity", "number", "nth")
PLACEHOLDER = re.compile(r"\{([a-z_0-9]+)(?::([a-z_.0-9]+))?\}")
_LEAST_SHARED, _MOST_REPEATS = 100, 3


@dataclass(frozen=True)
class Example:
    text: str
    ask: str
    # The clause's labels by their head, as in {"order": "most"}.
    labels: dict[str, str]
    # What else the line names, as in ("by", "location") or ("rank", "units").
    uses: tuple[tuple[str, str], ...]


def example_files(domain: Domain) -> list[Path]:
    paths = (path for folder in domain.folders for path in sorted(folder.glob("examples/*.txt")))
    return [p for p in paths if domain.has_few_examples or not p.name.startswith("templates.plain")]


def read_examples(domain: Domain) -> list[Example]:
    """A small domain gets only a sample of the shared small talk, which would swamp it."""
    examples: list[Example] = []
    written: list[Example] = []
    shared: dict[str, list[Example]] = defaultdict(list)
    for path in example_files(domain):
        lines: Iterable[tuple[int, str, str]] = _lines(path)
        if path.name.startswith("templates."):
            lines = filled(lines, domain)
        for number, header, line in lines:
            try:
                example = _example(header, line, number, domain)
            except InvalidPlan as error:
                raise DeclarationError(f"{path}, line {number}: {error}") from None
            own = path.is_relative_to(domain.data) or is_about_data(example.ask)
            (examples if own else shared[example.ask]).append(example)
            written += [example] * path.is_relative_to(domain.data)
    # A domain's own lines outweigh the templates, however few they are.
    examples += written * min(_MOST_REPEATS, len(examples) // max(len(written), 1) - 1)
    most = max(_LEAST_SHARED, len(examples) // 8)
    for each in shared.values():
        examples += Random(0).sample(each, min(len(each), most))
    return examples


def _lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line with its number and its header."""
    header = ""
    lines = map(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
    for number, line in enumerate(lines, start=1):
        if line.startswith("[") and line.endswith("]"):
            header = line[1:-1]
        elif line and not line.startswith("#"):
            yield number, header, line


def _example(header: str, line: str, number: int, domain: Domain) -> Example:
    if not header.strip():
        raise InvalidPlan("an example needs a [label] line above it")
    first, *words = header.split()
    ask, *others = first.split("+")
    figures = [*domain.measure, *(f.name for r in domain.records for f in r.fields)]
    names = [*figures, *domain.condition, *domain.groups]
    _check_ask(ask, domain)
    labels, uses = {}, [("also", name) for name in others]
    for word in words:
        role, _, value = word.partition("=")
        if word in domain.condition:
            uses.append(("where", word))
        elif word in LABELS or role == "drop":
            labels[LABELS.get(word, "edit")] = word
        else:
            _require(
                "label", role if value else word, ROLES if value else [*LABELS, *domain.condition]
            )
            uses += [(role, name) for name in value.split(",")]

    # Shared examples say {thing}, which stands for each of a domain's dimensions in turn.
    dimensions = [each.name for each in domain.dimensions if not (each.exact or each.called)]
    line = line.replace("{thing", "{" + dimensions[number % len(dimensions)])
    for name, role in PLACEHOLDER.findall(line):
        _require("placeholder", name, [*domain.dimension, *AMOUNTS])
        if name == "threshold":
            uses += [("tested", role)] if role else []
        elif role:
            _require("role", role, [*SPAN_ROLES, "base", *domain.roles])
    for _, name in uses:
        _require("name", bare_name(name), names)
    return Example(line, ask, labels, tuple((role, bare_name(name)) for role, name in uses))


def _check_ask(ask: str, domain: Domain) -> None:
    name, _, field = ask.partition(".")
    if is_about_data(ask):
        valid = [*domain.measure, *domain.condition, *domain.groups, *domain.tool, SAME, ANY]
        _require("ask", name, domain.record if field else valid)
        if field:
            _require("field", field, domain.record[name].field)


def _require(what: str, name: str, valid: Collection[str]) -> None:
    if name not in valid:
        raise InvalidPlan(unknown_name(what, name, valid))
