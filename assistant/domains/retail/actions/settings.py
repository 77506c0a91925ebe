"""The values that can be set: a shelf's reorder point, and a product's price, cost and status."""

from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import Column, Connection, select, update

from assistant.kit import Expression, ToolContext, Value

from ..tables import products, stock
from .shelves import at_shelf

Field = Literal["reorder_point", "unit_price", "unit_cost", "discontinued"]


class Setting(Value):
    """One value before and after, as text so that money stays exact."""

    field: Field
    old: str | None = None
    new: str | None = None

    @property
    def column(self) -> Column[Any]:
        return (stock if self.field in stock.c else products).c[self.field]

    def typed(self, text: str | None) -> Any:
        """As the column holds it."""
        kind = {"reorder_point": float, "discontinued": str}.get(self.field, Decimal)
        return None if text is None else kind(text)

    def read(self, connection: Connection, sku: str, location: str) -> Any:
        return connection.scalar(select(self.column).where(self._at(sku, location)))

    def save(self, connection: Connection, sku: str, location: str) -> None:
        row = update(self.column.table).where(self._at(sku, location))
        connection.execute(row.values({self.field: self.typed(self.new)}))

    def shown(self, context: ToolContext) -> tuple[str, str]:
        def one(value: Any) -> str:
            if self.field == "discontinued":
                return context.say("setting.dropped" if value else "setting.current")
            if value is None:
                return context.say("setting.none")
            plain = f"{value:,f}".rstrip("0").rstrip(".")
            places = max(2, len(plain.partition(".")[2]))
            return context.words.money(value, places) if isinstance(value, Decimal) else plain

        return one(self.typed(self.old)), one(self.typed(self.new))

    def said(self, context: ToolContext) -> str:
        """As in "unit price 4.00 → 4.50"."""
        before, after = self.shown(context)
        what = context.words.label(self.field)
        return context.say("setting.change", what=what, before=before, after=after)

    def _at(self, sku: str, location: str) -> Expression:
        return at_shelf(sku, location) if self.field in stock.c else products.c.sku == sku
