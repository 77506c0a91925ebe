"""What needs reordering, and how much."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from assistant.kit import Refusal, Report, Request, Result, ResultTable, Tool, ToolContext

from ..forecasts.demand import Floats
from ..forecasts.replenishment import COVER_DAYS, order_quantity
from .outlook import ASSUMED_LEAD_DAYS, Outlook
from .phrases import SHELF_FILTERS, about, first_few, keys_of, only, shelf_name, table


class Advice(NamedTuple):
    """One row, with its fields named as its columns are."""

    supplier: str | None
    product: str
    location: str
    order_units: float
    order_cases: float | None
    order_cost: Decimal | None
    available: float
    incoming: float
    reorder_point: float
    point_source: str


def reorder(request: Request, context: ToolContext) -> Result:
    say, subject = context.say, about(request, context)
    outlook = Outlook(request, context, needs_sales=False)
    unjudged = int(np.isnan(outlook.point).sum())
    if unjudged == len(outlook):
        raise Refusal(say("reorder.no_points", about=subject))
    lines, (short, dropped) = _advise(outlook), _short(outlook)
    names = first_few(context, (context.name("product", sku) for sku in dropped), len(dropped))
    passed_over = say("reorder.discontinued", n=len(dropped), names=names) if dropped else ""
    by_sales = bool(lines) and outlook.sales_tell[short].any()
    computed = int(np.isnan(outlook.set_point).sum()) - unjudged
    notes = context.words.sentences(
        say("reorder.working", days=COVER_DAYS) if by_sales else "",
        say("reorder.working_unsold") if lines and not by_sales else "",
        passed_over if lines else "",
        say("reorder.computed", n=computed, days=ASSUMED_LEAD_DAYS) if computed else "",
        say("reorder.unjudged", n=unjudged) if unjudged else "",
        outlook.caveats(projected=False),
    )
    if not lines:
        text = say("reorder.none", about=subject)
        if dropped:
            text = context.words.sentences(say("reorder.none_else", about=subject), passed_over)
        elif len(outlook) == 1:
            figures = {"available": outlook.available[0], "incoming": outlook.incoming[0]}
            text = say("reorder.not_needed", about=subject, point=outlook.point[0], **figures)
        return Result(text=context.words.sentences(text, notes))

    first = lines[0]
    order = Request(
        tool="create_order",
        include={"product": (first.product,), "location": (first.location,)},
        quantity=first.order_units,
    )
    text = _one(first, context) if len(lines) == 1 else _many(lines, request, context)
    return Result(
        text=f"{text}\n{notes}",
        tables=_tables(lines, context, with_source=computed > 0),
        keys=keys_of(
            product=(line.product for line in lines),
            location=(line.location for line in lines),
            supplier=(line.supplier for line in lines),
        ),
        suggestion=order if len(lines) == 1 else None,
    )


def _position(outlook: Outlook) -> Floats:
    """Rounded, so that fractions which add up to the reorder point count as at it."""
    position: Floats = np.round(outlook.available + outlook.incoming, 6)
    return position


def _short(outlook: Outlook) -> tuple[list[int], list[str]]:
    """The shelves to order for, and the products that are as low but discontinued."""
    low = np.flatnonzero(_position(outlook) <= outlook.point).tolist()
    dropped = {sku for sku in outlook.sku[low] if outlook.products[sku].discontinued}
    return [shelf for shelf in low if outlook.sku[shelf] not in dropped], sorted(dropped)


def _advise(outlook: Outlook) -> list[Advice]:
    position, (needed, _) = _position(outlook), _short(outlook)
    if not needed:
        return []
    rate = np.where(outlook.sales_tell, outlook.demand.rate, np.nan)
    pack = outlook.per_product("case_pack")
    quantity = order_quantity(
        position, outlook.point, rate, outlook.lead_time[0], np.where(pack > 0, pack, 1)
    )
    lines = []
    for i in needed:
        outlook.context.deadline.check()
        product, units = outlook.products[outlook.sku[i]], round(float(quantity[i]), 6)
        lines.append(
            Advice(
                product.supplier,
                product.sku,
                outlook.location[i],
                units,
                round(units / pack[i]) if pack[i] > 0 else None,
                None if product.unit_cost is None else product.unit_cost * Decimal(str(units)),
                float(outlook.available[i]),
                float(outlook.incoming[i]),
                float(outlook.point[i]),
                "computed" if np.isnan(outlook.set_point[i]) else "imported",
            )
        )
    return sorted(lines, key=lambda line: (line.supplier is None, line.supplier))


def _one(line: Advice, context: ToolContext) -> str:
    say = context.say
    return say(
        "reorder.one",
        units=line.order_units,
        cases=say("reorder.cases", n=line.order_cases) if line.order_cases else "",
        product=context.name("product", line.product),
        location=context.name("location", line.location),
        supplier=say("reorder.supplier", name=context.name("supplier", line.supplier))
        if line.supplier
        else "",
        available=line.available,
        incoming=line.incoming,
        point=line.reorder_point,
    )


def _many(lines: Sequence[Advice], request: Request, context: ToolContext) -> str:
    say = context.say
    items = (
        say(
            "reorder.item",
            name=shelf_name(context, request, line.product, line.location),
            units=line.order_units,
        )
        for line in lines
    )
    units, cost = _totals(lines)
    uncosted = sum(line.order_cost is None for line in lines)
    by_location = only(request, "product") is not None
    return context.words.sentences(
        say(
            "reorder.locations" if by_location else "reorder.products",
            n=len(lines) if by_location else len({line.product for line in lines}),
            about=about(request, context),
            items=first_few(context, items, len(lines)),
        ),
        say("reorder.total_uncosted", units=units, n=uncosted)
        if cost is None
        else say("reorder.total", units=units, cost=context.money(cost)),
    )


def _totals(lines: Sequence[Advice]) -> tuple[float, Decimal | None]:
    costs = [line.order_cost for line in lines if line.order_cost is not None]
    cost = sum(costs, Decimal(0)) if len(costs) == len(lines) else None
    return sum(line.order_units for line in lines), cost


def _tables(
    lines: Sequence[Advice], context: ToolContext, *, with_source: bool
) -> list[ResultTable]:
    columns = Advice._fields if with_source else Advice._fields[:-1]
    rows = (
        (*line[:-1], context.say(f"reorder.source.{line.point_source}"))[: len(columns)]
        for line in lines
    )
    tables = [table(context, "reorder.title", columns, rows, len(lines))]
    by_supplier = defaultdict(list)
    for line in lines:
        by_supplier[line.supplier].append(line)
    if 1 < len(by_supplier) < len(lines):
        totals = [(name, len(own), *_totals(own)) for name, own in by_supplier.items()]
        summed = ("supplier", "order_lines", "order_units", "order_cost")
        tables.append(table(context, "reorder.by_supplier", summed, totals, len(totals)))
    return tables


def _export(context: ToolContext, _days: int) -> Iterator[Sequence[object]]:
    request = Request(tool="reorder")
    outlook = Outlook(request, context, needs_sales=False)
    if np.isnan(outlook.point).all():
        raise Refusal(context.say("reorder.no_points", about=""))
    return iter(_advise(outlook))


REORDER = Tool(
    "reorder",
    "What needs reordering (available plus incoming at or under the reorder point) and how much "
    "to order, in whole cases, by supplier",
    reorder,
    filters=SHELF_FILTERS,
)
REORDER_REPORT = Report(
    "reorder",
    ("supplier", "sku", "location", "quantity", "cases", "cost", *Advice._fields[6:]),
    _export,
)
