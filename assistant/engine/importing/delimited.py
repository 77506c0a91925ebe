"""Reads CSV and TSV, whatever their encoding, delimiter and line ends."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from assistant.engine.core.errors import AssistantError
from assistant.engine.core.text import find_encoding
from assistant.engine.importing.options import Ambiguous
from assistant.engine.importing.sheets import Row, Sheet

MOST_TEXT_BYTES = 4 << 30
_CHUNK_BYTES = 1 << 22
_HEAD_CHARACTERS = 1 << 17
_DELIMITERS = ",;\t|"
# Read after the last line. If it does not come back as a row, an open quote has swallowed it.
_END = "\ufdd0"


def open_delimited(
    path: Path, encoding: str | None, count_known: Callable[[Iterable[str]], int]
) -> Sheet:
    found = encoding or find_encoding(_sample(path))
    # Leniently, so that a file which is no text at all is not blamed on its encoding.
    with _open_text(path, found or "utf-8", errors="replace") as file:
        head = file.read(_HEAD_CHARACTERS)
    if len(re.findall(r"[\x00-\x08]", head)) > max(len(head) / 100, 3):
        raise AssistantError(f"{path.name} is not a table. Use CSV, TSV, XLSX or XLS.")
    found = found or table_encoding(path, _sample(path))
    # One long description should not stop a file. The limit is the whole process's.
    csv.field_size_limit(max(csv.field_size_limit(), _CHUNK_BYTES))
    delimiter = max(_DELIMITERS, key=lambda each: _fit(head, each, count_known))
    return Sheet(path, lambda: _rows(path, found, delimiter), encoding=found, delimiter=delimiter)


def table_encoding(path: Path, raw: bytes) -> str:
    if found := find_encoding(raw):
        return found
    raise Ambiguous(
        f"{path.name} is not text in UTF-8, UTF-16, GBK or Windows-1252, or it is damaged. "
        "Save it as UTF-8, or name its encoding, as in --encoding big5."
    )


def _sample(path: Path) -> bytes:
    """The first chunk of lines that is not plain ASCII, or else the first chunk."""
    chunk = max(_chunks(path), key=lambda each: not each.isascii(), default=b"")
    # In UTF-16 and UTF-32, a cut after the byte \n leaves off the rest of that character.
    return chunk + bytes(-len(chunk) % 4) if len(chunk) > _CHUNK_BYTES else chunk


def _fit(head: str, delimiter: str, count_known: Callable[[Iterable[str]], int]) -> tuple[int, int]:
    """The right delimiter brings out known headers, and rows of one width."""
    lines = io.StringIO(head, newline="")
    rows = [row for row in islice(csv.reader(lines, delimiter=delimiter), 50) if len(row) > 1]
    widths = Counter(map(len, rows))
    return max(map(count_known, rows), default=0), max(widths.values(), default=0)


def _rows(path: Path, encoding: str, delimiter: str) -> Iterator[Row]:
    with _open_text(path, encoding) as file:
        reader = csv.reader(chain(file, [_END]), delimiter=delimiter, skipinitialspace=True)
        last, number = next(reader), 1
        try:
            for row in reader:
                yield last
                last = row
                number += 1
        except csv.Error:
            raise AssistantError(
                f"{path.name}, row {number + 1}: a cell is over the limit of 4 MB. "
                'If none is so long, a quote (") is never closed.'
            ) from None
        if last != [_END]:
            raise AssistantError(f'{path.name}, row {number}: a quote (") is never closed.')


def _chunks(path: Path) -> Iterator[bytes]:
    size = 0
    with _open_bytes(path) as file:
        while chunk := file.read(_CHUNK_BYTES) + file.readline(_CHUNK_BYTES):
            if (size := size + len(chunk)) > MOST_TEXT_BYTES:
                raise too_large(path, MOST_TEXT_BYTES)
            if len(chunk) >= _CHUNK_BYTES and b"\n" not in chunk and b"\r" not in chunk:
                raise AssistantError(
                    f"{path.name} has a line or cell that is over the limit of 4 MB."
                )
            yield chunk


def too_large(path: Path, limit: int) -> AssistantError:
    return AssistantError(
        f"{path.name} holds more than the limit of {limit >> 20:,} MB. Split it into several files."
    )


@contextmanager
def _open_bytes(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error) as error:
        raise AssistantError(f"Cannot read {path.name}: {error}.") from error


@contextmanager
def _open_text(path: Path, encoding: str, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
    with _open_bytes(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding, errors, newline="")
        except LookupError:
            raise AssistantError(f"There is no text encoding called {encoding}.") from None
        try:
            with text:
                yield text
        except UnicodeError as error:
            raise AssistantError(
                f"{path.name} is not all {encoding.removesuffix('-sig')}. "
                "Export it again, or name its encoding with --encoding."
            ) from error
