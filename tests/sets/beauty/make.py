"""Writes the synthetic tables of the beauty set into the folder that its argument names."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED, PREFIX, VOLUME = 73, "B", 2.4
LOCATIONS = [
    ("NJ", "Nanjing", "南京店|南京", "store", "East China", "华东", "Flagship"),
    ("SZ", "Suzhou", "苏州店|苏州", "store", "East China", "华东", "Counter"),
    ("CD", "Chengdu", "成都店|成都", "store", "Southwest", "西南", "Boutique"),
    ("KM", "Kunming", "昆明店|昆明", "store", "Southwest", "西南", "Counter"),
    (
        "JX",
        "Jiaxing Warehouse",
        "嘉兴仓|Jiaxing|嘉兴仓库",
        "warehouse",
        "East China",
        "华东",
        "Depot",
    ),
]
SUPPLIERS = [
    ("Yunxi Biotech", "云溪生物", 14),
    ("Pearl River Labs", "珠江日化", 8),
    ("Jinhua Colour", "锦华色彩", 11),
    ("Maison Verre", "维尔香业", 25),
    ("Baihe Supply", "百合供应链", 6),
]
BRANDS = ["Lumea", "Qinglan", "Orielle", "Mochu", "Sylvane"]
DEAD = ["glit", "perm"]
OPEN = ["s30", "sun", "velvet", "edp50", "sh300", "sheet", "cush", "eye", "oil", "brow", "hand"]
CATALOGUE = """
#skin|Skincare|护肤
s30|Niacinamide Serum 30ml|烟酰胺精华30毫升|0|0|169
s50|Niacinamide Serum 50ml|烟酰胺精华50毫升|0|0|249
toner|Rose Toner|玫瑰爽肤水|0|1|98
cream|Ceramide Cream|神经酰胺面霜|0|0|218
eye|Peptide Eye Gel|胜肽眼胶|0|2|289
sun|Daily Sunscreen|清透防晒乳|1|0|119
clean|Amino Cleanser|氨基酸洁面乳|1|1|69
sheet|Hydrating Sheet Mask|补水面膜|4|1|59
clay|Clay Mask|清洁泥膜|0|4|88
oil|Cleansing Oil|卸妆油|1|4|109
mist|Thermal Mist|温泉喷雾|4|1|55
#make|Makeup|彩妆
velvet|Velvet Lipstick|丝绒口红|2|3|139
satin|Satin Lipstick|缎光口红|2|2|178
glaze|Lip Glaze|镜面唇釉|2|3|79
cush|Cushion Foundation|气垫粉底|2|2|229
liq|Liquid Foundation|持妆粉底液|2|2|268
powder|Setting Powder|定妆散粉|2|3|95
brow|Brow Pencil|眉笔|4|3|39
masc|Curling Mascara|卷翘睫毛膏|2|3|85
blush|Peach Blush|蜜桃腮红|2|1|72
glit|Glitter Palette|亮片眼影盘|2|3|149
#frag|Fragrance|香氛
edp30|Osmanthus Perfume 30ml|桂花香水30毫升|3|2|298
edp50|Osmanthus Perfume 50ml|桂花香水50毫升|3|2|428
edp100|Osmanthus Perfume 100ml|桂花香水100毫升|3|2|668
col|White Tea Cologne|白茶古龙水|3|4|328
candle|Cedar Candle|雪松蜡烛|3|4|158
diff|Reed Diffuser|藤条香薰|3|4|188
balm|Jasmine Solid Scent|茉莉香膏|0|1|76
#hair|Haircare|美发
sh300|Ginger Shampoo 300ml|生姜洗发水300毫升|1|4|62
sh750|Ginger Shampoo 750ml|生姜洗发水750毫升|1|4|126
cond|Silk Conditioner|蚕丝护发素|1|4|66
argan|Argan Hair Drops|摩洛哥护发精油|0|0|132
dry|Volume Spray|蓬松定型水|4|3|49
scalp|Scalp Tonic|头皮营养液|0|0|198
perm|Home Perm Kit|家用烫发套装|1|3|82
comb|Sandalwood Comb|檀木梳|4|1|45
#body|Bodycare|身体护理
hand|Shea Hand Butter|乳木果护手霜|1|1|35
lotion|Camellia Body Lotion|山茶花身体乳|1|1|92
wash|Yuzu Shower Gel|柚子沐浴露|1|4|58
scrub|Sea Salt Scrub|海盐磨砂膏|4|4|105
soap|Goat Milk Soap|羊奶皂|4|1|26
deo|Fresh Deodorant|止汗露|4|0|42
bath|Lavender Bath Bomb|薰衣草浴球|4|2|29
foot|Heel Repair Stick|足跟修护棒|0|0|47
neck|Firming Neck Gel|紧致颈霜|0|2|208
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
