"""Sorts a turn's faults, and decides whether to retry, to plan again or to give up."""

import logging
from typing import Any, cast

from langgraph.types import Overwrite

from assistant.agent.services import Limits
from assistant.agent.state import State
from assistant.engine.chat_model.client import ModelDown
from assistant.engine.core.errors import DeadlineExceeded, InvalidPlan, PassingFault
from assistant.engine.core.plan import Json
from assistant.engine.core.turn import Turn
from assistant.engine.storage.faults import StorageFault

logger = logging.getLogger(__name__)


def fault_of(error: Exception, turn: Turn, replan: bool = False) -> Json:
    """With `replan`, a tool's own error goes back to the planner, which may find another way."""
    fault: Json = {"fault": "fatal", "error": str(error) or type(error).__name__}
    if isinstance(error, PassingFault):
        fault |= {"fault": "passing", "retry_after": error.retry_after}
        if isinstance(error, StorageFault):
            logger.warning("%s", error)
    elif isinstance(error, InvalidPlan):
        fault |= {"fault": "invalid", "plan": error.plan}
    elif isinstance(error, ModelDown):
        fault |= {"cause": error.cause, "variable": error.variable}
    elif not isinstance(error, DeadlineExceeded):
        logger.error("A step failed: %s: %s", type(error).__name__, error)
        logger.debug("Where it failed", exc_info=error)
        if replan:
            # Only the first line, since a database's error goes on with the statement's values.
            first = str(error).partition("\n")[0][:200]
            fault = {"fault": "invalid", "error": f"the tool failed: {first}", "plan": None}
    turn.log("fault", **fault)
    return fault


def recover(faults: list[Json], state: State, limits: Limits, turn: Turn) -> State:
    """Run the step again after a passing fault, and plan again after an invalid plan."""
    errors = min(state["error_count"] + len(faults), limits.max_errors)
    fatal = next((fault for fault in faults if fault["fault"] == "fatal"), None)
    if fatal or errors >= limits.max_errors:
        return {"error_count": errors, "failure": (fatal or faults[-1])["error"]}
    update: dict[str, Any] = {"error_count": errors}
    if invalid := next((fault for fault in faults if fault["fault"] == "invalid"), None):
        rejected = {"plan": invalid["plan"] or state["current_plan"], "error": invalid["error"]}
        update |= {"current_plan": None, "rejected_plans": [*state["rejected_plans"], rejected]}
        emptied = {"tool_results": Overwrite({}), "retrieved_docs": Overwrite([])}
        return cast(State, update | emptied)
    backoff = limits.retry_seconds * 2 ** (errors - 1)
    try:
        turn.deadline.sleep(max(backoff, *(fault["retry_after"] or 0 for fault in faults)))
    except DeadlineExceeded as error:
        return {"error_count": errors, "failure": repr(error)}
    done = {step: each for step, each in state["tool_results"].items() if "fault" not in each}
    return cast(State, {**update, "tool_results": Overwrite(done)})
