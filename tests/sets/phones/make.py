"""Writes the synthetic tables of the phones set into the folder that its argument names."""

import csv
import math
import random
import sys
from datetime import date, timedelta
from pathlib import Path

SEED, PRE, SEASON = 97, "A", 0.12
LOC = "SZ,Shenzhen,深圳店|深圳,store,South China,华南,Mall;FS,Foshan,佛山店|佛山,store,South China,华南,Kiosk;WH,Wuhan,武汉店|武汉,store,Central China,华中,Mall;CS,Changsha,长沙店|长沙,store,Central China,华中,Kiosk;DG,Dongguan Warehouse,东莞仓,warehouse,South China,华南,Logistics"
SUP = "Shellcraft Plastics,壳匠塑胶,5;Voltway Electronics,伏威电子,12;Echobay Acoustics,回湾声学,18;Clearpane Optics,晶面光学,3;Gripline Hardware,握联五金,8"
BRANDS = ["Zappo", "Nimbo", "Kiwix", "Orbix"]
CAT = {
    "Cases,手机壳": "Clear Case,透明壳,29;Silicone Case,硅胶壳,45;Leather Wallet Case,翻盖皮套,129;Rugged Case,防摔壳,89;Glitter Case,闪粉壳,39;Magnetic Case,磁吸壳,79;Carbon Case,碳纤维壳,159;Waterproof Pouch,防水袋,25;Running Armband,运动臂包,35",
    "Charging,充电类": "USB-C Cable 1m,快充线1米,19;USB-C Cable 2m,快充线2米,32;Wall Charger 20W,充电头20瓦,59;Wall Charger 65W,充电头65瓦,139;Power Bank 10000mAh,充电宝1万毫安,99;Power Bank 20000mAh,充电宝2万毫安,179;Wireless Pad,无线充,109;Car Charger,车充,49;Travel Adapter,转换插头,69",
    "Audio,音频": "Wired Earphones,有线耳机,42;Sport Earbuds,运动耳机,199;Gaming Headset,电竞耳麦,269;Mini Speaker,迷你音箱,119;Party Speaker,派对音响,459;Lapel Mic,领夹麦,149;Aux Dongle,耳机转接头,22;Studio Headphones,头戴耳机,389;Foam Tips,海绵耳塞套,12",
    "Protectors,贴膜": "Tempered Glass,钢化膜,24;Privacy Glass,防窥膜,48;Matte Film,磨砂膜,28;Hydrogel Film,水凝膜,33;Lens Guard,镜头膜,18;Blue Light Glass,防蓝光膜,55;Tablet Glass,平板膜,65;Watch Film,手表膜,15;Back Skin,背贴,21",
    "Gadgets,小配件": "Selfie Stick,自拍杆,62;Ring Light,补光灯,115;Desk Stand,桌面支架,37;Car Mount,车载支架,75;Finger Grip,指环扣,14;Lanyard,挂绳,9;Gimbal,手持云台,529;Stylus,触控笔,85;VR Viewer,VR眼镜,169",
}
DEAD = ["VR Viewer", "Running Armband", "Aux Dongle"]
OPEN = "Privacy Glass,SZ,19;Gimbal,WH,11;Sport Earbuds,FS,24;Magnetic Case,CS,20;Wall Charger 65W,DG,8;Ring Light,SZ,22;Mini Speaker,WH,29;Car Charger,FS,15;Lanyard,CS,18;Rugged Case,SZ,13;Wireless Pad,WH,26"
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
