"""Turns a conversation into the blocks of a planning prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from assistant.engine.chat_model.calls import ALL_ROWS
from assistant.engine.chat_model.context import Block, Item, Keep, clipped, compact
from assistant.engine.chat_model.schemas import arguments_of
from assistant.engine.core.plan import DOCUMENTS, OWN_TOOL, Json, Request
from assistant.engine.domain.naming import Naming
from assistant.engine.memory.tiers import PastTurn
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.planner import Conversation

_MOST_KEYS = 8
_MOST_ROWS = 10
_QUESTION_TOKENS, _REPLY_TOKENS = 100, 30


@dataclass(frozen=True)
class Briefing:
    conversation: Conversation
    message: Clause
    naming: Naming

    def history(self) -> list[Block]:
        exchanges = [self._exchange(each) for each in self.conversation.recent[-2:]]
        return [Block("recent", Keep.LAST_EXCHANGES, exchanges, 500, newest_last=True)]

    def summary(self) -> list[Block]:
        """All that came before the last two exchanges, and the keys that going back needs."""
        summary, older = self.conversation.summary, self.conversation.recent[:-2]
        since = [clipped(each.question, _REPLY_TOKENS) for each in older]
        requests = [*summary.requests, *(request for each in older for request in each.requests)]
        things = dict.fromkeys(
            f"{dimension} {self._named(dimension, key)}"
            for request in requests
            for dimension, keys in request.include.items()
            for key in keys[:3]
        )
        return [
            Block("summary", Keep.RETRIEVED, summary.text.splitlines(), 100),
            Block("summary", Keep.RETRIEVED, [*things], 120),
            Block("summary", Keep.GUIDANCE, since, 70, newest_last=True),
        ]

    def focus(self) -> list[Block]:
        """What "it", "those" and "do that" can point to."""
        focus, notes = self.conversation.focus, []
        rows = [
            f"{dimension}: {self._listed(dimension, keys, _MOST_ROWS)}"
            + (f'; ["{ALL_ROWS}"] means all' if len(keys) > 1 else "")
            for dimension, keys in focus.keys.items()
            if keys
        ]
        for label, request in (
            ("Awaits a yes; call it again to change it", self.conversation.draft),
            ("Was suggested", focus.suggestion),
            ("Awaits the user's answer", focus.question.draft if focus.question else None),
        ):
            if request:
                notes.append(f"{label}: {request.tool} {compact(_brief(request))}")
        if question := focus.question:
            dimension = self.naming.domain.roles.get(question.slot or "", question.slot or "")
            notes += [f"Offered: {self._listed(dimension, question.keys)}"] * bool(question.keys)
            notes += self._links([Span.model_validate(each) for each in question.spans])
        elif self.conversation.goal and not any(m.requests for m in self.conversation.recent[-1:]):
            notes.append(f"Last subject: {self.conversation.goal}")
        return [
            Block("focus", Keep.LAST_EXCHANGES, notes, 250),
            Block("rows", Keep.RESULTS, rows, 250),
        ]

    def question(self) -> list[Block]:
        today = self.conversation.today
        narrowing = dict.fromkeys(c.name for c in self.message.keywords if c.group == "narrows")
        names = [
            f"today = {today} {today:%A}",
            *self._links(self.conversation.spans),
            *(f"{name.partition('.')[2]}s alone = {name.replace('.', ' ')}" for name in narrowing),
        ]
        return [
            Block("names", Keep.ALWAYS, names),
            Block("question", Keep.ALWAYS, [self.conversation.message]),
            Block(
                "errors",
                Keep.ALWAYS,
                [*starmap(self._rejection, enumerate(self.conversation.rejected))],
            ),
        ]

    def _links(self, spans: Sequence[Span]) -> Iterator[str]:
        """What code found in the message. Only these names of the catalogue are sent."""
        for span in spans:
            said = compact(span.text)
            if span.kind == "thing" and (span.match == "near" or not span.keys):
                yield f"{said} = not found; ask, if it is a name"
            elif span.kind == "thing":
                doubt = "; ask, unless all are meant" if len(span.keys) > 1 else ""
                # A name that was typed in full need not be said twice.
                listed = self._listed(span.dimension, span.keys).replace(f" ({span.text})", "")
                yield f"{said} = {span.dimension} {listed}{doubt}"
            elif span.kind == "period":
                periods = dict.fromkeys(filter(None, (span.past, span.future)))
                dates = ", or ahead ".join(f"{each.start} to {each.end}" for each in periods)
                yield f"{said} = {dates or 'dates unknown; ask'}"

    def _exchange(self, past: PastTurn) -> Item:
        """A past turn as typed messages. Its results are cleared: figures are always read anew."""
        calls = [_call(f"call_{past.sequence}_{at}", each) for at, each in enumerate(past.requests)]
        # A document's words never reach the step that can choose tools.
        quotes = any(request.tool in (DOCUMENTS, OWN_TOOL) for request in past.requests)
        text = "(answered from the documents)" if quotes else clipped(past.answer, _REPLY_TOKENS)
        question = HumanMessage(clipped(past.question, _QUESTION_TOKENS))
        return (question, *_answered(calls, "cleared"), AIMessage(text))

    def _rejection(self, attempt: int, rejected: Json) -> Item:
        plan, error = rejected["plan"] or {}, f"Error: {rejected['error']}"
        # A plan that failed only as it ran is known by its steps, and no longer by its calls.
        calls = plan.get("calls") or [
            _call(f"call_failed_{attempt}_{at}", Request(**step))
            for at, step in enumerate(plan.get("steps", ()))
        ]
        if calls:
            return _answered(calls, error)
        return AIMessage(plan.get("text") or "…"), HumanMessage(error)

    def _listed(self, dimension: str | None, keys: Sequence[str], most: int = _MOST_KEYS) -> str:
        more = [f"{len(keys) - most} more"] if len(keys) > most else []
        return ", ".join([*(self._named(dimension or "", key) for key in keys[:most]), *more])

    def _named(self, dimension: str, key: str) -> str:
        name = self.naming.name(dimension, key)
        return key if name == key else f"{key} ({clipped(name, 20)})"


def _answered(calls: Sequence[Json], result: str) -> tuple[BaseMessage, ...]:
    """Each call is followed by a result with its id, as every provider demands."""
    results = [ToolMessage(result, tool_call_id=call["id"]) for call in calls]
    return (AIMessage("", tool_calls=list(calls)), *results) if calls else ()


def _call(id: str, request: Request) -> Json:
    if request.tool == OWN_TOOL:
        return {"id": id, "name": request.text, "args": request.arguments}
    return {"id": id, "name": request.tool, "args": _brief(request)}


def _brief(request: Request) -> Json:
    long = {name: (ALL_ROWS,) for name, keys in request.include.items() if len(keys) > _MOST_KEYS}
    short = request.but(
        include=request.include | long, text=clipped(request.text, _QUESTION_TOKENS)
    )
    return arguments_of(short)
