"""Times a draft of 100 tables against one of 10, and of a large table against a small one.

python -m tests.benchmarks.drafting
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import chdir, closing
from pathlib import Path

from click.testing import CliRunner

from assistant.cli import main

ROWS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})"
# Each table of things points to the one before, in chains of five.
PAIR = f"""
CREATE TABLE site{{n}} (id INTEGER PRIMARY KEY, name TEXT, kind TEXT, parent REFERENCES site{{up}});
{ROWS.format(rows=200)} INSERT INTO site{{n}} SELECT i, 'Site ' || i, 'k' || (i % 5), i FROM n;
CREATE TABLE job{{n}} (id INTEGER PRIMARY KEY, site REFERENCES site{{n}}, day TEXT, status TEXT,
  amount REAL, rating INTEGER);
{ROWS} INSERT INTO job{{n}} SELECT i, 1 + i % 200, date('2025-01-01', (i % 300) || ' days'),
  's' || (i % 3), i % 97, i % 5 FROM n;
"""


def seconds(tables, rows):
    """The fastest of five drafts, in processor time, without the start of Python."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with closing(sqlite3.connect("their.db")) as database:
            for n in range(tables // 2):
                database.executescript(PAIR.format(n=n, up=n - bool(n % 5), rows=rows))
        times = []
        for name in "abcde":
            started = time.process_time()
            CliRunner().invoke(main, ["new-domain", name, "--from-database", "sqlite:///their.db"])
            times.append(time.process_time() - started)
            assert Path(name, "facts.py").is_file()
        return min(times)


def within(most, title, small, large):
    print(f"{title}: {small:.3f} s and {large:.3f} s, {large / small:.1f} times (at most {most})")
    return large / small <= most


if __name__ == "__main__":
    tables = within(12, "10 and 100 tables", seconds(10, 2000), seconds(100, 2000))
    rows = within(1.5, "30,000 and 1,000,000 rows", seconds(2, 30_000), seconds(2, 1_000_000))
    sys.exit(not (tables and rows))
