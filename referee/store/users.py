"""Queries on users."""

from collections.abc import Mapping, Sequence

from sqlalchemy import insert, text
from sqlmodel import Session, col, select

from referee.store.tables import User, now
from referee.text import name_key

_INSERT_COLUMNS = text(
    "INSERT INTO users (name, key, token_hash, organiser, created) SELECT *, :organiser, :created "
    "FROM unnest(CAST(:name AS text[]), CAST(:key AS text[]), CAST(:token_hash AS text[]))"
)


def find_by_name(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.key == name_key(name))).first()


def find_by_token(session: Session, token_hash: str) -> User | None:
    return session.exec(select(User).where(User.token_hash == token_hash)).first()


def list_all(session: Session) -> Sequence[User]:
    return session.exec(select(User).order_by(col(User.id))).all()


def credentials(session: Session) -> Sequence[tuple[str, str, str | None]]:
    """Each user's key, name and token hash."""
    return session.exec(select(User.key, User.name, User.token_hash)).all()


def add(session: Session, token_hashes: Mapping[str, str], organiser: bool) -> None:
    connection, names = session.connection(), list(token_hashes)
    columns = {
        "name": names,
        "key": list(map(name_key, names)),
        "token_hash": list(token_hashes.values()),
    }
    common = {"organiser": organiser, "created": now()}
    if connection.dialect.name == "postgresql":
        # Sent row by row, the largest roster would hold the write lock for over a second.
        connection.execute(_INSERT_COLUMNS, columns | common)
    elif names:
        rows = zip(*columns.values(), strict=True)
        connection.execute(
            insert(User), [dict(zip(columns, row, strict=True)) | common for row in rows]
        )
