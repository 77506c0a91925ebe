"""Makes one call to the chat model: inside the deadline, counted, traced, and its faults sorted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, convert_to_openai_messages
from langchain_core.runnables import RunnableConfig

from assistant.engine.chat_model.context import Block, Prompt, assemble, compact, count_tokens
from assistant.engine.chat_model.failures import ModelDown, refuses_sampling, sorted_error
from assistant.engine.chat_model.providers import Endpoint
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded, PassingFault
from assistant.engine.core.plan import Json
from assistant.engine.core.turn import Turn

Purpose = Literal["plan", "write", "summarise"]
# A call gets this share of the time that is left, so that code can still answer after a hang.
_SHARE_OF_TIME = 0.8
_THINKING = re.compile(r"^\s*<think>.*?(</think>|\Z)", re.DOTALL)
# Any other end, such as a length limit or a content filter, leaves a part of an answer.
_WHOLE = (
    "stop",
    "tool_call",
    "tool_calls",
    "end_turn",
    "tool_use",
    "stop_sequence",
    "complete",
    "eos",
)
_ENDS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")


@dataclass(frozen=True)
class ChatModel:
    endpoint: Endpoint
    # The most tokens in one prompt.
    budget: float

    def ask(
        self, purpose: Purpose, blocks: Sequence[Block], turn: Turn, tools: Sequence[Json] = ()
    ) -> AIMessageChunk:
        """The model's whole answer. Raises PassingFault, ModelDown or DeadlineExceeded."""
        prompt = assemble(blocks, tools, self.budget)
        retried = False
        while True:
            try:
                return self._call(purpose, prompt, turn)
            except ContextOverflowError as error:
                least = assemble(blocks, tools, 0).tokens
                if prompt.tokens <= least:
                    raise ModelDown(str(error), "context") from None
                # First half of what may be cut, and then all of it.
                turn.log("overflow", tokens=prompt.tokens)
                prompt = assemble(blocks, tools, 0 if retried else (least + prompt.tokens) / 2)
                retried = True

    def _call(self, purpose: Purpose, prompt: Prompt, turn: Turn) -> AIMessageChunk:
        turn.deadline.check()
        messages = convert_to_openai_messages(prompt.messages)
        turn.log(
            "prompt", purpose=purpose, blocks=prompt.blocks, messages=messages, tools=prompt.tools
        )
        turn.usage.model_calls += 1
        allowed = Deadline(turn.deadline.remaining * _SHARE_OF_TIME)
        try:
            answer = turn.deadline.run(lambda: allowed.run(lambda: self._send(prompt, allowed)))
        except Exception as error:
            turn.deadline.check()
            if allowed.expired():
                raise ModelDown("The model did not answer in time.") from None
            raise sorted_error(error, self.endpoint) from None
        finally:
            allowed.stop()
        written = count_tokens(answer.text + compact([call["args"] for call in answer.tool_calls]))
        used: Any = answer.usage_metadata or {
            "input_tokens": prompt.tokens,
            "output_tokens": written,
        }
        turn.usage.input_tokens += used["input_tokens"]
        turn.usage.output_tokens += used["output_tokens"]
        turn.log("usage", input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
        if _end(answer) in ("length", "max_tokens") and not (
            text_of(answer) or answer.tool_call_chunks
        ):
            raise ModelDown("The model thought until its output limit.", "thinking")
        return answer

    def _send(self, prompt: Prompt, allowed: Deadline) -> AIMessageChunk:
        """Behind a base URL, only its first refusal shows that a model is a reasoning one."""
        endpoint = self.endpoint
        if not endpoint.reasons.is_set():
            try:
                return self._stream(endpoint.model, prompt, allowed)
            except Exception as error:
                if endpoint.reasoning_model is None or not refuses_sampling(error):
                    raise
                endpoint.reasons.set()
        return self._stream(endpoint.reasoning_model or endpoint.model, prompt, allowed)

    def _stream(self, model: BaseChatModel, prompt: Prompt, allowed: Deadline) -> AIMessageChunk:
        """Streamed so that hanging up stops the server's work. Nothing is passed on in pieces."""
        # No `tool_choice`: several providers refuse or ignore a forced one.
        bound = model.bind_tools(prompt.tools) if prompt.tools else model
        options: Json = {"timeout": allowed.remaining} if self.endpoint.takes_timeout else {}
        # The tag keeps unchecked text out of the graph's own message stream.
        config: RunnableConfig = {"tags": ["nostream"]}
        if not self.endpoint.streams:
            return _as_chunk(bound.invoke(prompt.messages, config))
        answer = AIMessageChunk(content="")
        for chunk in bound.stream(prompt.messages, config, **options):
            allowed.check()
            answer += chunk  # type: ignore[assignment]
        if not _end(answer) and self.endpoint.signals_end:
            raise ConnectionError("The stream stopped before its end.")
        return answer


def _as_chunk(message: AIMessage) -> AIMessageChunk:
    calls: list[Any] = [{**call, "args": compact(call["args"])} for call in message.tool_calls]
    parts = message.model_dump(include={"content", "response_metadata", "usage_metadata"})
    return AIMessageChunk(
        **parts,
        tool_call_chunks=[
            {"id": call["id"], "name": call["name"], "args": call["args"], "index": at}
            for at, call in enumerate([*calls, *message.invalid_tool_calls])
        ],
    )


def text_of(answer: AIMessageChunk) -> str:
    """Without the reasoning that some local models put first."""
    return _THINKING.sub("", answer.text).strip()


def was_cut_off(answer: AIMessageChunk) -> bool:
    return _end(answer) not in ("", *_WHOLE)


def _end(answer: AIMessageChunk) -> str:
    """Why the answer ended. LangChain has one vocabulary for some providers, and not for all."""
    ends = (answer.response_metadata.get(name) for name in _ENDS)
    return str(next((end for end in ends if end and end != "other"), "")).lower()


MODEL_FAULTS = (PassingFault, ModelDown, DeadlineExceeded)
