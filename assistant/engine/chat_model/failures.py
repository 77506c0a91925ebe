"""Sorts a provider's error into what can be retried and what the user must mend."""

import logging
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from langchain_core.exceptions import ContextOverflowError

from assistant.engine.chat_model.providers import Endpoint, without_key
from assistant.engine.core.errors import PassingFault

logger = logging.getLogger(__name__)

# Providers share their status codes, so only their words tell these causes apart. A quota for each
# minute is not among them, because it passes.
_CAUSES = {
    "quota": r"insufficient.(quota|balance|credit)|credit balance|arrearage|per.?day|hard.limit",
    "region": r"(country|region|territory|location)\b.{0,40}not (supported|available)"
    r"|unsupported.(country|region)|in your (country|region)",
    "tools": r"(not support|unsupported)\w*.{0,20}(tool|function.call)|tool.call.parser|--jinja"
    r"|(tools?|tool use|function calling).{0,20}not (supported|enabled)|that support tool",
    "key": r"api.key.(not.valid|invalid|expired)",
    "name": r"model.{0,80}(not.found|not exist)|access to (the |this )?model|model.access.?denied",
}
_TOO_LONG = re.compile(r"context.(length|size|window)|input length|too long", re.IGNORECASE)
_BY_STATUS = {401: "key", 402: "quota", 403: "forbidden", 404: "name"}
_PASSING = (408, 409, 429)


class ModelDown(Exception):
    """Trying again will not help. `cause` names the template in replies/model.toml."""

    def __init__(self, message: str, cause: str = "down", variable: str = "") -> None:
        super().__init__(message)
        self.cause, self.variable = cause, variable


def sorted_error(error: Exception, endpoint: Endpoint) -> Exception:
    """A new error, because the provider's own holds the request, and so the key."""
    status, text = _status(error), without_key(error, endpoint.key)
    named = (cause for cause, words in _CAUSES.items() if re.search(words, _words(error), re.I))
    cause = next(named, _BY_STATUS.get(status, "")) if status else ""
    if cause:
        # Not the server's words about a key, which may quote a part of it.
        said = "" if status in (401, 403) or cause == "key" else f" {text}"
        text = f"The model's server refused the request ({status}, {cause}).{said}"
        logger.error("%s", text)
        return ModelDown(text, cause, endpoint.key_variable)
    if isinstance(error, ContextOverflowError) or (status != 429 and _TOO_LONG.search(text)):
        return ContextOverflowError(text)
    if 400 <= status < 500 and status not in _PASSING:
        logger.error("The model's server refused the request: %s", text)
        return ModelDown(text)
    return PassingFault(text, _retry_after(error))


def refuses_sampling(error: Exception) -> bool:
    """Whether it is a reasoning model's complaint about `max_tokens` or the temperature."""
    words = r"max_completion_tokens|temperature|unsupported.{0,20}max_tokens"
    return _status(error) == 400 and bool(re.search(words, str(error), re.IGNORECASE))


def _words(error: Exception) -> str:
    """The message, and the body, where the error's code may be."""
    return f"{error} {getattr(error, 'body', '')}"[:5000]


def _status(error: BaseException | None) -> int:
    """Google's client calls it `code`, and LangChain wraps that client's error in its own."""
    if error is None:
        return 0
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status if isinstance(status, int) else _status(error.__cause__)


def _retry_after(error: Exception) -> float | None:
    """A header holds milliseconds, seconds or a date. Google puts the seconds in the body."""
    headers: Any = getattr(getattr(error, "response", None), "headers", {})
    in_body = re.search(r"retryDelay\W+([\d.]+)s", _words(error))
    value = headers.get("retry-after", in_body[1] if in_body else "")
    for given, per_second in ((headers.get("retry-after-ms", ""), 1000), (value, 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", given):
            return float(given) / per_second
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
