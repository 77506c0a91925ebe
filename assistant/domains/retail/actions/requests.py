"""Reads and checks the things and the quantity that an action names."""

from typing import Any

from sqlalchemy import Row, bindparam, select

from assistant.kit import InvalidPlan, Refusal, Request, ToolContext

from ..tables import products
from .orders import Line, tidy

# Anything larger is a slip, such as a barcode typed as a quantity.
MOST_UNITS = 10_000_000
_PRODUCT = select(products).where(products.c.sku == bindparam("sku"))


def named(request: Request, dimension: str, context: ToolContext, role: str | None = None) -> str:
    """The one thing that the request names, checked against the database as it is now."""
    keys = request.include.get(dimension, ())
    if role:
        keys = (request.roles[role],) if role in request.roles else ()
    if len(keys) != 1:
        raise InvalidPlan(f"{request.tool} needs exactly one {role or dimension}")
    column = context.domain.dimension[dimension].key
    if context.connection.scalar(select(column).where(column == keys[0]).limit(1)) is None:
        thing = context.words.label(dimension)
        raise Refusal(context.say("action.refused.unknown", thing=thing, key=keys[0]))
    return keys[0]


def product_row(sku: str, context: ToolContext) -> Row[Any]:
    return context.connection.execute(_PRODUCT, {"sku": sku}).one()


def case_pack(sku: str, context: ToolContext) -> float | None:
    pack: float | None = product_row(sku, context).case_pack
    return pack if pack and pack > 0 else None


def order_notes(line: Line, context: ToolContext) -> list[str]:
    """What a buyer should know of an order's line before saying yes."""
    product, notes = product_row(line.sku, context), []
    if line.supplier is None:
        notes.append(context.say("action.note.no_supplier"))
    elif (usual := product.supplier) and line.supplier != usual:
        notes.append(context.say("action.note.usual", supplier=context.name("supplier", usual)))
    if (pack := product.case_pack or 0) > 0 and tidy(line.quantity / pack) % 1:
        notes.append(context.say("action.note.part_case", pack=pack))
    if product.discontinued:
        notes.append(context.say("action.note.not_bought"))
    return notes


def units(request: Request, sku: str, context: ToolContext, *, may_be_zero: bool = False) -> float:
    """The request's quantity in single units."""
    if request.quantity is None:
        raise InvalidPlan(f"{request.tool} needs a quantity")
    pack = case_pack(sku, context) if request.unit == "case" else 1
    if pack is None:
        product = context.name("product", sku)
        raise Refusal(context.say("action.refused.no_case_pack", product=product))
    total = tidy(request.quantity * pack)
    if total <= 0 and not may_be_zero:
        raise Refusal(context.say("action.refused.not_positive"))
    if total < 0:
        raise Refusal(context.say("action.refused.negative"))
    if total > MOST_UNITS:
        raise Refusal(context.say("action.refused.too_many", most=MOST_UNITS))
    return total
