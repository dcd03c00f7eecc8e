"""Record when each entry last changed, and which uploads an organiser sent."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("entries", sa.Column("revision", sa.Integer, nullable=False, server_default="0"))
    op.execute(
        "UPDATE entries SET revision = "
        "(SELECT revision FROM tournaments WHERE tournaments.id = entries.tournament_id)"
    )
    op.add_column("submissions", _flag("by_organiser"))
    op.execute(
        "UPDATE submissions SET by_organiser = true "
        "WHERE user_id IS NULL OR user_id IN (SELECT id FROM users WHERE organiser)"
    )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
