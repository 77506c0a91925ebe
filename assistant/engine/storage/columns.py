"""Column types and expressions that mean the same on every back end."""

from collections.abc import Callable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from sqlalchemy import BigInteger, Date, Dialect, Double, Float, Integer, String, TypeDecorator
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

MONEY_PLACES = 4


class Money(TypeDecorator[Decimal]):
    """Stored as whole ten-thousandths, because SQLite would add decimals as floats."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | float | None, dialect: Dialect) -> int | None:
        if value is None:
            return None
        return int(Decimal(str(value)).scaleb(MONEY_PLACES).to_integral_value(ROUND_HALF_UP))

    def process_result_value(self, value: float | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(round(value)).scaleb(-MONEY_PLACES)


class days_between(FunctionElement[float]):
    """The days from a first date to a second."""

    type = Double()
    inherit_cache = True


@compiles(days_between)
def _subtract_dates(element: days_between, compiler: SQLCompiler, **options: Any) -> str:
    first, second = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"(julianday({second}) - julianday({first}))"
    return f"({second} - {first})"


class day_of(FunctionElement[date]):
    """The day of a timestamp, of ISO text, or of a Unix time, in the database's own time zone."""

    type = Date()
    inherit_cache = True


@compiles(day_of)
def _cut_off_time(element: day_of, compiler: SQLCompiler, **options: Any) -> str:
    (moment,) = element.clauses
    text, unix = compiler.process(moment, **options), isinstance(moment.type, Integer | Float)
    if compiler.dialect.name == "sqlite":
        # Given the whole text, date() would move a time with an offset to UTC.
        return f"date({text}, 'unixepoch', 'localtime')" if unix else f"date(substr({text}, 1, 10))"
    text = f"nullif({text}, '')" if isinstance(moment.type, String) else text
    return f"CAST({f'to_timestamp({text})' if unix else text} AS DATE)"


class AnyText(UserDefinedType[str]):
    """For a column that PostgreSQL will not compare with text, such as an enum or a UUID."""

    cache_ok = True
    python_type = str

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], str | None]:
        return lambda value: None if value is None else str(value)


class by_code_point(FunctionElement[str]):
    """Text that sorts as Python's does, whatever language the server sorts in."""

    type = String()
    inherit_cache = True


@compiles(by_code_point)
def _collate(element: by_code_point, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(element.clauses, **options)
    return text if compiler.dialect.name == "sqlite" else f'CAST({text} AS TEXT) COLLATE "C"'
