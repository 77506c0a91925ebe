"""A home that an earlier release wrote opens whole. make_home.py says what is in it."""

import csv
import io
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

import assistant
from assistant.cli import main
from tests.releases.make_home import TABLES, TODAY

SAVED = Path(__file__).parent / "format_1"


@pytest.fixture(autouse=True)
def _old_home(tmp_path, monkeypatch):
    (tmp_path / "retail").mkdir()
    for name in ("data", "state"):
        with closing(sqlite3.connect(tmp_path / "retail" / f"{name}.db")) as database:
            database.execute("PRAGMA journal_mode = WAL")
            database.executescript((SAVED / f"{name}.sql").read_text(encoding="utf-8"))
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path))
    monkeypatch.setenv("ASSISTANT_TODAY", TODAY)
    # A proposal expires after an hour, so the clock runs on from when the home was saved.
    now = time.time
    age = now() - int((SAVED / "saved_at.txt").read_text())
    monkeypatch.setattr(time, "time", lambda: now() - age)


@pytest.fixture
def say(_old_home):
    with assistant.open() as shop:
        yield lambda thread, message, user="ann": shop.ask(message, thread=thread, user=user)


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def on_hand(sku):
    stock = rows(run("export", "stock"))
    return {row["location"]: int(row["on_hand"]) for row in stock if row["sku"] == sku}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_exports_what_it_did(table):
    before = rows((SAVED / "exports" / f"{table}.csv").read_text(encoding="utf-8"))
    after = rows(run("export", table))
    assert [{column: row[column] for column in before[0]} for row in after] == before


def test_a_long_thread_keeps_its_subject_and_its_summary(say):
    assert say("long", "And at Millbrook?").text.startswith("5 ")
    assert say("long", "Back to the first product, how many at Millbrook?").text.startswith("12 ")


def test_a_waiting_proposal_is_confirmed_once(say):
    assert say("waiting", "yes").status == "answered"
    say("waiting", "yes")
    assert on_hand("M2") == {"HB": 55, "ML": 19}


def test_an_open_question_can_be_answered(say):
    assert say("asked", "Blue Mug").status == "confirm"
    say("asked", "yes")
    assert on_hand("M1") == {"HB": 19, "ML": 5}


def test_a_memory_stays_with_its_user(say):
    question = "How many copper kettles at my store?"
    assert say("new", question).text.startswith("12 ")
    assert "Millbrook" not in say("other", "What do you remember about me?", user="bo").text


def test_a_transfer_in_the_ledger_can_be_undone(say):
    assert on_hand("C1") == {"HB": 74, "ML": 47}
    assert say("done", "undo").status == "confirm"
    say("done", "yes")
    assert on_hand("C1") == {"HB": 80, "ML": 47}


def test_a_document_is_quoted(say):
    reply = say("new", "What is the return policy for a kettle?")
    assert "within 45 days" in reply.text
    assert [source.document for source in reply.sources] == ["returns.md"]


def test_a_login_keeps_its_role():
    assert run("users", "list").split()[-2:] == ["ann", "manager"]


def test_an_import_choice_is_remembered(tmp_path):
    (tmp_path / "again.csv").write_text("SKU,Location,Tally\nK1,HB,27\n")
    run("import", str(tmp_path / "again.csv"))
    assert on_hand("K1") == {"HB": 27, "ML": 12}
