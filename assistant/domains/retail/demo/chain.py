"""Reads the demo chain's catalogue and stories from data/retail/demo."""

import csv
import tomllib
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeVar

from assistant.kit import Value, shipped

SEED = 88
Row = dict[str, Any]
Kind = TypeVar("Kind", bound=Value)
_FOLDER = shipped("data") / "retail" / "demo"


class Product(Value):
    sku: str
    name: str
    aliases: str
    category: str
    category_aliases: str
    supplier: str
    unit_cost: Decimal
    unit_price: Decimal
    case_pack: int | None = None
    barcode: str
    # At a store of size 1, on an ordinary day.
    daily_units: float
    season: Literal["summer", "winter", "new_year"] | None = None


class Location(Value):
    code: str
    name: str
    aliases: str
    kind: Literal["store", "warehouse"]
    region: str
    region_aliases: str
    size: float
    # From the warehouse.
    transit_days: int


class Supplier(Value):
    name: str
    aliases: str
    lead_time_days: int
    # Days after the promised date.
    least_delay: int
    usual_delay: int
    most_delay: int


class Stories(Value):
    shelves: list[Row]
    orders: list[Row]
    transfers: list[Row]
    last_sold: dict[str, int]
    first_sold: dict[str, int]

    @property
    def skus(self) -> set[str]:
        rows = (*self.shelves, *self.orders, *self.transfers)
        return {*(row["sku"] for row in rows), *self.last_sold, *self.first_sold}


@dataclass(frozen=True)
class Chain:
    products: dict[str, Product]
    locations: dict[str, Location]
    suppliers: dict[str, Supplier]
    stories: Stories

    @property
    def stores(self) -> list[Location]:
        return [each for each in self.locations.values() if each.kind == "store"]


def read_chain() -> Chain:
    return Chain(
        {each.sku: each for each in _read("products.csv", Product)},
        {each.code: each for each in _read("locations.csv", Location)},
        {each.name: each for each in _read("suppliers.csv", Supplier)},
        Stories(**tomllib.loads((_FOLDER / "stories.toml").read_text(encoding="utf-8"))),
    )


def _read(name: str, kind: type[Kind]) -> list[Kind]:
    with (_FOLDER / name).open(encoding="utf-8", newline="") as file:
        return [
            kind.model_validate({column: cell for column, cell in row.items() if cell})
            for row in csv.DictReader(file)
        ]
