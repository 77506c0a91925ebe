"""A store notes what it has held, so that it never turns back into the demo."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "held", sa.Column("what", sa.String(), nullable=False), sa.PrimaryKeyConstraint("what")
    )
