"""Reply templates, and the way that figures are written in them."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

from assistant.engine.core.errors import DeclarationError
from assistant.engine.core.reply import Cell, Language, Table
from assistant.engine.core.values import Period

Number = int | float | Decimal
Templates = Mapping[str, Mapping[str, str]]

CJK = re.compile(r"[\u3400-\u9fff]")
_TILL = Context(prec=MAX_PREC, rounding=ROUND_HALF_UP)
_PLURAL = re.compile(r"\[(\w+):([^|\]]*)\|([^\]]*)\]")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise DeclarationError(f"Cannot read {path}: {error}") from error


def load_templates(folders: Iterable[Path]) -> Templates:
    """Read each folder's replies/*.toml. A later folder overrides an earlier one.

    `stock.none.en = "…"` and `stock.none.zh = "…"` make the template `stock.none`.
    """
    found: dict[str, dict[str, str]] = {}

    def collect(name: str, entries: Mapping[str, Any]) -> None:
        for key, value in entries.items():
            if isinstance(value, dict):
                collect(f"{name}.{key}" if name else key, value)
            else:
                found.setdefault(name, {})[key] = value

    for folder in folders:
        for path in sorted(folder.glob("replies/*.toml")):
            collect("", read_toml(path))
    return found


def rounded(value: Number, places: int) -> Decimal:
    """Round half up, as a till does."""
    exact = _TILL.quantize(Decimal(str(value)), Decimal(1).scaleb(-places))
    return exact or abs(exact)  # Never -0.


def number(value: Number, places: int = 3) -> str:
    text = f"{rounded(value, places):,f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def money(value: Number, places: int = 2) -> str:
    return f"{rounded(value, places):,f}"


def cell(value: object) -> Cell:
    if isinstance(value, float | Decimal):
        exact = rounded(value, 4)
        return int(exact) if exact == exact.to_integral_value() else float(exact)
    return value if value is None or isinstance(value, int | str) else str(value)


@dataclass(frozen=True)
class Wording:
    """The templates in one language."""

    templates: Templates
    language: Language

    def say(self, name: str, /, **values: object) -> str:
        """Fill a template. `[n:item|items]` picks a form by the value of `n`."""
        template = _PLURAL.sub(
            lambda form: form[2] if values[form[1]] in (1, "1") else form[3],
            self.templates[name][self.language],
        )
        return template.format_map({key: self.text(value) for key, value in values.items()})

    def has(self, name: str) -> bool:
        return name in self.templates

    def label(self, name: str) -> str:
        """What a measure, field, dimension or column is called."""
        key = f"label.{name}"
        return self.say(key) if self.has(key) else name.replace("_", " ")

    def counted(self, count: int | str, name: str) -> str:
        """As in "3 products". A template `count.<name>` overrides the general form."""
        key, thing = f"count.{name}", self.label(name)
        template = key if self.has(key) else "count.any"
        return self.say(template, n=count, thing=thing, things=plural(thing))

    def join(self, items: Iterable[str]) -> str:
        return self.say("separator.list").join(items)

    def both(self, items: Iterable[str]) -> str:
        """As in "tea, jam and soap"."""
        *others, last = list(items) or [""]
        return self.say("separator.last", others=self.join(others), last=last) if others else last

    def sentences(self, *sentences: str) -> str:
        return self.say("separator.sentence").join(filter(None, sentences))

    def money(self, value: Number, places: int = 2) -> str:
        amount = money(value, places)
        return "-" * amount.startswith("-") + self.say("money", amount=amount.lstrip("-"))

    def table(
        self,
        title: str,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        money: Collection[str] = (),
    ) -> Table:
        """A table whose columns are given by their label names."""
        cells = [[cell(value) for value in row] for row in rows]
        headers = [capitalised(self.label(column)) for column in columns]
        amounts = [at for at, column in enumerate(columns) if column in money]
        return Table(
            title=capitalised(title),
            columns=headers,
            rows=cells,
            total_rows=len(cells),
            money=amounts,
        )

    def text(self, value: object) -> str:
        if isinstance(value, Period):
            if value.days == 1:
                return value.start.isoformat()
            return self.say("period", start=value.start, end=value.end)
        if isinstance(value, date):
            return value.isoformat()
        return number(value) if isinstance(value, int | float | Decimal) else str(value)


def plural(noun: str) -> str:
    if not noun.isascii() or re.search(r"(staff|equipment|[^sui]s| by| to)$", noun):
        return noun
    noun = re.sub("(?<=[^aeiou])y$", "ie", noun)
    return noun + ("es" if re.search("(s|x|ch|sh)$", noun) else "s")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
