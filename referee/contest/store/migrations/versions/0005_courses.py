"""Rosters, teams, extensions, and the record of attempts and of organisers' actions."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def upgrade() -> None:
    op.add_column("users", sa.Column("person_json", sa.String))
    op.add_column("users", sa.Column("team", sa.String))
    op.add_column("users", _flag("removed"))
    op.create_index("ix_users_team", "users", ["team"])
    op.add_column("tournaments", sa.Column("source_id", sa.Integer))
    op.add_column("tournaments", _flag("deleted"))
    op.add_column("entries", sa.Column("submission_id", sa.Integer))
    op.add_column("submissions", sa.Column("sender", sa.String))
    op.add_column("submissions", _flag("refused"))
    op.add_column("submissions", sa.Column("hand_in", sa.String))
    op.add_column("submissions", _flag("marked_late"))
    op.create_table(
        "extensions",
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id"), primary_key=True),
        sa.Column("user_id", sa.Integer, sa.ForeignKey("users.id"), primary_key=True),
        sa.Column("deadline", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("organiser", sa.String),
        sa.Column("tournament_id", sa.Integer, sa.ForeignKey("tournaments.id")),
        sa.Column("text", sa.String, nullable=False),
    )
