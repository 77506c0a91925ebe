"""Purchase orders and transfers, which are received and cancelled in the same way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import count

from sqlalchemy import Connection, Table, func, insert, select, update

from assistant.kit import Expression, Fact, Value

from ..facts import ORDERS, TRANSFERS
from ..tables import OWN_ORDERS, OWN_TRANSFERS, purchase_orders, transfers

_FIRST_NUMBER = 1001


def tidy(units: float) -> float:
    """Drop float noise, so that 0.1 and then 0.2 complete an order for 0.3."""
    return round(units, 6)


class Line(Value):
    """One line of a transfer, which has a source, or of an order, which may have a supplier."""

    number: str
    line: int = 1
    sku: str
    location: str
    source: str | None = None
    supplier: str | None = None
    quantity: float
    placed: date | None = None
    due: date | None = None
    received: date | None = None
    received_quantity: float | None = None
    cancelled: date | None = None

    @property
    def order_type(self) -> "OrderType":
        return ORDER if self.source is None else TRANSFER

    @property
    def arrived(self) -> float:
        if self.received_quantity is not None:
            return self.received_quantity
        return self.quantity if self.received else 0

    @property
    def outstanding(self) -> float:
        return 0 if self.cancelled else max(0, tidy(self.quantity - self.arrived))


@dataclass(frozen=True, eq=False)
class OrderType:
    name: str
    table: Table
    fact: Fact
    prefix: str
    # The columns that a Line knows by another name.
    renamed: Mapping[str, str]

    def lines(self, connection: Connection, number: str, *where: Expression) -> list[Line]:
        return self.where(connection, self.table.c[self.name] == number, *where)

    def where(self, connection: Connection, *where: Expression) -> list[Line]:
        columns = (each.label(self.renamed.get(each.name, each.name)) for each in self.table.c)
        rows = select(*columns).where(*where)
        return [Line(**row) for row in connection.execute(rows.order_by("line")).mappings()]

    def save(self, connection: Connection, line: Line) -> None:
        table = self.table
        row = {each.name: getattr(line, self.renamed.get(each.name, each.name)) for each in table.c}
        same = (table.c[self.name] == line.number, table.c.line == line.line)
        if not connection.execute(update(table).where(*same).values(row)).rowcount:
            connection.execute(insert(table).values(row))


ORDER = OrderType(
    "order",
    purchase_orders,
    ORDERS,
    OWN_ORDERS,
    {"order": "number", "ordered": "placed", "promised": "due"},
)
TRANSFER = OrderType(
    "transfer",
    transfers,
    TRANSFERS,
    OWN_TRANSFERS,
    {
        "transfer": "number",
        "from_location": "source",
        "to_location": "location",
        "shipped": "placed",
        "expected": "due",
    },
)


def new_serials(connection: Connection) -> Iterator[int]:
    """The next of a series that the shop's own system does not use, and so cannot repeat.

    Orders and transfers count together, so that the digits alone name one of them.
    """
    serials = [_FIRST_NUMBER - 1]
    for kind in (ORDER, TRANSFER):
        number = kind.table.c[kind.name]
        own = select(number).where(func.upper(number).startswith(kind.prefix)).distinct()
        digits = (each[len(kind.prefix) :] for each in connection.scalars(own))
        serials += [int(each) for each in digits if each.isdecimal()]
    yield from count(max(serials) + 1)
