"""Queries on users."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from referee.store.tables import User
from referee.text import name_key


def find_by_name(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.key == name_key(name))).first()


def find_by_token(session: Session, token_hash: str) -> User | None:
    return session.exec(select(User).where(User.token_hash == token_hash)).first()


def list_all(session: Session) -> Sequence[User]:
    return session.exec(select(User).order_by(col(User.id))).all()
