"""A tournament's title and description, and what it hides."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("title", "description"):
        op.add_column("tournaments", sa.Column(name, sa.String, nullable=False, server_default=""))
    for name in ("hide_owners", "hidden"):
        column = sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        op.add_column("tournaments", column)
