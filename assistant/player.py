"""Plays scripts through the real graph, on a scratch store."""

import math
import sqlite3
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import text

from assistant.agent.runner import Runner
from assistant.bootstrap import Parts, open_model, open_runner
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, PassingFault
from assistant.engine.domain.demo_store import open_demo
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import ToolContext
from assistant.engine.evaluation.baseline import FullHistoryModel
from assistant.engine.evaluation.checks import Judge, Played
from assistant.engine.evaluation.scripts import Fault, Line, Script
from assistant.engine.storage.home import Storage, open_storage
from assistant.engine.storage.transcript import Transcript
from assistant.settings import Settings

# A real query, so that only a deadline which really reaches the database can end it.
_ENDLESS = text(
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
)


class Faults:
    """A `before_step` that does nothing until it is armed. The tools know nothing of it."""

    def __init__(self) -> None:
        self._left: list[Fault] = []
        self._lock = threading.Lock()

    def arm(self, fault: Fault | None) -> None:
        with self._lock:
            self._left = [fault] * fault.times if fault else []

    def __call__(self, _step: object, context: ToolContext) -> None:
        with self._lock:
            if not self._left:
                return
            fault = self._left.pop()
        if fault.kind == "busy":
            raise PassingFault("The database is busy.")
        context.connection.execute(_ENDLESS)


@dataclass(frozen=True)
class Player:
    # Its `before_step` must be `faults`, and its store a SQLite one that nobody minds changing.
    runner: Runner
    faults: Faults

    def play(self, script: Script) -> Iterator[Played]:
        """As a new user on a new thread. What the script writes is taken back afterwards."""
        thread = uuid.uuid4().hex
        with self._restored(script.writes and bool(self.runner.services.domain.schema)):
            for line in script.turns:
                yield self._turn(line, thread)

    def _turn(self, line: Line, thread: str) -> Played:
        self.faults.arm(line.fault)
        turn = self.runner.new_turn(user=f"demo-{thread[:8]}")
        if line.timeout:
            turn.deadline = Deadline(line.timeout)
        exchange = self.runner.run(line.say, thread, turn)
        state = self.runner.state(thread)
        services = self.runner.services
        judge = Judge(
            services.domain, services.storage, services.reader.catalogue, services.today()
        )
        misses = judge.misses(line, exchange.reply, state.get("error_count", 0))
        return Played(line, exchange, tuple(misses), state)

    @contextmanager
    def _restored(self, needed: bool) -> Iterator[None]:
        if not needed:
            yield
            return
        path = self.runner.services.storage.data.url.database or ""
        with closing(sqlite3.connect(path)) as store, closing(sqlite3.connect(":memory:")) as copy:
            store.backup(copy)
            try:
                yield
            finally:
                copy.backup(store)


@contextmanager
def open_player(
    settings: Settings, domain: Domain, opener: Callable[..., Runner] = open_runner
) -> Iterator[Player]:
    """A domain whose tables are another system's can only read them, so it plays on those."""
    if domain.schema and not domain.demo_data:
        raise AssistantError(f"The domain {domain.name} has no demo data to play scripts on.")
    faults, today = Faults(), settings.current_date()
    settings = settings.model_copy(update={"today": today})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if domain.schema:
            storage = open_demo(Path(folder), domain, today)
        else:
            url = settings.database_url or domain.database_url
            storage = replace(open_storage(Path(folder), None, url), demo=True)
        with (
            closing(storage),
            closing(opener(settings, domain=domain, storage=storage, before_step=faults)) as runner,
        ):
            yield Player(runner, faults)


def open_baseline(settings: Settings, *, storage: Storage, **others: Any) -> Runner:
    """Like `open_runner`, but its chat model is sent the whole history, with no budget."""
    model = open_model(settings)
    whole = model and FullHistoryModel(model.endpoint, math.inf, Transcript(storage.state))
    return open_runner(settings, Parts(model=whole), storage=storage, **others)
