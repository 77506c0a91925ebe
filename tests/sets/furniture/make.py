"""Writes the synthetic tables of the furniture set into the folder that its argument names."""

import csv
import math
import random
import sys
from datetime import date, timedelta
from pathlib import Path

rng = random.Random(90311)
START, TODAY = date(2024, 10, 1), date(2026, 3, 12)
SKU, FIRST, PACKS = "F", 6201, [2, 4, 6]
SUPPLIERS = [
    ("Pennine Joinery", "奔宁木作", 21),
    ("Baltic Timber", "波罗的海木业", 28),
    ("Softline Upholstery", "柔线软体", 18),
    ("Lumen Works", "流明工坊", 9),
    ("Weaver and Sons", "织匠世家", 12),
    ("Ironbridge Metal", "铁桥五金", 15),
]
BRANDS = ["Nordhaus", "Ashby", "Koto", "Marlowe", "Tilde"]
LOCATIONS = [
    ("LDS", "Leeds", "利兹店|利兹", "store", "North", "北区", "Showroom"),
    ("MCR", "Manchester", "曼彻斯特店|曼彻斯特|曼城", "store", "North", "北区", "Flagship"),
    ("BRS", "Bristol", "布里斯托店|布里斯托", "store", "South", "南区", "Showroom"),
    ("OXF", "Oxford", "牛津店|牛津", "store", "South", "南区", "Outlet"),
    ("NTM", "Nottingham", "诺丁汉店|诺丁汉", "store", "Midlands", "中区", "Outlet"),
    ("DBY", "Derby Warehouse", "德比仓|德比|Derby", "warehouse", "Midlands", "中区", "Depot"),
]
SIZE = {"LDS": 1.0, "MCR": 1.45, "BRS": 1.1, "OXF": 0.7, "NTM": 0.85}
# Category, alias and peak month: name, alias, price, supplier, brand, units a day.
RANGE = {
    ("Seating", "坐具", 1): [
        "Linen Sofa 2 Seat,亚麻沙发双人位,649,2,3,0.5",
        "Linen Sofa 3 Seat,亚麻沙发三人位,849,2,3,0.6",
        "Velvet Armchair,丝绒扶手椅,329,2,1,0.8",
        "Leather Recliner,真皮躺椅,729,2,1,0.35",
        "Bar Stool,吧台凳,69,5,4,1.9",
        "Windsor Chair,温莎椅,89,0,1,2.6",
        "Rattan Rocker,藤编摇椅,239,1,2,0.4",
        "Footstool,脚踏凳,79,2,4,0.9",
    ],
    ("Tables", "桌几", 11): [
        "Oak Dining Table,橡木餐桌,599,0,1,0.55",
        "Walnut Coffee Table,胡桃木茶几,259,0,0,0.9",
        "Glass Side Table,玻璃边几,85,5,2,1.2",
        "Standing Desk,升降桌,419,5,0,0.8",
        "Writing Desk,写字台,189,1,0,1.0",
        "Marble Console,大理石玄关台,379,5,3,0.4",
        "Folding Table,折叠桌,55,1,4,1.4",
    ],
    ("Bedroom", "卧室家具", 9): [
        "Pine Bed Double,松木床双人,349,1,0,0.7",
        "Pine Bed King,松木床加大,449,1,0,0.5",
        "Pocket Spring Mattress,独立弹簧床垫,499,2,3,0.9",
        "Nightstand,床头柜,75,1,2,1.8",
        "Sliding Wardrobe,推拉门衣柜,689,0,1,0.35",
        "Bunk Frame,上下铺床架,399,5,4,0.3",
        "Vanity Mirror,梳妆镜,59,3,2,1.1",
    ],
    ("Storage", "收纳", 3): [
        "Tall Bookcase,高书柜,149,1,0,1.3",
        "Shoe Cabinet,鞋柜,99,1,2,1.2",
        "TV Unit,电视柜,219,0,1,0.8",
        "Coat Rack,衣帽架,39,5,4,1.7",
        "Wicker Basket,柳条筐,18,4,2,4.2",
        "Floating Shelf,壁挂搁板,24,0,0,3.6",
        "Wine Trolley,酒水推车,129,5,3,0.5",
    ],
    ("Lighting", "灯具", 12): [
        "Arc Floor Lamp,弧形落地灯,119,3,3,1.1",
        "Brass Pendant,黄铜吊灯,95,3,1,1.0",
        "Paper Lantern,纸灯笼,15,3,2,3.9",
        "Reading Lamp,阅读灯,35,3,4,2.8",
        "Crystal Chandelier,水晶吊灯,459,3,3,0.3",
        "Wall Sconce,壁灯,45,3,0,1.6",
    ],
    ("Textiles", "家纺", 11): [
        "Wool Rug Small,羊毛地毯小号,109,4,1,1.0",
        "Wool Rug Large,羊毛地毯大号,279,4,1,0.6",
        "Blackout Curtains,遮光窗帘,49,4,4,2.4",
        "Cotton Cushion,纯棉靠垫,16,4,2,5.5",
        "Knitted Throw,针织盖毯,42,4,3,2.1",
        "Jute Doormat,黄麻门垫,12,4,4,3.1",
    ],
}
# Days since the last possible sale, across the chain or at one store.
QUIET = {
    "Rattan Rocker": 130,
    "Crystal Chandelier": 115,
    "Wine Trolley": 150,
    ("Bunk Frame", "OXF"): 120,
    ("Marble Console", "NTM"): 110,
    ("Footstool", "LDS"): 105,
}
# Open orders and transfers, with the days until they are due.
OPEN = [
    ("Velvet Armchair", "LDS", 18, 5),
    ("Oak Dining Table", "BRS", 12, 8),
    ("Standing Desk", "MCR", 26, 1),
    ("Nightstand", "OXF", 44, 12),
    ("Arc Floor Lamp", "NTM", 30, 4),
    ("Pocket Spring Mattress", "DBY", 64, -6),
    ("Tall Bookcase", "MCR", 36, -3),
    ("Blackout Curtains", "BRS", 84, -9),
    ("Cotton Cushion", "DBY", 240, -2),
    ("Writing Desk", "LDS", 22, -11),
]
MOVING = [
    ("Bar Stool", "DBY", "BRS", 24, 1),
    ("TV Unit", "DBY", "LDS", 9, 2),
    ("Knitted Throw", "MCR", "OXF", 15, 2),
    ("Shoe Cabinet", "DBY", "LDS", 11, 3),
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
