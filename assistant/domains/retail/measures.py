"""What can be measured in a shop, and the conditions that staff ask about."""

from sqlalchemy import case, func, select, type_coerce

from assistant.kit import Condition, Derived, Expression, Fact, Measure, Money, Scope, days_between

from .facts import (
    DEAD_DAYS,
    DEMAND_DAYS,
    INCOMING,
    ORDERS,
    SALES,
    STOCK,
    STORE_STOCK,
    TRANSFERS,
    available,
    incoming,
    outstanding,
)
from .tables import products, sales, stock, transfers
from .tables import purchase_orders as orders


def _valued(quantity: Expression, price: Expression, sku: Expression) -> Expression:
    """Units times a product's price. No units are worth 0, even where the price is unknown."""
    each = select(price).where(products.c.sku == sku).correlate_except(products).scalar_subquery()
    worth = case((quantity == 0, 0), else_=quantity * type_coerce(each, quantity.type))
    return type_coerce(worth, Money)


def _stocked(group_by: tuple[str, ...]) -> Fact:
    """What is stocked and did not sell counts as 0, but a warehouse is not a bad seller."""
    return STORE_STOCK if {"location", "region", "kind"} & set(group_by) else STOCK


def _delivered(_scope: Scope) -> Expression:
    return orders.c.received.is_not(None)


def _is_dead(scope: Scope) -> Expression:
    period = scope.request.period or scope.last_days(DEAD_DAYS)
    sold = select(sales.c.sku).where(
        sales.c.sku == stock.c.sku,
        sales.c.date.between(period.start, period.end),
        sales.c.quantity > 0,
        *scope.filters(SALES),
    )
    return (stock.c.on_hand > 0) & ~sold.exists()


_case_pack = (
    select(func.nullif(products.c.case_pack, 0))
    .where(products.c.sku == stock.c.sku)
    .scalar_subquery()
)
_cost_of_sales = _valued(sales.c.quantity, products.c.unit_cost, sales.c.sku)

MEASURES = (
    Measure("on_hand", "Physical units in stock now", STOCK, stock.c.on_hand),
    Measure(
        "on_hand_cases",
        "On hand in cases",
        STOCK,
        stock.c.on_hand / _case_pack,
        "ratio",
        unit="case",
        of="on_hand",
    ),
    Measure("available", "On hand minus reserved", STOCK, available),
    Measure("reserved", "Units set aside for customers", STOCK, stock.c.reserved),
    Measure("reorder_point", "The level at which to reorder", STOCK, stock.c.reorder_point),
    Measure(
        "stock_value",
        "On hand times unit cost",
        STOCK,
        _valued(stock.c.on_hand, products.c.unit_cost, stock.c.sku),
        "money",
    ),
    Measure(
        "retail_value",
        "On hand times unit price",
        STOCK,
        _valued(stock.c.on_hand, products.c.unit_price, stock.c.sku),
        "money",
    ),
    Measure("incoming", "Units on open orders and transfers", INCOMING, incoming.c.units),
    Measure(
        "units",
        "Units sold, net of returns. Ranks best and worst sellers",
        SALES,
        sales.c.quantity,
        default_days=30,
        population=_stocked,
    ),
    Measure(
        "revenue",
        "Sales in money",
        SALES,
        sales.c.revenue,
        "money",
        default_days=30,
        population=_stocked,
    ),
    Measure(
        "daily_demand",
        "Units sold a day",
        SALES,
        sales.c.quantity,
        "ratio",
        aggregate="daily",
        default_days=DEMAND_DAYS,
        population=_stocked,
    ),
    Measure(
        "daily_revenue",
        "Revenue a day",
        SALES,
        sales.c.revenue,
        "money",
        aggregate="daily",
        default_days=DEMAND_DAYS,
    ),
    Measure(
        "gross_profit",
        "Revenue minus units sold at today's unit cost",
        SALES,
        type_coerce(sales.c.revenue - _cost_of_sales, Money),
        "money",
        default_days=30,
    ),
    Derived(
        "days_of_cover",
        "Available divided by daily demand",
        ("available", "daily_demand"),
        lambda units, demand: max(units, 0) / demand if demand > 0 else None,
        unit="day",
    ),
    Derived(
        "average_price",
        "Revenue for each unit sold",
        ("revenue", "units"),
        lambda revenue, units: revenue / units if units > 0 else None,
        "money",
    ),
    Derived(
        "gross_margin",
        "Gross profit as a percentage of revenue",
        ("gross_profit", "revenue"),
        lambda profit, revenue: 100 * profit / revenue if revenue > 0 else None,
        "percent",
    ),
    Measure("purchased_units", "Units ordered from suppliers", ORDERS, orders.c.quantity),
    Measure(
        "open_order_value",
        "Cost of the units still to come on purchase orders",
        ORDERS,
        _valued(outstanding(orders), products.c.unit_cost, orders.c.sku),
        "money",
    ),
    Measure(
        "days_late",
        "Mean days from promised to received; early is negative",
        ORDERS,
        days_between(orders.c.promised, orders.c.received),
        "ratio",
        aggregate="mean",
        where=_delivered,
        unit="day",
    ),
    Measure(
        "on_time_rate",
        "Percentage of deliveries received by the promised date",
        ORDERS,
        case(
            (orders.c.received <= orders.c.promised, 100),
            (orders.c.received > orders.c.promised, 0),
        ),
        "percent",
        aggregate="mean",
        where=_delivered,
    ),
    Measure(
        "delivery_days",
        "Mean days from ordered to received",
        ORDERS,
        days_between(orders.c.ordered, orders.c.received),
        "ratio",
        aggregate="mean",
        where=_delivered,
        unit="day",
    ),
)

_SHELF = ("product", "location")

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
        "On hand, with no sale in the period (default 90 days)",
        STOCK,
        _is_dead,
        ("product",),
        ("on_hand", "stock_value"),
        looks_back=(SALES, DEAD_DAYS),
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
        "delivered", "An order line that has come", ORDERS, _delivered, dated_by=orders.c.received
    ),
    Condition(
        "in_transit", "A transfer not yet received", TRANSFERS, lambda _: outstanding(transfers) > 0
    ),
)
