"""Each operator's reply leads with what was asked for, and each query can be said back."""

from contextlib import closing

import pytest
from sqlalchemy import event

from assistant.bootstrap import load_domain
from assistant.domains.retail import DOMAIN
from assistant.engine.core.errors import AssistantError, InvalidPlan
from assistant.engine.core.plan import Plan, Request
from assistant.engine.core.wording import Wording
from assistant.engine.domain.naming import Naming
from assistant.engine.queries.checks import check_query
from assistant.engine.queries.sentences import say_query
from assistant.settings import load_settings
from tests import algebra as a
from tests.domains.retail.query_store import Store, day, days
from tests.domains.retail.test_queries_wording import CATALOGUE, ORDERS, SALES, STOCK

PRICE = "product.unit_price"
# Jam at Ayr sold 10 a day until a week ago, and has been out of stock since.
JAM = [
    {"date": day(n), "sku": "JAM", "location": "A", "quantity": 10, "revenue": 70}
    for n in range(-14, -7)
]
WEEK, FORTNIGHT = days(-7, -1), days(-14, -1)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    rows = {"stock": STOCK, "sales": SALES + JAM, "purchase_orders": ORDERS}
    store = Store(tmp_path_factory.mktemp("store"), **CATALOGUE, **rows)
    yield store
    store.database.close()


@pytest.mark.parametrize(
    ("query", "start"),
    [
        (a.query(a.share("revenue", "product"), product="TEA", period=FORTNIGHT), "30% of revenue"),
        (
            a.query(a.minus(a.figure("on_hand", location="B"), a.figure("on_hand", location="A"))),
            "29 less: 30 on hand at Bath, against 59 on hand at Ayr",
        ),
        (
            a.query(a.ratio(a.figure(PRICE, product="JAM"), a.figure(PRICE, product="TEA"))),
            "1.321 times",
        ),
        (a.query(a.over("median", PRICE, "product")), "Median unit price 6.15"),
        (a.query(a.over("max", "units", "day")), "Highest units sold per day 13"),
        (a.query(by="location", rank=a.most("on_hand", 1, skip=1)), "Ayr is second highest: 59"),
        (a.query("product.supplier", rank=a.most("on_hand", 1)), "Supplied by Acme. That is Tea"),
        (
            a.query(by="product", rank=a.least(a.change("units"), 3), period=WEEK),
            "Jam is the biggest faller: down 100%",
        ),
        (
            a.query(by="product", rank=a.most(a.change("units"), 3), period=WEEK),
            "No product rose in units sold",
        ),
        (
            a.query(a.change("revenue"), why="up", period=WEEK),
            "It did not rise. Down 490.00 (82.35%): 105.00 in revenue, against 595.00",
        ),
        (
            a.query(where=["low", a.holds("in_stock", location="W")], location="A"),
            "1 product low on stock at Ayr, in stock at Depot (Ayr): Tea.",
        ),
        (
            a.query(by="product", where=[a.compare("units", "=", 0)], period="all"),
            "2 products with exactly 0 units sold (all locations, 2030-12-02 to 2031-03-11): Mop",
        ),
        (
            a.query(by="product", where=[a.holds("out_of_stock", negated=True)], category="Food"),
            "1 product not out of stock (Food): Tea.",
        ),
        (
            a.query(a.count("supplier"), where=[a.compare(a.count("product"), "=", 1)]),
            "2 suppliers with number of products exactly 1",
        ),
        (a.query("units", weekpart="weekend", period=WEEK), "6 units sold (weekends"),
        (a.query("incoming", period=days(1, 7)), "17 on the way"),
        (a.query(by="order", period=days(1, 7)), "1 order (2031-03-13 to 2031-03-19): PO-2."),
        (a.query("lost_sales"), "17.50 a day in lost sales"),
        (a.query("sell_through", product="TEA", location="A", period=WEEK), "Sell-through 29.6%"),
        (a.query("weeks_of_cover", product="TEA", location="A"), "2 weeks of cover"),
        (a.query("stock_turn", product="TEA", location="A"), "Stock turn 4.56"),
        (a.query("gmroi", product="TEA", location="A"), "GMROI 6.3"),
        (a.query("supplier_spend", supplier="Acme"), "126.00 ordered at today's cost"),
        (a.query("abc_class", product="MOP"), "ABC class C"),
        (a.query(where=["class_a"]), "2 products in class A"),
        (a.query(where=["overstock"]), "2 products overstocked"),
    ],
)
def test_a_reply_leads_with_what_was_asked_for(store, query, start):
    assert store.run(query).text[: len(start)] == start
    assert "{" not in store.run(query, "zh").text


def test_dead_stock_by_store_is_judged_in_each_store(store):
    assert store.run(a.query("on_hand", by="product", where=["dead"])).tables[0].rows == [
        ["Mop", 9]
    ]
    by_store = store.run(a.query("on_hand", by="location", where=["dead"]))
    assert by_store.tables[0].rows == [["Bath", 30], ["Ayr", 9]]


def test_a_trend_stands_beside_the_same_days_of_its_base(store):
    result = store.run(a.query(a.change("units"), by="day", period=days(-9, -6)))
    assert result.tables[0].columns[1:3] == ["Units sold", "Units sold before"]
    assert result.chart.x == [str(day(n)) for n in range(-9, -5)]
    assert list(result.chart.series.values()) == [[13, 13, 3, 3], [13, 13, 13, 13]]


def test_months_stand_beside_the_months_of_their_base(store):
    base = days(-70, -40)
    february = days(-39, -12)
    [row] = store.run(a.query(a.change("units", base), by="month", period=february)).tables[0].rows
    assert row[:3] == ["2031-02", 103, 66]


def test_the_keys_include_entities_that_are_shown_as_fields(store):
    result = store.run(a.query("product.supplier", rank=a.least(PRICE)))
    assert result.keys == {"product": ["TEA", "JAM"], "supplier": ["Acme", "Bolt"]}


def test_figures_of_one_fact_share_one_scan(store):
    query = a.query(a.share("revenue", "product"), "units", "gross_margin", by="product")
    scans = []

    def note(_connection, _cursor, sql, *_):
        scans.extend([sql] * ("sum(sales." in sql))

    with store.context() as context:
        event.listen(engine := context.connection.engine, "before_cursor_execute", note)
    store.run(query)
    event.remove(engine, "before_cursor_execute", note)
    assert len(scans) == 1


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (a.query("revenu"), "Did you mean 'revenue'"),
        (a.query("product.prize"), "not a valid field of product"),
        (a.query(), "give `figures`"),
        (a.query("units", order="PO-1"), "units cannot be filtered or grouped by order"),
        (a.query(PRICE, location="A"), "can be filtered or grouped by location"),
        (a.query("on_hand", weekpart="weekend"), "can be filtered or grouped by weekpart"),
        (a.query(PRICE, period=WEEK), "drop the period"),
        (a.query("units", rank=a.most("units", 1)), "a rank needs rows"),
        (a.query("units", where=[a.compare("units", ">", 1)]), "a test needs rows"),
        (a.query(a.share("units", "location")), "a share across location needs a filter"),
        (a.query(a.share("gross_margin", "location"), by="location"), "a figure that adds up"),
        (a.query(a.over("sum", PRICE, "product")), "do not add up"),
        (a.query(a.minus("units", "revenue")), "a difference cannot be of"),
        (a.query(a.minus("units", "units")), "are the same"),
        (a.query(a.change("on_hand")), "a change needs history"),
        (a.query(a.change("lost_sales")), "a change needs history"),
        (a.query(a.count("product"), by="month", where=["low"]), "has no date"),
        (a.query(a.figure("units", location="A"), by="location"), "the same for each"),
        (a.query("units", why="down"), "`why` needs one figure"),
    ],
)
def test_a_part_with_no_effect_is_an_error_that_says_what_to_change(query, message):
    with pytest.raises(InvalidPlan, match=message):
        check_query(query, DOMAIN)


@pytest.mark.parametrize(
    ("query", "english", "chinese"),
    [
        (
            a.query(a.change("revenue", "year"), by="region", product="TEA", period=WEEK),
            "What is the percent change in revenue against a year earlier by region for Tea "
            "from 2031-03-05 to 2031-03-11?",
            "茶，2031-03-05 至 2031-03-11，各区域的销售额同比的增幅是多少？",
        ),
        (
            a.query(where=["low", a.holds("in_stock", location="W")], location="A"),
            "At Ayr, which products are low on stock and are in stock at Depot?",
            "艾尔店，哪些商品库存偏低且Depot的有货？",
        ),
        (
            a.query(by="category product", rank=a.most("units", 2, within=("category",))),
            "Which are the 2 products with the highest number of units sold in each category?",
            "每个品类中销量最高的2 种商品是哪些？",
        ),
    ],
)
def test_a_query_is_said_back_as_one_question(store, query, english, chinese):
    namings = (Naming(DOMAIN, store.catalogue, Wording(DOMAIN.templates, x)) for x in ("en", "zh"))
    assert [say_query(query, naming) for naming in namings] == [english, chinese]


def test_a_stored_plan_reads_back_as_the_same_steps():
    steps = (
        a.query(a.share("units", "location"), by="location"),
        Request(tool="query", measures=("units",)),
    )
    assert Plan.model_validate(Plan(steps=steps).stored()).steps == steps


def test_a_day_limit_is_a_setting(store):
    domain = load_domain(load_settings({}, {"ASSISTANT_DAY_LIMITS": '{"demand": 7}'}))
    text = store.run(a.query("daily_demand", location="A"), domain=domain).text
    assert text == "3 sold a day (Ayr, 2031-03-05 to 2031-03-11)."
    with pytest.raises(AssistantError, match="Did you mean 'demand'"):
        load_domain(load_settings({"day_limits": {"demnad": 7}}))


def test_days_that_were_never_imported_are_said_and_left_out_of_demand(tmp_path):
    """Both stores sell 3 a day, but a week of Bath's sales is missing."""
    known = [(n, code) for n in range(-60, 0) for code in "AB" if code == "A" or not -15 < n < -7]
    sales = [{"date": day(n), "sku": "TEA", "location": code, "quantity": 3} for n, code in known]
    covered = [{"date": day(n), "location": code} for n, code in known]
    store = Store(tmp_path, **CATALOGUE, stock=STOCK, sales=sales, sales_days=covered)
    with closing(store.database):
        demand = store.run(a.query("daily_demand", by="location"))
        trend = store.run(a.query("units", by="day", location="B", period=days(-9, -6)))
        dead = store.run(a.query("on_hand", by="location", where=["dead"], period=days(-12, -9)))
    assert demand.text.startswith("6 sold a day") and str(day(-14)) in demand.text
    assert demand.tables[0].rows == [["Ayr", 3], ["Bath", 3]]
    assert [units for _, units in trend.tables[0].rows] == [None, None, 3, 3]
    assert dead.keys == {"location": ["A"]} and "Bath" in dead.text
