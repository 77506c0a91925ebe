"""Whatever two users do, in whatever order, units are conserved and the ledger explains them."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from sqlalchemy import Engine, event

from assistant.domains.retail.actions.adjust import REASON
from assistant.engine.core.errors import Refusal
from tests.domains.retail.actions.small_store import Store, march

products = st.sampled_from(["TEA", "JAM"])
places = st.sampled_from("ABC")
# Halves are exact in binary, so the sums below need no tolerance.
quantities = st.sampled_from([0.5, 1, 3, 6, 10, 25, 60, 90])
turns = st.tuples(
    st.sampled_from(["ana", "bo"]), st.sampled_from(["now", "now", "killed", "later"])
)
lines = st.lists(
    st.fixed_dictionaries({"product": products, "quantity": quantities}), min_size=1, max_size=3
)
picks = st.integers(0, 9)

_BY_HAND = ("correct_count", "adjust")
OPEN = """case when cancelled is null then quantity
    - coalesce(received_quantity, case when received is null then 0 else quantity end) else 0 end"""


class Killed(Exception):
    pass


class Shop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Store(Path(self.folder.name) / "store.db").fill()
        self.waiting, self.entries = [], []
        self.opening = self.units()
        # What counts and adjustments have added or removed, worked out apart from the ledger.
        self.counted = Counter()

    def teardown(self):
        self.store.database.close()
        self.folder.cleanup()

    def units(self):
        """On shelves and in transit, less all that suppliers have delivered."""
        return dict(
            self.store.rows(
                f"""select sku, sum(units) from (
                select sku, on_hand as units from stock
                union all select sku, {OPEN} from transfers
                union all select sku, -coalesce(received_quantity, 0) from purchase_orders
                ) as places group by sku"""
            )
        )

    def propose(self, turn, tool, **named):
        self.store.user, when = turn
        with suppress(Refusal):
            proposal = (self.store.user, self.store.preview(tool, **named))
            if proposal[1].status == "clarify":
                proposal = (self.store.user, self.store.run(proposal[1].readings[-1]))
            if proposal[1].status == "clarify":
                return
            if when == "killed":
                self.kill(proposal[1])
            if when != "later":
                self.confirm(*proposal)
            else:
                self.waiting.append(proposal)

    def kill(self, preview):
        """The write stops at its last ledger entry, when all its other lines are written."""
        before, left = self.store.everything(), len(preview.change["agreed"])

        def stop(_connection, _cursor, statement, *_):
            nonlocal left
            left -= statement.startswith("INSERT INTO ledger")
            if not left:
                raise Killed

        event.listen(Engine, "before_cursor_execute", stop)
        try:
            with pytest.raises(Killed):
                self.store.confirm(preview)
        finally:
            event.remove(Engine, "before_cursor_execute", stop)
        assert self.store.everything() == before

    def confirm(self, user, preview):
        self.store.user, before = user, self.store.everything()
        try:
            done = self.store.confirm(preview)
        except Refusal:
            assert self.store.everything() == before
            return
        stock = self.store.stock()
        if "field" in preview.change["agreed"][0]:  # A setting moves no stock.
            assert stock == {row[:2]: row[2] for row in before["stock"]}
            return
        skus = {"Nettle Tea": "TEA", "Quince Jam": "JAM"}
        for product, place, was, now, *_ in done.tables[-1].rows:
            assert stock.get((skus[product], place[0]), 0) == now
            if preview.change["agreed"][0]["kind"].removeprefix("undo_").startswith(_BY_HAND):
                self.counted[skus[product]] += now - was

    def order(self, kind, pick):
        table = "transfers" if kind == "transfer" else "purchase_orders"
        numbers = self.store.rows(f'select distinct "{kind}" from {table} order by 1 desc')
        return {kind: numbers[pick % len(numbers)][0]}

    @rule(turn=turns, product=products, route=st.permutations("ABC"), quantity=quantities)
    def transfer(self, turn, product, route, quantity):
        self.propose(turn, "create_transfer", product=product, route=route[:2], quantity=quantity)

    @rule(
        turn=turns,
        tool=st.sampled_from(["create_order", "correct_count"]),
        product=products,
        place=places,
        quantity=quantities,
    )
    def order_or_count(self, turn, tool, product, place, quantity):
        self.propose(turn, tool, product=product, location=place, quantity=quantity)

    @rule(
        turn=turns,
        kind=st.sampled_from(["transfer", "order"]),
        pick=picks,
        product=st.none() | products,
        quantity=st.none() | quantities,
    )
    def receive(self, turn, kind, pick, product, quantity):
        named = self.order(kind, pick)
        self.propose(turn, f"receive_{kind}", product=product, quantity=quantity, **named)

    @rule(
        turn=turns,
        tool=st.sampled_from(["create_transfer", "create_order", "correct_count", "receive_order"]),
        route=st.permutations("ABC"),
        lines=lines,
    )
    def several_lines(self, turn, tool, route, lines):
        place = {"route": route[:2]} if tool == "create_transfer" else {"location": route[0]}
        self.propose(turn, tool, lines=lines, **place)

    @rule(turn=turns, reason=st.sampled_from(REASON.choices), place=places, lines=lines)
    def adjust(self, turn, reason, place, lines):
        self.propose(turn, "adjust_stock", location=place, lines=lines, reason=reason)

    @rule(turn=turns, place=st.none() | places, lines=lines)
    def set_points_or_prices(self, turn, place, lines):
        tool = "set_reorder_point" if place else "set_price"
        self.propose(turn, tool, location=place, lines=lines)

    @rule(
        turn=turns,
        pick=picks,
        product=products,
        quantity=st.sampled_from([None, 0, -3, 6, 60]),
        adds=st.booleans(),
        due=st.sampled_from([None, march(20)]),
    )
    def amend(self, turn, pick, **change):
        numbers = 'select distinct "order" from purchase_orders order by 1'
        before = self.store.rows(numbers), self.store.stock()
        self.propose(turn, "amend_order", **change, **self.order("order", pick))
        assert (self.store.rows(numbers), self.store.stock()) == before

    @rule(turn=turns, kind=st.sampled_from(["transfer", "order"]), pick=picks)
    def cancel(self, turn, kind, pick):
        self.propose(turn, f"cancel_{kind}", **self.order(kind, pick))

    @rule(turn=turns, kind=st.sampled_from([None, "transfer", "order"]), pick=picks)
    def undo(self, turn, kind, pick):
        self.propose(turn, "undo", **(self.order(kind, pick) if kind else {}))

    @rule(pick=picks)
    def say_yes_late(self, pick):
        if self.waiting:
            self.confirm(*self.waiting.pop(pick % len(self.waiting)))

    @invariant()
    def only_counts_adjustments_and_deliveries_change_the_chains_units(self):
        expected = {sku: units + self.counted[sku] for sku, units in self.opening.items()}
        assert self.units() == expected

    @invariant()
    def the_ledger_only_grows_and_explains_the_stock(self):
        entries = self.store.rows("select sku, location, change, * from ledger order by id")
        assert entries[: len(self.entries)] == self.entries
        self.entries, sums = entries, Counter()
        for sku, location, change, *_ in entries:
            sums[sku, location] += change
        assert sums == Counter(self.store.stock())

    @invariant()
    def nothing_is_overdrawn_or_over_received(self):
        # Birch's jam was imported at -2.
        floor = {("JAM", "B"): -2}
        assert all(units >= floor.get(shelf, 0) for shelf, units in self.store.stock().items())
        for table in ("transfers", "purchase_orders"):
            wrong = f"select * from {table} where received_quantity not between 0 and quantity"
            assert self.store.rows(wrong) == []


TestShop = Shop.TestCase
TestShop.settings = settings(
    max_examples=15,
    stateful_step_count=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
