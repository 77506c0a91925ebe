from datetime import date

import pytest
from sqlalchemy import insert

from assistant.domains.library import DOMAIN, tables
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.plan import Request
from assistant.engine.core.wording import Wording
from assistant.engine.domain.catalogue import read_catalogue
from assistant.engine.domain.tools import ToolContext
from assistant.engine.domain.validation import validate
from assistant.engine.queries.query import run_query
from assistant.engine.storage.database import Database
from tests.backends import database_url


def march(day):
    return day and date(2031, 3, day)


ROWS = {
    ("books", "code title aliases genre author price"): [
        ("A", "Atlas", "地图册", "Maps", "Ng", 30),
        ("B", "Birds", None, "Nature", "Ng", 12.5),
        ("C", "Clouds {0} [n:x|y]", None, None, "O'Day", None),
    ],
    ("branches", "code name"): [("E", "East"), ("W", "West")],
    ("copies", "book branch copies"): [("A", "E", 4), ("A", "W", 1), ("B", "E", 2), ("C", "W", 8)],
    ("holds", "book branch holds"): [("A", "E", 1), ("A", "W", 9)],
    ("loans", "loan book branch borrowed due returned"): [
        ("L1", "A", "E", *map(march, (1, 8, 5))),
        ("L2", "A", "E", *map(march, (3, 10, 10))),
        ("L3", "A", "W", *map(march, (3, 10, None))),
        ("L4", "B", "E", *map(march, (11, 18, None))),
    ],
}


@pytest.fixture(scope="package")
def ask(tmp_path_factory):
    """Puts a request to a three-book library, on Wednesday 2031-03-12."""
    database = Database(database_url(tmp_path_factory.mktemp("library") / "data.db"))
    with database.write() as connection:
        tables.metadata.create_all(connection)
        for (table, columns), rows in ROWS.items():
            named = [dict(zip(columns.split(), row, strict=True)) for row in rows]
            connection.execute(insert(getattr(tables, table)), named)

    def ask(*measures, language="en", **parts):
        request = Request(
            tool="query" if "record" not in parts else "lookup", measures=measures, **parts
        )
        validate(request, DOMAIN)
        with database.read() as connection:
            catalogue = read_catalogue(connection, DOMAIN.dimensions)
            words = Wording(DOMAIN.templates, language)
            context = ToolContext(
                connection, DOMAIN, catalogue, words, march(12), "me", Deadline(60)
            )
            return run_query(request, context)

    yield ask
    database.close()
