"""Runs work that must not hold up a reply, such as a model's summary."""

import logging
import threading
from collections.abc import Callable

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded

logger = logging.getLogger(__name__)


class Background:
    """Only for work that can be lost: closing stops whatever is still running."""

    def __init__(self) -> None:
        self._running: dict[threading.Thread, Deadline] = {}

    def start(self, work: Callable[[], None], deadline: Deadline) -> None:
        def run() -> None:
            try:
                work()
            except DeadlineExceeded:
                pass
            except Exception as error:
                logger.warning("Work after a reply failed: %s", error)
            finally:
                del self._running[thread]

        thread = threading.Thread(target=run, daemon=True)
        self._running[thread] = deadline
        thread.start()

    def wait(self) -> None:
        for thread in self._running.copy():
            thread.join()

    def close(self) -> None:
        for deadline in self._running.copy().values():
            deadline.stop()
        self.wait()
