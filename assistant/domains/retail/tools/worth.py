"""What a quantity of a product is worth, since approval rules are written in money."""

from decimal import Decimal

from sqlalchemy import select

from assistant.kit import Request, ToolContext

from ..tables import products


def worth(request: Request, context: ToolContext) -> str:
    if len(skus := request.include.get("product", ())) != 1 or not request.quantity:
        return ""
    row = context.connection.execute(select(products).where(products.c.sku == skus[0])).one()
    product, pack = context.name("product", row.sku), row.case_pack if request.unit else 1
    if row.unit_cost is None or not pack:
        return context.say("worth.unknown", product=product)
    units = Decimal(str(request.quantity)) * Decimal(str(pack))
    cost = context.money(units * row.unit_cost)
    return context.words.sentences(
        context.say("worth.cost", units=units, product=product, cost=cost),
        context.say("worth.cases", cases=request.quantity, pack=pack) if request.unit else "",
        context.say("worth.price", price=context.money(units * row.unit_price))
        if row.unit_price
        else "",
    )
