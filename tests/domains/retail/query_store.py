"""A retail store held in plain lists, and the same store in a database to put requests to."""

from contextlib import contextmanager
from datetime import date, timedelta

from sqlalchemy import insert

from assistant.domains.retail import DOMAIN, tables
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Request, Threshold
from assistant.engine.core.values import Period
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import read_catalogue
from assistant.engine.domain.tools import ToolContext
from assistant.engine.domain.validation import validate
from assistant.engine.queries.query import run_query
from assistant.engine.storage.database import Database
from tests.backends import database_url

TODAY = date(2031, 3, 12)  # A Wednesday.


def day(offset):
    return None if offset is None else TODAY + timedelta(offset)


def days(first, last):
    return Period(start=day(first), end=day(last))


def request(what="", by="", limits=(), record=None, **parts):
    """`what` lists measures, or a record's fields. Dimensions may be given by name."""
    named = [n for n in DOMAIN.dimension if n in parts and parts[n] not in ("most", "least")]
    include = {name: tuple(parts.pop(name).split("|")) for name in named}
    return Request(
        tool="lookup" if record else "query",
        record=record,
        group_by=tuple(by.split()),
        thresholds=tuple(Threshold(op=op, value=value) for op, value in limits),
        **{"fields" if record else "measures": tuple(what.split()), "include": include} | parts,
    )


class Store:
    def __init__(self, folder, url=None, **rows):
        self.rows = rows
        self.database = Database(url or database_url(folder / "store.db"))
        with self.database.write() as connection:
            tables.metadata.create_all(connection)
            for name, found in rows.items():
                columns = {column for row in found for column in row}
                if found:
                    filled = [dict.fromkeys(columns) | row for row in found]
                    connection.execute(insert(getattr(tables, name)), filled)
            self.catalogue = read_catalogue(connection, DOMAIN.dimensions)

    @contextmanager
    def context(self, language="en", domain=DOMAIN):
        words = Wording(DOMAIN.templates, language)
        with self.database.read() as connection:
            yield ToolContext(connection, domain, self.catalogue, words, TODAY, "me", Deadline(60))

    def run(self, asked, language="en", domain=DOMAIN, **options):
        validate(asked, DOMAIN)
        with self.context(language, domain) as context:
            return run_query(asked, context, **options)

    def ask(self, what="", language="en", **parts):
        return self.run(request(what, **parts), language)
