"""What one step of a plan yields."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Literal

from pydantic import Field

from assistant.engine.core.plan import Step
from assistant.engine.core.reply import MAX_TABLE_ROWS, Cell, Status, Table
from assistant.engine.core.values import Value

DIGEST_CHARS = 2000


class Passage(Value):
    document: str
    section: str
    text: str
    score: float = 0.0


class Chart(Value):
    """Numbers worth a picture. The page decides how to draw them."""

    kind: Literal["line", "bar"]
    title: str
    x: list[str]
    series: dict[str, list[float | None]]
    # Notes on single x values, such as a delivery or the day that stock runs out.
    marks: dict[str, str] = Field(default_factory=dict)
    money: bool = False


class Result(Value):
    text: str
    status: Status = "answered"
    # Whole tables: the engine cuts them to size for the reply.
    tables: list[Table] = Field(default_factory=list)
    chart: Chart | None = None
    # The things in the rows, in order, by dimension: what "the second one" refers to.
    keys: dict[str, list[str]] = Field(default_factory=dict)
    # What the text quotes, and so cites.
    passages: list[Passage] = Field(default_factory=list)
    # Figures from the data that help to apply what is quoted.
    beside: str = ""
    options: list[str] = Field(default_factory=list)
    # The step behind each option, when a tool asks which of several records is meant.
    readings: list[Step] = Field(default_factory=list)
    # Advice that the next message can take up with "move it" or "order that".
    suggestion: Step | None = None
    # From a writing tool: the JSON that its `apply` gets once the user has confirmed.
    change: dict[str, Any] | None = None
    # The numbers of the approval requests that it shows: what "approve it" refers to.
    requests: list[int] = Field(default_factory=list)

    def cut(self, all_keys: bool = False) -> "Result":
        """With only the rows that a reply shows, and so small enough for the graph's state."""
        most = None if all_keys else MAX_TABLE_ROWS
        keys = {dimension: found[:most] for dimension, found in self.keys.items()}
        return self.but(tables=[table.cut() for table in self.tables], keys=keys)

    def digest(self) -> str:
        """The text, and as many rows as fit. This is all that a prompt holds."""
        lines = [self.text[:DIGEST_CHARS]]
        room = DIGEST_CHARS - len(lines[0])
        for table in self.tables:
            rows: Iterable[Sequence[Cell]] = chain([table.columns], table.rows)
            for shown, row in enumerate(rows):
                line = " | ".join("" if value is None else str(value) for value in row)
                if (room := room - len(line) - 1) < 0:
                    lines.append(f"({table.total_rows - max(shown - 1, 0)} more rows not shown)")
                    break
                lines.append(line)
        return "\n".join(lines)
