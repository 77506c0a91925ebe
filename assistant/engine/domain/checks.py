"""Finds the mistakes in a domain's declarations when it is loaded, before any can give a figure.

The examples are checked when the planner is trained, which is whenever they change.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from inspect import signature
from pathlib import Path
from typing import get_args

from sqlalchemy import ColumnElement, Date, select, true

from assistant.engine.core import plan
from assistant.engine.core.errors import DeclarationError, unknown_name
from assistant.engine.core.reply import Language
from assistant.engine.core.wording import load_templates, read_toml
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import Tool
from assistant.engine.queries.declarations import (
    TIME_GRAINS,
    Condition,
    Derived,
    Dimension,
    Equals,
    Expression,
    Fact,
    Kind,
    Measure,
    Record,
    Scope,
)

DOMAIN_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_PLACEHOLDERS = ("thing", "period", "threshold", "limit", "quantity", "number", *TIME_GRAINS)
_OWN_TOOLS = (plan.QUERY, plan.LOOKUP, plan.DOCUMENTS, plan.SAY, plan.CONFIRM)
_OWN_ASKS = (*_OWN_TOOLS, plan.REMEMBER, plan.RECALL, plan.FORGET, "same")
RESERVED_NAMES = (*_PLACEHOLDERS, *_OWN_ASKS, "nth", "row", "none", "count", "total", "from", "to")
_TAKES = ("quantity", "adds", "lines", "limit", "group_by", "order", "text")
_VALUE = re.compile(r"\{(\w+)\}|\[(\w+):[^|\]]*\|")


@dataclass(frozen=True)
class _Mistake:
    text: str
    # The word to look for in the domain's files, to say where the mistake is.
    word: str = ""


Mistakes = Iterator[_Mistake]


def check_domain(domain: Domain, source: Path) -> None:
    """Raise DeclarationError with every mistake. `source` is the folder of the domain's code."""
    lines = [f"{_place(source, each.word)}: {each.text}" for each in _in_the_whole(domain)]
    if not lines:
        lines = [
            f"{_place(source, mistake.word, part.name)}: "
            f"{type(part).__name__.lower()} {part.name!r}: {mistake.text}"
            for part, mistakes in _in_parts(domain)
            for mistake in mistakes
        ]
        lines += [*_in_replies(domain), *_in_words(domain)]
    if lines:
        raise DeclarationError("\n".join(dict.fromkeys(lines)))


def _in_the_whole(domain: Domain) -> Mistakes:
    lists = ("dimensions", "measures", "conditions", "records", "tools", "reports")
    if loose := [name for name in lists if not isinstance(getattr(domain, name), tuple | list)]:
        yield _Mistake(f"{loose[0]} must be a tuple. A tuple of one needs a comma: (one,).")
        return
    if not DOMAIN_NAME.fullmatch(domain.name):
        yield _Mistake("A domain's name is up to 40 small letters, digits and _.", domain.name)
    if not isinstance(domain.data, Path) or not domain.data.is_dir():
        yield _Mistake(f"data must be the Path of a folder: {domain.data}")
    if not domain.measures or all(each.exact for each in domain.dimensions):
        yield _Mistake("A domain needs a measure, and a dimension that is not exact.")
    writes = domain.imports or domain.demo_data or any(tool.writes for tool in domain.tools)
    if domain.schema is None and writes:
        yield _Mistake("schema=None only reads, so it has no imports, demo_data or writing tools.")
    asks = (*domain.measures, *domain.conditions, *domain.records, *domain.tools)
    for parts, taken in ((asks, _OWN_ASKS), (domain.dimensions, _PLACEHOLDERS)):
        for name, count in Counter(part.name for part in parts).items():
            if count > 1 or name in taken:
                yield _Mistake(f"The name {name!r} is already in use. Choose another.", name)
            elif not re.fullmatch("[a-z][a-z_0-9]*", name):
                yield _Mistake(f"The name {name!r} must be small letters, digits and _.", name)


def _in_parts(
    domain: Domain,
) -> Iterator[tuple[Dimension | Fact | Measure | Derived | Condition | Record | Tool, Mistakes]]:
    scope = Scope(plan.Request(tool=plan.QUERY), date.today(), domain.dimension, domain.day_limits)
    measures = [each for each in domain.measures if isinstance(each, Measure)]
    on_facts: list[Measure | Condition | Record] = [*measures, *domain.conditions, *domain.records]
    yield from ((each, _dimension(each, domain)) for each in domain.dimensions)
    for fact in dict.fromkeys(each.fact for each in on_facts):
        mistakes = list(_fact(fact, domain))
        yield fact, iter(mistakes)
        if mistakes:
            return  # What stands on a faulty fact cannot be judged.
    yield from ((each, _measure(each, scope, domain)) for each in measures)
    yield from ((d, _derived(d, domain)) for d in domain.measures if isinstance(d, Derived))
    yield from ((each, _any_measure(each, domain)) for each in domain.measures)
    yield from ((each, _condition(each, scope, domain)) for each in domain.conditions)
    yield from ((each, _record(each, domain)) for each in domain.records)
    yield from ((each, _tool(each, domain)) for each in domain.tools)


def _dimension(dimension: Dimension, domain: Domain) -> Mistakes:
    given = [e for e in (dimension.label, dimension.aliases, *dimension.codes) if e is not None]
    if not (hasattr(dimension.key, "table") and all(isinstance(e, ColumnElement) for e in given)):
        yield _Mistake("key, label, aliases and codes must be columns, such as items.c.code.")
        return
    if select(dimension.key, *given).columns_clause_froms[1:]:
        yield _Mistake("its key, label, aliases and codes must be in one table.")
    owners = [each.name for each in domain.dimensions if not each.via]
    yield from _among("dimension for via", filter(None, [dimension.via]), owners)
    owner = domain.dimension.get(dimension.via or "")
    if owner and dimension.held_in.table is not getattr(owner.key, "table", None):
        yield _Mistake(f"set link to the column of the {owner.name} table that holds its key.")


def _fact(fact: Fact, domain: Domain) -> Mistakes:
    yield from _among("dimension", fact.dimensions, domain.dimension)
    yield from _among("role", fact.roles, domain.roles)
    yield from _inside(fact, *fact.dimensions.values(), *fact.roles.values(), fact.date)
    # A timestamp would fall outside a period on its last day.
    if isinstance(fact.date, ColumnElement) and not isinstance(fact.date.type, Date):
        yield _Mistake("date must be of type Date. For a timestamp: day_of(column).")


def _measure(measure: Measure, scope: Scope, domain: Domain) -> Mistakes:
    yield from _among("kind", [measure.kind], get_args(Kind))
    yield from _among("aggregate", [measure.aggregate], ("sum", "mean", "daily"))
    if measure.fact.date is None and (measure.default_days or measure.aggregate == "daily"):
        yield _Mistake(f"it counts days, but the fact {measure.fact.name!r} has no date.")
    yield from _among("dimension of its fact", measure.joins, measure.fact.dimensions)
    rows = measure.fact.rows
    for name in set(measure.joins) & set(measure.fact.dimensions):
        rows = rows.join(domain.dimension[name].key.table, true())
    yield from _inside(replace(measure.fact, rows=rows), measure.value)
    if measure.where is not None:
        yield from _test(measure, scope)


def _derived(derived: Derived, domain: Domain) -> Mistakes:
    yield from _among("kind", [derived.kind], get_args(Kind))
    yield from _among("measure", derived.inputs, domain.measure)
    yield from _among("dimension", filter(None, [derived.among]), domain.dimension)
    names = list(domain.measure)
    later = names[names.index(derived.name) :]
    if any(name in later and isinstance(domain.measure[name], Derived) for name in derived.inputs):
        yield _Mistake("a derived input must be declared before it.")
    try:
        signature(derived.compute).bind(*derived.inputs)
    except TypeError:
        yield _Mistake("compute must take one argument for each input.")


def _any_measure(measure: Measure | Derived, domain: Domain) -> Mistakes:
    yield from _day_limit(measure.default_days, domain)
    yield from _among("measure for of", filter(None, [measure.of]), domain.measure)
    if measure.of and not measure.unit:
        yield _Mistake(f"give the unit in which it restates {measure.of!r}.")


def _condition(condition: Condition, scope: Scope, domain: Domain) -> Mistakes:
    yield from _among("dimension of its fact", condition.grain, condition.fact.dimensions)
    yield from _among("measure", condition.shows, domain.measure)
    if bool(condition.grain) != bool(condition.shows):
        yield _Mistake("give both grain and shows, or neither.")
    yield from _inside(condition.fact, condition.needs, condition.dated_by)
    if isinstance(condition.where, Equals):
        yield from _among("measure", [condition.where.measure], domain.measure)
    else:
        yield from _test(condition, scope)
    yield from _day_limit(condition.looks_back and condition.looks_back[1], domain)


def _day_limit(days: object, domain: Domain) -> Mistakes:
    yield from _among("day limit", [days] if isinstance(days, str) else [], domain.day_limits)


def _record(record: Record, domain: Domain) -> Mistakes:
    things = (field.dimension for field in record.fields)
    yield from _among("dimension", filter(None, things), domain.dimension)
    yield from _among("kind", [field.kind for field in record.fields], get_args(Kind))
    yield from _among("field", record.shows, [field.name for field in record.fields])
    yield from _inside(record.fact, *(field.value for field in record.fields))
    if len(record.fields) < 2:
        yield _Mistake("it needs a field that identifies a row, and at least one more.")


def _tool(tool: Tool, domain: Domain) -> Mistakes:
    yield from _among("dimension", tool.filters, domain.dimension)
    yield from _among("dimension", tool.roles.values(), domain.dimension)
    yield from _among("part for takes", tool.takes, _TAKES)
    yield from _among("part for needs", tool.needs, ["quantity", *tool.roles, *domain.dimension])
    yield from _among("period", filter(None, [tool.period]), ("past", "future"))


def _among(what: str, names: Iterable[str], valid: Collection[str]) -> Mistakes:
    if isinstance(names, str):
        yield _Mistake(f'a tuple of one needs a comma: ("{names}",).', names)
    else:
        yield from (_Mistake(unknown_name(what, n, valid), n) for n in names if n not in valid)


def _test(part: Measure | Condition, scope: Scope) -> Mistakes:
    if callable(part.where):
        yield from _inside(part.fact, part.where(scope))
    else:
        yield _Mistake("where must be a function: lambda scope: …")


def _inside(fact: Fact, *expressions: Expression | None) -> Mistakes:
    """A column of another table would be joined to every row, and multiply each figure."""
    given = [each for each in expressions if each is not None]
    if not all(isinstance(each, ColumnElement) for each in given):
        yield _Mistake("it needs SQL expressions, such as items.c.price or literal(1).")
        return
    statement = select(*given).select_from(fact.rows)
    strays = [each for each in statement.columns_clause_froms if each is not fact.rows]
    if strays and len(froms := statement.get_final_froms()) > 1:
        stray = next(each.description for each in froms if each is not fact.rows)
        yield _Mistake(f"it reads {stray}, which is not among the rows of the fact {fact.name!r}.")


def _in_replies(domain: Domain) -> Iterator[str]:
    for name, forms in domain.templates.items():
        texts = [text for text in forms.values() if isinstance(text, str)]
        mistakes = list(_among("language", forms, get_args(Language)))
        mistakes += _template(name, texts, domain)
        if len(texts) < len(forms):
            mistakes.append(_Mistake("it must be text.", name.rpartition(".")[2]))
        for each in mistakes:
            files = sorted(domain.data.glob("replies/*.toml"))
            word = rf"\b{re.escape(each.word)}\b"
            under = rf"\[{re.escape(name.partition('.')[0])}\b.*?{word}"
            place = _search(files, under) or _search(files, word) or domain.data / "replies"
            yield f"{place}: template {name!r}: {each.text}"


def _template(name: str, texts: list[str], domain: Domain) -> Mistakes:
    """A misspelt name would never be used, and a misspelt value would fail in a user's turn."""
    group, _, rest = name.partition(".")
    values = {
        "starter": list(domain.dimension),
        "next": [*domain.dimension, *domain.roles, "quantity", "lines", "here"],
        "figure": ["value", "label"],
        "count": ["n", "thing"],
        "empty": ["about", "fact"],
    }
    if group not in values or name in _shared_templates(domain.folders[0]):
        return
    used = [each for text in texts for each in _VALUE.findall(text)]
    yield from _among("value", (plain or plural for plain, plural in used), values[group])
    if group == "figure":
        fields = [field.name for record in domain.records for field in record.fields]
        yield from _among("measure or field", [rest], [*domain.measure, *fields])
    elif group == "next":
        asks = [*domain.measure, *domain.condition, *domain.record, *domain.tool, "suggested"]
        yield from _among("measure, condition, record or tool", rest.split(".")[:1], asks)


@cache
def _shared_templates(folder: Path) -> frozenset[str]:
    return frozenset(load_templates([folder]))


def _in_words(domain: Domain) -> Iterator[str]:
    for path in sorted(domain.data.glob("words/*.toml")):
        groups = read_toml(path)
        for group, lists in groups.items():
            if not isinstance(lists, dict) or not all(
                isinstance(each, str | dict) for each in lists.values()
            ):
                yield f'{path}: write each list under a [group], as one string: name = "a|b|c".'
            elif group in ("noun", "name", "narrows"):
                valid = [*domain.groups, "none"]
                yield from (
                    f"{path}: [{group}]: {m.text}" for m in _among("dimension", lists, valid)
                )


def _place(source: Path, *words: str) -> str:
    """Declarations do not know their own lines, so look for their quoted names in the code."""
    files = sorted(source.rglob("*.py"))
    word, part = (re.escape(each) for each in (words[0], words[-1]))
    patterns = (
        rf"""\w\(\s*["']{part}["'](?:(?!\b[A-Z][a-z]+\(\s*["']).)*?["']{word}["']""",
        rf"""\b(?:Dimension|Fact|Measure|Derived|Condition|Record|Tool)\(\s*["']{part}["']""",
        rf"""["']{part}["']""",
    )
    found = (_search(files, pattern) for pattern in patterns if part)
    return next(filter(None, found), str(source / "__init__.py"))


def _search(files: Iterable[Path], pattern: str) -> str | None:
    for path in files:
        text = path.read_text(encoding="utf-8", errors="replace")
        if found := re.search(pattern, text, re.DOTALL):
            return f"{path}, line {len(text[: found.end()].splitlines())}"
    return None
