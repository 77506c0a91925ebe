"""Finds the headings, paragraphs and tables in Markdown or plain text."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistant.engine.core.values import Value
from assistant.engine.core.wording import CJK

# A table is its rows, and the first is the header.
Block = str | list[list[str]]

LIST_ITEM = re.compile(r"[-*+•·▪●◦]\s|\d{1,2}[.)]\s|\d{1,2}[、）]|[(（]\w{1,2}[)）]")
_MARKED_HEADING = re.compile(r"(#{1,6})(?:\s+|(?=[\u3400-\u9fff]))(.+?)[\s#]*")
_RULE = re.compile(r"[-=_*+|:\s]{3,}|(```|~~~).*")
_COLUMN_GAP = re.compile(r"\s*\t\s*| {3,}")
ENDED = re.compile(r"[.!?:。！？：；][\"'”’)）]*$")
_NOT_A_HEADING = re.compile(r"[.!:;,。！：；，]$|[:：，。]|\d\s*%|[$¥€£]")
_HIDDEN = re.compile(r"\A---\n(?:\w[\w-]*:.*\n(?:[ -].*\n)*)+---\n|<!--(?s:.*?)-->")
_MARKUP = (
    (re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)"), r"\1"),
    (re.compile(r"(?<![A-Za-z0-9*])(\*{1,3}|`)(?=\S)([^*`]+?)(?<=\S)\1(?![A-Za-z0-9])"), r"\2"),
    (re.compile(r"(?<!\w)(_{1,2})(?=\S)([^_]+?)\1(?!\w)"), r"\2"),
    (re.compile(r"<br\s*/?>|^(?:>\s+)+"), " "),
    (re.compile(r"\\([|*_#\[\]])"), r"\1"),
)
_INVISIBLE = re.compile(
    r"\x1b\[[\d;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)
_WIDEST_HEADING = 56
NARROWEST_WRAP = 40
# Under any heading that is marked as one.
_GUESSED_LEVEL = 7


class Section(Value):
    # From the outermost heading to the section's own.
    headings: tuple[str, ...] = ()
    page: int | None = None
    blocks: tuple[Block, ...]

    @property
    def label(self) -> str:
        """How the section is cited."""
        return ", ".join([*self.headings[-1:], *([f"p. {self.page}"] if self.page else [])])


@dataclass(frozen=True)
class _Heading:
    level: int
    text: str


def outline(pages: Sequence[str], *, numbered: bool = False) -> list[Section]:
    """A section ends at a heading or a page break. Its heading carries over to the next page."""
    sections: list[Section] = []
    above: list[_Heading] = []
    blocks: list[Block] = []

    def close(page: int) -> None:
        if blocks:
            headings = tuple(each.text for each in above)
            number = page if numbered else None
            sections.append(Section(headings=headings, page=number, blocks=tuple(blocks)))
            blocks.clear()

    for page, text in enumerate(pages, start=1):
        for part in _parts(text):
            if not isinstance(part, _Heading):
                blocks.append(part)
                continue
            if not above and not sections and not blocks and part.level == _GUESSED_LEVEL:
                part = _Heading(1, part.text)
            close(page)
            above = [*(each for each in above if each.level < part.level), part]
        close(page)
    if not sections and above:
        return [Section(blocks=tuple(each.text for each in above))]
    return sections


def join_wrapped(first: str, second: str) -> str:
    """Chinese has no spaces between words or sentences."""
    chinese = CJK.match(second) and not first[-1].isascii()
    return first + ("" if chinese else " ") + second


def printable(text: str) -> str:
    """On one line, and with no escape codes for a terminal to obey."""
    return re.sub(r"[\t-\r\x85\u2028\u2029]", " ", _INVISIBLE.sub("", text))


def width(text: str) -> int:
    """Roughly how much a text says: a Chinese character counts as two letters."""
    return len(text) + len(CJK.findall(text))


def _parts(text: str) -> Iterator[_Heading | Block]:
    text = _HIDDEN.sub("", _INVISIBLE.sub("", "\n".join(text.splitlines()) + "\n"))
    lines = ["", *(line.strip() for line in text.splitlines()), "", ""]
    marked = any(_MARKED_HEADING.fullmatch(line) for line in lines)
    at = 1
    while at < len(lines) - 2:
        line, following = lines[at], lines[at + 1]
        end = at + 1
        if not line or _RULE.fullmatch(line):
            pass
        elif heading := _MARKED_HEADING.fullmatch(line):
            yield _Heading(len(heading[1]), _plain(heading[2]))
        elif table := _table(lines, at):
            rows, end = table
            yield rows
        elif re.fullmatch(r"={3,}|-{3,}", following) and not ENDED.search(line):
            yield _Heading(1 if following[0] == "=" else 2, _plain(line))
        elif (not marked or re.fullmatch(r"\*\*[^*]+\*\*", line)) and _looks_like_heading(
            lines, at
        ):
            yield _Heading(_GUESSED_LEVEL, _plain(line))
        else:
            while _runs_on(lines, end):
                line = join_wrapped(line, lines[end])
                end += 1
            if paragraph := _plain(line):
                yield paragraph
        at = end


def _table(lines: list[str], at: int) -> tuple[list[list[str]], int] | None:
    """The rows that start at a line, and the line after them."""
    rows: list[list[str]] = []
    while True:
        # Text that is laid out with spaces often has an empty line between rows.
        if rows and not lines[at] and "|" not in lines[at - 1]:
            at += len(_cells(lines[at + 1])) == len(rows[0])
        if len(cells := _cells(lines[at])) > 1 and not _RULE.fullmatch(lines[at]):
            rows.append([_plain(cell) for cell in cells])
        elif not (rows and _RULE.fullmatch(lines[at])):
            return (rows, at) if len(rows) > 1 else None
        at += 1


def _cells(line: str) -> list[str]:
    if "|" in line:
        return re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))
    cells = _COLUMN_GAP.split(line)
    return [line] if LIST_ITEM.fullmatch(f"{cells[0]} ") else cells


def _looks_like_heading(lines: list[str], at: int) -> bool:
    """Short, unpunctuated, and followed by prose or a table: so no heading replaces another."""
    line = _plain(lines[at])
    if not line or width(line) > _WIDEST_HEADING or _NOT_A_HEADING.search(line):
        return False
    if line[0].islower() or (LIST_ITEM.match(line) and not line[0].isdigit()):
        return False
    if lines[at - 1] and LIST_ITEM.match(line) and LIST_ITEM.match(lines[at - 1]):
        return False
    after = next((lines[n] for n in range(at + 1, len(lines)) if lines[n]), "")
    prose = width(after) >= NARROWEST_WRAP or ENDED.search(after) or len(_cells(after)) > 1
    wrapped = lines[at + 1] and (after[0].islower() or width(line) >= NARROWEST_WRAP)
    return not wrapped and bool(prose or (after and not any(lines[:at])))


def _runs_on(lines: list[str], at: int) -> bool:
    """Whether a line is the rest of the one above, broken only to fit the page."""
    line, before = lines[at], lines[at - 1]
    if not line or line[0] == "#" or LIST_ITEM.match(line) or _RULE.fullmatch(line):
        return False
    if ENDED.search(before) or len(_cells(line)) > 1:
        return False
    return line[0].islower() or width(before) >= NARROWEST_WRAP


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return " ".join(text.split())
