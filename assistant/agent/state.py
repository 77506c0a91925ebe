"""The graph's state. It is JSON-like and bounded, so a checkpoint stays small and portable."""

import operator
from typing import Annotated

# On Python 3.11, Pydantic can describe only this one, and LangGraph Studio builds its form so.
from typing_extensions import TypedDict

from assistant.engine.core.plan import Json
from assistant.engine.core.reply import Language


class Input(TypedDict):
    message: str


class State(TypedDict, total=False):
    # ── Kept from turn to turn ──

    # The last messages word for word, each with the requests that it stood for. Written by
    # reply and read by the planners. Old ones fold into the summary.
    recent_messages: list[Json]
    # Prose about older messages, beside their requests in brief. Written by reply and read by
    # the planners. Summarised again when it grows too long, and by a chat model after the reply.
    summary_messages: Json
    # The last request in words. Written by reply and read by a chat model. Replaced by the next.
    user_goal: str
    # The last request, the keys of its result's rows, and any open question. Written by reply
    # and read by the planners. Never quantities: those are read again on every turn.
    focus: Json
    # The proposal that awaits a yes. Written by reply, read by search_or_query and query_sql.
    # Dropped by the next message, whatever that is.
    pending_action: Json | None
    # Written by receive and read by all. Kept so that a bare code is answered in the last one.
    language: Language

    # ── One turn's scratch: reset by receive, because a cancelled turn can leave it behind ──

    message: str
    # When the turn began, for callers who pass no deadline of their own.
    started: float
    # The names, periods and numbers in the message. Written by receive, read by the planners.
    spans: list[Json]
    # The user's long-term memories. Loaded by receive, and read by the planners.
    memories: list[Json]
    # Written by search_or_query, and read by the routers and the steps.
    current_plan: Json | None
    # Plans that could not run, each with its error. Written and read by search_or_query.
    rejected_plans: list[Json]
    # Each step's outcome by its index: a digest of its result, or its fault. Steps that run
    # together write here together. Read by search_or_query and reply.
    tool_results: Annotated[dict[str, Json], operator.or_]
    # Written by search_knowledge and read by reply.
    retrieved_docs: Annotated[list[Json], operator.add]
    # Faults so far. Written and read by search_or_query, which gives up at the limit.
    error_count: int
    # Why the turn must end in the fallback. Written by search_or_query, read by its router.
    failure: str | None
    # Why the chat model was given up on. Written by search_or_query, and told by the last node.
    model_fault: Json | None
    # The reply object. Written by the turn's last node.
    reply: Json | None


class StepInput(TypedDict):
    """What a node that runs one step of the plan is sent."""

    index: int
    state: State
