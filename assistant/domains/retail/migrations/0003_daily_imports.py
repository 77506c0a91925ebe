"""The days that sales cover, units on order, and discontinued products."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "sales_days",
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("location", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("date", "location"),
        sqlite_with_rowid=False,
    )
    # Nothing says which days the earlier files covered, so only a day with a row counts.
    op.execute("INSERT INTO sales_days SELECT DISTINCT date, location FROM sales")
    op.add_column("products", sa.Column("discontinued", sa.String()))
    op.add_column("stock", sa.Column("on_order", sa.Double()))
    stated = sa.text("on_order IS NOT NULL")
    op.create_index(
        "ix_stock_on_order", "stock", ["on_order"], sqlite_where=stated, postgresql_where=stated
    )
