"""Time the forecasting and advice tools on synthetic stores of three sizes.

    python tests/benchmarks/advice.py [--products 50000] [--days 400] [--keep FOLDER]

Each product has 20 stock rows and 200 sales rows, spread over `--days`. The stores have a
hundredth, a tenth and all of `--products`. Exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from statistics import median_low

from assistant.domains.retail import DOMAIN
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Request
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import read_catalogue
from assistant.engine.domain.tools import ToolContext
from assistant.engine.storage.home import open_storage

TODAY = date(2030, 3, 6)
ROUNDS = 3
DEADLINE_SECONDS = 60
MOST_FOR_ONE_PRODUCT = 2
MOST_FOR_TEN_TIMES_THE_DATA = 12

CHAIN_WIDE = [Request(tool=name) for name in ("brief", "reorder", "spare")]
ONE_PRODUCT = [
    Request(tool=name, include={"product": ("P7",)})
    for name in ("arrivals", "forecast", "runout", "reorder", "spare")
]

# Table and columns, rows, and the values of row i. Multiplying by primes stands in for chance.
TABLES = [
    ("suppliers (name, lead_time_days)", "50", "'S' || i, 3 + i % 12"),
    (
        "locations (code, name, kind, region)",
        "20",
        "'L' || i, 'Place ' || i, iif(i = 0, 'warehouse', 'store'), 'R' || (i % 4)",
    ),
    (
        "products (sku, name, category, supplier, unit_cost, unit_price, case_pack)",
        ":products",
        "'P' || i, 'Item ' || i, 'C' || (i % 40), 'S' || (i % 50), 20000, 35000 + i, 6",
    ),
    (
        "stock (sku, location, on_hand, reorder_point)",
        ":products * 20",
        "'P' || (i / 20), 'L' || (i % 20), i * 7919 % 61, iif(i % 3, 5, NULL)",
    ),
    (
        "sales (date, sku, location, quantity)",
        ":products * 200",
        "date(:today, (i / :products * :days / 200 - :days) || ' days'), 'P' || (i % :products),"
        " 'L' || (1 + (i / :products + i % :products) % 19), 1 + i * 31 % 17",
    ),
    (
        'purchase_orders ("order", line, supplier, sku, location, quantity, ordered, promised,'
        " received)",
        ":products * 11",
        "'O' || i, 1, 'S' || (i % :products % 50), 'P' || (i % :products), 'L' || (i % 19), 24,"
        " date(:today, (i % 7 - 9 - i / :products * 30) || ' days'),"
        " date(:today, (i % 7 - 2 - i / :products * 30) || ' days'),"
        " iif(i < :products, NULL, date(:today, (i % 11 - i / :products * 30) || ' days'))",
    ),
    (
        "transfers (transfer, line, sku, from_location, to_location, quantity, expected, received)",
        ":products * 2",
        "'T' || i, 1, 'P' || (i % :products), 'L0', 'L' || (1 + i % 19), 6,"
        " date(:today, (2 - i / :products * 30) || ' days'),"
        " iif(i < :products, NULL, date(:today, (i % 3 - 28) || ' days'))",
    ),
]


def fill(database, products, days):
    values = {"products": products, "days": days, "today": TODAY.isoformat()}
    with database.write() as connection:
        if connection.exec_driver_sql("SELECT count(*) FROM products").scalar():
            return
        connection.exec_driver_sql("PRAGMA cache_size = -400000")
        for table, rows, columns in TABLES:
            connection.exec_driver_sql(
                f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n"
                f" WHERE i + 1 < {rows}) INSERT INTO {table} SELECT {columns} FROM n",
                values,
            )


@contextmanager
def store(folder, products, days):
    with closing(open_storage(folder / f"{products}-{days}", DOMAIN.schema)) as storage:
        fill(storage.data, products, days)
        with storage.data.read() as connection:
            catalogue = read_catalogue(connection, DOMAIN.dimensions)
            words = Wording(DOMAIN.templates, "en")
            yield ToolContext(connection, DOMAIN, catalogue, words, TODAY, "", Deadline(86_400))


def seconds(request, context, at_least):
    """Mean processor time of one run, over runs that take at least that long together."""
    started, runs = time.process_time(), 0
    while (spent := time.process_time() - started) < at_least:
        DOMAIN.tool[request.tool].run(request, context)
        runs += 1
    return spent / runs


def compare(folder, requests, small, large, days, most):
    """The stores take turns of equal length, so that a busy machine slows both alike."""
    print(f"{'':10}{small:>10,}{large:>10,} products; at most {most} times")
    passed = True
    with store(folder, small, days) as little, store(folder, large, days) as big:
        for request in requests:
            rounds = []
            for _ in range(ROUNDS):
                after = seconds(request, big, 0.5)
                before = seconds(request, little, max(after, 0.5))
                rounds.append((after / before, before, after))
            ratio, before, after = median_low(rounds)
            holds = ratio <= most and after < DEADLINE_SECONDS
            verdict = "" if holds else "missed"
            print(f"{request.tool:10}{before:9.4f}s{after:9.4f}s{ratio:7.1f} {verdict}")
            passed &= holds
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=50_000)
    parser.add_argument("--days", type=int, default=400)
    parser.add_argument("--keep", type=Path, help="build the stores here, or reuse them")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, size = args.keep or Path(scratch), args.products
        passed = [
            compare(folder, ONE_PRODUCT, size // 100, size, args.days, MOST_FOR_ONE_PRODUCT),
            compare(folder, CHAIN_WIDE, size // 10, size, args.days, MOST_FOR_TEN_TIMES_THE_DATA),
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
