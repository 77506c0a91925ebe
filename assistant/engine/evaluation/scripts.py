"""The TOML format of demo scripts and golden cases, and its loader.

    [[chat]]
    name = "stock"
    title = "Stock, with a follow-up"

    [[chat.turn]]
    say = "How many lychee sodas do we have?"
    figure = "SELECT sum(on_hand) FROM stock WHERE sku = 'LM1301'"

docs/evaluation.md describes every key.
"""

from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from assistant.engine.core.errors import DeclarationError
from assistant.engine.core.reply import Language, Status
from assistant.engine.core.values import Value
from assistant.engine.core.wording import read_toml
from assistant.engine.domain.domain import Domain

# Expected values: a number, a list, or a SELECT that gives them. The SELECT runs on the scratch
# store after the turn, and may use :today.
Values = float | tuple[float | str, ...] | str


class Fault(Value):
    """Passed in before the turn's steps. `busy` can be retried, and `slow` is an endless query."""

    kind: Literal["busy", "slow"]
    times: int = Field(default=1, ge=1)


class Holds(Value):
    """What the database must hold after the turn."""

    sql: str
    equals: Values


class Chinese(Value):
    """A demo's line for a reader of Chinese. The other checks hold for both languages."""

    say: str
    note: str = ""
    quote: tuple[str, ...] = ()
    source: str | None = None


class Line(Value):
    """One message, and what its reply must be."""

    say: str
    # Other wordings of the same message, which measure stability.
    paraphrases: tuple[str, ...] = ()
    # Shown before the message when it is played as a demo.
    note: str = ""
    zh: Chinese | None = None
    # The memory tier that the message makes no sense without.
    needs: Literal["recent", "summary"] | None = None
    fault: Fault | None = None
    # Seconds for this turn, in place of the setting.
    timeout: float | None = Field(default=None, gt=0)

    status: Status = "answered"
    # The first number in the text, names and dates aside.
    figure: Values | None = None
    # Numbers and dates that are all somewhere in the text or the tables.
    figures: Values = ()
    # By dimension, the keys of exactly the things that the reply names.
    names: dict[str, Values] = Field(default_factory=dict)
    # By dimension, keys that the reply names, among others.
    mentions: dict[str, Values] = Field(default_factory=dict)
    # By dimension, the keys that the first table, or else the text, starts with.
    ranking: dict[str, Values] = Field(default_factory=dict)
    # Whole words that are in the text, and a document that is among the sources.
    quote: tuple[str, ...] = ()
    source: str | None = None
    # The turn's `error_count`.
    errors: int | None = None
    database: Holds | None = None


class Script(Value):
    """One conversation, on a thread of its own."""

    name: str
    title: str = ""
    topic: str = "other"
    # Marks a golden case as part of the short run that gates CI.
    short: bool = False
    turns: tuple[Line, ...] = Field(alias="turn", min_length=1)

    def in_language(self, language: Language) -> "Script":
        lines = (e.but(**vars(e.zh)) if e.zh and language == "zh" else e for e in self.turns)
        return self.but(turns=tuple(lines))

    @property
    def needs_fault(self) -> bool:
        return any(line.fault or line.timeout for line in self.turns)

    @property
    def writes(self) -> bool:
        """Whether playing it may change the store."""
        return any(line.status == "confirm" for line in self.turns)


class _File(Value):
    chat: tuple[Script, ...]


def load_demos(domain: Domain) -> list[Script]:
    return load_scripts(domain.data / "demos")


def load_golden(domain: Domain) -> list[Script]:
    return load_scripts(domain.data / "golden")


def load_scripts(folder: Path) -> list[Script]:
    """The scripts of every file in the folder, in order of file name. No folder means none."""
    scripts: list[Script] = []
    for path in sorted(folder.glob("*.toml")):
        try:
            scripts += _File.model_validate(read_toml(path)).chat
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(str(p + 1 if isinstance(p, int) else p) for p in problem["loc"])
            raise DeclarationError(f"Bad script in {path}, at {where}: {problem['msg']}.") from None
    for name, count in Counter(script.name for script in scripts).items():
        if count > 1:
            raise DeclarationError(f"{count} scripts in {folder} are named {name!r}.")
    return scripts
