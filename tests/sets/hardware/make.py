"""Writes the synthetic tables of the hardware set into the folder that its argument names."""

import csv
import math
import random
import sys
from datetime import date, timedelta
from pathlib import Path

rng = random.Random(41)
TODAY = date(2026, 6, 17)
OUT = Path(sys.argv[1])
OUT.mkdir(exist_ok=True)


def write(n, head, rows):
    with (OUT / f"{n}.csv").open("w", newline="", encoding="utf-8") as f:
        csv.writer(f, lineterminator="\n").writerows([head.split(","), *rows])


SUP = [
    ("Pennine Coatings", "奔宁涂料", 6),
    ("Marlow Trading", "马洛商贸", 4),
    ("Garrick Forge", "加里克锻造", 12),
    ("Voltera Industries", "沃特拉工业", 21),
    ("Tamworth Fasteners", "塔姆标准件", 9),
]
CAT = [
    ("Paint", "油漆"),
    ("Decorating Sundries", "装修辅料"),
    ("Hand Tools", "手动工具"),
    ("Power Tools", "电动工具"),
    ("Fixings", "紧固件"),
]
BRAND = ["Albion", "Kestrel", "Brunswick", "Oxley", "Redfern"]
# name, alias, category, supplier, brand, price, case, daily rate, summer swing
P = [
    loc.split(",")
    for loc in """Matt Emulsion 2.5L,哑光乳胶漆2.5升,0,0,0,16.50,4,1.2,.1
Matt Emulsion 5L,哑光乳胶漆5升,0,0,0,27.95,4,1.5,.1
Matt Emulsion 10L,哑光乳胶漆10升,0,0,0,44.00,2,.6,.1
White Gloss 750ml,白色亮光漆750毫升,0,0,2,12.75,6,.7,0
White Gloss 2.5L,白色亮光漆2.5升,0,0,2,29.50,4,.35,0
Masonry Paint,外墙漆,0,0,0,34.99,2,.45,.7
Fence Stain,栅栏着色剂,0,1,4,14.25,4,.8,.9
Wood Primer,木器底漆,0,0,2,13.40,6,.4,0
Yacht Varnish,游艇清漆,0,1,4,18.60,6,.25,.3
Radiator Enamel,暖气片磁漆,0,0,2,11.20,6,.3,-.6
Chalkboard Paint,黑板漆,0,0,4,9.85,6,.15,0
Paint Brush 25mm,毛刷25毫米,1,1,4,2.95,12,.9,.1
Paint Brush 50mm,毛刷50毫米,1,1,4,4.75,12,1.3,.1
Roller Set,滚筒套装,1,1,4,8.99,10,.9,.1
Masking Tape,美纹纸胶带,1,1,2,2.40,36,2.1,0
Dust Sheet,防尘布,1,1,2,6.30,10,.5,0
White Spirit,松香水,1,0,0,5.15,8,.6,.1
Sandpaper,砂纸,1,4,3,3.60,25,.8,0
Silicone Sealant,玻璃胶,1,0,2,6.85,12,.9,-.2
Wallpaper Paste,墙纸胶,1,1,2,4.20,12,.2,0
Claw Hammer,羊角锤,2,2,3,12.49,6,.4,0
Tape Measure 5m,卷尺5米,2,2,1,6.99,12,.6,0
Tape Measure 8m,卷尺8米,2,2,1,10.45,12,.25,0
Hacksaw,钢锯,2,2,3,9.30,6,.2,0
Screwdriver Set,螺丝刀套装,2,2,1,17.80,6,.35,-.2
Adjustable Spanner,活动扳手,2,2,3,11.65,6,.25,0
Utility Knife,美工刀,2,1,1,5.50,24,.65,0
Combination Pliers,钢丝钳,2,2,3,8.25,6,.22,0
Block Plane,木工刨,2,2,3,24.60,4,.1,0
Cordless Drill,充电电钻,3,3,1,79.00,2,.3,-.1
Impact Driver,冲击起子,3,3,1,94.50,2,.14,0
Jigsaw,曲线锯,3,3,3,54.95,2,.13,0
Orbital Sander,轨道打磨机,3,3,1,42.50,4,.18,.3
Angle Grinder,角磨机,3,3,3,47.25,4,.15,0
Heat Gun,热风枪,3,2,3,26.40,4,.12,-.3
Pressure Washer,高压清洗机,3,3,1,129.00,1,.12,.8
Tile Cutter,瓷砖切割机,3,3,3,68.75,1,.08,0
Wood Screws 40mm,木螺钉40毫米,4,4,3,4.45,20,1.6,0
Wood Screws 75mm,木螺钉75毫米,4,4,3,7.35,20,.8,.2
Wall Plugs,膨胀管,4,4,4,1.95,50,1.4,0
Panel Pins,镶板钉,4,4,4,1.65,40,.4,0
Coach Bolts,马车螺栓,4,4,3,7.90,10,.3,.3
Cable Ties,扎带,4,1,1,3.15,30,.7,0
Butt Hinges,合页,4,2,0,5.80,10,.3,0
Picture Hooks,挂画钩,4,4,0,2.20,24,.45,-.2""".splitlines()
]
prod = [
    (
        f"H{101 + i}",
        p[0],
        p[1],
        *CAT[int(p[2])],
        SUP[int(p[3])][0],
        f"{float(p[5]) * rng.uniform(0.42, 0.76):.2f}",
        p[5],
        int(p[6]),
        BRAND[int(p[4])],
    )
    for i, p in enumerate(P)
]
write(
    "products",
    "sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,case_pack,Brand",
    prod,
)
write("suppliers", "name,aliases,lead_time_days", SUP)
N, S = ("Northern", "北区"), ("Southern", "南区")
write(
    "locations",
    "code,name,aliases,kind,region,region_aliases,Format",
    [
        ("LDS", "Leeds", "利兹店|利兹", "store", *N, "Retail Park"),
        ("YRK", "York", "约克店|约克", "store", *N, "High Street"),
        ("BRS", "Bristol", "布里斯托店|布里斯托", "store", *S, "Retail Park"),
        ("EXE", "Exeter", "埃克塞特店|埃克塞特", "store", *S, "High Street"),
        ("WKF", "Wakefield Depot", "韦克菲尔德仓|总仓", "warehouse", *N, ""),
    ],
)
SIZE = {"LDS": 1.15, "YRK": 0.7, "BRS": 1, "EXE": 0.6}
GROW = {"LDS": 0.1, "YRK": -0.25, "BRS": 0.3, "EXE": 0.05}
DEAD = {"H111", "H129", "H137"}
DEADAT = {("H120", "YRK"), ("H135", "EXE"), ("H142", "EXE")}
drift = {p[0]: rng.uniform(-0.3, 0.4) for p in prod}
sales = []


def poisson(m):
    k, t = 0, rng.random()
    while t > math.exp(-m):
        k += 1
        t *= rng.random()
    return k


for n in range(532):
    d = date(2025, 1, 1) + timedelta(n)
    for loc in SIZE:
        for p, q in zip(prod, P, strict=False):
            if n > 400 and (p[0] in DEAD or (p[0], loc) in DEADAT):
                continue
            m = (
                float(q[7])
                * SIZE[loc]
                * (1 + float(q[8]) * math.cos((n - 185) / 58.1))
                * (1 + (GROW[loc] + drift[p[0]]) * n / 532)
                * (1.35 if d.weekday() > 4 else 0.85)
            )
            if k := poisson(m):
                k *= rng.choice([1, 1, 2, 3]) if float(p[7]) < 30 else 1
                sales.append(
                    (d, p[0], loc, k, f"{k * float(p[7]) * rng.choice([1] * 7 + [0.9]):.2f}")
                )
write("sales", "date,sku,location,quantity,revenue", sales)
stock = []
for p, q in zip(prod, P, strict=False):
    for loc in [*SIZE, "WKF"]:
        rate = float(q[7]) * SIZE.get(loc, 2) * (1.75 if float(p[7]) < 30 else 1)
        rp = max(2, round(rate * 10))
        x = rng.random()
        if loc == "WKF" or p[0] in DEAD or (p[0], loc) in DEADAT:
            x = 0.5
        n = (
            0
            if x < 0.07
            else rng.randint(1, rp)
            if x < 0.19
            else round(rate * rng.uniform(140, 220)) + 9
            if x > 0.95
            else rp + 3 + round(rate * rng.uniform(5, 32))
        )
        stock.append((p[0], loc, n, min(n, rng.randint(1, 4)) if rng.random() < 0.17 else 0, rp))
write("stock", "sku,location,on_hand,reserved,reorder_point", stock)
live = [p for p in prod if p[0] not in DEAD]
lead = {s[0]: s[2] for s in SUP}
po = []
for i, p in enumerate(
    rng.choices(live, k=44)
    + [prod[j] for j in (6, 31, 38, 20, 1, 29, 14, 35, 39, 5, 13, 24, 18, 33, 37, 16)]
):
    t = lead[p[5]]
    o = TODAY - timedelta(
        rng.randint(28, 165)
        if i < 44
        else t + (2, 9, 5, 13)[i - 44]
        if i < 48
        else rng.randint(1, t - 1)
    )
    po.append(
        [
            p[5],
            p[0],
            rng.choice([*SIZE, "WKF"]),
            p[8] * rng.randint(3, 12),
            o,
            o + timedelta(t),
            o + timedelta(t + rng.choice([-1, 0, 0, 1, 4])) if i < 44 else "",
        ]
    )
write(
    "purchase_orders",
    "order,supplier,sku,location,quantity,ordered,promised,received",
    [(f"PO-{5201 + i}", *r) for i, r in enumerate(sorted(po, key=lambda r: r[4]))],
)
write(
    "transfers",
    "transfer,sku,from_location,to_location,quantity,shipped,expected,received",
    [
        (
            f"TR-{801 + i}",
            s,
            a,
            b,
            q,
            TODAY - timedelta(g),
            TODAY - timedelta(g - 3),
            TODAY - timedelta(g - 3) if g > 3 else "",
        )
        for i, (s, a, b, q, g) in enumerate(
            [
                ("H102", "WKF", "BRS", 24, 70),
                ("H130", "LDS", "YRK", 3, 41),
                ("H115", "WKF", "EXE", 36, 19),
                ("H116", "WKF", "YRK", 20, 2),
                ("H127", "BRS", "EXE", 14, 1),
                ("H108", "WKF", "LDS", 18, 1),
            ]
        )
    ],
)
