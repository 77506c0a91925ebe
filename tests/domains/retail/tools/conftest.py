from datetime import date, timedelta

import pytest
from sqlalchemy import insert

from assistant.domains.retail import DOMAIN, tables
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Request
from assistant.engine.core.values import Period
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import read_catalogue
from assistant.engine.domain.tools import ToolContext
from assistant.engine.storage.database import Database
from tests.backends import database_url


class Shop:
    """A small chain with nothing on its shelves. Days are counted from today, a Wednesday."""

    today = date(2030, 3, 6)

    def __init__(self, database):
        self.database = database
        with database.write() as connection:
            tables.metadata.create_all(connection)
        self.add("suppliers", name="Acme", lead_time_days=4)
        self.add("suppliers", name="Bolt")
        priced = {"unit_cost": 2, "unit_price": 5, "case_pack": 12, "category": "Food"}
        self.add("products", sku="TEA", name="Tea", aliases="茶", supplier="Acme", **priced)
        self.add("products", sku="JAM", name="Jam", supplier="Bolt", **priced | {"unit_price": 50})
        self.add("products", sku="MOP", name="Mop")
        self.add("locations", code="A", name="Ayr", region="North")
        self.add("locations", code="B", name="Bath", region="South")
        self.add("locations", code="C", name="Cork", region="North")
        self.add("locations", code="W", name="Depot", kind="warehouse")

    def day(self, offset):
        return None if offset is None else self.today + timedelta(offset)

    def add(self, table, **row):
        with self.database.write() as connection:
            connection.execute(insert(getattr(tables, table)).values(row))

    def stock(self, sku, location, on_hand, point=None, sells=0, **more):
        self.add("stock", sku=sku, location=location, on_hand=on_hand, reorder_point=point, **more)
        if sells:
            self.sell(sku, location, sells)

    def sell(self, sku, location, units, days=range(-56, 0)):
        shelf = {"sku": sku, "location": location, "quantity": units}
        with self.database.write() as connection:
            connection.execute(insert(tables.sales), [shelf | {"date": self.day(n)} for n in days])

    def order(self, number, quantity, promised, received=None, ordered=None, **more):
        dates = {"promised": promised, "received": received, "ordered": ordered}
        row = {"line": 1, "supplier": "Acme", "sku": "TEA", "location": "A", "quantity": quantity}
        row |= {name: self.day(offset) for name, offset in dates.items()}
        self.add("purchase_orders", order=number, **row | more)

    def transfer(self, number, quantity, expected, sku="TEA"):
        route = {"from_location": "W", "to_location": "A", "expected": self.day(expected)}
        self.add("transfers", transfer=number, line=1, sku=sku, quantity=quantity, **route)

    def ask(self, tool, days=None, **parts):
        """Dimensions may be given by name. Every question is also worded in Chinese."""
        named = [name for name in DOMAIN.dimension if name in parts]
        named = [name for name in named if parts[name] not in ("most", "least")]
        include = {name: tuple(parts.pop(name).split()) for name in named}
        period = days and Period(start=self.day(days[0]), end=self.day(days[1]))
        request = Request(tool=tool, include=include, period=period, **parts)
        with self.database.read() as connection:
            english, chinese = (
                DOMAIN.tool[tool].run(request, self.context(connection, language))
                for language in ("en", "zh")
            )
        assert chinese.text != english.text
        assert chinese.keys == english.keys
        return english

    def export(self, name, days=7):
        [report] = [report for report in DOMAIN.reports if report.name == name]
        with self.database.read() as connection:
            rows = report.rows(self.context(connection, "en"), days)
            return [dict(zip(report.columns, row, strict=True)) for row in rows]

    def context(self, connection, language):
        catalogue = read_catalogue(connection, DOMAIN.dimensions)
        words = Wording(DOMAIN.templates, language)
        return ToolContext(connection, DOMAIN, catalogue, words, self.today, "me", Deadline(60))


@pytest.fixture
def shop(tmp_path):
    database = Database(database_url(tmp_path / "shop.db"))
    yield Shop(database)
    database.close()
