"""The time at which a course system took a hand-in, and the zone in which a deadline was given."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("handed_in", sa.BigInteger))
    op.add_column("tournaments", sa.Column("deadline_offset", sa.Integer))
