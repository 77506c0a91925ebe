"""Writes the synthetic tables of the wine set into the folder that its argument names."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED = 927
PREFIX = "W"
DEAD = ["retsina", "tray"]
COMING = ["rioja", "champ", "lj100", "gaiwan"]
CATS = [
    ("red", "Red Wine", "红葡萄酒|红酒"),
    ("white", "White Wine", "白葡萄酒"),
    ("spark", "Sparkling", "起泡酒"),
    ("tea", "Tea", "茶叶"),
    ("acc", "Accessories", "器具"),
]
SUPS = [
    ("Harbour Cellars", "海港酒业", 12),
    ("Vinea Europa", "欧藤酒业", 24),
    ("Southern Cross", "南十字", 18),
    ("Misty Peak", "云峰茶行", 6),
    ("Jingde Craft", "景德工坊", 9),
]
BRANDS = ["Belmont", "Stonegate", "Aurelia", "Heron"]
LOCS = [
    ("XM", "Xiamen", "厦门店|厦门", "store", "South China", "华南", "Boutique"),
    ("FZ", "Fuzhou", "福州店|福州", "store", "South China", "华南", "Mall"),
    ("QD", "Qingdao", "青岛店|青岛", "store", "North China", "华北", "Boutique"),
    ("DL", "Dalian", "大连店|大连", "store", "North China", "华北", "Mall"),
    ("YT", "Yantai Warehouse", "烟台仓|烟台", "warehouse", "North China", "华北", "Depot"),
]
PRODUCTS = """bx750,Bordeaux 750ml,波尔多750毫升,228,1,0;bx15,Bordeaux 1.5L,波尔多1.5升,478,1,0;rioja,Rioja Reserva,里奥哈珍藏,188,1,1;malbec,Mendoza Malbec,门多萨马尔贝克,128,2,1;shiraz,Barossa Shiraz,巴罗萨西拉,168,2,3;pinot,Pinot Noir,黑皮诺,268,0,2;barolo,Barolo,巴罗洛,558,1,2;merlot,Chilean Merlot,智利梅洛,78,2,3;cab,Ningxia Cabernet,宁夏赤霞珠,198,0,0
chablis,Chablis,夏布利,258,1,2;ries,Mosel Riesling,摩泽尔雷司令,148,1,1;sauv,Sauvignon Blanc,长相思,118,2,3;ch375,Chardonnay 375ml,霞多丽375毫升,62,2,0;ch750,Chardonnay 750ml,霞多丽750毫升,108,2,0;chenin,Chenin Blanc,白诗南,92,0,1;ice,Icewine,冰酒,338,0,2;viog,Viognier,维欧尼,158,0,3;retsina,Retsina,松香酒,72,1,1
champ,Champagne Brut,干型香槟,428,1,2;pros,Prosecco,普罗塞克,98,0,0;cava,Cava,卡瓦,88,1,1;mosc,Moscato,莫斯卡托,82,0,3;crem,Cremant,克雷芒,178,1,0;lamb,Lambrusco,蓝布鲁斯科,68,0,1;tas,Tasmanian Cuvee,塔斯马尼亚特酿,238,2,2;sekt,German Sekt,德国塞克特,112,0,3;fran,Franciacorta,弗朗齐亚柯达,318,1,2
lj100,Longjing 100g,龙井100克,138,3,3;lj250,Longjing 250g,龙井250克,308,3,3;tgy,Tieguanyin,铁观音,96,3,0;dhp,Da Hong Pao,大红袍,288,3,2;puer,Aged Puer Cake,陈年普洱饼,388,3,1;jas,Jasmine Pearls,茉莉龙珠,76,3,0;earl,Earl Grey,伯爵茶,48,0,1;needle,Silver Needle,白毫银针,248,3,2;darj,Darjeeling,大吉岭,122,0,3
gaiwan,Porcelain Gaiwan,白瓷盖碗,58,4,3;pot,Clay Teapot,紫砂壶,368,4,2;dec1,Crystal Decanter,水晶醒酒器,218,4,2;cork,Corkscrew,开瓶器,32,0,1;flute,Flute Glass,笛形杯,42,4,0;bucket,Ice Bucket,冰桶,86,4,1;stop,Vacuum Stopper,真空瓶塞,26,0,0;kettle,Gooseneck Kettle,细嘴壶,208,4,3;tray,Bamboo Tray,竹托盘,132,4,1"""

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
