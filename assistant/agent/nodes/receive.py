"""The first node: checks the message, finds its language and names, and resets the scratch."""

import unicodedata
from collections.abc import Sequence
from typing import cast

from langchain_core.messages import HumanMessage
from langgraph.graph import END
from langgraph.runtime import Runtime

from assistant.agent.context import Context, begin
from assistant.agent.nodes.faults import fault_of
from assistant.agent.services import Services
from assistant.agent.state import State, add_latest, overwriting, replying, without_scratch
from assistant.agent.writes import latest_proposal, settled
from assistant.engine.core.reply import Language, Reply
from assistant.engine.core.wording import CJK
from assistant.engine.domain.catalogue import Entity
from assistant.engine.memory.formats import upgraded_tiers
from assistant.engine.memory.long_term import Memory, standing
from assistant.engine.mentions.reader import HERE


def receive(state: State, runtime: Runtime[Context], *, services: Services) -> State:
    turn = begin("receive", {}, runtime, services)
    question, last_language = _question(state).strip(), state.get("language", "en")
    update: State = {
        **without_scratch(),
        **overwriting(seconds=0.0, **upgraded_tiers(state)),
        "question": question,
        "settled": "",
        "current_plan": None,
        "error_count": 0,
        "failure": None,
        "model_fault": None,
        "usage": {},
        "attachments": {},
        "reply": None,
        "language": "zh" if CJK.search(question) else last_language,
    }
    if problem := _problem(question, services.limits.max_message_chars):
        return update | _refusal(problem, update["language"], services)
    if "message" in state:
        update |= overwriting(messages=add_latest(state["messages"], HumanMessage(question)))
    try:
        long_term = services.memories_in(runtime.store)
        memories = turn.deadline.run(lambda: long_term.list(turn.user)) if turn.user else []
        spans = turn.deadline.run(
            lambda: services.reader.read(question, services.today(), _taught(memories, services))
        )
        chosen = cast(Language | None, standing(memories, "language"))
        update["language"] = chosen or services.reader.language(question, spans) or last_language
        update["settled"] = settled(latest_proposal(state), update["language"], services, turn)
    except Exception as error:
        return {**update, "failure": fault_of(error, turn)["error"]}
    update["spans"] = [span.stored() for span in spans]
    update["memories"] = [memory.stored() for memory in memories]
    turn.log("received", message=question, language=update["language"], spans=update["spans"])
    return update | overwriting(seconds=turn.seconds)


def route_received(state: State) -> str:
    return END if state["reply"] else "search_or_query"


def is_unprintable(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs") and character not in "\t\r\n"


def _question(state: State) -> str:
    """`message`, or else the user's last message, unless the assistant has replied to it."""
    if "message" in state:
        return state["message"]
    for message in reversed(state["messages"]):
        if isinstance(message, HumanMessage):
            return str(message.text)
        if "status" in message.response_metadata and "language" in message.response_metadata:
            break
    return ""


def _taught(memories: Sequence[Memory], services: Services) -> dict[str, Entity]:
    """The user's own names for entities."""
    catalogue = services.reader.names.refresh().catalogue
    return {
        HERE if memory.kind == "profile" else memory.text: entity
        for memory in memories
        if (entity := memory.thing(catalogue))
    }


def _problem(question: str, most_chars: int) -> str | None:
    if not question:
        return "input.empty"
    if len(question) > most_chars:
        return "input.long"
    return "input.control" if any(map(is_unprintable, question)) else None


def _refusal(problem: str, language: Language, services: Services) -> State:
    text = services.words(language).say(problem, most=services.limits.max_message_chars)
    reply = Reply(status="declined", text=text, language=language)
    return {"question": "", "message": "", **replying(reply)}
