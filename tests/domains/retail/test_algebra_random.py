"""Every operator, and random nestings of them, agree with a plain calculation."""

import os
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from assistant.domains.retail import DOMAIN
from assistant.engine.core.algebra import parts
from assistant.engine.core.errors import InvalidPlan, Refusal
from assistant.engine.core.wording import Wording
from assistant.engine.domain.naming import Naming
from assistant.engine.queries import scans
from assistant.engine.queries.checks import check_query
from assistant.engine.queries.sentences import say_query
from assistant.engine.queries.sheet import Sheet
from tests import algebra as a
from tests.backends import BOTH, server_url
from tests.domains.retail.plain_algebra import COMPARE, FUNCTIONS, GRAINS, PlainAlgebra
from tests.domains.retail.query_store import Store, days
from tests.domains.retail.random_store import HISTORY, VALUES, random_rows

# Set it higher to look further than the suite has time for.
DRAWS = int(os.environ.get("TEST_DRAWS", "12"))
DATED = ["units", "revenue", "gross_profit", "daily_revenue", "gross_margin"]
MEASURES = [*DATED, "on_hand", "available", "stock_value", "incoming", "sell_through"]
OPERATORS = ["measure", "field", "count", "share", "difference", "ratio", "change", "aggregate"]
ENTITIES = ["product", "location", "category", "region"]


@pytest.fixture(scope="module", params=BOTH)
def case(request, tmp_path_factory):
    """Small numbers make ties and zeros common. Some costs, prices and revenues are missing."""
    random, folder = Random(7), tmp_path_factory.mktemp("store")
    rows = random_rows(random)
    places = zip(rows["locations"], ["Ra", "Ra", "Rb", None], strict=True)
    rows["locations"] = [row | {"kind": "store", "region": region} for row, region in places]
    rows["stock"] = [
        {"sku": sku, "location": code, "reorder_point": random.randint(0, 4)}
        | {"on_hand": random.randint(-1, 6), "reserved": random.choice([0, 0, 1])}
        for sku in VALUES["product"]
        for code in VALUES["location"]
    ]
    url = server_url(folder) if request.param == "postgresql" else f"sqlite:///{folder}/store.db"
    store = Store(folder, url, **rows)
    yield store, PlainAlgebra(rows)
    store.database.close()


class Draw(Random):
    def one(self, *choices):
        return self.choice(choices)

    def keys(self, name, most=1):
        values = {"weekpart": ["weekend", "weekdays"], "weekday": list("0256")} | VALUES
        return "|".join(self.sample(values[name], self.randint(1, most)))

    def period(self):
        """Never a whole month. Some begin before the first sale, and some end after the last."""
        first = -self.randint(14, 38)
        inside = days(first, first + self.randint(6, 13))
        return self.one(inside, inside, days(-50, -1), days(-HISTORY - 5, -380), days(-8, 0), "all")

    def own(self):
        name = self.one("product", "location", "category")
        return self.one({}, {}, {name: self.keys(name)}, {"period": days(-45, -20)})

    def figure(self, kind=None, depth=2, own=None):
        kind, own = kind or self.choice(OPERATORS if depth else ["measure"]), own or {}

        def inner(**own):
            return self.figure(self.one("measure", None), depth - 1, own)

        if kind == "measure":
            return a.figure(self.choice(MEASURES), **own)
        if kind == "field":
            return a.figure(self.one("product.unit_price", "product.unit_cost"))
        if kind == "count":
            return a.count(self.choice(ENTITIES))
        if kind == "share":
            return a.share(inner(), *self.sample([*ENTITIES, "weekpart"], self.randint(0, 2)))
        if kind == "change":
            of = inner()
            of = a.figure("units") if has_own_filters(of) else of
            return a.change(of, self.one("previous", "year"), self.one("percent", "amount"))
        if kind == "aggregate":
            of = inner()
            undated = has(of, "change") or has(of, "field") or has_own_filters(of)
            times = [] if undated else ["day", "week"]
            return a.over(self.choice(list(FUNCTIONS)), of, self.one(*ENTITIES, *times))
        left = inner(**self.own())
        right = self.one(inner(**self.own()), self.like(left))
        return (a.minus if kind == "difference" else a.ratio)(left, right)

    def like(self, figure):
        return a.figure(figure.name, **self.own()) if figure.kind == "measure" else figure

    def pick(self, figure):
        """A negated condition picks rows for a measure, but whole entities for a list of them."""
        plain = not any(has(figure, kind) for kind in ("field", "count", "aggregate"))
        negated = plain and self.random() < 0.3
        held = a.holds(self.one("low", "in_stock", "out_of_stock"), negated=negated)
        price = a.compare("product.unit_price", self.one("<", ">="), self.one(300, 600))
        return self.one(held, held, price, a.either(held, price))

    def comparison(self, by):
        left, op = self.figure(self.one("measure", "measure", "change", "ratio"), 1), self.op()
        mean = a.over(self.one("mean", "median", "max"), left, by)
        return a.compare(left, op, self.one(0, 2, 10, mean, self.like(left)))

    def op(self):
        return self.choice(list(COMPARE))

    def filters(self):
        names = self.sample([*ENTITIES, "supplier", "weekpart", "weekday"], self.one(0, 0, 1, 2))
        left_out = self.one("product", "location", "category")
        exclude = self.one({}, {}, {left_out: (self.keys(left_out),)})
        return {name: self.keys(name, 2) for name in names} | {"exclude": exclude}


def answered(case, seed, draw, draws=DRAWS):
    """Valid queries with their sheets. A refusal must be for a gap in the data."""
    random, found = Draw(seed), 0
    for _ in range(draws * 300):
        asked = draw(random)
        try:
            check_query(asked, DOMAIN)
            result = case[0].run(asked, random.one("en", "zh"))
        except InvalidPlan:
            continue
        except Refusal as refusal:
            assert any(word in str(refusal) for word in ("data", "history", "数据")), asked
            continue
        with case[0].context() as context:
            yield asked, Sheet(asked, context), result
        if (found := found + 1) == draws:
            return
    pytest.fail("too few of the queries were valid")


def close(value):
    return None if value is None else pytest.approx(value, rel=1e-6, abs=1e-6)


def values_of(sheet, column):
    keys = sheet.keys if sheet.by else [()]
    found = (None if each is None else float(each) for each in column.values(keys))
    return dict(zip(keys, found, strict=True))


def plain_rows(plain, asked, sheet):
    return plain.rows(asked.but(by=sheet.query.by))


def has(figure, kind):
    return any(each.kind == kind for each in parts(figure))


def has_own_filters(figure):
    return any(each.kind == "measure" and (each.include or each.period) for each in parts(figure))


@pytest.mark.parametrize("kind", OPERATORS)
def test_each_operator_and_what_is_nested_in_it(case, kind):
    def draw(random):
        by = random.sample([*ENTITIES, *GRAINS], random.one(0, 1, 1, 2))
        figure = random.figure(kind)
        where = random.one([], [], [random.pick(figure)])
        # A change by the calendar has its own test.
        by = [n for n in by if n in ENTITIES or not has(figure, "field")]
        by = [n for n in by if n in (*ENTITIES, "weekpart") or not has(figure, "change")]
        by = by or (["region"] if kind == "count" else [])
        parts = random.filters() | {"period": random.period() if kind != "field" else None}
        return a.query(figure, by=" ".join(by), where=where, **parts)

    for asked, sheet, result in answered(case, kind, draw):
        rows, found = plain_rows(case[1], asked, sheet), values_of(sheet, sheet.asked[0])
        wanted = {key: case[1].value(asked.figures[0], here) for key, here in rows.items()}
        shared = found.keys() & wanted.keys()
        assert {k: found[k] for k in shared} == {k: close(wanted[k]) for k in shared}, asked
        # A row may be left out or added only where there is nothing in it.
        others = (value for key, value in (found | wanted).items() if key not in shared)
        assert has_own_filters(asked.figures[0]) or not any(others), asked
        assert sum(table.total_rows for table in result.tables) <= len(found)


def test_comparisons_keep_exactly_the_rows_that_pass(case):
    def draw(random):
        by = random.choice(ENTITIES)
        one, other = random.comparison(by), random.comparison(by)
        held = a.holds("low")
        where = random.one([one], [one, other], [a.either(one, other)], [a.either(one, held)])
        return a.query(by=by, where=where, period=random.period(), **random.filters())

    for asked, sheet, result in answered(case, "compare", draw, DRAWS * 2):
        rows = plain_rows(case[1], asked, sheet)
        assert set(sheet.keys) == {key for key, here in rows.items() if case[1].passes(here)}, asked
        assert set(result.keys[asked.by[0]]) == {key for [key] in sheet.keys if key}


def test_a_test_is_judged_for_each_entity_that_is_counted_or_aggregated_over(case):
    def draw(random):
        figure = random.one(
            a.count("product"),
            a.share(a.count("product")),
            a.over(random.choice(list(FUNCTIONS)), random.choice(MEASURES), "product"),
        )
        test = a.compare(random.choice(MEASURES), random.op(), random.one(0, 2, 10))
        by = random.one("category", "location", "region")
        return a.query(figure, by=by, where=[test], period=random.period(), **random.filters())

    for asked, sheet, _ in answered(case, "entities", draw):
        found = values_of(sheet, sheet.asked[0])
        for key, here in plain_rows(case[1], asked, sheet).items():
            wanted = case[1].value(asked.figures[0], here)
            assert found.get(key) == close(wanted) or not (wanted or key in found), asked


def test_a_condition_and_a_comparison_hold_at_one_and_the_same_location(case):
    def draw(random):
        elsewhere = a.holds("in_stock", location="La", negated=random.random() < 0.5)
        test = a.compare(random.one("incoming", "units"), random.op(), random.one(0, 5))
        where = [random.one("low", "in_stock"), *random.one([test], [elsewhere], [test, elsewhere])]
        return a.query(where=where, **random.one({}, {"location": "Lb"}, {"category": "Ca"}))

    for asked, sheet, _ in answered(case, "shelves", draw):
        rows = case[1].rows(asked.but(by=("product", "location")))
        assert set(sheet.keys) == {key for key, here in rows.items() if case[1].passes(here)}, asked


def test_a_rank_takes_its_places_in_each_group_and_keeps_a_tie_whole(case):
    def draw(random):
        by = random.one("product", "location", "category product", "location product")
        name = random.one("units", "revenue", "on_hand", "available")
        figure = random.one(name, name, a.change(name, unit="amount"), "product.unit_price")
        parts = {"skip": random.one(0, 0, 1, 2), "within": tuple(by.split()[:-1])}
        rank = random.one(a.most, a.least)(figure, random.one(None, 1, 1, 3), **parts)
        return a.query(by=by, rank=rank, period=random.one(None, days(-20, -3)))

    ties = 0
    for asked, sheet, _ in answered(case, "rank", draw, DRAWS * 2):
        rank, rows = asked.rank, plain_rows(case[1], asked, sheet)
        values = {key: case[1].value(rank.figure, here) for key, here in rows.items()}
        sign, width = 1 if rank.direction == "most" else -1, len(rank.within)
        found = values_of(sheet, sheet.ranked)
        assert found == {key: close(values[key]) for key in found}, asked
        for group in {key[:width] for key in values}:
            own = (v for key, v in values.items() if key[:width] == group and v is not None)
            order = sorted((round(sign * value, 6) for value in own), reverse=True)
            order = [value for value in order if value > 0 or rank.figure.kind != "change"]
            wanted = order[rank.skip :][: rank.n]
            wanted = [value for value in order if value in wanted] if rank.n == 1 else wanted
            got = [round(sign * value, 6) for key, value in found.items() if key[:width] == group]
            # A top ten is not padded with what never sold.
            if sign < 0 or min(wanted, default=1) > 0:
                assert got == wanted, asked
                ties += rank.n == 1 and len(got) > 1
    assert ties


def test_risers_and_fallers_are_the_same_when_the_database_picks_them(case, monkeypatch):
    def draw(random):
        name = random.one("units", "revenue", "gross_profit")
        figure = a.change(name, random.one("previous", "year"), "amount")
        rank = random.one(a.most, a.least)(figure, random.one(1, 2), skip=random.one(0, 0, 1))
        parts = random.filters() | {"where": random.one([], [random.pick(figure)])}
        return a.query(by="product", rank=rank, period=random.period(), **parts)

    narrowed = 0
    for asked, _, _ in answered(case, "movers", draw):
        whole = case[0].run(asked)
        with monkeypatch.context() as patch, case[0].context() as context:
            patch.setattr(scans, "MOST_ROWS_READ", len(VALUES["product"]) - 1)
            assert case[0].run(asked) == whole, asked
            narrowed += bool(Sheet(asked, context).evaluator.scans.each[0].only)
    assert narrowed > DRAWS / 2


def test_the_reasons_for_a_change_are_the_largest_moves_in_its_direction(case):
    def draw(random):
        change = a.change(random.one("units", "revenue"), random.one("previous", "year"), "amount")
        return a.query(
            change, why="down", period=days(-30, -random.randint(1, 9)), **random.filters()
        )

    for asked, _, result in answered(case, "why", draw):
        total = case[1].value(asked.figures[0], case[1].rows(asked)[()])
        assert result.text.startswith(("It did not fall", "实际上")) == (round(total or 0, 6) >= 0)
        for name, table in zip(result.keys, result.tables, strict=True):
            rows = case[1].rows(asked.but(by=(name,))).values()
            moves = [case[1].value(asked.figures[0], here) for here in rows]
            moves = [move for move in moves if move and (not total or move * total > 0)]
            wanted = sorted(map(abs, moves), reverse=True)
            assert [abs(row[-1]) for row in table.rows] == pytest.approx(wanted, abs=0.006), asked


def test_whatever_is_well_typed_runs_and_is_said_in_its_own_words(case):
    """Every measure, condition and field, in any place."""
    fields = [f"{each.name}.{name}" for each in DOMAIN.records for name in each.field]
    groups = [*DOMAIN.groups, *ENTITIES * 3]

    def figure(random):
        leaf = random.one(
            a.figure(random.choice(list(DOMAIN.measure)), **random.own()),
            a.figure(random.choice(list(DOMAIN.measure))),
            a.figure(random.choice(fields)),
            a.count(random.choice(groups), **random.own()),
        )
        aggregate = a.over(random.choice(list(FUNCTIONS)), leaf, random.choice(groups))
        return random.one(leaf, leaf, aggregate, a.change(leaf), random.figure())

    def test(random):
        held = a.holds(random.choice(list(DOMAIN.condition)), negated=random.random() < 0.2)
        compared = a.compare(figure(random), random.op(), random.one(0, 5, figure(random)))
        own = a.holds(held.name, **random.own())
        return random.one(held, own, compared, a.either(held, compared))

    def draw(random):
        by = random.sample(groups, random.one(0, 1, 1, 2))
        rank = random.one(a.most, a.least)(figure(random), random.one(None, 1, 2))
        return a.query(
            *(figure(random) for _ in range(random.one(0, 1, 1, 2))),
            by=" ".join(by),
            where=[test(random) for _ in range(random.one(0, 1, 1, 2))],
            rank=random.one(None, None, rank, rank.but(within=tuple(by[:1]), skip=1)),
            period=random.one(None, None, random.period(), days(1, 9)),
            **random.filters(),
        )

    sentences, random = Counter(), Draw("any")
    drawn = (draw(random) for _ in range(DRAWS * 100))
    naming = Naming(DOMAIN, case[0].catalogue, Wording(DOMAIN.templates, "en"))
    for asked in {each.model_dump_json(): each for each in drawn}.values():
        try:
            check_query(asked, DOMAIN)
        except InvalidPlan:
            continue
        with suppress(Refusal):
            assert case[0].run(asked, random.one("en", "zh"), abridge=True).text, asked
        sentences[say_query(asked, naming)] += 1
    assert len(sentences) > DRAWS * 5 and max(sentences.values()) <= 2
