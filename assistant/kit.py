"""All that a domain imports from the assistant. docs/domains.md is the reference.

A domain that takes nothing from `assistant.engine` is safe from changes inside the engine.
"""

from assistant.engine.core.errors import InvalidPlan, Refusal
from assistant.engine.core.forms import Form
from assistant.engine.core.plan import MAX_LINES, Request
from assistant.engine.core.reply import Table as ResultTable
from assistant.engine.core.result import Chart, Result
from assistant.engine.core.shipped import shipped
from assistant.engine.core.values import Period, Value
from assistant.engine.domain.demo_files import demo_from_csv
from assistant.engine.domain.domain import Domain
from assistant.engine.domain.parameters import Parameter
from assistant.engine.domain.tools import Report, Tool, ToolContext
from assistant.engine.importing.batch import Batch, Job
from assistant.engine.importing.cells import quoted
from assistant.engine.importing.declarations import Imports, Link, Target
from assistant.engine.queries.coverage import age_note, require_rows
from assistant.engine.queries.declarations import (
    Condition,
    Derived,
    Dimension,
    Equals,
    Expression,
    Fact,
    Field,
    Measure,
    Record,
    Scope,
)
from assistant.engine.queries.gaps import Gaps, missing_days
from assistant.engine.storage.columns import MONEY_PLACES, AnyText, Money, day_of, days_between
from assistant.engine.storage.schema import Schema

__all__ = [
    "MAX_LINES",
    "MONEY_PLACES",
    "AnyText",
    "Batch",
    "Chart",
    "Condition",
    "Derived",
    "Dimension",
    "Domain",
    "Equals",
    "Expression",
    "Fact",
    "Field",
    "Form",
    "Gaps",
    "Imports",
    "InvalidPlan",
    "Job",
    "Link",
    "Measure",
    "Money",
    "Parameter",
    "Period",
    "Record",
    "Refusal",
    "Report",
    "Request",
    "Result",
    "ResultTable",
    "Schema",
    "Scope",
    "Target",
    "Tool",
    "ToolContext",
    "Value",
    "age_note",
    "day_of",
    "days_between",
    "demo_from_csv",
    "missing_days",
    "quoted",
    "require_rows",
    "shipped",
]
