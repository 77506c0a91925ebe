"""Reads the short answer to a question: an option, a name, "the 1 litre", "the second", "both"."""

from collections.abc import Sequence
from itertools import chain

from assistant.engine.core.plan import Question
from assistant.engine.mentions.entities.names import words_of
from assistant.engine.mentions.entities.partial_names import MOST_KEYS
from assistant.engine.mentions.reader import Reader
from assistant.engine.mentions.vocabulary import QUESTION_WORDS
from assistant.engine.planning.clause import Clause
from assistant.engine.planning.items import Item

_MOST_WORDS = 6


def is_short_answer(message: Clause, question: Question, reader: Reader) -> bool:
    """Anything else is a new question, and drops ours."""
    if _option_index(message, question, reader) is not None:
        return True
    if question.slot == "quantity":
        return len(message.items) <= _MOST_WORDS and not message.of_kind("thing")
    # "The bigger one" has a word for ranking, but it ranks only the options.
    ranks = message.has("rank") and not reader.variants(message.tokens).by_size(question.keys)
    asks_more = ranks or message.has("term", "cue.whole", *QUESTION_WORDS)
    asks_more = asks_more or (message.has("cue.any") and message.has("noun"))
    if asks_more or (message.of_kind("period") and not question.draft):
        return False
    return sum(not item.span and item.word.isalnum() for item in message.items) <= _MOST_WORDS


def place_chosen(question: Question, answer: Clause, reader: Reader) -> int | None:
    """Which option is meant by its own words, by "the second", or by a yes to the only one."""
    if (index := _option_index(answer, question, reader)) is not None:
        return index
    if len(question.options) == 1 and reader.agrees(answer.text):
        return 0
    if named := _readings_named(question, answer):
        return None if named[1:] else named[0]
    short = len(answer.items) <= _MOST_WORDS and not (answer.words or answer.of_kind("thing"))
    picked = _by_place(question.options, answer) if short else ()
    return question.options.index(picked[0]) if picked else None


def _readings_named(question: Question, answer: Clause) -> list[int]:
    """Those that hold the names in an answer with no verb, such as "it was PO-12"."""
    nouns = [answer.tokens[k.start : k.end] for k in answer.keywords if k.group == "noun"]
    loose = any(all(token not in noun for noun in nouns) for token in Item(answer, 0).loose)
    edits = any(k.group == "edit" and k.name not in ("idle", "to") for k in answer.keywords)
    if loose or edits or not answer.spans or not question.readings[1:]:
        return []
    held = ({*chain(*each.include.values())} for each in question.readings)
    return [
        at
        for at, keys in enumerate(held)
        if all(span.match != "near" and keys.intersection(span.keys) for span in answer.spans)
    ]


def chosen(question: Question, answer: Clause, reader: Reader) -> tuple[str, ...]:
    """The keys that the answer picks, if any."""
    offered = question.keys
    span = next((span for span in question.spans if span["start"] == question.about), {})
    matches = tuple(span.get("keys", offered))
    if (index := _option_index(answer, question, reader)) is not None:
        return offered[index : index + 1] or matches
    if len(offered) == 1 and reader.agrees(answer.text):
        return offered
    picked = _by_name(matches, answer, question) or _by_words(matches, answer, question, reader)
    if not (picked or any(span.keys for span in answer.spans)):
        picked = list(reader.variants(answer.tokens).by_size(matches))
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


def _option_index(answer: Clause, question: Question, reader: Reader) -> int | None:
    typed = [token.text for token in answer.tokens]
    options = ([token.text for token in reader.tokens(each)] for each in question.options)
    return next((index for index, option in enumerate(options) if option == typed), None)


def _by_name(matches: Sequence[str], answer: Clause, question: Question) -> list[str]:
    for span in answer.of_kind("thing"):
        if span.match == "near" or answer.follows("exclude.before", span.start):
            continue
        if among := [key for key in span.keys if key in matches]:
            return among if len(among) < len(matches) or len(among) == 1 else []
        if span.match != "size" and not question.draft and question.slot in ("", span.dimension):
            return list(span.keys)
    return []


def _by_words(
    matches: Sequence[str], answer: Clause, question: Question, reader: Reader
) -> list[str]:
    """The options whose names hold most of the answer's words, beyond those that all share."""
    things = reader.catalogue.entities.get(question.slot or "", {})
    said = {token.stem for token in words_of(answer.tokens) if token.raw.lower() != "one"}
    stems = {
        key: {t.stem for name in (thing.name, *thing.aliases) for t in reader.tokens(name)}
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
