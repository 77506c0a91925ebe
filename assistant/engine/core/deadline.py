"""One deadline for a whole turn."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from assistant.engine.core.errors import DeadlineExceeded

T = TypeVar("T")
_POLL_SECONDS = 0.05


class Deadline:
    """Passed to all that can block. Drivers watch it, so the work itself stops too."""

    def __init__(self, seconds: float) -> None:
        self._ends = time.monotonic() + seconds
        self._stopped = threading.Event()

    @property
    def remaining(self) -> float:
        return 0.0 if self._stopped.is_set() else max(0.0, self._ends - time.monotonic())

    def expired(self) -> bool:
        return self.remaining <= 0

    def stop(self) -> None:
        """End the turn now. Safe to call from another thread."""
        self._stopped.set()

    def check(self) -> None:
        if self.expired():
            raise DeadlineExceeded

    def sleep(self, seconds: float) -> None:
        """Wait before a retry, or give up at once if the wait would outlast the turn."""
        if seconds >= self.remaining or self._stopped.wait(seconds):
            raise DeadlineExceeded

    def run(self, work: Callable[[], T]) -> T:
        """Run work that only reads, and stop waiting for it when time is up.

        This is the net under code that does not watch the deadline itself. The thread is a
        daemon, so that a call which hangs cannot keep the process alive.
        """
        self.check()
        outcome: Future[T] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(attempt,), daemon=True).start()
        while not wait([outcome], min(_POLL_SECONDS, self.remaining)).done:
            self.check()
        return outcome.result()
