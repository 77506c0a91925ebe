"""Seeded random stores, and their sums worked out with plain loops."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal

from tests.domains.retail.query_store import day

HISTORY = 420
VALUES = {
    "product": [f"P{n}" for n in range(8)],
    "location": ["La", "Lb", "Lc", "Lw"],
    "category": ["Ca", "Cb"],
    "supplier": ["Sa", "Sb"],
    "region": ["Ra", "Rb"],
    "kind": ["store", "warehouse"],
}
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
GRAINS = {
    "day": str,
    "week": lambda date: str(date - timedelta(date.weekday())),
    "month": lambda date: f"{date:%Y-%m}",
    "quarter": lambda date: f"{date.year}-Q{(date.month - 1) // 3 + 1}",
    "year": lambda date: str(date.year),
    "weekday": lambda date: WEEKDAYS[date.weekday()],
}


def times(quantity, price):
    if quantity == 0:
        return 0
    return None if price is None else Decimal(str(quantity)) * price


def profit(row):
    cost = times(row["quantity"], row["unit_cost"])
    return None if None in (cost, row["revenue"]) else row["revenue"] - cost


def to_come(line):
    arrived = line["received_quantity"]
    if arrived is None:
        arrived = line["quantity"] if line["received"] else 0
    return 0 if line["cancelled"] else max(line["quantity"] - arrived, 0)


def available(row):
    return row["on_hand"] - row["reserved"]


# Each measure's rows, and its value for one of them. None means that an input is missing.
MEASURES = {
    "on_hand": ("stock", lambda row: row["on_hand"]),
    "available": ("stock", available),
    "reorder_point": ("stock", lambda row: row["reorder_point"]),
    "stock_value": ("stock", lambda row: times(row["on_hand"], row["unit_cost"])),
    "retail_value": ("stock", lambda row: times(row["on_hand"], row["unit_price"])),
    "incoming": ("incoming", to_come),
    "units": ("sales", lambda row: row["quantity"]),
    "revenue": ("sales", lambda row: row["revenue"]),
    "gross_profit": ("sales", profit),
}
CONDITIONS = {
    "low": lambda row: available(row) <= max(row["reorder_point"] or 0, 0),
    "out_of_stock": lambda row: available(row) <= 0,
    "in_stock": lambda row: available(row) > 0,
    "negative": lambda row: row["on_hand"] < 0,
}


def random_rows(random):
    def maybe(value, chance=0.85):
        return value if random.random() < chance else None

    def price():
        return maybe(Decimal(random.randint(100, 99_999)) / 100)

    def one(dimension):
        return random.choice(VALUES[dimension])

    def line(**row):
        quantity, received = random.randint(1, 60), maybe(day(-random.randint(0, 20)), 0.5)
        part = maybe(random.randint(0, quantity + 5), 0.4) if received else None
        row |= {"sku": one("product"), "quantity": quantity, "cancelled": maybe(day(-1), 0.1)}
        return row | {"received": received, "received_quantity": part}

    shelves = [(sku, code) for sku in VALUES["product"] for code in VALUES["location"]]
    selling = [shelf for shelf in shelves if shelf[1] != "Lw" and random.random() < 0.7]
    offsets = [
        -HISTORY,
        -1,
        *(-random.randint(1, random.choice([60, HISTORY])) for _ in range(250)),
    ]
    quantities = [0, -2, 0.25, 1.5, *range(1, 12)]
    return {
        "suppliers": [{"name": name} for name in VALUES["supplier"]],
        "products": [
            {"sku": sku, "name": sku, "unit_cost": price(), "unit_price": price()}
            | {"category": maybe(one("category")), "supplier": maybe(one("supplier"))}
            for sku in VALUES["product"]
        ],
        "locations": [
            {"code": code, "name": code, "region": maybe(one("region"))}
            | {"kind": "warehouse" if code == "Lw" else "store"}
            for code in VALUES["location"]
        ],
        "stock": [
            {"sku": sku, "location": code, "reorder_point": maybe(random.randint(0, 12))}
            | {"on_hand": random.choice([*quantities, 0, 40]), "reserved": random.choice([0, 0, 3])}
            for sku, code in shelves
            if random.random() < 0.8
        ],
        "sales": [
            {"date": day(offset), "sku": sku, "location": code}
            | {"quantity": random.choice(quantities), "revenue": maybe(price() or 0, 0.98)}
            for offset, sku, code in sorted({(each, *random.choice(selling)) for each in offsets})
        ],
        "purchase_orders": [
            line(order=f"PO-{n // 2}", line=n, location=one("location"), supplier=one("supplier"))
            | {"ordered": day(-30), "promised": maybe(day(random.randint(-12, 6)))}
            for n in range(24)
        ],
        "transfers": [
            line(transfer=f"T-{n}", line=1, from_location="Lw", to_location=one("location"))
            for n in range(8)
        ],
    }


class Plain:
    """The same sums with loops, on rows that each carry their product and their location."""

    def __init__(self, rows):
        products = {row["sku"]: row for row in rows["products"]}
        places = {row["code"]: row for row in rows["locations"]}

        def joined(name):
            for row in rows[name]:
                code = row.get("to_location") or row["location"]
                keys = {"product": row["sku"], "location": code}
                yield products[row["sku"]] | places[code] | row | keys

        self.tables = {name: list(joined(name)) for name in ("stock", "sales", "purchase_orders")}
        # What is incoming goes by the product's supplier, since a transfer has none of its own.
        self.tables["incoming"] = [
            row | {"supplier": products[row["sku"]]["supplier"]}
            for row in (*joined("purchase_orders"), *joined("transfers"))
            if to_come(row)
        ]

    def rows(self, table, asked, period=None):
        return [
            row
            for row in self.tables[table]
            if all(row[name] in keys for name, keys in asked.include.items())
            and not any(row[name] in keys for name, keys in asked.exclude.items())
            and not (period and table == "sales" and not period.start <= row["date"] <= period.end)
        ]

    def values(self, measure, asked, period=None):
        """Each group's values, row by row."""
        table, value = MEASURES[measure]
        rows = self.rows(table, asked, period or asked.period)
        if asked.condition:
            matching = filter(CONDITIONS[asked.condition], self.rows("stock", asked))
            shelves = {(row["sku"], row["location"]) for row in matching}
            rows = [row for row in rows if (row["sku"], row["location"]) in shelves]
        groups = defaultdict(list)
        for row in rows:
            groups[key_of(row, asked.group_by)].append(value(row))
        return groups

    def sums(self, measure, asked, period=None):
        return {key: total(each) for key, each in self.values(measure, asked, period).items()}


def key_of(row, group_by):
    return tuple(GRAINS[name](row["date"]) if name in GRAINS else row[name] for name in group_by)


def total(values):
    known = [Decimal(str(value)) for value in values if value is not None]
    return sum(known) if known or not values else None
