"""Proposals can wait for a manager."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "approvals",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("proposal_id", sa.String(), nullable=False),
        sa.Column("proposal", sa.JSON(), nullable=False),
        sa.Column("asker", sa.String(), nullable=False),
        sa.Column("asked", sa.Date(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("decider", sa.String()),
        sa.Column("decided", sa.Date()),
        sa.Column("outcome", sa.String()),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_approvals_proposal_id", "approvals", ["proposal_id"], unique=True)
    op.create_index("ix_approvals_state", "approvals", ["state"])
