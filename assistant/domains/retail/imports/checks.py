"""Stops an import whose figures do not mean what their headers suggest."""

from collections import defaultdict
from decimal import Decimal
from itertools import groupby

from assistant.kit import Batch, Job, quoted

# Tax, discounts and shipping keep a total within these multiples of quantity times price.
_LEAST, _MOST = Decimal("0.7"), Decimal("1.3")
_MONEY = {"revenue", "price", "unit_cost", "unit_price"}


def check_units(batch: Batch, job: Job) -> None:
    """Cases cannot be added to bottles, nor dollars to yen."""
    if "currency" in batch.columns and not _MONEY.isdisjoint(batch.columns):
        currencies = sorted({each.upper() for each in batch.get("currency") if each})
        if len(currencies) > 1:
            raise _mixed(f"its amounts are in {' and '.join(currencies)}", "currency", job)
    units: dict[str, str] = {}
    for sku, written in batch.each("sku", "unit") if "unit" in batch.columns else ():
        if written and not written[0].isdigit():
            first = units.setdefault(sku, written)
            if first != written and job.unit(first) != job.unit(written):
                raise _mixed(f"{quoted(sku)} is counted in {first} and in {written}", "unit", job)


def check_cost(batch: Batch, job: Job) -> None:
    """A bare "Cost" that is above the price until it is shared out is that of the whole row."""
    if not (batch.first and "unit_cost" in job.guessed):
        return
    rows = batch.each("unit_cost", "unit_price", "on_hand")
    signs = [
        price < cost <= price * Decimal(repr(units))
        for cost, price, units in rows
        if cost and price and (units or 0) > 1
    ]
    if sum(signs) > max(1, len(signs) / 2):
        raise _misread("unit_cost", "the cost of all a row's units", "", job)


def check_amounts(batch: Batch, job: Job) -> None:
    """A bare "Price" may be a line's total, and a "Total" that of its receipt."""
    if not batch.first:
        return
    if "price" in job.guessed and "revenue" not in batch.columns and _price_is_a_total(batch):
        raise _misread("price", "each line's total", "revenue", job)
    priced = {"revenue", "price"} <= batch.columns.keys() and "revenue" not in job.told
    if (priced or "revenue" in job.guessed) and _revenue_is_a_receipt_s(batch, job):
        raise _misread("revenue", "the total of a whole receipt", "", job)


def _price_is_a_total(batch: Batch) -> bool:
    """Whether most products' prices rise in step with their quantities."""
    prices: dict[str, dict[float, Decimal]] = defaultdict(dict)
    for sku, quantity, price in batch.each("sku", "quantity", "price"):
        if quantity and price:
            prices[sku][abs(quantity)] = abs(price)
    in_step = [
        _spread([float(price) / quantity for quantity, price in seen.items()]) < 1.02
        and _spread([*map(float, seen.values())]) > 1.2
        for seen in prices.values()
        if len(seen) > 1
    ]
    return sum(in_step) > len(in_step) / 2


def _revenue_is_a_receipt_s(batch: Batch, job: Job) -> bool:
    """Whether one amount stands on, or above, several lines and is what they come to together."""
    # With no price, a product is worth the least that any line gives for it.
    least: dict[str, Decimal] = {}
    for sku, quantity, revenue in batch.each("sku", "quantity", "revenue"):
        if quantity and revenue:
            each = abs(revenue / Decimal(repr(quantity)))
            least[sku] = min(each, least.get(sku, each))
    products, lines, amount = job.things["products"].rows, [], None
    for day, sku, quantity, price, revenue in batch.each(
        "date", "sku", "quantity", "price", "revenue"
    ):
        amount = amount if revenue is None else revenue
        if price := price or products[sku]["unit_price"] or least.get(sku):
            lines.append(((day, amount), price * Decimal(repr(quantity))))
    shared = 0
    for (_, amount), run in groupby(lines, lambda line: line[0]):
        own = [worth for _, worth in run]
        if amount and len(own) > 1 and 0 < _LEAST * sum(own) <= amount <= _MOST * sum(own):
            shared += len(own) * (abs(amount - sum(own)) < abs(amount - own[0]))
    return shared > len(lines) / 10


def _spread(figures: list[float]) -> float:
    return max(figures) / min(figures)


def _mixed(problem: str, field: str, job: Job) -> Exception:
    return job.ambiguous(
        f"{problem}, which are not converted. Export it in one {field}. "
        f'If the figures are in one already, say --map "{job.header(field)}=".'
    )


def _misread(field: str, meaning: str, instead: str, job: Job) -> Exception:
    header = job.header(field)
    return job.ambiguous(
        f"{quoted(header)} looks like {meaning}. If it is, say "
        f'--map "{header}={instead}". If not, --map "{header}={field}".'
    )
