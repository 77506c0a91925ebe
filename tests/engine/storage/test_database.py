import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest
from sqlalchemy import Date, func, insert, literal, select, text, update

from assistant.domains.library.tables import books
from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, DeadlineExceeded
from assistant.engine.storage import database as module
from assistant.engine.storage.columns import days_between
from assistant.engine.storage.faults import StorageFault
from assistant.engine.storage.stamps import read_stamp, write_stamp

ENDLESS = text("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")
COUNT = select(func.count()).select_from(books)
BOOK = insert(books).values(code="B1", title="白鲸", price=Decimal("0.1"))


def count(database):
    with database.read() as connection:
        return connection.scalar(COUNT)


def test_a_reader_cannot_write(storage):
    with pytest.raises(AssistantError, match="read-only"), storage.data.read() as connection:
        connection.execute(BOOK)
    assert count(storage.data) == 0


def test_a_write_that_fails_keeps_nothing(storage):
    with pytest.raises(KeyError), storage.data.write() as connection:
        connection.execute(BOOK)
        raise KeyError
    assert count(storage.data) == 0


def test_a_reader_keeps_one_view_and_holds_up_no_writer(storage):
    with storage.data.read() as reader:
        assert reader.scalar(COUNT) == 0
        with storage.data.write() as writer:
            writer.execute(BOOK)
        assert reader.scalar(COUNT) == 0
    assert count(storage.data) == 1


def test_what_a_writer_has_read_stays_true_until_it_commits(opened):
    copies = [opened().data, opened().data]

    def add_one(turn):
        with copies[turn % 2].write() as connection:
            write_stamp(connection, "n", str(int(read_stamp(connection, "n") or 0) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))
    with copies[0].read() as connection:
        assert read_stamp(connection, "n") == "20"


def test_a_long_write_to_the_data_does_not_hold_up_the_state(storage):
    with storage.data.write(), storage.state.write(Deadline(30)) as connection:
        assert connection.scalar(select(1)) == 1


def test_a_write_that_waits_too_long_is_told_that_the_database_is_busy(opened, monkeypatch):
    monkeypatch.setattr(module, "_PATIENCE", 0.05)
    one, other = opened().data, opened().data
    with one.write():
        for second in (one, other):
            with pytest.raises(StorageFault, match="busy with another write"), second.write():
                pass
    with other.write() as connection:
        connection.execute(BOOK)
    assert count(one) == 1


def test_a_turn_keeps_its_place_among_the_writers_of_its_process(storage, monkeypatch):
    monkeypatch.setattr(module, "_PATIENCE_IN_A_TURN", 0.01)
    written = []

    class Watched(Deadline):
        """Tells when its writer is waiting, which is when the clock is looked at."""

        def __init__(self):
            super().__init__(600)
            self.waiting = threading.Event()

        def expired(self):
            self.waiting.set()
            return super().expired()

    def write(number, deadline):
        with storage.data.write(deadline):
            written.append(number)

    deadlines, writes = [Watched() for _ in range(4)], []
    with ThreadPoolExecutor(4) as pool, storage.data.write():
        for number, deadline in enumerate(deadlines):
            writes.append(pool.submit(write, number, deadline))
            assert deadline.waiting.wait(60)
        deadlines[1].stop()
        assert isinstance(writes[1].exception(60), DeadlineExceeded)
    assert written == [0, 2, 3]


def test_waiting_to_write_ends_with_the_turn(opened):
    one, other = opened().data, opened().data
    with one.write(), pytest.raises(DeadlineExceeded), other.write(Deadline(0.05)):
        pass


@pytest.mark.parametrize("door", ["read", "write"])
def test_the_deadline_stops_a_running_query_and_the_connection_serves_again(storage, door):
    with pytest.raises(DeadlineExceeded), getattr(storage.data, door)(Deadline(0.1)) as connection:
        connection.execute(ENDLESS)
    assert count(storage.data) == 0


def test_stopping_a_turn_stops_its_query(storage):
    deadline = Deadline(3600)
    with pytest.raises(DeadlineExceeded), storage.data.read(deadline) as connection:
        threading.Timer(0.05, deadline.stop).start()
        connection.execute(ENDLESS)


def test_money_adds_up_exactly_and_dates_subtract_to_days(storage):
    with storage.data.write() as connection:
        connection.execute(insert(books), [{"code": str(i), "title": ""} for i in range(3)])
        connection.execute(update(books).values(price=Decimal("0.1")))
        assert connection.scalar(select(func.sum(books.c.price))) == Decimal("0.3")
        ends = (literal(day, Date) for day in (date(2024, 2, 28), date(2024, 3, 1)))
        assert connection.scalar(select(days_between(*ends))) == 2
