"""A luck model and a precision for a tournament, and sums of luck for a match."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for column in (
        sa.Column("model_hash", sa.String),
        sa.Column("precision", sa.Float),
        sa.Column("games_cap", sa.Integer),
        sa.Column("settled_revision", sa.Integer, nullable=False, server_default="0"),
        sa.Column("uneven", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("tournaments", column)
    op.add_column("matches", sa.Column("luck_sums", sa.LargeBinary))
    op.create_table(
        "luck_models",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("network", sa.LargeBinary, nullable=False),
    )
