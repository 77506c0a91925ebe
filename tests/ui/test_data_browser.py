"""The data tab as people use it, in real Chromium."""

import pytest
from sqlalchemy import text

pytestmark = pytest.mark.usefixtures("browser")


def test_a_column_is_chosen_from_a_list_and_a_wrong_file_is_undone(serve, visit, tmp_path):
    """One visit for both, because opening the page is most of the cost."""
    right, wrong = tmp_path / "stock.csv", tmp_path / "hardware.csv"
    right.write_text("SKU,Name,Aisle no,Zahl\nJ1,Fig Jam,7,12\nT1,Tea,8,30\n")
    wrong.write_text("SKU,Name,On hand\nJ1,Claw Hammer,3\n")
    served = serve()
    user = visit(served, role=None)
    drop = user.page.locator("#files input[type=file]").first.set_input_files

    def stock():
        with served.site.own.data.read() as connection:
            rows = "SELECT name, on_hand FROM stock JOIN products USING (sku)"
            return dict(connection.execute(text(rows)).all())

    user.tab("Data")
    drop(right)
    user.page.get_by_label("Which column is the stock?").select_option("Zahl")
    user.button("Load these files").click()
    user.sees(".imports li").to_have_count(1)
    assert stock() == {"Fig Jam": 12, "Tea": 30}

    drop(wrong)
    user.sees(".upload .notice").to_contain_text("Fig Jam → Claw Hammer")
    user.page.locator("#files").get_by_label("Clear").click()
    user.sees(".upload").to_have_count(0)
    drop(wrong)
    user.button("Load these files").click()
    user.sees(".imports li").to_have_count(2)
    assert stock() == {"Claw Hammer": 3, "Tea": 30}
    user.page.once("dialog", lambda dialog: dialog.accept())
    user.button("Undo").click()
    user.sees("#holdings .notice").to_have_text("The import of hardware.csv is undone.")
    assert stock() == {"Fig Jam": 12, "Tea": 30}
