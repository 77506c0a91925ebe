"""Writes the synthetic tables of the cycles set into the folder that its argument names."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED, PREFIX, VOLUME = 41, "C", 1.6
LOCATIONS = [
    ("SYD", "Sydney", "悉尼店|悉尼", "store", "Australia", "澳洲", "Shopfront"),
    ("MEL", "Melbourne", "墨尔本店|墨尔本", "store", "Australia", "澳洲", "Megastore"),
    ("TAM", "Tampines", "淡滨尼店|淡滨尼", "store", "Singapore", "新加坡", "Mall"),
    ("JUR", "Jurong", "裕廊店|裕廊", "store", "Singapore", "新加坡", "Shopfront"),
    (
        "BOT",
        "Botany Warehouse",
        "博塔尼仓库|Botany|博塔尼仓",
        "warehouse",
        "Australia",
        "澳洲",
        "Depot",
    ),
]
SUPPLIERS = [
    ("Redgum Rubber", "红桉橡胶", 12),
    ("Straits Components", "海峡零件", 9),
    ("Kestrel Imports", "红隼进口", 21),
    ("Merlion Trading", "鱼尾狮贸易", 5),
    ("Wattle Wholesale", "金合欢批发", 7),
]
BRANDS = ["Veloro", "Torquay", "Zenko", "Quokka", "Ardent"]
DEAD = ["cant", "peg"]
OPEN = [
    "c11",
    "helm",
    "floor",
    "disc",
    "gravel",
    "t700",
    "lube",
    "cas12",
    "rear",
    "ulock",
    "sealant",
]
CATALOGUE = """
#tyres|Tyres|轮胎
r25|Road Tyre 25mm|公路外胎25毫米|0|0|54.9
r28|Road Tyre 28mm|公路外胎28毫米|0|0|59.9
r32|Road Tyre 32mm|公路外胎32毫米|0|0|64.5
gravel|Gravel Tyre|砾石外胎|0|3|72
mtb|Mountain Tyre|山地外胎|2|3|84
t700|Inner Tube 700C|内胎700C|0|0|9.5
t20|Inner Tube 20in|内胎20寸|0|0|7.9
sealant|Tubeless Sealant|自补液|4|3|22.5
rim|Rim Tape|胎垫|0|4|6.5
#drive|Drivetrain|传动系统
c9|Chain 9 Speed|9速链条|1|2|27
c11|Chain 11 Speed|11速链条|1|2|48
c12|Chain 12 Speed|12速链条|1|2|68
cas11|Cassette 11 Speed|11速飞轮|1|2|98
cas12|Cassette 12 Speed|12速飞轮|1|2|159
der|Rear Derailleur|后拨|1|1|135
crank|Crankset|牙盘|2|1|249
bb|Bottom Bracket|中轴|1|1|44
pedal|Flat Pedals|平板脚踏|3|4|39.5
#brakes|Braking|制动系统
disc|Disc Brake Pads|碟刹片|1|2|24.9
shoe|Rim Brake Shoes|圈刹皮|3|4|13.5
ro160|Rotor 160mm|碟盘160毫米|1|1|36
ro180|Rotor 180mm|碟盘180毫米|1|1|42.5
cable|Brake Cable|刹车线|3|4|5.5
lever|Brake Lever|刹把|2|1|46
cal|Hydraulic Caliper|油压卡钳|2|2|118
oil|Mineral Oil|矿物油|4|3|16
cant|Cantilever Set|吊刹套件|2|4|51
#acc|Accessories|骑行配件
helm|Commuter Helmet|通勤头盔|2|4|89
front|Front Light|前灯|3|0|57
rear|Tail Light|尾灯|3|0|29.9
ulock|Shackle Lock|U型锁|2|1|76
bell|Brass Bell|铜车铃|3|3|14.9
cage|Bottle Cage|水壶架|3|3|12
saddle|Gel Saddle|硅胶坐垫|2|4|62
mud|Mudguards|挡泥板|3|0|34
peg|Stunt Pegs|火箭筒脚架|3|3|25.5
#tools|Workshop|维修工具
floor|Floor Pump|落地打气筒|4|4|69.9
mini|Mini Pump|便携打气筒|4|4|32
lube|Wet Lube|湿性润滑油|4|3|15.5
deg|Citrus Degreaser|柑橘除油剂|4|3|18.9
multi|Multitool|组合扳手|3|1|37.5
torque|Torque Wrench|扭力扳手|2|1|109
patch|Patch Kit|补胎片|0|0|4.9
stand|Repair Stand|修车架|4|1|189
hex|Hex Key Set|内六角套装|4|2|28.5
"""
# CATALOGUE: "#key|category|alias" then "key|name|alias|supplier index|brand index|price".
PRODUCTS = []
for line in CATALOGUE.strip().splitlines():
    x = line.split("|")
    if line[0] == "#":
        cat = x
    else:
        PRODUCTS.append(
            {
                "key": x[0],
                "sku": f"{PREFIX}{101 + len(PRODUCTS)}",
                "name": x[1],
                "zh": x[2],
                "cat": cat,
                "sup": SUPPLIERS[int(x[3])],
                "brand": BRANDS[int(x[4])],
                "price": float(x[5]),
            }
        )


def main():
    r = random.Random(SEED)
    out = Path(sys.argv[1])
    out.mkdir(exist_ok=True)

    def write(name, head, rows):
        with (out / f"{name}.csv").open("w", newline="", encoding="utf-8") as f:
            csv.writer(f).writerows([head.split(), *rows])

    today = date(2026, 6, 17)

    def day(n):
        return today + timedelta(n)

    codes = [loc[0] for loc in LOCATIONS]
    by = {p["key"]: p for p in PRODUCTS}
    write("locations", "code name aliases kind region region_aliases Format", LOCATIONS)
    write("suppliers", "name aliases lead_time_days", SUPPLIERS)
    write(
        "products",
        "sku name aliases category category_aliases supplier unit_cost unit_price case_pack Brand",
        [
            (
                p["sku"],
                p["name"],
                p["zh"],
                *p["cat"][1:],
                p["sup"][0],
                f"{p['price'] * r.uniform(0.32, 0.7):.2f}",
                f"{p['price']:.2f}",
                r.choice([4, 6, 10, 12, 24]),
                p["brand"],
            )
            for p in PRODUCTS
        ],
    )
    sales, stock = [], []
    for i, p in enumerate(PRODUCTS):
        size = r.uniform(1, 5) * (PRODUCTS[0]["price"] / p["price"]) ** 0.35 * VOLUME
        trend = r.uniform(-0.35, 0.5)
        for j, c in enumerate(codes):
            q = size * r.uniform(0.6, 1.4) * (1.3, 1.1, 0.9, 0.8, 0)[j]
            recent = 0
            dead = p["key"] in DEAD or i % 19 == j + 3
            for n in range(-532, (-125 if dead else 0) if j < 4 else -532):
                if r.random() < (0.46 if day(n).weekday() > 4 else 0.34):
                    u = max(1, round(q * r.uniform(0.3, 2) * (1 + trend * (n + 266) / 266)))
                    recent += u * (n >= -28)
                    sales.append(
                        (
                            day(n),
                            p["sku"],
                            c,
                            u,
                            f"{u * p['price'] * r.choice([1, 1, 1, 0.95, 0.85]):.2f}",
                        )
                    )
            rp = max(3, recent // 3) if j < 4 else r.randint(15, 40)
            k = (i * 7 + j * 5) % 23
            oh = (
                r.randint(8, 60)
                if dead
                else 0
                if k == 0
                else r.randint(1, rp)
                if k < 3
                else recent * 5 + r.randint(9, 40)
                if k == 3
                else rp + r.randint(5, 15 + recent * 2 if j < 4 else 250)
            )
            stock.append((p["sku"], c, oh, min(oh, r.choice([0, 0, 0, 1, 2, 3])), rp))
    write("sales", "date sku location quantity revenue", sorted(sales))
    write("stock", "sku location on_hand reserved reorder_point", stock)
    orders = []
    for i, k in enumerate([r.choice([k for k in by if k not in DEAD]) for _ in range(48)] + OPEN):
        p = by[k]
        lead = p["sup"][2]
        n = (
            -330 + i * 6 + r.randint(0, 5)
            if i < 48
            else (-15 + (i - 48) * 3 if i < 53 else i - 52) - lead
        )
        orders.append(
            (
                f"PO-{SEED}{i + 10}",
                p["sup"][0],
                p["sku"],
                codes[i % 5],
                r.randint(4, 40) * 6,
                day(min(n, -1)),
                day(n + lead),
                day(n + lead + r.choice([-1, 0, 0, 3])) if i < 48 else "",
            )
        )
    write(
        "purchase_orders", "order supplier sku location quantity ordered promised received", orders
    )
    write(
        "transfers",
        "transfer sku from_location to_location quantity shipped expected received",
        [
            (
                f"TR-{SEED}{i + 10}",
                PRODUCTS[i * 6 + 1]["sku"],
                codes[4],
                codes[i % 4],
                10 + i * 3,
                day(-40 + i if i < 3 else -2),
                day(-36 + i if i < 3 else i - 1),
                day(-36 + i) if i < 3 else "",
            )
            for i in range(6)
        ],
    )


if __name__ == "__main__":
    main()
