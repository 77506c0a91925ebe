"""Finds a text file's encoding from all of its bytes."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain

from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.options import Ambiguous

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_IN_A_LATIN_WORD = re.compile(rb"[a-z][\x80-\xff]|[\x80-\xff][a-z]")
_SAMPLE_BYTES = 1 << 18


def find_encoding(name: str, chunks: Iterable[bytes]) -> str:
    """The chunks should end where lines do."""
    rest = iter(chunks)
    first = next(rest, b"")
    wide = _wide_encoding(first)
    decoder = codecs.getincrementaldecoder("utf-8")()
    valid, sample = True, b""
    for chunk in chain([first], rest):
        if wide:
            continue
        if len(sample) < _SAMPLE_BYTES and not chunk.isascii():
            sample += b"\n".join(line for line in chunk.splitlines() if not line.isascii())
        try:
            decoder.decode(chunk)
        except UnicodeDecodeError:
            valid = False
    if wide or (valid and not decoder.getstate()[0]) or first.startswith(codecs.BOM_UTF8):
        return wide or "utf-8-sig"
    return _legacy_encoding(name, sample[:_SAMPLE_BYTES])


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    head = start[:2000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 10 and min(even, odd) < max(even, odd) / 5:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _legacy_encoding(name: str, sample: bytes) -> str:
    """Nearly any bytes decode as either GBK or Windows-1252, so look at what they would say.

    Chinese comes as long runs of high bytes, and accents as one or two among plain letters.
    """
    runs = [len(run) for run in _HIGH_BYTES.findall(sample)]
    as_utf8 = _beyond_ascii(sample, "utf-8")
    if as_utf8.count("\ufffd") < len(as_utf8) / 3:
        raise AssistantError(
            f"{name} is UTF-8 with damaged or differently encoded parts. Export it again."
        )
    as_gbk = _beyond_ascii(sample, "gb18030")
    chinese = sum(map(_is_common, as_gbk)) >= 0.75 * len(as_gbk)
    long_runs = sum(run for run in runs if run >= 4) > sum(runs) / 3
    paired = all(run % 2 == 0 for run in runs) and not _IN_A_LATIN_WORD.search(sample)
    if chinese and (long_runs or paired):
        return "gb18030"
    if not long_runs:
        return "cp1252"
    raise Ambiguous(
        f"{name} is not in UTF-8, UTF-16, GBK or Windows-1252. "
        "Save it as UTF-8, or name its encoding, as in --encoding big5."
    )


def _beyond_ascii(sample: bytes, encoding: str) -> str:
    return "".join(each for each in sample.decode(encoding, "replace") if not each.isascii())


def _is_common(character: str) -> bool:
    """Whether it is punctuation, or in the everyday block of the simplified or traditional set."""
    simplified = character.encode("gb2312", "ignore")
    if simplified:
        return simplified[0] in (0xA1, 0xA3) or 0xB0 <= simplified[0] <= 0xD7
    return b"\xa4" <= character.encode("big5", "ignore") < b"\xc7"
