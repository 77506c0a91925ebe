"""Writes a draft's files, and the summary of what was guessed."""

import re
from collections.abc import Iterable, Iterator

from sqlalchemy import URL
from sqlalchemy.sql.compiler import IdentifierPreparer

from assistant.engine.core.wording import CJK, plural
from assistant.engine.drafting.declaring import Declarations, Part, quoted
from assistant.engine.drafting.guesses import Table
from assistant.engine.drafting.vocabulary import word_lists
from assistant.engine.drafting.words import has, in_language

_WIDTH, _MOST_GOLDEN, _MOST_STARTERS = 100, 8, 3
_TYPES = "BigInteger Boolean Date DateTime Float Integer Numeric String"
_IMPORTS = {
    "sqlalchemy": f"{_TYPES} Column MetaData Table cast func literal select",
    "assistant.kit": "AnyText Condition Dimension Fact Field Measure Record day_of",
}
_ENTRY = '''"""Drafted from a database, and yours to edit. The assistant reads only DOMAIN."""

from pathlib import Path

from assistant.kit import Domain

from .facts import DIMENSIONS
from .measures import CONDITIONS, MEASURES
from .records import RECORDS

DOMAIN = Domain(
    name={name},
    # The tables belong to another system, so they are only read.
    schema=None,
    # ASSISTANT_DATABASE_URL replaces this. Keep a password there, or in PGPASSWORD.
    database_url={url},
    data=Path(__file__).parent / "data",
    dimensions=DIMENSIONS,
    measures=MEASURES,
    conditions=CONDITIONS,
    records=RECORDS,
)
'''


def files(name: str, url: URL, draft: Declarations, quote: IdentifierPreparer) -> dict[str, str]:
    """Each file's text, by its path in the domain's folder."""
    tables, facts = " ".join(draft.variable.values()), " ".join(map(draft.fact, draft.tables))
    own = {".facts": facts, ".tables": tables}
    return {
        "__init__.py": _ENTRY.format(name=quoted(name), url=quoted(url.render_as_string())),
        "tables.py": _module(
            "The columns that the assistant may read. It reads no others.",
            ["metadata = MetaData()", *(_table(each, draft) for each in draft.tables)],
        ),
        "facts.py": _module(
            "Dimensions are the things that users name. Facts are rows, and how each reaches them.",
            [
                *draft.subqueries,
                "# The first is what the domain is mostly about.\n"
                + _tuple("DIMENSIONS", draft.dimensions),
                "# A period applies to a fact's date. Joins are to unique keys, so no row repeats.",
                *(_fact(each, draft) for each in draft.tables),
            ],
            {".tables": tables},
        ),
        "measures.py": _module(
            "Measures are the figures that users ask for. Conditions are the tests that they name.",
            [
                "# A record's field of the same name gives a measure's mean and single rows.\n"
                + _tuple("MEASURES", draft.measures),
                '# With `dated_by`, a period applies to that date: "closed last month".\n'
                + _tuple("CONDITIONS", draft.conditions),
            ],
            own,
        ),
        "records.py": _module(
            "Records are the things that users list, count or look up, field by field.",
            [_tuple("RECORDS", draft.records)],
            own,
        ),
        "data/words/words.toml": "\n".join(_words(draft.parts)),
        "data/replies/replies.toml": "\n".join(_replies(draft, quote)),
        "data/golden/golden.toml": "\n".join(_golden(draft, quote)),
    }


def summary(draft: Declarations) -> Iterator[str]:
    for table in draft.tables:
        parts = [each for each in draft.parts if each.table is table and each.column]
        sums = [e for e in parts if e.kind == "measure" and e.column and e.column.use == "sum"]
        guesses = {
            "named by": [each.source for each in table.having("label")],
            "dated by": [table.date.source] if table.date else [],
            "split by": [n for n in draft.facts[table].dimensions if n != draft.name[table]]
            + [each.name for each in parts if each.kind == "group" and table.is_dimension],
            "sums": [each.name for each in sums],
            "means": [e.name for e in parts if e.column and e.column.use == "level"],
            "conditions": [each.name for each in parts if each.kind == "condition"],
        }
        said = "; ".join(f"{what} {', '.join(each)}" for what, each in guesses.items() if each)
        yield f"{table.source.name}: {said or 'listed and counted'}"


def questions(draft: Declarations, quote: IdentifierPreparer) -> Iterator[tuple[str, str, str]]:
    """A name, a plain question and the SQL that answers it, for each count and each sum."""
    for part in draft.parts:
        table, column = quote.quote(part.table.source.name), part.column
        chinese = CJK.search(part.label)
        if part.kind == "table":
            say = (
                f"有多少个{part.label}？"
                if chinese
                else f"How many {plural(part.label)} are there?"
            )
            yield part.name, say, f"SELECT count(*) FROM {table}"
        elif part.kind == "measure" and column and column.use == "sum" and column.values:
            scale = " / 100.0" * has(column.phrase, "cents")
            say = f"{part.label}一共是多少？" if chinese else f"What is the overall {part.label}?"
            yield part.name, say, f"SELECT sum({quote.quote(column.source)}){scale} FROM {table}"


def _call(head: str, arguments: list[str], indent: str = "") -> str:
    """On one line if it fits, and else with an argument to a line."""
    line = f"{indent}{head}({', '.join(arguments)})"
    if len(line) < _WIDTH and "\n" not in line:
        return line
    each = "".join(f"{argument},\n" for argument in arguments).splitlines()
    return "\n".join([f"{indent}{head}(", *(f"{indent}    {line}" for line in each), f"{indent})"])


def _tuple(name: str, calls: list[list[str]]) -> str:
    lines = "".join(f"\n{_call(head, rest, '    ')}," for head, *rest in calls)
    return f"{name} = ({lines}{chr(10) * bool(lines)})"


def _module(about: str, blocks: list[str], own: dict[str, str] | None = None) -> str:
    body = "\n\n".join(blocks)
    code = re.sub(r'"(?:[^"\\\n]|\\.)*"|#.*', "", body)
    used, imports = set(re.findall(r"(?<![.\w])\w+(?![=\w])", code)), ""
    for module, names in (_IMPORTS | (own or {})).items():
        if wanted := sorted(used.intersection(names.split())):
            line = _call(f"from {module} import ", wanted)
            line = line if "\n" in line else re.sub("[()]", "", line)
            imports += f"{line}\n" if ".facts" in imports else f"\n{line}\n"
    return f'"""{about}"""\n{imports}\n{body}\n'


def _table(table: Table, draft: Declarations) -> str:
    columns, name = [], draft.variable[table]
    for each in table.columns:
        key = [f'key="{draft.attribute[each]}"'] * (draft.attribute[each] != each.source)
        key += ["primary_key=True"] * (each in table.key)
        columns.append(_call("Column", [quoted(each.source), each.type, *key]))
    text = _call(f"{name} = Table", [quoted(table.source.name), "metadata", *columns])
    if table.key:
        return text
    number = f'func.row_number().over(order_by=list({name}.c)).label("row_number")'
    return (
        f"{text}\n# It has no key, so its rows are numbered.\n"
        + _call(f"{name} = select", [name, number])
        + ".subquery()"
    )


def _fact(table: Table, draft: Declarations) -> str:
    reach = draft.facts[table]
    rows = draft.variable[table] + "".join(f"\n.outerjoin({each})" for each in reach.joins)
    rows = rows.replace("\n", "") if len(rows) < _WIDTH - 5 else rows
    pairs = [f'"{name}": {column}' for name, column in reach.dimensions.items()]
    mapping = f"{{{', '.join(pairs)}}}"
    if len(mapping) > _WIDTH - 5:
        mapping = "{" + "".join(f"\n    {each}," for each in pairs) + "\n}"
    date = [f"date={reach.date}", "continuous=False"] if reach.date else []
    name = quoted(draft.variable[table])
    return _call(f"{draft.fact(table)} = Fact", [name, rows, mapping, *date])


def _words(parts: list[Part]) -> Iterator[str]:
    yield '# What users call each thing. Add their words to a list, with "|" between them.'
    for group, lists in word_lists(parts).items():
        lines = [f"{_key(name)} = {quoted('|'.join(words))}" for name, words in lists.items()]
        yield from (f"\n[{group}]", *lines) if lines else ()
    yield ""


def _key(name: str) -> str:
    return name if name.isidentifier() and name.isascii() else quoted(name)


def _both(name: str, english: str, chinese: str) -> str:
    if english == chinese:
        return f"{name}.en = {quoted(english)}"
    return f"{name} = {{ en = {quoted(english)}, zh = {quoted(chinese)} }}"


def _replies(draft: Declarations, quote: IdentifierPreparer) -> Iterator[str]:
    def labels(parts: Iterable[Part]) -> list[tuple[Part, str, str]]:
        return [(e, in_language(e.label, False), in_language(e.label, True)) for e in parts]

    tables = labels(each for each in draft.parts if each.kind == "table")[:_MOST_GOLDEN]
    yield _both("topics", ", ".join(plural(e[1]) for e in tables), "、".join(e[2] for e in tables))
    yield "\n# The questions offered after a greeting, and on the page.\n[starter]"
    for name, say, _ in list(questions(draft, quote))[:_MOST_STARTERS]:
        yield _both(name, say, say)
    yield "\n# What a reply calls each thing. The default is its name.\n[label]"
    for part, english, chinese in labels(draft.parts):
        if {english, chinese} != {part.name.replace("_", " ")}:
            yield _both(part.name, english, chinese)
    counts = labels(each for each in draft.parts if each.kind == "count")
    yield from ["\n[figure]"] if counts else []
    for part, english, chinese in counts:
        yield _both(part.name, f"{{value}} {english}", f"{{value}} 个{chinese}")
    # Where a name may be of several things, the reply says which it was taken for.
    shared = [
        e for e in draft.parts if e.kind == "role" or (e.kind == "group" and draft.is_shared(e))
    ]
    yield from ["\n[scope.only]"] if shared else []
    for part, english, chinese in labels(shared):
        yield _both(part.name, f"{english} {{names}}", f"{chinese} {{names}}")
    yield ""


def _golden(draft: Declarations, quote: IdentifierPreparer) -> Iterator[str]:
    yield "# `assistant eval` checks each reply against its SQL. Add your users' own questions."
    each = list(questions(draft, quote))
    for name, say, sql in each[:: 1 + len(each) // (_MOST_GOLDEN + 1)]:
        yield f'\n[[chat]]\nname = "{name}"\n[[chat.turn]]\nsay = {quoted(say)}'
        yield "figure = " + quoted(sql.replace(":", "\\:"))
    yield ""
