"""The domain in helpdesk/, which reads another system's tables."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

import assistant
from assistant.bootstrap import open_runner
from assistant.settings import load_settings

# Whole-number keys, timestamps, and names that say little.
TABLES = """
CREATE TABLE tbl_team (team_id INTEGER PRIMARY KEY, team_nm TEXT);
CREATE TABLE tbl_ticket (id INTEGER PRIMARY KEY, team_id INTEGER, opened_at TIMESTAMP, mins REAL);
INSERT INTO tbl_team VALUES (1, 'Billing'), (2, 'Networks');
INSERT INTO tbl_ticket VALUES
  (1, 1, '2025-06-01 09:00:00', 10), (2, 1, '2025-06-16 12:00:00', 20),
  (3, 2, '2025-06-17 08:30:00', 90), (4, 1, '2025-06-17 23:59:00', 45),
  (5, 2, '2025-06-17 10:00:00', NULL);
"""


@pytest.fixture
def database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(Path(__file__).with_name("helpdesk"), "helpdesk")
    path = tmp_path / "theirs" / "tickets.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(TABLES)
    monkeypatch.setenv("ASSISTANT_DOMAIN", "helpdesk")
    monkeypatch.setenv("ASSISTANT_DATABASE_URL", f"sqlite:///{path}")
    return path


def test_it_answers_from_the_database_and_leaves_it_untouched(database):
    before = database.read_bytes()
    with assistant.open() as desk:
        assert desk.ask("How many tickets were opened yesterday?").text.startswith("Tickets 3 ")
        assert desk.ask("And for Billing?").text.startswith("Tickets 1 ")
        by_team = desk.ask("Average handling time by team")
    assert sorted(by_team.tables[0].rows) == [["Billing", 25], ["Networks", 90]]
    assert "left out" in by_team.text
    assert database.read_bytes() == before
    assert list(database.parent.iterdir()) == [database]


def test_the_other_systems_changes_are_seen_at_once(database):
    with assistant.open() as desk:
        assert desk.ask("How many tickets yesterday?").text.startswith("Tickets 3 ")
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute("DELETE FROM tbl_ticket WHERE id = 5")
        assert desk.ask("How many tickets yesterday?").text.startswith("Tickets 2 ")


def test_neither_door_can_write(database):
    with closing(open_runner(load_settings({}))) as runner:
        data = runner.services.storage.data
        for door in (data.read, data.write):
            with pytest.raises((assistant.AssistantError, DBAPIError)), door() as connection:
                connection.execute(text("DELETE FROM tbl_ticket"))
        with data.read() as connection:
            assert connection.scalar(text("SELECT count(*) FROM tbl_ticket")) == 5


def test_a_missing_database_is_named_and_not_created(database):
    database.unlink()
    with pytest.raises(assistant.AssistantError, match="ASSISTANT_DATABASE_URL"):
        assistant.open()
    assert not database.exists()


def test_a_column_that_has_gone_gives_no_figure_and_is_named(database, caplog):
    with assistant.open() as desk:
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("ALTER TABLE tbl_ticket RENAME mins TO minutes")
        assert desk.ask("Average handling time by team").status == "fallback"
    assert "tbl_ticket.mins" in caplog.text
