"""Reads a model's tool calls. It takes nothing on trust."""

import json
import re
from typing import Any

from langchain_core.messages import AIMessageChunk

from assistant.engine.chat_model.client import text_of
from assistant.engine.core.plan import Json

_WRAPPED = re.compile(r"```(?:json)?(.*?)```|<tool_call>(.*?)</tool_call>", re.DOTALL)


def read_calls(answer: AIMessageChunk, attempt: int) -> list[Json]:
    """Each as {"id", "name", "args"}. `args` is None where it was not a JSON object."""
    # From the raw text, because LangChain completes cut-off JSON, and so would drop a filter.
    calls = [
        {"id": chunk["id"], "name": chunk["name"], "args": _parsed(chunk["args"] or "{}")}
        for chunk in answer.tool_call_chunks
    ] or _written_out(text_of(answer))
    ids = [call.get("id") for call in calls]
    return [
        {
            "id": ids[at] if ids[at] and ids.count(ids[at]) == 1 else call_id("n", attempt, at),
            "name": re.sub(r"[^A-Za-z0-9_-]", "_", str(call["name"]))[:64] or "_",
            "args": call["args"] if isinstance(call["args"], dict) else None,
        }
        for at, call in enumerate(calls)
    ]


def call_id(kind: str, turn: int, at: int) -> str:
    """Nine letters and digits, which is all that Mistral's chat template takes."""
    return f"{kind}{turn % 10**6:06}{at % 100:02}"


def _written_out(text: str) -> list[Json]:
    """Calls that a server has left in the text, as those without a tool parser do."""
    found: list[Any] = []
    for piece in [fenced or tagged for fenced, tagged in _WRAPPED.findall(text)] or [text]:
        value = _parsed(piece)
        found += value if isinstance(value, list) else [value]
    if not all(isinstance(call, dict) and "name" in call for call in found):
        return []
    return [{"name": c["name"], "args": c.get("arguments", c.get("parameters"))} for c in found]


def _parsed(text: str) -> Any:
    wrapped = _WRAPPED.fullmatch(text.strip())
    try:
        value = json.loads(wrapped[1] or "" if wrapped else text)
        # What no checkpoint could hold: NaN, half a surrogate pair, a NUL.
        storable = json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return None
    return None if b"\\u0000" in storable else value
