"""Loads a question set, and judges replies against SQL over its tables. See README.md."""

import csv
import re
import sqlite3
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from assistant.engine.core.reply import Reply
from tests.sets.reading import Reader

SETS = Path(__file__).parent
MAX_TEXT = 1500
MARGIN = 0.051  # Half of a rounded decimal place, and a little for floating point.
# A lone figure must be among the text's first few numbers. How few depends on the topic.
FIRST_NUMBERS = {"stock": 1, "catalog": 1, "mixed": 16}
FIRST_NUMBERS_ELSEWHERE = 4

_NUMBER_COLUMN = re.compile(r"on_hand|reserved|revenue|unit_.*|.*(quantity|_point|_pack|_days)")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_ZERO = re.compile(r"(?i)\b(none|no (units|sales)|out of stock|sold out)\b|[缺无]货|售罄")
_FALL = re.compile(r"(?i)\b(down|drop|decrease|fell|fewer|less|lower)|下[降跌]|减少|跌了")
_MINUS = re.compile(r"(?<![\d-])[-−]\d")
_PERCENT_FALL = re.compile(r"(?i)(?:[-−]|(?:down|fell|下[降跌]|减少)[^\d,.，。]{,5})(\d[\d.]*) ?%")

Verdict = Literal["right", "wrong", "unanswered"]


class Turn(BaseModel):
    """A message, and the checks that its reply must pass."""

    say: str
    topic: str
    status: list[str] = ["answered"]
    figure: str | None = None
    tolerance: float = 0
    names: str | None = None
    ranking: str | None = None
    of: str | None = None
    ignore: list[str] = []
    rows: str | None = None
    mentions: str | None = None
    one_of: str | None = None
    quote: list[list[str]] = []
    source: str | None = None
    alternative: dict | None = Field(None, alias="or")


class Chat(BaseModel):
    id: str
    language: str = Field(alias="lang")
    writes: bool = False
    turns: list[Turn] = Field(alias="turn")

    @property
    def kind(self):
        return self.id.partition("-")[0]


class QuestionSet:
    """Conversations about one store. Each SQL query runs once, when a check first needs it."""

    def __init__(self, questions, tables):
        # A conversation that changes the store would spoil the expected values of later ones.
        self.chats = sorted(map(Chat.model_validate, questions["chat"]), key=lambda c: c.writes)
        database = _database(tables)
        self.select = cache(lambda sql: database.execute(sql).fetchall())
        self.reader = Reader(self.select)

    def verdict(self, turn: Turn, reply: Reply) -> Verdict:
        if self.failed_check(turn, reply) is None:
            return "right"
        return "wrong" if reply.status in ("answered", "confirm") else "unanswered"

    def failed_check(self, turn: Turn, reply: Reply) -> str | None:
        """The name of the first check that the reply fails, or None if it is right."""
        failed = next((name for name, held in self._checks(turn, reply) if not held), None)
        if failed and turn.alternative:
            other = turn.model_copy(update=turn.alternative | {"alternative": None})
            return self.failed_check(other, reply) and failed
        return failed

    def values(self, sql):
        return [cell for row in self.select(sql) for cell in row]

    def _checks(self, turn, reply):
        """Yields each check's name and whether it holds, so that a failure skips the rest."""
        yield "status", reply.status in turn.status
        yield "length", bool(reply.text.strip()) and len(reply.text) <= MAX_TEXT
        yield "language", _follows_language(turn.say, reply)
        text = reply.text.splitlines()
        tables = [[" | ".join(map(str, row)) for row in table.rows] for table in reply.tables]
        lines = text + [line for table in tables for line in table]
        if reply.status == "clarify":
            lines += reply.options
        if turn.figure:
            yield "figure", self._gives_figure(turn, text, lines)
        if turn.names:
            expected = self._keys(turn.names)
            yield "names", set(self._listed(turn, lines, expected)) == set(expected)
        if turn.ranking:
            expected = self._keys(turn.ranking)
            listed = self._listed(turn, tables[0] if tables else text, expected)
            yield "ranking", listed[: len(expected)] == expected
        for row in self.select(turn.rows) if turn.rows else ():
            yield "rows", any(all(self._holds(turn, line, c) for c in row) for line in lines)
        for value in map(str, self.values(turn.mentions)) if turn.mentions else ():
            key = self.reader.key(value)
            yield "mentions", key in self.reader.things(lines) if key else value in "\n".join(lines)
        if turn.one_of:
            yield "one_of", any(key in self.reader.things(text) for key in self._keys(turn.one_of))
        for phrases in turn.quote:
            yield "quote", any(_quotes(reply.text, phrase) for phrase in phrases)
        if turn.source:
            yield "source", any(turn.source in each.document for each in reply.sources)

    def _gives_figure(self, turn, text, lines):
        expected = [value or 0 for value in self.values(turn.figure)]
        if min(expected) < 0 and not any(_FALL.search(x) or _MINUS.search(x) for x in lines):
            return False
        if len(expected) > 1:
            given = self.reader.numbers(lines)
        else:
            given = self.reader.numbers(text)
            given = given[: FIRST_NUMBERS.get(turn.topic, FIRST_NUMBERS_ELSEWHERE)]
            falls = [float(percent) for line in text for percent in _PERCENT_FALL.findall(line)]
            if expected[0] > 0 and _among(expected[0], falls, turn.tolerance):
                return False
        if any(map(_ZERO.search, text)):
            given = [*given, 0]
        return all(_among(value, given, turn.tolerance) for value in expected)

    def _keys(self, sql):
        """The things that a query names, in order and once each."""
        return list(dict.fromkeys(self.reader.key(str(name)) for name in self.values(sql)))

    def _listed(self, turn, lines, expected):
        """The things of the turn's kind that the lines name, less those that it may ignore."""
        ignored = set(map(self.reader.key, turn.ignore)).difference(expected)
        return [key for key in self.reader.things(lines, turn.of) if key not in ignored]

    def _holds(self, turn, line, cell):
        if not isinstance(cell, str):
            return _among(cell, self.reader.numbers([line]), turn.tolerance)
        if key := self.reader.key(cell):
            return key in self.reader.things([line])
        return re.search(rf"(?i)(?<![a-z]){re.escape(cell)}(?![a-z])", line)


def set_names() -> list[str]:
    return sorted(path.parent.name for path in SETS.glob("*/questions.toml"))


def read_questions(name: str) -> dict:
    return tomllib.loads((SETS / name / "questions.toml").read_text(encoding="utf-8"))


def write_tables(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, SETS / name / "make.py", folder], check=True)


def load(name: str, folder: Path) -> QuestionSet:
    """The named set. Its tables are generated into the folder."""
    write_tables(name, folder)
    return QuestionSet(read_questions(name), folder)


def _database(folder):
    """One table for each CSV file, with NULL for an empty cell."""
    database = sqlite3.connect(":memory:", check_same_thread=False)
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        if "received" in header and "received_quantity" not in header:
            header, rows = [*header, "received_quantity"], [[*row, ""] for row in rows]
        columns = [f'"{c}" {"NUMERIC" if _NUMBER_COLUMN.fullmatch(c) else "TEXT"}' for c in header]
        cells = ["NULLIF(?, '')"] * len(header)
        database.execute(f"CREATE TABLE {path.stem} ({', '.join(columns)})")
        database.executemany(f"INSERT INTO {path.stem} VALUES ({', '.join(cells)})", rows)
    return database


def _among(expected, numbers, tolerance):
    """Numbers are read without their sign, which `_gives_figure` checks by itself."""
    size = abs(expected)
    return any(abs(number - size) <= max(MARGIN, size * tolerance) for number in numbers)


def _follows_language(message, reply):
    if _CHINESE.search(message):
        return reply.language == "zh" and bool(_CHINESE.search(reply.text))
    # A message of a word or two, such as a product's code, could be in either language.
    return reply.language == "en" or len(message.split()) <= 2 or not message.isascii()


def _quotes(text, phrase):
    """The phrase must not be part of a longer number: "5 days" is not in "15 days"."""
    return re.search(rf"(?i)(?<![\d.]){re.escape(phrase)}(?!\d)", text)
