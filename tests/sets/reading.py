"""Finds a store's names, and the figures, in the lines of a reply."""

import calendar
import re
from functools import lru_cache

# Each kind of thing: its table, its key's column, and the columns of its other names.
_KINDS = {
    "product": ("products", "sku", "name", "aliases"),
    "location": ("locations", "code", "name", "aliases"),
    "supplier": ("suppliers", "name", "aliases"),
    "category": ("products", "category", "category_aliases"),
    "region": ("locations", "region", "region_aliases"),
    "order": ("purchase_orders", '"order"'),
    "transfer": ("transfers", "transfer"),
}
_MONTH = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:], "Sept"])
_DATE = re.compile(
    rf"""(19|20)\d\d-[01]\d(-[0-3]\d)?(?!\d)         # 2026-06-17, 2026-06
    | (\d{{4}}年)? \d\d?月 (\d\d?日)?                # 2026年6月17日, 6月
    | \b({_MONTH})\ \d\d?\b (?![.,]\d)               # June 17
    | (last|past|next)\ \d+\ days | (近|过去|未来)\ ?\d+\ ?天""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(r"\d+(?:,\d\d\d)*(?:\.\d+)?")


class Reader:
    """Shares no code with the product's linker, so that a fault there cannot hide itself."""

    def __init__(self, select):
        self._things = {}
        spellings = {}
        for kind, (table, *columns) in _KINDS.items():
            for key, *others in select(
                f"SELECT {', '.join(columns)} FROM {table} WHERE {columns[0]} > ''"
            ):
                for name in [key, *(n for cell in others if cell for n in cell.split("|"))]:
                    self._things[name.casefold()] = kind, key
                    # A location's code counts only as written, since it may also be a word.
                    is_code = kind == "location" and name == key
                    spellings[name] = re.escape(name) if is_code else f"(?i:{re.escape(name)})"
        names = "|".join(spellings[name] for name in sorted(spellings, key=len, reverse=True))
        self._name = re.compile(rf"(?<![A-Za-z])({names})(?:e?s)?(?![A-Za-z])")
        # The replies to one question's several readings have many lines in common.
        self._read = lru_cache(maxsize=50_000)(self._read)

    def key(self, name):
        """The key of the thing with this name, such as a product's SKU, or None."""
        return self._things.get(name.casefold(), (None, None))[1]

    def things(self, lines, kind=None):
        """The keys of the things named, in order and once each."""
        found = (thing for line in lines for thing in self._read(line)[0])
        return list(dict.fromkeys(key for its_kind, key in found if kind in (None, its_kind)))

    def numbers(self, lines):
        """The numbers that are no part of a name or a date, in order and without signs."""
        return [number for line in lines for number in self._read(line)[1]]

    def _read(self, line):
        parts = self._name.split(line)
        rest = _DATE.sub(" ", " ".join(parts[::2]))
        things = [self._things[name.casefold()] for name in parts[1::2]]
        return things, [float(digits.replace(",", "")) for digits in _NUMBER.findall(rest)]
