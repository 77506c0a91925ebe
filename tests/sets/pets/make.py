"""Writes the synthetic tables of the pets set into the folder that its argument names."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

rng = random.Random(4127)
TODAY = date(2026, 6, 17)


def write(name, head, rows):
    with (Path(sys.argv[1]) / f"{name}.csv").open("w", newline="", encoding="utf-8") as f:
        csv.writer(f).writerows([head.split(","), *rows])


SUP = [
    ("Prairie Mills", "草原磨坊", 6),
    ("Bluefin Provisions", "蓝鳍食品", 9),
    ("Tailwind Trading", "顺风商贸", 14),
    ("Cedar Creek Supply", "雪松溪", 4),
    ("Harbor Goods", "海港百货", 21),
]
BRAND = ["Barkley", "Purrfield", "Wagmore", "Nuzzle", "Fernleaf"]
CAT = {  # name, alias, price, supplier, brand, popularity
    (
        "Dog Food",
        "狗粮",
    ): "Chicken Kibble 5lb,鸡肉犬粮5磅,16.99,0,0,8;Chicken Kibble 15lb,鸡肉犬粮15磅,38.49,0,0,7;Chicken Kibble 30lb,鸡肉犬粮30磅,64.99,0,0,4;Lamb and Rice Formula,羊肉米饭配方粮,44.79,0,2,4;Puppy Starter,幼犬奶糕,27.49,0,2,5;Senior Blend,老年犬配方粮,41.29,0,4,2;Beef Stew Can,炖牛肉罐头,3.79,1,0,13;Frozen Raw Patties,冷冻生骨肉饼,32.99,1,4,2",
    (
        "Cat Food",
        "猫粮",
    ): "Salmon Crunch 3lb,三文鱼脆粒3磅,14.29,1,1,7;Salmon Crunch 10lb,三文鱼脆粒10磅,35.99,1,1,5;Tuna Pate,金枪鱼肉泥,1.89,1,1,18;Kitten Mousse,幼猫慕斯,2.39,1,3,10;Hairball Control Mix,化毛配方粮,24.59,0,1,3;Turkey Gravy Pouch,火鸡浓汤包,1.59,1,3,11;Indoor Light Recipe,室内低脂粮,22.79,0,4,3;Goat Milk Powder,羊奶粉,18.39,0,3,2",
    (
        "Treats",
        "零食",
    ): "Bully Sticks,牛鞭棒,12.99,3,2,7;Dental Chews,洁齿骨,15.79,3,0,8;Peanut Butter Biscuits,花生酱饼干,6.49,0,2,9;Duck Jerky,鸭肉干,11.29,3,4,5;Freeze Dried Minnows,冻干小鱼,8.79,1,1,5;Catnip Drops,猫薄荷粒,4.29,3,3,4;Elk Antler,鹿角磨牙棒,19.99,3,4,2;Training Bites,训练奖励粒,7.19,0,2,6;Pumpkin Cookies,南瓜曲奇,5.69,3,3,2",
    (
        "Toys",
        "玩具",
    ): "Rope Tug,拔河绳,9.49,2,2,4;Squeaky Hedgehog,发声刺猬,10.69,2,3,5;Tennis Ball,网球,2.99,2,0,9;Feather Wand,羽毛逗猫棒,7.89,2,1,5;Laser Pointer,激光笔,8.19,4,1,2;Puzzle Feeder,益智漏食器,21.49,4,2,2;Flying Disc,飞盘,13.39,2,0,3;Scratching Post,猫抓柱,39.99,4,1,2;Plush Reindeer,毛绒驯鹿,11.89,2,3,2",
    (
        "Accessories",
        "用品",
    ): "Clumping Litter 14lb,结团猫砂14磅,12.49,3,1,10;Clumping Litter 40lb,结团猫砂40磅,28.99,3,1,6;Orthopedic Bed Small,记忆棉窝小号,49.99,4,3,1.4;Orthopedic Bed Large,记忆棉窝大号,89.99,4,3,1;Nylon Leash,尼龙牵引绳,17.59,2,2,3;Reflective Harness,反光胸背带,29.79,2,2,2;Poop Bags,拾便袋,6.99,2,4,10;Oatmeal Shampoo,燕麦沐浴露,13.99,3,4,3;Water Fountain,自动饮水机,46.49,4,3,1.5;Cooling Mat,冰垫,25.99,4,0,2;Fleece Sweater,抓绒衣,23.29,4,0,2",
}
P, pop = [], {}
for cat, items in CAT.items():
    for item in items.split(";"):
        n, a, p, s, b, w = item.split(",")
        k = f"P{201 + len(P)}"
        pop[k] = float(w)
        P.append(
            [
                k,
                n,
                a,
                *cat,
                SUP[int(s)][0],
                round(float(p) * rng.uniform(0.38, 0.74), 2),
                float(p),
                rng.choice([4, 6] if float(p) > 20 else [12, 24]),
                BRAND[int(b)],
            ]
        )
L = [
    ("PDX", "Portland", "波特兰店|波特兰", "store", "Northwest", "西北区", "Boutique"),
    ("SEA", "Seattle", "西雅图店|西雅图", "store", "Northwest", "西北区", "Superstore"),
    ("AUS", "Austin", "奥斯汀店|奥斯汀", "store", "Texas", "德州区", "Boutique"),
    ("DAL", "Dallas", "达拉斯店|达拉斯", "store", "Texas", "德州区", "Superstore"),
    (
        "SPK",
        "Spokane Warehouse",
        "斯波坎仓|斯波坎|Spokane",
        "warehouse",
        "Northwest",
        "西北区",
        "Depot",
    ),
]
size = {"PDX": 0.85, "SEA": 1.25, "AUS": 0.7, "DAL": 1.1}
DEAD = ("Plush Reindeer", "Fleece Sweater", "Pumpkin Cookies")
trend = {k: rng.uniform(-0.35, 0.6) for k in pop}
taste = {(k, loc): rng.uniform(0.7, 1.3) for k in pop for loc in size}
sales, demand = [], dict.fromkeys(taste, 0)
for i in range(532):
    d = date(2025, 1, 1) + timedelta(i)
    for loc in size:
        for p in P:
            k = p[0]
            if (p[1] in DEAD and d > date(2026, 2, 10)) or (
                (p[1], loc) in (("Laser Pointer", "AUS"), ("Elk Antler", "PDX"))
                and d > date(2026, 3, 1)
            ):
                continue
            w = (
                pop[k]
                * size[loc]
                * taste[k, loc]
                * (1 + trend[k] * i / 532)
                * (1.35 if d.weekday() > 4 else 1)
                * (2.5 if p[1] == "Cooling Mat" and 5 <= d.month <= 8 else 1)
            )
            if rng.random() < min(0.88, 0.11 + w * 0.052):
                q = 1 + int(rng.random() * (1.5 + w * 0.9))
                sales.append([d, k, loc, q, f"{q * p[7] * rng.choice([1] * 7 + [0.9, 0.8]):.2f}"])
                if i >= 504:
                    demand[k, loc] += q / 28
stock = []
for p in P:
    for loc, *_ in L:
        v = demand.get((p[0], loc), 0)
        rp = int(v * 8) + rng.randint(3, 7)
        x = rng.random()
        if loc == "SPK":
            rp = rng.randint(10, 30)
            n = rp + rng.randint(20, 260)
        elif not v:
            n = rp + rng.randint(5, 40)
        else:
            n = (
                0
                if x < 0.05
                else rng.randint(1, rp)
                if x < 0.16
                else int(v * rng.randint(110, 170)) + rp
                if x > 0.95
                else rp + 5 + int(v * rng.uniform(6, 38))
            )
        stock.append([p[0], loc, n, rng.randint(1, 4) if n > 8 and rng.random() < 0.2 else 0, rp])
by = {p[0]: p for p in P}
lead = {s[0]: s[2] for s in SUP}
live = [p for p in P if p[1] not in DEAD]
short = [(by[s[0]], s[1]) for s in stock if s[2] <= s[4]]
orders = []
for i, (p, loc) in enumerate(
    [(rng.choice(live), rng.choice(L)[0]) for _ in range(46)]
    + rng.sample(short, 9)
    + [(p, "SPK") for p in rng.sample(live, 7)]
):
    t = lead[p[5]]
    o = TODAY - timedelta(
        190 - i * 36 // 10
        if i < 46
        else t + rng.randint(2, 12)
        if i % 3 == 0
        else rng.randint(1, t - 1)
    )
    orders.append(
        [
            f"PO-{5101 + i}",
            p[5],
            p[0],
            loc,
            p[8] * rng.randint(3, 15),
            o,
            o + timedelta(t),
            o + timedelta(t + rng.choice([-1, 0, 0, 1, 3])) if i < 46 else "",
        ]
    )
moves = []
for i, p in enumerate(rng.sample(live, 8)):
    d = TODAY - timedelta(90 - i * 15 if i < 5 else 8 - i)
    moves.append(
        [
            f"TR-{801 + i}",
            p[0],
            "SPK",
            list(size)[i % 4],
            rng.randint(8, 40),
            d,
            d + timedelta(4),
            d + timedelta(4) if i < 5 else "",
        ]
    )
write(
    "products",
    "sku,name,aliases,category,category_aliases,supplier,unit_cost,unit_price,case_pack,Brand",
    P,
)
write("locations", "code,name,aliases,kind,region,region_aliases,Format", L)
write("suppliers", "name,aliases,lead_time_days", SUP)
write("sales", "date,sku,location,quantity,revenue", sales)
write("stock", "sku,location,on_hand,reserved,reorder_point", stock)
write("purchase_orders", "order,supplier,sku,location,quantity,ordered,promised,received", orders)
write(
    "transfers", "transfer,sku,from_location,to_location,quantity,shipped,expected,received", moves
)
