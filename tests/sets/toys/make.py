"""Writes the synthetic tables of the toys set into the folder that its argument names."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED = 411
PREFIX = "T"
DEAD = ["yoyo", "slime"]
COMING = ["castle", "panda", "drone", "chess"]
CATS = [
    ("build", "Construction", "拼搭"),
    ("plush", "Plush", "毛绒"),
    ("veh", "Vehicles", "车模"),
    ("games", "Tabletop", "桌游"),
    ("outd", "Outdoor", "户外"),
]
SUPS = [
    ("Brightway Trading", "明途贸易", 7),
    ("Kestrel Works", "红隼制造", 14),
    ("Little Acorn", "小橡果", 10),
    ("Chenghai Plastics", "澄海塑胶", 5),
    ("Maple Import", "枫叶进口", 21),
]
BRANDS = ["Zigzoo", "Tumbly", "Wonderoo", "Pipkin"]
LOCS = [
    ("CD", "Chengdu", "成都店|成都", "store", "West China", "西区", "Mall"),
    ("CQ", "Chongqing", "重庆店|重庆", "store", "West China", "西区", "Street"),
    ("SZ", "Suzhou", "苏州店|苏州", "store", "East China", "东区", "Mall"),
    ("NB", "Ningbo", "宁波店|宁波", "store", "East China", "东区", "Street"),
    ("WH", "Wuhan Warehouse", "武汉仓|武汉", "warehouse", "East China", "东区", "Depot"),
]
PRODUCTS = """br200,Brick Box 200pc,积木桶200粒,79,0,0;br500,Brick Box 500pc,积木桶500粒,159,0,0;castle,Knight Castle,骑士城堡,329,1,2;tiles,Magnetic Tiles,磁力片,199,1,1;marble,Marble Run,滚珠轨道,139,3,1;space,Space Station Kit,空间站套装,459,4,2;rings,Stacking Rings,叠叠圈,39,2,3;robot,Gear Robot,齿轮机器人,249,1,0;tree,Treehouse Kit,树屋套装,289,4,3
ted30,Teddy Bear 30cm,泰迪熊30厘米,69,2,3;ted60,Teddy Bear 60cm,泰迪熊60厘米,149,2,3;panda,Sleepy Panda,瞌睡熊猫,89,2,1;bunny,Floppy Bunny,垂耳兔,59,0,1;dino,Cuddly Dinosaur,抱抱恐龙,99,0,2;uni,Rainbow Unicorn,彩虹独角兽,119,4,2;capy,Capybara Cushion,水豚抱枕,75,2,0;fox,Fox Puppet,狐狸手偶,35,3,3;shark,Giant Shark,大鲨鱼,179,4,1
drone,Mini Drone,迷你无人机,269,1,0;fire,Fire Engine,消防车,129,3,1;train,Wooden Train,木质火车,219,2,3;rcs,RC Racer Small,遥控赛车小号,109,1,0;rcl,RC Racer Large,遥控赛车大号,239,1,0;dig,Yellow Digger,黄色挖掘机,85,3,1;bus,School Bus,校车,45,3,2;heli,Rescue Helicopter,救援直升机,189,1,2;boat,Bath Boat,洗澡小船,25,3,3
chess,Junior Chess,儿童国际象棋,65,0,3;j500,Jigsaw 500pc,拼图500片,55,4,2;j1000,Jigsaw 1000pc,拼图1000片,95,4,2;ludo,Ludo Classic,经典飞行棋,29,0,1;memo,Memory Cards,记忆卡牌,22,0,1;pirate,Pirate Quest,海盗寻宝,169,4,0;cube,Speed Cube,竞速魔方,32,3,0;domino,Domino Rally,多米诺骨牌,49,2,3;slime,Slime Lab,史莱姆实验室,62,3,2
scoot,Kick Scooter,滑板车,299,1,1;bike,Balance Bike,平衡车,499,4,1;kite,Dragon Kite,飞龙风筝,42,0,2;bubble,Bubble Machine,泡泡机,52,3,0;water,Water Blaster,水枪,38,3,0;rope,Skipping Rope,跳绳,19,0,3;tent,Play Tent,游戏帐篷,209,2,2;sand,Sand Bucket Set,沙滩桶套装,27,3,3;yoyo,Light-up Yoyo,发光悠悠球,24,0,1"""

rng = random.Random(SEED)
T = date(2026, 6, 17)
out = Path(sys.argv[1])


def w(n, h, rows):
    with (out / f"{n}.csv").open("w", newline="", encoding="utf-8") as f:
        csv.writer(f).writerows([h.split(), *rows])


P = []
K = {}
for i, loc in enumerate(PRODUCTS.replace("\n", ";").split(";")):
    k, n, z, p, s, b = loc.split(",")
    K[k] = f"{PREFIX}{101 + i}"
    P.append(
        [
            K[k],
            n,
            z,
            *CATS[i // 9][1:],
            SUPS[int(s)][0],
            round(float(p) * rng.uniform(0.4, 0.72), 2),
            float(p),
            rng.choice([4, 6, 8, 12, 24]),
            BRANDS[int(b)],
        ]
    )
L = [loc[0] for loc in LOCS]
sales = []
stock = []
po = []
for i, p in enumerate(P):
    base = rng.uniform(0.25, 1.6) * (150 / p[7]) ** 0.3
    trend = rng.uniform(-0.45, 0.8)
    dead = p[0] in [K[k] for k in DEAD]
    month = [rng.uniform(0.7, 1.3) for _ in range(13)]
    for j, loc in enumerate(L[:4]):
        rate = base * rng.uniform(0.6, 1.4) * (2.2, 1.6, 1.9, 1.3)[j]
        for n in range(532):
            d = date(2025, 1, 1) + timedelta(n)
            if (dead and n > 410) or rng.random() > 0.4:
                continue
            q = max(
                1,
                round(
                    rate
                    * 2
                    * (1 + trend * n / 532)
                    * month[d.month]
                    * (1.5 if d.weekday() > 4 else 1)
                    * rng.uniform(0.4, 1.6)
                ),
            )
            sales.append([d, p[0], loc, q, round(q * p[7] * rng.choice([1, 1, 1, 0.9]), 2)])
        rp = round(rate * 7) + 3
        m = (i + j * 4) % 17
        oh = (
            rng.randint(15, 50)
            if dead
            else 0
            if m == 3
            else rng.randint(2, rp)
            if m in (7, 12)
            else round(rate * 170) + rng.randint(30, 70)
            if m == 9
            else rp + rng.randint(6, 12 + round(rate * 25))
        )
        stock.append([p[0], loc, oh, rng.choice([0, 0, 1, 2, 3]) if oh > 5 else 0, rp])
    stock.append([p[0], L[4], rng.randint(70, 330), 0, 30])
assert len(sales) < 40000 and len({(s[0], s[2]) for s in sales}) == 532 * 4
live = [p for p in P if p[0] not in [K[k] for k in DEAD]]
pick = rng.sample([p for p in live if p[0] not in [K[k] for k in COMING]], 12)
for n in range(62):
    p = (
        next(p for p in P if p[0] == K[COMING[n - 58]])
        if n > 57
        else pick[n - 46]
        if n > 45
        else rng.choice(live)
    )
    lead = next(s[2] for s in SUPS if s[0] == p[5])
    o = T - timedelta(
        165 - 3 * n if n < 46 else lead + rng.randint(2, 12) if n < 51 else rng.randint(1, lead - 2)
    )
    po.append(
        [
            f"PO-{4001 + n}",
            p[5],
            p[0],
            L[n % 5],
            p[8] * rng.randint(3, 15),
            o,
            o + timedelta(lead),
            o + timedelta(lead + rng.randint(-1, 3)) if n < 46 else "",
        ]
    )
w(
    "products",
    "sku name aliases category category_aliases supplier unit_cost unit_price case_pack Brand",
    P,
)
w("locations", "code name aliases kind region region_aliases Format", LOCS)
w("suppliers", "name aliases lead_time_days", SUPS)
w("sales", "date sku location quantity revenue", sorted(sales))
w("stock", "sku location on_hand reserved reorder_point", stock)
w("purchase_orders", "order supplier sku location quantity ordered promised received", po)
w(
    "transfers",
    "transfer sku from_location to_location quantity shipped expected received",
    [
        [
            f"TR-{801 + n}",
            pick[n][0],
            L[4],
            L[n % 4],
            10 + 3 * n,
            *(
                [T - timedelta(60 - n), T - timedelta(57 - n), T - timedelta(57 - n)]
                if n < 3
                else [T - timedelta(1), T + timedelta(n - 2), ""]
            ),
        ]
        for n in range(6)
    ],
)
