"""The library domain, as its users meet it."""

import json
from importlib import import_module
from pathlib import Path

import pytest
from sqlalchemy import insert, select

from assistant.domains import library
from assistant.domains.library.tables import copies, loans


@pytest.fixture
def say(runner):
    return lambda message: runner.run(message, "desk", runner.new_turn()).reply


def owned(runner, book):
    with runner.services.storage.data.read() as connection:
        rows = select(copies.c.branch, copies.c.copies).where(copies.c.book == book)
        return dict(connection.execute(rows).all())


def test_it_passes_its_golden_set_and_its_demos(command):
    for arguments in (("eval", "--least-right", "1"), ("demo", "all")):
        result = command("--domain", "library", *arguments)
        assert result.exit_code == 0, result.output


def test_it_is_at_most_300_lines_and_takes_only_the_kit():
    code = "".join(path.read_text("utf-8") for path in Path(library.__file__).parent.glob("*.py"))
    assert len(code.splitlines()) <= 300
    assert "assistant.engine" not in code


def test_a_move_can_bring_a_book_to_a_branch_that_had_none(runner, say):
    assert say("Move 2 copies of The Moonstone from Central to Hilltop").status == "confirm"
    assert owned(runner, "B12") == {"CEN": 2}
    assert say("yes").status == "answered"
    assert owned(runner, "B12") == {"CEN": 0, "HIL": 2}


@pytest.mark.parametrize(
    "move",
    [
        "3 copies of Emma from Central to Hilltop",  # Central owns 3, but one is on loan.
        "1.5 copies of Emma from Central to Hilltop",
        "1 copy of Emma from Hilltop to Central",
    ],
)
def test_only_whole_copies_on_the_shelf_can_move(say, move):
    assert say(f"Move {move}").status == "declined"


def test_a_copy_lent_after_the_preview_is_not_moved(runner, say):
    assert say("Move 2 copies of The Moonstone from Central to Hilltop").status == "confirm"
    today = runner.services.today()
    with runner.services.storage.data.write() as connection:
        loan = {"loan": "L-9", "book": "B12", "branch": "CEN", "borrowed": today, "due": today}
        connection.execute(insert(loans).values(loan))
    assert say("yes").status == "declined"
    assert owned(runner, "B12") == {"CEN": 2}


def test_its_exports_import_into_a_new_home_unchanged(command):
    tables = ("books", "branches", "copies", "holds", "loans")
    exported = {name: command("--domain", "library", "export", name).stdout for name in tables}
    Path("files").mkdir()
    for name, text in exported.items():
        Path(f"files/{name}.csv").write_text(text, encoding="utf-8")
    own = ("--domain", "library", "--home", "new")
    result = command(*own, "import", "files")
    assert result.exit_code == 0, result.output
    assert {name: command(*own, "export", name).stdout for name in tables} == exported


def test_what_is_out_is_unknown_until_loans_are_imported(command):
    Path("copies.csv").write_text("book,branch,copies\nEmma,Central,3\n")
    assert command("--domain", "library", "import", "copies.csv").exit_code == 0
    for question in ("How many copies of Emma are on loan?", "What is due tomorrow?"):
        reply = json.loads(command("--domain", "library", "ask", question, "--json").stdout)
        assert reply["status"] == "declined"
        assert "assistant import" in reply["text"]


def test_langgraph_json_names_a_graph_that_answers(monkeypatch):
    monkeypatch.setenv("ASSISTANT_DOMAIN", "library")
    config = json.loads((Path(__file__).parents[3] / "langgraph.json").read_text())
    module, name = config["graphs"]["assistant"].split(":")
    graph = getattr(import_module(module), name)
    # The server passes the request's context, which is a plain dict.
    state = graph.invoke({"message": "How many copies of Emma do we have?"}, context={})
    assert state["reply"]["text"].startswith("5 copies")


def test_the_page_has_a_name_for_each_table():
    tables = library.DOMAIN.schema.metadata.tables
    assert {f"label.table.{name}" for name in tables} <= set(library.DOMAIN.templates)
