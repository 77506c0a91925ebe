"""Holds whole results for a short while, so that state and prompts carry only digests."""

import threading
import time
import uuid
from collections import OrderedDict

from assistant.engine.core.result import Result

_SECONDS = 30 * 60
_MOST_RESULTS = 1000
_MOST_ROWS = 200_000
# Turns that are still running need theirs, however large or old the others are.
_GRACE_SECONDS = 10


class ResultCache:
    def __init__(self) -> None:
        self._results: OrderedDict[str, tuple[float, int, Result]] = OrderedDict()
        self._rows = 0
        self._lock = threading.Lock()

    def put(self, result: Result, needed_for: float = 0) -> str:
        """Keep a result, for at least `needed_for` seconds, and return its id."""
        key, now = uuid.uuid4().hex, time.monotonic()
        rows = sum(len(table.rows) for table in result.tables)
        with self._lock:
            self._results[key] = (now + needed_for, rows, result)
            self._rows += rows
            while True:
                oldest, (needed_until, size, _) = next(iter(self._results.items()))
                full = len(self._results) > _MOST_RESULTS or self._rows > _MOST_ROWS
                if now < needed_until + (_GRACE_SECONDS if full else _SECONDS):
                    return key
                del self._results[oldest]
                self._rows -= size

    def get(self, key: str) -> Result | None:
        with self._lock:
            found = self._results.get(key)
        return found[2] if found else None
