"""The tools `remember`, `recall` and `forget`. Each reaches only its own user's memories."""

from collections.abc import Sequence

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import FORGET, RECALL, REMEMBER, Request
from assistant.engine.core.result import Result
from assistant.engine.domain.tools import ToolContext
from assistant.engine.memory.likeness import Likeness
from assistant.engine.memory.long_term import MOST_CHARS, Memories, Memory

_MOST_IN_TEXT = 5
_NEAR_TIE = 0.1


def remember(request: Request, context: ToolContext, memories: Memories) -> Result:
    if len(request.text) > MOST_CHARS:
        raise Refusal(context.say("memory.too_long", most=MOST_CHARS))
    new, old = memories.add(context.user, request)
    text = _said("memory.kept", [new], context, memories)
    if old and old.but(saved=new.saved) != new:
        text = context.words.sentences(text, _said("memory.replaced", [old], context, memories))
    return Result(text=text)


def recall(request: Request, context: ToolContext, memories: Memories) -> Result:
    found = [memory for memory, _ in _matching(request, context, memories)]
    if not found:
        everything = request == Request(tool=RECALL)
        return Result(text=context.say("memory.empty" if everything else "memory.unknown"))
    if len(found) <= _MOST_IN_TEXT:
        return Result(text=_said("memory.recalled", found, context, memories))
    words = context.words
    rows = [(words.label(f"memory_{m.kind}"), memories.describe(m, words.language)) for m in found]
    table = words.table(words.label("memories"), ("memory_kind", "memories"), rows)
    return Result(text=context.say("memory.many", n=len(found)), tables=[table])


def forget(request: Request, context: ToolContext, memories: Memories) -> Result:
    scored = _matching(request, context, memories)
    if not scored:
        return Result(text=context.say("memory.unknown"))
    found = [memory for memory, score in scored if score > scored[0][1] - _NEAR_TIE]
    if request.text and (len(found) > 1 or scored[0][1] < Likeness.SURE):
        # Erasing cannot be undone, so a doubt is put to the user.
        texts = [memories.describe(each, context.words.language) for each in found[:_MOST_IN_TEXT]]
        options = [context.say("memory.forget_option", memory=text) for text in texts]
        return Result(status="clarify", text=context.say("memory.which"), options=options)
    for memory in found:
        memories.erase(context.user, memory.id)
    if len(found) > _MOST_IN_TEXT:
        return Result(text=context.say("memory.forgot_many", n=len(found)))
    return Result(text=_said("memory.forgot", found, context, memories))


MEMORY_TOOLS = {REMEMBER: remember, RECALL: recall, FORGET: forget}


def _matching(
    request: Request, context: ToolContext, memories: Memories
) -> Sequence[tuple[Memory, float]]:
    """Each part that the request gives narrows the memories. With none, it means them all."""
    setting = "language" if request.fields else "unit" if request.unit else None
    known = [
        each
        for each in memories.list(context.user)
        if request.record in (None, each.kind) and setting in (None, each.setting)
    ]
    things = {(name, key) for name, keys in request.include.items() for key in keys}
    if about := [each for each in known if (each.dimension, each.key) in things]:
        return memories.closest(request.text, about) or [(each, 1.0) for each in about]
    names = " ".join(context.name(*thing) for thing in things)
    if query := request.text or names:
        quoted = [m for m in known if memories.describe(m, context.words.language) in query]
        return [(each, 1.0) for each in quoted] or memories.closest(query, known)
    return [(each, 1.0) for each in known]


def _said(template: str, found: Sequence[Memory], context: ToolContext, memories: Memories) -> str:
    texts = (memories.describe(memory, context.words.language) for memory in found)
    return context.say(template, memories=context.say("memory.separator").join(texts))
