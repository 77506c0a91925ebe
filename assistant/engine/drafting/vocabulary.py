"""The words that users may have for each part of a draft."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from assistant.engine.core.wording import CJK
from assistant.engine.drafting.declaring import Part
from assistant.engine.drafting.guesses import Column, Table
from assistant.engine.drafting.words import (
    clues,
    has,
    joined,
    only,
    sexes,
    singular,
    synonyms,
    verbs,
    without,
)

_GROUPS = {"table": "noun", "role": "noun", "group": "noun"}


def word_lists(parts: list[Part]) -> dict[str, dict[str, list[str]]]:
    """By group and name."""
    parts = [each for each in parts if each.kind not in ("count", "mean")]
    tables = [each for each in parts if each.kind == "table"]
    words = _shared_out(parts, tables)
    lists = {
        name: defaultdict[str, list[str]](list) for name in ("noun", "term", "role", "rank", "link")
    }
    for part in parts:
        lists[_GROUPS.get(part.kind, "term")][part.name] = words[part] or [part.label]
        for end in ("from", "to", "boss") if part.kind == "role" else ():
            lists["role"][part.name] += clues(f"before_{end}") * has(part.label, end)
        for end in ("most", "least"):
            lists["rank"][end] += [each for each in words[part] if only(each, end)]
        if (
            part.kind == "measure"
            and _is_main_amount(part)
            and has(part.table.phrase, "money_noun")
        ):
            # "Payments by month" asks for their amount, though "how many payments" counts them.
            lists["term"][part.name] += next(words[e] for e in tables if e.table is part.table)
        if part.kind == "group" and part.column:
            lists |= _named_values(part.name, part.column)
        if part.column and part.column is part.table.date:
            lists["link"]["verb"] += [
                e for e in _deeds(part.table, part.column) if e in words[part]
            ]
    # "The most popular course" is the one that most rows point to.
    lists["term"]["+".join(each.name for each in tables)] = clues("popular")
    if people := [each.name for each in tables if _is_of_people(each.table)]:
        lists["noun" if not people[1:] else "term"]["+".join(people)] += clues("who")
    return {
        group: {name: list(dict.fromkeys(each)) for name, each in named.items() if each}
        for group, named in lists.items()
    }


def _shared_out(parts: list[Part], tables: list[Part]) -> dict[Part, list[str]]:
    """Each part's words. A table's own word beats a column's, and either beats a guess."""
    called = defaultdict(list)
    for link in (each for part in tables for each in part.table.having("link") if not each.role):
        called[link.to and link.to[0]].append(without(link.phrase, "id"))
    rounds = (
        {each: [each.label] for each in tables},
        {each: _own(each) for each in parts},
        {each: [*synonyms(each.label), *called[each.table]] for each in tables},
        {each: list(_guessed(each)) for each in parts},
    )
    words, taken = {each: list[str]() for each in parts}, dict[str, Part]()
    for found in rounds:
        for part, more in found.items():
            words[part] += [each for each in more if _is_free(each, part, taken)]
        taken = {singular(word): part for part in found for word in words[part]} | taken
    return words


def _is_free(word: str, part: Part, taken: Mapping[str, Part]) -> bool:
    """A price may share "cost" with another table's column, as a question says whose it means."""
    owner, level = taken.get(singular(word)), part.column and part.column.use == "level"
    apart = owner and owner.table is not part.table and owner.kind in ("measure", "field")
    shared = level and apart and word not in part.label
    return bool(word and not only(word, "vague") and (owner is None or shared))


def _is_of_people(table: Table) -> bool:
    labels = table.having("label")
    return bool(labels) and (has(table.phrase, "people") or has(labels[0].phrase, "person"))


def _named_values(name: str, column: Column) -> dict[str, defaultdict[str, list[str]]]:
    """A value such as F is called "female" and "women"."""
    found = {each: sexes(each) for each in sorted(set(column.values))}
    known = has(column.phrase, "sex") and found and all(found.values())
    return {f"name.{name}": defaultdict(list, found)} if known else {}


def _own(part: Part) -> list[str]:
    if not part.column or part.kind in ("condition", "role"):
        return [part.label]
    return [part.label, part.column.phrase, part.table.own(part.column)]


def _guessed(part: Part) -> Iterator[str]:
    table, column = part.table, part.column
    if part.kind == "table":
        yield from (e for word in _pieces(part.label) for e in (word, *synonyms(word, hints=False)))
        yield from verbs(part.label)[:1]
    elif part.kind == "condition" and not column:
        return
    elif column and column.to:
        role = part.label.replace(column.to[0].phrase, "").strip()
        yield from (role, *synonyms(role), joined(role, column.to[0].phrase))
        yield from verbs(without(role, "preposition"))
    elif column and column.use == "flag":
        yield from (*synonyms(part.label), *_pieces(part.label))
    elif column and column.use == "date":
        deeds = _deeds(table, column)
        yield from deeds
        if part.kind == "condition":
            yield from (each[:-2] + "ing" for each in deeds[:1] if each.endswith("ed"))
        if part.kind == "field" and (column is table.date or has(column.phrase, "joining")):
            yield from clues("latest")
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
    pieces.append(without(core, "counted"))
    pieces += [each for each in phrase.split() if only(each, "unit")]
    hints = not has(phrase, "extra")
    yield from (each for word in pieces for each in (word, *synonyms(word, hints)))
    yield from clues("dear") if has(phrase, "money") and column and column.use == "level" else ()
    front, _, head = core.rpartition(" ")
    yield from (f"{front} {e}" for e in synonyms(head, hints=False) if front and e.isascii())
    if not table.is_named and has(phrase, "quantity"):
        yield from clues("sold")
    if part.kind == "measure" and _is_main_amount(part):
        # It is what "how much did we invoice" asks for.
        noun = table.phrase.split()[-1]
        ends = ("total", "value", "amount") if noun.isascii() else ("金额", "总额", "额")
        yield from (joined(noun, each) for each in ends)
        yield from [*verbs(noun), f"did we {noun}"] if noun.isascii() and verbs(noun) else []
        yield from synonyms("cost" if has(f"{table.phrase} {phrase}", "outgoing") else "revenue")


def _is_main_amount(part: Part) -> bool:
    """Of an event's sums of money, one that is no extra, as a tip is. There may be two."""
    money = [each for each in part.table.having("sum") if has(each.phrase, "money")]
    money = [each for each in money if not has(part.table.own(each), "extra")]
    sizes = {each: has(each.phrase, "total") + has(each.phrase, "amount") for each in money}
    main: list[Column | None] = [each for each in money if sizes[each] == max(sizes.values())]
    return part.column in (main or [None]) and not part.table.is_named


def _pieces(phrase: str) -> list[str]:
    if not CJK.search(phrase):
        return [each for each in phrase.split() if len(each) > 2 and not only(each, "little")]
    import rjieba  # Its dictionary takes a moment to load.

    words = [each for each in rjieba.cut(phrase) if len(each) > 1]
    return [phrase[:2], phrase[2:]] if len(phrase) == 4 and len(words) < 2 else words
