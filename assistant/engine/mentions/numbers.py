"""Finds thresholds, plain numbers and ordinals."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from assistant.engine.mentions.lexicon import Keyword
from assistant.engine.mentions.masking import Word
from assistant.engine.mentions.spans import THREAD, Span, positions
from assistant.engine.mentions.tokens import Token
from assistant.engine.queries.declarations import TIME_GRAINS

_CURRENCY = frozenset("$£€¥")
# "Over 2025" is a time, though "over 2000" is an amount.
_YEAR = re.compile(r"20[1-4][1-9]|20[2-4]0")
_RANGE = frozenset(["and", "to", "-", "~", "到", "至"])


def find_thresholds(
    tokens: Sequence[Token], keywords: Sequence[Keyword], taken: Collection[int]
) -> list[Span]:
    """ "under 20", "100件以上", "between 10 and 20"."""
    spans: list[Span] = []
    for at, token in enumerate(tokens):
        if token.value is None or at in taken or (spans and at < spans[-1].end):
            continue
        start = at - (at > 0 and tokens[at - 1].text in _CURRENCY)
        end, unit = _with_unit(at + 1, keywords)
        before, after = (
            _ending(keywords, "before_number", start),
            _starting(keywords, "after_number", end),
        )
        if (
            before
            and tokens[before.start].text == "over"
            and _YEAR.fullmatch(token.raw)
            and not unit
        ):
            continue
        raised = any(k.tag == "level.raising" and k.end <= start for k in keywords)
        if before and raised and tokens[before.start].text == "up":
            continue
        if start < at or _ending(keywords, "before_money", start):
            unit = unit or "money"
        counted = _starting(keywords, "noun", after.end if after else at + 1)
        # "At least one store" and "至少一家" are not limits on a measure.
        if token.value == 1 and (unit == "place" or (counted and not unit)):
            continue
        parts: dict[str, Any] = {"kind": "threshold", "value": token.value, "unit": unit}
        second = end + 1 + (end + 1 < len(tokens) and tokens[end + 1].text in _CURRENCY)
        upper = (
            tokens[second].value if second < len(tokens) and tokens[end].text in _RANGE else None
        )
        if upper is not None:
            last, after_both = _with_unit(second + 1, keywords)
            closed = "".join(each.text for each in tokens[last : last + 2]) == "之间"
            if closed or (before and before.name == "between"):
                parts |= {"op": ">=", "upper": upper, "unit": after_both or unit}
                spans.append(
                    Span(start=before.start if before else start, end=last + 2 * closed, **parts)
                )
                continue
        if before and before.name != "between":
            parts |= {"op": before.name}
            spans.append(Span(start=before.start, end=after.end if after else end, **parts))
        elif after:
            parts |= {"op": after.name}
            spans.append(Span(start=start, end=after.end, **parts))
        elif (term := _starting(keywords, "term", end)) and (
            after := _starting(keywords, "after_number", term.end)
        ):
            # In 18岁以下 and "5 stars or more" the term stays outside, to say what is limited.
            parts |= {"op": after.name}
            spans.append(Span(start=start, end=end, **parts))
    worded = (keyword for keyword in keywords if keyword.group == "under")
    return spans + [
        Span(kind="threshold", start=c.start, end=c.end, op="<", value=int(c.name)) for c in worded
    ]


def find_numbers(
    tokens: Sequence[Token], keywords: Sequence[Keyword], taken: Collection[int]
) -> list[Span]:
    spans = []
    for at, token in enumerate(tokens):
        if token.value is None or at in taken:
            continue
        _, unit = _with_unit(at + 1, keywords)
        # "One" and "一" are mostly pronouns and articles. They count only in front of a unit.
        in_phrase = any(
            keyword.start <= at < keyword.end
            and keyword.end - keyword.start > 1
            and keyword.group in ("pronoun", "cue")
            for keyword in keywords
        )
        # "The two" points back, but "the two stores with the most" counts.
        counted = (k.start == at + 1 and k.group in ("noun", "rank") for k in keywords)
        in_phrase = in_phrase and not (tokens[at - 1].text == "the" and any(counted))
        in_phrase = in_phrase and not any(
            k.group == "rank" and 0 <= at - k.end < 2 for k in keywords
        )
        article = token.value == 1 and not token.raw.isdigit()
        if in_phrase or unit == "idle" or (article and not (unit or at + 1 in taken)):
            continue
        if unit in (None, "piece") and _counts_a_noun(at, tokens, keywords, taken):
            unit = "place"
        minus = (
            at > 0 and tokens[at - 1].text in ("-", "负", "minus", "negative") and not token.spaced
        )
        minus = minus and (at == 1 or tokens[at - 1].spaced or tokens[at - 2].is_chinese)
        value = -token.value if minus else token.value
        spans.append(
            Span(
                kind="number",
                start=at,
                end=at + 1,
                value=value,
                unit=unit,
                match="part" if article else "full",
            )
        )
    return spans


def with_equalities(
    spans: Sequence[Span],
    words: Sequence[Word],
    keywords: Sequence[Keyword],
    years: Collection[str],
) -> list[Span]:
    """Makes thresholds of "5 stars", "a rating of 5", and "built in 2010" for a field of years."""
    ranks = any(keyword.group in ("rank", "sort") for keyword in keywords)
    links = {k.start: k.end for k in keywords if k.tag == "settles.equals"}
    figures = [word for word in words if word.tag == "<figure>"]
    found = []
    for span in spans:
        beside = any(
            span.end == w.start or span.start in (w.end, links.get(w.end)) for w in figures
        )
        limit: dict[str, Any] = {}
        if span.kind == "number" and beside and not ranks:
            limit = {"op": "=", "unit": None}
        elif span.past and span.unit == "year" and any(w.meanings[0] in years for w in figures):
            first, last = span.past.start.year, span.past.end.year
            limit = {"op": ">=", "value": first, "upper": last, "unit": None, "past": None}
        found.append(span.but(kind="threshold", **limit) if limit else span)
    return found


def _counts_a_noun(
    at: int, tokens: Sequence[Token], keywords: Sequence[Keyword], taken: Collection[int]
) -> bool:
    """True of "our two northern shops" and of 两个店."""
    end, _ = _with_unit(at + 1, keywords)
    after = next(place for place in range(end, len(tokens) + 2) if place not in taken)
    owned = at > 0 and tokens[at - 1].text in ("the", "our", "all", "those", "these")
    counted = tokens[at].is_chinese and after == end == at + 2
    return (owned or counted) and _starting(keywords, "noun", after) is not None


def find_ordinals(tokens: Sequence[Token], keywords: Sequence[Keyword]) -> list[Span]:
    """Words that point into an earlier answer, or back into the thread: "the second one"."""
    back = any(keyword.tag in ("cue.earlier", "cue.earliest") for keyword in keywords)
    placings = (
        c
        for c in keywords
        if c.group == "placing"
        and not any(_starting(keywords, group, c.end) for group in ("noun", "rank"))
    )
    spans = [Span(kind="ordinal", start=c.start, end=c.end, value=int(c.name)) for c in placings]
    placed = positions(spans)
    for keyword in (
        keyword
        for keyword in keywords
        if keyword.group == "ordinal" and keyword.start not in placed
    ):
        place = int(keyword.name)
        end, unit = _with_unit(keyword.end, keywords)
        noun = _starting(keywords, "noun", end)
        one = end < len(tokens) and tokens[end].raw.lower() == "one"
        ranking = _starting(keywords, "rank", keyword.end) or _ending(
            keywords, "term", keyword.start
        )
        if ranking and place == 1 and not (noun or one):
            continue  # 销量第一 says only "the most".
        if place > 1 or noun or one or unit or _stands_alone(keyword, tokens):
            span = Span(
                kind="ordinal",
                start=keyword.start,
                end=noun.end if noun else end + one,
                value=place,
            )
            in_thread = back and (place == 1 or bool(noun))
            spans.append(span.but(dimension=noun and noun.name, unit=THREAD if in_thread else None))
    return spans or _in_thread(keywords)


def _stands_alone(ordinal: Keyword, tokens: Sequence[Token]) -> bool:
    """True of "and the second?" and 第二呢, but not of "how long will it last?"."""
    if tokens[ordinal.start].is_chinese:
        return ordinal.name != "-1"
    article = ordinal.start > 0 and tokens[ordinal.start - 1].text == "the"
    return (article or len(tokens) < 3) and all(token.is_mark for token in tokens[ordinal.end :])


def _in_thread(keywords: Sequence[Keyword]) -> list[Span]:
    """The noun in "the product we started with" and in "之前问的那家店"."""
    for tag, place in (("cue.earliest", 1), ("cue.earlier", -1)):
        for keyword in (keyword for keyword in keywords if keyword.tag == tag):
            near = [
                c
                for c in keywords
                if 0 <= c.start - keyword.end <= 4 or 0 <= keyword.start - c.end <= 2
            ]
            nouns = [c for c in near if c.group == "noun" and c.name not in TIME_GRAINS]
            for noun in nouns or [c for c in near if c.tag == "pronoun.one" and place == 1]:
                span = Span(
                    kind="ordinal", start=noun.start, end=noun.end, value=place, unit=THREAD
                )
                return [span.but(dimension=noun.name if nouns else None)]
    return []


def _with_unit(at: int, keywords: Sequence[Keyword]) -> tuple[int, str | None]:
    unit = _starting(keywords, "unit", at)
    return (unit.end, unit.name) if unit else (at, None)


def _starting(keywords: Sequence[Keyword], group: str, at: int) -> Keyword | None:
    return next(
        (keyword for keyword in keywords if keyword.start == at and keyword.group == group), None
    )


def _ending(keywords: Sequence[Keyword], group: str, at: int) -> Keyword | None:
    return next(
        (keyword for keyword in keywords if keyword.end == at and keyword.group == group), None
    )
