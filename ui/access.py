"""Says who a request comes from. Nothing else that a browser sends is taken as identity."""

import secrets
import threading
import time
from collections.abc import Callable

from starlette.requests import HTTPConnection

from assistant.engine.core.turn import DEFAULT_USER
from assistant.engine.storage.logins import Login, Logins, folded

COOKIE = "assistant-session"
SESSION_SECONDS = 12 * 3600
# From one address: for one name, and for all names together.
MOST_FAILURES, MOST_FAILURES_IN_ALL = 5, 30
FAILURE_SECONDS = 60

# Whoever sits at this machine, while it has no logins.
_OWNER = Login(DEFAULT_USER, "manager")


class TooManyTries(Exception):
    """This address has given too many wrong passwords lately."""


class Access:
    def __init__(
        self, logins: Logins, loopback: bool, clock: Callable[[], float] = time.time
    ) -> None:
        self._logins = logins
        self._loopback = loopback
        self._clock = clock
        # By token: who signed in, and when.
        self._sessions: dict[str, tuple[Login, float]] = {}
        # When each recent wrong password came, from which address, and for which name.
        self._failures: list[tuple[float, str, str]] = []
        self._lock = threading.Lock()

    def is_open(self) -> bool:
        return self._loopback and not self._logins.all()

    def login(self, request: HTTPConnection) -> Login | None:
        """Read afresh every time, so that removing or changing a login signs it out at once."""
        if self.is_open():
            return _OWNER
        login, since = self._sessions.get(request.cookies.get(COOKIE, ""), (None, 0.0))
        if login is None or self._clock() - since > SESSION_SECONDS:
            return None
        return login if self._logins.find(login.name) == login else None

    def sign_in(self, name: str, password: str, address: str) -> str | None:
        """A new session's token, or None for a wrong name or password."""
        with self._lock:  # One at a time, so that tries made together are all counted.
            now = self._clock()
            self._failures = [each for each in self._failures if now - each[0] < FAILURE_SECONDS]
            tried = [whom for _, source, whom in self._failures if source == address]
            if tried.count(folded(name)) >= MOST_FAILURES or len(tried) >= MOST_FAILURES_IN_ALL:
                raise TooManyTries
            login = self._logins.check(name, password)
            if login is None:
                self._failures.append((now, address, folded(name)))
                return None
            token, old = secrets.token_urlsafe(32), self._sessions.items()
            live = {key: each for key, each in old if now - each[1] <= SESSION_SECONDS}
            self._sessions = live | {token: (login, now)}
            return token

    def sign_out(self, request: HTTPConnection) -> None:
        with self._lock:
            self._sessions.pop(request.cookies.get(COOKIE, ""), None)
