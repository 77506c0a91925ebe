"""Reads the stock of one product at one location."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, Connection, FromClause, func, select

from assistant.kit import Expression, Refusal, ToolContext

from ..facts import incoming
from ..tables import stock
from .orders import tidy

# A product and a location.
Key = tuple[str, str]
Levels = dict[Key, float]


@dataclass(frozen=True)
class Shelf:
    sku: str
    location: str
    on_hand: float = 0
    reserved: float = 0
    reorder_point: float | None = None
    as_of: date | None = None
    on_order: float | None = None

    @property
    def available(self) -> float:
        return tidy(self.on_hand - self.reserved)


def at_shelf(sku: str, location: str) -> Expression:
    return (stock.c.sku == sku) & (stock.c.location == location)


def read_shelf(connection: Connection, sku: str, location: str) -> Shelf:
    """A product with no stock row at a location has none there."""
    row = connection.execute(select(stock).where(at_shelf(sku, location))).mappings().first()
    return Shelf(**row) if row else Shelf(sku, location)


def read_levels(connection: Connection, shelves: Collection[Key]) -> tuple[Levels, Levels]:
    """The units on hand, and those incoming, by shelf."""
    skus, places = ({shelf[at] for shelf in shelves} for at in (0, 1))

    def summed(units: ColumnElement[float], rows: FromClause) -> Levels:
        here = (rows.c.sku.in_(skus), rows.c.location.in_(places))
        sums = select(rows.c.sku, rows.c.location, func.sum(units)).where(*here)
        found = connection.execute(sums.group_by(rows.c.sku, rows.c.location))
        return defaultdict(float, {(sku, place): total for sku, place, total in found})

    return summed(stock.c.on_hand, stock), summed(incoming.c.units, incoming)


def has_stock(connection: Connection) -> bool:
    return connection.scalar(select(stock.c.sku).limit(1)) is not None


def check_stock_is_known(context: ToolContext) -> None:
    """Adding to an unknown figure would pass a guess off as the stock."""
    if not has_stock(context.connection):
        raise Refusal(context.say("action.refused.no_stock"))


def check_available(shelf: Shelf, units: float, context: ToolContext) -> None:
    if units > shelf.available:
        raise Refusal(
            context.say(
                "action.refused.reserved" if shelf.reserved else "action.refused.short",
                available=max(0, shelf.available),
                on_hand=shelf.on_hand,
                reserved=shelf.reserved,
                units=units,
                product=context.name("product", shelf.sku),
                location=context.name("location", shelf.location),
            )
        )
