"""Writes the synthetic tables of the stationery set into the folder that its argument names."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

rng = random.Random(617)
TODAY = date(2026, 6, 17)


def write(name, head, rows):
    out = Path(sys.argv[1])
    out.mkdir(exist_ok=True)
    with (out / f"{name}.csv").open("w", newline="", encoding="utf-8") as f:
        csv.writer(f).writerows([head.split(","), *rows])


SUP = [
    ("Harbour Nib Trading", "海港笔业", 6),
    ("Bamboo Creek Mills", "竹溪纸业", 9),
    ("Vermilion Works", "朱砂美术", 16),
    ("Keystone Wholesale", "基石批发", 4),
    ("Osaka Atelier Imports", "大阪画材", 25),
]
CAT = [
    ("Writing Instruments", "书写工具"),
    ("Paper Goods", "纸品本册"),
    ("Paints", "颜料"),
    ("Art Tools", "绘画工具"),
    ("Desk Supplies", "办公用品"),
]
BRAND = ["Quillon", "Foxglove", "Marlowe", "Tidewell", "Kestrel", "Lumina"]
# name, alias, category, supplier, brand, price, pack, units a day at a store
P = [
    x.split(",")
    for x in """Black Gel Pen,黑色中性笔,0,0,0,3.5,48,7;Blue Gel Pen,蓝色中性笔,0,0,0,3.8,48,3.2;Red Gel Pen,红色中性笔,0,0,0,3.6,48,1.5;Fountain Pen,钢笔,0,4,2,138,6,.22;Mechanical Pencil,自动铅笔,0,0,4,12.5,24,1.2;Yellow Highlighter,黄色荧光笔,0,0,5,5.9,36,1.9;Whiteboard Marker,白板笔,0,3,4,6.8,24,.7;Fineliner Set,针管笔套装,0,4,2,56,12,.3;Bottled Ink 50ml,瓶装墨水50毫升,0,0,2,32,12,.25
A5 Notebook,A5笔记本,1,1,1,14.9,20,2.6;B5 Notebook,B5笔记本,1,1,1,19.9,20,1.4;Sketchbook A4,A4素描本,1,1,3,28,10,.8;Sketchbook A3,A3素描本,1,1,3,46,10,.35;Copy Paper Ream,复印纸,1,3,4,26.5,5,1.1;Sticky Notes,便利贴,1,3,5,6.5,36,2.2;Watercolour Pad,水彩纸,1,4,3,62,8,.27;Origami Squares,折纸,1,1,1,9.9,30,.4;Xuan Rice Paper,宣纸,1,1,3,39,10,.2;Wall Calendar,挂历,1,1,1,24,15,.2
Acrylic Paint 75ml,丙烯颜料75毫升,2,2,5,16.8,12,.9;Acrylic Paint 250ml,丙烯颜料250毫升,2,2,5,42,6,.33;Watercolour Set 12,12色水彩套装,2,2,3,68,6,.4;Watercolour Set 24,24色水彩套装,2,2,3,125,6,.24;Gouache Kit,水粉套装,2,2,5,89,4,.3;Oil Colour Box,油画颜料盒,2,4,2,215,4,.12;Gesso Primer,石膏底料,2,2,5,36,8,.16;Fabric Dye,布料染料,2,2,1,22,12,.14
Round Brush,圆头画笔,3,2,3,13.5,24,.65;Flat Brush,平头画笔,3,2,3,15.5,24,.45;Calligraphy Brush,毛笔,3,0,0,48,10,.23;Palette Knife,调色刀,3,2,4,18,12,.17;Stretched Canvas,油画框,3,2,2,34,10,.5;Tabletop Easel,桌面画架,3,4,2,168,2,.1;Charcoal Sticks,炭条,3,4,3,21,20,.28;Kneaded Eraser,可塑橡皮,3,0,1,4.5,40,.95;Airbrush Kit,喷笔套装,3,4,4,389,2,.06
Stapler,订书机,4,3,4,23.5,12,.36;Glue Stick,固体胶,4,3,1,4.2,48,1.7;Scissors,剪刀,4,3,4,11.8,24,.55;Steel Ruler,钢尺,4,3,4,7.5,30,.48;Correction Tape,修正带,4,0,0,7.9,36,2;Washi Tape,和纸胶带,4,4,1,8.8,40,1.3;Ring Binder,活页夹,4,3,4,17.5,20,.42;Scientific Calculator,科学计算器,4,3,5,79,10,.26;Pencil Case,笔袋,4,0,0,29.9,12,.52""".replace(
        "\n", ";"
    ).split(";")
]
LOC = [
    ("CD", "Chengdu", "成都店|成都", "store", "Southwest", "西南", "Flagship"),
    ("CQ", "Chongqing", "重庆店|重庆", "store", "Southwest", "西南", "Campus"),
    ("XM", "Xiamen", "厦门店|厦门", "store", "Southeast", "东南", "Campus"),
    ("FZ", "Fuzhou", "福州店|福州", "store", "Southeast", "东南", "Mall"),
    ("MYW", "Mianyang Warehouse", "绵阳仓|绵阳|Mianyang", "warehouse", "Southwest", "西南", ""),
]
SIZE = {"CD": 1.35, "CQ": 1, "XM": 0.88, "FZ": 0.7}
STOP = {
    "Wall Calendar": "2026-02-20",
    "Fabric Dye": "2026-01-25",
    ("Airbrush Kit", "FZ"): "2025-12-01",
    ("Xuan Rice Paper", "XM"): "2026-02-10",
}
OUT = {
    ("Blue Gel Pen", "CQ"),
    ("Sketchbook A4", "XM"),
    ("Gouache Kit", "CD"),
    ("Correction Tape", "FZ"),
    ("Stretched Canvas", "CQ"),
    ("Glue Stick", "XM"),
    ("Sketchbook A4", "FZ"),
    ("Scissors", "CD"),
}
products, sales, stock = [], [], []
for i, (name, zh, c, s, b, price, pack, rate) in enumerate(P):
    sku, price, rate, trend = f"ST{201 + i}", float(price), float(rate), rng.uniform(-0.4, 0.6)
    products.append(
        [
            sku,
            name,
            zh,
            *CAT[int(c)],
            SUP[int(s)][0],
            f"{price * rng.uniform(0.38, 0.72):.2f}",
            f"{price:.2f}",
            pack,
            BRAND[int(b)],
        ]
    )
    for loc, size in SIZE.items():
        base = rate * size * rng.uniform(0.7, 1.3) * 0.9
        for n in range(532):
            day = date(2025, 1, 1) + timedelta(n)
            if str(day) > STOP.get((name, loc), STOP.get(name, "9")):
                break
            mean = (
                base
                * (1 + trend * n / 532)
                * (1.35 if day.weekday() > 4 else 0.9)
                * {2: 0.8, 3: 1.25, 7: 0.8, 9: 1.45}.get(day.month, 1)
            )
            if rng.random() < (p := 1 if i == 0 else min(0.9, mean * 0.7)):
                q = max(1, round(mean / p * rng.uniform(0.4, 1.6)))
                sales.append(
                    [day, sku, loc, q, f"{q * price * rng.choice([1, 1, 1, 1, 0.9, 0.85]):.2f}"]
                )
        point, roll = round(base * 12) + 2, rng.random()
        hand = (
            0
            if (name, loc) in OUT
            else rng.randint(2, point)
            if roll < 0.09
            else point * rng.randint(9, 13)
            if roll > 0.95
            else point + 3 + rng.randint(1, point * 2)
        )
        stock.append(
            [sku, loc, hand, rng.randint(1, 3) if hand > 6 and rng.random() < 0.2 else 0, point]
        )
    point = round(rate * 20) + 3
    stock.append([sku, "MYW", point + rng.randint(3, point * 3), 0, point])
orders = []
for n in range(62):
    p = products[n * 7 % 45]
    lead = next(s[2] for s in SUP if s[0] == p[5])
    due = (
        TODAY - timedelta(400 - n * 8)
        if n < 48
        else TODAY + timedelta([-12, -8, -5, -2, 1, 2, 3, 4, 6, 8, 9, 12, 15, 19][n - 48])
    )
    made = min(due - timedelta(lead), TODAY - timedelta(1 + n % 3))
    orders.append(
        [
            f"PO-{4101 + n}",
            p[5],
            p[0],
            LOC[n % 5][0],
            int(p[8]) * rng.randint(2, 9),
            made,
            due,
            due + timedelta(rng.choice([-1, 0, 0, 2, 4])) if n < 48 else "",
        ]
    )
moves = [
    [
        f"TR-{801 + n}",
        f"ST{k}",
        a,
        b,
        q,
        TODAY - timedelta(ago),
        TODAY - timedelta(ago - 4),
        TODAY - timedelta(ago - 4) if ago > 9 else "",
    ]
    for n, (k, a, b, q, ago) in enumerate(
        [
            (201, "MYW", "FZ", 96, 80),
            (222, "CD", "XM", 6, 51),
            (215, "MYW", "CQ", 36, 23),
            (202, "MYW", "CQ", 72, 2),
            (212, "MYW", "XM", 25, 1),
            (232, "CD", "CQ", 4, 3),
        ]
    )
]
write(
    "products",
    "sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,case_pack,Brand",
    products,
)
write("suppliers", "name,aliases,lead_time_days", SUP)
write("locations", "code,name,aliases,kind,region,region_aliases,Format", LOC)
write("stock", "sku,location,on_hand,reserved,reorder_point", stock)
write("sales", "date,sku,location,quantity,revenue", sorted(sales))
write("purchase_orders", "order,supplier,sku,location,quantity,ordered,promised,received", orders)
write(
    "transfers", "transfer,sku,from_location,to_location,quantity,shipped,expected,received", moves
)
