"""A tournament remembers the form of the engine that its bots get."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("tournaments", sa.Column("engine_form", sa.String))
