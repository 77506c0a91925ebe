"""The stretches of a message that have been recognised."""

from collections.abc import Iterable, Sequence
from typing import Literal

from assistant.engine.core.values import Comparison, Period, Value

SpanKind = Literal["thing", "period", "threshold", "number", "ordinal", "compare"]
# As the unit of an ordinal: it counts through the thread, and not through the last answer.
THREAD = "thread"
# As the unit of a thing: it was named only by how it differs from the last one.
VARIANT = "variant"
# As the unit of a period: "up to yesterday", which adds nothing to a period that is still running.
UNTIL_NOW = "until now"


class Span(Value):
    """`start` and `end` count tokens."""

    kind: SpanKind
    start: int
    end: int
    text: str = ""
    # Of a thing, or of an ordinal such as "the second store".
    dimension: str | None = None
    # The things that the words may mean, best first.
    keys: tuple[str, ...] = ()
    # "near" may be another thing altogether, and is never used without asking.
    # "size" is only a size, which needs a name to go with. "all" is every match, by request.
    match: Literal["full", "part", "near", "size", "all"] = "full"
    # A period as read looking back, and looking ahead: "Friday" is both. With neither, it is a
    # time that the calendar cannot place, such as a holiday.
    past: Period | None = None
    future: Period | None = None
    op: Comparison | None = None
    value: float | None = None
    # The upper end of "between 10 and 20".
    upper: float | None = None
    # The unit after a number, the kind of a period or comparison, or "here" for "my store".
    unit: str | None = None


def positions(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(span.start, span.end)}


def counted_thing(spans: Sequence[Span], dimension: str) -> tuple[Span, Span] | None:
    """The amount and the name in "20 cases of soda" or 汽水20箱, if no other is named."""
    things = [each for each in spans if each.kind == "thing" and each.dimension == dimension]
    if len(things) != 1 or (thing := things[0]).match == "near":
        return None
    amounts = [
        each
        for each in spans
        if each.kind == "number"
        and each.unit not in ("day", "week", "month", "percent", "money", "idle", "place")
        and (0 <= thing.start - each.end <= 2 or each.start == thing.end)
    ]
    return (amounts[0], thing) if len(amounts) == 1 else None
