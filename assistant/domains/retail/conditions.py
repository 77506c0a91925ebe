"""The conditions that staff ask about: low, dead, overdue and the like."""

from sqlalchemy import case, func, select, tuple_

from assistant.kit import Condition, Equals, Expression, Scope

from .facts import ORDERS, SALES, STOCK, STORE_STOCK, TRANSFERS, available, outstanding
from .tables import purchase_orders as orders
from .tables import sales, stock, transfers

_SHELF = ("product", "location")
_STORE_SHELVES = select(stock.c.sku, stock.c.location).select_from(STORE_STOCK.rows).correlate(None)


def is_delivered(_scope: Scope) -> Expression:
    return orders.c.received.is_not(None)


def is_sale_of_stockout(_scope: Scope) -> Expression:
    """A sale of a product that is now out of stock at the store that sold it."""
    return tuple_(sales.c.sku, sales.c.location).in_(_STORE_SHELVES.where(available <= 0))


def _is_dead(scope: Scope) -> Expression:
    period = scope.request.period or scope.last_days("dead")
    sold = select(sales.c.sku, sales.c.location).where(
        sales.c.date.between(period.start, period.end), sales.c.quantity > 0, *scope.filters(SALES)
    )
    # A place with no imported day has not been seen to sell nothing.
    held = (stock.c.on_hand > 0) & (scope.known_days(stock.c.location, period) > 0)
    if any(scope.root(name) == "location" for name in scope.request.group_by):
        unsold = _STORE_SHELVES.where(held, *scope.filters(STOCK)).except_(sold)
        return tuple_(stock.c.sku, stock.c.location).in_(unsold)
    return held & ~sold.where(sales.c.sku == stock.c.sku).exists()


def _is_overstocked(scope: Scope) -> Expression:
    period = scope.request.period or scope.last_days("demand")
    sold = (
        select(sales.c.sku, sales.c.location, func.sum(sales.c.quantity).label("units"))
        .where(sales.c.date.between(period.start, period.end), *scope.filters(SALES))
        .group_by(sales.c.sku, sales.c.location)
        .subquery()
    )
    same_shelf = (sold.c.sku == stock.c.sku) & (sold.c.location == stock.c.location)
    enough = func.coalesce(sold.c.units, 0) * scope.day_limits["overstock"]
    shelves = _STORE_SHELVES.outerjoin(sold, same_shelf).where(
        available > 0,
        available * scope.known_days(stock.c.location, period) > enough,
        *scope.filters(STOCK),
    )
    return tuple_(stock.c.sku, stock.c.location).in_(shelves)


CONDITIONS = (
    Condition(
        "low",
        "Available is at or under the reorder point",
        STOCK,
        lambda _: (available <= stock.c.reorder_point) | (available <= 0),
        _SHELF,
        ("available", "reorder_point"),
        needs=func.coalesce(stock.c.reorder_point, case((available <= 0, 0))),
    ),
    Condition(
        "out_of_stock",
        "Available is 0 or less",
        STOCK,
        lambda _: available <= 0,
        _SHELF,
        ("available",),
    ),
    Condition(
        "in_stock",
        "Some is available",
        STOCK,
        lambda _: available > 0,
        _SHELF,
        ("on_hand", "available"),
    ),
    Condition(
        "negative", "On hand is below 0", STOCK, lambda _: stock.c.on_hand < 0, _SHELF, ("on_hand",)
    ),
    Condition(
        "dead",
        "On hand, with no sale lately, or in the period",
        STOCK,
        _is_dead,
        ("product",),
        ("on_hand", "stock_value"),
        looks_back=(SALES, "dead"),
    ),
    Condition(
        "overstock",
        "At a store, with too many days of cover or no demand",
        STOCK,
        _is_overstocked,
        _SHELF,
        ("available", "stock_value"),
        looks_back=(SALES, "demand"),
    ),
    *(
        Condition(
            f"class_{letter.lower()}",
            f"In ABC class {letter}",
            SALES,
            Equals("abc_class", letter),
            ("product",),
            ("abc_class",),
        )
        for letter in "ABC"
    ),
    Condition(
        "open", "An order line not yet received in full", ORDERS, lambda _: outstanding(orders) > 0
    ),
    Condition(
        "overdue",
        "An open order line promised before today",
        ORDERS,
        lambda scope: (outstanding(orders) > 0) & (orders.c.promised < scope.today),
        needs=case((orders.c.promised.is_not(None) | (outstanding(orders) == 0), 1)),
    ),
    Condition(
        "due",
        "An open order line. A period applies to its promised date",
        ORDERS,
        lambda _: outstanding(orders) > 0,
        dated_by=orders.c.promised,
    ),
    Condition(
        "delivered", "An order line that has come", ORDERS, is_delivered, dated_by=orders.c.received
    ),
    Condition(
        "in_transit", "A transfer not yet received", TRANSFERS, lambda _: outstanding(transfers) > 0
    ),
)
