"""A small toy shop whose names are awkward on purpose."""

import re
import uuid
from contextlib import closing
from datetime import date

import pytest

from assistant.bootstrap import load_domain, open_own_storage, open_runner
from assistant.engine.core.algebra import MeasureOf, Query
from assistant.engine.importing.importer import import_files
from assistant.settings import load_settings

TODAY = date(2031, 3, 12)
ODD_SALES = (
    "2030-04-21,T30,YRK,11",  # Easter Sunday
    "2030-11-29,T22,BAT,5",  # Black Friday
    "2030-12-25,T20,YRK,7",
    "2031-01-23,T10,BRI,8",  # Chinese New Year
    "2031-02-15,T33,BRI,40",  # The only sale on a weekend of that month
)
TABLES = {
    "products": """\
sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,case_pack,barcode
T10,Poster Paint 1L,广告颜料1升,Craft,手工,Kestrel Toys,2,4,6,5012345678900
T11,Poster Paint 3L,广告颜料3升,Craft,手工,Kestrel Toys,5,9,4,
T20,Wooden Train,木制小火车,Vehicles,车模,Kestrel Toys,8,15,10,
T21,Wooden Train Track,木制火车轨道,Vehicles,车模,Kestrel Toys,3,7,10,
T22,Low Loader,平板拖车,Vehicles,车模,Otter Works,9,20,2,
T30,Spinning Top,陀螺,Games,游戏,Otter Works,1,3,50,
T31,Stock Car,改装赛车,Vehicles,车模,Otter Works,4,11,12,
T32,Green Marbles,绿色玻璃弹珠,Games,游戏,Otter Works,1,2,100,
T33,Harmonica,儿童口琴,Games,游戏,Otter Works,2,6,20,
T40,Hero Cape Navy M,英雄披风藏青M码,Costumes,道具服,Otter Works,3,8,5,
T41,Hero Cape Navy L,英雄披风藏青L码,Costumes,道具服,Otter Works,3,8,5,
T42,Hero Cape Cream M,英雄披风米白M码,Costumes,道具服,Otter Works,3,8,5,
T43,Hero Cape Cream L,英雄披风米白L码,Costumes,道具服,Otter Works,3,8,5,
T50,Roller Skate Size 32,轮滑鞋32码,Tops,上装,Otter Works,9,25,2,
T51,Roller Skate Size 34,轮滑鞋34码,Tops,上装,Otter Works,9,25,2,
T60,Skipping Rope 1.8m,跳绳1.8米,Games,游戏,Otter Works,1,3,20,
T61,Skipping Rope 2.4m,跳绳2.4米,Games,游戏,Otter Works,1,3,20,
""",
    "locations": """code,name,aliases,kind,region,region_aliases
BRI,Bristol,布里斯托,store,West,西区
BAT,Bath,巴斯,store,West,西区
YRK,York,约克,store,North,北区
ON,Corby Hub,科比仓,warehouse,North,北区
""",
    "stock": "sku,location,on_hand,reorder_point\n"
    + "".join(
        f"T{sku},{place},{(sku * 7 + at * 13) % 40},10\n"
        for sku in (10, 11, 20, 21, 22, 30, 31, 32, 33)
        for at, place in enumerate(("BRI", "BAT", "YRK", "ON"))
    ),
    "sales": "date,sku,location,quantity\n"
    + "".join(
        f"{day},T{sku},{place},{sku + len(place) * at}\n"
        for day in ("2029-12-01", "2030-02-10", "2031-01-10", "2031-02-10", "2031-03-11")
        for sku in (10, 20, 22, 30)
        for at, place in enumerate(("BRI", "BAT", "YRK"))
    )
    + "".join(f"{sale}\n" for sale in ODD_SALES),
    "purchase_orders": """order,supplier,sku,location,quantity,ordered,promised
KT-4410,Kestrel Toys,T20,YRK,30,2031-03-01,2031-03-15
""",
}


def open_shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    settings = load_settings({"home": tmp_path_factory.mktemp("shop"), "today": TODAY})
    domain = load_domain(settings)
    storage = open_own_storage(settings, domain)
    import_files(storage, domain.imports, [folder], today=TODAY)
    return closing(open_runner(settings, storage=storage))


@pytest.fixture(scope="session")
def shop(_clean_environment, tmp_path_factory):
    with open_shop(tmp_path_factory) as runner:
        yield runner


class Chat:
    def __init__(self, runner):
        self.runner, self.thread = runner, uuid.uuid4().hex

    def __call__(self, *messages):
        """Send the messages, and return the steps of the last plan."""
        for message in messages:
            exchange = self.runner.run(message, self.thread, self.runner.new_turn(self.thread))
        self.reply = exchange.reply
        plan = next(event["plan"] for event in exchange.trace if event["event"] == "plan")
        return plan.get("steps", [])

    @property
    def rows(self):
        """The rows of the last reply's first table."""
        return self.reply.tables[0].rows

    @property
    def figure(self):
        """The first number in the last reply."""
        assert self.reply.status == "answered", self.reply.text
        return float(re.search(r"\d[\d,]*(\.\d+)?", self.reply.text)[0].replace(",", ""))


def measure(name):
    return MeasureOf(name=name).stored()


def query(name, **parts):
    """The query for one measure, as a trace shows it."""
    return Query(figures=(MeasureOf(name=name),), **parts).stored()


@pytest.fixture
def chat(shop):
    return Chat(shop)
