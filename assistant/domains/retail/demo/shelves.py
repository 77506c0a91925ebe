"""The demo's stock. No quantity here depends on the date."""

from datetime import date, datetime, time
from math import ceil
from random import Random

from .chain import Chain, Row

_SAFETY_DAYS = 4
_SHARE_LOW = 0.02
_SHARE_RESERVED = 0.03


def stock_rows(chain: Chain, random: Random, today: date) -> list[Row]:
    rows: dict[tuple[str, str], Row] = {}
    in_stories = chain.stories.skus
    for sku, product in chain.products.items():
        days = chain.suppliers[product.supplier].lead_time_days + _SAFETY_DAYS
        for code, location in chain.locations.items():
            point = ceil(product.daily_units * location.size * days) + 2
            on_hand = ceil(point * random.uniform(1.6, 3.4))
            reserved = 0
            luck = 1.0 if sku in in_stories else random.random()
            if luck < _SHARE_LOW:
                on_hand = int(point * random.random())
            elif luck < _SHARE_LOW + _SHARE_RESERVED:
                reserved = ceil(on_hand / 10)
            rows[sku, code] = {"on_hand": on_hand, "reserved": reserved, "reorder_point": point}
    for shelf in chain.stories.shelves:
        rows[shelf["sku"], shelf["location"]] |= shelf
    return [row | {"sku": sku, "location": at, "as_of": today} for (sku, at), row in rows.items()]


def opening_entry(stock: Row) -> Row:
    """The ledger row that explains a stock row."""
    return {
        "at": datetime.combine(stock["as_of"], time()),
        "date": stock["as_of"],
        "user": "demo",
        "kind": "import",
        "sku": stock["sku"],
        "location": stock["location"],
        "change": stock["on_hand"],
    }
