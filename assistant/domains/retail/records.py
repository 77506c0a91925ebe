"""The things that staff look up: products, suppliers, locations, orders and transfers."""

from sqlalchemy import func, select, type_coerce

from assistant.kit import Fact, Field, Money, Record

from .facts import ORDERS, TRANSFERS, outstanding
from .tables import locations, products, suppliers, transfers
from .tables import purchase_orders as orders

_lead_time = (
    select(suppliers.c.lead_time_days)
    .where(suppliers.c.name == products.c.supplier)
    .scalar_subquery()
)

_categories = (
    select(products.c.category, func.count().label("products"))
    .where(products.c.category.is_not(None))
    .group_by(products.c.category)
    .subquery("categories")
)

RECORDS = (
    Record(
        "product",
        "Catalogue facts",
        Fact("products", products, {"product": products.c.sku}),
        (
            Field("product", products.c.sku, dimension="product"),
            Field("sku", products.c.sku),
            Field("category", products.c.category, dimension="category"),
            Field("supplier", products.c.supplier, dimension="supplier"),
            Field("unit_price", products.c.unit_price, "money"),
            Field("unit_cost", products.c.unit_cost, "money"),
            Field(
                "unit_margin",
                type_coerce(products.c.unit_price - products.c.unit_cost, Money),
                "money",
            ),
            Field("case_pack", products.c.case_pack, "number"),
            Field("barcode", products.c.barcode),
            Field("lead_time_days", _lead_time, "number", unit="day"),
        ),
        shows=("sku", "category", "supplier", "unit_price"),
    ),
    Record(
        "category",
        "The categories, and how many products each has",
        Fact("categories", _categories, {"category": _categories.c.category}),
        (
            Field("category", _categories.c.category, dimension="category"),
            Field("products", _categories.c.products, "number"),
        ),
    ),
    Record(
        "supplier",
        "Suppliers and their stated lead times",
        Fact("suppliers", suppliers, {"supplier": suppliers.c.name}),
        (
            Field("supplier", suppliers.c.name, dimension="supplier"),
            Field("lead_time_days", suppliers.c.lead_time_days, "number", unit="day"),
        ),
    ),
    Record(
        "location",
        "Stores and warehouses",
        Fact("locations", locations, {"location": locations.c.code}),
        (
            Field("location", locations.c.code, dimension="location"),
            Field("kind", locations.c.kind, dimension="kind"),
            Field("region", locations.c.region, dimension="region"),
        ),
    ),
    Record(
        "order",
        "Purchase order lines",
        ORDERS,
        (
            Field("order", orders.c.order, dimension="order"),
            Field("supplier", orders.c.supplier, dimension="supplier"),
            Field("product", orders.c.sku, dimension="product"),
            Field("location", orders.c.location, dimension="location"),
            Field("quantity", orders.c.quantity, "number"),
            Field("outstanding", outstanding(orders), "number"),
            Field("ordered", orders.c.ordered, "date"),
            Field("promised", orders.c.promised, "date"),
            Field("received", orders.c.received, "date"),
            Field("cancelled", orders.c.cancelled, "date"),
        ),
        newest_first=True,
    ),
    Record(
        "transfer",
        "Transfer lines",
        TRANSFERS,
        (
            Field("transfer", transfers.c.transfer, dimension="transfer"),
            Field("product", transfers.c.sku, dimension="product"),
            Field("from", transfers.c.from_location, dimension="location"),
            Field("to", transfers.c.to_location, dimension="location"),
            Field("quantity", transfers.c.quantity, "number"),
            Field("outstanding", outstanding(transfers), "number"),
            Field("shipped", transfers.c.shipped, "date"),
            Field("expected", transfers.c.expected, "date"),
            Field("received", transfers.c.received, "date"),
            Field("cancelled", transfers.c.cancelled, "date"),
        ),
        newest_first=True,
    ),
)
