"""A purchase order as its supplier gets it: number, dates, lines and totals."""

from decimal import ROUND_HALF_UP, Decimal

from sqlalchemy import select

from assistant.kit import Form, Refusal, Request, Result, ToolContext

from ..tables import ledger, products, purchase_orders
from .orders import ORDER, Line, tidy
from .requests import named

# These stand above the lines when every line has the same one, and are columns when not.
_SHARED = ("supplier", "placed", "location", "due")


def order_form(number: str, context: ToolContext) -> Form:
    number = named(Request(tool="print_order", include={"order": (number,)}), "order", context)
    lines = ORDER.lines(context.connection, number)
    kept = [line for line in lines if line.arrived or not line.cancelled]
    if not kept:
        raise Refusal(context.say("form.cancelled", number=number))
    rows = _rows(kept, context)
    same = [name for name in _SHARED if len({row[name] for row in rows}) == 1]
    columns = [name for name in rows[0] if name not in same and any(row[name] for row in rows)]
    details = {"number": number, **{name: rows[0][name] for name in same}}
    details |= _people(number, context)
    amounts = [row["amount"] for row in rows if isinstance(row["amount"], Decimal)]
    totals = {
        "product": context.say("form.total"),
        "quantity": tidy(sum(map(_quantity, kept))),
        "amount": sum(amounts),
    }
    notes = {
        "prices": len(amounts),
        "unpriced": len(amounts) and len(rows) - len(amounts),
        "closed": sum(bool(line.cancelled) for line in lines),
        "arrived": tidy(sum(line.arrived for line in kept)),
    }
    return Form(
        title=context.say("form.title", number=number),
        language=context.words.language,
        details={context.say(f"form.{name}"): value for name, value in details.items() if value},
        columns=[context.say(f"form.{name}") for name in columns],
        lines=[[row[name] for name in columns] for row in rows],
        totals=[totals.get(name) for name in columns],
        notes=[
            context.say(f"form.note.{name}", n=n, today=context.today)
            for name, n in notes.items()
            if n
        ],
    )


def print_order(request: Request, context: ToolContext) -> Result:
    number = named(request, "order", context)
    form = order_form(number, context)
    details = (f"{label} {value}" for label, value in form.details.items() if value != number)
    said = context.say("form.ready", number=number, details=context.words.join(details))
    money = [context.say("form.price"), context.say("form.amount")]
    table = context.words.table(form.title, form.columns, [*form.lines, form.totals], money)
    how = context.say("form.how", number=number)
    text = f"{context.words.sentences(said, *form.notes)}\n{how}"
    return Result(text=text, tables=[table], keys={"order": [number]})


def _quantity(line: Line) -> float:
    return line.arrived if line.cancelled else line.quantity


def _rows(lines: list[Line], context: ToolContext) -> list[dict[str, object]]:
    ordered = select(purchase_orders.c.sku).where(purchase_orders.c.order == lines[0].number)
    found = context.connection.execute(select(products).where(products.c.sku.in_(ordered)))
    catalogue = {row["sku"]: dict(row) for row in found.mappings()}

    def row(line: Line) -> dict[str, object]:
        product, quantity = catalogue.get(line.sku, {}), _quantity(line)
        pack, cost = product.get("case_pack"), product.get("unit_cost")
        return {
            "line": line.line,
            "sku": line.sku,
            "product": context.name("product", line.sku),
            "supplier": line.supplier and context.name("supplier", line.supplier),
            "placed": line.placed,
            "location": context.name("location", line.location),
            "due": line.due,
            "cases": round(quantity / pack, 2) if pack and pack > 1 else None,
            "quantity": quantity,
            "price": None if cost is None else _price(cost),
            "amount": None if cost is None else _cents(cost * Decimal(str(quantity))),
        }

    return [row(line) for line in lines]


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def _price(cost: Decimal) -> Decimal:
    """A price such as 0.125 keeps its places, or the line would not multiply out."""
    return cents if (cents := _cents(cost)) == cost else cost.normalize()


def _people(number: str, context: ToolContext) -> dict[str, object]:
    """Who placed it and who approved it, if it was made here."""
    placed = select(ledger.c.user, ledger.c.approved_by).where(
        ledger.c.reference == number, ledger.c.kind == "create_order"
    )
    return dict(context.connection.execute(placed.limit(1)).mappings().first() or {})
