"""Retail's dimensions and facts, and the trade's terms as SQL expressions."""

from sqlalchemy import Date, Table, case, cast, func, null, select, union_all

from assistant.kit import Dimension, Expression, Fact

from .tables import (
    OWN_ORDERS,
    OWN_TRANSFERS,
    ledger,
    locations,
    products,
    purchase_orders,
    sales,
    sales_days,
    stock,
    suppliers,
    transfers,
)

DEMAND_DAYS = 28
DAY_LIMITS = {"demand": DEMAND_DAYS, "dead": 90, "overstock": 90, "abc": 90}

# An adjustment's entry in the ledger has the kind "adjust_stock.<reason>".
ADJUST, SUPPLIER_RETURN = "adjust_stock", "supplier_return"
LOSSES = ("damage", "expiry", "shrinkage", "write_off")
GAINS = ("found", "customer_return", "addition")

DIMENSIONS = (
    Dimension(
        "product",
        products.c.sku,
        products.c.name,
        products.c.aliases,
        codes=(products.c.barcode,),
        variants=True,
    ),
    Dimension("location", locations.c.code, locations.c.name, locations.c.aliases),
    Dimension("category", products.c.category, aliases=products.c.category_aliases, via="product"),
    Dimension("region", locations.c.region, aliases=locations.c.region_aliases, via="location"),
    Dimension("kind", locations.c.kind, via="location"),
    Dimension(
        "supplier",
        suppliers.c.name,
        aliases=suppliers.c.aliases,
        via="product",
        link=products.c.supplier,
    ),
    Dimension("order", purchase_orders.c.order, exact=True),
    Dimension("transfer", transfers.c.transfer, exact=True),
)

available = stock.c.on_hand - stock.c.reserved


def outstanding(lines: Table) -> Expression:
    """Units of an order or transfer line that are still to come."""
    arrived = func.coalesce(
        lines.c.received_quantity, case((lines.c.received.is_(None), 0), else_=lines.c.quantity)
    )
    is_open = lines.c.cancelled.is_(None) & (lines.c.quantity > arrived)
    return case((is_open, lines.c.quantity - arrived), else_=0)


def _listed(lines: Table, number: str, own: str, location: str) -> Expression:
    """Units on the shop's own lines for a stock row that were still to come on its date."""
    settled = (lines.c.received >= stock.c.as_of) | (lines.c.cancelled >= stock.c.as_of)
    units = func.sum(case((settled, lines.c.quantity), else_=outstanding(lines)))
    here = (lines.c.sku == stock.c.sku, lines.c[location] == stock.c.location)
    listed = select(func.coalesce(units, 0)).where(*here, ~lines.c[number].startswith(own))
    return listed.correlate(stock).scalar_subquery()


_beyond_lines = (
    stock.c.on_order
    - _listed(purchase_orders, "order", OWN_ORDERS, "location")
    - _listed(transfers, "transfer", OWN_TRANSFERS, "to_location")
)
# What a stock file has on order, and no order or transfer accounts for. It has no date.
unlisted = select(stock.c.sku, stock.c.location, cast(null(), Date), _beyond_lines).where(
    stock.c.on_order > 0, _beyond_lines > 0
)
_ordered, _in_transit = outstanding(purchase_orders), outstanding(transfers)
incoming = union_all(
    select(
        purchase_orders.c.sku,
        purchase_orders.c.location,
        purchase_orders.c.promised,
        _ordered.label("units"),
    ).where(_ordered > 0),
    select(transfers.c.sku, transfers.c.to_location, transfers.c.expected, _in_transit).where(
        _in_transit > 0
    ),
    unlisted,
).subquery("incoming")

undone = select(ledger.c.reverses).where(ledger.c.reverses.is_not(None)).correlate(None)
adjustments = (
    select(*ledger.c["date", "sku", "location", "kind", "quantity"])
    .where(ledger.c.kind.startswith(ADJUST), ledger.c.id.not_in(undone))
    .subquery("adjustments")
)

_SHELF = {"product": stock.c.sku, "location": stock.c.location}
_in_store = (locations.c.code == stock.c.location) & (locations.c.kind == "store")

STOCK = Fact("stock", stock, _SHELF, as_of=stock.c.as_of)
STORE_STOCK = Fact("stock", stock.join(locations, _in_store), _SHELF)
SALES = Fact(
    "sales",
    sales,
    {"product": sales.c.sku, "location": sales.c.location},
    sales.c.date,
    covered=Fact("sales_days", sales_days, {"location": sales_days.c.location}, sales_days.c.date),
)
INCOMING = Fact(
    "incoming",
    incoming,
    {"product": incoming.c.sku, "location": incoming.c.location},
    sources=(purchase_orders, transfers, select(stock).where(stock.c.on_order >= 0).subquery()),
    due=incoming.c.promised,
)
ADJUSTMENTS = Fact(
    "adjustments",
    adjustments,
    {"product": adjustments.c.sku, "location": adjustments.c.location},
    adjustments.c.date,
    continuous=False,
    # They are recorded here and never imported, so having none is an answer.
    sources=(products,),
)
ORDERS = Fact(
    "orders",
    purchase_orders,
    {
        "order": purchase_orders.c.order,
        "product": purchase_orders.c.sku,
        "location": purchase_orders.c.location,
        "supplier": purchase_orders.c.supplier,
    },
    purchase_orders.c.ordered,
    continuous=False,
    due=purchase_orders.c.promised,
)
TRANSFERS = Fact(
    "transfers",
    transfers,
    {
        "transfer": transfers.c.transfer,
        "product": transfers.c.sku,
        "location": transfers.c.to_location,
    },
    transfers.c.shipped,
    roles={"from": transfers.c.from_location, "to": transfers.c.to_location},
    continuous=False,
    due=transfers.c.expected,
)
