"""One import after another: dates, files that lack or repeat rows, undo, and faults."""

import errno
from contextlib import closing

import pytest

from assistant.domains.retail import DOMAIN
from assistant.engine.core.errors import AssistantError
from assistant.engine.importing.history import UNDOABLE_IMPORTS, past_imports, undo_import
from assistant.engine.storage.home import open_storage
from tests.backends import ON_POSTGRESQL

SALES = "date,sku,location,quantity\n"
ORDERS = "order,sku,location,quantity,ordered,received\n"


@pytest.mark.parametrize(
    ("name", "title", "day"),
    [
        ("soh_20260512_0930.csv", "", "2026-05-12"),
        ("库存2026年5月12日.csv", "", "2026-05-12"),
        ("Stock May 12, 2026.csv", "", "2026-05-12"),
        ("stock 12.05.2026.csv", "", "2026-05-12"),
        ("stock 05-12-2026.csv", "", "2026-05-12"),
        ("stock 2026-05-19.csv", "Printed 19 May 2026\nStock as at 12 May 2026\n", "2026-05-12"),
        ("Inventory_5-13-26.csv", "", "2026-05-13"),
        ("stock 13052026.csv", "", "2026-05-13"),
        ("库存5月13日.csv", "", "2026-05-13"),
        ("Market 2 stock 13 May.csv", "", "2026-05-13"),
        ("stock May 2026 v1.2.24.csv", "", "2026-05-20"),
        ("stock 2027-01-01.csv", "", "2026-05-20"),
        ("stock 123456789.csv", "", "2026-05-20"),
    ],
)
def test_a_name_or_title_dates_a_stock_file(shop, name, title, day):
    shop.load(f"{title}sku,stock\nA,1", name=name)
    [(as_of,)] = shop.stored(DOMAIN.imports.target["stock"].table.c.as_of)
    assert str(as_of) == day


def test_a_name_whose_date_reads_two_ways_is_asked_about(shop):
    name = "stock 03-04-2026.csv"
    assert "--day-first or --month-first" in shop.refusal("sku,stock\nA,1", name=name)
    assert '"2026-04-03" → as_of' in shop.load("sku,stock\nA,1", "--day-first", name=name)


def test_the_newer_of_two_dated_files_holds_without_a_location_too(shop):
    shop.load_all(**{"s 13-05-2026": "sku,stock\nA,1", "s 28-04-2026": "sku,stock\nA,2"})
    assert shop.column("stock", "on_hand") == ["1"]


def test_an_undated_file_that_comes_again_is_as_old_as_it_was(shop):
    shop.load("sku,stock\nA,1")
    shop.today = "2026-05-21"
    shop.load("sku,stock\nA,2")
    assert "Later figures are kept for A, Main." in shop.load("sku,stock\nA,1")
    assert shop.column("stock", "on_hand") == ["2"]


def test_rows_that_the_files_lack_are_named_and_emptied_only_where_they_are_whole(shop):
    shop.load("sku,location,stock\nA,Pier,1\nB,Pier,2\nC,Pier,3\nB,Mill,4", name="old.txt")
    (shop.folder / "files/old.txt").unlink()
    summary = shop.load_all(one="sku,location,stock\nA,Pier,1", two="sku,location,stock\nC,Pier,3")
    assert "stay as they are: B, Pier. If the files are whole, import with --complete" in summary
    assert shop.column("stock", "on_hand") == ["1", "4", "2", "3"]
    shop.load_path(shop.folder / "files", "--complete")
    assert shop.column("stock", "on_hand") == ["1", "4", "0", "3"]


def test_a_whole_order_file_closes_the_open_lines_that_it_lacks(shop):
    shop.load(ORDERS + "P1,A,Pier,5,,2026-05-02\nP1,B,Pier,5,,\nP2,A,Pier,5,,")
    assert "stay as they are: P1." in shop.load(ORDERS + "P2,A,Pier,5,,")
    shop.load(ORDERS + "P2,A,Pier,5,,", "--complete")
    assert shop.column("purchase_orders", "cancelled") == ["", "2026-05-20", ""]


def test_an_older_order_file_does_not_take_back_a_receipt(shop):
    shop.load(ORDERS + "P1,A,Pier,5,2026-05-01,2026-05-09")
    assert "later changes, which are kept, to P1" in shop.load(ORDERS + "P1,A,Pier,5,2026-05-01,")
    assert shop.column("purchase_orders", "received") == ["2026-05-09"]
    newer = ORDERS + "P1,A,Pier,5,2026-05-01,\nP2,A,Pier,5,2026-05-15,"
    assert "Closed lines are open again on P1" in shop.load(newer)


def test_sales_files_that_overlap_are_named_and_added_on_request(shop):
    tills = {
        f"till{n}": f"{SALES}2026-05-01,A,Pier,{n}\n2026-05-0{n + 1},A,Pier,9" for n in (1, 2, 4)
    }
    assert "replace 1 of till1.csv; 1 of till2.csv. If the files add" in shop.load_all(**tills)
    shop.load_path(shop.folder / "files", "--add")
    assert shop.column("sales", "quantity") == ["7", "9", "9", "9"]
    assert shop.load_path(shop.folder / "files", "--add").endswith("Nothing changed.\n")
    assert "replaced by a lower one" in shop.load(tills["till1"])


def test_a_rename_is_shown_and_a_nearly_known_location_is_asked_about(shop):
    shop.load("sku,name,location,stock\nA,Jug,Riverside,1\nA,Jug,Shop 1,1")
    summary = shop.load("sku,name,location,stock\nA,Saw,Riversde,1\nA,Saw,Shop 2,1", "--dry-run")
    assert 'Renamed in products: A from "Jug" to "Saw".' in summary
    assert summary.count("Is it the same as") == 1
    assert '"Riversde" is new in locations. Is it the same as "Riverside"?' in summary


def test_undo_takes_back_attributes_and_choices_too(shop):
    shop.load("sku,name\nA,Jug", name="products.csv")
    before = shop.export("products")
    shop.load("sku,Brand,Tally\nA,Ox,3", "--map", "Tally=on_hand")
    assert shop.load_path("--undo", "--dry-run").startswith("Would undo the import of export.csv")
    assert shop.load_path("--undo") == "Undid the import of export.csv on 2026-05-20.\n"
    assert shop.export("products") == before
    assert "→ stock" not in shop.run("import", shop.folder / "files/export.csv").output


def test_a_stated_number_of_imports_can_be_undone_newest_first(shop):
    for units in range(UNDOABLE_IMPORTS + 1):
        shop.load(f"sku,stock\nA,{units}")
    with closing(open_storage(shop.folder / "home/retail", DOMAIN.schema, shop.url)) as storage:
        past = past_imports(storage)
        assert [each.can_undo for each in past] == [True] * UNDOABLE_IMPORTS + [False]
        with pytest.raises(AssistantError, match="Only the latest"):
            undo_import(storage, DOMAIN.imports, past[1].number)
        assert [undo_import(storage, DOMAIN.imports) for _ in past[:-1]] == past[:-1]
    assert "no longer kept" in shop.run("import", "--undo").stderr
    assert shop.column("stock", "on_hand") == ["0"]


def test_a_store_stays_out_of_the_demo_once_it_has_held_anything(shop, other_shop):
    shop.load("sku,stock\nA,1")
    shop.load_path("--undo")
    assert shop.lines("products") == []
    other_shop.run("docs", "add", other_shop.write("rules.md", "# Rules\n\nLock the door."))
    assert other_shop.run("docs", "remove", "rules.md").exit_code == 0
    assert other_shop.lines("products") == []


@pytest.mark.skipif(ON_POSTGRESQL, reason="the file is SQLite's")
@pytest.mark.parametrize("lose", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_a_lost_data_file_is_damage_and_a_backup_mends_it(shop, lose):
    shop.load("sku,stock\nA,1")
    shop.run("backup", shop.folder / "safe.zip")
    lose(shop.folder / "home/retail/data.db")
    assert "is damaged: it held data" in shop.run("export", "stock").stderr
    shop.run("restore", "--replace", shop.folder / "safe.zip")
    assert shop.lines("stock") == ["A,Main,1,0,"]


def test_a_full_disk_leaves_the_earlier_export(shop, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    shop.load("sku,stock\nA,1")
    earlier = shop.write("out.csv", "earlier")
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in shop.run("export", "stock", "-o", earlier).stderr
    assert earlier.read_text() == "earlier"
    assert sorted(path.name for path in earlier.parent.iterdir()) == ["export.csv", "out.csv"]


def test_a_name_is_printed_without_its_escape_codes(shop):
    name = "a\x1b]0;title\x07b\x1b[2J\rc.csv"
    assert shop.load("sku,stock\nA,1", name=name).startswith("abc.csv → stock")
    assert "abc.csv is a PDF" in shop.refusal("%PDF-1.4", name=name)


def test_an_oversized_cell_is_named_as_such(shop):
    text = 'sku,name,stock\nA,"' + ("x" * 999 + "\n") * 4400 + '",1\nB,Jug,2'
    assert "row 2: a cell is over the limit of 4 MB" in shop.refusal(text)
