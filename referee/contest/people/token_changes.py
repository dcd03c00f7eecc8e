"""Replacing and revoking the token that an organiser gave a user."""

from collections.abc import Iterator, Sequence

from sqlmodel import Session

from referee.common.errors import InputError
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_user
from referee.contest.core.operations import operation
from referee.contest.people.reports import Token
from referee.contest.people.tokens import hash_token, new_token
from referee.contest.people.users import require_another_organiser
from referee.contest.store import courses, users
from referee.contest.store.tables import User, exact_now


@operation("POST", "/users/{user}/token", who=Role.ORGANISER, changes=False)
def reissue_token(arena: Arena, caller: Caller, user: str, course: str | None = None) -> Token:
    """Give a user a new token. The old one stops working, as do their sessions and own tokens."""
    token = new_token()
    with arena.database.write() as session:
        found = find_user(session, caller.course.id, user)
        for holder, there in _holders(session, caller, found):
            holder.token_hash, holder.signed_out = hash_token(token), exact_now()
            record_action(session, there, f"Gave {holder.name} a new token.")
    return Token(name=found.name, token=token)


@operation("DELETE", "/users/{user}/token", who=Role.ORGANISER, changes=False, status=204)
def revoke_token(arena: Arena, caller: Caller, user: str, course: str | None = None) -> None:
    """Shut a user out, whichever way they sign in, until they get a new token. Their bots stay."""
    with arena.database.write() as session:
        for holder, there in _holders(session, caller, find_user(session, caller.course.id, user)):
            require_another_organiser(session, caller, holder)
            holder.token_hash, holder.signed_out = None, exact_now()
            record_action(session, there, f"Revoked the token of {holder.name}.")


def _holders(session: Session, caller: Caller, user: User) -> Iterator[tuple[User, Caller]]:
    """List the users with this user's token whom the caller manages, and the caller there."""
    for holder in users.with_token(session, user.token_hash) or [user]:
        if (there := caller.within(courses.by_id(session, holder.course_id))).organiser:
            yield holder, there


def require_unused_tokens(session: Session, course_id: int, token_hashes: Sequence[str]) -> None:
    holders = users.token_holders(session, course_id)
    if used := holders.keys() & token_hashes:
        raise InputError(f"One of those tokens is already {holders[used.pop()]}'s.")
    if len(set(token_hashes)) < len(token_hashes):
        raise InputError("Two of those users have the same token.")
