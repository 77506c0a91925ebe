"""What needs reordering, and how much."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from assistant.kit import (
    MAX_LINES,
    Refusal,
    Report,
    Request,
    Result,
    ResultTable,
    Tool,
    ToolContext,
)

from ..forecasts.demand import Floats
from ..forecasts.replenishment import COVER_DAYS, order_quantity, up_to, within_budget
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
    if (cover := outlook.assumed.cover_days) and not outlook.daily_demand.any():
        raise Refusal(say("runout.nothing_sells", about=subject))
    (lines, budget_note), (short, dropped) = _afforded(_advise(outlook), outlook), _short(outlook)
    names = first_few(context, (context.name("product", sku) for sku in dropped), len(dropped))
    passed_over = say("reorder.discontinued", n=len(dropped), names=names) if dropped else ""
    by_sales = bool(lines) and outlook.sales_tell[short].any()
    computed = int(np.isnan(outlook.set_point).sum()) - unjudged
    notes = context.words.sentences(
        budget_note,
        say("assume.working_cover", days=cover) if cover else "",
        say("reorder.working", days=COVER_DAYS) if by_sales and not cover else "",
        say("assume.points") if outlook.moves_points and not cover else "",
        say("reorder.working_unsold") if lines and not by_sales else "",
        passed_over if lines else "",
        say("reorder.computed", n=computed, days=ASSUMED_LEAD_DAYS) if computed else "",
        say("reorder.unjudged", n=unjudged) if unjudged else "",
        outlook.caveats(projected=False),
    )
    if not lines:
        text = say("reorder.none", about=subject)
        if budget_note:
            text = say("assume.nothing_fits", about=subject)
        elif dropped:
            text = context.words.sentences(say("reorder.none_else", about=subject), passed_over)
        elif cover:
            text = say("assume.covered", about=subject, days=cover)
        elif len(outlook) == 1:
            figures = {"available": outlook.available[0], "incoming": outlook.incoming[0]}
            text = say("reorder.not_needed", about=subject, point=outlook.point[0], **figures)
        return Result(text=context.words.sentences(text, notes))

    first = lines[0]
    text = (
        _one(first, context, "assume.one" if cover else "reorder.one")
        if len(lines) == 1
        else _many(lines, request, context)
    )
    return Result(
        text=f"{text}\n{notes}",
        tables=_tables(lines, context, with_source=computed > 0),
        keys=keys_of(
            product=(line.product for line in lines),
            location=(line.location for line in lines),
            supplier=(line.supplier for line in lines),
        ),
        # One line over the limit is enough to have the whole refused, and not cut short.
        suggestion=Request.of([*_orders(lines[: MAX_LINES + 1])]),
    )


def _orders(lines: Sequence[Advice]) -> Iterator[Request]:
    """Where suppliers differ they are named, so that "only that supplier's" can pick lines."""
    several = len({line.supplier for line in lines}) > 1
    for line in lines:
        include: dict[str, tuple[str, ...]] = {
            "product": (line.product,),
            "location": (line.location,),
        }
        include |= {"supplier": (line.supplier,)} if several and line.supplier else {}
        yield Request(tool="create_order", include=include, quantity=line.order_units)


def _position(outlook: Outlook) -> Floats:
    """Rounded, so that fractions which add up to the reorder point count as at it."""
    position: Floats = np.round(outlook.available + outlook.incoming, 6)
    return position


def _short(outlook: Outlook) -> tuple[list[int], list[str]]:
    """The shelves to order for, and the products that are as low but discontinued."""
    position, days, demand = _position(outlook), outlook.assumed.cover_days, outlook.daily_demand
    is_low = (
        (demand > 0) & (position < np.round(days * demand, 6))
        if days
        else position <= outlook.point
    )
    low = np.flatnonzero(is_low).tolist()
    dropped = {sku for sku in outlook.sku[low] if outlook.products[sku].discontinued}
    return [shelf for shelf in low if outlook.sku[shelf] not in dropped], sorted(dropped)


def _advise(outlook: Outlook) -> list[Advice]:
    position, (needed, _) = _position(outlook), _short(outlook)
    if not needed:
        return []
    rate = np.where(outlook.sales_tell, outlook.demand.rate, np.nan)
    pack = outlook.per_product("case_pack")
    step = np.where(pack > 0, pack, 1)
    if days := outlook.assumed.cover_days:
        quantity = up_to(position, days * outlook.daily_demand, step)
    else:
        quantity = order_quantity(position, outlook.point, rate, outlook.lead_time[0], step)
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


def _afforded(lines: list[Advice], outlook: Outlook) -> tuple[list[Advice], str]:
    """What a budget buys, going first to the least cover, and a note on what it does not."""
    context, budget = outlook.context, outlook.assumed.budget
    if budget is None or not lines:
        return lines, ""
    shelves = zip(outlook.sku, outlook.location, strict=True)
    demand = dict(zip(shelves, outlook.daily_demand, strict=True))

    def cover(line: Advice) -> float:
        rate = demand[line.product, line.location]
        return (line.available + line.incoming) / rate if rate > 0 else np.inf

    costed = sorted((line for line in lines if line.order_cost is not None), key=cover)
    units = np.array([line.order_units for line in costed], float)
    costs = np.array([line.order_cost for line in costed], float) / units
    packs = units / np.array([line.order_cases or line.order_units for line in costed], float)
    afforded = within_budget(units, costs, packs, budget).round(6).tolist()
    kept = [
        line._replace(
            order_units=n,
            order_cases=line.order_cases and round(n / pack),
            order_cost=outlook.products[line.product].unit_cost * Decimal(str(n)),
        )
        for line, n, pack in zip(costed, afforded, packs, strict=True)
        if n
    ]
    cut, whole = int((afforded < units).sum()), context.money(float(units @ costs))
    return kept, context.words.sentences(
        context.say("assume.over_budget", cost=whole, n=cut) if cut else "",
        context.say("assume.uncosted", n=len(lines) - len(costed))
        if len(costed) < len(lines)
        else "",
        context.say("assume.in_budget") if len(kept) == len(lines) and not cut else "",
    )


def _one(line: Advice, context: ToolContext, template: str) -> str:
    say = context.say
    return say(
        template,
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
    stands_for=("create_order",),
)
REORDER_REPORT = Report(
    "reorder",
    ("supplier", "sku", "location", "quantity", "cases", "cost", *Advice._fields[6:]),
    _export,
)
