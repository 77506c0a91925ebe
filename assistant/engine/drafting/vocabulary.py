"""The words that users may have for each part of a draft."""

from collections.abc import Iterator

from assistant.engine.core.wording import CJK
from assistant.engine.drafting.declaring import Part, verb_of
from assistant.engine.drafting.words import (
    clues,
    has,
    joined,
    only,
    participle,
    singular,
    synonyms,
    without,
)


def word_lists(parts: list[Part]) -> dict[str, dict[str, list[str]]]:
    """By group and name. A word that is one part's own is never a mere guess for another."""
    tables = {singular(each.label) for each in parts if each.kind == "table"}
    own = {
        part: [e for e in _own(part) if part.kind == "table" or singular(e) not in tables]
        for part in parts
    }
    taken = {singular(word) for words in own.values() for word in words}
    guessed = {
        part: [e for e in _guessed(part, parts) if singular(e) not in taken] for part in parts
    }
    nouns = {singular(e) for part in parts if part.kind == "table" for e in guessed[part]}
    lists: dict[str, dict[str, list[str]]] = {"noun": {}, "term": {}, "role": {}, "rank": {}}
    for part in (each for each in parts if each.kind != "count"):
        more = [e for e in guessed[part] if part.kind == "table" or singular(e) not in nouns]
        words = [each for each in (*own[part], *more) if each and not only(each, "vague")]
        group = "noun" if part.kind in ("table", "role", "group") else "term"
        lists[group][part.name] = list(dict.fromkeys(words or [part.label]))
        for end in ("from", "to"):
            if part.kind == "role" and has(part.label, end):
                lists["role"][part.name] = clues(f"before_{end}")
        for end in ("most", "least"):
            ranking = [each for each in words if only(each, end)]
            lists["rank"][end] = list(dict.fromkeys([*lists["rank"].get(end, []), *ranking]))
    return lists


def _own(part: Part) -> list[str]:
    if not part.column or part.kind in ("condition", "role"):
        return [part.label] * (part.kind != "count")
    return [part.label, part.column.phrase, part.table.own(part.column)]


def _guessed(part: Part, parts: list[Part]) -> Iterator[str]:
    table, column = part.table, part.column
    if part.kind == "table":
        yield from (
            each
            for word in _pieces(part.label)
            for each in (word, *synonyms(word, word == part.label))
        )
        links = (e for p in parts if p.kind == "table" for e in p.table.having("link"))
        yield from (
            without(e.phrase, "id") for e in links if e.to and e.to[0] is table and not e.role
        )
        return
    if part.kind == "role":
        assert column and column.to
        role = part.label.replace(column.to[0].phrase, "").strip()
        yield from (role, *synonyms(role), joined(role, column.to[0].phrase))
        return
    if part.kind == "condition":
        yield from (part.label, *synonyms(part.label), joined(table.phrase, part.label))
        if column and column.use == "flag":
            yield from (each for each in _pieces(part.label) if len(each) > 3)
        return
    phrase = table.own(column) if column else part.label
    if column and column.use == "date":
        verb = verb_of(table, column)
        for word in filter(None, (verb, without(phrase, "time"), *synonyms(verb))):
            yield from (
                joined(word, each) for each in (("date",) if word.isascii() else ("日期", "时间"))
            )
        yield from (verb, *synonyms(verb), *synonyms(phrase))
        return
    core = without(without(phrase, "total"), "unit") or without(phrase, "total") or phrase
    pieces = [phrase, core, *_pieces(core)]
    if part.kind != "group" and not (column and column.use in ("text", "code")):
        pieces += [each for each in phrase.split() if has(each, "unit")]
    pieces = [each for each in pieces if not only(each, "id") or each == phrase]
    words = [each for word in pieces for each in (word, *synonyms(word))]
    yield from words
    head = _pieces(core)[-1]
    yield from (
        joined(core.removesuffix(head).strip(), each)
        for each in synonyms(head, hints=False)
        if each.isascii() == core.isascii()
    )
    money = [e for e in table.having("sum") if has(e.phrase, "money")]
    if part.kind == "measure" and money[:1] in ([column], []) and has(phrase, "money"):
        # The table's first amount is what "how much did we invoice" asks for.
        verb = table.phrase.split()[-1]
        if verb.isascii():
            yield from (
                f"{verb} total",
                f"{verb} value",
                f"{verb} amount",
                f"did we {verb}",
                participle(verb),
            )
        else:
            yield from (joined(table.phrase, each) for each in ("金额", "总额", "额"))
        if not has(f"{table.phrase} {phrase}", "outgoing"):
            yield from synonyms("revenue")
        else:
            yield from synonyms("cost")


def _pieces(phrase: str) -> list[str]:
    """Its words, with the one that says most last."""
    if CJK.search(phrase):
        import rjieba  # Its dictionary takes a moment to load.

        words = [each for each in rjieba.cut(phrase) if len(each) > 1]
        words = [phrase[:2], phrase[2:]] if len(phrase) == 4 and len(words) < 2 else words
    else:
        words = [each for each in phrase.split() if len(each) > 2 and not only(each, "little")]
    return [phrase, *words]
