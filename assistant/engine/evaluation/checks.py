"""Judges a reply against a script's line. It compares values, so 5 never passes for 150."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal

from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from assistant.engine.core.errors import AssistantError, DeclarationError
from assistant.engine.core.plan import Json
from assistant.engine.core.reply import Reply, Table
from assistant.engine.core.wording import CJK, Wording
from assistant.engine.domain.catalogue import Catalogue, Entity
from assistant.engine.domain.domain import Domain
from assistant.engine.evaluation.scripts import Line, Values
from assistant.engine.storage.home import Storage
from assistant.engine.storage.transcript import Exchange

# Replies round to one decimal place at the coarsest.
_MARGIN = 0.051
_DATE = re.compile(r"\d{4}-(?:Q\d|\d\d(?:-\d\d)?)(?!\d)")
_NUMBER = re.compile(r"(?:(?<![\w-])-)?\d+(?:,\d{3})*(?:\.\d+)?", re.ASCII)


@dataclass(frozen=True)
class Played:
    """One turn of a script, as it was played."""

    line: Line
    exchange: Exchange
    misses: tuple[str, ...]
    # The thread's state after the turn.
    state: Json

    @property
    def verdict(self) -> Literal["right", "unanswered", "wrong"]:
        """Asking back or declining is a miss, but a wrong answer is the costly one."""
        if not self.misses:
            return "right"
        return "wrong" if self.exchange.reply.status in ("answered", "confirm") else "unanswered"

    def events(self, name: str) -> list[Json]:
        return [each for each in self.exchange.trace if each["event"] == name]


@dataclass(frozen=True)
class Judge:
    domain: Domain
    storage: Storage
    catalogue: Catalogue
    today: date

    def misses(self, line: Line, reply: Reply, errors: int) -> Iterator[str]:
        """Each way in which the reply falls short. `errors` is the turn's `error_count`."""
        if reply.status != line.status:
            yield f"the status is {reply.status}, not {line.status}"
            return
        if CJK.search(line.say) and reply.language != "zh":
            yield "the reply is not in Chinese"
        if line.errors not in (None, errors):
            yield f"error_count is {errors}, not {line.errors}"
        whole = "\n".join([reply.text, *map(_flat, reply.tables)])
        if reply.status == "clarify":
            whole = "\n".join([whole, *reply.options])
        yield from self._figures(line, reply, whole)
        yield from self._things(line, reply, whole)
        for words in line.quote:
            if not re.search(rf"(?<![\d.,]){re.escape(words)}(?![.,]?\d)", reply.text, re.I):
                yield f"the text lacks “{words}”"
        if line.source and line.source not in (source.document for source in reply.sources):
            yield f"{line.source} is not cited"
        if line.database:
            held, wanted = self._values(line.database.sql), self._values(line.database.equals)
            if held != wanted:
                yield f"the database holds {held}, not {wanted}"

    def _figures(self, line: Line, reply: Reply, whole: str) -> Iterator[str]:
        if line.figure is not None:
            wanted, first = self._values(line.figure), self._numbers(reply.text, reply)[:1]
            if len(wanted) != 1 or not isinstance(wanted[0], int | float):
                raise DeclarationError(f"`figure` must give one number, not {wanted}: {line.say}")
            if not _among(wanted[0], first):
                yield f"the first figure is {first[0] if first else 'missing'}, not {wanted[0]}"
        numbers, dates = self._numbers(whole, reply), _DATE.findall(whole)
        for value in self._values(line.figures):
            if not (_among(value, numbers) if isinstance(value, int | float) else value in dates):
                yield f"{value} is not given"

    def _things(self, line: Line, reply: Reply, whole: str) -> Iterator[str]:
        for dimension, values in line.names.items():
            named, wanted = set(self._named(whole, dimension)), set(self._keys(values))
            if named != wanted:
                yield f"it lacks {sorted(wanted - named)} and adds {sorted(named - wanted)}"
        for dimension, values in line.mentions.items():
            if lacking := set(self._keys(values)) - set(self._named(whole, dimension)):
                yield f"it does not name {sorted(lacking)}"
        for dimension, values in line.ranking.items():
            order = self._keys(values)
            listed = self._named(_flat(reply.tables[0]) if reply.tables else reply.text, dimension)
            if not order or listed[: len(order)] != order:
                yield f"the ranking starts {listed[: len(order)]}, not {order}"

    def _values(self, values: Values) -> list[Any]:
        if not isinstance(values, str):
            return list(values) if isinstance(values, tuple) else [values]
        try:
            with self.storage.data.read() as connection:
                rows = connection.execute(text(values), {"today": str(self.today)})
                found = (float(v) if isinstance(v, Decimal) else v for row in rows for v in row)
                return [str(v) if isinstance(v, date) else v for v in found]
        except (SQLAlchemyError, AssistantError) as error:
            reason = getattr(error, "orig", error)
            raise DeclarationError(f"A script's SQL failed ({reason}): {values}") from None

    def _keys(self, values: Values) -> list[str]:
        whole = (int(v) if isinstance(v, float) else v for v in self._values(values))
        return list(dict.fromkeys(map(str, whole)))

    def _named(self, written: str, dimension: str) -> list[str]:
        if dimension not in self.domain.dimension:
            raise DeclarationError(f"A script checks {dimension!r}, which is not a dimension.")
        pattern, things = _names(self.catalogue)
        found = (thing for name in pattern.findall(written) for thing in things[name.lower()])
        return list(dict.fromkeys(thing.key for thing in found if thing.dimension == dimension))

    def _numbers(self, written: str, reply: Reply) -> list[float]:
        """Names and dates aside. "Down 4%" is -4."""
        pattern, _ = _names(self.catalogue)
        fall = (
            Wording(self.domain.templates, reply.language).say("change.down", by="|").split("|")[0]
        )
        bare = _DATE.sub(" ", pattern.sub(" ", written))
        bare = re.sub(rf"{re.escape(fall)}(?=\d)", " -", bare, flags=re.I)
        return [float(number.replace(",", "")) for number in _NUMBER.findall(bare)]


@lru_cache(maxsize=1)
def _names(catalogue: Catalogue) -> tuple[re.Pattern[str], dict[str, list[Entity]]]:
    """Longest first, so that "Low-Fat Milk" does not count as naming "Milk"."""
    things: dict[str, list[Entity]] = {}
    for kind in catalogue.entities.values():
        for thing in kind.values():
            for name in {thing.key, thing.name, *thing.aliases}:
                if not name.isdigit():
                    things.setdefault(name.lower(), []).append(thing)
    choices = "|".join(map(re.escape, sorted(things, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![a-z])({choices})(?![a-z])", re.I), things


def _flat(table: Table) -> str:
    return "\n".join(" | ".join(str(cell) for cell in row) for row in table.rows)


def _among(wanted: float, numbers: list[float]) -> bool:
    return any(abs(number - wanted) <= _MARGIN for number in numbers)
