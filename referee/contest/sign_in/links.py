"""Signing in by a mailed link."""

from sqlmodel import Session

from referee.common.errors import Forbidden
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.membership import Proof, fits_domain, sign_in_key
from referee.contest.people.tokens import hash_token, new_secret
from referee.contest.sign_in.reports import LINK_MINUTES
from referee.contest.sign_in.sessions import add_session, not_enrolled
from referee.contest.store import credentials
from referee.contest.store.tables import MailedLink, exact_now, now


@operation(who=Role.LOCAL, scope=whole_arena)
def make_link(arena: Arena, caller: Caller, email: str, invitation: str | None) -> str | None:
    """Give the secret of a link to mail, or None if that email is neither enrolled nor invited."""
    key = sign_in_key(email) or ""
    with arena.database.read() as session:
        terms = credentials.open_invitation(session, hash_token(invitation)) if invitation else None
        is_invited = bool(terms and fits_domain(key, terms.domain))
        if not (is_invited or credentials.memberships(session, Proof(email_key=key))):
            return None
    secret, expires = new_secret(), now() + 60 * LINK_MINUTES
    with arena.database.write() as session:
        credentials.delete_expired(session, MailedLink)
        session.add(
            MailedLink(
                secret_hash=hash_token(secret),
                email_key=key,
                is_invited=is_invited,
                expires=expires,
            )
        )
    return secret


@operation(who=Role.LOCAL, scope=whole_arena)
def look_at_link(arena: Arena, caller: Caller, secret: str) -> str:
    """Give the email that a link signs in. Looking does not use it up."""
    with arena.database.read() as session:
        return _find(session, secret).email_key


@operation(who=Role.LOCAL, scope=whole_arena)
def use_link(arena: Arena, caller: Caller, secret: str, label: str) -> str:
    """Use a link up, and give the secret of the session that it starts."""
    # So that a wrong link never takes the write lock.
    look_at_link(arena, caller, secret)
    with arena.database.write() as session:
        link = _find(session, secret)
        session.delete(link)
        proof = Proof(email_key=link.email_key)
        if not (link.is_invited or credentials.memberships(session, proof)):
            raise not_enrolled(session, proof)
        return add_session(session, proof, exact_now(), label)


def _find(session: Session, secret: str) -> MailedLink:
    link = session.get(MailedLink, hash_token(secret))
    if not link or link.expires <= now():
        raise Forbidden(
            f"That link was used already, or is more than {LINK_MINUTES} minutes old. Ask for a "
            "new one."
        )
    return link
