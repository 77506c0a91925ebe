"""Each process follows the writes of all, and reads no more than it must."""

from datetime import date
from types import SimpleNamespace

import pytest
from sqlalchemy import delete, insert

from assistant.domains.library.tables import loans
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.result import Result
from assistant.engine.domain.actions import apply_proposal
from assistant.engine.domain.tools import Tool
from assistant.engine.storage.tables import applied_proposals


def lend(number):
    day = date(2025, 6, 1)
    return insert(loans).values(loan=number, book="B01", branch="CEN", borrowed=day, due=day)


@pytest.fixture
def write(runner):
    """Confirms a statement, as a tool would that says it touched these keys."""
    runner.services.reader.names.refresh()

    def write(statement, **keys):
        def apply(_change, context):
            context.connection.execute(statement)
            return Result(text="Done.", keys=keys)

        apply_proposal(
            runner.services.storage.data,
            repr(statement.compile().params),
            Tool("lend", "Lend a book.", apply, apply=apply),
            {},
            lambda connection: SimpleNamespace(connection=connection, user="ana"),
            Deadline(60),
        )

    return write


def known(runner, *numbers):
    """Those that are linked in a message, which must be those that the catalogue has."""
    reader = runner.services.reader
    spans = reader.read(f"Show {' and '.join(numbers)}", date(2025, 6, 18))
    linked = [key for span in spans if span.dimension == "loan" for key in span.keys]
    assert linked == [each for each in numbers if each in reader.catalogue.entities["loan"]]
    return linked


def test_only_the_references_that_writes_name_are_read(runner, write):
    write(lend("XQ-7001"), loan=["XQ-7001"])
    write(lend("XQ-7002"), loan=["XQ-7002", "XQ-7001"])
    write(lend("XQ-7003"), book=["B01"])
    assert known(runner, "XQ-7001", "XQ-7002", "XQ-7003") == ["XQ-7001", "XQ-7002"]
    write(lend("XQ-7004"), loan=["XQ-7004", "XQ-7001"])
    assert known(runner, "XQ-7001", "XQ-7003", "XQ-7004") == ["XQ-7001", "XQ-7004"]


def test_a_write_that_names_nothing_has_every_reference_read(runner, write):
    write(lend("XQ-7001"))
    assert known(runner, "XQ-7001") == ["XQ-7001"]


def test_a_removed_reference_is_forgotten(runner, write):
    write(lend("XQ-7001"), loan=["XQ-7001"])
    assert known(runner, "XQ-7001") == ["XQ-7001"]
    write(delete(loans).where(loans.c.loan == "XQ-7001"), loan=["XQ-7001"])
    assert known(runner, "XQ-7001") == []


def test_a_write_that_a_restore_has_taken_back_is_forgotten(runner, write):
    write(lend("XQ-7001"), loan=["XQ-7001"])
    assert known(runner, "XQ-7001") == ["XQ-7001"]
    with runner.services.storage.data.write() as connection:
        connection.execute(delete(loans).where(loans.c.loan == "XQ-7001"))
        connection.execute(delete(applied_proposals))
    write(lend("XQ-7002"), loan=["XQ-7002"])
    assert known(runner, "XQ-7001", "XQ-7002") == ["XQ-7002"]
