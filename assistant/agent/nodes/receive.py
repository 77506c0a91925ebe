"""The first node: checks the message, finds its language and names, and resets the scratch."""

import time
import unicodedata
from collections.abc import Sequence
from typing import Any, cast

from langgraph.graph import END
from langgraph.types import Overwrite

from assistant.agent.nodes.faults import fault_of
from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.engine.core.reply import Language, Reply
from assistant.engine.core.turn import Turn
from assistant.engine.core.wording import CJK
from assistant.engine.domain.catalogue import Entity
from assistant.engine.memory.long_term import Memory, standing
from assistant.engine.mentions.reader import HERE


def receive(state: State, services: Services, turn: Turn) -> State:
    message, last_language = state["message"].strip(), state.get("language", "en")
    fresh: State = {
        **empty_scratch(),
        "started": time.time(),
        "current_plan": None,
        "error_count": 0,
        "failure": None,
        "model_fault": None,
        "reply": None,
        "language": "zh" if CJK.search(message) else last_language,
    }
    if problem := _problem(message, services.limits.max_message_chars):
        return {**fresh, "message": "", "reply": _refusal(problem, fresh["language"], services)}
    try:
        memories = turn.deadline.run(lambda: services.memories.list(turn.user))
        spans = turn.deadline.run(
            lambda: services.reader.read(message, services.today(), _taught(memories, services))
        )
    except Exception as error:
        return {**fresh, "failure": fault_of(error, turn)["error"]}
    chosen = cast(Language | None, standing(memories, "language"))
    language = chosen or services.reader.language(message, spans) or last_language
    stored = [span.stored() for span in spans]
    turn.log("received", message=message, language=language, spans=stored)
    known = [memory.stored() for memory in memories]
    return {**fresh, "message": message, "language": language, "spans": stored, "memories": known}


def route_received(state: State) -> str:
    return END if state["reply"] else "search_or_query"


def empty_scratch() -> State:
    """The bulky scratch fields, emptied. Two have reducers, which only Overwrite gets past."""
    emptied: dict[str, Any] = {"tool_results": Overwrite({}), "retrieved_docs": Overwrite([])}
    return cast(State, {**emptied, "spans": [], "memories": [], "rejected_plans": []})


def is_unprintable(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs") and character not in "\t\r\n"


def _taught(memories: Sequence[Memory], services: Services) -> dict[str, Entity]:
    """The user's own names for things."""
    catalogue = services.reader.names.refresh().catalogue
    return {
        HERE if memory.kind == "profile" else memory.text: thing
        for memory in memories
        if (thing := memory.thing(catalogue))
    }


def _problem(message: str, most_chars: int) -> str | None:
    if not message:
        return "input.empty"
    if len(message) > most_chars:
        return "input.long"
    return "input.control" if any(map(is_unprintable, message)) else None


def _refusal(problem: str, language: Language, services: Services) -> dict[str, Any]:
    text = services.words(language).say(problem, most=services.limits.max_message_chars)
    return Reply(status="declined", text=text, language=language).model_dump()
