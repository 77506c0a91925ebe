"""Saves a small synthetic home, as an installed release writes it, for test_format_1.py to open.

    python tests/releases/make_home.py PATH/TO/RELEASE/bin/assistant tests/releases/format_1

Databases are saved as SQL, so that they can be reviewed. format_1 comes from commit 8fa55f1.
It stands for what users have on disk, so never edit it or make it again with newer code.
"""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

TODAY = "2025-06-18"
TABLES = ("products", "locations", "suppliers", "stock", "sales", "purchase_orders", "transfers")
FILES = {
    "shop/locations.csv": "code,name\nHB,Harbour\nML,Millbrook\n",
    "shop/suppliers.csv": "code,name,lead_time_days\nS1,Fernway Supply,5\n",
    "shop/products.csv": "sku,name,category,price,cost,supplier\n"
    "K1,Copper Kettle,Kitchen,40,22,S1\nC1,Beeswax Candle,Home,6.5,2,S1\n"
    "M1,Blue Mug,Kitchen,9,3,S1\nM2,Green Mug,Kitchen,9,3,S1\n",
    "shop/stock.csv": "sku,location,on_hand\nK1,HB,31\nK1,ML,12\nC1,HB,80\nC1,ML,47\n"
    "M1,HB,23\nM1,ML,5\nM2,HB,64\nM2,ML,18\n",
    "shop/sales.csv": "date,sku,location,quantity,revenue\n"
    "2025-05-06,K1,HB,2,80\n2025-05-20,C1,ML,4,26\n2025-06-16,M1,HB,3,27\n",
    "shop/purchase_orders.csv": "po_number,sku,location,supplier,quantity,ordered_on,expected_on,"
    "status\nPO-7,K1,ML,S1,15,2025-06-16,2025-06-21,open\n",
    "returns.md": "# Returns\n\nCustomers may return a kettle within 45 days.\n",
    "count.csv": "SKU,Location,Tally\nM2,ML,19\n",
}
THREADS = {
    "done": [
        "Remember that my store is Millbrook",
        "Transfer 6 beeswax candles from Harbour to Millbrook",
        "yes",
    ],
    "long": [
        "How many copper kettles at Harbour?",
        *["Revenue last month", "What is on order for Millbrook?"] * 2,
        "How many blue mugs at Harbour?",
    ],
    "waiting": ["Transfer 9 green mugs from Harbour to Millbrook"],
    "asked": ["Transfer 4 mugs from Harbour to Millbrook"],
}


def make(command, target, scratch):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"ASSISTANT_HOME": "home", "ASSISTANT_TODAY": TODAY, "ASSISTANT_EMBEDDINGS": "none"}

    def run(*arguments, text=""):
        return subprocess.check_output(
            [command, *arguments], cwd=scratch, env=env, input=text, encoding="utf-8-sig"
        )

    def save(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.removeprefix("\ufeff"), encoding="utf-8")

    for name, text in FILES.items():
        save(scratch / name, text)
    run("import", "shop")
    run("import", "count.csv", "--as", "stock", "--map", "Tally=on_hand")
    run("docs", "add", "returns.md")
    run("users", "add", "ann", "--role", "manager", "--password-stdin", text="a long password\n")
    turns = [{"thread": t, "user": "ann", "message": m} for t in THREADS for m in THREADS[t]]
    print(run("chat", "--jsonl", text="".join(json.dumps(turn) + "\n" for turn in turns)))
    for table in TABLES:
        save(target / "exports" / f"{table}.csv", run("export", table))
    for name in ("data", "state"):
        with closing(sqlite3.connect(scratch / "home" / "retail" / f"{name}.db")) as database:
            save(target / f"{name}.sql", "\n".join(database.iterdump()) + "\n")
    save(target / "saved_at.txt", f"{time.time():.0f}\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        make(sys.argv[1], Path(sys.argv[2]), Path(folder))
