"""Each system's export, with its real headers and invented values."""
# ruff: noqa: E501

SHOPIFY_INVENTORY = """
    Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,SKU,Location,Incoming (not editable),Unavailable (not editable),Committed (not editable),Available (not editable),On hand (current),On hand (new)
    mug,Mug,Colour,Red,Size,Big,'0071,Quay,9,1,2,7,10,99
    mug,Mug,Colour,Blue,Size,Big,,Quay,0,0,0,-1,-1,
    mug,Mug,Colour,Blue,Size,Big,,Mill,not stocked,not stocked,not stocked,not stocked,not stocked,
    pot,Pot,Title,Default Title,,,,Mill,0,0,0,4,4,
"""
SHOPIFY_PRODUCTS = """
    Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,Variant Inventory Qty,Variant Price,Variant Barcode,Image Src,Cost per item,Status
    mug,Mug,"<p>Tall,
    glazed</p>",Kiln Ltd,Cups,Colour,Red,Size,Big,'0071,7,8.00,'5012345678900,a.jpg,3.00,active
    mug,,,,,,Blue,,Big,,-1,8.50,,,3.00,
    mug,,,,,,,,,,,,,b.jpg,,
"""


def test_shopify_counts_committed_and_unavailable_as_reserved_and_never_the_new_count(shop):
    shop.load(SHOPIFY_INVENTORY)
    assert shop.lines("stock") == [
        "0071,Quay,10,3,,9",
        "mug/Blue / Big,Quay,-1,0,,0",
        "pot,Mill,4,0,,0",
    ]
    assert shop.column("products", "name") == ["Mug - Red / Big", "Mug - Blue / Big", "Pot"]


def test_shopify_s_other_columns_are_locations_whatever_they_are_called(shop):
    shop.load("""
        Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,SKU,HS Code,COO,Shop,Warehouse,12 Mill Rd
        pot,Pot,Title,Default Title,,,P1,691200,PT,3,not stocked,5
    """)
    assert shop.lines("stock") == ["P1,12 Mill Rd,5,0,", "P1,Shop,3,0,"]
    assert shop.column("locations", "code") == ["12 Mill Rd", "Shop", "Warehouse"]


def test_shopify_variants_take_their_product_s_details_and_picture_rows_are_skipped(shop):
    shop.load(SHOPIFY_PRODUCTS)
    assert shop.lines("products") == [
        "0071,Mug - Red / Big,,Cups,,Kiln Ltd,3,8,,5012345678900",
        "mug/Blue / Big,Mug - Blue / Big,,Cups,,Kiln Ltd,3,8.5,,",
    ]
    assert shop.column("stock", "on_hand") == ["7", "-1"]


def test_shopify_s_two_exports_together_count_stock_once(shop):
    shop.load_all(a_products=SHOPIFY_PRODUCTS, b_inventory=SHOPIFY_INVENTORY)
    assert shop.column("stock", "on_hand") == ["10", "-1", "4"]
    assert shop.column("products", "unit_price") == ["8", "8.5", ""]
    assert shop.column("locations", "code") == ["Mill", "Quay"]


def test_shopify_s_newer_product_headers_are_read(shop):
    shop.load("""
        Title,URL handle,Vendor,Product category,Type,SKU,Barcode,Option1 name,Option1 value,Price,Cost per item,Inventory quantity
        Mug,mug,Kiln Ltd,Home > Drinkware > Mugs,,M1,,Colour,Red,8.00,3.00,7
        ,mug,,,,M2,,,Blue,8.00,3.00,2
    """)
    assert shop.lines("products")[1] == "M2,Mug - Blue,,Mugs,,Kiln Ltd,3,8,,"
    assert shop.column("stock", "on_hand") == ["7", "2"]


def test_variants_that_share_a_sku_stay_apart_in_any_order(shop):
    header = "Handle,Title,Option1 Value,SKU,Location,On hand\n"
    red, blue = "mug,Mug,Red,M,Quay,1\n", "mug,Mug,Blue,M,Quay,2\n"
    assert "shares the sku" in shop.load(header + red + blue)
    assert "Nothing changed" in shop.load(header + blue + red)
    assert shop.lines("stock") == ["M,Quay,1,0,", "M (mug/Blue),Quay,2,0,"]


def test_a_variant_that_is_given_a_sku_is_still_the_same_product(shop):
    header = "Handle,Title,Option1 Value,SKU,Location,On hand\n"
    shop.load(header + "mug,Mug,Red,,Quay,1\n")
    shop.load(header + "mug,Mug,Red,M1,Quay,5\n")
    shop.load("date,sku,quantity\n2026-05-01,M1,1\n")
    assert shop.lines("stock") == ["mug/Red,Quay,5,0,"]
    assert shop.column("sales", "sku") == ["mug/Red"]


def test_what_is_no_longer_stocked_goes_to_zero(shop):
    header = "Handle,Title,Option1 Value,SKU,Quay\n"
    shop.load(header + "mug,Mug,Red,M1,6\n")
    shop.load(header + "mug,Mug,Red,M1,not stocked\n")
    assert shop.lines("stock") == ["M1,Quay,0,0,"]


def test_shopify_orders_are_priced_by_line_and_leave_out_cancelled_ones(shop):
    shop.load(SHOPIFY_PRODUCTS)
    shop.load("""
        Name,Financial Status,Subtotal,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Cancelled at,Id,Lineitem discount
        #1,paid,23.50,28.00,2026-05-01 23:10:00 -0400,2,Mug - Red / Big,8.00,0071,,551,1.00
        #1,,,,2026-05-01 23:10:00 -0400,1,Mug - Blue / Big,8.50,,,,0.00
        #2,paid,16.50,20.00,2026-05-01 23:30:00 -0400,1,Mug - Red / Big,8.00,0071,2026-05-02,552,0
        #2,,,,2026-05-01 23:30:00 -0400,1,Mug - Blue / Big,8.50,,,,0
    """)
    assert shop.lines("sales") == [
        "2026-05-01,0071,Main,2,15",
        "2026-05-01,mug/Blue / Big,Main,1,8.5",
    ]


def test_square_has_columns_for_each_location_and_its_sales_find_items_by_name(shop):
    shop.load("""
        Reference Handle,Token,Item Name,Variation Name,SKU,Categories,Price,Option Value 1,Default Unit Cost,Current Quantity Quay,New Quantity Quay,Stock Alert Count Quay,Price Quay,Current Quantity Old Mill,New Quantity Old Mill
        #tea,AAA,Tea,Tin,T1,"Drinks > Hot, Gifts",4.00,Tin,1.50,12,99,3,4.20,,99
        #jam,BBB,Jam,Regular,,Pantry,variable,,,2.5,,,,0,
    """)
    shop.load("""
        Date,Time,Category,Item,Qty,Price Point Name,SKU,Gross Sales,Discounts,Net Sales,Event Type,Location,Count
        2026-05-01,10:00:00,Pantry,Jam,3,Regular,,$9.00,-$1.00,$8.00,Payment,Quay,3
        2026-05-01,11:00:00,Pantry,Jam,-1,Regular,,-$3.00,$0.00,-$3.00,Refund,Quay,-1
    """)
    assert shop.lines("stock") == ["BBB,Old Mill,0,0,", "BBB,Quay,2.5,0,", "T1,Quay,12,0,3"]
    assert shop.lines("products") == ["BBB,Jam,,Pantry,,,,,,", "T1,Tea - Tin,,Hot,,,1.5,4,,"]
    assert shop.lines("sales") == ["2026-05-01,BBB,Quay,2,5"]


def test_vend_has_columns_for_each_outlet_and_rows_for_the_parts_of_a_bundle(shop):
    shop.load("""
        id,handle,sku,composite_sku,composite_quantity,name,type,variant_option_one_value,supply_price,retail_price,supplier_name,supplier_code,inventory_Old_Mill,reorder_point_Old_Mill,restock_level_Old_Mill
        a1,tea,T1,,,Tea,Drinks,Tin,1.5,4,Leaf Co,X9,12.00000,3,20
        a2,box,B1,,,Gift Box,Gifts,,5,15,,,,,
        a2,box,B1,T1,2,Gift Box,,,,,,,12,,
    """)
    assert shop.lines("stock") == ["T1,Old Mill,12,0,3"]
    assert shop.lines("products")[1] == "T1,Tea - Tin,,Drinks,,Leaf Co,1.5,4,,"


def test_vend_sales_count_lines_and_not_receipts_or_payments(shop):
    shop.load("""
        Date,Receipt Number,Line Type,Quantity,Subtotal,Sales Tax,Discount,Total,Details,Register,Status,Sku
        2026-05-01 10:00:00,7,Sale,2,8,1.2,0,9.2,2 X Tea,Till,CLOSED,
        2026-05-01 10:00:00,7,Sale Line,2,8,1.2,0,9.2,Tea,Till,CLOSED,T1
        2026-05-01 10:00:00,7,Payment,,,,,9.2,Cash,Till,CLOSED,
    """)
    assert shop.lines("sales") == ["2026-05-01,T1,Main,2,8"]


def test_lightspeed_r_series_falls_back_on_its_system_id(shop):
    shop.load("""
        "System ID","UPC","EAN","Custom SKU","Manufact. SKU","Item","Vendor ID","Qty.","Price","MSRP","Default Cost","Vendor","Category"
        "210000000001","","","","m-1","Bell","V-77","4","$9.00","$11.00","3.5","Spoke Inc","Parts"
    """)
    assert shop.lines("products") == ["#210000000001,Bell,,Parts,,Spoke Inc,3.5,9,,"]
    assert shop.column("stock", "on_hand") == ["4"]


def test_woocommerce_counts_stock_where_it_is_managed_and_not_the_in_stock_flag(shop):
    shop.load("""
        ID,Type,SKU,Name,In stock?,Stock,Low stock amount,Sale price,Regular price,Categories,Parent
        1,variable,,Cap,1,,,,,"Wear > Hats, Sale",
        2,variable,SOCK,Sock,1,30,,,,Wear,
        3,simple,4,Pin,1,,,1,2,,
        4,variation,,Cap - Red,1,6,2,,12,,id:1
        5,variation,SOCK-S,Sock - S,1,parent,,,5,,SOCK
    """)
    assert shop.lines("stock") == ["#4,Main,6,0,2", "SOCK,Main,30,0,"]
    assert shop.column("products", "category") == ["Hats", "", "Wear", "Wear"]
    assert shop.column("products", "unit_price") == ["12", "2", "", "5"]


def test_a_chinese_summary_with_two_header_rows_takes_the_closing_quantity(shop):
    shop.load("""
        进销存汇总表,,,,,,,,
        商品编码,商品名称,仓库,期初,,本期入库,,结存,
        ,,,数量,金额,数量,金额,数量,金额
        A01,酱油,一号店,5,50,10,100,12,120
        ,,一号店小计,5,50,10,100,12,120
        合计,,,5,50,10,100,12,120
        制表人：,,,,,,,,
    """)
    assert shop.lines("stock") == ["A01,一号店,12,0,"]


def test_chinese_receipts_add_up_with_returns_and_without_void_ones(shop):
    shop.load("""
        单据日期,单据编号,单据类型,门店,商品条码,商品名称,数量,单价(元),金额
        2026年5月1日,XS1,销售单,一号店,6900000000017,酱油,3,10,30
        2026年5月1日,XT1,销售退货单,一号店,6900000000017,酱油,1,10,10
        2026年5月1日,XS2,已作废,一号店,6900000000017,酱油,9,10,90
        2026年5月1日,CG1,采购入库单,一号店,6900000000017,酱油,50,6,300
    """)
    assert shop.lines("sales") == ["2026-05-01,6900000000017,一号店,2,20"]
    assert shop.column("products", "name") == ["酱油"]


def test_loyverse_variants_take_their_item_s_name(shop):
    shop.load("""
        Handle,SKU,Name,Sold by weight,Option 1 value,Track stock,Price [Quay],In stock [Quay],Low stock [Quay]
        cap,1,Cap,N,S,Y,9,5,1
        cap,2,,,M,Y,9,6,
    """)
    assert shop.lines("stock") == ["1,Quay,5,0,1", "2,Quay,6,0,"]
    assert shop.column("products", "name") == ["Cap - S", "Cap - M"]
