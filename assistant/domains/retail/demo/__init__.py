"""Lantern Mart, a synthetic convenience chain whose sales end yesterday.

Sales follow the calendar, but the stock rows, the order and transfer numbers and these stories
are the same on every date, so that a scripted demo can rely on them:

- Lychee Soda (荔枝汽水) is about to run out at Suzhou: 36 on hand, and 12 sold a day. Order
  PO-21021 for 240 is two days overdue, and Riverbend Bottling is usually a week late, so it will
  come too late. Wuxi has 312 and sells 4 a day. Kunshan Warehouse has none.
- Sesame Wafers (芝麻威化) are out of stock at Chengdu with nothing coming. The warehouse has 480.
- Pocket Tissues are out of stock at Foshan, and transfer TF-5180 brings 48 tomorrow.
- Two things are due today: 48 Canned Latte at Ningbo (PO-21030) and 20 Mint Gum at Wuxi (TF-5181).
- Two more orders are overdue: 96 Black Gel Pens for Chongqing (PO-21004), and the last 48 of 120
  Lager 330ml for Shenzhen (PO-21011).
- Shenzhen has 40 Pu'er Gift Tins, of which 30 are reserved.
- Durian Crisps, Wired Earphones and the Selfie Stick are the chain's only dead stock.
- Aloe Drink is new: it has been on sale for three weeks.
- Morning Bell Bakery is never late.
"""

from datetime import date
from random import Random

from sqlalchemy import Connection, insert

from .. import tables
from .chain import SEED, read_chain
from .shelves import opening_entry, stock_rows
from .supply import order_rows, transfer_rows


def fill(connection: Connection, today: date) -> None:
    """Fill the empty retail tables."""
    # NumPy is slow to import, and only the first start needs it here.
    from .sales import insert_sales

    chain, random = read_chain(), Random(SEED)
    stock = stock_rows(chain, random, today)
    for table, rows in (
        (tables.suppliers, [vars(each) for each in chain.suppliers.values()]),
        (tables.products, [vars(each) for each in chain.products.values()]),
        (tables.locations, [vars(each) for each in chain.locations.values()]),
        (tables.stock, stock),
        (tables.ledger, [opening_entry(row) for row in stock if row["on_hand"]]),
        (tables.purchase_orders, order_rows(chain, random, today)),
        (tables.transfers, transfer_rows(chain, random, today)),
    ):
        connection.execute(insert(table), rows)  # It ignores the keys that are not columns.
    insert_sales(connection, chain, today)
