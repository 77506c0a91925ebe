"""The chat-model planner: one call that offers every tool, and then the checks on its plan."""

from collections.abc import Sequence

from langchain_core.tools import BaseTool

from assistant.engine.chat_model.briefing import Briefing
from assistant.engine.chat_model.calls import read_calls
from assistant.engine.chat_model.client import ChatModel, text_of, was_cut_off
from assistant.engine.chat_model.context import Block, Keep
from assistant.engine.chat_model.grounding import Grounding
from assistant.engine.chat_model.prompts import Prompts
from assistant.engine.chat_model.toolbox import Toolbox
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import MAX_STEPS, SAY, Plan, Request
from assistant.engine.core.turn import Turn
from assistant.engine.domain.arguments import glossary
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.naming import Naming
from assistant.engine.domain.validation import validate_plan
from assistant.engine.memory.long_term import Memories
from assistant.engine.mentions.reader import Reader
from assistant.engine.planning.planner import Conversation


class ModelPlanner:
    def __init__(
        self,
        model: ChatModel,
        domain: Domain,
        reader: Reader,
        memories: Memories,
        own_tools: Sequence[BaseTool] = (),
    ) -> None:
        self._model, self._domain, self._reader, self._memories = model, domain, reader, memories
        prompts = Prompts(domain)
        self._toolbox = Toolbox(domain, prompts["tools"], own_tools)
        self._glossary = glossary(domain) | self._toolbox.tasks
        conventions = prompts["rules"]["conventions"].strip()
        tools = " ".join(self._toolbox.tasks)
        self._rules = prompts.rules("plan", conventions=conventions, tools=tools)

    def plan(self, conversation: Conversation, turn: Turn) -> Plan:
        focus = conversation.focus
        if not (focus.question or focus.suggestion) and self._reader.agrees(conversation.message):
            # A yes with nothing to confirm must not make a model repeat the last change.
            return Plan(steps=(Request(tool=SAY, text="nothing_pending"),))
        asked = focus.question
        if asked and conversation.message in asked.options[: len(asked.readings)]:
            return Plan(steps=(asked.readings[asked.options.index(conversation.message)],))
        naming = Naming(self._domain, conversation.catalogue, conversation.words)
        briefing = Briefing(conversation, naming, self._toolbox)
        notes = self._memories.bearing(conversation.memories, conversation.message)
        blocks = [
            self._rules,
            *briefing.history(),
            *briefing.summary(),
            Block("memories", Keep.RETRIEVED, notes, 150),
            *briefing.terms(self._glossary),
            *briefing.focus(),
            *briefing.question(),
        ]
        answer = self._model.ask("plan", blocks, turn, self._toolbox.schemas)

        calls = read_calls(answer, attempt=len(conversation.rejected))
        try:
            if was_cut_off(answer):
                raise InvalidPlan("the reply was cut off")
            if not 0 < len(calls) <= MAX_STEPS:
                raise InvalidPlan(f"reply with 1 to {MAX_STEPS} tool calls, and no text")
            steps = [self._toolbox.step(call) for call in calls]
            plan = Grounding(conversation, naming, self._reader).plan(steps)
            validate_plan(plan, self._domain)
        except InvalidPlan as error:
            sent = {
                "calls": [{**call, "args": call["args"] or {}} for call in calls[: MAX_STEPS + 1]],
                "text": "".join(filter(str.isprintable, text_of(answer)[:200])),
                # Gemini signs its calls, and wants the signatures back with them.
                "signatures": {
                    k: v for k, v in answer.additional_kwargs.items() if "signature" in k
                },
            }
            raise InvalidPlan(str(error), sent) from None
        return plan
