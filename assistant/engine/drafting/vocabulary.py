"""The words that users may have for each part of a draft."""

from collections import defaultdict
from collections.abc import Iterator

from assistant.engine.core.wording import CJK
from assistant.engine.drafting.declaring import Part
from assistant.engine.drafting.guesses import Column, Table
from assistant.engine.drafting.words import (
    clues,
    has,
    joined,
    only,
    singular,
    synonyms,
    verbs,
    without,
)

_GROUPS = {"table": "noun", "role": "noun", "group": "noun"}


def word_lists(parts: list[Part]) -> dict[str, dict[str, list[str]]]:
    """By group and name. A table's own word beats a column's, and either beats a guess."""
    parts = [each for each in parts if each.kind != "count"]
    tables = [each for each in parts if each.kind == "table"]
    called = defaultdict(list)
    for link in (each for part in tables for each in part.table.having("link") if not each.role):
        called[link.to and link.to[0]].append(without(link.phrase, "id"))
    rounds = (
        {each: [each.label] for each in tables},
        {each: _own(each) for each in parts},
        {each: [*synonyms(each.label), *called[each.table]] for each in tables},
        {each: list(_guessed(each)) for each in parts},
    )
    words, taken = {each: list[str]() for each in parts}, set[str]()
    for found in rounds:
        for part, more in found.items():
            words[part] += [
                e for e in more if e and singular(e) not in taken and not only(e, "vague")
            ]
        taken.update(singular(word) for part in found for word in words[part])

    lists = {
        name: defaultdict[str, list[str]](list) for name in ("noun", "term", "role", "rank", "link")
    }
    for part in parts:
        lists[_GROUPS.get(part.kind, "term")][part.name] = words[part] or [part.label]
        for end in ("from", "to") if part.kind == "role" else ():
            lists["role"][part.name] += clues(f"before_{end}") * has(part.label, end)
        for end in ("most", "least"):
            lists["rank"][end] += [each for each in words[part] if only(each, end)]
        if part.column and part.column is part.table.date:
            lists["link"]["verb"] += [
                e for e in _deeds(part.table, part.column) if e in words[part]
            ]
    # "The most popular course" is the one that most rows point to.
    lists["term"]["+".join(each.name for each in tables)] = clues("popular")
    return {
        group: {name: list(dict.fromkeys(each)) for name, each in named.items() if each}
        for group, named in lists.items()
    }


def _own(part: Part) -> list[str]:
    if not part.column or part.kind in ("condition", "role"):
        return [part.label]
    return [part.label, part.column.phrase, part.table.own(part.column)]


def _guessed(part: Part) -> Iterator[str]:
    table, column = part.table, part.column
    if part.kind == "table":
        yield from (e for word in _pieces(part.label) for e in (word, *synonyms(word, hints=False)))
    elif column and column.to:
        role = part.label.replace(column.to[0].phrase, "").strip()
        yield from (role, *synonyms(role), joined(role, column.to[0].phrase))
    elif column and column.use == "flag":
        yield from (*synonyms(part.label), *_pieces(part.label))
    elif column and column.use == "date":
        deeds = _deeds(table, column)
        yield from deeds
        for deed in deeds[:2] if part.kind == "field" else ():
            yield from [f"{deed} date"] if deed.isascii() else [f"{deed}日期", f"{deed}时间"]
    else:
        yield from _of_a_value(part)


def _deeds(table: Table, column: Column) -> list[str]:
    """For hire_date: "hired", "hire" and "joined"."""
    found = verbs(without(table.own(column), "time"))
    return [*found, *(word for each in found[:1] for word in synonyms(each))]


def _of_a_value(part: Part) -> Iterator[str]:
    """For total_weight_kg: "weight", "kg" and their synonyms."""
    table, column = part.table, part.column
    phrase = table.own(column) if column else part.label
    core = without(without(phrase, "total"), "unit") or without(phrase, "total") or phrase
    pieces = [phrase, core, *(each for each in _pieces(core) if not only(each, "id"))]
    pieces += [each for each in phrase.split() if only(each, "unit")]
    yield from (each for word in pieces for each in (word, *synonyms(word)))
    front, _, head = core.rpartition(" ")
    yield from (f"{front} {e}" for e in synonyms(head, hints=False) if front and e.isascii())
    money = [each for each in table.having("sum") if has(each.phrase, "money")]
    main = max(money, key=lambda e: has(e.phrase, "total") or has(e.phrase, "amount"), default=None)
    if part.kind == "measure" and column is main and not table.is_named and has(phrase, "money"):
        # The table's main amount is what "how much did we invoice" asks for.
        noun = table.phrase.split()[-1]
        ends = ("total", "value", "amount") if noun.isascii() else ("金额", "总额", "额")
        yield from (joined(noun, each) for each in ends)
        yield from [*verbs(noun), f"did we {noun}"] if noun.isascii() and verbs(noun) else []
        yield from synonyms("cost" if has(f"{table.phrase} {phrase}", "outgoing") else "revenue")


def _pieces(phrase: str) -> list[str]:
    if not CJK.search(phrase):
        return [each for each in phrase.split() if len(each) > 2 and not only(each, "little")]
    import rjieba  # Its dictionary takes a moment to load.

    words = [each for each in rjieba.cut(phrase) if len(each) > 1]
    return [phrase[:2], phrase[2:]] if len(phrase) == 4 and len(words) < 2 else words
