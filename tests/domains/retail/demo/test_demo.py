"""The demo chain tells the same stories on every date."""

import sqlite3
from datetime import date, timedelta

import pytest

from assistant.domains.retail import DOMAIN
from assistant.domains.retail.demo import fill
from assistant.domains.retail.tables import metadata
from assistant.engine.core.wording import CJK
from assistant.engine.storage.database import Database

# A leap day, a Monday in high summer, and a Sunday just after the new year.
DATES = (date(2028, 2, 29), date(2026, 7, 20), date(2027, 1, 3))


class Demo:
    def __init__(self, path, today):
        database = Database(f"sqlite:///{path}")
        with database.write() as connection:
            metadata.create_all(connection)
            fill(connection, today)
        database.close()
        self.today, self.db = today, sqlite3.connect(path)

    def day(self, offset):
        return (self.today + timedelta(offset)).isoformat()

    def rows(self, sql, *values):
        return self.db.execute(sql, values).fetchall()

    def one(self, sql, *values):
        [(value,)] = self.rows(sql, *values)
        return value

    def sku(self, name):
        return self.one("select sku from products where name = ?", name)

    def shelf(self, name, location):
        """On hand, reserved and daily demand."""
        where, values = "sku = ? and location = ?", (self.sku(name), location)
        [row] = self.rows(f"select on_hand, reserved from stock where {where}", *values)
        sold = f"select total(quantity) from sales where {where} and date >= ?"
        return (*row, self.one(sold, *values, self.day(-28)) / 28)


@pytest.fixture(scope="module")
def demos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    made = {today: Demo(folder / f"{today}.db", today) for today in DATES}
    yield made
    for each in made.values():
        each.db.close()


@pytest.fixture(params=DATES, ids=str)
def demo(request, demos):
    return demos[request.param]


def test_stock_and_order_numbers_are_the_same_on_every_date(demos):
    for sql in (
        "select sku, location, on_hand, reserved, reorder_point from stock",
        'select "order", line, sku, location, quantity from purchase_orders',
        "select transfer, sku, from_location, to_location, quantity from transfers",
    ):
        first, *others = (sorted(each.rows(sql)) for each in demos.values())
        assert first
        assert others == [first, first]


def test_two_years_of_sales_end_yesterday(demo):
    span = demo.rows("select min(date), max(date), count(distinct date) from sales")
    assert span == [(demo.day(-731), demo.day(-1), 731)]
    assert demo.rows("select distinct as_of from stock") == [(demo.day(0),)]


def test_lychee_soda_runs_out_at_suzhou_before_its_late_order_and_wuxi_can_spare_some(demo):
    assert demo.shelf("Lychee Soda", "SUZ") == (36, 0, 12)
    assert demo.shelf("Lychee Soda", "WUX") == (312, 0, 4)
    assert demo.shelf("Lychee Soda", "KSW") == (0, 0, 0)
    coming = 'select "order", supplier from purchase_orders where received is null and sku = ?'
    assert demo.rows(coming, demo.sku("Lychee Soda")) == [("PO-21021", "Riverbend Bottling")]


def test_one_supplier_is_a_week_late_and_one_is_never_late(demo):
    delay = "julianday(received) - julianday(promised)"
    sql = f"select avg({delay}), max({delay}) from purchase_orders where supplier = ?"
    assert demo.rows(sql, "Riverbend Bottling")[0][0] == pytest.approx(7, abs=0.5)
    assert demo.rows(sql, "Morning Bell Bakery") == [(0, 0)]


def test_three_orders_are_overdue_and_one_is_due_today(demo):
    due = demo.rows(
        """select "order", name, location, quantity - coalesce(received_quantity, 0), promised
        from purchase_orders join products using (sku)
        where (received is null or received_quantity < quantity) and promised <= ? order by 1""",
        demo.day(0),
    )
    assert due == [
        ("PO-21004", "Black Gel Pen", "CKG", 96, demo.day(-1)),
        ("PO-21011", "Lager 330ml", "SZX", 48, demo.day(-3)),
        ("PO-21021", "Lychee Soda", "SUZ", 240, demo.day(-2)),
        ("PO-21030", "Canned Latte 240ml", "NGB", 48, demo.day(0)),
    ]


def test_three_transfers_are_in_transit(demo):
    assert demo.rows(
        """select transfer, name, to_location, quantity, expected
        from transfers join products using (sku) where received is null order by 1"""
    ) == [
        ("TF-5180", "Pocket Tissues 10-Pack", "FOS", 48, demo.day(1)),
        ("TF-5181", "Mint Gum", "WUX", 20, demo.day(0)),
        ("TF-5182", "Braised Beef Cup Noodles", "CKG", 60, demo.day(3)),
    ]


def test_nothing_was_received_today_or_later(demo):
    for table in ("purchase_orders", "transfers"):
        assert demo.one(f"select max(received) from {table}") < demo.day(0)


def test_the_stock_outs_and_the_reservation_hold(demo):
    assert demo.shelf("Sesame Wafers", "CTU") == (0, 0, 2)
    assert demo.shelf("Sesame Wafers", "KSW") == (480, 0, 0)
    coming = "select count(*) from purchase_orders where received is null and sku = ?"
    assert demo.one(coming, demo.sku("Sesame Wafers")) == 0
    assert demo.shelf("Pocket Tissues 10-Pack", "FOS")[0] == 0
    assert demo.shelf("Pu'er Gift Tin", "SZX")[:2] == (40, 30)


def test_three_products_are_dead_and_one_is_new(demo):
    sold = "select name from sales join products using (sku) group by sku having"
    dead = demo.rows(f"{sold} max(date) < ? order by 1", demo.day(-90))
    assert dead == [("Durian Crisps",), ("Selfie Stick",), ("Wired Earphones",)]
    assert demo.rows(f"{sold} min(date) = ?", demo.day(-21)) == [("Aloe Drink 500ml",)]


def test_the_ledger_adds_up_to_the_stock(demo):
    entries = "select sku, location, sum(change) from ledger where kind = 'import' group by 1, 2"
    stock = "select sku, location, on_hand from stock where on_hand <> 0"
    assert sorted(demo.rows(entries)) == sorted(demo.rows(stock))


def test_sales_have_weekends_seasons_and_growth(demos):
    demo = demos[DATES[0]]

    def units(where, *values):
        return demo.one(f"select sum(quantity) from sales where {where}", *values)

    assert units("strftime('%w', date) = '6'") > 1.3 * units("strftime('%w', date) = '1'")
    month, cone = "sku = ? and strftime('%m', date) = ?", demo.sku("Vanilla Ice Cream Cone")
    assert units(month, cone, "07") > 2 * units(month, cone, "01")
    growth = units("date >= ?", demo.day(-365)) / units("date < ?", demo.day(-365))
    assert growth == pytest.approx(1.12, abs=0.02)


def test_every_product_has_its_own_names_and_a_valid_barcode(demos):
    products = demos[DATES[0]].rows("select name, aliases, barcode from products")
    assert all(len(set(column)) == len(products) >= 150 for column in zip(*products, strict=True))
    for name, alias, barcode in products:
        assert name.isascii()
        assert CJK.search(alias)
        assert sum(int(digit) * (1, 3)[at % 2] for at, digit in enumerate(barcode)) % 10 == 0


def test_eight_locations_lie_in_three_regions(demos):
    regions = "select region, count(*), sum(kind = 'warehouse') from locations group by 1"
    assert sorted(demos[DATES[0]].rows(regions)) == [
        ("East China", 4, 1),
        ("South China", 2, 0),
        ("Southwest China", 2, 0),
    ]


def test_every_demo_document_says_that_it_is_synthetic():
    texts = [path.read_text(encoding="utf-8") for path in DOMAIN.demo_documents.glob("*.md")]
    assert len(texts) >= 8
    assert all("synthetic" in text or "合成" in text for text in texts)
