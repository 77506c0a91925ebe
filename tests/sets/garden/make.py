"""Writes the synthetic tables of the garden set into the folder that its argument names."""

import csv
import math
import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED, PRE, SEASON = 41, "N", 0.45
LOC = "KM,Kunming,昆明店|昆明,store,Southwest,西南,Destination;CD,Chengdu,成都店|成都,store,Southwest,西南,Roadside;SZ,Suzhou,苏州店|苏州,store,Jiangnan,江南,Destination;WX,Wuxi,无锡店|无锡,store,Jiangnan,江南,Roadside;JX,Jiaxing Depot,嘉兴仓,warehouse,Jiangnan,江南,Storage"
SUP = "Fernhill Nurseries,蕨山苗圃,6;Blackloam Supplies,黑壤农资,4;Ironbark Trading,铁木商贸,15;Kilnside Works,窑边工坊,21;Meadowlark Growers,云雀种业,9"
BRANDS = ["Verdana", "Thornby", "Oakleaf", "Larkspur"]
CAT = {
    "Plants,绿植": "Lavender,薰衣草,28;Climbing Rose,藤本月季,69;Hydrangea,绣球,88;Japanese Maple,日本红枫,329;Lemon Tree,柠檬树,168;Monstera,龟背竹,119;Jasmine,茉莉,39;Boxwood,黄杨,76;Camellia,山茶,135",
    "Soil Care,土肥": "Compost 20L,营养土20升,22;Compost 50L,营养土50升,46;Bark Mulch,松树皮,34;Perlite,珍珠岩,15;Bone Meal,骨粉,26;Liquid Feed 500ml,液体肥500毫升,24;Liquid Feed 1L,液体肥1升,42;Coir Brick,椰砖,12;Garden Lime,园艺石灰,19",
    "Tools,工具": "Secateurs,修枝剪,79;Hand Trowel,小花铲,25;Digging Spade,铁锹,109;Leaf Rake,落叶耙,58;Hose 15m,水管15米,95;Hose 30m,水管30米,159;Watering Can,洒水壶,45;Wheelbarrow,手推车,399;Hedge Shears,绿篱剪,145",
    "Pots,花盆": "Terracotta Pot 15cm,红陶盆15厘米,18;Terracotta Pot 30cm,红陶盆30厘米,52;Glazed Planter,釉面花缸,189;Hanging Basket,吊篮,36;Window Box,窗台花槽,64;Oak Barrel,橡木桶,259;Nursery Tray,育苗盘,11;Grow Bag,种植袋,14;Stone Urn,石雕花钵,459",
    "Seeds,种子": "Tomato Seeds,番茄籽,8;Basil Seeds,罗勒籽,6.5;Sunflower Seeds,向日葵籽,9;Lawn Seed 1kg,草坪籽1公斤,49;Lawn Seed 5kg,草坪籽5公斤,199;Tulip Bulbs,郁金香球根,32;Wildflower Mix,野花组合,21;Chilli Seeds,辣椒籽,7.5;Sweet Pea,香豌豆,13",
}
DEAD = ["Stone Urn", "Tulip Bulbs", "Garden Lime"]
OPEN = "Compost 50L,KM,20;Secateurs,CD,9;Hydrangea,SZ,19;Wheelbarrow,WX,25;Perlite,JX,12;Lemon Tree,CD,23;Window Box,SZ,5;Hose 30m,KM,27;Basil Seeds,WX,22;Jasmine,KM,14;Oak Barrel,JX,30"
rng = random.Random(SEED)
out = Path(sys.argv[1])
out.mkdir(exist_ok=True)


def split(s):
    return [x.split(",") for x in s.split(";")]


def write(n, h, rows):
    with (out / f"{n}.csv").open("w", newline="", encoding="utf-8") as f:
        csv.writer(f).writerows([h.split(","), *rows])


L, U, P = split(LOC), split(SUP), []
for i, (c, items) in enumerate(CAT.items()):
    for j, (n, z, p) in enumerate(split(items)):
        P.append(
            [
                f"{PRE}{201 + len(P)}",
                n,
                z,
                *c.split(","),
                U[(i + 1) % 5 if j >= [7, 6, 8, 5, 7][i] else i][0],
                round(float(p) * rng.uniform(0.35, 0.7), 2),
                float(p),
                rng.choice([4, 6, 12, 24]),
                rng.choice(BRANDS),
            ]
        )
end = date(2026, 6, 16)
sales = []
stock = []
for i, p in enumerate(P):
    rate, trend = rng.uniform(0.6, 1.5) * 22 / p[7] ** 0.45, rng.uniform(-0.4, 0.6)
    for k, loc in enumerate(L):
        size, recent = rng.uniform(0.6, 1.4), 0
        for t in range(532 if k < 4 else 0):
            d = date(2025, 1, 1) + timedelta(t)
            if (p[1] in DEAD and t > 400) or rng.random() > (0.97 if i in (0, 9) else 0.36):
                continue
            q = max(
                1,
                round(
                    rate
                    * size
                    * (1 + trend * t / 532)
                    * (1 + SEASON * math.sin((t - 30) / 58.1))
                    * (1.4 if d.weekday() > 4 else 1)
                    * rng.uniform(0.4, 1.6)
                ),
            )
            sales.append(
                [d, p[0], loc[0], q, round(q * p[7] * rng.choice([1, 1, 1, 0.95, 0.9]), 2)]
            )
            recent += q * (t > 503)
        rp = max(3, recent // 4)
        s = (i * 5 + k * 7) % 23
        h = (
            rng.randint(30, 260)
            if k == 4
            else rng.randint(9, 50)
            if p[1] in DEAD
            else 0
            if s == 0
            else rng.randint(2, rp)
            if s in (3, 11)
            else recent * 4 + rng.randint(9, 40)
            if s == 6
            else rp + rng.randint(8, 12 + recent)
        )
        stock.append(
            [
                p[0],
                loc[0],
                h,
                rng.randint(1, 5) if h > rp + 7 and rng.random() < 0.3 else 0,
                rp if k < 4 else 20,
            ]
        )
assert len(sales) < 40000 and len({(s[0], s[2]) for s in sales}) == 532 * 4
lead = {u[0]: int(u[2]) for u in U}
po = []
for t in sorted(rng.sample(range(30, 330), 50), reverse=True):
    p = rng.choice(P)
    d = end - timedelta(t)
    due = d + timedelta(lead[p[5]])
    po.append(
        [
            p[5],
            p[0],
            rng.choice(L)[0],
            p[8] * rng.randint(3, 15),
            d,
            due,
            due + timedelta(rng.choice([0, 0, 1, 3])),
        ]
    )
for n, loc, day in split(OPEN):
    p = next(p for p in P if p[1] == n)
    due = date(2026, 6, int(day))
    po.append(
        [p[5], p[0], loc, p[8] * rng.randint(3, 12), min(end, due - timedelta(lead[p[5]])), due, ""]
    )
tr = [
    [
        f"TR-{801 + i}",
        P[i * 7 + 2][0],
        L[4][0],
        L[i % 4][0],
        10 + i * 3,
        d,
        d + timedelta(4),
        d + timedelta(4) if i < 3 else "",
    ]
    for i in range(6)
    for d in [end - timedelta(90 - i * 20 if i < 3 else 5 - i)]
]
write("locations", "code,name,aliases,kind,region,region_aliases,Format", L)
write("suppliers", "name,aliases,lead_time_days", U)
write(
    "products",
    "sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,case_pack,Brand",
    P,
)
write("sales", "date,sku,location,quantity,revenue", sorted(sales))
write("stock", "sku,location,on_hand,reserved,reorder_point", stock)
write(
    "purchase_orders",
    "order,supplier,sku,location,quantity,ordered,promised,received",
    [[f"PO-{5101 + i}", *r] for i, r in enumerate(po)],
)
write("transfers", "transfer,sku,from_location,to_location,quantity,shipped,expected,received", tr)
