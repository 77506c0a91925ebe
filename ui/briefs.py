"""Today's brief takes a large chain half a minute, so it is worked out once for each change."""

import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from assistant.engine.core.result import Result
from ui import suggestions
from ui.site import Visit


class Briefs:
    def __init__(self) -> None:
        # For each language, the latest brief and what it was made from.
        self._latest: dict[str, tuple[object, Future[Result | None]]] = {}
        self._lock = threading.Lock()

    def get(self, visit: Visit) -> Future[Result | None]:
        """It has every row. Users who ask at once share the work."""
        services, language = visit.runner.services, visit.words.language
        with services.storage.data.read() as connection:
            source = (visit.runner, services.storage.version(connection), services.today())
        with self._lock:
            made_from, brief = self._latest.get(language, (None, None))
            if brief is None or made_from != source or _failed(brief):
                workers = ThreadPoolExecutor(1)
                brief = workers.submit(suggestions.view, visit, suggestions.BRIEF, sys.maxsize)
                workers.shutdown(wait=False)
                self._latest[language] = source, brief
            return brief


def _failed(brief: Future[Result | None]) -> bool:
    return brief.done() and (
        bool(brief.exception()) or getattr(brief.result(), "status", "") == "fallback"
    )
