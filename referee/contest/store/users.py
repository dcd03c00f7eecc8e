"""Queries on users and their teams. Users who were removed are left out of all of them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, insert, text, update
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from referee.common.text import name_key
from referee.contest.membership import UserRole
from referee.contest.person import Directory, Person
from referee.contest.store.tables import User, now

REMOVED_SUFFIX = " (removed)"
_PRESENT = ~col(User.removed)
_INSERT_FROM_JSON = text(
    "INSERT INTO users (name, key, token_hash, person_json, team, email_key, login_key, course_id, "
    "role, created, removed, mails_announcements, mails_rejections) "
    "SELECT one->>0, one->>1, one->>2, one->>3, one->>4, one->>5, one->>6, :course_id, "
    ":role, :created, false, true, false FROM jsonb_array_elements(CAST(:rows AS jsonb)) AS one"
)
_MATE = aliased(User)
_TEAM_MATES = select(_MATE.id).where(
    User.id == bindparam("user"), _MATE.team == User.team, _MATE.course_id == User.course_id
)


class NewUser(NamedTuple):
    name: str
    key: str
    token_hash: str
    person_json: str | None = None
    team: str | None = None
    email_key: str | None = None
    login_key: str | None = None


def person_columns(person: Person | None) -> dict[str, Any]:
    """Give the values of the columns that hold what is known of a person."""
    person_json = person.model_dump_json(exclude_defaults=True) if person else None
    return {"person_json": person_json, **(person or Person()).sign_in_keys()}


def find_by_name(session: Session, course_id: int, name: str) -> User | None:
    query = select(User).where(User.course_id == course_id, User.key == name_key(name))
    return session.exec(query).first()


def list_all(session: Session, course_id: int) -> Sequence[User]:
    query = select(User).where(User.course_id == course_id, _PRESENT)
    return session.exec(query.order_by(col(User.id))).all()


def names(session: Session, course_id: int, but: int | None = None) -> Sequence[str]:
    """List the names of a course's users, except the one whose id is `but`."""
    query = select(User.name).where(User.course_id == course_id, _PRESENT, User.id != but)
    return session.exec(query).all()


def organisers(session: Session, course_id: int) -> Sequence[User]:
    """List a course's organisers who are not revoked."""
    query = select(User).where(User.course_id == course_id, User.role == UserRole.ORGANISER)
    return session.exec(query.where(col(User.token_hash).is_not(None)).order_by(col(User.id))).all()


def with_token(session: Session, token_hash: str | None) -> Sequence[User]:
    """List the users who have this token. They are one person, in several courses."""
    if token_hash is None:
        return []
    return session.exec(select(User).where(User.token_hash == token_hash)).all()


def token_holders(session: Session, course_id: int) -> dict[str | None, str]:
    """Give users' names, by the hashes of their tokens."""
    query = select(User.token_hash, User.name).where(User.course_id == course_id)
    return dict(session.exec(query).all())


def person_of(user: User) -> Person | None:
    return Person.model_validate_json(user.person_json) if user.person_json else None


def directory_of(users: Iterable[User]) -> Directory[User]:
    return Directory((user, user.name, person_of(user)) for user in users)


def team_names(session: Session, course_id: int) -> list[str]:
    query = select(User.team).where(User.course_id == course_id)
    return list(filter(None, session.exec(query.distinct())))


def team_ids(session: Session, user_id: int | None) -> frozenset[int]:
    """Give the ids of a user and of their team-mates."""
    if user_id is None:
        return frozenset()
    return frozenset([user_id, *session.exec(_TEAM_MATES, params={"user": user_id})])


def add(session: Session, course_id: int, new: Sequence[NewUser], role: UserRole) -> None:
    if not new:
        return
    connection = session.connection()
    common = {"course_id": course_id, "role": role.value, "created": now()}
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
    user.removed, user.role = True, UserRole.STUDENT
    user.token_hash = user.person_json = user.team = user.email_key = user.login_key = None
    # No name has a key in capitals, so the name is free again.
    user.name, user.key = user.name + REMOVED_SUFFIX, f"REMOVED {user.id}"
