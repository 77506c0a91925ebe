"""Writes the synthetic tables of the bakery set into the folder that its argument names."""

import csv
import math
import random
import sys
from datetime import date, timedelta
from pathlib import Path

rng = random.Random(51877)
START, TODAY = date(2024, 1, 1), date(2025, 11, 18)
SKU, FIRST, PACKS = "BK", 3401, [6, 12, 20]
SUPPLIERS = [
    ("Morning Oven", "晨炉食品", 2),
    ("Maison Sucre", "甜屋", 4),
    ("Red Lantern Foods", "红灯笼食品", 7),
    ("Highland Roasters", "高原烘豆坊", 10),
    ("Millstone Trading", "石磨商贸", 14),
]
BRANDS = ["Crumb", "Bonjour", "Fuji", "Goldie"]
LOCATIONS = [
    ("CD", "Chengdu", "成都店|成都", "store", "Southwest", "西南", "Cafe"),
    ("CQ", "Chongqing", "重庆店|重庆", "store", "Southwest", "西南", "Kiosk"),
    ("KM", "Kunming", "昆明店|昆明", "store", "Southwest", "西南", "Cafe"),
    ("SZ", "Suzhou", "苏州店|苏州", "store", "Jiangnan", "江南", "Cafe"),
    ("WX", "Wuxi", "无锡店|无锡", "store", "Jiangnan", "江南", "Kiosk"),
    ("WH", "Wuhan Depot", "武汉仓|武汉|Wuhan", "warehouse", "Central", "华中", ""),
]
SIZE = {"CD": 1.35, "CQ": 0.8, "KM": 0.95, "SZ": 1.15, "WX": 0.7}
# Category, alias and peak month: name, alias, price, supplier, brand, units a day.
RANGE = {
    ("Bread", "面包", 3): [
        "Sourdough Loaf,酸种欧包,32,0,0,5",
        "Baguette,法棍,15,0,1,8",
        "Milk Toast Half,牛奶吐司半条,12,0,2,9",
        "Milk Toast Whole,牛奶吐司整条,22,0,2,6.5",
        "Sesame Bagel,芝麻贝果,11,0,0,7",
        "Rye Boule,黑麦圆包,28,0,0,2.2",
        "Olive Focaccia,橄榄佛卡夏,19,0,1,3",
        "Pork Floss Bun,肉松小贝,9.5,2,3,11",
    ],
    ("Pastries", "酥点", 10): [
        "Butter Croissant,黄油可颂,13,1,1,12",
        "Almond Croissant,杏仁可颂,18,1,1,5.5",
        "Egg Tart,蛋挞,7,2,3,15",
        "Cinnamon Roll,肉桂卷,16,0,0,5",
        "Pineapple Shortcake,凤梨酥,8.5,2,2,7.5",
        "Apple Turnover,苹果派,14,1,0,3.5",
        "Wife Biscuit,老婆饼,6,2,3,4.5",
        "Lotus Mooncake,莲蓉月饼,26,2,3,3",
    ],
    ("Cakes", "蛋糕", 12): [
        "Basque Cheesecake,巴斯克芝士,138,1,1,1.6",
        "Tiramisu,提拉米苏,36,1,1,4",
        "Black Forest 6 inch,黑森林6寸,168,1,0,1.1",
        "Black Forest 8 inch,黑森林8寸,238,1,0,0.7",
        "Matcha Swiss Roll,抹茶瑞士卷,42,1,2,3.2",
        "Mango Crepe Stack,芒果千层,188,1,2,0.9",
        "Honey Castella,蜂蜜长崎,29,2,2,2.7",
    ],
    ("Cookies", "饼干", 1): [
        "Cranberry Shortbread,蔓越莓曲奇,34,4,3,3.3",
        "Macaron Box,马卡龙礼盒,88,1,1,1.5",
        "Hazelnut Biscotti,榛子脆条,27,4,0,1.9",
        "Nougat Crackers,牛轧饼,39,2,3,2.9",
        "Gingerbread Man,姜饼人,10,4,0,2",
        "Palmier,蝴蝶酥,24,2,1,4.2",
    ],
    ("Drinks", "饮品", 7): [
        "Bottled Latte,瓶装拿铁,21,3,0,7",
        "Oolong Tea,乌龙茶,12.5,3,2,5.2",
        "Soy Milk,豆浆,8,0,3,8.5",
        "Lemonade,柠檬水,9,3,3,6",
        "Espresso Beans,意式咖啡豆,98,3,1,0.9",
    ],
    ("Home Baking", "烘焙原料", 2): [
        "Strong Flour,高筋面粉,25,4,2,2.1",
        "Dry Yeast,干酵母,5.5,4,3,2.6",
        "Vanilla Pods,香草荚,58,4,1,0.6",
        "Strawberry Jam,草莓酱,31,4,0,1.8",
        "Birthday Candles,生日蜡烛,4,4,3,3.8",
        "Piping Kit,裱花套装,45,4,2,0.7",
    ],
}
# Days since the last possible sale, across the chain or at one store.
QUIET = {
    "Gingerbread Man": 260,
    "Piping Kit": 125,
    ("Vanilla Pods", "WX"): 140,
    ("Espresso Beans", "CQ"): 112,
    ("Hazelnut Biscotti", "KM"): 101,
}
# Open orders and transfers, with the days until they are due.
OPEN = [
    ("Tiramisu", "SZ", 48, 2),
    ("Macaron Box", "CD", 36, 3),
    ("Bottled Latte", "KM", 180, 6),
    ("Egg Tart", "CQ", 240, 1),
    ("Strawberry Jam", "WX", 60, 9),
    ("Strong Flour", "WH", 300, -5),
    ("Nougat Crackers", "CD", 72, -2),
    ("Oolong Tea", "SZ", 144, -8),
    ("Dry Yeast", "KM", 120, -1),
]
MOVING = [
    ("Palmier", "WH", "CQ", 55, 1),
    ("Lemonade", "WH", "CD", 90, 2),
    ("Birthday Candles", "SZ", "WX", 35, 1),
    ("Cranberry Shortbread", "WH", "CD", 42, 3),
]


def write(name, head, rows):
    with (Path(sys.argv[1]) / f"{name}.csv").open("w", newline="", encoding="utf-8") as f:
        csv.writer(f).writerows([head.split(","), *rows])


def poisson(mean):
    count, left = 0, rng.expovariate(1)
    while left < mean:
        count, left = count + 1, left + rng.expovariate(1)
    return count


products, pace, peak = [], {}, {}
for (category, alias, month), items in RANGE.items():
    for item in items:
        name, chinese, price, supplier, brand, daily = item.split(",")
        sku = f"{SKU}{101 + len(products)}"
        pace[sku], peak[sku] = float(daily), month
        cost = round(float(price) * rng.uniform(0.36, 0.72), 2)
        products.append(
            [
                sku,
                name,
                chinese,
                category,
                alias,
                SUPPLIERS[int(supplier)][0],
                cost,
                float(price),
                rng.choice(PACKS),
                BRANDS[int(brand)],
            ]
        )
named = {p[1]: p for p in products}
trend = {sku: rng.uniform(-0.35, 0.6) for sku in pace}
taste = {(sku, store): rng.uniform(0.6, 1.4) for sku in pace for store in SIZE}
days = (TODAY - START).days
sales, recent, mood = [], dict.fromkeys(taste, 0), {}
for i in range(days):
    day = START + timedelta(i)
    if day.day == 1:
        mood = {key: rng.uniform(0.82, 1.18) for key in [*pace, *SIZE]}
    for store, size in SIZE.items():
        for p in products:
            sku = p[0]
            if days - i <= QUIET.get(p[1], QUIET.get((p[1], store), 0)):
                continue
            season = 1 + 0.25 * math.cos((day.month - peak[sku]) * math.pi / 6)
            mean = pace[sku] * size * taste[sku, store] * season * mood[sku] * mood[store]
            units = poisson(mean * (1 + trend[sku] * i / days) * (1.4 if day.weekday() > 4 else 1))
            if units:
                paid = units * p[7] * rng.choice([1] * 8 + [0.9, 0.85])
                sales.append([day, sku, store, units, f"{paid:.2f}"])
                recent[sku, store] += units * (days - i <= 28)

stock, short = [], []
for code, *_ in LOCATIONS:
    selling = [p[0] for p in products if recent.get((p[0], code))]
    odd = rng.sample(selling, 12) if selling else []
    outs = rng.randint(2, 4)
    for p in products:
        daily = recent.get((p[0], code), 0) / 28
        point = int(daily * 7) + rng.randint(3, 6)
        place = odd.index(p[0]) if p[0] in odd else None
        if code not in SIZE:
            point = rng.randint(8, 25)
            free = point + rng.randint(6, 40) + int(pace[p[0]] * rng.uniform(15, 60))
        elif place is None:
            free = point + rng.randint(2, 9) + int(daily * rng.uniform(4, 34))
        elif place < outs:
            free = 0
        elif place < 9:
            free = rng.randint(1, point)
        else:
            free = point + int(daily * rng.uniform(100, 170))
        held = rng.randint(1, 5) if free and rng.random() < 0.22 else 0
        stock.append([p[0], code, free + held, held, point])
        if free <= point:
            short.append((p, code))

lead = {s[0]: s[2] for s in SUPPLIERS}
live = [p for p in products if p[1] not in QUIET]
orders = []
for _ in range(150):
    p = rng.choice(live)
    placed = TODAY - timedelta(rng.randint(lead[p[5]] + 7, 400))
    due = placed + timedelta(lead[p[5]])
    came = due + timedelta(rng.choice([-1, 0, 0, 0, 2, 5]))
    orders.append(
        [p[5], p[0], rng.choice(LOCATIONS)[0], p[8] * rng.randint(3, 16), placed, due, came]
    )
planned = {row[0] for row in OPEN + MOVING}
extra = rng.sample([(p, code) for p, code in short if p[1] not in planned], 8)
for name, code, units, wait in OPEN + [
    (p[1], code, p[8] * rng.randint(6, 15), rng.randint(1, lead[p[5]] - 1)) for p, code in extra
]:
    p, due = named[name], TODAY + timedelta(wait)
    placed = min(due - timedelta(lead[p[5]]), TODAY - timedelta(1))
    orders.append([p[5], p[0], code, units, placed, due, ""])
orders = [[f"PO-{FIRST + i}", *o] for i, o in enumerate(sorted(orders, key=lambda o: o[4]))]

depot = next(place[0] for place in LOCATIONS if place[3] == "warehouse")
moves = []
for i, p in enumerate(rng.sample(live, 12)):
    sent = TODAY - timedelta(130 - i * 10)
    due = sent + timedelta(3)
    moves.append([p[0], depot, rng.choice(list(SIZE)), rng.randint(5, 40), sent, due, due])
for name, source, target, units, wait in MOVING:
    due = TODAY + timedelta(wait)
    moves.append([named[name][0], source, target, units, due - timedelta(4), due, ""])
moves = [[f"TR-{FIRST // 10 + i}", *move] for i, move in enumerate(moves)]

write(
    "products",
    "sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,case_pack,Brand",
    products,
)
write("locations", "code,name,aliases,kind,region,region_aliases,Format", LOCATIONS)
write("suppliers", "name,aliases,lead_time_days", SUPPLIERS)
write("sales", "date,sku,location,quantity,revenue", sales)
write("stock", "sku,location,on_hand,reserved,reorder_point", stock)
write("purchase_orders", "order,supplier,sku,location,quantity,ordered,promised,received", orders)
write(
    "transfers", "transfer,sku,from_location,to_location,quantity,shipped,expected,received", moves
)
