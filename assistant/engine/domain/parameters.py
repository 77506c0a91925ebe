"""A tool's own named values, which a request holds in its `arguments`."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal


@dataclass(frozen=True)
class Parameter:
    """One of some `choices`, or else a number that is supposed: "if demand rises 20%"."""

    name: str
    description: str
    choices: tuple[str, ...] = ()
    # A "period" is in days too. A tool that takes a period reads the same words as that.
    unit: Literal["percent", "day", "period", "money"] | None = None
    # The number is a change, and is negative for less.
    signed: bool = False

    def allows(self, value: object) -> bool:
        if self.choices:
            return value in self.choices
        return isinstance(value, int | float) and isfinite(value)
