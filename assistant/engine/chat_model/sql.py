"""The opt-in tool `sql`: one SELECT that a chat model writes, for what no query can say."""

from collections.abc import Mapping
from functools import partial

import sqlglot
from sqlalchemy import Table, exc
from sqlalchemy.sql import visitors
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope

from assistant.engine.chat_model.toolbox import SQL
from assistant.engine.core.errors import InvalidPlan
from assistant.engine.core.plan import Request
from assistant.engine.core.reply import MAX_TABLE_ROWS
from assistant.engine.core.result import Result
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import Tool, ToolContext
from assistant.engine.storage.columns import MONEY_PLACES, Money

_MOST_CHARS = 2000
# By sqlglot's names, which count some operators as functions. None has a side effect, reads
# outside the tables, or makes a value much longer than its arguments.
_FUNCTIONS = frozenset(
    """abs and avg case cast ceil coalesce corr count date datetrunc denserank exists extract
    firstvalue floor greatest if julianday lag lastvalue lead least length ln lower max min ntile
    nullif or percentilecont percentrank pow rank round rownumber sign sqrt stddev stddevpop
    stddevsamp strftime strposition substring sum timestamptrunc timetostr trim tsordstotimestamp
    upper variance""".split()  # noqa: SIM905
)
_REFUSED = (
    *(exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock),
    *(exp.Dot, exp.DPipe, exp.Operator, exp.ObjectIdentifier, exp.Parameter, exp.Placeholder),
)


def sql_tool(domain: Domain, on_server: bool) -> Tool:
    tables, dialect = tables_of(domain), "postgres" if on_server else "sqlite"
    listed = " ".join(f"{name}({' '.join(table.c.keys())})" for name, table in tables.items())
    about = f"Only if no other tool can answer. text is one {dialect} SELECT on: {listed}"
    return Tool(SQL, about, partial(_run, tables, dialect), takes=("text",))


def tables_of(domain: Domain) -> dict[str, Table]:
    """The tables that the domain's declarations read. No other can be selected from."""
    found = (each for rows in domain.tables for each in visitors.iterate(rows.select()))
    return {each.name: each for each in found if isinstance(each, Table)}


def _run(
    tables: Mapping[str, Table], dialect: str, request: Request, context: ToolContext
) -> Result:
    """The connection is read-only and has the turn's deadline, like that of any tool."""
    try:
        select = _checked(request.text, tables, dialect)
        shown = select.sql(dialect, comments=False)
        statement = _bounded(select, tables).sql(dialect, comments=False)
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise InvalidPlan(f"the SELECT cannot be read: {_first_line(error)}") from None
    try:
        options = {"no_parameters": True}
        found = context.connection.exec_driver_sql(statement, execution_options=options)
        columns, rows = [*found.keys()], found.fetchmany(MAX_TABLE_ROWS + 1)
    except exc.DBAPIError as error:
        if context.deadline.expired() or error.connection_invalidated:
            raise
        raise InvalidPlan(f"the SELECT failed: {_first_line(error.orig)}") from None
    words = context.words
    table = words.table(context.say("sql.title"), columns, rows[:MAX_TABLE_ROWS])
    if len(rows) == 1:
        cells = zip(table.columns, table.rows[0], strict=True)
        lead = words.join(f"{name}: {words.text('–' if v is None else v)}" for name, v in cells)
    else:
        lead = context.say("sql.capped" if rows[MAX_TABLE_ROWS:] else "sql.rows", n=len(table.rows))
    text = "\n".join([lead, context.say("sql.by_model"), shown])
    return Result(text=text, tables=[table] if rows else [])


def _checked(text: str, tables: Mapping[str, Table], dialect: str) -> exp.Query:
    if len(text) > _MOST_CHARS:
        raise InvalidPlan(f"the SELECT may have {_MOST_CHARS} characters at most")
    statements = [each for each in sqlglot.parse(text, dialect) if each]
    select = statements[0] if len(statements) == 1 else None
    if not isinstance(select, exp.Select | exp.SetOperation):
        raise InvalidPlan("text must be one SELECT")
    for node in select.walk():
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
        unknown = isinstance(node, exp.Func) and name not in _FUNCTIONS
        if unknown or isinstance(node, _REFUSED) or node.args.get("recursive"):
            raise InvalidPlan(f"{node.sql(dialect)[:60]!r} is not allowed in the SELECT")
        # Otherwise a name could mean the WITH's rows to the parser, and a table to the database.
        if isinstance(node, exp.CTE) and node.alias.lower() in map(str.lower, tables):
            raise InvalidPlan(f"a WITH may not reuse the name {node.alias!r}")
    for table in _stored_tables(select):
        if table.db or _declared(table, tables) is None:
            raise InvalidPlan(f"{table.sql(dialect)[:60]!r} is not one of: {' '.join(tables)}")
    # PostgreSQL would take an unknown column for a call to the function of that name.
    columns: dict[str, object] = {n: dict.fromkeys(t.c.keys(), "text") for n, t in tables.items()}
    qualify(select.copy(), dialect=dialect, schema=columns)
    return select


def _bounded(select: exp.Query, tables: Mapping[str, Table]) -> exp.Query:
    """With a row cap, and with each table's declared columns in its place, money in whole units."""
    for found in _stored_tables(select):
        table = _declared(found, tables)
        assert table is not None
        columns = [_as_declared(each.name, isinstance(each.type, Money)) for each in table.c]
        rows = exp.select(*columns).from_(exp.table_(table.name, table.schema, quoted=True))
        inner = rows.subquery()
        inner.set("alias", found.args.get("alias") or exp.TableAlias(this=found.this))
        inner.set("joins", found.args.get("joins"))
        found.replace(inner)
    limit = select.args.get("limit")
    count = limit and (limit.args.get("expression") or limit.args.get("count"))
    if count and count.is_int and 0 <= count.to_py() <= MAX_TABLE_ROWS:
        return select
    return select.limit(MAX_TABLE_ROWS + 1)


def _as_declared(name: str, money: bool) -> exp.Expr:
    column = exp.column(name, quoted=True)
    scale = exp.Literal.number(f"{10**MONEY_PLACES}.0")
    return exp.Div(this=column, expression=scale, typed=True).as_(name, True) if money else column


def _stored_tables(select: exp.Query) -> list[exp.Table]:
    """Every table that the statement names, but for its own WITH queries."""
    own = {
        id(table)
        for scope in traverse_scope(select)
        for table in scope.tables
        if not table.db and table.name in scope.cte_sources
    }
    return [table for table in select.find_all(exp.Table) if id(table) not in own]


def _declared(found: exp.Table, tables: Mapping[str, Table]) -> Table | None:
    return next((t for name, t in tables.items() if name.lower() == found.name.lower()), None)


def _first_line(error: BaseException | None) -> str:
    return str(error).partition("\n")[0][:200]
