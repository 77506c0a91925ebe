"""A proposal is applied once, whole or not at all."""

from types import SimpleNamespace

import pytest
from sqlalchemy import text

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import DeadlineExceeded, InvalidPlan, Refusal
from assistant.engine.core.result import Result
from assistant.engine.domain.actions import apply_proposal
from assistant.engine.domain.tools import Tool
from assistant.engine.storage.database import Database
from assistant.engine.storage.tables import journal
from tests.backends import database_url


@pytest.fixture
def database(tmp_path):
    made = Database(database_url(tmp_path / "notes.db"))
    with made.write() as connection:
        journal.create_all(connection)
        connection.execute(text("create table notes (note text)"))
    yield made
    made.close()


def add_note(change, context):
    context.connection.execute(text("insert into notes values (:note)"), change)
    return Result(text=f"Added {change['note']}.")


def confirm(database, proposal_id, apply=add_note):
    tool = Tool("note", "Add a note.", lambda *_: Result(text="Add it?"), apply=apply)
    deadline = Deadline(60)

    def context_for(connection):
        return SimpleNamespace(connection=connection, user="ana", deadline=deadline)

    return apply_proposal(database, proposal_id, tool, {"note": "hi"}, context_for, deadline)


def stored(database):
    with database.read() as connection:
        notes = connection.scalars(text("select note from notes")).all()
        applied = connection.execute(text('select id, "user" from applied_proposals order by id'))
        return notes, applied.all()


def test_a_proposal_applies_once(database):
    assert confirm(database, "p1") == Result(text="Added hi.")
    assert confirm(database, "p1") is None
    assert stored(database) == (["hi"], [("p1", "ana")])


def test_the_same_change_under_another_id_is_another_proposal(database):
    confirm(database, "p1")
    confirm(database, "p2")
    assert stored(database) == (["hi", "hi"], [("p1", "ana"), ("p2", "ana")])


@pytest.mark.parametrize("fault", [Refusal, RuntimeError])
def test_a_fault_rolls_back_the_change_and_frees_the_id(database, fault):
    def write_then_fail(change, context):
        add_note(change, context)
        raise fault("no")

    with pytest.raises(fault, match="no"):
        confirm(database, "p1", write_then_fail)
    assert stored(database) == ([], [])
    assert confirm(database, "p1") == Result(text="Added hi.")


def test_nothing_is_kept_once_the_turn_has_been_stopped(database):
    def write_then_stop(change, context):
        result = add_note(change, context)
        context.deadline.stop()
        return result

    with pytest.raises(DeadlineExceeded):
        confirm(database, "p1", write_then_stop)
    assert stored(database) == ([], [])


def test_a_reading_tool_cannot_be_applied(database):
    with pytest.raises(InvalidPlan, match="only reads"):
        confirm(database, "p1", apply=None)
