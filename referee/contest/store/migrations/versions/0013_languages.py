"""The languages that an arena takes, and those that a tournament is held to."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "languages",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("version", sa.String),
    )
    op.add_column("tournaments", sa.Column("languages", sa.String))
