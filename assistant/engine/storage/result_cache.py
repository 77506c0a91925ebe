"""Holds whole results for a short while, for the downloads of long tables."""

import threading
import time
import uuid
from collections import OrderedDict

from assistant.engine.core.result import Result

_SECONDS = 30 * 60
_MOST_RESULTS = 1000
_MOST_ROWS = 200_000


class ResultCache:
    def __init__(self) -> None:
        self._results: OrderedDict[str, tuple[float, int, Result]] = OrderedDict()
        self._rows = 0
        self._lock = threading.Lock()

    def put(self, result: Result) -> str:
        """Keep a result and return its id."""
        key, now = uuid.uuid4().hex, time.monotonic()
        rows = sum(len(table.rows) for table in result.tables)
        with self._lock:
            self._results[key] = (now, rows, result)
            self._rows += rows
            while True:
                oldest, (made, size, _) = next(iter(self._results.items()))
                full = len(self._results) > _MOST_RESULTS or self._rows > _MOST_ROWS
                if oldest == key or not (full or now > made + _SECONDS):
                    return key
                del self._results[oldest]
                self._rows -= size

    def get(self, key: str) -> Result | None:
        with self._lock:
            found = self._results.get(key)
        return found[2] if found else None
