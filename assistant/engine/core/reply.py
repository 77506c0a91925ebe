"""The reply object, which every interface returns."""

from typing import Literal

from pydantic import BaseModel, Field

Language = Literal["en", "zh"]
Status = Literal["answered", "clarify", "confirm", "declined", "fallback"]
Cell = int | float | str | None

MAX_TABLE_ROWS = 200


class Table(BaseModel):
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    total_rows: int
    # The positions of the columns that hold money.
    money: list[int] = Field(default_factory=list)

    def cut(self) -> "Table":
        """The table as a reply carries it. `total_rows` still counts every row."""
        return self.model_copy(update={"rows": self.rows[:MAX_TABLE_ROWS]})


class Source(BaseModel):
    document: str
    section: str


class Usage(BaseModel):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Reply(BaseModel):
    status: Status
    text: str
    language: Language
    tables: list[Table] = Field(default_factory=list)
    sources: list[Source] = Field(default_factory=list)
    options: list[str] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    seconds: float = 0.0
