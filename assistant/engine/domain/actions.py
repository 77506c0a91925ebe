"""Applies a confirmed proposal, exactly once."""

import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any, Self

from sqlalchemy import Connection

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request, Step
from assistant.engine.core.result import Result
from assistant.engine.core.values import Value
from assistant.engine.domain.tools import Tool, ToolContext
from assistant.engine.storage.database import Database
from assistant.engine.storage.writes import record_write, was_applied


class Proposal(Value):
    id: str
    request: Request
    change: dict[str, Any]
    # Unix time. A yes that comes much later is not taken as meant for this.
    made: float
    # What the user was shown, for a manager to read.
    preview: Result | None = None

    @classmethod
    def among(cls, steps: Sequence[tuple[Step, Result]]) -> Self | None:
        """A new proposal for the change that one of the steps has previewed."""
        for request, result in steps:
            if result.change is not None and isinstance(request, Request):
                shown, now = Result(text=result.text, tables=result.tables), time.time()
                return cls(
                    id=uuid.uuid4().hex,
                    request=request,
                    change=result.change,
                    made=now,
                    preview=shown,
                )
        return None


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
    with database.write(deadline) as connection:
        if was_applied(connection, proposal_id):
            return None
        result = make_change(proposal_id, tool, change, context_for(connection))
        # A turn that has run out of time tells the user that nothing happened.
        deadline.check()
        return result


def make_change(
    proposal_id: str, tool: Tool, change: dict[str, Any], context: ToolContext
) -> Result:
    """Inside the caller's transaction."""
    if tool.apply is None:
        raise InvalidPlan(f"{tool.name} only reads, so there is nothing to apply")
    result = tool.apply(change, context)
    record_write(context.connection, proposal_id, context.user, result.keys)
    return result
