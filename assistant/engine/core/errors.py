"""The faults that the engine tells apart, because each is handled differently."""

from collections.abc import Collection
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA


class AssistantError(Exception):
    """A fault that the user can mend. Its message names the cause and is shown as it is."""


class DeclarationError(AssistantError):
    """A mistake in a domain's declarations or data files."""


class PassingFault(Exception):
    """A fault that may be gone on the next try: a locked database, a busy server."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class InvalidPlan(Exception):
    """A request that the domain cannot run. The message says what would be valid."""

    def __init__(self, message: str, plan: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.plan = plan


class DeadlineExceeded(Exception):
    """The turn ran out of time, or the user stopped it."""


class Refusal(Exception):
    """A request that is understood but cannot be met. The message is in the user's language."""


def unknown_name(what: str, name: str, valid: Collection[str]) -> str:
    """OSA counts two swapped letters as one slip."""
    near = process.extractOne(name, list(valid), scorer=OSA.normalized_similarity, score_cutoff=0.5)
    hint = f"Did you mean {near[0]!r}?" if near else f"Valid: {', '.join(sorted(valid)) or 'none'}."
    return f"{name!r} is not a valid {what}. {hint}"
