"""Takes what is in a PDF page's margins out of its sentences. Pages are laid out with spaces."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from assistant.engine.knowledge.outline import ENDED, LIST_ITEM, NARROWEST_WRAP, join_wrapped, width

_PIECE = re.compile(r"\S+(?: {1,2}\S+)*")
# Letters differ in width, so the lines of a column do not start at quite the same place.
_SLACK = 3


def without_running_heads(pages: list[str]) -> list[str]:
    """Drop page numbers and running headers, which would pass for headings."""
    split = [page.strip().splitlines() for page in pages]
    for edge in (0, -1):
        margins = [
            re.sub(rf"\b{number}\b|\s", "", lines[edge]) if lines else None
            for number, lines in enumerate(split, start=1)
        ]
        for lines, margin in zip(split, margins, strict=True):
            repeated = margins.count(margin) > max(1, len(pages) / 2)
            if len(lines) > 1 and (repeated or margin in ("", "--", "Page", "第页")):
                del lines[edge]
    return ["\n".join(lines) for lines in split]


def lift_side_headings(page: str) -> str:
    """Move each heading that stands beside a paragraph, on either side, to a line above it."""
    lines = page.splitlines()
    prose = [each for line in lines for each in _PIECE.finditer(line) if _is_wide(each[0])]
    if not prose:
        return page
    column = Counter(each.start() for each in prose).most_common(1)[0][0]
    rows = [_Row(line, column) for line in lines]
    # In a table, no sentence runs on from one row to the next.
    if not any(
        (above.margin or below.margin)
        and _runs_on(above.body, below)
        and (below.body[0].islower() or not below.margin or bool(ENDED.search(below.body)))
        for above, below in pairwise(row for row in rows if row.body)
    ):
        return page
    return "\n".join(line for paragraph in _paragraphs(rows) for line in _lifted(paragraph))


class _Row:
    """A line, as the text in the page's main column and a few words beside it."""

    def __init__(self, line: str, column: int) -> None:
        self.line, self.margin, self.body = line, "", ""
        pieces = list(_PIECE.finditer(line))
        inside = [each[0] for each in pieces if abs(each.start() - column) <= _SLACK]
        beside = [each[0] for each in pieces if abs(each.start() - column) > _SLACK]
        if len(inside) <= 1 and len(beside) <= 1 and all(map(_is_label, beside)):
            self.margin, self.body = "".join(beside), "".join(inside)


def _paragraphs(rows: list[_Row]) -> Iterator[list[_Row]]:
    paragraph: list[_Row] = []
    last = ""
    for row, following in pairwise([*rows, _Row("", 0)]):
        # Wide line spacing puts empty lines inside a sentence or a heading.
        if not row.line.strip() and (_is_unfinished(last) or following.margin[:1].islower()):
            continue
        # A heading's second line is under its first, or beside the same sentence.
        goes_on = _runs_on(last, row) if row.body else _is_unfinished(last)
        wraps = paragraph and paragraph[-1].margin and (row.margin[:1].islower() or not row.body)
        if not (row.margin or row.body) or (row.margin and not goes_on and not wraps):
            yield paragraph
            paragraph, last = [], ""
        paragraph.append(row)
        last = row.body or last
    yield paragraph


def _lifted(paragraph: list[_Row]) -> list[str]:
    heading = [row.margin for row in paragraph if row.margin]
    body = [row.body for row in paragraph if row.body]
    if heading and any(_is_wide(each) or ENDED.search(each) for each in body):
        return ["", reduce(join_wrapped, heading), "", *body]
    return [row.line for row in paragraph]


def _runs_on(above: str, row: _Row) -> bool:
    capital = row.margin[:1].isupper() and row.body[:1].isupper()
    return _is_unfinished(above) and not capital


def _is_unfinished(text: str) -> bool:
    return _is_wide(text) and not ENDED.search(text)


def _is_wide(text: str) -> bool:
    return width(text) >= NARROWEST_WRAP


def _is_label(text: str) -> bool:
    worded = re.search(r"[^\W\d]", text) and not LIST_ITEM.fullmatch(f"{text} ")
    return bool(worded) and not _is_wide(text) and not text.endswith((".", "。"))
