"""Workers connect to a hub, so they no longer keep leases or heartbeats in the database."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.drop_table("claims")
    op.drop_table("workers")
    op.create_table(
        "cluster",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("certificate", sa.String, nullable=False),
        sa.Column("private_key", sa.String, nullable=False),
        sa.Column("address", sa.String),
    )
    op.create_table(
        "invitations",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("certificate", sa.String, nullable=False),
        sa.Column("created", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "hub",
        sa.Column("token", sa.String, primary_key=True),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("hostname", sa.String, nullable=False),
        sa.Column("local_port", sa.Integer, nullable=False),
        sa.Column("address", sa.String),
        sa.Column("runs_bots", sa.Boolean, nullable=False),
        sa.Column("workers_json", sa.String, nullable=False),
    )
