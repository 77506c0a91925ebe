"""A small store, and the two halves of an action as the graph calls them."""

from datetime import date, datetime
from decimal import Decimal
from uuid import uuid4

from sqlalchemy import insert, text

from assistant.domains.retail import DOMAIN, tables
from assistant.domains.retail.actions import ACTIONS
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Request
from assistant.engine.core.turn import Turn
from assistant.engine.core.values import Period
from assistant.engine.core.wording import Wording
from assistant.engine.domain.actions import Proposal, apply_proposal
from assistant.engine.domain.approvals import Approvals
from assistant.engine.domain.catalogue import read_catalogue
from assistant.engine.domain.tools import ToolContext
from assistant.engine.storage.database import Database
from assistant.engine.storage.tables import journal
from tests.backends import database_url

TODAY = date(2025, 3, 12)
TOOLS = {tool.name: tool for tool in ACTIONS}


def march(day):
    return date(2025, 3, day)


ROWS = {
    "suppliers: name lead_time_days": [("Leafworks", 4.5), ("Pots Ltd", None)],
    "products: sku name aliases supplier unit_cost case_pack": [
        ("TEA", "Nettle Tea", "荨麻茶", "Leafworks", Decimal("2.10"), 12),
        ("JAM", "Quince Jam", "榅桲酱", "Leafworks", Decimal("3.05"), 6),
        ("POT", "Clay Pot", None, None, None, None),
    ],
    "locations: code name aliases": [
        ("A", "Alder", "桤木店"),
        ("B", "Birch", "桦木店"),
        ("C", "Cedar", None),
    ],
    "stock: sku location on_hand reserved reorder_point as_of": [
        ("TEA", "A", 100, 10, 20, march(10)),
        ("TEA", "B", 5, 0, 20, march(10)),
        ("JAM", "A", 30, 0, None, march(10)),
        ("JAM", "B", -2, 0, None, march(10)),
        ("POT", "A", 8, 0, None, march(10)),
    ],
    "purchase_orders: order line supplier sku location quantity ordered promised received": [
        ("P/0098", 1, "Leafworks", "TEA", "A", 24, march(1), march(5), march(6)),
        ("P/0099", 1, "Leafworks", "TEA", "B", 36, march(8), march(15), None),
        ("P/0099", 2, "Leafworks", "JAM", "B", 12, march(8), march(13), None),
        ("P/0099", 3, "Leafworks", "TEA", "B", 24, march(8), march(13), None),
    ],
    "transfers: transfer line sku from_location to_location quantity shipped expected": [
        ("M7", 1, "JAM", "A", "B", 10, march(11), march(13)),
    ],
}


def request(tool, quantity=None, route=None, unit=None, text="", lines=(), adds=False, **named):
    """Each of `lines` holds more such arguments, and `due` is a day."""
    due, reason = named.pop("due", None), named.pop("reason", None)
    return Request(
        tool=tool,
        quantity=quantity,
        unit=unit,
        adds=adds,
        arguments={"reason": reason} if reason else {},
        text=text,
        period=due and Period(start=due, end=due),
        lines=tuple(request(tool, **line) for line in lines),
        roles=dict(zip(("from", "to"), route, strict=True)) if route else {},
        include={dimension: (key,) for dimension, key in named.items() if key},
    )


class Store:
    def __init__(self, path):
        self.path = path
        self.database = Database(database_url(path))
        self.user, self.language, self.today = "ana", "en", TODAY

    def fill(self):
        with self.database.write() as connection:
            journal.create_all(connection)
            tables.metadata.create_all(connection)
            for header, rows in ROWS.items():
                name, columns = header.split(":")
                rows = [dict(zip(columns.split(), row, strict=True)) for row in rows]
                connection.execute(insert(tables.metadata.tables[name]), rows)
        for (sku, location), on_hand in self.stock().items():
            self.record_import(sku, location, on_hand)
        return self

    def record_import(self, sku, location, change):
        entry = {"at": datetime(2025, 3, 10), "date": march(10), "user": "local", "kind": "import"}
        with self.database.write() as connection:
            connection.execute(
                insert(tables.ledger).values(sku=sku, location=location, change=change, **entry)
            )

    def context(self, connection):
        catalogue = read_catalogue(connection, DOMAIN.dimensions)
        words = Wording(DOMAIN.templates, self.language)
        return ToolContext(
            connection, DOMAIN, catalogue, words, self.today, self.user, Deadline(60)
        )

    def run(self, asked):
        with self.database.read() as connection:
            return TOOLS[asked.tool].run(asked, self.context(connection))

    def preview(self, *arguments, **named):
        return self.run(request(*arguments, **named))

    def confirm(self, preview, proposal_id=None):
        tool = TOOLS[preview.change["request"]["tool"]]
        # A proposal waits in the checkpoint as JSON.
        change = preview.model_dump(mode="json")["change"]
        proposal_id = proposal_id or uuid4().hex
        return apply_proposal(self.database, proposal_id, tool, change, self.context, Deadline(60))

    def do(self, *arguments, **named):
        return self.confirm(self.preview(*arguments, **named))

    def approvals(self, user):
        words, turn = Wording(DOMAIN.templates, self.language), Turn(Deadline(60), user)
        return Approvals(self.database, DOMAIN, words, turn, self.context)

    def send(self, *arguments, **named):
        """Send a proposal for approval, and give its number."""
        asked = request(*arguments, **named)
        proposal = Proposal.among([(asked, self.run(asked))])
        return self.approvals(self.user).send(proposal).requests[0]

    def rows(self, sql):
        """Dates come as text, which is how SQLite gives them."""
        with self.database.read() as connection:
            found = connection.execute(text(sql))
            return [tuple(str(v) if isinstance(v, date) else v for v in row) for row in found]

    def execute(self, sql):
        with self.database.write() as connection:
            connection.execute(text(sql))

    def stock(self):
        return {row[:2]: row[2] for row in self.rows("select sku, location, on_hand from stock")}

    def state(self, names=("stock", "purchase_orders", "transfers")):
        return {name: self.rows(f"select * from {name} order by 1, 2") for name in names}

    def everything(self):
        return self.state() | self.state(("ledger", "applied_proposals"))
