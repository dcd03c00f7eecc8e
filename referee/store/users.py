"""Queries on users."""

from collections.abc import Mapping, Sequence

from sqlalchemy import insert
from sqlmodel import Session, col, select

from referee.store.tables import User, now
from referee.text import name_key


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
    common = {"organiser": organiser, "created": now()}
    rows = [
        common | {"name": name, "key": name_key(name), "token_hash": token_hash}
        for name, token_hash in token_hashes.items()
    ]
    if rows:
        session.connection().execute(insert(User), rows)
