"""Uploads that are arriving, set aside or superseded get states of their own."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("UPDATE submissions SET state = 'set_aside' WHERE state = 'failed' AND set_aside")
    op.execute("UPDATE submissions SET state = 'receiving' WHERE state = 'failed' AND arriving")
    op.execute(
        "UPDATE submissions SET state = 'superseded' WHERE state = 'rejected' AND outcome_json "
        """LIKE '%,"reason":"It was skipped, because a newer upload of the same bot passed%'"""
    )
    with op.batch_alter_table("submissions") as table:
        table.drop_column("set_aside")
        table.drop_column("arriving")
