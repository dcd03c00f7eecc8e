"""Courses, roles, signing in, marks and mail. All that is stored becomes the course main."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import BigInteger, Boolean, Float, Integer, String

revision = "0014"
down_revision = "0013"


def _column(name: str, kind: Any, *more: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *more, nullable=False, **options)


def _id() -> sa.Column[Any]:
    return _column("id", Integer, primary_key=True)


def _link(name: str, table: str, **options: Any) -> sa.Column[Any]:
    return _column(name, Integer, sa.ForeignKey(f"{table}.id"), **options)


def upgrade() -> None:
    courses = op.create_table(
        "courses",
        _id(),
        _column("name", String),
        _column("key", String, unique=True),
        _column("archived", Boolean),
    )
    op.bulk_insert(courses, [{"name": "main", "key": "main", "archived": False}])
    for table in ("users", "bots", "tournaments", "actions"):
        op.add_column(table, _column("course_id", Integer, server_default="1"))
    op.add_column("bots", _column("erased", Boolean, server_default=sa.false()))
    op.add_column("tournaments", sa.Column("rubric", String))
    op.add_column("submissions", _column("is_kept", Boolean, server_default=sa.false()))
    op.create_index("ix_submissions_tournament_id", "submissions", ["tournament_id"])
    op.create_index("ix_actions_course", "actions", ["course_id", "tournament_id", "id"])
    _change_users()
    _make_names_unique_by_course("users", also_freed=["token_hash"])
    _make_names_unique_by_course("bots", also_freed=[])
    for column in ("token_hash", "email_key", "login_key"):
        op.create_index(f"ix_users_{column}", "users", [column])
    _create_course_tables()
    _create_sign_in_tables()


def _change_users() -> None:
    op.add_column("users", _column("role", String, server_default="student"))
    op.execute("UPDATE users SET role = 'organiser' WHERE organiser")
    op.drop_column("users", "organiser")
    op.add_column("users", sa.Column("email_key", String))
    op.add_column("users", sa.Column("login_key", String))
    op.add_column("users", sa.Column("signed_out", Float))
    op.add_column("users", _column("mails_announcements", Boolean, server_default=sa.true()))
    op.add_column("users", _column("mails_rejections", Boolean, server_default=sa.false()))
    connection = op.get_bind()
    listed = sa.text("SELECT id, person_json FROM users WHERE person_json IS NOT NULL")
    if rows := [_keys_of(id, json.loads(text)) for id, text in connection.execute(listed)]:
        change = "UPDATE users SET email_key = :email, login_key = :login WHERE id = :id"
        connection.execute(sa.text(change), rows)


def _keys_of(id: int, person: dict[str, Any]) -> dict[str, Any]:
    login = person.get("login", "")
    email = person.get("email") or (login if "@" in login else "")
    email, login = (each.strip().encode().lower().decode() or None for each in (email, login))
    return {"id": id, "email": email, "login": login}


def _make_names_unique_by_course(name: str, also_freed: list[str]) -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        for column in ("key", *also_freed):
            op.drop_constraint(f"{name}_{column}_key", name)
        op.create_unique_constraint(None, name, ["course_id", "key"])
        return
    # SQLite cannot drop a constraint, so the table is made again. Alembic's way of doing that
    # renames a copy, which leaves the foreign keys that point here counted as broken.
    table = sa.Table(name, sa.MetaData(), autoload_with=connection)
    table.constraints = {c for c in table.constraints if not isinstance(c, sa.UniqueConstraint)}
    table.append_constraint(sa.UniqueConstraint("course_id", "key"))
    op.execute("PRAGMA defer_foreign_keys=ON")
    op.execute(f"CREATE TEMPORARY TABLE old_rows AS SELECT * FROM {name}")
    op.drop_table(name)
    table.create(connection)
    op.execute(f"INSERT INTO {name} SELECT * FROM old_rows")
    op.drop_table("old_rows")


def _create_course_tables() -> None:
    op.create_table(
        "rematches",
        _id(),
        _link("tournament_id", "tournaments"),
        _link("version_id", "versions"),
        _column("games", BigInteger),
        _column("created", BigInteger),
    )
    op.create_table(
        "marks",
        _link("tournament_id", "tournaments", primary_key=True),
        _link("user_id", "users", primary_key=True),
        _column("mark_json", String),
    )
    op.create_table(
        "announcements",
        _id(),
        _column("course_id", Integer, index=True),
        _column("text", String),
        sa.Column("author", String),
        _column("created", BigInteger),
    )
    op.create_table(
        "outbox",
        _id(),
        _link("user_id", "users"),
        _column("subject", String),
        _column("text", String),
        _column("path", String),
        _column("created", BigInteger),
        _column("due", BigInteger),
    )


def _create_sign_in_tables() -> None:
    op.create_table(
        "credentials",
        _id(),
        _column("secret_hash", String, unique=True),
        _column("is_session", Boolean),
        _column("label", String),
        sa.Column("token_hash", String, index=True),
        sa.Column("email_key", String, index=True),
        sa.Column("login_key", String, index=True),
        _column("proved", Float),
        _column("created", BigInteger),
        sa.Column("expires", BigInteger),
    )
    op.create_table(
        "mailed_links",
        _column("secret_hash", String, primary_key=True),
        _column("email_key", String),
        _column("is_invited", Boolean),
        _column("expires", BigInteger),
    )
    op.create_table(
        "login_requests",
        _column("code", String, primary_key=True),
        _column("token_hash", String, unique=True),
        _column("label", String),
        _column("expires", BigInteger),
    )
    op.create_table(
        "join_links",
        _column("secret_hash", String, primary_key=True),
        _column("course_id", Integer),
        sa.Column("domain", String),
        _column("expires", BigInteger),
    )
