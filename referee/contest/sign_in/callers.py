"""From a token or a session's secret to the caller whose it is."""

from sqlmodel import Session

from referee.common.errors import Unauthenticated
from referee.contest.core.access import ANONYMOUS, Caller
from referee.contest.core.arena import Arena
from referee.contest.membership import Membership, Proof, UserRole
from referee.contest.people.tokens import hash_token
from referee.contest.store import credentials


def by_token(arena: Arena, token: str) -> Caller:
    """Find whose token this is: one that an organiser gave them, or one of their own."""
    token_hash = hash_token(token.strip())
    with arena.database.read() as session:
        caller = _caller(session, Proof(token_hash))
        if not caller.is_signed_in:
            caller = _by_credential(session, token_hash, is_session=False)
    if not caller.is_signed_in:
        raise Unauthenticated("That token is wrong or was revoked. Ask the organiser for another.")
    return caller


def by_session(arena: Arena, secret: str) -> Caller:
    """Find whose session this is. One that has ended is as good as none."""
    with arena.database.read() as session:
        return _by_credential(session, hash_token(secret), is_session=True)


def _by_credential(session: Session, secret_hash: str, *, is_session: bool) -> Caller:
    found = credentials.find(session, secret_hash)
    if not found or found.is_session != is_session:
        return ANONYMOUS
    return _caller(session, credentials.proof_of(found), found.proved, found.id)


def _caller(
    session: Session, proof: Proof, proved: float | None = None, credential_id: int | None = None
) -> Caller:
    """Make a caller who starts out in their newest running course with the most rights."""
    places = sorted(credentials.memberships(session, proof, proved), key=_precedence, reverse=True)
    caller = Caller(memberships=tuple(places), proof=proof, credential_id=credential_id)
    return caller.within(places[0].course) if places else caller


def _precedence(place: Membership) -> tuple[bool, int, int]:
    return not place.course.archived, list(UserRole).index(place.role), place.course.id
