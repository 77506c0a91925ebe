"""Purchase orders and transfers, which are received and cancelled in the same way."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, Table, func, insert, select, update

from assistant.kit import Expression, Fact, Value

from ..facts import ORDERS, TRANSFERS
from ..tables import ledger, purchase_orders, transfers

_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})([^0-9]*)")
_FIRST_NUMBER = "1001"
# A store's numbering is the commonest among this many of its newest orders.
_RECENT = 20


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
        columns = (each.label(self.renamed.get(each.name, each.name)) for each in self.table.c)
        rows = select(*columns).where(self.table.c[self.name] == number, *where)
        return [Line(**row) for row in connection.execute(rows.order_by("line")).mappings()]

    def save(self, connection: Connection, line: Line) -> None:
        table = self.table
        row = {each.name: getattr(line, self.renamed.get(each.name, each.name)) for each in table.c}
        same = (table.c[self.name] == line.number, table.c.line == line.line)
        if not connection.execute(update(table).where(*same).values(row)).rowcount:
            connection.execute(insert(table).values(row))

    def next_number(self, connection: Connection) -> str:
        """The next number in the shop's own style that no order or transfer has."""
        number = self.table.c[self.name]
        newest = func.max(self.fact.date).desc().nulls_last()
        own = connection.scalars(select(number).group_by(number).order_by(newest, number.desc()))
        parts = [match.groups() for match in map(_NUMBERED.fullmatch, own) if match]
        prefix, digits, suffix = self.prefix, _FIRST_NUMBER, ""
        if parts:
            styles = Counter((before, after) for before, _, after in parts[:_RECENT])
            [((prefix, suffix), _)] = styles.most_common(1)
            digits = max((each[1] for each in parts if each[::2] == (prefix, suffix)), key=int)
        serial = int(digits) + bool(parts)
        while _is_taken(free := f"{prefix}{serial:0{len(digits)}}{suffix}", serial, connection):
            serial += 1
        return free


def _is_taken(number: str, serial: int, connection: Connection) -> bool:
    """Only numbers with these digits are fetched, because other writers are waiting."""
    order, transfer, reference = purchase_orders.c.order, transfers.c.transfer, ledger.c.reference
    alike = (
        select(order)
        .where(order.contains(str(serial)))
        .union(
            select(transfer).where(transfer.contains(str(serial))),
            select(reference).where(reference.contains(str(serial)), ledger.c.batch > 0),
        )
    )
    return any(each.casefold() == number.casefold() for each in connection.scalars(alike))


ORDER = OrderType(
    "order",
    purchase_orders,
    ORDERS,
    "PO-",
    {"order": "number", "ordered": "placed", "promised": "due"},
)
TRANSFER = OrderType(
    "transfer",
    transfers,
    TRANSFERS,
    "TR-",
    {
        "transfer": "number",
        "from_location": "source",
        "to_location": "location",
        "shipped": "placed",
        "expected": "due",
    },
)
