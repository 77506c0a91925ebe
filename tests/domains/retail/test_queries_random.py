"""Compiled queries agree with a plain-Python calculation, on seeded random stores."""

import operator
from collections import Counter, defaultdict
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from random import Random

import pytest

from assistant.engine.core.errors import Refusal
from assistant.engine.queries import answers, scans
from tests.domains.retail.query_store import TODAY, Store, days, request
from tests.domains.retail.random_store import (
    CONDITIONS,
    GRAINS,
    HISTORY,
    MEASURES,
    VALUES,
    Plain,
    available,
    key_of,
    random_rows,
    to_come,
    total,
)

REQUESTS = 15
SHOWN = {"stores": "store", "warehouses": "warehouse", "(not given)": None}
COMPARE = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt}


def cents(value):
    return None if value is None else float(Decimal(value).quantize(Decimal("0.01"), ROUND_HALF_UP))


def near(value):
    return None if value is None else pytest.approx(float(value), abs=0.00501)


def table_of(result, width):
    rows = result.tables[0].rows if result.tables else []
    return {tuple(SHOWN.get(cell, cell) for cell in row[:width]): row[width:] for row in rows}


def filters(random, most=1):
    """At most `most` keys for each included dimension, since more would also group by it."""
    include, exclude = (
        {
            name: tuple(random.sample(VALUES[name], random.randint(1, size)))
            for name in random.sample(sorted(VALUES), random.choice(counts))
        }
        for size, counts in ((most, [0, 1, 1, 2]), (2, [0, 0, 1]))
    )
    return {"include": include, "exclude": exclude}


def dated(random, measure):
    first = -random.randint(1, random.choice([40, HISTORY]))
    return days(first, random.randint(first, -1)) if MEASURES[measure][0] == "sales" else None


@pytest.fixture(scope="module", params=range(3))
def case(request, tmp_path_factory):
    rows = random_rows(Random(request.param))
    store = Store(tmp_path_factory.mktemp("store"), **rows)
    yield store, Plain(rows), request.param
    store.database.close()


@pytest.fixture
def store(case):
    return case[0]


@pytest.fixture
def plain(case):
    return case[1]


@pytest.fixture
def draws(case, request):
    """One generator, yielded once for each request that a test makes."""
    return [Random(f"{request.node.originalname} {case[2]}")] * REQUESTS


def test_a_total_is_the_sum_of_the_rows_that_pass_the_filters(store, plain, draws):
    for random in draws * 2:
        measure = random.choice(sorted(MEASURES))
        condition = random.choice([None, None, "in_stock", "out_of_stock"])
        period = dated(random, measure)
        asked = request(measure, period=period, condition=condition, **filters(random))
        values = plain.values(measure, asked)[()]
        if total(values) is None:
            with pytest.raises(Refusal, match="is missing from the data"):
                store.run(asked)
            continue
        text = store.run(asked).text
        if not values and MEASURES[measure][0] == "stock" and not condition:
            assert text.startswith("None on record"), asked
            continue
        figure = next(word for word in text.split() if word[-1].isdigit())
        assert float(figure.replace(",", "")) == near(total(values)), asked
        missing = values.count(None)
        assert (f" {missing} row" in text, "left out" in text) == (missing > 0,) * 2, asked


def test_each_group_holds_its_own_rows_and_no_others(store, plain, draws):
    for random in draws * 2:
        measure = random.choice(sorted(MEASURES))
        period = dated(random, measure)
        by = random.sample([*VALUES, *(GRAINS if period else [])], random.randint(1, 2))
        asked = request(measure, by=" ".join(by), period=period, **filters(random, most=2))
        wanted = plain.sums(measure, asked)
        if set(wanted.values()) == {None}:
            continue
        found = table_of(store.run(asked), len(by))
        assert wanted.keys() <= found.keys(), asked
        assert found == {key: [near(wanted.get(key, 0))] for key in found}, asked


def test_measures_of_different_facts_never_multiply_each_others_rows(store, plain, draws):
    names = ["on_hand", "units", "incoming"]
    for random in draws:
        by = random.choice(sorted(VALUES))
        asked = request(" ".join(names), by=by, period=days(-50, -1), **filters(random))
        sums = [plain.sums(name, asked) for name in names]
        found = table_of(store.run(asked), 1)
        assert {key for each in sums for key in each} <= found.keys(), asked
        assert found == {key: [near(each.get(key, 0)) for each in sums] for key in found}, asked


def test_money_is_exact_to_the_cent(store, plain, draws):
    for random in draws:
        asked = request("revenue", by=random.choice(sorted(VALUES)), period=days(-HISTORY, -1))
        found = table_of(store.run(asked), 1)
        for key, value in plain.sums("revenue", asked).items():
            assert found[key] == [cents(value)], asked


def stocked_units(plain, asked):
    """Units by group, where a stocked product or a store that sold nothing counts as 0."""
    by_place = asked.group_by[0] in ("location", "region")
    stocked = [row for row in plain.rows("stock", asked) if row["kind"] == "store" or not by_place]
    return {key_of(row, asked.group_by): 0 for row in stocked} | plain.sums("units", asked)


def unnamed(random, by):
    """Filters that leave the grouped dimension unnamed, since named things always get a row."""
    drawn = filters(random)
    drawn["include"].pop(by, None)
    return {"by": by, **drawn}


def test_a_threshold_keeps_exactly_the_groups_that_pass_it(store, plain, draws):
    for random in draws:
        op, value = random.choice(sorted(COMPARE)), random.choice([0, 1.5, 5, 20])
        parts = unnamed(random, random.choice(["product", "location", "category"]))
        asked = request("units", limits=[(op, value)], period=dated(random, "units"), **parts)
        wanted = {key for key, n in stocked_units(plain, asked).items() if COMPARE[op](n, value)}
        assert table_of(store.run(asked), 1).keys() == wanted, asked


def test_a_ranking_is_in_order_and_keeps_a_tie_for_first_place(store, plain, draws):
    for random in draws * 2:
        order, limit = random.choice(["most", "least"]), random.choice([None, 1, 3])
        parts = unnamed(random, random.choice(["product", "location", "region"]))
        asked = request("units", order=order, limit=limit, period=dated(random, "units"), **parts)
        padded = order == "least" or not limit
        units = stocked_units(plain, asked) if padded else plain.sums("units", asked)
        ranks = sorted(units.values(), reverse=order == "most")
        ranks = [n for n in ranks if n == ranks[0]] if limit == 1 else ranks[:limit]
        found = table_of(store.run(asked), 1)
        assert [n for [n] in found.values()] == ranks, asked
        assert all([units[key]] == row for key, row in found.items()), asked


def test_a_comparison_sets_each_group_against_its_own_base(store, plain, draws):
    for random in draws:
        first = -random.randint(10, 40)  # Never a whole month, which has a rule of its own.
        last = first + random.randint(0, 9)
        length = last - first + 1
        compare, back = random.choice([("year", 365), ("previous", length), (None, 100)])
        base = days(first - back, last - back)
        parts = unnamed(random, random.choice(["product", "location"]))
        asked = request("units", period=days(first, last), compare=compare or base, **parts)
        now, before = plain.sums("units", asked), plain.sums("units", asked, base)
        found = table_of(store.run(asked), 1)
        assert now.keys() | before.keys() <= found.keys(), asked
        for key, row in found.items():
            new, old = now.get(key, 0), before.get(key, 0)
            assert row == [new, old, near(100 * (new - old) / old if old > 0 else None)], asked


def test_a_condition_is_judged_for_each_product_and_location(store, plain, draws):
    for random in draws:
        asked = request(condition=random.choice(sorted(CONDITIONS)), **filters(random, most=2))
        rows = plain.rows("stock", asked)
        unjudged = [r for r in rows if r["reorder_point"] is None and available(r) > 0]
        if asked.condition == "low" and 0 < len(unjudged) == len(rows):
            continue
        result = store.run(asked)
        wanted = {(r["sku"], r["location"]) for r in rows if CONDITIONS[asked.condition](r)}
        assert table_of(result, 2).keys() == wanted, asked
        noted = f" {len(unjudged)} row" in result.text and "no reorder point" in result.text
        assert noted == (asked.condition == "low" and bool(unjudged)), asked


def test_the_start_of_a_long_list_gives_the_same_reply_as_all_of_it(store, draws, monkeypatch):
    monkeypatch.setattr(scans, "MOST_ROWS_READ", 3)
    monkeypatch.setattr(scans, "MAX_TABLE_ROWS", 2)
    monkeypatch.setattr(answers, "MOST_NAMES_IN_TEXT", 2)

    def shown(result):
        tables = [(each.title, each.rows[:2], each.total_rows) for each in result.tables]
        return result.text, tables, {name: keys[:2] for name, keys in result.keys.items()}

    abridged = 0
    for random in draws * 3:
        asked = request(
            condition=random.choice(["in_stock", "dead", *sorted(CONDITIONS)]),
            by=random.choice(["", *sorted(VALUES)]),
            count=random.random() < 0.3,
            **filters(random, most=1),
        )
        with suppress(Refusal):
            start = store.run(asked, abridge=True)
            assert shown(start) == shown(store.run(asked)), asked
            abridged += any(len(each.rows) < each.total_rows for each in start.tables)
    assert abridged


def test_dead_stock_has_units_and_no_sale_within_the_filters(store, plain, draws):
    for random in draws:
        period = random.choice([None, days(-5, -1), days(-20, -1)])
        asked = request(condition="dead", period=period, **filters(random))
        sales = plain.rows("sales", asked, period or days(-90, -1))
        held = {row["sku"] for row in plain.rows("stock", asked) if row["on_hand"] > 0}
        wanted = held - {row["sku"] for row in sales if row["quantity"] > 0}
        assert set(store.run(asked).keys.get("product", [])) == wanted, asked


def test_counting_rows_by_place_includes_a_place_with_none(store, plain):
    for condition, holds in CONDITIONS.items():
        counts = Counter({row["location"]: 0 for row in plain.tables["stock"]})
        counts.update(row["location"] for row in plain.tables["stock"] if holds(row))
        if counts.total():
            found = table_of(store.ask(condition=condition, by="location", order="least"), 1)
            assert found == {(code,): [n] for code, n in counts.items()}
            assert list(found.values()) == sorted(found.values())


def test_a_derived_measure_divides_sums_and_is_blank_where_an_input_is(store, plain, draws):
    for random in draws:
        parts = unnamed(random, random.choice(["product", "location", "category"]))
        asked = request("days_of_cover", **parts)
        sold, free = plain.sums("units", asked, days(-28, -1)), plain.sums("available", asked)
        cover = {
            key: [near(max(units, 0) * 28 / sold[key] if sold.get(key, 0) > 0 else None)]
            for key, units in free.items()
        }
        assert table_of(store.run(asked), 1) == cover, asked

        asked = request("gross_margin", period=days(-60, -1), **parts)
        profits, revenue = plain.values("gross_profit", asked), plain.sums("revenue", asked)
        if {total(each) for each in profits.values()} != {None}:
            found = table_of(store.run(asked), 1)
            for key, each in profits.items():
                known = None not in each and revenue[key] > 0
                assert found[key] == [near(100 * total(each) / revenue[key] if known else None)]


def test_lateness_is_a_mean_over_lines_that_have_both_dates(store, plain):
    late = defaultdict(list)
    for row in plain.tables["purchase_orders"]:
        if row["received"] and row["promised"]:
            late[row["supplier"],].append((row["received"] - row["promised"]).days)
    found = table_of(store.ask("days_late on_time_rate", by="supplier"), 1)
    for key, each in late.items():
        on_time = 100 * sum(n <= 0 for n in each) / len(each)
        assert found[key] == [near(sum(each) / len(each)), near(on_time)]


def test_open_and_overdue_orders_are_those_with_units_still_to_come(store, plain, draws):
    for random in draws:
        condition = random.choice(["open", "overdue"])
        asked = request(record="order", condition=condition, **filters(random, most=2))
        wanted = {
            row["order"]
            for row in plain.rows("purchase_orders", asked)
            if to_come(row) and (condition == "open" or (row["promised"] or TODAY) < TODAY)
        }
        assert set(store.run(asked).keys["order"]) == wanted, asked
