"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Float, Integer, LargeBinary, String

revision = "0001"
down_revision = None


def _column(name: str, kind: Any, *more: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, **{"nullable": False, **options})


def _id() -> sa.Column[Any]:
    return _column("id", Integer, primary_key=True)


def _link(name: str, table: str, ondelete: str | None = None, **options: Any) -> sa.Column[Any]:
    return _column(name, Integer, sa.ForeignKey(f"{table}.id", ondelete=ondelete), **options)


def upgrade() -> None:
    _create_people_and_bots()
    _create_tournaments()
    _create_matches()


def _create_people_and_bots() -> None:
    op.create_table(
        "users",
        _id(),
        _column("name", String),
        _column("key", String, unique=True),
        _column("token_hash", String, nullable=True, unique=True),
        _column("organiser", Boolean),
        _column("created", BigInteger),
    )
    op.create_table(
        "bots",
        _id(),
        _column("name", String),
        _column("key", String, unique=True),
        _link("owner_id", "users", nullable=True),
        _column("house", Boolean),
    )
    op.create_table(
        "archives", _column("digest", String, primary_key=True), _column("zip", LargeBinary)
    )
    op.create_table(
        "versions",
        _id(),
        _link("bot_id", "bots"),
        _column("number", Integer),
        _column("digest", String, sa.ForeignKey("archives.digest")),
        _column("pins", String),
        _column("created", BigInteger),
        sa.UniqueConstraint("bot_id", "number"),
    )
    op.create_table(
        "workers",
        _column("name", String, primary_key=True),
        _column("jobs", Integer),
        _column("alive_until", BigInteger),
    )


def _create_tournaments() -> None:
    op.create_table(
        "tournaments",
        _id(),
        _column("name", String),
        _column("key", String, unique=True),
        _column("rules_json", String),
        _column("limits_json", String),
        _column("seats", Integer),
        _column("games_per_lineup", Integer),
        _column("games_per_match", Integer),
        _column("seed", LargeBinary),
        _column("practice", Boolean),
        _column("bots_per_user", Integer),
        _column("deadline", BigInteger, nullable=True),
        _column("closed", BigInteger, nullable=True),
        _column("created", BigInteger),
        _column("revision", Integer),
        _column("scheduled_revision", Integer),
    )
    op.create_table(
        "entries",
        _link("tournament_id", "tournaments", primary_key=True),
        _link("version_id", "versions", primary_key=True),
        _column("active", Boolean),
        _column("barred", Boolean),
        _column("entered", BigInteger),
    )
    op.create_table(
        "ratings",
        _id(),
        _link("tournament_id", "tournaments"),
        _link("version_id", "versions"),
        _column("elo", Float),
        _column("low", Float),
        _column("high", Float),
        _column("games", BigInteger),
        _column("created", BigInteger),
        sa.Index("ix_ratings_entry", "tournament_id", "version_id"),
    )
    op.create_table(
        "submissions",
        _id(),
        _link("tournament_id", "tournaments"),
        _link("user_id", "users", nullable=True, index=True),
        _column("name", String),
        _column("digest", String, nullable=True),
        _column("state", String, index=True),
        _column("outcome_json", String, nullable=True),
        _column("created", BigInteger),
    )


def _create_matches() -> None:
    op.create_table(
        "matches",
        _id(),
        _link("tournament_id", "tournaments"),
        _column("lineup", String),
        _column("first", Integer),
        _column("games", Integer),
        _column("state", String),
        _column("active", Boolean),
        _column("error", String, nullable=True),
        _column("finished", BigInteger, nullable=True),
        sa.UniqueConstraint("tournament_id", "lineup", "first"),
        sa.Index("ix_matches_progress", "tournament_id", "active", "state", "games"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "parts",
        _link("match_id", "matches", ondelete="CASCADE", primary_key=True),
        _column("position", Integer, primary_key=True),
        _link("version_id", "versions", index=True),
        _column("wins", Integer),
        _column("faults_json", String, nullable=True),
    )
    op.create_table(
        "records", _link("match_id", "matches", primary_key=True), _column("games", LargeBinary)
    )
    op.create_table(
        "logs",
        _link("match_id", "matches", primary_key=True),
        _column("position", Integer, primary_key=True),
        _column("data", LargeBinary),
    )
