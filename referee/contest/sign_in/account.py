"""What someone can see and change of their own account: tokens, sessions and mail."""

from dataclasses import asdict

from sqlmodel import Session

from referee.common.errors import InputError, NotFound
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.core.timestamps import to_datetime
from referee.contest.membership import UserRole
from referee.contest.people.tokens import hash_token, new_token
from referee.contest.sign_in.reports import Account, CredentialReport, Me, OwnToken, Place
from referee.contest.sign_in.sessions import clean_label, proof_of
from referee.contest.store import credentials
from referee.contest.store.tables import Credential, User

MAX_TOKENS = 50


@operation("GET", "/me", who=Role.SIGNED_IN, scope=whole_arena)
def me(arena: Arena, caller: Caller) -> Me:
    """Say whose token this is, and what they are in each of their courses."""
    places = [Place(course=m.course.name, name=m.name, role=m.role) for m in caller.memberships]
    if not places:
        return Me(name="", role=UserRole.ORGANISER, courses=[])
    best = max(places, key=lambda place: list(UserRole).index(place.role))
    return Me(name=best.name, role=best.role, courses=places)


@operation("GET", "/me/account", who=Role.SIGNED_IN, scope=whole_arena)
def show_account(arena: Arena, caller: Caller) -> Account:
    """Give the caller's own tokens, their sessions, and which mail they get."""
    with arena.database.read() as session:
        found, own = _credentials(session, caller), _users(session, caller)
    reports = {
        each.id: CredentialReport(
            id=each.id,
            label=each.label,
            created=to_datetime(each.created),
            expires=to_datetime(each.expires) if each.expires else None,
            is_current=each.id == caller.credential_id,
        )
        for each in found
    }
    return Account(
        **dict(me(arena, caller)),
        email=next((user.email_key for user in own if user.email_key), None),
        mails_announcements=any(user.mails_announcements for user in own),
        mails_rejections=any(user.mails_rejections for user in own),
        tokens=[reports[each.id] for each in found if not each.is_session],
        sessions=[reports[each.id] for each in found if each.is_session],
    )


@operation("PUT", "/me/mail", who=Role.SIGNED_IN, scope=whole_arena)
def set_mail(
    arena: Arena, caller: Caller, announcements: bool | None = None, rejections: bool | None = None
) -> Account:
    """Choose whether to be mailed announcements, and when a bot is rejected."""
    with arena.database.write() as session:
        for user in _users(session, caller):
            if announcements is not None:
                user.mails_announcements = announcements
            if rejections is not None:
                user.mails_rejections = rejections
    return show_account(arena, caller)


@operation("POST", "/me/tokens", who=Role.SIGNED_IN, scope=whole_arena, status=201)
def make_token(arena: Arena, caller: Caller, label: str = "") -> OwnToken:
    """Make a token that can do all that the caller can. It cannot be shown again."""
    token = new_token()
    with arena.database.write() as session:
        made = add_token(session, caller, hash_token(token), label)
    return OwnToken(id=made.id, label=made.label, token=token)


@operation("DELETE", "/me/credentials/{id}", who=Role.SIGNED_IN, scope=whole_arena, status=204)
def revoke_credential(arena: Arena, caller: Caller, id: int) -> None:
    """Revoke one of the caller's own tokens, or end one of their sessions."""
    with arena.database.write() as session:
        if not (found := [each for each in _credentials(session, caller) if each.id == id]):
            raise NotFound(f"You have no token or session {id}.")
        session.delete(found[0])


def add_token(session: Session, caller: Caller, token_hash: str, label: str) -> Credential:
    proof, proved = proof_of(session, caller)
    if sum(not each.is_session for each in _credentials(session, caller)) >= MAX_TOKENS:
        raise InputError(f"You may have {MAX_TOKENS} tokens. Revoke one first.")
    made = Credential(
        secret_hash=token_hash,
        is_session=False,
        label=clean_label(label) or "no label",
        proved=proved,
        **asdict(proof),
    )
    session.add(made)
    session.flush()
    return made


def _users(session: Session, caller: Caller) -> list[User]:
    return [session.get_one(User, each.user_id) for each in caller.memberships]


def _credentials(session: Session, caller: Caller) -> list[Credential]:
    """List the working sessions and tokens that came from the caller's way of signing in."""
    proof, _ = proof_of(session, caller)
    return [
        each
        for each in credentials.made_with(session, proof)
        if not each.has_expired
        and credentials.memberships(session, credentials.proof_of(each), each.proved)
    ]
