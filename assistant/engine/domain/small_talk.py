"""The `say` tool: fixed replies, such as a greeting or the reason that something is declined."""

from contextlib import suppress
from itertools import islice

from assistant.engine.core.plan import Request
from assistant.engine.core.reply import Status
from assistant.engine.core.result import Result
from assistant.engine.domain.tools import ToolContext

# Every other fixed reply declines something.
_STATUSES: dict[str, Status] = {
    "greeting": "answered",
    "help": "answered",
    "thanks": "answered",
    "dropped": "answered",
    "unsure": "clarify",
}
_WITH_STARTERS = ("greeting", "help", "unsure")


def run_say(request: Request, context: ToolContext) -> Result:
    name = request.text
    options = starters(context) if name in _WITH_STARTERS else []
    text = context.say(f"say.{name}", topics=context.say("topics"))
    if options:
        text = context.words.sentences(text, context.say("try", example=options[0]))
    return Result(status=_STATUSES.get(name, "declined"), text=text, options=options)


def starters(context: ToolContext) -> list[str]:
    """The domain's `starter.*` questions, filled with names from the user's own data."""
    names = {
        dimension: context.name(dimension, key)
        for dimension, things in context.catalogue.entities.items()
        for key in islice(things, len(things) // 2, len(things) // 2 + 1)
    }
    found = []
    for template in context.domain.templates:
        if template.startswith("starter."):
            # The data may have nothing of a kind that this question names.
            with suppress(KeyError):
                found.append(context.say(template, **names))
    return found
