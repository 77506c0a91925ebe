"""Who is asking, and the clock that they are answered by. Neither is ever saved in a checkpoint."""

from dataclasses import dataclass, field, replace
from typing import Any

from langgraph.runtime import Runtime

from assistant.agent.services import Services
from assistant.agent.state import State
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError
from assistant.engine.core.reply import Usage
from assistant.engine.core.turn import Turn

_MOST_NAME_CHARS = 200


@dataclass(frozen=True)
class Context:
    """The graph's runtime context. A caller may pass it as a dict."""

    # Whose memories to use, and whose name goes in the ledger.
    user: str | None = None
    may_confirm: bool = True


@dataclass(frozen=True)
class RunnerContext(Context):
    """The runner brings a turn of its own, so that it can stop it and keep its trace."""

    turn: Turn = field(kw_only=True)


def begin(node: str, state: State, runtime: Runtime[Context], services: Services) -> Turn:
    """Report that a node has started, and take the turn up where the node before left it.

    The deadline counts only the time spent in nodes, so an interrupted turn can be resumed later.
    """
    runtime.stream_writer({"node": node})
    if isinstance(runtime.context, RunnerContext):
        turn = runtime.context.turn
    else:
        seconds = state.get("seconds", 0)
        given = _given(runtime.context, "user")
        user = services.default_user if given is None else check_name("user", given)
        may_confirm = bool(user) and _given(runtime.context, "may_confirm") in (None, True)
        turn = Turn(Deadline(services.limits.timeout - seconds), user, may_confirm)
        turn.started -= seconds
    turn.log("node", name=node)
    return replace(turn, usage=Usage(**state.get("usage", {})))


def spent(turn: Turn) -> State:
    """The update that hands the clock and the token count on to the next node."""
    return {"seconds": turn.seconds, "usage": turn.usage.model_dump()}


def check_name(what: str, name: object) -> str:
    if not (isinstance(name, str) and 0 < len(name) <= _MOST_NAME_CHARS and name.isprintable()):
        raise AssistantError(f"The {what} must be 1 to {_MOST_NAME_CHARS} printable characters.")
    return name


def _given(context: Any, name: str) -> Any:
    """A subgraph gets its parent's context, which may be of any type."""
    return context.get(name) if isinstance(context, dict) else getattr(context, name, None)
