"""What a store holds, and how fresh it is."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import Date, func, null, select

from assistant.agent.services import Services


@dataclass(frozen=True)
class Holding:
    table: str
    rows: int
    # The latest day in the table's own date column, if it has one.
    latest: date | None


def holdings(services: Services) -> list[Holding]:
    imports, found = services.domain.imports, []
    with services.storage.data.read() as connection:
        for target in imports.targets if imports else ():
            dates = [column for column in target.table.c if isinstance(column.type, Date)]
            dated = target.table.c[target.as_of] if target.as_of else next(iter(dates), None)
            latest = null() if dated is None else func.max(dated)
            row = connection.execute(select(func.count(), latest).select_from(target.table)).one()
            found.append(Holding(target.name, *row))
    return found
