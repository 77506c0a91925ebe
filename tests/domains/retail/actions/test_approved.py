"""A request is decided once, however many managers try, and the ledger names both people."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from sqlalchemy import Engine, event

from assistant.engine.core.errors import Refusal
from assistant.engine.storage.database import Database
from tests.backends import BOTH, server_url
from tests.domains.retail.actions.small_store import Store

ENTRIES = 'select "user", approved_by, change from ledger where batch is not null'


@pytest.mark.parametrize("backend", BOTH)
def test_of_managers_who_decide_at_once_only_one_does(backend, tmp_path):
    stores = [Store(tmp_path / "store.db") for _ in range(3)]
    if backend == "postgresql":
        for each in stores:
            each.database = Database(server_url(tmp_path))
    store, together = stores[0].fill(), Barrier(2)

    def decide(own, manager, decision, number):
        together.wait(60)
        try:
            own.approvals(manager).decide(number, decision)
        except Refusal as refusal:
            return None if "already been decided" in str(refusal) else refusal
        return manager, decision

    entries = []
    with closing(store.database), closing(stores[1].database), closing(stores[2].database):
        for second in ("approve", "reject") * 2:
            number = store.send("create_transfer", 10, "AB", product="TEA")
            with ThreadPoolExecutor(2) as pool:
                tries = pool.map(
                    decide, stores[1:], ("bo", "cy"), ("approve", second), [number] * 2
                )
            [(manager, decision)] = filter(None, tries)
            entries += [("ana", manager, -10)] if decision == "approve" else []
            assert store.rows(f"{ENTRIES} order by id") == entries
            assert store.stock()["TEA", "A"] == 100 - 10 * len(entries)


def test_the_ledger_names_who_asked_and_who_approved(store):
    store.approvals("bo").decide(
        store.send("correct_count", 9, product="POT", location="A"), "approve"
    )
    listed = store.preview("ledger")
    assert "by ana on 2025-03-12. Approved by bo." in listed.text
    assert listed.tables[0].rows[0][2] == "ana, approved by bo"


def test_two_waiting_orders_get_a_number_each(store):
    numbers = [store.send("create_order", 12, product="TEA", location=each) for each in "AB"]
    made = [store.approvals("bo").decide(each, "approve").keys["order"] for each in numbers[::-1]]
    assert made == [["APO-1001"], ["APO-1002"]]


def test_a_fault_before_the_decision_is_saved_takes_the_change_back(store):
    number, before = store.send("create_transfer", 10, "AB", product="TEA"), store.everything()

    def fail(_connection, _cursor, sql, *_):
        if sql.startswith("UPDATE approvals"):
            raise ZeroDivisionError

    event.listen(Engine, "before_cursor_execute", fail)
    try:
        with pytest.raises(ZeroDivisionError):
            store.approvals("bo").decide(number, "approve")
    finally:
        event.remove(Engine, "before_cursor_execute", fail)
    assert (store.everything(), store.approvals("bo").waiting()) == (before, 1)
