"""Queries on users and their teams. Users who were removed are left out of all of them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, insert, text, update
from sqlmodel import Session, col, select

from referee.common.text import name_key
from referee.contest.person import Directory, Person
from referee.contest.store.tables import User, now

_PRESENT = ~col(User.removed)
_INSERT_FROM_JSON = text(
    "INSERT INTO users (name, key, token_hash, person_json, team, organiser, removed, created) "
    "SELECT one->>0, one->>1, one->>2, one->>3, one->>4, :organiser, false, :created "
    "FROM jsonb_array_elements(CAST(:rows AS jsonb)) AS one"
)

_BY_TOKEN = select(User).where(User.token_hash == bindparam("hash"))


class NewUser(NamedTuple):
    name: str
    key: str
    token_hash: str
    person_json: str | None = None
    team: str | None = None


def find_by_name(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.key == name_key(name))).first()


def find_by_token(session: Session, token_hash: str) -> User | None:
    return session.exec(_BY_TOKEN, params={"hash": token_hash}).first()


def list_all(session: Session) -> Sequence[User]:
    return session.exec(select(User).where(_PRESENT).order_by(col(User.id))).all()


def names(session: Session, but: int | None = None) -> Sequence[str]:
    """List the names of all the users, except the one whose id is `but`."""
    return session.exec(select(User.name).where(_PRESENT, User.id != but)).all()


def token_holders(session: Session) -> dict[str | None, str]:
    """Give users' names, by the hashes of their tokens."""
    return dict(session.exec(select(User.token_hash, User.name)).all())


def person_of(user: User) -> Person | None:
    return Person.model_validate_json(user.person_json) if user.person_json else None


def directory_of(users: Iterable[User]) -> Directory[User]:
    return Directory((user, user.name, person_of(user)) for user in users)


def team_names(session: Session) -> list[str]:
    return list(filter(None, session.exec(select(User.team).distinct())))


def team_ids(session: Session, user_id: int | None) -> frozenset[int]:
    """Give the ids of a user and of their team-mates."""
    if user_id is None:
        return frozenset()
    team = select(User.team).where(User.id == user_id).scalar_subquery()
    return frozenset([user_id, *session.exec(select(User.id).where(User.team == team))])


def add(session: Session, new: Sequence[NewUser], organiser: bool) -> None:
    if not new:
        return
    connection, common = session.connection(), {"organiser": organiser, "created": now()}
    if connection.dialect.name == "postgresql":
        # As one value, which takes less time under the write lock than a row for each user.
        connection.execute(_INSERT_FROM_JSON, {"rows": json.dumps(new), **common})
    else:
        connection.execute(insert(User), [user._asdict() | common for user in new])


def change(session: Session, values: Mapping[int, Mapping[str, Any]]) -> None:
    """Update several users at once. `values` has the same columns for each user's id."""
    if values:
        rows = [{"user_id": id, **columns} for id, columns in values.items()]
        session.connection().execute(update(User).where(col(User.id) == bindparam("user_id")), rows)


def remove(user: User) -> None:
    """Mark a user as removed. The row stays, since stored games and attempts refer to it."""
    user.removed, user.organiser = True, False
    user.token_hash = user.person_json = user.team = None
    # No name has a key in capitals, so the name is free again.
    user.name, user.key = f"{user.name} (removed)", f"REMOVED {user.id}"
