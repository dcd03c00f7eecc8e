"""Claims on jobs in place of Procrastinate's queue, and more about each entry and upload."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_PROCRASTINATE_OBJECTS = {
    "TABLE": "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' "
    "AND starts_with(relname, 'procrastinate_') AND pg_table_is_visible(oid)",
    "FUNCTION": "SELECT oid::regprocedure::text FROM pg_proc "
    "WHERE starts_with(proname, 'procrastinate_') AND pg_function_is_visible(oid)",
    "TYPE": "SELECT oid::regtype::text FROM pg_type "
    "WHERE starts_with(typname, 'procrastinate_') AND pg_type_is_visible(oid)",
}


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
    op.add_column("submissions", _flag("set_aside"))
    op.create_table(
        "claims",
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("job_id", sa.Integer, primary_key=True),
        sa.Column("holder", sa.String, nullable=False),
        sa.Column("expires", sa.BigInteger, nullable=False),
        sa.Column("lost_holders", sa.Integer, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        _drop_procrastinate()


def _drop_procrastinate() -> None:
    """Its jobs only named waiting matches and submissions, which their own tables still list."""
    connection = op.get_bind()
    for kind, query in _PROCRASTINATE_OBJECTS.items():
        for name in connection.execute(sa.text(query)).scalars().all():
            connection.exec_driver_sql(f"DROP {kind} IF EXISTS {name} CASCADE")


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
