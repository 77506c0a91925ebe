"""The retail tables. Quantities may be fractional or negative; money is exact."""

from pathlib import Path

from sqlalchemy import (
    JSON,
    Column,
    Date,
    DateTime,
    Double,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    text,
)

from assistant.kit import Money, Schema

metadata = MetaData()
SCHEMA = Schema("retail", metadata, Path(__file__).parent / "migrations")

# Spare columns for what else a products or locations file groups its rows by, such as a brand.
ATTRIBUTES = tuple(f"attribute_{letter}" for letter in "abcdefgh")

suppliers = Table(
    "suppliers",
    metadata,
    Column("name", String, primary_key=True),
    Column("aliases", String),
    Column("lead_time_days", Double),
)

products = Table(
    "products",
    metadata,
    Column("sku", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("aliases", String),
    Column("category", String, index=True),
    Column("category_aliases", String),
    Column("supplier", String, index=True),
    Column("unit_cost", Money),
    Column("unit_price", Money),
    Column("case_pack", Double),
    Column("barcode", String),
    *(Column(name, String) for name in ATTRIBUTES),
    # "yes" for a product that is no longer bought, and else NULL.
    Column("discontinued", String),
)

locations = Table(
    "locations",
    metadata,
    Column("code", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("aliases", String),
    Column("kind", String, nullable=False, server_default="store"),
    Column("region", String),
    Column("region_aliases", String),
    *(Column(name, String) for name in ATTRIBUTES),
)

_STATED = text("on_order IS NOT NULL")
stock = Table(
    "stock",
    metadata,
    Column("sku", String, primary_key=True),
    Column("location", String, primary_key=True),
    Column("on_hand", Double, nullable=False),
    Column("reserved", Double, nullable=False, server_default="0"),
    Column("reorder_point", Double),
    # The day of the last import or count that set this row.
    Column("as_of", Date),
    # What the stock file said was on its way. Orders and transfers may list the same units.
    Column("on_order", Double),
    Index("ix_stock_on_order", "on_order", sqlite_where=_STATED, postgresql_where=_STATED),
    sqlite_with_rowid=False,
)

# One row for each product, location and day. Revenue is NULL where no price was known.
sales = Table(
    "sales",
    metadata,
    Column("date", Date, primary_key=True),
    Column("sku", String, primary_key=True),
    Column("location", String, primary_key=True),
    Column("quantity", Double, nullable=False),
    Column("revenue", Money),
    Index("ix_sales_sku", "sku", "date"),
    sqlite_with_rowid=False,
)

# The days for which each location's sales have been imported.
sales_days = Table(
    "sales_days",
    metadata,
    Column("date", Date, primary_key=True),
    Column("location", String, primary_key=True),
    sqlite_with_rowid=False,
)

# Orders and transfers that are made here are numbered apart from those of the shop's own system.
OWN_ORDERS, OWN_TRANSFERS = "APO-", "ATR-"

# For orders and transfers alike: `received` with no `received_quantity` means in full, and a
# line stays open for the part that has not come, unless it is cancelled.
purchase_orders = Table(
    "purchase_orders",
    metadata,
    Column("order", String, primary_key=True),
    Column("line", Integer, primary_key=True, autoincrement=False),
    Column("supplier", String),
    Column("sku", String, nullable=False, index=True),
    Column("location", String, nullable=False),
    Column("quantity", Double, nullable=False),
    Column("ordered", Date),
    Column("promised", Date),
    Column("received", Date),
    Column("received_quantity", Double),
    Column("cancelled", Date),
    # This and the transfers' index hold all that an arrival estimate reads of past deliveries.
    Index("ix_purchase_orders_history", "supplier", "received", "order", "ordered", "promised"),
)

transfers = Table(
    "transfers",
    metadata,
    Column("transfer", String, primary_key=True),
    Column("line", Integer, primary_key=True, autoincrement=False),
    Column("sku", String, nullable=False, index=True),
    Column("from_location", String, nullable=False),
    Column("to_location", String, nullable=False),
    Column("quantity", Double, nullable=False),
    Column("shipped", Date),
    Column("expected", Date),
    Column("received", Date),
    Column("received_quantity", Double),
    Column("cancelled", Date),
    Index(
        "ix_transfers_history",
        "from_location",
        "to_location",
        "received",
        "transfer",
        "shipped",
        "expected",
    ),
)

# Append-only. For each product and location, the changes add up to what is on hand.
ledger = Table(
    "ledger",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("date", Date, nullable=False),
    Column("user", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("sku", String, nullable=False),
    # Empty for a change to the product itself, such as its price.
    Column("location", String, nullable=False),
    Column("change", Double, nullable=False),
    # The order, transfer or file behind the change.
    Column("reference", String),
    Column("reason", String),
    # The entry that this one undoes.
    Column("reverses", Integer),
    # The rest is empty for imports. Entries that were confirmed together share a batch.
    Column("batch", Integer),
    # The units involved: an order has some, though it changes nothing on hand.
    Column("quantity", Double),
    # What else the entry overwrote, so that an undo can put it back.
    Column("detail", JSON),
    # The manager who approved what `user` asked for.
    Column("approved_by", String),
    Index("ix_ledger_sku", "sku", "location"),
)
