from contextlib import closing

from assistant.hosting import Host
from assistant.settings import load_settings

PRODUCTS = """
    sku,name,Maker,Weight,Online,Blurb,产地{x}
    K1,Kettle,Ferrow,1.5,yes,Boils fast,宁波
    K2,Toaster,Ferrow,1.5,no,Two slots,宁波
    K3,Whisk,Tinhall,0.2,yes,Steel,佛山
"""


def test_columns_of_repeating_names_are_kept_named_and_exported(shop, other_shop):
    summary = shop.load(PRODUCTS, name="products.csv")
    assert "Attributes, to filter and group by: Maker, 产地{x}" in summary
    assert "Left out: Weight, Online, Blurb" in summary
    assert shop.column("products", "Maker") == ["Ferrow", "Ferrow", "Tinhall"]
    other_shop.load(shop.export("products"), name="products.csv")
    assert other_shop.export("products") == shop.export("products")


def test_a_later_file_fills_a_stored_attribute_though_nothing_repeats(shop):
    shop.load(PRODUCTS, name="products.csv")
    shop.load("sku,name,MAKER\nK4,Ladle,Oxley", name="products.csv")
    assert shop.column("products", "Maker")[-1] == "Oxley"


def test_the_user_can_keep_or_leave_out_any_column(shop):
    shop.load(PRODUCTS, "--map", "Weight=attribute", "--map", "Maker=", name="products.csv")
    assert shop.export("products").splitlines()[0].endswith("barcode,产地{x},Weight")


def test_a_store_type_gives_the_kind_and_is_kept_as_written(shop):
    shop.load("code,name,Store Type\nA,Ash,Kiosk\nB,Elm,Kiosk\nC,Oak,Depot", name="stores.csv")
    assert shop.column("locations", "kind") == ["store", "store", "warehouse"]
    assert shop.column("locations", "Store Type") == ["Kiosk", "Kiosk", "Depot"]


def test_a_stock_file_by_location_gives_a_brand_and_not_a_bin(shop):
    shop.load("sku,location,on_hand,Brand,Bin\nA,N,1,Ox,top\nB,N,2,Yew,top\nA,S,3,Ox,low")
    assert shop.column("products", "Brand") == ["Ox", "Yew"]
    assert "Bin" not in shop.export("products")


def test_a_column_past_the_limit_is_named(shop):
    rows = ["sku,name," + ",".join(f"Tag {letter}" for letter in "ABCDEFGHI")]
    rows += [f"P{n},Pot {n}" + f",{value}" * 9 for n, value in enumerate(["red", "red", "tan"])]
    summary = shop.load("\n".join(rows), name="products.csv")
    assert '"Tag I" is left out: products keep 8 attributes.' in summary


def test_a_running_host_takes_up_new_attributes_as_dimensions(shop):
    shop.load("sku,location,on_hand\nK1,Quay,4\nK2,Quay,5\nK3,Quay,60")
    own = load_settings({"home": shop.folder / "home", "database_url": shop.url})
    with closing(Host(own)) as host:
        before = host.runner()
        shop.load(PRODUCTS, name="products.csv")
        runner = host.runner()
        assert runner is not before
        assert host.runner() is runner
        domain = runner.services.domain
        added = {each.name: each.called for each in domain.dimensions if each.called}
        assert added == {"product_maker": ("Maker",), "product_attribute_b": ("产地{x}",)}
        assert runner.services.words("zh").label("product_attribute_b") == "产地{x}"
        assert "product_maker" in domain.tool["reorder"].filters
        reply = runner.run("How many Ferrow are on hand?", "t", runner.new_turn()).reply
        assert reply.text.startswith("9 ")
