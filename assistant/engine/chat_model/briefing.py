"""Turns a conversation into the blocks of a planning prompt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from assistant.engine.chat_model.calls import call_id
from assistant.engine.chat_model.context import Block, Item, Keep, clipped, compact
from assistant.engine.chat_model.grounding import ALL_ROWS
from assistant.engine.chat_model.lines import in_brief
from assistant.engine.chat_model.toolbox import Toolbox
from assistant.engine.core.plan import DOCUMENTS, LOOKUP, OWN_TOOL, QUERY, Json, Plan, Request, Step
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.notation import written
from assistant.engine.memory.likeness import words_in
from assistant.engine.memory.tiers import PastTurn
from assistant.engine.mentions.entities.resolving import EVERY, called
from assistant.engine.mentions.spans import Span
from assistant.engine.planning.planner import Conversation
from assistant.engine.queries.flat import as_query

_MOST_KEYS, _MOST_ROWS, _MOST_MATCHES = 8, 10, 20
_QUESTION_TOKENS, _REPLY_TOKENS = 100, 20


@dataclass(frozen=True)
class Briefing:
    conversation: Conversation
    naming: Naming
    toolbox: Toolbox

    def history(self) -> list[Block]:
        exchanges = [self._exchange(each) for each in self.conversation.recent[-2:]]
        return [Block("recent", Keep.LAST_EXCHANGES, exchanges, 500, newest_last=True)]

    def summary(self) -> list[Block]:
        """All that came before the last two exchanges, and the keys that going back needs."""
        summary, older = self.conversation.summary, self.conversation.recent[:-2]
        since = [clipped(each.question, _REPLY_TOKENS) for each in older]
        requests = [*summary.requests, *(request for each in older for request in each.requests)]
        things = dict.fromkeys(
            f"{dimension}={self._named(dimension, key)}"
            for request in requests
            for dimension, keys in request.include.items()
            for key in keys[:3]
        )
        return [
            Block("summary", Keep.RETRIEVED, summary.text.splitlines(), 100),
            Block("summary", Keep.RETRIEVED, [*things], 60),
            Block("summary", Keep.GUIDANCE, since, 30, newest_last=True),
        ]

    def focus(self) -> list[Block]:
        """What "it", "those" and "do that" can point to."""
        focus, notes = self.conversation.focus, []
        rows = [
            f"{dimension}: {self._listed(dimension, keys, _MOST_ROWS)}"
            + (f"; {dimension}={ALL_ROWS} means all" if len(keys) > 1 else "")
            for dimension, keys in focus.keys.items()
            if keys
        ]
        for label, request in (
            ("Awaits a yes; call it again to change it", self.conversation.draft),
            ("Was suggested", focus.suggestion),
            ("Awaits the user's answer", focus.question.draft if focus.question else None),
        ):
            if request and (call := self._call(request)):
                notes.append(f"{label}: {call['name']} {compact(call['args'])}")
        if question := focus.question:
            dimension = self.naming.domain.roles.get(question.slot or "", question.slot or "")
            notes += [f"Offered: {self._listed(dimension, question.keys)}"] * bool(question.keys)
        elif self.conversation.goal and not any(m.requests for m in self.conversation.recent[-1:]):
            notes.append(f"Last subject: {self.conversation.goal}")
        return [
            Block("focus", Keep.LAST_EXCHANGES, notes, 250),
            Block("rows", Keep.RESULTS, rows, 250),
        ]

    def terms(self, glossary: Mapping[str, str]) -> list[Block]:
        """The meanings of measures, conditions and tasks, those nearest to the message first.

        The tools declare every name, so a meaning that is left out hides nothing.
        """
        asked = set(words_in(self.conversation.message))
        labels = {name: set(words_in(f"{name} {self.naming.ask(name)}")) for name in glossary}
        held = {name: labels[name] | set(words_in(glossary[name])) for name in glossary}
        # A word counts for more the fewer entries have it, and double in the entry's own name.
        weights = {word: 1 / (1 + sum(word in each for each in held.values())) for word in asked}

        def nearness(name: str) -> float:
            return sum(weights[word] for part in (labels, held) for word in asked & part[name])

        nearest = sorted(filter(nearness, glossary), key=nearness, reverse=True)
        return [Block("terms", Keep.GUIDANCE, [f"{n}: {glossary[n]}" for n in nearest], 50)]

    def question(self) -> list[Block]:
        today = self.conversation.today
        names = [f"today: {today} {today:%A}", *self._links(self.conversation.spans)]
        return [
            Block("names", Keep.ALWAYS, names),
            Block("question", Keep.ALWAYS, [self.conversation.message]),
            Block(
                "errors",
                Keep.ALWAYS,
                [*map(self._rejection, self.conversation.rejected)],
            ),
        ]

    def _links(self, spans: Sequence[Span]) -> Iterator[str]:
        """What code found in the message. Only these names of the catalogue are sent."""
        for span in spans:
            said, dimension = compact(span.text), span.dimension or ""
            if span.kind == "thing" and span.keys and span.match != "near":
                matches = [f"{dimension}={self._listed(dimension, span.keys, _MOST_MATCHES)}"]
                matches += (
                    f"{each.dimension}={self._named(each.dimension, each.key)}"
                    for each in called(span.text, self.conversation.catalogue)
                    if each.dimension != dimension
                )
                # A name that was typed in full need not be said twice.
                listed = ", or ".join(matches).replace(f" ({span.text})", "")
                every = f"; {dimension}={span.text}{EVERY} means all" * (len(span.keys) > 1)
                yield f"{said}: {listed}{every}"
            elif span.kind == "period" and (span.past or span.future):
                periods = dict.fromkeys(filter(None, (span.past, span.future)))
                yield f"{said}: {', or ahead '.join(map(written, periods))}"

    def _exchange(self, past: PastTurn) -> Item:
        """A past turn as typed messages. Its results are cleared: figures are always read anew."""
        made = enumerate(filter(None, map(self._call, past.requests)))
        calls = [{**call, "id": call_id("t", past.sequence, at)} for at, call in made]
        # A document's words never reach the step that can choose tools.
        quotes = any(request.tool in (DOCUMENTS, OWN_TOOL) for request in past.requests)
        text = "(answered from the documents)" if quotes else clipped(past.answer, _REPLY_TOKENS)
        question = HumanMessage(clipped(past.question, _QUESTION_TOKENS))
        return (question, *_answered(calls, "cleared", {}), AIMessage(text))

    def _rejection(self, rejected: Json) -> Item:
        """The model's own calls go back with the error as their result, and with their signatures.

        Some servers refuse a call that is unsigned or undeclared, so any other goes back as text.
        """
        plan, error = rejected["plan"] or {}, f"Error: {rejected['error']}"
        calls = plan.get("calls", ())
        if calls and all(self.toolbox.declares(call["name"]) for call in calls):
            return _answered(calls, error, plan.get("signatures", {}))
        # A plan that failed only as it ran is known by its steps, and no longer by its calls.
        steps = Plan.model_validate({"steps": plan.get("steps", ())}).steps
        made = [*calls, *filter(None, map(self._call, steps))]
        text = "\n".join(compact({"name": c["name"], "arguments": c["args"]}) for c in made)
        return AIMessage(text or plan.get("text") or "…"), HumanMessage(error)

    def _call(self, step: Step) -> Json | None:
        """A past step as the model would have written it, with no long list or text."""
        if isinstance(step, Request) and step.tool in (QUERY, LOOKUP):
            step = as_query(step, self.naming.domain)
        elif isinstance(step, Request):
            step = in_brief(step).but(text=clipped(step.text, _QUESTION_TOKENS))
        long = {name: (ALL_ROWS,) for name, keys in step.include.items() if len(keys) > _MOST_KEYS}
        return self.toolbox.call(step.but(include=step.include | long))

    def _listed(self, dimension: str | None, keys: Sequence[str], most: int = _MOST_KEYS) -> str:
        more = [f"{len(keys) - most} more"] if len(keys) > most else []
        return " | ".join([*(self._named(dimension or "", key) for key in keys[:most]), *more])

    def _named(self, dimension: str, key: str) -> str:
        name = self.naming.name(dimension, key)
        return key if name == key else f"{key} ({clipped(name, 20)})"


def _answered(calls: Sequence[Json], result: str, signatures: Json) -> tuple[BaseMessage, ...]:
    """Each call is followed by a result with its id, as every provider demands."""
    results = [ToolMessage(result, tool_call_id=call["id"]) for call in calls]
    asking = AIMessage("", tool_calls=list(calls), additional_kwargs=signatures)
    return (asking, *results) if calls else ()
