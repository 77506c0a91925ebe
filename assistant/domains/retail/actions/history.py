"""Reads the ledger back: who changed what, when and why."""

from typing import Any

from sqlalchemy import Row, func, select

from assistant.kit import Expression, Request, Result, ToolContext

from ..tables import ledger
from .entries import IMPORT, LEDGER, UNDO, Detail

_MOST_ROWS = 200
_COLUMNS = (
    "entry_date",
    "entry_time",
    "entry_user",
    "entry_kind",
    "product",
    "location",
    "quantity",
    "entry_change",
    "entry_reference",
    "entry_reason",
)


def read_ledger(request: Request, context: ToolContext) -> Result:
    where = context.scope(request).filters(LEDGER)
    if request.period:
        where.append(ledger.c.date.between(request.period.start, request.period.end))

    def count(*more: Expression) -> int:
        return context.connection.scalar(select(func.count(ledger.c.id)).where(*where, *more)) or 0

    hidden = 0
    if "product" not in request.include:
        # One import writes an entry for every shelf, which would bury what people did.
        hidden = count(ledger.c.kind == IMPORT)
        where.append(ledger.c.kind != IMPORT)
    total = count()
    wanted = min(total, request.limit or total)
    newest = select(ledger).where(*where).order_by(ledger.c.id.desc())
    rows = context.connection.execute(newest.limit(min(wanted, _MOST_ROWS))).all()

    text = context.words.sentences(
        context.say("ledger.found", count=total, scope=_scope(request, context)),
        _latest(rows[0], context) if rows else "",
        context.say("ledger.hidden", count=hidden) if hidden else "",
    )
    if not rows:
        return Result(text=text)
    title = context.say("ledger.title")
    table = context.words.table(title, _COLUMNS, (_cells(row, context) for row in rows))
    return Result(
        text=text,
        tables=[table.model_copy(update={"total_rows": wanted})],
        keys={"product": list(dict.fromkeys(row.sku for row in rows))},
    )


def _scope(request: Request, context: ToolContext) -> str:
    period = context.words.text(request.period) if request.period else ""
    parts = context.say("separator.clause").join(filter(None, (context.describe(request), period)))
    return context.say("ledger.scope", parts=parts) if parts else ""


def _latest(row: Row[Any], context: ToolContext) -> str:
    latest = context.say(
        "ledger.latest" if row.location else "ledger.latest_of_product",
        kind=" ".join(filter(None, (_kind(row, context), row.reference))),
        product=context.name("product", row.sku),
        location=context.name("location", row.location),
        user=row.user,
        date=row.date,
    )
    sign = "+" if row.change > 0 else ""
    return context.words.sentences(
        latest,
        context.say("ledger.approved", approver=row.approved_by) if row.approved_by else "",
        context.say("ledger.change", sign=sign, change=row.change) if row.change else "",
        context.say("ledger.reason", reason=row.reason[:200]) if row.reason else "",
    )


def _cells(row: Row[Any], context: ToolContext) -> tuple[object, ...]:
    return (
        row.date,
        f"{row.at:%H:%M}",
        context.say("ledger.both", user=row.user, approver=row.approved_by)
        if row.approved_by
        else row.user,
        _kind(row, context),
        context.name("product", row.sku),
        context.name("location", row.location),
        row.quantity,
        row.change,
        row.reference,
        row.reason,
    )


def _kind(row: Row[Any], context: ToolContext) -> str:
    if setting := Detail(**row.detail or {}).setting:
        return setting.said(context)
    kind = context.say(f"ledger.kind.{row.kind.removeprefix(UNDO)}")
    return context.say("ledger.kind.undo", kind=kind) if row.reverses else kind
