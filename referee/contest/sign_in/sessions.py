"""Starting and ending a browser's session."""

from dataclasses import asdict

from sqlmodel import Session

from referee.common.errors import Forbidden
from referee.common.text import printable, some_names
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.membership import MAIN_COURSE, Proof
from referee.contest.people.tokens import hash_token, new_secret
from referee.contest.sign_in.reports import SESSION_SECONDS
from referee.contest.store import courses, credentials, users
from referee.contest.store.tables import Credential, exact_now, now

# Of one person. A further session ends their oldest.
MAX_SESSIONS = 50
MAX_LABEL = 80


@operation(who=Role.SIGNED_IN, scope=whole_arena)
def start_session(arena: Arena, caller: Caller, label: str) -> str:
    """Start a session for the holder of a token, and give its secret."""
    with arena.database.write() as session:
        return add_session(session, *proof_of(session, caller), label)


@operation(who=Role.LOCAL, scope=whole_arena)
def sign_in(arena: Arena, caller: Caller, proof: Proof, label: str, invitation: str | None) -> str:
    """Start a session for someone whose proof the site has checked, and give its secret.

    Only with the secret of an `invitation` may it be someone who is no user yet.
    """
    with arena.database.write() as session:
        is_invited = invitation and credentials.open_invitation(session, hash_token(invitation))
        if not (is_invited or credentials.memberships(session, proof)):
            raise not_enrolled(session, proof)
        return add_session(session, proof, exact_now(), label)


@operation(who=Role.ANYONE, scope=whole_arena)
def end_session(arena: Arena, caller: Caller) -> None:
    """End the session that the caller came with, if any."""
    if caller.credential_id:
        with arena.database.write() as session:
            if found := session.get(Credential, caller.credential_id):
                session.delete(found)


def proof_of(session: Session, caller: Caller) -> tuple[Proof, float]:
    """Give the proof with which the caller first signed in, and when that was."""
    if not caller.proof:
        raise Forbidden("A command at the database's machine has no account. Log in to a server.")
    if not caller.credential_id:
        return caller.proof, exact_now()
    if not (found := session.get(Credential, caller.credential_id)):
        raise Forbidden("Your session or token has just been ended.")
    return caller.proof, found.proved


def add_session(session: Session, proof: Proof, proved: float, label: str) -> str:
    credentials.delete_expired(session, Credential)
    earlier = [each for each in credentials.made_with(session, proof) if each.is_session]
    for oldest in earlier[: 1 - MAX_SESSIONS]:
        session.delete(oldest)
    secret = new_secret()
    session.add(
        Credential(
            secret_hash=hash_token(secret),
            is_session=True,
            label=clean_label(label),
            proved=proved,
            expires=now() + SESSION_SECONDS,
            **asdict(proof),
        )
    )
    return secret


def clean_label(label: str) -> str:
    return printable(" ".join(label[:MAX_LABEL].split()))


def not_enrolled(session: Session, proof: Proof) -> Forbidden:
    """Tell someone who has proved who they are, and is no user, whom to ask."""
    staff = {
        course.name: some_names([u.name for u in users.organisers(session, course.id)], 3, " or ")
        for course in courses.list_all(session)
        if not course.archived
    }
    whom = [
        names if course == MAIN_COURSE.name and len(staff) == 1 else f"{names} (for {course})"
        for course, names in staff.items()
        if names
    ]
    known_as = " or ".join(filter(None, (proof.email_key, proof.login_key)))
    return Forbidden(
        f"Nobody with {known_as:.200} is enrolled here. "
        f"To be added, ask {some_names(whom, separator='; ') or 'your organiser'}."
    )
