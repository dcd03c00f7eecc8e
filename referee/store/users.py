"""Queries on users."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import insert, text
from sqlmodel import Session, col, select

from referee.store.tables import User, now
from referee.text import name_key

_INSERT_COLUMNS = text(
    "INSERT INTO users (name, key, token_hash, organiser, created) SELECT *, :organiser, :created "
    "FROM unnest(CAST(:name AS text[]), CAST(:key AS text[]), CAST(:token_hash AS text[]))"
)


class Credentials(NamedTuple):
    name: str
    key: str
    token_hash: str | None


def find_by_name(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.key == name_key(name))).first()


def find_by_token(session: Session, token_hash: str) -> User | None:
    return session.exec(select(User).where(User.token_hash == token_hash)).first()


def list_all(session: Session) -> Sequence[User]:
    return session.exec(select(User).order_by(col(User.id))).all()


def names(session: Session, but: int | None = None) -> Sequence[str]:
    """Of all the users but the one with that id."""
    return session.exec(select(User.name).where(User.id != but)).all()


def credentials(session: Session) -> list[Credentials]:
    return [Credentials(*row) for row in session.exec(select(User.name, User.key, User.token_hash))]


def add(session: Session, new: Sequence[Credentials], organiser: bool) -> None:
    if not new:
        return
    connection, common = session.connection(), {"organiser": organiser, "created": now()}
    if connection.dialect.name == "postgresql":
        # As three arrays, which takes less time under the write lock than a row for each user.
        columns = dict(zip(Credentials._fields, map(list, zip(*new, strict=True)), strict=True))
        connection.execute(_INSERT_COLUMNS, {**columns, **common})
    else:
        connection.execute(insert(User), [user._asdict() | common for user in new])
