"""What a later file does to an earlier one, and what comes back out."""

import random
from collections import Counter
from datetime import date

from assistant.domains.retail.imports import IMPORTS
from assistant.domains.retail.tables import ledger, stock


def test_a_newer_stock_file_replaces_its_rows_and_records_the_differences(shop):
    shop.load("sku,location,on_hand,reserved,reorder_point\nA,N,10,2,5\nB,N,3,0,1\n", name="a.csv")
    shop.today = "2026-05-22"
    shop.load("sku,location,on_hand\nA,N,7.5\n", name="b.csv")
    assert shop.lines("stock") == ["A,N,7.5,0,5", "B,N,3,0,1"]
    assert sorted(shop.stored(stock.c.sku, stock.c.as_of)) == [
        ("A", date(2026, 5, 22)),
        ("B", date(2026, 5, 20)),
    ]
    assert shop.stored(*ledger.c["kind", "reference", "sku", "change"]) == [
        ("import", "a.csv", "A", 10),
        ("import", "a.csv", "B", 3),
        ("import", "b.csv", "A", -2.5),
    ]


def test_the_same_counts_on_a_later_day_only_become_fresh(shop):
    shop.load("sku,on_hand\nA,1\n")
    assert "Nothing changed" in shop.load("sku,on_hand\nA,1\n")
    shop.today = "2026-05-22"
    assert "stock: 1 confirmed" in shop.load("sku,on_hand\nA,1\n")
    assert shop.stored(stock.c.as_of) == [(date(2026, 5, 22),)]
    assert shop.stored(ledger.c.change) == [(1,)]


def test_the_ledger_adds_up_to_what_is_on_hand_after_any_run_of_files(shop):
    chance, expected = random.Random(6), {}
    for _ in range(8):
        rows = [
            (chance.choice("ABC"), chance.choice("NS"), chance.randint(-8, 40) / 4)
            for _ in range(5)
        ]
        shop.load("sku,location,on_hand\n" + "".join(f"{s},{p},{n}\n" for s, p, n in rows))
        expected |= {(s, p): sum(r[2] for r in rows if r[:2] == (s, p)) for s, p, _ in rows}
    sums = Counter()
    for sku, location, change in shop.stored(*ledger.c["sku", "location", "change"]):
        sums[sku, location] += change
    assert {
        (s, p): n for s, p, n in shop.stored(*stock.c["sku", "location", "on_hand"])
    } == expected
    assert {key: sums[key] for key in expected} == expected


def test_lines_in_one_sales_file_add_up_and_overlapping_files_do_not(shop):
    header = "date,sku,quantity,revenue\n"
    shop.load(header + "2026-05-01,A,1,0.10\n2026-05-01,A,2,0.20\n2026-05-02,A,1,0.10\n")
    shop.load(header + "2026-05-02 09:00,A,1,0.10\n2026-05-02 17:00,A,(3),(0.30)\n")
    assert shop.lines("sales") == ["2026-05-01,A,Main,3,0.3", "2026-05-02,A,Main,-2,-0.2"]


def test_revenue_defaults_to_quantity_times_price_and_is_unknown_without_one(shop):
    shop.load("sku,unit_price\nA,2.99\n")
    shop.load("date,sku,quantity,revenue\n2026-05-01,A,1.5,\n2026-05-01,B,1,5\n2026-05-01,B,1,\n")
    assert shop.column("sales", "revenue") == ["4.485", ""]


def test_a_receipt_does_not_rename_or_reprice_a_product(shop):
    shop.load("sku,name,unit_price\nA,Tea,4\n")
    shop.load("date,sku,name,quantity,price\n2026-05-01,A,TEA (offer),2,3\n")
    assert shop.lines("products") == ["A,Tea,,,,,,4,,"]
    assert shop.column("sales", "revenue") == ["6"]


def test_rows_with_no_location_keep_going_to_the_same_one(shop):
    shop.load("sku,location,on_hand\nA,North,1\n")
    shop.load("date,sku,quantity\n2026-05-01,A,1\n")
    shop.load("sku,location,on_hand\nA,South,1\n")
    assert "Nothing changed" in shop.load("date,sku,quantity\n2026-05-01,A,1\n")
    assert shop.column("sales", "location") == ["North"]


def test_stock_with_no_location_beside_stock_by_location_is_warned_of(shop):
    shop.load("sku,location,on_hand\nA,North,1\nA,South,1\n")
    assert "counted twice" in shop.load("sku,on_hand\nA,2\n")
    shop.load("sku,on_hand\nA,2\n", "--set", "on_hand=0")
    assert shop.column("stock", "on_hand") == ["0", "1", "1"]


def test_a_location_is_always_a_store_or_a_warehouse(shop):
    shop.load("code,name,kind\nA,Mall,Flagship\nB,East,DC\nC,Depot Road,store\nD,中心仓,\n")
    assert shop.column("locations", "kind") == ["store", "warehouse", "store", "warehouse"]


def test_a_later_file_replaces_an_order_s_lines_as_a_set(shop):
    shop.load("order,sku,quantity\nP1,A,5\nP1,A,5\nP1,B,1\nP2,A,2\n")
    assert "1 changed, 2 removed" in shop.load("order,sku,quantity\nP1,B,4\n")
    assert shop.lines("purchase_orders") == ["P1,,B,Main,4,,,,", "P2,,A,Main,2,,,,"]


def test_odd_order_lines_load_with_a_warning(shop):
    line = "P1,A,5,2026-05-09,2026-05-01\n"
    printed = shop.load("order,sku,quantity,ordered,received\n" + line * 2)
    assert "received before it was ordered (2)" in printed
    assert "the same as another of its order (1)" in printed
    assert len(shop.lines("purchase_orders")) == 2


def test_an_order_s_status_closes_it(shop):
    shop.load("""
        PO Number,Vendor,SKU,Qty,Order Date,Status
        P1,Leaf Co,A,5,2026-05-01,Received
        P2,Leaf Co,A,6,2026-05-02,Cancelled
        P3,Leaf Co,A,7,2026-05-03,Sent
    """)
    assert shop.column("purchase_orders", "received_quantity") == ["5", "", ""]
    assert shop.column("purchase_orders", "cancelled") == ["", "2026-05-02", ""]


TABLES = {
    "suppliers": "name,aliases,lead_time_days\nLeaf Co,叶子|Leaf,4.5\n",
    "locations": "code,name,aliases,kind,region,region_aliases\nN,North,北店,store,NA,北\n"
    "W,Hub,,warehouse,,\n",
    "products": "sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,"
    "case_pack,barcode\n007,'=SUM(A1),绿茶,Tea,茶,Leaf Co,1.2345,4,12,0012345678905\n",
    "stock": "sku,location,on_hand,reserved,reorder_point\n007,N,-1.125,0,\n007,W,8,2,3\n",
    "sales": "date,sku,location,quantity,revenue\n2026-05-01,007,N,1.375,5.5\n",
    "purchase_orders": "order,supplier,sku,location,quantity,ordered,promised,received,"
    "received_quantity,cancelled\n"
    "P1,Leaf Co,007,W,9,2026-05-01,2026-05-05,2026-05-06,4,2026-05-07\n"
    "P1,Leaf Co,007,W,1,,,,,\n",
    "transfers": "transfer,sku,from_location,to_location,quantity,shipped,expected,received,"
    "received_quantity,cancelled\nT1,007,W,N,2,2026-05-01,2026-05-02,,,2026-05-03\n",
}


def test_every_table_comes_back_as_it_went_in_under_any_file_name(shop):
    shop.load_all(**{f"f{number}": text for number, text in enumerate(reversed(TABLES.values()))})
    assert {name: shop.export(name) for name in IMPORTS.target} == TABLES


def test_exported_workbooks_and_empty_tables_import_again(shop, other_shop):
    shop.load_all(**{name: text for name, text in TABLES.items() if name != "sales"})
    for name in TABLES:
        shop.run("export", name, "-o", other_shop.folder / f"{name}.xlsx")
    other_shop.load_path(other_shop.folder)
    assert [other_shop.export(name) for name in TABLES] == [shop.export(name) for name in TABLES]


def test_an_order_is_exported_as_a_page_or_a_workbook(shop):
    shop.load_all(
        products="sku,name,unit_cost\nA,Awl,1250.5\n",
        purchase_orders="order,sku,location,quantity\nK9,A,Quay,3\n",
    )
    page = shop.run("export", "order", "K9", "--language", "zh").stdout
    assert ("<h1>采购订单 K9</h1>" in page, page.count(">3,751.50<")) == (True, 2)
    assert shop.run("export", "order", "K9", "-o", book := shop.folder / "K9.xlsx").exit_code == 0
    assert book.read_bytes().startswith(b"PK")
    wrong = [("order",), ("order", "K9", "-o", shop.folder / "K9.pdf"), ("stock", "K9")]
    assert [shop.run("export", *each).exit_code for each in wrong] == [2, 2, 2]
    assert "There is no order K8." in shop.run("export", "order", "K8").stderr


def test_a_failed_export_leaves_the_earlier_file(shop):
    shop.load("sku,on_hand\nA,1\n")
    earlier = shop.write("forecast.csv", "last week's")
    assert "No past sales" in shop.run("export", "forecast", "-o", earlier).stderr
    assert earlier.read_text() == "last week's"


def test_a_file_that_is_no_text_is_not_blamed_on_its_encoding(shop):
    path = shop.write("stock.xlsx", "")
    path.write_bytes(b"a\x01b\x02c\x81d" * 100)
    assert "is not a table" in shop.run("import", path).stderr


def test_an_open_line_with_no_promised_date_is_not_taken_to_be_on_time(shop):
    shop.load("order,sku,quantity,promised\nPO-1,A,5,2026-06-01\nPO-2,A,5,\n", name="orders.csv")
    assert "1 row has no promised date" in shop.run("ask", "Which orders are overdue?").stdout


def test_export_names_what_it_can_write(shop):
    shop.load("sku,on_hand\nA,1\n")
    assert "Choose suppliers, locations" in shop.run("export", "everything").stderr
