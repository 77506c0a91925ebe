"""Turns packs into units, and takes discounts and refunds off revenue."""

import re
from collections import defaultdict
from decimal import Decimal
from statistics import median

from assistant.kit import Batch, Job, quoted

_QUANTITIES = (
    *("quantity", "returned", "received_quantity", "outstanding"),
    *("on_hand", "available", "reserved", "unavailable", "damaged", "reorder_point", "on_order"),
)
_RATE = re.compile(r"-?(\d*[.,]?\d+) ?([%％折]?)")
_PACK_SIZE = re.compile(r"(?:1 ?[*x×:] ?)?(\d+)(?:\.0+)?")
_NUMBERED_PACK = re.compile(r"\D*(\d+)(?: ?-?(?:pack|pk|pcs|ct))?\W*", re.IGNORECASE)
_CENT = Decimal("0.01")


def convert_packs(batch: Batch, job: Job, *, ordering: bool = False) -> None:
    """Multiply the quantities of rows that are counted in packs by the units in a pack."""
    if batch.columns.keys().isdisjoint(("unit", "factor")):
        return
    stated = [
        _factor(sku, unit, factor, size, job, ordering)
        for sku, unit, factor, size in batch.each("sku", "unit", "factor", "pack_size")
    ]
    factors = [factor if factor and factor > 0 else 1 for factor in stated]
    if any(factor != 1 for factor in factors):
        priced = not batch.columns.keys().isdisjoint(("unit_cost", "unit_price"))
        job.outcome.note(
            "Quantities in packs are multiplied by their factor, to give units."
            + " The products' costs and prices are taken as those of one unit." * priced
        )
    units = zip(batch.get("unit"), stated, strict=True)
    batch.columns["unit"] = [None if factor else unit for unit, factor in units]
    for name in batch.columns.keys() & _QUANTITIES:
        pairs = zip(batch.get(name), factors, strict=True)
        batch.columns[name] = [n and round(n * factor, 6) for n, factor in pairs]


def _factor(
    sku: str, unit: str | None, factor: float | None, size: str | None, job: Job, ordering: bool
) -> float | None:
    """The units in a row's pack. None for single pieces, or with a warning where it is unclear."""
    if not unit:
        return factor
    if job.says("piece_or_pack", unit):
        found, unclear = factor if ordering else None, (factor or 1) > 1 or (ordering and size)
    elif not job.unit(unit):
        return None
    elif factor or not job.says("pack", unit):
        return factor
    else:
        # A supplier's "Box of 24" is broken up. A shop's own may be what it sells.
        written = _PACK_SIZE.fullmatch(size or "") or (ordering and _NUMBERED_PACK.fullmatch(unit))
        is_case = job.says("case", unit)
        usual = job.things["products"].rows[sku]["case_pack"] if is_case else None
        found, unclear = float(written[1]) if written else usual, ordering or is_case
    if unclear and not found:
        job.outcome.warnings[f"a row in {quoted(unit)} is taken as single units"] += 1
    return found


def work_out_revenue(batch: Batch, job: Job, counted: list[float]) -> None:
    """Quantity times price, less discounts. A line's price is for what it was `counted` in."""
    products, revenues = job.things["products"].rows, []
    gross = job.says("gross", job.header("revenue"))
    lines = batch.each("revenue", "sku", "quantity", "price", "discount")
    for (revenue, sku, units, price, discount), quantity, rate in zip(
        lines, counted, _discount_rates(batch, job), strict=True
    ):
        if price is None:
            price, quantity = products[sku]["unit_price"], units
        undiscounted = gross or revenue is None
        if revenue is None and price is not None:
            revenue = Decimal(repr(quantity)) * price
        if undiscounted and revenue and (discount or rate):
            revenue -= (discount or revenue * rate).copy_sign(revenue)
        revenues.append(revenue)
    batch.columns["revenue"] = revenues
    if "order_discount" in batch.columns or "order_refund" in batch.columns:
        _share_out_orders(batch, revenues, job)
    job.outcome.warnings["a sale has no revenue or price"] += sum(r is None for r in revenues)


def _discount_rates(batch: Batch, job: Job) -> list[Decimal]:
    """Each line's share off. A bare "Discount" is a rate only if it reads as one throughout."""
    stated = "discount_rate" in batch.columns
    field = "discount_rate" if stated else "discount_of_unknown_kind"
    header, cells = job.header(field), batch.get(field)
    parts = {cell: _RATE.fullmatch(cell) for cell in set(cells) if cell and cell.strip("0.,%")}
    if not parts or "discount" in batch.columns:
        return [Decimal()] * len(cells)
    figures = {cell: Decimal(m[1].replace(",", ".")) for cell, m in parts.items() if m}
    signs = {cell: m[2] for cell, m in parts.items() if m}
    bare = [figure for cell, figure in figures.items() if not signs[cell]]
    pays = job.says("share_paid", header)
    fractions = all(figure <= 1 if pays or stated else figure < 1 for figure in bare)
    # A column of nothing but 1 under "Discount %" is one percent, and not all of the price.
    scale = 1 if fractions and (pays or set(bare) != {1}) else 100 if stated else None
    if len(figures) < len(parts) or max(figures.values()) > 100:
        scale = None
    earlier = job.findings.setdefault(field, scale)
    if earlier != scale and not (earlier in (None, 100) and scale == 1):
        raise job.ambiguous(
            f"{quoted(header)} starts as a rate and goes on as something else. If it is money, say "
            f'--map "{header}=discount". To leave it out, --map "{header}=".'
        )
    if not earlier:
        job.outcome.note(
            f"Revenue is before the file's discounts. If {quoted(header)} is "
            f'money, import again with --map "{header}=discount". If it is a percentage, with '
            f'--map "{header}=discount_rate".'
        )
        return [Decimal()] * len(cells)
    rates = {c: n / {"": earlier, "折": 10}.get(signs[c], 100) for c, n in figures.items()}
    # In Chinese, a discount of 0.9 or 9折 is the share that is paid.
    usual = median(rates[cell] for cell in cells if cell in rates)
    if job.findings.setdefault("pays", "折" in signs.values() or (pays and usual >= 0.5)):
        rates = {cell: 1 - rate for cell, rate in rates.items()}
    job.outcome.note(
        f"{quoted(header)} is read as the share {'paid' if job.findings['pays'] else 'taken off'}. "
        f'If it is money, import again with --map "{header}=discount".'
    )
    return [rates.get(cell, Decimal()) for cell in cells]


def _share_out_orders(batch: Batch, revenues: list[Decimal | None], job: Job) -> None:
    """A discount or refund of a whole order comes off its lines, in proportion to their worth."""
    orders: dict[str, dict[int, Decimal]] = defaultdict(dict)
    for line, (order, revenue) in enumerate(batch.each("order_number", "revenue")):
        if order and revenue:
            orders[order][line] = revenue
    amounts = list(batch.each("order_discount", "order_refund", "order_subtotal"))
    for lines in orders.values():
        stated = zip(*(amounts[line] for line in lines), strict=True)
        discount, refund, subtotal = (next((n for n in each if n), Decimal()) for each in stated)
        left = whole = sum(lines.values(), Decimal())
        if subtotal:
            # The stated discount may include the lines' own, or be one on shipping.
            discount = min(abs(discount), max(whole - subtotal, Decimal()))
        if whole <= 0 or not (off := min(abs(discount) + abs(refund), whole)):
            continue
        job.outcome.note("Orders' discounts and partial refunds are shared over their lines.")
        for line, revenue in lines.items():
            share = (off * revenue / left).quantize(_CENT) if left else Decimal()
            revenues[line], off, left = revenue - share, off - share, left - revenue
