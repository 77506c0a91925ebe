"""The graph's state. It is bounded, so a checkpoint stays small however long the thread grows."""

import operator
from typing import Annotated, Any, Literal, NotRequired, cast

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.channels import EphemeralValue
from langgraph.graph import add_messages
from langgraph.types import Overwrite

# On Python 3.11, Pydantic can describe only this one, and LangGraph Studio builds its form so.
from typing_extensions import TypedDict

from assistant.engine.core.plan import Json
from assistant.engine.core.reply import Language, Reply

MOST_MESSAGES = 40

# Pydantic models are saved as plain JSON, so that a checkpoint never names a class. The metadata
# says which model reads the value.
ReplyJson = Annotated[Json, "core.reply.Reply"]
UsageJson = Annotated[Json, "core.reply.Usage"]
PlanJson = Annotated[Json, "core.plan.Plan"]
ResultJson = Annotated[Json, "core.result.Result"]
PassageJson = Annotated[Json, "core.result.Passage"]
SpanJson = Annotated[Json, "mentions.spans.Span"]
FocusJson = Annotated[Json, "memory.tiers.Focus"]
ProposalJson = Annotated[Json, "domain.actions.Proposal"]
MemoryJson = Annotated[Json, "memory.long_term.Memory"]


def add_latest(saved: Any, new: Any) -> list[AnyMessage]:
    return cast(list[AnyMessage], add_messages(saved, new))[-MOST_MESSAGES:]


def longest(first: float, second: float) -> float:
    return max(first, second)


class Fault(TypedDict):
    # A passing fault is retried, an invalid plan is planned again, and a fatal one falls back.
    fault: Literal["passing", "invalid", "fatal"]
    error: str
    retry_after: NotRequired[float | None]
    plan: NotRequired[PlanJson | None]
    # For a chat model's fault: the template that explains it, and the variable that holds the key.
    cause: NotRequired[str]
    variable: NotRequired[str]


class Input(TypedDict, total=False):
    """A caller gives one of the two."""

    messages: Annotated[list[AnyMessage], add_latest]
    # It lasts for one step only, so that the next turn can never answer it again.
    message: Annotated[str, EphemeralValue]


class Output(Input, total=False):
    reply: ReplyJson | None


class State(Output, total=False):
    # ── Kept from turn to turn ──

    # The first memory tier: the last few turns word for word, each with the requests it stood for.
    recent_messages: Annotated[list[AnyMessage], add_messages]
    # The second tier: one system message that sums up the turns before those.
    summary_messages: Annotated[list[AnyMessage], add_messages]
    # The last request, the keys of its rows and any open question. It never holds a quantity.
    focus: FocusJson
    # That request in words, for a chat model.
    user_goal: str
    # The proposal that awaits a yes. The next message drops it, whatever that message is.
    pending_action: ProposalJson | None
    # The id of the latest proposal, until the subject changes, so that a second yes is understood.
    last_proposal: str | None
    # The approval requests in the last reply.
    shown_requests: list[int]
    # It is kept so that a bare product code is answered in the language of the turn before.
    language: Language

    # ── One turn's scratch. `receive` resets it, because a cancelled turn can leave it behind. ──

    # The user's text.
    question: str
    # The names, periods and numbers in it.
    spans: list[SpanJson]
    # The user's long-term memories, loaded from the store.
    memories: list[MemoryJson]
    # What the database says has become of the latest proposal, in words. Empty if nothing has.
    settled: str
    current_plan: PlanJson | None
    # Plans that could not run, each as {"plan", "error"}.
    rejected_plans: list[Json]
    # Each step's result, or its fault, by the step's index. Steps can write here together.
    tool_results: Annotated[dict[str, ResultJson], operator.or_]
    faults: Annotated[dict[str, Fault], operator.or_]
    # The passages that the search found, whether or not they are quoted.
    retrieved_docs: Annotated[list[PassageJson], operator.add]
    # The faults so far. At `max_errors` the turn falls back.
    error_count: int
    # Why the turn must fall back.
    failure: str | None
    # Why the chat model was given up on.
    model_fault: Fault | None
    # The time and the tokens used so far. The deadline goes by the first.
    seconds: Annotated[float, longest]
    usage: UsageJson
    # What the runner needs beside the reply: charts, quotations, and the turns just summarised.
    attachments: Json


class Step(State):
    """What a node that runs one step of the plan is sent."""

    index: int


def overwriting(**values: Any) -> State:
    """An update that sets fields outright, past their reducers."""
    return cast(State, {name: Overwrite(value) for name, value in values.items()})


def without_results() -> State:
    return overwriting(tool_results={}, faults={}, retrieved_docs=[])


def without_scratch() -> State:
    """Empties the bulky scratch fields."""
    return {**without_results(), "spans": [], "memories": [], "rejected_plans": []}


def replying(reply: Reply) -> State:
    """A reply goes out twice: as the reply object, and as a message."""
    metadata = reply.model_dump(include={"status", "language", "options"})
    return {
        "reply": reply.model_dump(),
        "messages": [AIMessage(reply.text, response_metadata=metadata)],
    }
