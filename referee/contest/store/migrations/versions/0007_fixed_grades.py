"""What closing a tournament fixes, and what keeps an upload from being lost."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, name in (("tournaments", "organisers_only"), ("submissions", "arriving")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("last_submission_id", sa.Integer))
    op.add_column("entries", sa.Column("fixed_owner_id", sa.Integer))
    op.add_column("submissions", sa.Column("hand_in_number", sa.BigInteger))
    op.add_column("submissions", sa.Column("retry_at", sa.BigInteger))
    op.create_table(
        "fixed_teams",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("team", sa.String, nullable=False),
    )
    # A tournament that is closed already keeps the grades that it has now.
    op.execute(
        "INSERT INTO fixed_teams (tournament_id, user_id, team) "
        "SELECT tournaments.id, users.id, users.team FROM tournaments, users "
        "WHERE tournaments.closed IS NOT NULL AND NOT tournaments.deleted "
        "AND users.team IS NOT NULL"
    )
    op.execute(
        "UPDATE entries SET fixed_owner_id = (SELECT bots.owner_id FROM bots "
        "JOIN versions ON versions.bot_id = bots.id WHERE versions.id = entries.version_id) "
        "WHERE tournament_id IN (SELECT id FROM tournaments WHERE closed IS NOT NULL)"
    )
    op.execute(
        "UPDATE tournaments SET last_submission_id = "
        "(SELECT coalesce(max(id), 0) FROM submissions) WHERE closed IS NOT NULL"
    )
