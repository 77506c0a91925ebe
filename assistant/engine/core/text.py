"""Finds the encoding that turns a file's bytes into text."""

from charset_normalizer import from_bytes

# Each further candidate makes a short file easier to misread, so the list is short too.
_USUAL = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252")


def find_encoding(raw: bytes, *others: str) -> str | None:
    """The likeliest of the usual encodings and `others`, or None if the bytes fit none of them."""
    best = from_bytes(raw, cp_isolation=[*_USUAL, *others]).best()
    # Python's utf-8-sig is UTF-8 that drops a byte order mark.
    return best.encoding.replace("utf_8", "utf_8_sig").replace("_", "-") if best else None
