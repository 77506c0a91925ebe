"""All that a domain imports from the assistant. docs/domains.md is the reference.

A domain that takes nothing from `assistant.engine` is safe from changes inside the engine.
"""

from assistant.engine.core.errors import Refusal
from assistant.engine.core.plan import Period, Request
from assistant.engine.core.result import Chart, Result
from assistant.engine.core.shipped import shipped
from assistant.engine.domain.demo_files import demo_from_csv
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.tools import Report, Tool, ToolContext
from assistant.engine.importing.declarations import Imports, Link, Target
from assistant.engine.queries.coverage import require_rows
from assistant.engine.queries.declarations import (
    Condition,
    Derived,
    Dimension,
    Fact,
    Field,
    Measure,
    Record,
)
from assistant.engine.queries.scope import Scope
from assistant.engine.storage.columns import Money, days_between
from assistant.engine.storage.schema import Schema

__all__ = [
    "Chart",
    "Condition",
    "Derived",
    "Dimension",
    "Domain",
    "Fact",
    "Field",
    "Imports",
    "Link",
    "Measure",
    "Money",
    "Period",
    "Record",
    "Refusal",
    "Report",
    "Request",
    "Result",
    "Schema",
    "Scope",
    "Target",
    "Tool",
    "ToolContext",
    "days_between",
    "demo_from_csv",
    "require_rows",
    "shipped",
]
