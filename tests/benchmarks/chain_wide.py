"""Chain-wide queries, each with one plain SQL statement that gives the same figures."""

from assistant.engine.core.values import Period
from tests import algebra as a

QUARTER = Period(start="2029-10-01", end="2029-12-31")
NOW = "date BETWEEN '2029-10-01' AND '2029-12-31'"
BEFORE = "date BETWEEN '2029-07-01' AND '2029-09-30'"
YEAR_AGO = "date BETWEEN '2028-10-01' AND '2028-12-31'"
MOVE = f"sum(CASE WHEN {NOW} THEN revenue ELSE -revenue END)"
LOW = "on_hand - reserved <= reorder_point"
BY_PRODUCT = (
    f"SELECT sku, sum(quantity) AS units, sum(revenue) AS money FROM sales WHERE {NOW} GROUP BY sku"
)


def quarter(*figures, **parts):
    return a.query(*figures, period=QUARTER, **parts)


CHAIN_WIDE = {
    "top sellers": (
        quarter(by="product", rank=a.most("units", 10)),
        f"SELECT sku, sum(quantity) AS units FROM sales WHERE {NOW}"
        " GROUP BY sku ORDER BY units DESC LIMIT 10",
    ),
    "regions, year on year": (
        quarter(a.change("revenue", "year"), by="region"),
        f"SELECT region, {NOW} AS recent, sum(revenue) FROM sales JOIN locations ON code = location"
        f" WHERE {NOW} OR {YEAR_AGO} GROUP BY region, recent",
    ),
    "low stock": (
        a.query(where=["low"]),
        "SELECT sku, location, sum(on_hand - reserved), sum(reorder_point) FROM stock"
        f" WHERE {LOW} GROUP BY sku, location",
    ),
    "category mix": (
        quarter(a.share("revenue", "category"), by="category"),
        "SELECT category, sum(revenue), 100.0 * sum(revenue) / sum(sum(revenue)) OVER ()"
        f" FROM sales JOIN products USING (sku) WHERE {NOW} GROUP BY category",
    ),
    "difference": (
        quarter(a.minus(a.figure("revenue", location="L1"), a.figure("revenue", location="L2"))),
        f"SELECT location, sum(revenue) FROM sales WHERE {NOW} AND location IN ('L1', 'L2')"
        " GROUP BY location",
    ),
    "side by side": (
        quarter("units", "revenue", "gross_margin", by="category"),
        "SELECT category, sum(quantity), sum(revenue), sum(revenue - quantity * unit_cost)"
        f" FROM sales JOIN products USING (sku) WHERE {NOW} GROUP BY category",
    ),
    "fallers": (
        quarter(by="product", rank=a.least(a.change("revenue", unit="amount"), 10)),
        f"SELECT sku, {MOVE} AS move FROM sales WHERE {NOW} OR {BEFORE}"
        " GROUP BY sku ORDER BY move LIMIT 10",
    ),
    "best in each": (
        quarter(by="category product", rank=a.most("units", 3, within=("category",))),
        "SELECT * FROM (SELECT sku, units, row_number() OVER (PARTITION BY category"
        f" ORDER BY units DESC) AS place FROM ({BY_PRODUCT}) AS sold JOIN products USING (sku))"
        " AS ranked WHERE place <= 3",
    ),
    "above average": (
        quarter(by="product", where=[a.compare("units", ">", a.over("mean", "units", "product"))]),
        f"WITH sold AS ({BY_PRODUCT})"
        " SELECT * FROM sold WHERE units > (SELECT avg(units) FROM sold)",
    ),
    "count by store": (
        a.query(a.count("product"), by="location", where=["low"]),
        f"SELECT location, count(DISTINCT sku) FROM stock WHERE {LOW} GROUP BY location"
        f" UNION ALL SELECT NULL, count(DISTINCT sku) FROM stock WHERE {LOW}",
    ),
    "weekends": (
        quarter("daily_revenue", by="weekpart"),
        f"SELECT date, sum(revenue) FROM sales WHERE {NOW} GROUP BY date",
    ),
    "ABC": (
        quarter(where=["class_a"]),
        "SELECT * FROM (SELECT sku, money, sum(money) OVER (ORDER BY money DESC, sku) - money"
        f" AS ahead, sum(money) OVER () AS whole FROM ({BY_PRODUCT}) AS sold) AS running"
        " WHERE ahead < 0.8 * whole",
    ),
    "why": (
        quarter(a.change("revenue"), why="either"),
        f"SELECT sku, category, {MOVE} FROM sales JOIN products USING (sku) WHERE {NOW} OR {BEFORE}"
        f" GROUP BY sku, category UNION ALL SELECT location, NULL, {MOVE} FROM sales"
        f" WHERE {NOW} OR {BEFORE} GROUP BY location",
    ),
}
