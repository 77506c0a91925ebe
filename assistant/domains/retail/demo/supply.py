"""The demo's orders and transfers: a year of history, and what is still on its way.

Days are counted from today until the rows are numbered, so that the numbers never change.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import product as pairs
from math import ceil
from random import Random

from .chain import Chain, Location, Product, Row

_HISTORY_DAYS = 365
_DAYS_BETWEEN_ORDERS = 28
_DAYS_BETWEEN_TRANSFERS = 2
# Nothing but its story has happened to a story's product in this many days.
_QUIET_DAYS = 45
_DATES = ("ordered", "promised", "shipped", "expected", "received")


def order_rows(chain: Chain, random: Random, today: date) -> list[Row]:
    orders = [*_routine_orders(chain, random), *_story_orders(chain)]
    return _numbered(orders, "order", "PO-", 20001, "ordered", today)


def transfer_rows(chain: Chain, random: Random, today: date) -> list[Row]:
    transfers = [*_routine_transfers(chain, random), *_story_transfers(chain)]
    return _numbered(transfers, "transfer", "TF-", 5001, "shipped", today)


def _routine_orders(chain: Chain, random: Random) -> Iterator[list[Row]]:
    for supplier, location in pairs(chain.suppliers.values(), chain.locations.values()):
        goods = [each for each in chain.products.values() if each.supplier == supplier.name]
        first = random.randrange(_DAYS_BETWEEN_ORDERS) - _HISTORY_DAYS
        for ordered in range(first, 0, _DAYS_BETWEEN_ORDERS):
            promised = ordered + supplier.lead_time_days
            delay = random.triangular(
                supplier.least_delay, supplier.most_delay, supplier.usual_delay
            )
            received = promised + round(delay)
            if promised <= 0 <= received:
                continue  # Only the stories are overdue or due today.
            order = {
                "supplier": supplier.name,
                "location": location.code,
                "ordered": ordered,
                "promised": promised,
                "received": received if received < 0 else None,
                "received_quantity": None,
            }
            picked = random.sample(_movable(chain, goods, ordered), random.randint(1, 3))
            yield [order | _line(each, location, days=21) for each in picked]


def _story_orders(chain: Chain) -> Iterator[list[Row]]:
    for story in chain.stories.orders:
        supplier = chain.suppliers[chain.products[story["sku"]].supplier]
        yield [
            story
            | {
                "supplier": supplier.name,
                "ordered": story["promised"] - supplier.lead_time_days,
                "received": story["promised"] if "arrived" in story else None,
                "received_quantity": story.get("arrived"),
            }
        ]


def _routine_transfers(chain: Chain, random: Random) -> Iterator[list[Row]]:
    goods, places = list(chain.products.values()), list(chain.locations.values())
    # They stop a week ago, so that only the stories are in transit.
    for shipped in range(-_HISTORY_DAYS, -7, _DAYS_BETWEEN_TRANSFERS):
        to = random.choice(chain.stores)
        near = [
            each
            for each in places
            if each != to and (each.region == to.region or each.kind == "warehouse")
        ]
        row = _route(random.choice(near), to, shipped)
        row["received"] = row["expected"] + random.choice((0, 0, 0, 0, 1, 1, 2))
        yield [row | _line(random.choice(_movable(chain, goods, shipped)), to, days=7)]


def _story_transfers(chain: Chain) -> Iterator[list[Row]]:
    for story in chain.stories.transfers:
        source, to = chain.locations[story["from"]], chain.locations[story["to"]]
        yield [story | _route(source, to, story["shipped"])]


def _route(source: Location, to: Location, shipped: int) -> Row:
    return {
        "from_location": source.code,
        "to_location": to.code,
        "shipped": shipped,
        "expected": shipped + (1 if source.region == to.region else to.transit_days),
        "received": None,
    }


def _movable(chain: Chain, goods: list[Product], day: int) -> list[Product]:
    stories = chain.stories
    still = stories.skus if day > -_QUIET_DAYS else {*stories.last_sold, *stories.first_sold}
    return [each for each in goods if each.sku not in still]


def _line(product: Product, location: Location, days: int) -> Row:
    """Whole cases, enough for so many days."""
    pack = product.case_pack or 1
    cases = ceil(product.daily_units * location.size * days / pack)
    return {"sku": product.sku, "quantity": cases * pack}


def _numbered(
    orders: list[list[Row]], key: str, prefix: str, first: int, by: str, today: date
) -> list[Row]:
    rows = []
    for number, lines in enumerate(sorted(orders, key=lambda lines: lines[0][by]), first):
        for line, row in enumerate(lines, 1):
            dates = {
                name: today + timedelta(row[name]) for name in _DATES if row.get(name) is not None
            }
            rows.append(row | dates | {key: f"{prefix}{number}", "line": line})
    return rows
