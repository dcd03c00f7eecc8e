"""A bot had `clock_time` anew in each match. It now earns that over as many games as one had."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_MATCH_SIZES = """
SELECT id, limits_json, games_per_lineup, games_per_match,
    (SELECT max(games) FROM matches WHERE tournament_id = tournaments.id)
FROM tournaments
"""


def upgrade() -> None:
    connection = op.get_bind()
    for id, limits, per_lineup, per_match, largest in connection.execute(
        sa.text(_MATCH_SIZES)
    ).all():
        games = max(largest or min(per_lineup, per_match), 1)
        connection.execute(
            sa.text("UPDATE tournaments SET limits_json = :limits WHERE id = :id"),
            {"id": id, "limits": json.dumps(json.loads(limits) | {"clock_games": games})},
        )
