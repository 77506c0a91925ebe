"""Drafts the entries that reverse an earlier action."""

from collections import defaultdict
from typing import Any

from sqlalchemy import Row, select

from assistant.kit import Parameter, Refusal, Request, ToolContext

from ..facts import ADJUST, GAINS, LOSSES, undone
from ..tables import ledger
from .entries import COUNT, IMPORT, LEDGER, UNDO, Detail, Draft, Entry
from .orders import tidy
from .shelves import check_available, read_shelf

SETTING = Parameter("setting", "To undo", ("price", "cost", "reorder_point"))
# An entry and its reversal cancel out, so neither is in force.
_in_force = ledger.c.reverses.is_(None) & ledger.c.id.not_in(undone)


def draft_undo(request: Request, context: ToolContext) -> Draft:
    rows = _latest_batch(request, context)
    by_shelf: dict[tuple[str, str], list[Row[Any]]] = defaultdict(list)
    for row in rows:
        by_shelf[row.sku, row.location].append(row)
    for own in by_shelf.values():
        context.deadline.check()
        _check_shelf(own, context)
    made = context.say("action.note.made", user=rows[0].user, date=rows[0].date)
    return Draft([_reversal(row, context) for row in rows], [made])


def _latest_batch(request: Request, context: ToolContext) -> list[Row[Any]]:
    """Another user's change is undone only when its order or transfer is named."""
    numbers = (*request.include.get("order", ()), *request.include.get("transfer", ()))
    latest = select(ledger.c.batch).where(
        _in_force, ledger.c.batch.is_not(None), *context.scope(request).filters(LEDGER)
    )
    if not numbers:
        latest = latest.where(ledger.c.user == context.user)
    if reason := request.arguments.get("reason"):
        # "Undo the write-off" must not undo the found stock that was booked after it.
        reasons = next((alike for alike in (LOSSES, GAINS) if reason in alike), (reason,))
        latest = latest.where(ledger.c.kind.in_(f"{ADJUST}.{each}" for each in reasons))
    if setting := request.arguments.get(SETTING.name):
        latest = latest.where(ledger.c.kind == f"set_{setting}")
    batch = context.connection.scalar(latest.order_by(ledger.c.id.desc()).limit(1))
    if batch is None:
        template = "action.refused.no_change_to" if numbers else "action.refused.no_change"
        raise Refusal(context.say(template, number=context.words.join(numbers)))
    rows = select(ledger).where(ledger.c.batch == batch, _in_force).order_by(ledger.c.id)
    if numbers:  # Other orders that were made with it stay.
        rows = rows.where(ledger.c.reference.in_(numbers))
    return list(context.connection.execute(rows))


def _check_shelf(rows: list[Row[Any]], context: ToolContext) -> None:
    """Refuse when later entries rest on the units that these ones moved."""
    last, change = rows[-1], tidy(sum(row.change for row in rows))
    if not change and last.kind != COUNT:
        return
    later = context.connection.execute(
        select(ledger.c.kind, ledger.c.change).where(
            _in_force,
            ledger.c.id > last.id,
            ledger.c.sku == last.sku,
            ledger.c.location == last.location,
        )
    ).all()
    if any(each.kind in (COUNT, IMPORT) for each in later):
        raise Refusal(
            context.say(
                "action.refused.recounted",
                product=context.name("product", last.sku),
                location=context.name("location", last.location),
            )
        )
    if change > 0 and any(each.change for each in later):
        check_available(read_shelf(context.connection, last.sku, last.location), change, context)


def _reversal(row: Row[Any], context: ToolContext) -> Entry:
    done = Detail(**row.detail)
    detail = Detail(old_as_of=done.new_as_of, new_as_of=done.old_as_of)
    if setting := done.setting:
        if setting.read(context.connection, row.sku, row.location) != setting.typed(setting.new):
            raise Refusal(context.say("setting.changed", what=context.words.label(setting.field)))
        detail = Detail(setting=setting.but(old=setting.new, new=setting.old))
    if line := done.new_line:
        same = line.order_type.table.c.line == line.line
        if [line] != line.order_type.lines(context.connection, line.number, same):
            raise Refusal(context.say("action.refused.order_changed", number=line.number))
        # A new order is cancelled and not deleted, because its number may have been passed on.
        detail = Detail(old_line=line, new_line=done.old_line or line.but(cancelled=context.today))
    return Entry(
        kind=UNDO + row.kind,
        sku=row.sku,
        location=row.location,
        quantity=row.quantity,
        change=0 - row.change,
        detail=detail,
        reverses=row.id,
    )
