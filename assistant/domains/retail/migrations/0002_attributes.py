"""Products and locations get spare columns for their attributes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table in ("products", "locations"):
        for letter in "abcdefgh":
            op.add_column(table, sa.Column(f"attribute_{letter}", sa.String()))
