import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing
from datetime import datetime

import pytest
from sqlalchemy import insert, inspect, make_url, select, text

from assistant.bootstrap import open_current_storage
from assistant.domains.library import DOMAIN
from assistant.domains.library.tables import books, metadata
from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.database import Database
from assistant.engine.storage.home import open_storage
from assistant.engine.storage.stamps import DATA, write_stamp
from assistant.engine.storage.tables import documents
from assistant.engine.storage.threads import Threads
from tests.backends import ON_POSTGRESQL, SERVER, needs_postgresql, server_url

DOCUMENT = insert(documents).values(name="a.md", digest="", added=datetime(2025, 1, 1), sections=[])


def refusal(folder, url, schema=DOMAIN.schema):
    """The message, having checked that no part of the traceback shows the password."""
    with pytest.raises(AssistantError) as caught:
        open_storage(folder, schema, url)
    assert "cret" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    "names", [("one", "two"), ("Shop-A", "shop_a"), ("x" * 70 + "1", "x" * 70 + "2")]
)
def test_two_domains_share_no_data_or_documents(opened, names):
    mine, other = map(opened, names)
    with mine.data.write() as connection, mine.state.write() as state:
        connection.execute(insert(books).values(code="B1", title="Mine"))
        write_stamp(connection, DATA, "1")
        state.execute(DOCUMENT)
    with other.data.read() as connection:
        assert connection.execute(select(books)).all() == []
    assert (mine.is_empty(), other.is_empty()) == (False, True)


@needs_postgresql
def test_on_postgresql_nothing_of_the_store_is_in_the_home(tmp_path):
    with closing(open_storage(tmp_path, DOMAIN.schema, server_url(tmp_path))) as storage:
        Threads(storage).close()
    assert list(tmp_path.iterdir()) == []


@needs_postgresql
@pytest.mark.skipif(ON_POSTGRESQL, reason="TEST_BACKEND puts the demo on the server")
def test_the_demo_store_never_goes_to_the_server(settings, tmp_path):
    url = server_url(tmp_path)
    on_server = settings.model_copy(update={"database_url": url})
    with closing(open_current_storage(on_server, DOMAIN)) as demo:
        assert (demo.demo, demo.data.is_server, demo.state.is_server) == (True, False, False)
    with closing(Database(url)) as database, database.read() as connection:
        assert connection.scalar(text("SELECT count(*) FROM assistant_library.books")) == 0


def test_another_systems_database_is_only_read_and_the_state_stays_at_home(url, tmp_path):
    url = url or f"sqlite:///{tmp_path / 'theirs.db'}"
    with closing(Database(url)) as theirs, theirs.write() as connection:
        metadata.create_all(connection)
        connection.execute(insert(books).values(code="B1", title="Theirs"))
    with closing(open_storage(tmp_path / "home", None, url)) as storage:
        Threads(storage).close()
        with pytest.raises(AssistantError, match="read-only"), storage.data.write():
            pass
        with storage.data.read() as connection:
            assert connection.scalars(select(books.c.title)).all() == ["Theirs"]
            assert set(inspect(connection).get_table_names()) == set(metadata.tables)
        with (
            pytest.raises(AssistantError, match=r"does not have the tables.*shelves"),
            storage.data.read() as connection,
        ):
            connection.execute(text("SELECT * FROM shelves"))
    assert (tmp_path / "home" / "state.db").exists()


def test_another_systems_missing_file_is_not_created(tmp_path):
    path = tmp_path / "gone.db"
    assert "There is no database at" in refusal(tmp_path, f"sqlite:///{path}", schema=None)
    assert not path.exists()


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("just secret words", "cannot be read"),
        ("postgresql://ana:secret/shop", "cannot be read"),
        ("postgresql://ana:se@cret@127.0.0.1/shop", "%40"),
        ("postgresql://ana:s@e?cret@127.0.0.1/shop", "%40"),
        ("mysql://ana:secret@127.0.0.1/shop", "Only PostgreSQL and SQLite"),
        ("sqlite://", "names no file"),
    ],
)
def test_a_bad_url_is_refused_without_showing_its_password(tmp_path, url, said):
    assert said in refusal(tmp_path, url)


@needs_postgresql
@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"database": "nowhere"}, '"nowhere" does not exist'),
        ({"username": "nobody"}, '"nobody"'),
        ({"query": {"colour": "blue"}}, "colour"),
        ({"query": {"connect_timeout": "soon"}}, "connect_timeout"),
    ],
)
def test_a_refused_connection_names_its_cause_and_not_its_password(tmp_path, change, said):
    url = make_url(SERVER).set(password="secret", **change).render_as_string(hide_password=False)
    assert said in refusal(tmp_path, url)


def test_a_missing_driver_says_how_to_install_it():
    script = (
        "import sys; sys.modules['psycopg'] = None\n"
        "from assistant.engine.storage.database import Database\n"
        "try: Database('postgresql:///shop')\n"
        "except Exception as error: print(type(error).__name__, error)"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert said.startswith("AssistantError") and '".[postgresql]"' in said


@pytest.mark.parametrize("name", ["data.db", "state.db"])
def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path, name):
    (tmp_path / name).write_bytes(junk := b"not a database" * 100)
    assert f"{name} is damaged" in refusal(tmp_path, None)
    assert (tmp_path / name).read_bytes() == junk


def test_a_full_disk_is_named(tmp_path):
    with (
        closing(Database(f"sqlite:///{tmp_path / 'small.db'}")) as database,
        pytest.raises(AssistantError, match="disk is full"),
        database.write() as connection,
    ):
        connection.exec_driver_sql("PRAGMA max_page_count = 2")
        metadata.create_all(connection)
    with closing(sqlite3.connect(tmp_path / "small.db")) as connection:
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == []
