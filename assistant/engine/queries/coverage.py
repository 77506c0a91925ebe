"""What the data covers. What it does not cover is said, and never shown as 0."""

from datetime import date, timedelta

from sqlalchemy import func, literal, select

from assistant.engine.core.errors import Refusal
from assistant.engine.core.values import Period
from assistant.engine.domain.tools import ToolContext
from assistant.engine.queries.declarations import Condition, Fact, Scope


def has_rows(fact: Fact, context: ToolContext) -> bool:
    probes = (select(literal(1)).select_from(rows).limit(1) for rows in fact.sources or [fact.rows])
    return any(map(context.connection.scalar, probes))


def require_rows(fact: Fact, context: ToolContext) -> None:
    if not has_rows(fact, context):
        raise _not_imported(fact, context)


def _not_imported(fact: Fact, context: ToolContext) -> Refusal:
    return Refusal(context.say("gap.not_imported", fact=fact_label(fact, context)))


def covered_part(
    fact: Fact, period: Period, covered: Period | None, context: ToolContext
) -> tuple[Period, str]:
    """The part of the period that the data covers, and a note if the user would not expect it."""
    if covered is None or not fact.continuous:
        return period, ""
    label = fact_label(fact, context)
    if period.end < covered.start or period.start > covered.end:
        raise Refusal(context.say("gap.outside", fact=label, period=period, covered=covered))
    part = Period(start=max(period.start, covered.start), end=min(period.end, covered.end))
    whole = part.start == period.start and part.end >= min(period.end, context.today - timedelta(1))
    return part, "" if whole else context.say("gap.partly", fact=label, period=period)


def require_base(fact: Fact, base: Period, covered: Period | None, context: ToolContext) -> None:
    """A base that is only partly covered would flatter the period that is compared with it."""
    if covered and (base.start < covered.start or base.end > covered.end):
        label = fact_label(fact, context)
        raise Refusal(context.say("gap.base", fact=label, period=base, covered=covered))


def unjudged(condition: Condition, scope: Scope, about: str, context: ToolContext) -> str:
    """A note on the rows that a condition cannot judge. If that is all, there is no answer."""
    require_rows(condition.fact, context)
    if condition.needs is None:
        return ""
    rows = select(literal(1)).select_from(condition.fact.rows).where(*scope.filters(condition.fact))
    lacking = rows.with_only_columns(func.count()).where(condition.needs.is_(None))
    count = context.connection.scalar(lacking) or 0
    if count and not context.connection.scalar(rows.where(condition.needs.is_not(None)).limit(1)):
        raise Refusal(
            context.say("gap.all_rows", input=input_label(condition.name, context), about=about)
        )
    return left_out(count, condition.name, context)


def covered_days(fact: Fact, context: ToolContext) -> Period:
    # Two subqueries, because SQLite reads an index's end only for a lone min or max.
    ends = (select(end(fact.date)).scalar_subquery() for end in (func.min, func.max))
    first, last = context.connection.execute(select(*ends)).one()
    if first is None:
        raise _not_imported(fact, context)
    return Period(start=first, end=last)


def no_rows(fact: Fact, understood: str, context: ToolContext) -> str:
    """That nothing is on record. A template `empty.<fact>` overrides the general form."""
    own = f"empty.{fact.name}"
    template = own if context.words.has(own) else "empty.any"
    return context.say(template, fact=fact_label(fact, context), about=understood)


def left_out(rows: int, name: str, context: ToolContext) -> str:
    return context.say("gap.rows", rows=rows, input=input_label(name, context)) if rows else ""


def age_note(fact: Fact, as_of: date | None, context: ToolContext) -> str:
    if as_of is None or (days := (context.today - as_of).days) <= 1:
        return ""
    return context.say("gap.old", fact=fact_label(fact, context), date=as_of, days=days)


def fact_label(fact: Fact, context: ToolContext) -> str:
    known = context.words.has(f"label.fact.{fact.name}")
    return context.words.label(f"fact.{fact.name}" if known else fact.name)


def input_label(name: str, context: ToolContext) -> str:
    """What a row lacks when the named measure or condition cannot be worked out for it."""
    known = context.words.has(f"label.input.{name}")
    return context.words.label(f"input.{name}" if known else name)
