"""A thread's memory: recent messages, a summary of older ones, and the focus."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from pydantic import Field

from assistant.engine.core.algebra import Query
from assistant.engine.core.plan import (
    CONFIRM,
    DOCUMENTS,
    FORGET,
    RECALL,
    REMEMBER,
    SAY,
    Json,
    Plan,
    Question,
    Step,
)
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.core.result import Result
from assistant.engine.core.values import Value

# A step that has run.
Done = tuple[Step, Result]
# These tools leave the subject of the conversation as it was.
ASIDES = (SAY, REMEMBER, RECALL, FORGET)
# A summary keeps how a thread began and what came last: those are what people go back to.
_FIRST_KEPT, _LAST_KEPT = 6, 10
_KEYS_IN_BRIEF = 3


class PastTurn(Value):
    """Two of the recent messages, as the planners read them."""

    # The question's place among the thread's messages, from 1.
    sequence: int
    question: str
    requests: tuple[Step, ...] = ()
    answer: str = ""


class Summary(Value):
    """Prose about the older turns, and their requests in brief."""

    text: str = ""
    requests: tuple[Step, ...] = ()

    @classmethod
    def of(cls, messages: Sequence[AnyMessage]) -> Self:
        return cls(text=messages[0].text, **messages[0].response_metadata) if messages else cls()

    def messages(self) -> list[AnyMessage]:
        requests = [request.stored() for request in self.requests]
        message = SystemMessage(self.text, response_metadata={"requests": requests})
        return [message] if self.text or requests else []


class Focus(Value):
    """What "it", "those" and "the second one" point to."""

    request: Step | None = None
    keys: dict[str, list[str]] = Field(default_factory=dict)
    suggestion: Step | None = None
    question: Question | None = None
    # Since `request`, the user has moved on in a message that was not understood.
    missed: bool = False
    # `request` was a proposal, and has been confirmed.
    made: bool = False

    def after(self, plan: Plan, steps: Sequence[Done]) -> "Focus":
        """Small talk and questions back leave the subject as it was."""
        before = self.but(question=plan.question)
        subjects = [step for step in steps if step[0].tool not in ASIDES]
        if not subjects:
            return before.but(missed=self.missed or plan.missed)
        request, result = max(reversed(subjects), key=lambda step: step[0].tool != DOCUMENTS)
        if request.tool == DOCUMENTS and result.status == "declined" and self.request:
            # The documents are also tried in doubt, so this may have been about the data.
            return before.but(missed=self.request.tool != DOCUMENTS)
        keys = {name: found[:MAX_TABLE_ROWS] for name, found in result.keys.items()}
        if request.tool == CONFIRM:
            return Focus(request=self.request, keys=keys, made=result.status == "answered")
        name = _record_of(request)
        record = request.include.get(name)
        if record and self.request and self.request.include.get(name) == record:
            keys = self.keys | keys  # One more field of the same record.
        focus = Focus(request=request.but(after=None), keys=keys, suggestion=result.suggestion)
        if result.readings:
            options, readings = tuple(result.options), tuple(result.readings)
            return focus.but(question=Question(text="", options=options, readings=readings))
        return focus


def _record_of(step: Step) -> str:
    if isinstance(step, Query):
        return next((each.record for each in step.figures if each.kind == "field"), "")
    return step.record or ""


@dataclass(frozen=True)
class MemoryLimits:
    recent_limit: int = 8
    recent_keep: int = 4
    summary_chars: int = 1000


def with_turn(
    recent: Sequence[AnyMessage], question: str, answer: str, steps: Sequence[Done]
) -> list[AnyMessage]:
    """The question carries the requests that it stood for."""
    sequence = recent[-2].response_metadata["sequence"] + 2 if recent else 1
    requests = [request.stored() for request, _ in steps if request.tool not in (*ASIDES, CONFIRM)]
    metadata = {"sequence": sequence, "requests": requests}
    return [*recent, HumanMessage(question, response_metadata=metadata), AIMessage(answer)]


def past_turns(recent: Sequence[AnyMessage]) -> tuple[PastTurn, ...]:
    return tuple(
        PastTurn(question=asked.text, answer=answer.text, **asked.response_metadata)
        for asked, answer in pairwise(recent)
        if isinstance(asked, HumanMessage)
    )


def shown(state: Mapping[str, Any]) -> Json:
    """A thread's memory as plain JSON, for its trace."""
    return {
        "recent_messages": [each.stored() for each in past_turns(state["recent_messages"])],
        "summary_messages": Summary.of(state["summary_messages"]).stored(),
        **{name: state.get(name) for name in ("user_goal", "focus", "error_count")},
    }


def fold(
    recent: Sequence[AnyMessage],
    summary: Summary,
    limits: MemoryLimits,
    describe: Callable[[Step], str],
) -> tuple[list[AnyMessage], Summary]:
    """Once there are too many recent messages, move all but the last few into the summary."""
    if len(recent) <= limits.recent_limit:
        return list(recent), summary
    # A question stays with its answer.
    keep = limits.recent_keep - limits.recent_keep % 2
    old, kept = recent[:-keep], recent[-keep:]
    requests = [_in_brief(request) for each in past_turns(old) for request in each.requests]
    lines = [*summary.text.splitlines(), *map(describe, requests)]
    folded = Summary(text="\n".join(filter(None, lines)), requests=(*summary.requests, *requests))
    if len(folded.text) > limits.summary_chars or len(folded.requests) > 2 * _LAST_KEPT:
        folded = _summarise_again(folded, limits.summary_chars, describe)
    return list(kept), folded


def _summarise_again(summary: Summary, chars: int, describe: Callable[[Step], str]) -> Summary:
    """Keep one request for each subject, in order of first mention, and half the room."""
    by_subject: dict[str, Step] = {}
    for request in summary.requests:
        by_subject.setdefault(str(sorted(request.include.items())), request)
    requests = list(by_subject.values())
    del requests[_FIRST_KEPT:-_LAST_KEPT]
    lines = [line for line in map(describe, requests) if line]
    while len(lines) > 1 and len("\n".join(lines)) > chars // 2:
        del lines[len(lines) // 2]
    return Summary(text="\n".join(lines)[:chars], requests=tuple(requests))


def _in_brief(request: Step) -> Step:
    few = {name: keys for name, keys in request.include.items() if len(keys) <= _KEYS_IN_BRIEF}
    brief = request.but(include=few, exclude={})
    if isinstance(brief, Query):
        return brief
    return brief.but(text=brief.text[:80], lines=brief.lines[:_KEYS_IN_BRIEF])
