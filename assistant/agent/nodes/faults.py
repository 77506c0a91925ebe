"""Sorts a turn's faults, and decides whether to retry, to plan again or to give up."""

import logging

from assistant.agent.services import Limits
from assistant.agent.state import Fault, State, overwriting, without_results
from assistant.engine.chat_model.failures import ModelDown
from assistant.engine.core.errors import DeadlineExceeded, InvalidPlan, PassingFault
from assistant.engine.core.turn import Turn
from assistant.engine.storage.faults import StorageFault

logger = logging.getLogger(__name__)


def fault_of(error: Exception, turn: Turn, replan: bool = False) -> Fault:
    """With `replan`, a tool's own error goes back to the planner, which may find another way."""
    text = str(error) or type(error).__name__
    fault: Fault = {"fault": "fatal", "error": text}
    if isinstance(error, PassingFault):
        fault = {"fault": "passing", "error": text, "retry_after": error.retry_after}
        if isinstance(error, StorageFault):
            logger.warning("%s", error)
    elif isinstance(error, InvalidPlan):
        fault = {"fault": "invalid", "error": text, "plan": error.plan}
    elif isinstance(error, ModelDown):
        fault = {**fault, "cause": error.cause, "variable": error.variable}
    elif not isinstance(error, DeadlineExceeded):
        logger.error("A step failed: %s: %s", type(error).__name__, error)
        logger.debug("Where it failed", exc_info=error)
        if replan:
            # Only the first line, since a database's error goes on with the statement's values.
            first = text.partition("\n")[0][:200]
            fault = {"fault": "invalid", "error": f"the tool failed: {first}"}
    turn.log("fault", **fault)
    return fault


def recover(faults: list[Fault], state: State, limits: Limits, turn: Turn) -> State:
    """Count the faults, and clear the way for whatever should be tried again."""
    errors = min(state["error_count"] + len(faults), limits.max_errors)
    fatal = next((fault for fault in faults if fault["fault"] == "fatal"), None)
    if fatal or errors >= limits.max_errors:
        return {"error_count": errors, "failure": (fatal or faults[-1])["error"]}
    if invalid := next((fault for fault in faults if fault["fault"] == "invalid"), None):
        # With no plan, the router comes back to search_or_query, which plans again.
        rejected = {"plan": invalid.get("plan") or state["current_plan"], "error": invalid["error"]}
        return {
            **without_results(),
            "error_count": errors,
            "current_plan": None,
            "rejected_plans": [*state["rejected_plans"], rejected],
        }
    # A step with neither a result nor a fault is sent out again.
    backoff = limits.retry_seconds * 2 ** (errors - 1)
    try:
        turn.deadline.sleep(max(backoff, *(fault.get("retry_after") or 0 for fault in faults)))
    except DeadlineExceeded as error:
        return {"error_count": errors, "failure": repr(error)}
    return {**overwriting(faults={}), "error_count": errors}
