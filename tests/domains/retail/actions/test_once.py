"""A second yes, a stale yes, a race and a kill each leave exactly one change or none."""

import multiprocessing
import time

import pytest
from sqlalchemy import Engine, event

from assistant.engine.core.errors import Refusal
from tests.domains.retail.actions.small_store import Store

PROCESSES = multiprocessing.get_context("spawn")
PATIENCE = 120
CHANGES = "select sku, location, change from ledger where batch is not null"


def test_a_second_yes_changes_nothing(store):
    preview = store.preview("create_transfer", 10, "AB", product="TEA")
    store.confirm(preview, "same")
    once = store.everything()
    assert store.confirm(preview, "same") is None
    assert store.everything() == once
    assert store.rows(CHANGES) == [("TEA", "A", -10)]


@pytest.mark.parametrize(
    ("proposed", "meanwhile", "reason"),
    [
        (
            {"tool": "create_transfer", "quantity": 30, "route": "AB", "product": "JAM"},
            {"tool": "correct_count", "quantity": 29, "location": "A", "product": "JAM"},
            "has 29 of Quince Jam available",
        ),
        (
            {"tool": "correct_count", "quantity": 29, "location": "A", "product": "JAM"},
            {"tool": "create_transfer", "quantity": 5, "route": "AB", "product": "JAM"},
            "changed since the preview",
        ),
        (
            {"tool": "receive_transfer", "transfer": "M7"},
            {"tool": "receive_transfer", "transfer": "M7", "quantity": 3},
            "changed since the preview",
        ),
        (
            {"tool": "cancel_transfer", "transfer": "M7"},
            {"tool": "receive_transfer", "transfer": "M7"},
            "received in full",
        ),
        ({"tool": "undo"}, {"tool": "undo"}, "changed since the preview"),
    ],
)
def test_a_stale_yes_is_refused_and_changes_nothing(store, proposed, meanwhile, reason):
    for _ in range(2):
        store.do("create_transfer", 1, "AB", product="POT")
    preview = store.preview(**proposed)
    store.do(**meanwhile)
    before = store.everything()
    with pytest.raises(Refusal, match=reason):
        store.confirm(preview)
    assert store.everything() == before


def test_two_proposals_made_at_the_same_time_get_different_numbers(store):
    previews = [store.preview("create_transfer", 1, "AB", product="TEA") for _ in range(2)]
    assert [store.confirm(each).keys["transfer"] for each in previews] == [
        ["ATR-1001"],
        ["ATR-1002"],
    ]


def race(path, proposals, start, outcomes):
    store = Store(path)

    # Dawdle between the check and the write, where an unlocked rival would slip in.
    @event.listens_for(Engine, "before_cursor_execute")
    def dawdle(_connection, _cursor, statement, *_):
        if statement.startswith("INSERT INTO transfers"):
            time.sleep(0.1)

    for name, preview, proposal_id in proposals:
        start.wait(PATIENCE)
        try:
            outcomes.put((name, "done" if store.confirm(preview, proposal_id) else "repeat"))
        except Refusal:
            outcomes.put((name, "refused"))


def test_of_two_racing_processes_only_one_gets_the_last_units_or_applies_a_proposal(store):
    last_units = store.preview("create_transfer", 90, "AB", product="TEA")
    shared = store.preview("create_transfer", 1, "AB", product="JAM")
    start, outcomes = PROCESSES.Barrier(2), PROCESSES.Queue()
    racers = [
        PROCESSES.Process(
            target=race,
            args=(store.path, [("last", last_units, own), ("same", shared, "id")], start, outcomes),
            daemon=True,
        )
        for own in ("one", "two")
    ]
    for racer in racers:
        racer.start()
    seen = sorted(outcomes.get(timeout=PATIENCE) for _ in range(4))
    for racer in racers:
        racer.join(PATIENCE)
    assert seen == [("last", "done"), ("last", "refused"), ("same", "done"), ("same", "repeat")]
    assert store.rows(CHANGES) == [("TEA", "A", -90), ("JAM", "A", -1)]
    assert store.stock()["TEA", "A"] == 10


def hang_in_mid_write(path, preview, hanging):
    entries = []

    @event.listens_for(Engine, "before_cursor_execute")
    def hang(_connection, _cursor, statement, *_):
        # The proposal's id, the first line and the second one's stock have been written by now.
        entries.extend([statement] * statement.startswith("INSERT INTO ledger"))
        if entries[1:]:
            hanging.set()
            time.sleep(PATIENCE)

    Store(path).confirm(preview, "killed")


def test_a_kill_in_mid_write_leaves_nothing_and_the_same_yes_then_works_once(store):
    preview = store.preview(
        "create_transfer", 10, "AB", lines=[{"product": "TEA"}, {"product": "JAM"}]
    )
    before, hanging = store.everything(), PROCESSES.Event()
    writer = PROCESSES.Process(
        target=hang_in_mid_write, args=(store.path, preview, hanging), daemon=True
    )
    writer.start()
    assert hanging.wait(PATIENCE)
    writer.kill()
    writer.join(PATIENCE)
    assert store.everything() == before
    store.confirm(preview, "killed")
    assert store.rows(CHANGES) == [("TEA", "A", -10), ("JAM", "A", -10)]
