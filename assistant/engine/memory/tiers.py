"""A thread's memory: recent messages, a summary of older ones, and the focus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from assistant.engine.core.plan import Question, Request, Value

# A summary keeps how a thread began and what came last: those are what people go back to.
_FIRST_KEPT, _LAST_KEPT = 6, 10
_KEYS_IN_BRIEF = 3


class Message(Value):
    # Its place in the thread, so that order never depends on how it was stored.
    sequence: int
    role: Literal["user", "assistant"]
    text: str
    requests: tuple[Request, ...] = ()


class Summary(Value):
    text: str = ""
    requests: tuple[Request, ...] = ()


class Focus(Value):
    request: Request | None = None
    keys: dict[str, list[str]] = Field(default_factory=dict)
    suggestion: Request | None = None
    question: Question | None = None
    # Since `request`, the user has moved on in a message that was not understood.
    missed: bool = False


class Proposal(Value):
    id: str
    request: Request
    change: dict[str, Any]
    # Unix time. A yes that comes much later is not taken as meant for this.
    made: float


@dataclass(frozen=True)
class MemoryLimits:
    recent_limit: int = 8
    recent_keep: int = 4
    summary_chars: int = 1000


def fold(
    recent: Sequence[Message],
    summary: Summary,
    limits: MemoryLimits,
    describe: Callable[[Request], str],
) -> tuple[list[Message], Summary]:
    """Once there are too many recent messages, move all but the last few into the summary."""
    if len(recent) <= limits.recent_limit:
        return list(recent), summary
    old, kept = recent[: -limits.recent_keep], recent[-limits.recent_keep :]
    requests = [_in_brief(request) for message in old for request in message.requests]
    lines = [*summary.text.splitlines(), *map(describe, requests)]
    folded = Summary(text="\n".join(filter(None, lines)), requests=(*summary.requests, *requests))
    if len(folded.text) > limits.summary_chars or len(folded.requests) > 2 * _LAST_KEPT:
        folded = _summarise_again(folded, limits.summary_chars, describe)
    return list(kept), folded


def _summarise_again(summary: Summary, chars: int, describe: Callable[[Request], str]) -> Summary:
    """Keep one request for each subject, in order of first mention, and half the room."""
    by_subject: dict[str, Request] = {}
    for request in summary.requests:
        by_subject.setdefault(str(sorted(request.include.items())), request)
    requests = list(by_subject.values())
    del requests[_FIRST_KEPT:-_LAST_KEPT]
    lines = [line for line in map(describe, requests) if line]
    while len(lines) > 1 and len("\n".join(lines)) > chars // 2:
        del lines[len(lines) // 2]
    return Summary(text="\n".join(lines)[:chars], requests=tuple(requests))


def _in_brief(request: Request) -> Request:
    few = {name: keys for name, keys in request.include.items() if len(keys) <= _KEYS_IN_BRIEF}
    return request.but(include=few, exclude={}, text=request.text[:80])
