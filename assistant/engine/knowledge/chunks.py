"""Cuts sections into lines, which are searched, and chunks, which are quoted."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from assistant.engine.core.result import Passage
from assistant.engine.knowledge.outline import LIST_ITEM, Block, Section, join_wrapped

MOST_CHARACTERS = 500
_LONGEST_LINE = 330
_LONGEST_HEADER = MOST_CHARACTERS - _LONGEST_LINE - 1
# Not after an initial, a list's number or a short form such as "Mr." or "e.g.".
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\b[A-Za-z]\.)(?<!^\d\.)(?<!^\d\d\.)\s+(?=[^a-z])"
    r"|(?<=[。！？])(?![”’）])"
)


@dataclass(frozen=True)
class Line:
    """A sentence, a list item or a table's row."""

    text: str
    # Which paragraph or table of the section it is from.
    block: int
    # What it cannot be quoted without: its table's header, or the words that open its list.
    lead: str = ""
    # The line so that it stands alone: each cell after its column's name.
    reading: str = ""


@dataclass(frozen=True, eq=False)
class Chunk:
    """Neighbouring lines of one section."""

    document: str
    section: Section
    lines: tuple[Line, ...]

    @property
    def title(self) -> str:
        """What the document is about."""
        headings = self.section.headings
        return " ".join(headings[:-1]) or re.sub(r"[-_]", " ", Path(self.document).stem)

    @property
    def heading(self) -> str:
        return "".join(self.section.headings[-1:])

    def in_context(self, text: str) -> str:
        return f"{self.title} - {self.heading}: {text}"

    def passage(self, score: float, lines: Sequence[Line] = ()) -> Passage:
        text = render(lines or self.lines)
        return Passage(document=self.document, section=self.section.label, text=text, score=score)


@dataclass(frozen=True)
class Hit:
    """A chunk that a search found."""

    chunk: Chunk
    # How well each of its lines fits, for when there is no room to quote them all.
    line_scores: tuple[float, ...]
    # Signs that it answers the question, by name, which weights.toml weighs.
    features: Mapping[str, float]
    probability: float = 0.0

    @property
    def best(self) -> int:
        """The position of the line that fits best."""
        return self.line_scores.index(max(self.line_scores))


def split(document: str, section: Section) -> list[Chunk]:
    """Cut between paragraphs where they fit, and between lines where they do not."""
    groups: list[list[Line]] = [[]]
    for _, same_block in groupby(_lines(section.blocks), lambda line: line.block):
        block = list(same_block)
        for piece in [block] if len(render(block)) <= MOST_CHARACTERS else [[x] for x in block]:
            if len(render(groups[-1] + piece)) > MOST_CHARACTERS:
                groups.append([])
            groups[-1] += piece
    return [Chunk(document, section, tuple(lines)) for lines in groups if lines]


def render(lines: Sequence[Line]) -> str:
    text = ""
    for before, line in zip([None, *lines], lines, strict=False):
        if before and before.block == line.block and not line.lead:
            text = join_wrapped(text, line.text)
            continue
        led = before and line.lead in (before.lead, before.text)
        text = "\n".join(filter(None, [text, "" if led else line.lead, line.text]))
    return text


def _lines(blocks: Sequence[Block]) -> Iterator[Line]:
    opening = ""
    for number, block in enumerate(blocks):
        if isinstance(block, str):
            lead = opening if LIST_ITEM.match(block) else ""
            parts = [block] if lead else _SENTENCE_END.split(block)
            for text in (piece for part in parts for piece in _short(part)):
                yield Line(text, number, lead, f"{lead} {text}".strip())
                opens = text.endswith((":", "：")) and len(text) <= _LONGEST_HEADER
                opening = lead or (text if opens else "")
            continue
        header, *rows = block
        lead = " | ".join(header)[:_LONGEST_HEADER]
        for row in rows:
            names = header + [""] * len(row)
            cells = [
                f"{n}: {cell}" if n else cell for n, cell in zip(names, row, strict=False) if cell
            ]
            pieces = _short(" | ".join(row)) if cells else []
            for text in pieces:
                yield Line(text, number, lead, "; ".join(cells) if len(pieces) == 1 else text)


def _short(text: str) -> list[str]:
    return textwrap.wrap(text, _LONGEST_LINE, break_on_hyphens=False)
