"""Reads the threads that earlier releases saved."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from assistant.engine.memory.tiers import Summary


def upgraded_tiers(state: Mapping[str, Any]) -> dict[str, list[AnyMessage]]:
    """Format 1 kept both tiers as plain JSON. Today's threads need no change, and give {}."""
    recent, summary = state["recent_messages"], state["summary_messages"]
    if not isinstance(summary, dict):
        return {}
    messages: list[AnyMessage] = [
        HumanMessage(
            each["text"],
            response_metadata={"sequence": each["sequence"], "requests": each.get("requests", [])},
        )
        if each["role"] == "user"
        else AIMessage(each["text"])
        for each in recent
    ]
    return {"recent_messages": messages, "summary_messages": Summary(**summary).messages()}
