"""Queries on sessions and users' own tokens, and on whom a proof lets in."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement, bindparam, delete, or_
from sqlmodel import Session, col, select

from referee.contest.membership import CourseRef, Membership, Proof, UserRole
from referee.contest.store import users
from referee.contest.store.tables import (
    Course,
    Credential,
    JoinLink,
    LoginRequest,
    MailedLink,
    User,
    now,
)


def _fits_proof(table: type[User | Credential]) -> ColumnElement[bool]:
    """Build the condition that a row shares a field with a `Proof`, which is bound later."""
    return or_(*(getattr(table, field) == bindparam(field) for field in asdict(Proof())))


# Every page runs these two.
_BY_SECRET = select(Credential).where(Credential.secret_hash == bindparam("hash"))
_USERS = (
    select(User, Course.name, Course.archived)
    .where(Course.id == User.course_id, _fits_proof(User), col(User.token_hash).is_not(None))
    .order_by(col(User.id))
)


def find(session: Session, secret_hash: str) -> Credential | None:
    """Find a session or a token that has not expired."""
    found = session.exec(_BY_SECRET, params={"hash": secret_hash}).first()
    return found if found and not found.has_expired else None


def open_invitation(session: Session, secret_hash: str) -> JoinLink | None:
    """Find an invitation that has not ended."""
    found = session.get(JoinLink, secret_hash)
    return found if found and found.expires > now() else None


def proof_of(row: Credential | User) -> Proof:
    return Proof(row.token_hash, row.email_key, row.login_key)


def memberships(session: Session, proof: Proof, proved: float | None = None) -> list[Membership]:
    """List the users whom a proof lets in, one for each course. `proved` is when it was shown."""
    rows = session.exec(_USERS, params=asdict(proof)).all()
    found: dict[int, Membership] = {}
    # If a login and an email lead to two users of one course, the email decides.
    for user, course, archived in sorted(rows, key=lambda row: row[0].email_key != proof.email_key):
        is_void = proved is not None and user.signed_out is not None and proved < user.signed_out
        if not is_void and user.course_id not in found:
            found[user.course_id] = Membership(
                CourseRef(user.course_id, course, archived),
                user.id,
                user.name,
                UserRole(user.role),
                users.team_ids(session, user.id) if user.team else frozenset(),
            )
    return [found[id] for id in sorted(found)]


def users_with(session: Session, proof: Proof) -> Sequence[User]:
    """List the users of all courses who share a field with the proof, even revoked ones."""
    return session.exec(select(User).where(_fits_proof(User)), params=asdict(proof)).all()


def made_with(session: Session, proof: Proof) -> Sequence[Credential]:
    """List the sessions and tokens whose proof shares a field with this one, oldest first."""
    query = select(Credential).where(_fits_proof(Credential)).order_by(col(Credential.id))
    return session.exec(query, params=asdict(proof)).all()


def delete_expired(
    session: Session, table: type[Credential | JoinLink | LoginRequest | MailedLink]
) -> None:
    """Delete the rows of a table whose time `expires` has come."""
    session.execute(delete(table).where(col(table.expires) <= now()))
