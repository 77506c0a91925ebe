"""Faults for scripts to pass in through bootstrap. The tools know nothing of them."""

import threading

from sqlalchemy import text

from assistant.engine.core.errors import PassingFault
from assistant.engine.core.plan import Request
from assistant.engine.domain.tools import ToolContext
from assistant.engine.evaluation.scripts import Fault

# A real query, so that only a deadline which really reaches the database can end it.
_ENDLESS = text(
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
)


class Faults:
    """A `before_step` that does nothing until it is armed."""

    def __init__(self) -> None:
        self._left: list[Fault] = []
        self._lock = threading.Lock()

    def arm(self, fault: Fault | None) -> None:
        with self._lock:
            self._left = [fault] * fault.times if fault else []

    def __call__(self, _request: Request, context: ToolContext) -> None:
        with self._lock:
            if not self._left:
                return
            fault = self._left.pop()
        if fault.kind == "busy":
            raise PassingFault("The database is busy.")
        context.connection.execute(_ENDLESS)
