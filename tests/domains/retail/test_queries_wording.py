"""Each figure stands beside its own label, and each gap in the data is said in words."""

from decimal import Decimal

import pytest

from assistant.engine.core.errors import Refusal
from assistant.engine.core.values import Period
from tests.domains.retail.query_store import TODAY, Store, day, days

CATALOGUE = {
    "suppliers": [{"name": "Acme", "lead_time_days": 4}, {"name": "Bolt"}],
    "products": [
        {"sku": "TEA", "name": "Tea", "aliases": "茶", "category": "Food", "supplier": "Acme"}
        | {"unit_cost": Decimal("2.10"), "unit_price": Decimal("5.30"), "case_pack": 12},
        {"sku": "JAM", "name": "Jam", "category": "Food", "supplier": "Bolt"}
        | {"unit_cost": Decimal("0.004"), "unit_price": Decimal("7")},
        {"sku": "MOP", "name": "Mop"},
        {"sku": "NEW", "name": "Kite"},
    ],
    "locations": [
        {"code": "A", "name": "Ayr", "aliases": "艾尔店", "kind": "store", "region": "North"},
        {"code": "B", "name": "Bath", "kind": "store", "region": "South"},
        {"code": "W", "name": "Depot", "kind": "warehouse"},
    ],
}
STOCK = [
    dict(zip(("sku", "location", "on_hand", "reserved", "reorder_point"), row, strict=True))
    for row in [
        ("TEA", "A", 50, 8, 45),
        ("TEA", "B", 30, 0, 10),
        ("TEA", "W", 400, 0, 100),
        ("JAM", "A", 0, 0, 5),
        ("JAM", "B", 0, 0, 5),
        ("MOP", "A", 9, 0, None),
    ]
]
# Tea at Ayr sells 2 a day until four weeks ago and 3 a day since. Jam at Bath sold once.
SALES = [
    *(
        {"date": day(n), "sku": "TEA", "location": "A", "quantity": units, "revenue": units * 5}
        for n in range(-100, 0)
        for units in [3 if n >= -28 else 2]
    ),
    {"date": day(-40), "sku": "JAM", "location": "B", "quantity": 4, "revenue": 28},
]
ORDERS = [
    {"order": "PO-1", "line": 1, "supplier": "Acme", "sku": "TEA", "location": "A", "quantity": 60}
    | {"ordered": day(-9), "promised": day(-5), "received": day(-2), "received_quantity": 24},
    {"order": "PO-2", "line": 1, "supplier": "Bolt", "sku": "JAM", "location": "B", "quantity": 17}
    | {"ordered": day(-1), "promised": day(3)},
]
WEEK = days(-7, -1)
IN_WEEK = "2031-03-05 to 2031-03-11"
IN_28 = "2031-02-12 to 2031-03-11"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    store = Store(folder, **CATALOGUE, stock=STOCK, sales=SALES, purchase_orders=ORDERS)
    yield store
    store.database.close()


@pytest.fixture
def store_with(tmp_path):
    opened = []

    def store_with(**rows):
        opened.append(Store(tmp_path, **CATALOGUE, **rows))
        return opened[-1]

    yield store_with
    for store in opened:
        store.database.close()


def refusal(store, *what, **parts):
    with pytest.raises(Refusal) as raised:
        store.ask(*what, **parts)
    return str(raised.value)


@pytest.mark.parametrize(
    ("measure", "english", "chinese"),
    [
        ("on_hand", "50 on hand", "库存 50"),
        ("available", "42 available", "可用库存 42"),
        ("reserved", "8 reserved", "预留 8"),
        ("reorder_point", "Reorder point 45", "补货点 45"),
        ("incoming", "36 on the way", "在途 36"),
        ("on_hand_cases", "4.17 cases", "4.17 箱"),
        ("stock_value", "Stock worth 105.00 at cost", "库存成本金额 105.00"),
        ("retail_value", "Stock worth 265.00 at selling price", "库存售价金额 265.00"),
        ("units", "88 units sold", "销量 88"),
        ("revenue", "440.00 in revenue", "销售额 440.00"),
        ("daily_demand", "3 sold a day", "日均销量 3"),
        ("daily_revenue", "15.00 in revenue a day", "日均销售额 15.00"),
        ("days_of_cover", "14 days of cover", "够卖 14 天"),
        ("average_price", "Average selling price 5.00", "平均成交价 5.00"),
        ("gross_profit", "255.20 in gross profit at today's cost", "按现行成本计毛利 255.20"),
        ("gross_margin", "58% gross margin at today's cost", "按现行成本计毛利率 58%"),
        ("purchased_units", "60 units ordered", "采购数量 60"),
        ("open_order_value", "75.60 on order at cost", "未到货成本金额 75.60"),
        ("days_late", "3 days late on average", "平均晚到 3 天"),
        ("on_time_rate", "0% of deliveries on time", "准时率 0%"),
        ("delivery_days", "7 days from order to delivery on average", "下单到收货平均 7 天"),
    ],
)
def test_each_measure_leads_with_its_own_figure_and_label(store, measure, english, chinese):
    shelf = {"product": "TEA", "location": "A"}
    assert store.ask(measure, **shelf).text.startswith(f"{english} (Tea, Ayr")
    assert store.ask(measure, "zh", **shelf).text.startswith(f"{chinese}（茶，艾尔店")


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("unit_price", "Unit price 5.30"),
        ("unit_cost", "Unit cost 2.10"),
        ("unit_margin", "Margin on each unit 3.20"),
        ("case_pack", "12 in a case"),
        ("lead_time_days", "Lead time 4 days"),
        ("supplier", "Supplied by Acme"),
    ],
)
def test_each_field_is_given_with_its_own_label(store, field, text):
    assert store.ask(field, record="product", product="TEA").text == f"{text} (Tea)."


def test_each_column_is_under_its_own_header(store):
    result = store.ask("units on_hand incoming", by="location", product="TEA", period=WEEK)
    [table] = result.tables
    assert table.columns == ["Location", "Units sold", "On hand", "Incoming"]
    assert table.rows == [["Ayr", 21, 50, 36], ["Bath", 0, 30, 0], ["Depot", 0, 400, 0]]


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ({}, "480 on hand (Tea, all locations)."),
        ({"kind": "store"}, "80 on hand (Tea, stores only)."),
        ({"region": "North"}, "50 on hand (Tea, North)."),
        ({"exclude": {"location": ("W",)}}, "80 on hand (Tea, not counting Depot)."),
        (
            {"by": "location"},
            "480 on hand across 3 locations (Tea). Depot: 400; Ayr: 50; Bath: 30.",
        ),
        ({"location": "B|A"}, "80 on hand across 2 locations (Tea). Bath: 30; Ayr: 50."),
    ],
)
def test_a_figure_says_which_locations_it_covers(store, parts, text):
    assert store.ask("on_hand", product="TEA", **parts).text == text


def test_a_comparison_gives_the_direction_both_figures_and_both_periods(store):
    asked = {"location": "A", "period": days(-28, -1), "compare": "previous"}
    assert store.ask("revenue units", **asked).text == (
        "Up 50%: 420.00 in revenue, against 280.00 "
        f"(Ayr, {IN_28} compared with 2031-01-15 to 2031-02-11). 84 units sold."
    )
    assert store.ask("units", "zh", **asked | {"location": "B"}).text.startswith(
        "下降 100%：销量 0"
    )


def test_a_percentage_changes_by_points(store_with):
    sold = {"sku": "TEA", "location": "A", "quantity": 10}
    sales = [sold | {"date": day(-2), "revenue": 42}, sold | {"date": day(-1), "revenue": 84}]
    text = store_with(sales=sales).ask("gross_margin", period=days(-1, -1), compare="previous").text
    assert text.startswith("Up 25 points: 75% gross margin at today's cost, against 50%")


def test_a_running_period_is_compared_up_to_yesterday(store_with):
    today = {"date": TODAY, "sku": "TEA", "location": "A", "quantity": 1, "revenue": 5}
    store = store_with(sales=[*SALES, today])
    assert store.ask("units", location="A", period=days(-11, 0), compare="previous").text == (
        "Up 50%: 33 units sold, against 22 "
        "(Ayr, 2031-03-01 to 2031-03-11 compared with 2031-02-01 to 2031-02-11)."
    )


def test_periods_of_different_lengths_are_pointed_out(store):
    text = store.ask("units", period=WEEK, compare=days(-60, -31)).text
    assert text.endswith("The periods differ in length: 7 days against 30.")


def test_a_threshold_on_a_comparison_is_said_to_be_on_the_change(store):
    asked = {"period": days(-28, -1), "compare": "previous", "limits": [("<", 0)]}
    assert store.ask("units", by="location", **asked).text.startswith(
        "1 location down in units sold"
    )


def test_a_tie_names_everyone_in_it(store):
    result = store.ask("units", by="product", order="least", limit=1, period=WEEK)
    assert result.text == f"Jam and Mop tie for lowest: 0 units sold (all locations, {IN_WEEK})."


def test_nothing_is_the_best_seller_when_nothing_sold(store):
    result = store.ask("units", by="product", location="B", order="most", limit=1, period=WEEK)
    assert (result.text, result.tables) == (f"0 units sold (Bath, {IN_WEEK}).", [])


def test_a_count_of_what_sold_leaves_out_what_did_not(store):
    text = store.ask("units", by="product", count=True, period=WEEK).text
    assert text.startswith("1 product with over 0 units sold")


def test_a_limit_shortens_the_table_and_not_the_count(store):
    result = store.ask(condition="low", location="A", limit=1)
    assert result.text.startswith("2 products low on stock (Ayr)")
    assert len(result.tables[0].rows) == 1


def test_products_and_rows_are_counted_apart(store):
    assert store.ask(condition="out_of_stock").text == (
        "1 product out of stock (all locations): Jam. That is 2 rows, one for each product and "
        "location."
    )
    assert store.ask(condition="out_of_stock", by="location", count=True).text == (
        "Out of stock in 2 locations: Ayr, Bath."
    )


def test_a_question_about_one_shelf_gets_its_figures_either_way(store):
    assert [store.ask(condition="low", product="TEA", location=at).text for at in "AB"] == [
        "Low on stock: 42 available, reorder point 45 (Tea, Ayr).",
        "Not low on stock: 30 available, reorder point 10 (Tea, Bath).",
    ]
    unstocked = store.ask(condition="out_of_stock", product="MOP", location="B")
    assert unstocked.text.startswith("None on record")


def test_the_supplier_with_the_fewest_overdue_orders_may_have_none(store):
    result = store.ask(record="order", condition="overdue", by="supplier", order="least", limit=1)
    assert result.text == "Bolt is lowest: 0 orders overdue."


def test_a_named_thing_with_no_rows_is_still_answered_for(store):
    result = store.ask("units", product="NEW|TEA", location="A", period=WEEK)
    assert result.tables[0].rows == [["Kite", 0], ["Tea", 21]]


def test_a_cost_under_a_cent_is_not_shown_as_zero(store):
    assert store.ask("unit_cost", record="product", product="TEA|JAM").text == (
        "Jam: unit cost 0.004; Tea: unit cost 2.10."
    )


@pytest.mark.parametrize(
    ("what", "parts", "lacking"),
    [
        ("on_hand", {}, "stock"),
        ("revenue", {}, "sales"),
        ("incoming", {}, "order or transfer"),
        ("", {"condition": "low"}, "stock"),
        ("", {"record": "order"}, "purchase order"),
        ("", {"record": "product", "condition": "dead"}, "stock"),
    ],
)
def test_a_table_that_was_never_imported_is_not_zero(store_with, what, parts, lacking):
    assert refusal(store_with(), what, **parts) == (
        f"No {lacking} data has been imported, so I cannot tell. "
        "Load it with: assistant import FILE"
    )


@pytest.mark.parametrize("parts", [{}, {"record": "product"}])
def test_nothing_is_dead_stock_for_lack_of_sales_data(store_with, parts):
    assert refusal(store_with(stock=STOCK), condition="dead", **parts).startswith("No sales data")


def test_sales_of_what_is_low_needs_stock_data(store_with):
    assert refusal(store_with(sales=SALES), "units", condition="low").startswith("No stock data")


def test_a_period_outside_the_data_is_declined_with_the_dates_there_are(store):
    assert refusal(store, "revenue", period=days(-200, -150)) == (
        "I have no sales data for 2030-08-24 to 2030-10-13. It covers 2030-12-02 to 2031-03-11."
    )
    assert refusal(store, "revenue", "zh", period=days(0, 0)) == (
        "没有 2031-03-12 的销售数据。现有数据覆盖 2030-12-02 至 2031-03-11。"
    )


def test_a_period_that_is_partly_covered_says_which_part(store):
    assert store.ask("units", location="A", period=days(-110, -99)).text == (
        "4 units sold (Ayr, 2030-12-02 to 2030-12-03). "
        "You asked about 2030-11-22 to 2030-12-03, but the sales data covers only part of it."
    )


def test_a_base_that_is_partly_covered_is_declined(store):
    assert refusal(store, "units", period=days(-60, -1), compare="previous") == (
        "I cannot compare with 2030-11-12 to 2031-01-10, "
        "because the sales data covers only 2030-12-02 to 2031-03-11."
    )


def test_a_month_that_is_cut_short_is_pointed_out(store):
    period = Period(start=TODAY.replace(month=1, day=1), end=TODAY)
    result = store.ask("units", by="month", location="A", order="least", period=period)
    assert result.text.startswith("2031-03 is lowest: 33 units sold")
    assert result.text.endswith("only part of the month of 2031-03.")


def test_stock_has_no_history(store):
    assert refusal(store, "on_hand", period=WEEK) == (
        "I have only the present stock figures, with no history, "
        f"so I cannot give them for {IN_WEEK}."
    )


def test_rows_with_no_cost_are_counted_and_left_out(store):
    assert store.ask("stock_value", location="A").text == (
        "Stock worth 105.00 at cost (Ayr). 1 row has no unit cost and is left out."
    )
    assert store.ask("stock_value", "zh", location="A").text.endswith(
        "有 1 条记录缺少进价，未计入。"
    )
    assert refusal(store, "stock_value", product="MOP", location="A") == (
        "I cannot work that out, because the unit cost is missing from the data (Mop, Ayr)."
    )


def test_a_condition_hides_no_gap_in_the_measure(store_with):
    store = store_with(stock=[row | {"reorder_point": 100} for row in STOCK])
    text = store.ask("stock_value", condition="low", location="A").text
    assert text.endswith("1 row has no unit cost and is left out.")


def test_a_shelf_with_no_reorder_point_is_neither_low_nor_fine(store):
    assert store.ask(condition="low", location="A").text == (
        "2 products low on stock (Ayr): Jam, Tea. 1 row has no reorder point and is left out."
    )
    assert "the reorder point is missing" in refusal(store, condition="low", product="MOP")


def test_a_product_with_no_price_is_not_the_cheapest(store):
    assert store.ask("unit_price", record="product", order="least", limit=1).text == (
        "Tea is lowest: unit price 5.30. 2 rows have no unit price and are left out."
    )
    assert refusal(store, "unit_price", record="product", product="MOP") == (
        "The data has no unit price (Mop)."
    )


def test_cover_with_no_demand_is_not_a_number(store):
    assert store.ask("days_of_cover", product="MOP", location="A").text == (
        f"The days of cover cannot be worked out (Mop, Ayr, {IN_28}). "
        "Based on 9 available and 0 sold a day."
    )


def test_old_stock_data_says_its_age(store_with):
    store = store_with(stock=[row | {"as_of": day(-9)} for row in STOCK])
    assert store.ask("on_hand", location="B").text == (
        "30 on hand (Bath). The stock data is as of 2031-03-03, 9 days ago."
    )
