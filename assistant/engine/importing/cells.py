"""Cleans the text of a cell, and folds it for comparison."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

_MOST_REMEMBERED = 200_000
# Marks a merged cell in the rows after its first. It names the same thing there, but a figure
# counts once.
REPEATED = "\ufdd1"
_INVISIBLE = re.compile(rf"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff{REPEATED}]")
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07)")
_BREAKS = re.compile(r"\s*[\t-\r\x85\xa0\u2028\u2029]\s*")
_NOT_IN_HEADERS = re.compile(r"[^\w?%#]|_")

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first. An
# apostrophe also keeps a row of digits from becoming a number.
NEEDS_APOSTROPHE = re.compile(r"'*[=+\-@\t\r]|'+\d+$")
_HAS_APOSTROPHE = re.compile(r"'+(?:[=+\-@]|\d+$)")


class BadCell(Exception):
    """A value that cannot be read. The message says why."""


class Exact(str):
    """A number that a workbook held as a number, so that its point is surely a decimal point."""


class Memo(dict[Any, Any]):
    """A function's results by argument. Columns repeat themselves, and a look-up runs in C."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, argument: Any) -> Any:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        result = self[argument] = self._function(argument)
        return result


def cleaned(cell: str) -> str:
    """One line, without padding or the guards that exports put round text."""
    if cell.isascii() and cell.isprintable() and not cell.lstrip().startswith(("=", "'")):
        return cell.strip()
    text = unicodedata.normalize("NFC", _BREAKS.sub(" ", _INVISIBLE.sub("", cell))).strip()
    if len(text) > 2 and text.startswith('="') and text.endswith('"'):
        return text[2:-1].strip()
    return text[1:] if _HAS_APOSTROPHE.match(text) else text


def plain(cell: str) -> str:
    """Cleaned, with full-width letters and digits as ordinary ones."""
    return unicodedata.normalize("NFKC", cleaned(cell))


def folded(text: str) -> str:
    """The same for spellings that differ only in case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=10_000)
def squeezed(text: str) -> str:
    """The same for Units In Stock, units_in_stock and UnitsInStock. `In stock?` stays apart."""
    return _NOT_IN_HEADERS.sub("", folded(text))


def printable(text: str) -> str:
    """Without the codes that would drive a terminal, which a file's name can hold."""
    return "".join(c for c in _ESCAPES.sub("", text) if c.isprintable() or c in "\n\u3000\xa0")


def quoted(text: str) -> str:
    text = cleaned(text)
    return f'"{text}"' if len(text) <= 40 else f'"{text[:40]}…"'
