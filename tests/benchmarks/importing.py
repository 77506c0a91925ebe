"""Times `assistant import` on synthetic sales against a bare csv and sqlite3 load.

    python tests/benchmarks/importing.py 250000 1000000

Both run as processes of their own, into the same table with the same indexes. The times are CPU
seconds, start-up and the undo record included. It fails if a million rows or more take over 2
times as long, or over 1 GB.
"""

import csv
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path

PRODUCTS, STORES, SOLD_A_DAY = 5000, 20, 700
MOST_RATIO, MOST_MEGABYTES = 2, 1024


def sales():
    """Day by day, as a till exports them, with each product and store once a day."""
    chance = random.Random(1)
    prices = [chance.randint(50, 9999) for _ in range(PRODUCTS)]
    for number in count():
        day = (date(2020, 1, 1) + timedelta(number)).isoformat()
        for store in range(STORES):
            for product in chance.sample(range(PRODUCTS), SOLD_A_DAY):
                units = 1 + int(chance.expovariate(0.25))
                yield day, f"P{product:05}", f"S{store:02}", units, units * prices[product] / 100


def load_bare(database, path):
    with sqlite3.connect(database) as connection, Path(path).open(newline="") as file:
        rows = islice(csv.reader(file), 1, None)
        connection.executemany("INSERT INTO sales VALUES (?, ?, ?, ?, ?)", rows)


def copy_schema(source, destination):
    wanted = "SELECT sql FROM sqlite_master WHERE tbl_name = 'sales' AND sql IS NOT NULL"
    with sqlite3.connect(source) as old, sqlite3.connect(destination) as new:
        for (statement,) in old.execute(wanted):
            new.execute(statement)


def measure(*arguments):
    """CPU seconds and peak megabytes of one Python process."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return usage.ru_utime + usage.ru_stime, megabytes


def compare(rows, folder):
    path, stored = folder / "sales.csv", folder / "home/retail/data.db"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["date", "sku", "location", "quantity", "revenue"])
        writer.writerows(islice(sales(), rows))
    seconds, megabytes = measure("-m", "assistant", "--home", folder / "home", "import", path)
    with sqlite3.connect(stored) as connection:
        assert connection.execute("SELECT count(*) FROM sales").fetchone() == (rows,)
    copy_schema(stored, folder / "bare.db")
    bare, _ = measure(__file__, "--bare", folder / "bare.db", path)
    print(
        f"{rows:,} rows: import {seconds:.1f} s, bare {bare:.1f} s, "
        f"ratio {seconds / bare:.2f}, peak {megabytes:.0f} MB"
    )
    # With fewer rows, start-up is too much of the time for the ratio to say anything.
    return (rows < 1_000_000 or seconds <= MOST_RATIO * bare) and megabytes < MOST_MEGABYTES


def main(arguments):
    if arguments[:1] == ["--bare"]:
        return load_bare(*arguments[1:])
    passed = []
    for rows in map(int, arguments or ["1000000"]):
        with tempfile.TemporaryDirectory() as folder:
            passed.append(compare(rows, Path(folder)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
