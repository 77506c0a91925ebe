"""What can be measured in a shop."""

from typing import Any

from sqlalchemy import case, func, type_coerce

from assistant.kit import Derived, Expression, Fact, Measure, Money, days_between

from .conditions import is_delivered, is_sale_of_stockout
from .facts import (
    ADJUST,
    ADJUSTMENTS,
    INCOMING,
    LOSSES,
    ORDERS,
    SALES,
    STOCK,
    STORE_STOCK,
    SUPPLIER_RETURN,
    adjustments,
    available,
    incoming,
    outstanding,
)
from .tables import products, sales, stock
from .tables import purchase_orders as orders


def _valued(quantity: Expression, price: Expression) -> Expression:
    """Units times a product's price. No units are worth 0, even where the price is unknown."""
    worth = case((quantity == 0, 0), else_=quantity * type_coerce(price, quantity.type))
    return type_coerce(worth, Money)


def _priced(name: str, description: str, fact: Fact, value: Expression, **more: Any) -> Measure:
    """An amount of money that needs each row's product, for its cost or price."""
    return Measure(name, description, fact, value, "money", joins=("product",), **more)


def _adjusted(name: str, description: str, *reasons: str) -> tuple[Measure, ...]:
    """The units of the adjustments with these reasons, and for losses their value too."""
    units, kinds = adjustments.c.quantity, [f"{ADJUST}.{reason}" for reason in reasons]
    more: dict[str, Any] = {
        "where": lambda _: adjustments.c.kind.in_(kinds),
        "higher_is_worse": True,
    }
    value = _valued(units, products.c.unit_cost)
    return (
        Measure(name, description, ADJUSTMENTS, units, **more),
        _priced(f"{name}_value", f"{name} at today's cost", ADJUSTMENTS, value, **more),
    )[: 2 if reasons[0] in LOSSES else 1]


def _stocked(group_by: tuple[str, ...]) -> Fact:
    """What is stocked and did not sell counts as 0, but a warehouse is not a bad seller."""
    return STORE_STOCK if "location" in group_by else STOCK


def _abc_classes(revenues: list[float]) -> list[str]:
    """A runs through the product that reaches 80% of the revenue, and B through 95%."""
    classes, total, before = ["C"] * len(revenues), sum(revenues), 0.0
    # A hair under each limit, because a sum of floats may fall just short of it.
    a, b = (total * (share - 5e-12) for share in (0.8, 0.95))
    for index in sorted(range(len(revenues)), key=revenues.__getitem__, reverse=True):
        if revenues[index] > 0:
            classes[index] = "A" if before < a else "B" if before < b else "C"
        before += revenues[index]
    return classes


_cost_of_sales = _valued(sales.c.quantity, products.c.unit_cost)

MEASURES: tuple[Measure | Derived, ...] = (
    Measure("on_hand", "Physical units in stock now", STOCK, stock.c.on_hand),
    Measure(
        "on_hand_cases",
        "On hand in cases",
        STOCK,
        stock.c.on_hand / func.nullif(products.c.case_pack, 0),
        "ratio",
        unit="case",
        of="on_hand",
        joins=("product",),
    ),
    Measure("available", "On hand minus reserved", STOCK, available),
    Measure("reserved", "Units set aside for customers", STOCK, stock.c.reserved),
    Measure("reorder_point", "The level at which to reorder", STOCK, stock.c.reorder_point),
    _priced(
        "stock_value",
        "On hand times unit cost",
        STOCK,
        _valued(stock.c.on_hand, products.c.unit_cost),
    ),
    _priced(
        "retail_value",
        "On hand times unit price",
        STOCK,
        _valued(stock.c.on_hand, products.c.unit_price),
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
        default_days="demand",
        population=_stocked,
    ),
    Measure(
        "daily_revenue",
        "Revenue a day",
        SALES,
        sales.c.revenue,
        "money",
        aggregate="daily",
        default_days="demand",
    ),
    _priced(
        "gross_profit",
        "Revenue minus units sold at today's unit cost",
        SALES,
        type_coerce(sales.c.revenue - _cost_of_sales, Money),
        default_days=30,
    ),
    _priced(
        "cost_of_sales",
        "Units sold at today's unit cost",
        SALES,
        _cost_of_sales,
        default_days=30,
    ),
    _priced(
        "lost_sales",
        "Revenue lost each day to what is out of stock in stores now",
        SALES,
        _valued(sales.c.quantity, products.c.unit_price),
        aggregate="daily",
        where=is_sale_of_stockout,
        default_days="demand",
        higher_is_worse=True,
        present=True,
    ),
    Derived(
        "days_of_cover",
        "Available divided by daily demand",
        ("available", "daily_demand"),
        lambda units, demand: max(units, 0) / demand if demand > 0 else None,
        unit="day",
    ),
    Derived(
        "weeks_of_cover",
        "Days of cover, in weeks",
        ("available", "daily_demand"),
        lambda units, demand: max(units, 0) / demand / 7 if demand > 0 else None,
        unit="week",
        of="days_of_cover",
    ),
    Derived(
        "sell_through",
        "Units sold, as a percentage of those plus on hand",
        ("units", "on_hand"),
        lambda sold, held: 100 * sold / (sold + held) if sold + held > 0 else None,
        "percent",
    ),
    Derived(
        "stock_turn",
        "A year's cost of sales over stock value",
        ("cost_of_sales", "stock_value"),
        lambda cost, value: cost / value if value > 0 else None,
        default_days=365,
    ),
    Derived(
        "gmroi",
        "A year's gross profit over stock value",
        ("gross_profit", "stock_value"),
        lambda profit, value: profit / value if value > 0 else None,
        default_days=365,
    ),
    Derived(
        "abc_class",
        "Each product's ABC class by revenue",
        ("revenue",),
        _abc_classes,
        "text",
        default_days="abc",
        among="product",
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
    _priced(
        "supplier_spend",
        "Units ordered times unit cost",
        ORDERS,
        _valued(orders.c.quantity, products.c.unit_cost),
    ),
    _priced(
        "open_order_value",
        "Cost of the units still to come on purchase orders",
        ORDERS,
        _valued(outstanding(orders), products.c.unit_cost),
    ),
    Measure(
        "days_late",
        "Mean days from promised to received; early is negative",
        ORDERS,
        days_between(orders.c.promised, orders.c.received),
        "ratio",
        aggregate="mean",
        where=is_delivered,
        unit="day",
        higher_is_worse=True,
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
        where=is_delivered,
    ),
    Measure(
        "delivery_days",
        "Mean days from ordered to received",
        ORDERS,
        days_between(orders.c.ordered, orders.c.received),
        "ratio",
        aggregate="mean",
        where=is_delivered,
        unit="day",
        higher_is_worse=True,
    ),
    *_adjusted("written_off", "Units written off for any reason", *LOSSES),
    *_adjusted("shrinkage", "Units written off as missing or stolen", "shrinkage"),
    *_adjusted("damaged", "Units written off as damaged", "damage"),
    *_adjusted("expired", "Units written off as expired", "expiry"),
    *_adjusted("found_stock", "Units booked as found", "found"),
    *_adjusted("supplier_returns", "Units returned to suppliers", SUPPLIER_RETURN),
)
