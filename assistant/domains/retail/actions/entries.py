"""Ledger entries. Every action is drafted as entries, and only `post` writes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from sqlalchemy import case, delete, func, insert, select, update

from assistant.kit import Fact, ToolContext, Value

from ..tables import ledger, stock
from .orders import Line, tidy
from .settings import Setting
from .shelves import Shelf, at_shelf, read_shelf

IMPORT = "import"
COUNT = "correct_count"
AMEND = "amend_order"
# Put before the kind of the entry that is reversed.
UNDO = "undo_"

LEDGER = Fact(
    "ledger",
    ledger,
    {
        "product": ledger.c.sku,
        "location": ledger.c.location,
        # A store may have an order and a transfer with the same number.
        "order": case((ledger.c.kind.endswith("order"), ledger.c.reference)),
        "transfer": case((ledger.c.kind.endswith("transfer"), ledger.c.reference)),
    },
    ledger.c.date,
)


class Detail(Value):
    """What an entry rewrites besides the units on hand: a line, a setting or a count's day."""

    old_line: Line | None = None
    new_line: Line | None = None
    old_as_of: date | None = None
    new_as_of: date | None = None
    setting: Setting | None = None


class Entry(Value):
    # The name of the tool that made it.
    kind: str
    sku: str
    location: str
    quantity: float
    # To the units on hand.
    change: float
    detail: Detail
    reverses: int | None = None


@dataclass(frozen=True)
class Draft:
    entries: Sequence[Entry]
    # Sentences that the user should read before saying yes.
    notes: Sequence[str] = ()


def post(entries: Sequence[Entry], reason: str, context: ToolContext) -> None:
    connection = context.connection
    batch = (connection.scalar(select(func.max(ledger.c.id))) or 0) + 1
    now = datetime.now(UTC).replace(tzinfo=None)
    for entry in entries:
        line = entry.detail.new_line
        if line:
            line.order_type.save(connection, line)
        if setting := entry.detail.setting:
            setting.save(connection, entry.sku, entry.location)
        elif entry.change or not line:
            _restock(entry, context)
        connection.execute(
            insert(ledger).values(
                **entry.model_dump(exclude={"detail"}),
                detail=entry.detail.stored(),
                reference=line.number if line else None,
                reason=reason or None,
                batch=batch,
                user=context.user,
                approved_by=context.approver,
                date=context.today,
                at=now,
            )
        )


def _restock(entry: Entry, context: ToolContext) -> None:
    connection, here = context.connection, at_shelf(entry.sku, entry.location)
    old = read_shelf(connection, entry.sku, entry.location)
    as_of = old.as_of if entry.detail.new_line else entry.detail.new_as_of
    new = replace(old, on_hand=tidy(old.on_hand + entry.change), as_of=as_of)
    if entry.reverses and new == Shelf(entry.sku, entry.location):
        # The undone entry made this row. Left behind, it would read as a stock-out.
        connection.execute(delete(stock).where(here))
    elif not connection.execute(update(stock).where(here).values(vars(new))).rowcount:
        connection.execute(insert(stock).values(vars(new)))
