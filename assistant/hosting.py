"""Keeps an assistant open for a long-running process."""

import threading
from contextlib import ExitStack, closing, suppress

from langgraph.store.base import BaseStore

from assistant.agent.runner import Runner
from assistant.bootstrap import (
    Parts,
    demo_folder,
    load_domain,
    open_demo_storage,
    open_own_storage,
    open_runner,
    with_attributes,
)
from assistant.engine.core.errors import AssistantError
from assistant.engine.domain.demo_store import renew_demo
from assistant.engine.domain.domain import Domain
from assistant.engine.memory.long_term import Memory, copy_memories
from assistant.engine.storage.home import Storage
from assistant.settings import Settings

_BROUGHT = ("demo",), "memories brought"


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
        # As it was declared. A runner's domain also has the store's attributes.
        self._domain = domain or load_domain(settings)
        self._runner: Runner | None = self._open(None)

    def runner(self) -> Runner:
        """The current runner. It follows imports: out of the demo, and to new attributes."""
        with self._lock:
            if self._runner is None:
                raise AssistantError("This assistant has been closed.")
            if self._runner.services.storage.demo:
                self._runner = self._demo_or_own(self._runner)
            elif self._has_other_attributes(self._runner):
                self._runner = self._open(self._runner.services.storage)
            return self._runner

    def close(self) -> None:
        with self._lock:
            self._runner = None
            self._opened.close()

    def _demo_or_own(self, demo: Runner) -> Runner:
        domain = self._domain
        if self._own is None:
            self._own = open_own_storage(self.settings, domain)
            self._opened.callback(self._own.close)
        if not self._own.is_empty():
            return self._open(self._own)
        if (today := self.settings.current_date()) != self._day:
            renew_demo(demo.services.storage, domain, today)
            self._day = today
        return demo

    def _has_other_attributes(self, runner: Runner) -> bool:
        try:
            now = with_attributes(self._domain, runner.services.storage)
        except AssistantError:
            return False  # The turn meets the same fault, and reports it.
        old, new = ([d.called for d in each.dimensions] for each in (runner.services.domain, now))
        return old != new

    def _open(self, storage: Storage | None) -> Runner:
        """An earlier runner stays open, because a turn may still be using it."""
        runner = open_runner(self.settings, self._parts, domain=self._domain, storage=storage)
        self._opened.callback(runner.close)
        if not runner.services.storage.demo and demo_folder(self.settings, self._domain).exists():
            # A damaged demo must not keep the user from their own store.
            with suppress(AssistantError):
                self._bring_memories(runner.threads.store)
        return runner

    def _bring_memories(self, store: BaseStore) -> None:
        """Once: what users told the demo, unless it names something in the demo's data."""
        if store.get(*_BROUGHT):
            return
        storage = open_demo_storage(self.settings, self._domain)
        demo = open_runner(self.settings, self._parts, domain=self._domain, storage=storage)
        with closing(demo):

            def is_general(memory: Memory) -> bool:
                spans = demo.services.reader.read(memory.text, self._day)
                named = any(span.kind == "thing" and span.match == "full" for span in spans)
                return not (memory.key or named)

            copy_memories(demo.threads.store, store, is_general)
        store.put(*_BROUGHT, {"on": str(self._day)})
