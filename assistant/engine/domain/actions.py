"""Applies a confirmed proposal, exactly once."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.result import Result
from assistant.engine.domain.tools import Tool, ToolContext
from assistant.engine.storage.database import Database
from assistant.engine.storage.writes import record_write, was_applied


def apply_proposal(
    database: Database,
    proposal_id: str,
    tool: Tool,
    change: dict[str, Any],
    context_for: Callable[[Connection], ToolContext],
    deadline: Deadline,
) -> Result | None:
    """Make the change, or return None if this proposal was applied before.

    The id and the change share one transaction, so a second yes, a retry or a kill leaves both
    or neither. Any exception, a Refusal included, rolls both back.
    """
    if tool.apply is None:
        raise InvalidPlan(f"{tool.name} only reads, so there is nothing to apply")
    with database.write(deadline) as connection:
        if was_applied(connection, proposal_id):
            return None
        context = context_for(connection)
        result = tool.apply(change, context)
        record_write(connection, proposal_id, context.user, result.keys)
        # A turn that has run out of time tells the user that nothing happened.
        deadline.check()
        return result
