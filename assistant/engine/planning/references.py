"""What "the second one", "those", "the 2L" and "the first product I asked about" point to."""

from collections.abc import Collection

from assistant.engine.core.plan import QUERY, Request
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.validation import Shape
from assistant.engine.memory.tiers import Focus
from assistant.engine.mentions.spans import THREAD, VARIANT, Span, positions
from assistant.engine.mentions.tokens import stretch_around
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.planner import Conversation


class Unclear(Exception):
    """A pronoun or an ordinal points to nothing, or to several things."""

    def __init__(
        self, dimension: str, keys: tuple[str, ...] = (), draft: Request | None = None
    ) -> None:
        self.dimension, self.keys, self.draft = dimension, keys, draft


def resolved(span: Span, clause: Clause, conversation: Conversation, domain: Domain) -> Span:
    if span.match == "size":
        return _sibling(span, clause, conversation)
    if span.unit == "here" and not span.keys:
        return _here(span, clause, conversation)
    if span.kind != "ordinal":
        return _as_asked_before(span, clause, conversation)
    focus, main, place = conversation.focus, domain.dimensions[0].name, int(span.value or 1)
    listed = next((name for name, keys in focus.keys.items() if len(keys) > 1), main)
    dimension = (
        span.dimension if span.dimension in domain.dimension else main if span.unit else listed
    )
    keys = focus.keys.get(dimension, [])
    if len(keys) < 2 or span.unit == THREAD:
        keys = [key for each in _asked(conversation) for key in each.include.get(dimension, ())]
        keys = list(dict.fromkeys(keys)) if place > 0 else keys
    if not keys or place > len(keys) or (focus.missed and span.unit != THREAD):
        raise Unclear(dimension)
    return span.but(kind="thing", dimension=dimension, keys=(keys[place - (place > 0)],))


def with_sibling(message: Clause, focus: Focus) -> Clause:
    """The message with "the navy one" linked to that variant of the product just named."""
    last, reader = focus.request, message.reader
    own = [span for span in message.of_kind("thing") if span.dimension == message.main]
    keys, spans = last.include.get(message.main, ()) if last else (), message.spans
    if len(own) == 2 and own[0].match != "near" and message.follows("link.list", own[1].start):
        # In "navy gloves, M and L" the first name is the one to vary.
        first = own.pop(0)
        keys, spans = first.keys, [s.but(match="full") if s is first else s for s in spans]
    elif last and (last.quantity or last.limit) and message.of_kind("number") and not own:
        return message  # "Make it 8" changes that number.
    whole = (s for s in own if s.match == "part" and len(s.keys) == 1 and s.end - s.start > 2)
    settled = any(whole) or any(span.match == "full" for span in own)
    if len(keys) != 1 or len(own) > 1 or settled or (own and message.has("cue.kinds")):
        return message
    found = reader.variants(message.tokens).sibling(keys[0], spans, reader.names.latest.names)
    if found is None:
        return message
    others = [span for span in message.spans if not positions([span]) & positions([found])]
    return message.with_spans(sorted([*others, found], key=lambda span: span.start))


def without_dismissed(message: Clause) -> Clause:
    """ "Never mind the lamps, …" and "… rather than revenue" name something only to leave it."""
    count, first = len(message.tokens), stretch_around(message.tokens, 0)
    spans = [span for span in message.spans if span.start in first]
    subject = len(spans) == 1 and spans[0].dimension == message.main
    dismissed = subject and message.follows("link.dismiss", spans[0].start)
    retracted = _retracted_term(message)
    if len(first) < count - 2 and (dismissed or retracted == first):
        return message.part(first.stop + 1, count)
    closing = retracted and all(token.is_mark for token in message.tokens[retracted.stop :])
    return message.part(0, retracted.start) if closing else message


def _retracted_term(message: Clause) -> range:
    """A "not" and the term after it, if the message has another term to go by."""
    nots = {cue.end: cue.start for cue in message.keywords if cue.tag == "link.retract"}
    terms = [cue for cue in message.keywords if cue.group == "term"]
    for term in (term for term in terms if term.start in nots):
        places = range(nots[term.start], term.end)
        if any(other.start not in places for other in terms):
            return places
    return range(0)


def with_last_place(focus: Focus, clause: Clause, conversation: Conversation) -> Focus:
    """ "There" is the last place named, even after a question that had none."""
    last = focus.request
    places = [name for name in dict.fromkeys(clause.families.values()) if name != clause.main][:1]
    known = [*focus.keys, *last.include] if last else []
    if not last or not clause.has("pronoun.place") or set(places) & set(map(clause.family, known)):
        return focus
    for request in reversed(_asked(conversation)):
        if place := {name: request.include[name] for name in places if name in request.include}:
            return focus.but(request=last.but(include=last.include | place))
    return focus


def earlier_question(clause: Clause, conversation: Conversation) -> Request | None:
    """The request that "my first question" stands for."""
    asked = _asked(conversation)
    for span in clause.of_kind("ordinal"):
        if span.dimension == "question" and (place := int(span.value or 1)) <= len(asked) > 0:
            return asked[place - (place > 0)]
    return None


def first_asked_about(span: Span, conversation: Conversation) -> Request | None:
    asked = _asked(conversation)
    return next((r for r in asked if span.keys[0] in r.include.get(span.dimension or "", ())), None)


def rows_meant(
    clause: Clause,
    focus: Focus,
    shape: Shape,
    named: Collection[str],
    implied: bool = False,
    wanted: Collection[str] = (),
) -> dict[str, tuple[str, ...]]:
    """The things in the last answer that a follow-up is about, unless it has named its own.

    `implied` means a whole list even with no pronoun: "when does more come?".
    """
    last, main = focus.request, next(iter(clause.reader.scanner.families))
    if last is None:
        return {}
    # An answer is about what it listed, or about the fields that were asked for.
    about = [*last.group_by, *last.fields] or list(focus.keys)[:1]
    if last.condition and last.tool == QUERY and not last.group_by:
        about = [name for name in focus.keys if len(last.include.get(name, ())) != 1][:1]
    meant: dict[str, tuple[str, ...]] = {}
    for name, found in focus.keys.items():
        keys = tuple(found)
        if name not in shape.filters or name in named or not keys:
            continue
        if len(keys) == 1:
            if name in (*about, *shape.needs, main, *wanted) or clause.has("pronoun.place"):
                meant[name] = keys
        elif name not in about:
            continue
        elif last.order and clause.has("pronoun") and not clause.has("pronoun.many"):
            meant[name] = keys[:1]
        elif (clause.has("pronoun.many", "pronoun.that") or (implied and name == main)) and len(
            keys
        ) < MAX_TABLE_ROWS:
            meant[name] = keys
        elif clause.has("pronoun.many", "pronoun.that") or (
            clause.has("pronoun.one") and name == main
        ):
            raise Unclear(name, keys)
    return meant


def _as_asked_before(span: Span, clause: Clause, conversation: Conversation) -> Span:
    """ "That lamp" is the one lamp that has come up in this thread."""
    focus, dimension = conversation.focus, span.dimension or ""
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
    elif not (clause.leaning("follow") > 0 or clause.has("pronoun")):
        return span
    keys = tuple(key for key in span.keys if key in asked)
    return span.but(keys=keys) if len(keys) == 1 else span


def _asked(conversation: Conversation) -> list[Request]:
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
        clause.reader.scanner.lexicon.tokenise,
    )

    def without_size(key: str) -> tuple[str, ...]:
        tokens = tokenise(things[key].name) if key in things else []
        return tuple(t.stem for t in tokens if t.value is None and not tokenise.is_size(t))

    families = set(map(without_size, known))
    keys = tuple(key for key in span.keys if without_size(key) in families)
    if not known and span.end - span.start > 3:
        keys = span.keys  # "10W-40 1L" says as much as a name.
    return span.but(keys=keys or span.keys, match="part" if keys else "near", unit=VARIANT)
