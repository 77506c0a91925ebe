"""A simulated till and chat both change one store, which must stay true or say what it lacks."""

import random
from collections import Counter, defaultdict
from contextlib import closing
from datetime import date, timedelta
from itertools import product

import pytest
from sqlalchemy import select

from assistant.domains.retail import DOMAIN
from assistant.domains.retail.facts import SALES
from assistant.domains.retail.tables import products, stock
from assistant.engine.importing.exporting import table_rows
from assistant.engine.importing.history import undo_import
from assistant.engine.importing.importer import import_files
from assistant.engine.importing.options import ImportOptions
from assistant.engine.importing.undo import RestsOnIt
from assistant.engine.storage.home import open_storage
from assistant.kit import Period, Request, missing_days
from tests.backends import home_url
from tests.domains.retail.actions.small_store import Store

SKUS, PLACES, START = ("CUP", "JUG", "PAN"), ("A", "B"), date(2031, 3, 3)
SHELVES = list(product(SKUS, PLACES))
DAY = timedelta(1)


class Office(Store):
    """The assistant's store, which takes files as well as actions."""

    def __init__(self, folder):
        self.folder = folder
        self.storage = open_storage(folder / "retail", DOMAIN.schema, home_url(folder))
        self.database, self.user, self.language, self.today = self.storage.data, "ana", "en", START

    def load(self, name, rows, **options):
        (path := self.folder / name).write_text("\n".join(",".join(map(str, r)) for r in rows))
        options = ImportOptions(**options)
        return str(import_files(self.storage, DOMAIN.imports, [path], options, today=self.today))

    def undo(self):
        undo_import(self.storage, DOMAIN.imports)

    def exports(self):
        with self.database.read() as connection:
            tables = (table_rows(connection, target) for target in DOMAIN.imports.targets)
            exports = [(columns, list(rows)) for columns, rows in tables]
        return exports, self.state(("stock", "sales_days", "ledger"))

    def close(self):
        self.storage.close()


@pytest.fixture
def office(tmp_path):
    with closing(Office(tmp_path)) as office:
        yield office


class Chain:
    """The truth, and how much of it has been sent. The till never hears of receipts in chat."""

    def __init__(self, office, seed):
        self.office, self.chance = office, random.Random(seed)
        self.stock = dict.fromkeys(SHELVES, 2000)
        # What the till moved on each day, and the last day that the office can know of.
        self.moved, self.known = defaultdict(Counter), dict.fromkeys(SHELVES, date.min)
        self.sold, self.sent_sales = {}, set()
        self.orders, self.open, self.open_in_office, self.settled = {}, set(), set(), set()
        self.waiting, self.sent = [], []

    def sell(self, day):
        for sku, place in SHELVES:
            self.sold[day, sku, place] = units = self.chance.randint(1, 9)
            self.move(day, (sku, place), -units)

    def move(self, day, shelf, units):
        self.stock[shelf] += units
        self.moved[shelf][day] += units

    def close_day(self, day):
        self.sell(day)
        if self.open and self.chance.random() < 0.3:
            self.open.remove(number := self.chance.choice(sorted(self.open)))
            self.orders[number][-1] = day
            self.move(day, tuple(self.orders[number][1:3]), 50)
        self.open.add(number := f"PO-{len(self.orders) + 1}")
        self.orders[number] = [number, *self.chance.choice(SHELVES), 50, day, ""]
        levels = [(*shelf, units) for shelf, units in self.stock.items()]
        self.waiting += [
            ("stock", day, levels),
            ("orders", day, [tuple(line) for line in self.orders.values()]),
            *(("sales", day, self.sales_of([day], place)) for place in PLACES),
        ]

    def sales_of(self, days, place):
        return [(day, sku, place, self.sold[day, sku, place]) for day in days for sku in SKUS]

    def send(self, file):
        kind, day, rows = file
        header = {
            "stock": "sku,location,on_hand",
            "orders": "order,sku,location,quantity,ordered,received",
            "sales": "date,sku,location,quantity",
        }[kind]
        self.office.load(f"{kind} {day}.csv", [header.split(","), *rows])
        self.sent.append(file)
        if kind == "stock":
            self.known = {shelf: max(known, day) for shelf, known in self.known.items()}
        elif kind == "sales":
            self.sent_sales |= {(row[0], row[2]) for row in rows}
        else:
            self.settled |= {row[0] for row in rows if row[-1]}
            self.open_in_office = (self.open_in_office | {row[0] for row in rows}) - self.settled

    def send_wrong(self):
        before, day = self.office.exports(), self.office.today - DAY
        files = [
            [("sku", "name", "location", "on_hand"), ("CUP", "Saw", "A", 7), ("X", "Awl", "Z", 1)],
            [("date", "sku", "location", "quantity"), (day, "JUG", "B", 999), (day, "X", "Z", 1)],
            [("order", "supplier", "sku", "quantity"), ("PO-1", "Nobody", "X", 1)],
        ]
        chosen = self.chance.sample(files, self.chance.randint(1, 3))
        for rows in chosen:
            self.office.load(f"wrong {day}.csv", rows, complete=self.chance.random() < 0.5)
        assert self.office.exports() != before
        for _ in chosen:
            self.office.undo()
        assert self.office.exports() == before

    def act(self):
        do, kind = self.office.do, self.chance.choice(["transfer", "count", "receive", "cancel"])
        sku, place = shelf = self.chance.choice(SHELVES)
        if kind == "transfer":
            other, units = "AB".replace(place, ""), self.chance.randint(1, 20)
            [number] = do("create_transfer", units, place + other, product=sku).keys["transfer"]
            do("receive_transfer", transfer=number)
            self.stock[shelf] -= units
            self.stock[sku, other] += units
        elif kind == "count":
            self.stock[shelf] -= self.chance.randint(1, 3)
            do("correct_count", self.stock[shelf], product=sku, location=place)
            self.known[shelf] = self.office.today - DAY
        elif numbers := sorted(self.open & self.open_in_office):
            do(f"{kind}_order", order=(number := self.chance.choice(numbers)))
            self.stock[tuple(self.orders[number][1:3])] += 50 * (kind == "receive")
            self.open.remove(number)
            self.open_in_office.remove(number)
            self.settled.add(number)

    def check(self):
        office = self.office
        assert office.stock() == {
            shelf: units - sum(n for day, n in self.moved[shelf].items() if day > self.known[shelf])
            for shelf, units in self.stock.items()
        }
        for *shelf, as_of in office.rows("select sku, location, as_of from stock"):
            assert date.fromisoformat(as_of) - self.known[tuple(shelf)] in (0 * DAY, DAY)
        ledger = office.rows("select sku, location, sum(change) from ledger group by 1, 2")
        assert {row[:2]: row[2] for row in ledger} == office.stock()
        still_open = (
            'select "order" from purchase_orders where coalesce(received, cancelled) is null'
        )
        assert {number for (number,) in office.rows(still_open)} == self.open_in_office

        sent = {key: n for key, n in self.sold.items() if (key[0], key[2]) in self.sent_sales}
        stored = office.rows("select date, sku, location, quantity from sales")
        assert sorted(stored) == sorted((str(key[0]), *key[1:], n) for key, n in sent.items())
        period = Period(start=START, end=max(START, *(day for day, _ in self.sent_sales)))
        with office.database.read() as connection:
            scope = office.context(connection).scope(Request(tool="query"))
            gaps = missing_days(SALES, scope, period, connection)
        named = {(d, p) for p in PLACES for d in gaps.everywhere | gaps.at.get(p, set())}
        last = max(day for day, _ in self.sent_sales)
        assert named == {(d, p) for d, _, p in self.sold if d <= last} - self.sent_sales


def test_the_store_agrees_with_the_truth_each_day(office, seed=2):
    chain, history = Chain(office, seed), [START - n * DAY for n in range(42, 0, -1)]
    for day in history[:-1]:
        chain.sell(day)
    chain.close_day(history[-1])
    chain.waiting += [("sales", history[0], chain.sales_of(history, place)) for place in PLACES]
    while chain.waiting:
        chain.send(chain.waiting.pop())
    for _ in range(30):
        due = [file for file in chain.waiting if chain.chance.random() < 0.7]
        chain.waiting = [file for file in chain.waiting if file not in due]
        events = [lambda file=file: chain.send(file) for file in due]
        events += [chain.act, chain.act, lambda: chain.send(chain.chance.choice(chain.sent))]
        events += [chain.send_wrong] * (chain.chance.random() < 0.2)
        for event in chain.chance.sample(events, len(events)):
            event()
        chain.check()
        chain.close_day(office.today)
        office.today += DAY


STOCK = [("sku", "location", "on_hand"), ("CUP", "A", 100), ("CUP", "B", 10)]
ORDER = ("order", "sku", "location", "quantity", "received_quantity")


def test_an_undated_file_is_older_than_chat_only_if_it_shows_so(office):
    office.load("now.csv", STOCK)
    office.do("create_transfer", 30, "AB", product="CUP")
    assert "are kept: CUP at A is 70, not 100." in office.load("now.csv", [*STOCK, ("JUG", "A", 1)])
    office.today += DAY
    assert "are kept: CUP at A is 70, not 100." in office.load("now.csv", STOCK)
    office.do("correct_count", 68, product="CUP", location="A")
    assert "changes in chat: CUP at A was 68." in office.load(
        "now.csv", [STOCK[0], ("CUP", "A", 61)]
    )
    assert office.stock()["CUP", "A"] == 61


def test_a_file_keeps_a_part_receipt_and_still_changes_the_rest(office):
    office.load("now.csv", STOCK)
    office.load("po.csv", [ORDER, ("P1", "CUP", "A", 50, 0)])
    office.do("receive_order", 20, order="P1")
    summary = office.load("po.csv", [ORDER, ("P1", "JUG", "A", 5, 0), ("P1", "CUP", "A", 60, 0)])
    assert "later changes, which are kept, to P1." in summary
    lines = "select sku, quantity, received_quantity from purchase_orders order by line"
    assert office.rows(lines) == [("JUG", 5, 0), ("CUP", 60, 20)]
    office.load("po.csv", [ORDER, ("P1", "CUP", "A", 60, 45)])
    assert office.rows(lines) == [("CUP", 60, 45)]


def test_a_whole_order_file_leaves_the_orders_that_were_made_in_chat(office):
    office.load("now.csv", STOCK)
    office.do("create_order", 5, product="CUP", location="A")
    office.load("po.csv", [ORDER, ("P1", "CUP", "A", 50, 0)], complete=True)
    assert office.rows("select cancelled from purchase_orders") == [(None,), (None,)]


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("correct_count", "the stock row JUG, A has changed"),
        ("create_order", "the purchase_orders row APO-1002, 1 needs JUG"),
    ],
)
def test_undo_is_refused_only_when_later_work_rests_on_the_import(office, action, reason):
    office.load("now.csv", STOCK)
    office.load("more.csv", [STOCK[0], ("JUG", "A", 5)])
    office.do("create_transfer", 30, "AB", product="CUP")
    office.undo()
    assert office.stock() == {("CUP", "A"): 70, ("CUP", "B"): 10}
    office.load("more.csv", [STOCK[0], ("JUG", "A", 5)])
    office.do(action, 3, product="JUG", location="A")
    before = office.exports()
    with pytest.raises(RestsOnIt, match=reason):
        office.undo()
    assert office.exports() == before


@pytest.mark.parametrize(
    ("tool", "column", "place"),
    [("set_price", "unit_price", None), ("set_reorder_point", "reorder_point", "A")],
)
def test_a_value_set_in_chat_stays_until_a_file_has_heard_of_it(office, tool, column, place):
    def load(value, name="now.csv"):
        summary = office.load(name, [(*STOCK[0], column), (*STOCK[1], value)])
        with office.database.read() as connection:
            table = stock if place else products
            return connection.scalar(select(table.c[column])), summary

    office.today -= 2 * DAY
    load(5)
    office.today += 2 * DAY
    office.do(tool, 6, product="CUP", location=place)
    assert load(9, name=f"stock {office.today - DAY}.csv")[0] == 6
    office.today += DAY
    value, summary = load(5.0)
    assert (value, "set in chat, which are kept: CUP" in summary) == (6, True)
    value, summary = load(7)
    assert (value, "replaces values set in chat: CUP" in summary) == (7, True)
    office.undo()
    assert load("5.00")[0] == 6
    assert [load(value)[0] for value in (6, "5.000")] == [6, 5]


def test_a_catalogue_that_still_lists_a_product_does_not_bring_it_back(office):
    catalogue = [("sku", "name", "active"), ("CUP", "Cup", "yes"), ("JUG", "Jug", "yes")]
    office.load("products.csv", catalogue)
    office.do("discontinue", product="CUP")
    office.load("products.csv", catalogue)
    assert office.rows("select sku from products where discontinued = 'yes'") == [("CUP",)]
