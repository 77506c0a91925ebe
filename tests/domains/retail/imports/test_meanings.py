"""Columns and rows that change what a figure means."""

import zipfile

import pytest
from openpyxl import Workbook


def test_an_id_finds_its_product_though_that_has_options(shop):
    shop.load("Item ID,Name,SKU,Colour\n7,Scarf,SC-R,Red\n8,Cap,CP,", name="products.csv")
    shop.load("Item ID,Name,Store,Stock\n7,Scarf,Pier,3\n8,,Pier,4")
    assert shop.lines("stock") == ["CP,Pier,4,0,", "SC-R,Pier,3,0,"]
    assert shop.column("products", "name") == ["Cap", "Scarf - Red"]


def test_an_id_that_several_sizes_share_is_not_guessed(shop):
    shop.load("Item ID,Name,SKU,Size\n7,Sock,S-S,S\n7,Sock,S-L,L", name="products.csv")
    assert "is the id of several products" in shop.refusal("Item ID,Stock\n7,3")


def test_a_first_column_of_ids_links_suppliers_whatever_its_name(shop):
    summary = shop.load_all(
        suppliers="PartyKey,Name\n31,Fenwick Tin\n32,Oxley",
        purchases="PO,Supplier ID,SKU,Qty\nA,32,T,5\nB,99,T,6",
    )
    assert shop.column("purchase_orders", "supplier") == ["Oxley", "99"]
    assert "an id is not in suppliers" in summary


def test_sizes_stay_apart_without_a_name_in_any_order(shop):
    shop.load("SKU,Name,Size,Stock\nJ1,,S,1\nJ1,,M,2\nJ2,Vest,S,3\nJ2,,M,4")
    shop.load("SKU,Name,Size,Stock\nJ1,,M,20\nJ1,,S,10")
    names = dict(zip(*(shop.column("products", n) for n in ("sku", "name")), strict=True))
    stock = zip(shop.column("stock", "sku"), shop.column("stock", "on_hand"), strict=True)
    expected = {"J1 - S": "10", "J1 - M": "20", "Vest - S": "3", "Vest - M": "4"}
    assert {names[sku]: units for sku, units in stock} == expected


@pytest.mark.parametrize(
    ("text", "on_hand", "reserved"),
    [
        ("sku,On Hand,Committed,Qty Damaged,Lost/Stolen\nA,50,1,2,4", "50", "7"),
        ("sku,On Hand,Unavailable,Damaged\nA,50,5,2", "50", "5"),
        ("sku,Available Qty,Quarantine\nA,50,2", "52", "2"),
        ("货号,库存数量,残次品数量\nA,50,2", "50", "2"),
        ("sku,Qty,Condition\nA,50,Undamaged\nA,3,QC Hold\nA,4,CUSTOMER_DAMAGED", "57", "7"),
        ("货号,数量,库存状态\nA,50,正品\nA,3,待检", "53", "3"),
        ("sku,Stock,Damaged\nA,50,No\nA,3,Yes", "53", "3"),
        ("sku,Stock,Location\nA,3,WH/Quarantine", "3", "3"),
    ],
)
def test_units_that_cannot_be_sold_are_not_available(shop, text, on_hand, reserved):
    shop.load(text)
    assert shop.column("stock", "on_hand") + shop.column("stock", "reserved") == [on_hand, reserved]


def test_units_on_order_are_incoming_once_and_only_until_the_next_file(shop):
    shop.load("sku,Stock,Min Stock,Qty On Order\nA,1,100,30")
    assert shop.column("reorder", "incoming") == ["30"]
    shop.load("PO,sku,Qty\nP1,A,20", name="purchases.csv")
    assert shop.column("reorder", "incoming") == ["30"]
    shop.load("sku,Stock\nA,11")
    assert shop.column("reorder", "incoming") == ["20"]


@pytest.mark.parametrize(
    ("header", "dropped", "kept"),
    [("Discontinued", "TRUE", ""), ("Active", "N", "Y"), ("商品状态", "停售", "正常")],
)
def test_a_discontinued_product_is_not_reordered_until_it_is_back(shop, header, dropped, kept):
    shop.load(f"sku,Stock,Min Stock,{header}\nA,0,5,{dropped}\nB,0,5,{kept}")
    assert shop.column("reorder", "sku") == ["B"]
    shop.load(f"sku,name,{header}\nA,Apron,{kept}", name="products.csv")
    assert shop.column("reorder", "sku") == ["A", "B"]


@pytest.mark.parametrize("header", ["Location", "location_id"])
def test_counter_locations_hold_no_stock(shop, header):
    rows = ["Shop/Stock,9", "Partners/Vendors,-12", "Virtual Locations/Inventory adjustment,3"]
    shop.load("\n".join([f"Product,{header},Quantity", *(f"Jug,{row}" for row in rows)]))
    assert shop.lines("stock") == ["Jug,Shop/Stock,9,0,"]


def test_packs_become_units(shop):
    shop.load("sku,name,case pack\nD,Dye,6", name="products.csv")
    summary = shop.load(
        """
        PO,SKU,Qty,Qty Received,UOM,Units per Pack
        P,A,2,1,Carton,10
        P,B,2,,Each,10
        P,C,2,,Box of 50,
        P,D,2,,Case,
        P,E,2,,Tray,
        """,
        name="purchases.csv",
    )
    assert shop.column("purchase_orders", "quantity") == ["20", "2", "100", "12", "2"]
    assert shop.column("purchase_orders", "received_quantity")[0] == "10"
    assert 'a row in "Tray" is taken as single units' in summary


def test_a_pack_that_is_sold_keeps_its_price(shop):
    shop.load(
        "日期,货号,销售数量,单位,换算率,单价\n2026-05-01,A,2,箱,12,30\n2026-05-01,A,1,瓶,12,3"
    )
    assert shop.lines("sales") == ["2026-05-01,A,Main,25,63"]


@pytest.mark.parametrize(
    ("header", "cells", "revenue"),
    [
        ("Discount", ["0.2", "0"], ["160", "200"]),
        ("Discount", ["20%", ""], ["160", "200"]),
        ("Discount (%)", ["20", "0.5"], ["160", "199"]),
        ("折扣", ["0.8", "1"], ["160", "200"]),
        ("折扣", ["8折", "9.5折"], ["160", "190"]),
        ("折扣率", ["80", "100"], ["160", "200"]),
        ("Discount", ["20", "0.5"], ["200", "200"]),
    ],
)
def test_a_rate_comes_off_revenue_and_an_unclear_discount_is_named(shop, header, cells, revenue):
    rows = (f"2026-05-0{day},A,4,50,{cell}" for day, cell in enumerate(cells, 1))
    summary = shop.load("\n".join([f"Date,SKU,Qty Sold,Unit Price,{header}", *rows]))
    assert shop.column("sales", "revenue") == revenue
    assert f'--map "{header}=discount"' in summary


def test_a_shopify_order_shares_out_its_discount_and_refund_across_batches(shop, monkeypatch):
    monkeypatch.setattr("assistant.engine.importing.screening._BATCH_ROWS", 2)
    shop.load(
        """
        Name,Financial Status,Created at,Subtotal,Discount Amount,Refunded Amount,\
Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem discount
        #1,paid,2026-05-01,8,2,0,1,Pin,10,A,2
        #2,partially_refunded,2026-05-02,90,10,20,1,Hat,75,B,0
        #2,,2026-05-02,,,,1,Tie,25,C,0
        """
    )
    assert shop.column("sales", "revenue") == ["8", "52.5", "17.5"]


def test_square_has_no_category_none_and_no_product_custom_amount(shop):
    summary = shop.load(
        """
        Date,Category,Item,Qty,Price Point Name,SKU,Net Sales
        2026-05-01,None,Bun,1,Regular,,$2.00
        2026-05-01,None,Custom Amount,1,,,$9.00
        """
    )
    assert (shop.column("products", "name"), shop.column("products", "category")) == (["Bun"], [""])
    assert "Skipped 1: an amount keyed in with no item" in summary


def test_headers_may_name_the_object_before_the_field(shop):
    shop.load("仓库.仓库名称,物料.物料编码,客户.名称,即时库存\n东仓,W1,某某,6")
    assert shop.lines("stock") == ["W1,东仓,6,0,"]
    assert shop.column("products", "name") == ["W1"]


def test_ordered_is_a_date_where_it_holds_day_numbers(shop):
    shop.load("PO,SKU,Ordered,Quantity\nP,A,46143,5\nP,B,46143,7", name="purchases.csv")
    assert shop.column("purchase_orders", "quantity") == ["5", "7"]
    assert shop.column("purchase_orders", "ordered") == ["2026-05-01"] * 2


def test_a_remark_beside_a_row_is_passed_over_but_a_shifted_row_is_not(shop):
    book = Workbook()
    for row in (["sku", "stock", "store"], ["A", 1, "Pier", None, "recount 2"], ["B", 2, "Pier"]):
        book.active.append(row)
    book.save(path := shop.folder / "count.xlsx")
    assert "a remark beside a row" in shop.load_path(path)
    shop.load("sku,store,stock\nC,Pier,3,ask Jo")
    assert shop.column("stock", "on_hand") == ["1", "2", "3"]
    assert "has 4 cells" in shop.refusal("sku,stock,store\nC,1,200,Pier")


def packed(shop, **members):
    with zipfile.ZipFile(path := shop.folder / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_a_zip_is_read_like_a_folder(shop):
    members = {
        "out/levels.csv": "sku,stock\nA,4",
        "out/about.csv": "Column Name,Meaning\nsku,The code\nstock,Units",
        "__MACOSX/out/._levels.csv": "\0\5",
    }
    assert "about.csv describes the columns" in shop.load_path(packed(shop, **members))
    assert shop.lines("stock") == ["A,Main,4,0,"]


def test_a_zip_from_chinese_windows_keeps_its_names(shop):
    name = "门店库存5月13日.csv".encode("gbk")
    path = packed(shop, **{"x" * (len(name) - 4) + ".csv": "sku,stock\nA,4"})
    path.write_bytes(path.read_bytes().replace(b"x" * (len(name) - 4) + b".csv", name))
    assert shop.load_path(path).startswith("门店库存5月13日.csv → stock")


def test_a_stock_file_with_a_column_called_column_is_no_dictionary(shop):
    shop.load_all(bins="sku,Column,Description,stock\nA,C,Jug,4", other="sku,stock\nB,1")
    assert shop.column("stock", "sku") == ["A", "B"]


def test_a_discount_comes_off_gross_sales(shop):
    shop.load("Date,SKU,Qty Sold,Discount %,Gross Sales\n2026-05-01,A,2,10,100")
    assert shop.column("sales", "revenue") == ["90"]


def test_a_zip_past_the_limit_is_refused_before_it_is_unpacked(shop, monkeypatch):
    monkeypatch.setattr("assistant.engine.importing.files.MOST_TEXT_BYTES", 1 << 20)
    path = packed(shop, **dict.fromkeys(("a.csv", "b.csv"), "A,1\n" * 150000))
    assert "all.zip holds more than the limit of 1 MB" in shop.run("import", path).stderr
