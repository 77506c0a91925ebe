"""Reads the short answer to a question: an option, a name, "the 1 litre", "the second", "both"."""

from collections.abc import Sequence

from assistant.engine.core.plan import Question
from assistant.engine.domain.naming import Naming
from assistant.engine.mentions.entities.names import words_of
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.examples import SAME
from assistant.engine.planning.questions import ASK


def is_short_answer(message: Clause, question: Question) -> bool:
    """Anything else is a new question, and drops ours."""
    if _option_index(message, question) is not None:
        return True
    if question.slot in (ASK, "quantity"):
        return len(message.items) <= 6 and not message.of_kind("thing")
    ask, score = message.asks[0]
    asks_more = message.has("term", "cue.whole") or (message.has("cue.any") and message.has("noun"))
    if asks_more or (message.of_kind("period") and not question.draft):
        return False
    unlinked = [item for item in message.items if not item.span and item.word.isalnum()]
    return ask == SAME or len(unlinked) <= 2 or (score < 0.3 and len(unlinked) <= 8)


def chosen(question: Question, answer: Clause, naming: Naming) -> tuple[str, ...]:
    """The keys that the answer picks, if any."""
    offered = question.keys
    span = next((span for span in question.spans if span["start"] == question.about), {})
    matches = tuple(span.get("keys", offered))
    if (index := _option_index(answer, question)) is not None:
        return offered[index : index + 1] or matches
    if len(offered) == 1 and answer.reader.agrees(answer.text):
        return offered
    if question.slot == ASK:
        picked = [ask for ask, _ in answer.asks[:1] if ask in offered and not answer.spans]
    else:
        picked = _by_name(matches, answer, question) or _by_words(matches, answer, question, naming)
        if not (picked or any(span.keys for span in answer.spans)):
            picked = list(answer.reader.variants(answer.tokens).by_size(matches))
    if picked:
        return tuple(picked)
    if (
        span
        and answer.has("cue.all")
        and not answer.of_kind("thing")
        and 1 < len(matches) < MOST_KEYS
    ):
        return matches
    return _by_place(offered, answer)


def _option_index(answer: Clause, question: Question) -> int | None:
    typed = [token.text for token in answer.tokens]
    options = ([token.text for token in answer.reader.tokens(each)] for each in question.options)
    return next((index for index, option in enumerate(options) if option == typed), None)


def _by_name(matches: Sequence[str], answer: Clause, question: Question) -> list[str]:
    for span in answer.of_kind("thing"):
        if span.match == "near" or answer.is_excluded(span):
            continue
        if among := [key for key in span.keys if key in matches]:
            return among if len(among) < len(matches) or len(among) == 1 else []
        if span.match != "size" and not question.draft and question.slot in ("", span.dimension):
            return list(span.keys)
    return []


def _by_words(
    matches: Sequence[str], answer: Clause, question: Question, naming: Naming
) -> list[str]:
    """The options whose names hold most of the answer's words, beyond those that all share."""
    things = naming.catalogue.entities.get(question.slot or "", {})
    said = {token.stem for token in words_of(answer.tokens) if token.raw.lower() != "one"}
    stems = {
        key: {t.stem for name in (thing.name, *thing.aliases) for t in answer.reader.tokens(name)}
        for key in matches
        if (thing := things.get(key))
    }
    if not stems or answer.has("exclude.before") or answer.of_kind("ordinal"):
        return []
    shared = set.intersection(*stems.values())
    hits = {key: len((found - shared) & said) for key, found in stems.items()}
    best = [key for key, count in hits.items() if count and count == max(hits.values())]
    return best if len(best) < len(matches) else []


def _by_place(offered: Sequence[str], answer: Clause) -> tuple[str, ...]:
    words = words_of(answer.tokens)
    places = [span.value for span in answer.of_kind("ordinal")] or [
        w.value for w in words if len(words) == 1
    ]
    place = int(places[0] or 0) if places else 0
    return (offered[place - (place > 0)],) if place and abs(place) <= len(offered) else ()
