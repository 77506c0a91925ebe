"""The chat-model planner: one call with the tools that bear on the message, then the checks."""

from collections.abc import Sequence
from dataclasses import replace

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from assistant.engine.chat_model.briefing import Briefing
from assistant.engine.chat_model.calls import read_calls, request_of
from assistant.engine.chat_model.client import ChatModel, text_of, was_cut_off
from assistant.engine.chat_model.context import Block, Keep
from assistant.engine.chat_model.grounding import Grounding
from assistant.engine.chat_model.prompts import Prompts
from assistant.engine.chat_model.relevance import Relevance
from assistant.engine.chat_model.schemas import ALWAYS_SHOWN, ASK, CODE_ONLY, tool_schemas
from assistant.engine.core.errors import AssistantError, InvalidPlan, unknown_name
from assistant.engine.core.plan import CONFIRM, MAX_STEPS, OWN_TOOL, SAY, Json, Plan, Request
from assistant.engine.core.turn import Turn
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import validate_plan
from assistant.engine.memory.long_term import Memories
from assistant.engine.mentions.reader import Reader
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.planner import Conversation, Planner


class ModelPlanner:
    def __init__(
        self,
        model: ChatModel,
        domain: Domain,
        reader: Reader,
        embedded: Planner,
        memories: Memories,
        own_tools: Sequence[BaseTool] = (),
    ) -> None:
        self._model, self._domain, self._reader = model, domain, reader
        self._embedded, self._memories = embedded, memories
        self._own = {each.name: convert_to_openai_tool(each) for each in own_tools}
        prompts = Prompts(domain)
        self._relevance = Relevance(domain)
        self._tools = tool_schemas(domain, prompts, reader.scanner.lexicon.own_units)
        if taken := self._own.keys() & {*self._tools, CONFIRM, OWN_TOOL}:
            raise AssistantError(f"The tool name {min(taken)!r} is taken. Choose another.")
        hidden = (name for name in self._tools if name not in ALWAYS_SHOWN)
        self._rules = prompts.rules("plan", tools=" ".join(hidden))

    def plan(self, conversation: Conversation, turn: Turn) -> Plan:
        message = Clause(
            self._reader.tokens(conversation.message), conversation.spans, self._reader
        )
        naming = Naming(self._domain, conversation.catalogue, conversation.words)
        briefing = Briefing(conversation, message, naming)
        opinion = self._embedded.plan(replace(conversation, rejected=()), Turn(turn.deadline))
        if any(step.tool == SAY and step.text in CODE_ONLY for step in opinion.steps):
            return opinion  # A bare yes or no, with nothing to confirm.
        asks = self._relevance.asks(message)
        likely = [*opinion.steps, *asks.values()]
        notes = self._memories.bearing(conversation.memories, message.text)
        blocks = [
            self._rules,
            *briefing.history(),
            *briefing.summary(),
            Block("memories", Keep.RETRIEVED, notes, 150),
            Block("terms", Keep.GUIDANCE, self._relevance.terms(likely), 80),
            Block("examples", Keep.GUIDANCE, self._relevance.examples(message, asks), 90),
            *briefing.focus(),
            *briefing.question(),
        ]
        answer = self._model.ask("plan", blocks, turn, self._shown(likely, conversation))

        calls = read_calls(answer, attempt=len(conversation.rejected))
        try:
            if was_cut_off(answer):
                raise InvalidPlan("the reply was too long, and was cut off")
            return self._checked(calls, Grounding(conversation, message, naming, opinion))
        except InvalidPlan as error:
            sent = [{**call, "args": call["args"] or {}} for call in calls[: MAX_STEPS + 1]]
            text = "".join(filter(str.isprintable, text_of(answer)[:200]))
            raise InvalidPlan(str(error), {"calls": sent, "text": text}) from None

    def _checked(self, calls: Sequence[Json], grounding: Grounding) -> Plan:
        if not 0 < len(calls) <= MAX_STEPS:
            raise InvalidPlan(f"reply with 1 to {MAX_STEPS} tool calls, and no text")
        for call in calls:
            if call["name"] not in self._tools | self._own:
                raise InvalidPlan(unknown_name("tool", call["name"], self._tools))
            if call["name"] == ASK:
                return grounding.question(str((call["args"] or {}).get("about", "")))
        plan = grounding.plan([request_of(call, call["name"] in self._own) for call in calls])
        validate_plan(plan, self._domain)
        return plan

    def _shown(self, likely: Sequence[Request], conversation: Conversation) -> list[Json]:
        """Always in one order, with the common tools first, so that prompts share their start."""
        focus = conversation.focus
        pending = (conversation.draft, focus.question.draft if focus.question else None)
        names = {*ALWAYS_SHOWN, *(request.tool for request in (*likely, *pending) if request)}
        # A hidden tool that the model has called wrongly is shown for its next try.
        for rejected in conversation.rejected:
            names |= {call["name"] for call in (rejected["plan"] or {}).get("calls", ())}
        shown = [schema for name, schema in self._tools.items() if name in names]
        return [*shown, *self._own.values()]
