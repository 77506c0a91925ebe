"""What "the second one", "those", "the 2L" and "the first product I asked about" point to."""

from itertools import pairwise

from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request, Step
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.spans import THREAD, VARIANT, Span, positions
from assistant.engine.mentions.tokens import as_typed
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.planner import Conversation
from assistant.engine.planning.questions import Unclear
from assistant.engine.planning.readings import SAME, Reading


def resolved(span: Span, reading: Reading, conversation: Conversation, reader: Reader) -> Span:
    clause, families = reading.clause, reader.scanner.families
    if span.match == "size":
        return _sibling(span, clause, conversation)
    if span.unit == "here" and not span.keys:
        return _here(span, clause, conversation)
    if span.kind != "ordinal":
        return _as_asked_before(span, reading, conversation)
    focus, main, place = conversation.focus, clause.main, int(span.value or 1)
    listed = next((name for name, keys in focus.keys.items() if len(keys) > 1), main)
    dimension = span.dimension if span.dimension in families else main if span.unit else listed
    keys, rank = focus.keys.get(dimension, []), getattr(focus.request, "rank", None)
    if rank and dimension in rank.within and not span.dimension:
        raise InvalidPlan("each group has a first of its own")
    if len(keys) < 2 or span.unit == THREAD:
        keys = [key for each in _asked(conversation) for key in each.include.get(dimension, ())]
        keys = list(dict.fromkeys(keys)) if place > 0 else keys
    if not keys or place > len(keys) or (focus.missed and span.unit != THREAD):
        raise Unclear(dimension)
    return span.but(kind="thing", dimension=dimension, keys=(keys[place - (place > 0)],))


def with_sibling(message: Clause, focus: Focus, reader: Reader) -> Clause:
    """The message with "the navy one" linked to that variant of the product just named."""
    last = focus.request
    own = [span for span in message.of_kind("thing") if span.dimension == message.main]
    keys, spans = last.include.get(message.main, ()) if last else (), message.spans
    if len(own) == 2 and own[0].match != "near" and message.follows("link.list", own[1].start):
        # In "navy gloves, M and L" the first name is the one to vary.
        first = own.pop(0)
        keys, spans = first.keys, [s.but(match="full") if s is first else s for s in spans]
    elif last and _has_a_number(last) and message.of_kind("number") and not own:
        return message  # "Make it 8" changes that number.
    whole = (s for s in own if s.match == "part" and len(s.keys) == 1 and s.end - s.start > 2)
    settled = any(whole) or any(span.match == "full" for span in own)
    if len(keys) != 1 or len(own) > 1 or settled or (own and message.has("cue.kinds")):
        return message
    found = reader.variants(message.tokens).sibling(keys[0], spans, reader.names.latest.names)
    if not (found := found or _unknown_size(message, keys[0], reader)):
        return message
    others = [span for span in message.spans if not positions([span]) & positions([found])]
    return message.with_spans(sorted([*others, found], key=lambda span: span.start))


def _unknown_size(message: Clause, key: str, reader: Reader) -> Span | None:
    """After "Boot Size 5", "size 9?" names a variant, even if the catalogue has no such one."""
    known = reader.catalogue.entities[message.main].get(key)
    name = reader.tokens(known.name if known else "")
    labels = {word.stem for word, after in pairwise(name) if after.value is not None}
    for span in message.of_kind("number"):
        if span.start and message.tokens[span.start - 1].stem in labels:
            text = as_typed(message.tokens[span.start - 1 : span.end])
            size = Span(kind="thing", start=span.start - 1, end=span.end, text=text, match="near")
            return size.but(dimension=message.main, keys=(key,), unit=VARIANT)
    return None


def _has_a_number(step: Step) -> bool:
    return bool(step.quantity or step.limit if isinstance(step, Request) else step.rank)


def with_last_place(focus: Focus, clause: Clause, conversation: Conversation) -> Focus:
    """ "There" is the last place named, even after a question that had none."""
    last = focus.request
    places = [
        name for name in dict.fromkeys(clause.scanner.families.values()) if name != clause.main
    ][:1]
    known = [*focus.keys, *last.include] if last else []
    if not last or not clause.has("pronoun.place") or set(places) & set(map(clause.family, known)):
        return focus
    for request in reversed(_asked(conversation)):
        if place := {name: request.include[name] for name in places if name in request.include}:
            return focus.but(request=last.but(include=last.include | place))
    return focus


def earlier_question(clause: Clause, conversation: Conversation) -> Step | None:
    """The request that "my first question" stands for."""
    asked = _asked(conversation)
    for span in clause.of_kind("ordinal"):
        if span.dimension == "question" and (place := int(span.value or 1)) <= len(asked) > 0:
            return asked[place - (place > 0)]
    return None


def first_asked_about(span: Span, conversation: Conversation) -> Step | None:
    asked = _asked(conversation)
    return next((r for r in asked if span.keys[0] in r.include.get(span.dimension or "", ())), None)


def _as_asked_before(span: Span, reading: Reading, conversation: Conversation) -> Span:
    """ "That lamp" is the one lamp that has come up in this thread."""
    focus, dimension = conversation.focus, span.dimension or ""
    clause = reading.clause
    if span.match != "part" or len(span.keys) < 2 or clause.has("cue.all", "rank"):
        return span
    listed = focus.keys.get(dimension, [])
    asked = set(listed if focus.request and dimension not in focus.request.include else ())
    if clause.has("cue.earlier", "cue.earliest") or any(
        clause.follows(tag, span.start) for tag in ("pronoun.that", "pronoun.one")
    ):
        asked.update(
            key for each in _asked(conversation) for key in each.include.get(dimension, ())
        )
    elif not (reading.ask == SAME or "follow" in reading.labels or clause.has("pronoun")):
        return span
    keys = tuple(key for key in span.keys if key in asked)
    return span.but(keys=keys) if len(keys) == 1 else span


def _asked(conversation: Conversation) -> list[Step]:
    """The thread's requests, oldest first: those of the summary, then of the recent messages."""
    summary, recent = conversation.summary, conversation.recent
    if recent and recent[0].sequence > 1 and not summary.requests:
        return []  # The start of the thread is not known, so neither is what came first.
    return [*summary.requests, *(request for message in recent for request in message.requests)]


def _here(span: Span, clause: Clause, conversation: Conversation) -> Span:
    """With no profile, "my store" is the store under discussion, or the only one."""
    last, dimension = conversation.focus.request, span.dimension or ""
    known = tuple(conversation.catalogue.entities.get(dimension, {}))
    named = next((s.keys for s in clause.spans if s.dimension == dimension and s.keys), ())
    keys = named or (last.include.get(dimension) if last else None) or known
    return span.but(keys=keys[:MAX_TABLE_ROWS], match="full" if len(keys) == 1 else "near")


def _sibling(span: Span, clause: Clause, conversation: Conversation) -> Span:
    """A size alone means that size of what was just named or discussed."""
    focus, dimension = conversation.focus, span.dimension or ""
    named = [s for s in clause.of_kind("thing") if s.match != "size" and s.dimension == dimension]
    last = focus.request.include.get(dimension, ()) if focus.request else ()
    known = [key for each in named for key in each.keys] or [*last, *focus.keys.get(dimension, [])]
    things, tokenise = (
        conversation.catalogue.entities[dimension],
        clause.scanner.lexicon.tokenise,
    )

    def without_size(key: str) -> tuple[str, ...]:
        tokens = tokenise(things[key].name) if key in things else []
        return tuple(t.stem for t in tokens if t.value is None and not tokenise.is_size(t))

    families = set(map(without_size, known))
    keys = tuple(key for key in span.keys if without_size(key) in families)
    if not known and span.end - span.start > 3:
        keys = span.keys  # "10W-40 1L" says as much as a name.
    return span.but(keys=keys or span.keys, match="part" if keys else "near", unit=VARIANT)
