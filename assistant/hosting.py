"""Keeps an assistant open for a long-running process."""

import threading
from contextlib import ExitStack

from assistant.agent.runner import Runner
from assistant.bootstrap import Parts, open_own_storage, open_runner
from assistant.engine.core.errors import AssistantError
from assistant.engine.domain.demo_store import renew_demo
from assistant.engine.domain.domain import Domain
from assistant.engine.storage.home import Storage
from assistant.settings import Settings


class Host:
    def __init__(
        self, settings: Settings, parts: Parts | None = None, domain: Domain | None = None
    ) -> None:
        self.settings, self._parts = settings, parts or Parts()
        self._day = settings.current_date()
        self._lock = threading.Lock()
        self._opened = ExitStack()
        # The user's own store, which is watched while the demo answers.
        self._own: Storage | None = None
        self._runner: Runner | None = self._kept(open_runner(settings, self._parts, domain=domain))

    def runner(self) -> Runner:
        """The current runner. It leaves the demo as soon as the user has loaded anything."""
        with self._lock:
            if self._runner is None:
                raise AssistantError("This assistant has been closed.")
            if self._runner.services.storage.demo:
                self._runner = self._demo_or_own(self._runner)
            return self._runner

    def close(self) -> None:
        with self._lock:
            self._runner = None
            self._opened.close()

    def _demo_or_own(self, demo: Runner) -> Runner:
        domain = demo.services.domain
        if self._own is None:
            self._own = open_own_storage(self.settings, domain)
            self._opened.callback(self._own.close)
        if not self._own.is_empty():
            # The demo's runner stays open, because a turn may still be using it.
            return self._kept(
                open_runner(self.settings, self._parts, domain=domain, storage=self._own)
            )
        if (today := self.settings.current_date()) != self._day:
            renew_demo(demo.services.storage, domain, today)
            self._day = today
        return demo

    def _kept(self, runner: Runner) -> Runner:
        self._opened.callback(runner.close)
        return runner
