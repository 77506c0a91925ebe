"""The small values that plans and queries are made of."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

Comparison = Literal["<", "<=", "=", ">=", ">"]


class Value(BaseModel):
    """Immutable, strict about unknown fields, and stored in state as plain JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class Period(Value):
    """A run of days, both ends included."""

    start: date
    end: date

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end < self.start:
            raise ValueError("a period cannot end before it starts")
        return self

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1
