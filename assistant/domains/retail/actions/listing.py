"""Words the single lines of a draft: in a sentence when they are few, and as a table."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from sqlalchemy import select

from assistant.kit import ResultTable, ToolContext

from ..tables import products
from .entries import Entry

# Beyond these, the table alone has the detail.
_LINES_IN_TEXT = 6
_COLUMNS = (
    "line",
    "entry_reference",
    "supplier",
    "product",
    "from",
    "location",
    "quantity",
    "line_value",
    "line_due",
)


def unit_costs(entries: Sequence[Entry], context: ToolContext) -> dict[str, Decimal | None]:
    skus = {each.sku for each in entries}
    costs = select(products.c.sku, products.c.unit_cost).where(products.c.sku.in_(skus))
    return {row.sku: row.unit_cost for row in context.connection.execute(costs)}


def lines_sentence(entries: Sequence[Entry], context: ToolContext) -> str:
    shelves = {_shelf(each) for each in entries}
    if len(shelves) < 2:
        return ""
    items = [
        context.say("action.item", what=_named(each, shelves, context), units=each.quantity)
        for each in entries[:_LINES_IN_TEXT]
    ]
    return _sentence(items, len(entries), context)


def amendments(entries: Sequence[Entry], context: ToolContext) -> str:
    shelves, items = {_shelf(each) for each in entries}, []
    for entry in entries[:_LINES_IN_TEXT]:
        old, new = entry.detail.old_line, entry.detail.new_line
        before, after = (0 if not e or e.cancelled else e.quantity for e in (old, new))
        parts = [context.say("action.amended.units", before=before, after=after)] * (
            before != after
        )
        if old and new and old.due != new.due:
            parts.append(context.say("action.amended.due", old=old.due or "?", new=new.due or "?"))
        what = _named(entry, shelves, context)
        items.append(context.say("action.amended.line", what=what, how=context.words.join(parts)))
    return _sentence(items, len(entries), context)


def new_orders(entries: Sequence[Entry], done: bool, context: ToolContext) -> Iterator[str]:
    """Who supplies them, and when they are due."""
    new = (each.detail.new_line for each in entries if not each.detail.old_line)
    lines = [*{line.number: line for line in new if line}.values()]
    if not entries[0].kind.startswith("create_"):
        return
    if lines[1:]:
        items = [
            context.say(
                "action.party.done" if done else "action.party.preview",
                number=line.number,
                who=context.name("supplier", line.supplier or "?"),
                date=line.due or "?",
            )
            for line in lines[:_LINES_IN_TEXT]
        ]
        yield "" if lines[0].source else _sentence(items, len(lines), context)
        return
    line = lines[0]
    if line.supplier:
        yield context.say("action.supplier", supplier=context.name("supplier", line.supplier))
    yield context.say(
        f"action.due.{line.order_type.name if line.due else 'unknown'}", date=line.due
    )


def lines_table(entries: Sequence[Entry], done: bool, context: ToolContext) -> ResultTable:
    """Without the columns that are empty. A new order has no number until it is confirmed."""
    name, costs = context.name, unit_costs(entries, context)
    rows = [
        (
            at,
            line.number if done or not entry.kind.startswith("create_") else None,
            line.supplier and name("supplier", line.supplier),
            name("product", line.sku),
            line.source and name("location", line.source),
            name("location", line.location),
            entry.quantity,
            None if (cost := costs.get(line.sku)) is None else cost * Decimal(str(entry.quantity)),
            line.due,
        )
        for at, entry in enumerate(entries, start=1)
        if (line := entry.detail.new_line)
    ]
    used = [at for at in range(len(_COLUMNS)) if any(row[at] is not None for row in rows)]
    columns, cells = [_COLUMNS[at] for at in used], ([row[at] for at in used] for row in rows)
    return context.words.table(context.say("action.lines_title"), columns, cells, ["line_value"])


def _shelf(entry: Entry) -> tuple[str, str, str | None]:
    line = entry.detail.new_line
    return (entry.sku, line.location, line.source) if line else (entry.sku, entry.location, None)


def _named(entry: Entry, shelves: set[tuple[str, str, str | None]], context: ToolContext) -> str:
    """The product, with its place unless all the lines share that."""
    sku, location, source = _shelf(entry)
    product = context.name("product", sku)
    if len({shelf[1:] for shelf in shelves}) == 1:
        return product
    return context.say(
        "action.route" if source else "action.line",
        product=product,
        location=context.name("location", location),
        source=context.name("location", source or ""),
    )


def _sentence(items: list[str], total: int, context: ToolContext) -> str:
    more = [context.say("action.more", n=total - len(items))] * (total > len(items))
    return context.say("action.items", items=context.say("separator.member").join(items + more))
