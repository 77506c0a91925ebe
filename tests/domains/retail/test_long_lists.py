"""A turn reads only the start of a long list, and says the same as if it had read it all."""

import csv
from contextlib import closing

import pytest
from sqlalchemy import insert, update
from starlette.testclient import TestClient

from assistant.agent.tools import run_tool
from assistant.bootstrap import open_own_storage
from assistant.domains.retail import DOMAIN, tables
from assistant.engine.storage.stamps import DATA, write_stamp
from assistant.settings import load_settings
from tests.backends import home_url
from tests.domains.retail.query_store import TODAY, day, request
from tests.scripted import Chat, Planner
from tests.ui.conftest import opened
from ui.page import build_app

# Upper and lower case, which a server that sorts as English does would interleave.
SKUS = [f"{'aB'[n % 2]}{n}" for n in range(1500)]
LOW = request(condition="low")


@pytest.fixture
def shop(tmp_path):
    """3,000 rows are low. The last in order is the one that was counted longest ago."""
    flags = {"home": tmp_path, "today": TODAY, "database_url": home_url(tmp_path)}
    settings = load_settings(flags)
    with closing(open_own_storage(settings, DOMAIN)) as own, own.data.write() as connection:
        connection.execute(insert(tables.products), [{"sku": sku, "name": sku} for sku in SKUS])
        connection.execute(insert(tables.locations), [{"code": c, "name": c} for c in "EWZ"])
        low = {"on_hand": 1, "reorder_point": 5}
        rows = [
            {"sku": sku, "location": code, "as_of": day(-9 if sku == max(SKUS) else 0), **low}
            for sku in SKUS
            for code in "EW"
        ]
        connection.execute(insert(tables.stock), rows)
        write_stamp(connection, DATA, "filled")
    with opened(settings) as served:
        yield served


def test_the_reply_counts_every_row_and_knows_the_oldest(shop):
    chat = Chat(shop.runner, planner=Planner(LOW))
    reply = chat.say()
    whole = run_tool(LOW, "en", shop.runner.new_turn(), shop.runner.services, every_row=True).cut()
    assert (reply.text, reply.tables) == (whole.text, whole.tables)
    assert chat.state["focus"]["keys"] == whole.keys
    assert reply.text.startswith("1,500 products") and str(day(-9)) in reply.text
    assert reply.tables[0].total_rows == 3000


def test_a_place_that_only_the_end_of_the_list_has_is_remembered(shop):
    with shop.runner.services.storage.data.write() as connection:
        last = update(tables.stock).filter_by(sku=max(SKUS), location="W")
        connection.execute(last.values(location="Z"))
    chat = Chat(shop.runner, planner=Planner(LOW))
    chat.say()
    assert chat.state["focus"]["keys"]["location"] == ["E", "W", "Z"]


def test_a_later_step_gets_every_product(shop):
    reply = Chat(shop.runner, planner=Planner((LOW, request("on_hand", after=0)))).say()
    assert reply.text.splitlines()[1].startswith("3,000 on hand")


def test_the_download_has_every_row_and_says_when_its_figures_are_newer(shop):
    chat = Chat(shop.runner, planner=Planner(LOW))
    shown = chat.say().tables[0].rows
    client = TestClient(build_app(shop.site), "http://localhost")
    _, *rows = csv.reader(client.get("/download", params={"thread": "t"}).text.splitlines())
    assert rows == [[sku, code, "1", "5"] for sku in sorted(SKUS) for code in "EW"]
    assert rows[:200] == [list(map(str, row)) for row in shown]

    with shop.runner.services.storage.data.write() as connection:
        connection.execute(update(tables.stock).values(on_hand=2))
    later = client.get("/download", params={"thread": "t"})
    assert f"as%20of%20{TODAY}" in later.headers["content-disposition"]
