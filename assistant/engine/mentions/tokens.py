"""Splits text into tokens, so that "2L", "2 litres" and "两升" come out the same."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

_DIGITS = dict(zip("零一二三四五六七八九〇两俩仨", [*range(10), 0, 2, 2, 3], strict=True))
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMERAL = "[一二三四五六七八九两俩仨十][零〇一二三四五六七八九两十百千万]*"
# The comma of "A121,149" ends a code.
_GROUPED = r"(?<![A-Za-z])\d{1,3}(?:,\d{3})+(?!\d)"
_ARABIC = rf"(?:{_GROUPED}|\d{{1,30}})(?:\.\d+)?(?:[万千]|[kK](?![A-Za-z]))?"
_WORD = r"[A-Za-zÀ-ɏ]+(?:['’][A-Za-z]{1,2}\b)?"
# Inside a compound, so that "year-to-date" and "year to date" are one. A placeholder keeps its "_".
_HYPHEN = re.compile(r"(?<=[A-Za-z])(?:-|_(?![\w:.]*\}))(?=[A-Za-z])")
# 一米八 is 1.8 metres.
_METRES = re.compile(
    r"(?<![十百\d])([一两二三四五六七八九\d])米([一二三四五六七八九\d])(?![\d十百千个件条根卷张箱月])"
)
# 九块九 and 11块5 are 9.9 and 11.5 yuan.
_DIGIT = "[零一二两三四五六七八九0-9]"
_YUAN = re.compile(
    rf"(?<![.\d])(\d{{1,9}}|{_NUMERAL})[块元]({_DIGIT})[毛角]?({_DIGIT})?分?(?=$|[\s,。!?;的吧了钱])"
)
# Applied in turn. They need not give a real word, only the same one for singular and plural.
_PLURALS = [
    (re.compile(pattern), ending)
    for pattern, ending in [
        (r"^([ml])ice$", r"\1ouse"),
        (r"^knives$", "knife"),
        (r"(l|lea|loa|scar)ves$", r"\1f"),
        (r"(ss|x|ch|sh|o)es?$", r"\1"),
        (r"(?<=..[^su])s$", ""),
        (r"(?<=.[^aeiou])(ie|y)$", "i"),
    ]
]


@dataclass(frozen=True, slots=True)
class Token:
    # As typed.
    raw: str
    # In lower case, with a number as digits and a size's unit by its symbol.
    text: str
    # What names and word lists are matched on: `text` without a plural ending.
    stem: str
    # The space, the line break or the hyphen that stood before it.
    gap: str = ""
    value: float | None = None

    @property
    def spaced(self) -> bool:
        return bool(self.gap)

    @property
    def is_chinese(self) -> bool:
        return "\u3400" <= self.raw[0] <= "\u9fff"

    @property
    def is_mark(self) -> bool:
        return not self.raw[0].isalnum() and self.value is None

    @property
    def is_pause(self) -> bool:
        return self.text in ",.;!?:。—–" or (self.text == "-" and self.spaced)


class Tokeniser:
    """A Chinese character is a token of its own, since names cut across any dictionary's words."""

    def __init__(
        self, numbers: Mapping[str, int], sizes: Mapping[str, str], not_numbers: Iterable[str]
    ) -> None:
        self._numbers, self._sizes = numbers, sizes
        idioms = "|".join(map(re.escape, not_numbers)) or "(?!)"
        units = "|".join(sorted((u for u in sizes if not u.isascii()), key=len, reverse=True))
        words = "|".join(sorted(numbers, key=len, reverse=True))
        self._pattern = re.compile(
            rf"(?P<mask>\{{[a-z][a-z_:.0-9]*\}})|(?P<idiom>{idioms})"
            rf"|(?P<number>{_ARABIC}|{_NUMERAL}|(?i:\b(?:{words})(?:[ -](?:{words}))*\b))"
            rf"(?:[ -]?(?P<unit>{units}))?|{_WORD}|\S"
        )

    def __call__(self, text: str, masks: bool = False) -> list[Token]:
        """With `masks`, a placeholder such as {product} stays one token."""
        text = _METRES.sub(_as_decimal, unicodedata.normalize("NFKC", text))
        text = _YUAN.sub(_as_yuan, text)
        text = "\n".join(filter(None, map(str.strip, text.splitlines())))
        tokens: list[Token] = []
        for found in self._pattern.finditer(_HYPHEN.sub(" ", text)):
            raw, before = found[0], text[found.start() - 1 : found.start()]
            kept = before == "\n" or (before and _HYPHEN.match(text, found.start() - 1))
            gap = before if kept else " " * before.isspace()
            if found["mask"] and masks:
                tokens.append(Token(raw, raw, raw, gap))
            elif found["mask"]:
                tokens += self(raw[1:-1])
            elif found["idiom"]:
                tokens += [Token(each, each, each) for each in raw]
            elif raw := found["number"]:
                value = self._value(raw)
                digits = raw if raw.isdecimal() else f"{value:.6f}".rstrip("0").rstrip(".")
                tokens.append(Token(raw, digits, digits, gap, value))
                if unit := found["unit"]:
                    tokens.append(Token(unit, self._sizes[unit], self._sizes[unit]))
            else:
                tokens.append(self._word(found[0], gap, tokens))
        return tokens

    def is_size(self, token: Token) -> bool:
        return token.text in self._sizes

    def _word(self, raw: str, gap: str, before: list[Token]) -> Token:
        text = raw.lower().replace("’", "'").removesuffix("'s").replace("'", "") or raw
        if not text.isascii() and len(text) > 1:
            text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode() or text
        last = [token for token in before[-2:] if token.text != "-"]
        text = "inch" if text == "in" and before and before[-1].raw.isdigit() and not gap else text
        if text in self._sizes and last and last[-1].value is not None:
            text = self._sizes[text]
        return Token(raw, text, stem(text), gap)

    def _value(self, raw: str) -> float:
        if raw[0].isdigit():
            scale = _SCALES.get(raw[-1], 1000 if raw[-1] in "kK" else 1)
            return float(raw.replace(",", "").rstrip("万千kK")) * scale
        if raw.isascii():
            return _add_up(self._numbers[word] for word in re.split("[ -]", raw.lower()))
        return _chinese_value(raw)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    for pattern, ending in _PLURALS if len(word) > 2 else ():
        word = pattern.sub(ending, word)
    return word


def as_typed(tokens: Iterable[Token], line_break: str = " ") -> str:
    return "".join(t.gap + t.raw for t in tokens).strip(" -\n").replace("\n", line_break)


def stretch_around(tokens: Sequence[Token], at: int) -> range:
    """The tokens between the pauses on either side."""
    pauses = [place for place, token in enumerate(tokens) if token.is_pause]
    start = max((place + 1 for place in pauses if place < at), default=0)
    return range(start, min((place for place in pauses if place > at), default=len(tokens)))


def _as_decimal(found: re.Match[str]) -> str:
    return ".".join(str(_DIGITS.get(digit, digit)) for digit in found.groups()) + "米"


def _as_yuan(found: re.Match[str]) -> str:
    whole, *parts = found.groups("")
    whole = whole if whole.isdecimal() else f"{_chinese_value(whole):.0f}"
    return f"{whole}.{''.join(str(_DIGITS.get(digit, digit)) for digit in parts)}元"


def _add_up(parts: Iterable[int]) -> float:
    """ "two hundred forty", "two dozen": a larger part multiplies what stands before it."""
    total = current = 0
    for part in parts:
        if part >= 1000:
            total, current = total + (current or 1) * part, 0
        else:
            current = current * part if 0 < current < part else current + part
    return float(total + current)


def _chinese_value(raw: str) -> float:
    if not _SCALES.keys() & set(raw):
        return float("".join(str(_DIGITS[each]) for each in raw[:30]))
    total = section = digit = 0
    for each in raw:
        if each == "万":
            total, section, digit = (total + section + digit) * _SCALES[each], 0, 0
        elif each in _SCALES:
            section, digit = section + (digit or 1) * _SCALES[each], 0
        else:
            digit = _DIGITS[each]
    if len(raw) > 2 and raw[-2] in _SCALES:
        digit *= _SCALES[raw[-2]] // 10  # 三百六 is 360.
    return float(total + section + digit)
