"""Reads the stock of one product at one location."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import Connection, func, select

from assistant.kit import Expression, Refusal, ToolContext

from ..facts import incoming
from ..tables import stock
from .orders import tidy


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


def read_incoming(connection: Connection, sku: str, location: str) -> float:
    here = (incoming.c.sku == sku, incoming.c.location == location)
    return connection.scalar(select(func.sum(incoming.c.units)).where(*here)) or 0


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
