"""Reads a message about approvals. Code does this, so that no planner can approve anything."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from assistant.engine.core.shipped import shipped
from assistant.engine.core.values import Value
from assistant.engine.core.wording import read_toml
from assistant.engine.mentions.tokens import Token, Tokeniser, as_typed

_VERBS: tuple[Literal["approve", "reject", "withdraw"], ...] = ("approve", "reject", "withdraw")
_LONGEST_PHRASE = 8


class Command(Value):
    """What to do with a write. `repeat` says again what has become of the last proposal."""

    verb: Literal["confirm", "repeat", "send", "show", "approve", "reject", "withdraw"] = "confirm"
    numbers: tuple[int, ...] = ()
    reason: str = ""


def read_command(
    message: str, tokenise: Tokeniser, shown: Sequence[int], proposing: bool
) -> Command | None:
    """None unless every word is a listed one. `shown` holds the requests in the last reply."""
    said, numbers, rest = _read(tokenise(message), _phrases(tokenise))
    named = bool(said & {"request", "list"})
    if named and "drop" in said:
        said = said - {"drop"} | {"withdraw"}
    verbs = [verb for verb in _VERBS if verb in said]
    if said & {"unknown", "drop"} or len(verbs) > 1:
        return None
    if any(token.text in ("?", "吗") for token in rest):
        return None
    if "send" in said and not (named and "question" in said):
        return None if numbers or verbs or "question" in said else Command(verb="send")
    if proposing and not (named and (numbers or not verbs)):
        return None  # "Approve" and "cancel the request" are about the proposal.
    meant = numbers or (tuple(shown) if len(shown) == 1 and "all" not in said else ())
    # "Reject 3" may be about goods, so a bare number must be one that was just shown.
    sure = meant and (named or set(meant) <= set(shown))
    if verbs and sure and not said & {"question", "state"}:
        return Command(verb=verbs[0], numbers=meant, reason=as_typed(rest).lstrip(": "))
    approving = "approve" in said and (numbers or shown or "all" in said)
    if "request" in said or approving or (named and not numbers):
        return Command(verb="show", numbers=numbers)
    return Command(verb="show", numbers=meant) if sure and "state" in said else None


def _read(
    tokens: Sequence[Token], phrases: dict[tuple[str, ...], str]
) -> tuple[set[str], tuple[int, ...], Sequence[Token]]:
    """The lists that its phrases are in, its numbers, and the reason that follows a rejection."""
    said: set[str] = set()
    numbers: dict[int, None] = {}
    at = 0
    while at < len(tokens):
        token, stems = tokens[at], tuple(each.stem for each in tokens[at : at + _LONGEST_PHRASE])
        size = next((n for n in range(len(stems), 0, -1) if stems[:n] in phrases), 0)
        kind, at = phrases.get(stems[:size]), at + (size or 1)
        listing = token.text == "," and at < len(tokens) and tokens[at].value is not None
        if "reject" in said and (kind == "because" or (token.is_pause and not (kind or listing))):
            break
        if kind:
            said.add(kind)
        elif token.text.isdecimal() and len(token.text) < 10:
            numbers[int(token.text)] = None
        elif not token.is_pause:
            return {"unknown"}, (), ()
    return said, tuple(numbers), tokens[at:]


@cache
def _phrases(tokenise: Tokeniser) -> dict[tuple[str, ...], str]:
    lists = read_toml(shipped("data") / "common" / "approvals.toml")
    return {
        tuple(token.stem for token in tokenise(phrase)): name
        for name, phrases in lists.items()
        for phrase in phrases.split("|")
    }
