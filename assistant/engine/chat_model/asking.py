"""The questions that go back to the user. Code words them, so that no model's text is shown."""

from collections.abc import Sequence

from assistant.engine.core.plan import Question, Request
from assistant.engine.domain.naming import Naming
from assistant.engine.mentions.entities.resolving import UnclearName

_MOST_OPTIONS = 8


def about_name(unclear: UnclearName, message: str, naming: Naming) -> Question:
    """Which of several entities, whether a near match was meant, or that the name is unknown."""
    words, dimension, keys = naming.words, unclear.dimension, unclear.keys[:_MOST_OPTIONS]
    options = _options(dimension, keys, naming)
    if unclear.name.casefold() not in message.casefold():
        # The name is the model's own wording, which is not shown.
        template = "ask.missing"
    elif unclear.near:
        template = "ask.near" if keys else "ask.unknown"
    else:
        template = "ask.which" if keys == unclear.keys else "ask.which_of_many"
    text = words.say(
        template, words=unclear.name, names=words.join(options), thing=words.label(dimension)
    )
    if not unclear.near:
        options.append(words.say("ask.all"))
    # Only words that matched nothing are worth remembering. A choice among matches is not.
    unknown = unclear.name if template in ("ask.near", "ask.unknown") else ""
    return Question(text=text, options=tuple(options), keys=keys, slot=dimension, unknown=unknown)


def about_missing(part: str, draft: Request, naming: Naming) -> Question:
    """`part` is a dimension, a role or "quantity" that the draft's tool needs."""
    words, dimension = naming.words, naming.domain.roles.get(part, part)
    known, keys = naming.catalogue.entities.get(dimension, {}), draft.include.get(part, ())
    if not keys and len(known) <= _MOST_OPTIONS:
        keys = tuple(key for key in known if key not in draft.roles.values())
    keys = keys[:_MOST_OPTIONS]
    template = f"ask.missing_{part}" if words.has(f"ask.missing_{part}") else "ask.missing"
    text = words.say(template, thing=words.label(part))
    options = tuple(_options(dimension, keys, naming))
    return Question(text=text, options=options, draft=draft, slot=part, keys=keys)


def _options(dimension: str, keys: Sequence[str], naming: Naming) -> list[str]:
    names = [naming.name(dimension, key) for key in keys]
    return [
        name if names.count(name) == 1 else f"{name} ({key})"
        for name, key in zip(names, keys, strict=True)
    ]
