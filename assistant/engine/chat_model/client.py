"""Makes one call to the chat model: inside the deadline, counted, traced, and its faults sorted."""

import logging
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, AIMessageChunk, convert_to_openai_messages
from langchain_core.runnables import RunnableConfig

from assistant.engine.chat_model.context import Block, Prompt, assemble, compact, count_tokens
from assistant.engine.chat_model.providers import Endpoint, without_key
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded, PassingFault
from assistant.engine.core.plan import Json
from assistant.engine.core.turn import Turn

logger = logging.getLogger(__name__)

Purpose = Literal["plan", "write", "summarise"]
# A call gets this share of the time that is left, so that code can still answer after a hang.
_SHARE_OF_TIME = 0.8
# Compatible servers each have their own words for a prompt that is too long.
_TOO_LONG = re.compile(r"context.(length|size|window)|input length|too long", re.IGNORECASE)
_THINKING = re.compile(r"^\s*<think>.*?</think>", re.DOTALL)


class ModelDown(Exception):
    """Trying again will not help. `cause` names the template in replies/model.toml."""

    def __init__(self, message: str, cause: str = "down", variable: str = "") -> None:
        super().__init__(message)
        self.cause, self.variable = cause, variable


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
            answer = turn.deadline.run(lambda: allowed.run(lambda: self._stream(prompt, allowed)))
        except Exception as error:
            turn.deadline.check()
            if allowed.expired():
                raise ModelDown("The model did not answer in time.") from None
            raise self._sorted(error) from None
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
        return answer

    def _stream(self, prompt: Prompt, allowed: Deadline) -> AIMessageChunk:
        """Streamed so that hanging up stops the server's work. Nothing is passed on in pieces."""
        model = self.endpoint.model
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
        return answer

    def _sorted(self, error: Exception) -> Exception:
        """A new error, because the provider's own holds the request, and so the key."""
        status = getattr(error, "status_code", None)
        text = without_key(error, self.endpoint.key)
        if status in (401, 403):
            # Not even the server's words, which may quote a part of the key.
            text = f"The model's server refused the key in {self.endpoint.key_variable} ({status})."
            logger.error(text)
            return ModelDown(text, "key", self.endpoint.key_variable)
        if isinstance(error, ContextOverflowError) or (status != 429 and _TOO_LONG.search(text)):
            return ContextOverflowError(text)
        if status and 400 <= status < 500 and status not in (408, 409, 429):
            logger.error("The model's server refused the request: %s", text)
            return ModelDown(text, "name" if status == 404 else "down")
        return PassingFault(text, _retry_after(error))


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
    ends = ("finish_reason", "stop_reason", "done_reason")
    return any(answer.response_metadata.get(end) in ("length", "max_tokens") for end in ends)


def _retry_after(error: Exception) -> float | None:
    """The header holds either seconds or a date."""
    value = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


MODEL_FAULTS = (PassingFault, ModelDown, DeadlineExceeded)
