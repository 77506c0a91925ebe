"""How retail's tables are imported and exported. The headers are in data/retail/imports/."""

from functools import partial

from sqlalchemy import Double, String

from assistant.kit import Imports, Link, Money, Target, shipped

from .. import tables
from ..actions.orders import ORDER, TRANSFER
from . import conflicts, rules

SUPPLIERS = Target(tables.suppliers, label="name")
LOCATIONS = Target(
    tables.locations, label="name", spare=tables.ATTRIBUTES, complete=rules.settle_kind
)
_SUPPLIER = Link("supplier", SUPPLIERS)
PRODUCTS = Target(
    tables.products,
    label="name",
    codes=("barcode",),
    links=(_SUPPLIER,),
    spare=tables.ATTRIBUTES,
    rare=("discontinued",),
    extras={"active": String(), "status": String()},
    prepare=rules.prepare_products,
)

_LOCATION = Link("location", LOCATIONS, default=rules.DEFAULT_LOCATION, details=("region",))
_PRODUCT = Link("sku", PRODUCTS, prefix="", details=("category",))
# A till's stock export is its catalogue too.
_WHOLE_PRODUCT = Link("sku", PRODUCTS, prefix="", details=tuple(PRODUCTS.fields)[1:])

# What the figures are counted in. A factor always applies, and a pack size only to a pack.
_UNITS = {"unit": String(), "factor": Double(), "pack_size": String(), "currency": String()}

STOCK = Target(
    tables.stock,
    links=(_WHOLE_PRODUCT, _LOCATION),
    adds=("on_hand", "reserved"),
    as_of="as_of",
    rare=("on_order",),
    extras={
        "available": Double(),
        "unavailable": Double(),
        "damaged": Double(),
        "is_damaged": String(),
        "tracked": String(),
        **_UNITS,
    },
    joins=("status", "damaged"),
    stand_ins={"on_hand": ("available",)},
    prepare=rules.prepare_stock,
    before_merge=rules.record_differences,
    lacking=conflicts.lacking_stock,
)

SALES = Target(
    tables.sales,
    links=(_PRODUCT, _LOCATION),
    adds=("quantity", "revenue"),
    extras={
        "price": Money(),
        "discount": Money(),
        "discount_rate": String(),
        "discount_of_unknown_kind": String(),
        "order_number": String(),
        "order_discount": Money(),
        "order_refund": Money(),
        "order_subtotal": Money(),
        "returned": Double(),
        "refunded": Money(),
        "status": String(),
        "is_void": String(),
        "is_return": String(),
        **_UNITS,
    },
    joins=("status",),
    prepare=rules.prepare_sales,
    before_merge=rules.record_days,
)

PURCHASE_ORDERS = Target(
    tables.purchase_orders,
    links=(_PRODUCT, _LOCATION, _SUPPLIER),
    line="line",
    extras={"status": String(), "outstanding": Double(), **_UNITS},
    joins=("status",),
    rare=("cancelled",),
    prepare=rules.prepare_orders,
    before_merge=partial(conflicts.keep_later_lines, ORDER),
    lacking=partial(conflicts.lacking_lines, ORDER),
)

TRANSFERS = Target(
    tables.transfers,
    links=(_PRODUCT, Link("from_location", LOCATIONS), Link("to_location", LOCATIONS)),
    line="line",
    extras={"status": String(), "outstanding": Double(), **_UNITS},
    joins=("status",),
    rare=("cancelled",),
    prepare=rules.prepare_transfers,
    before_merge=partial(conflicts.keep_later_lines, TRANSFER),
    lacking=partial(conflicts.lacking_lines, TRANSFER),
)

IMPORTS = Imports(
    (SUPPLIERS, LOCATIONS, PRODUCTS, STOCK, SALES, PURCHASE_ORDERS, TRANSFERS),
    layouts=shipped("data") / "retail" / "imports",
)
