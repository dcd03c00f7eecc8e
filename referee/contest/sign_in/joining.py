"""Invitations, by which people join a course that has no roster."""

import re

from pydantic import AwareDatetime
from sqlalchemy import delete
from sqlmodel import Session, col

from referee.common.errors import Forbidden, InputError, NotFound
from referee.common.text import clean_name, name_key, plural
from referee.contest.core.access import Caller, Role, why_archived
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.core.timestamps import format_utc, to_datetime
from referee.contest.membership import CourseRef, Proof, UserRole, fits_domain
from referee.contest.people.tokens import hash_token, new_secret, new_token
from referee.contest.people.users import require_distinct
from referee.contest.person import Person
from referee.contest.sign_in.reports import EndedInvitations, InvitationTerms, Joined, NewInvitation
from referee.contest.sign_in.sessions import add_session
from referee.contest.store import actions, bots, courses, credentials, users
from referee.contest.store.tables import JoinLink, exact_now, now

DEFAULT_DAYS, MAX_DAYS = 14, 400
# An invitation adds nobody to a course that has so many users.
MAX_USERS = 5000
_DAY = 24 * 3600


@operation("POST", "/invitations", who=Role.ORGANISER, status=201)
def invite(
    arena: Arena,
    caller: Caller,
    domain: str | None = None,
    expires: AwareDatetime | None = None,
    course: str | None = None,
) -> NewInvitation:
    """Make a link by which anyone who has it joins as a student, by default for 14 days.

    With a `domain` they must first prove an email there, by a mailed link or a university account.
    """
    domain = domain.strip().removeprefix("@").lower() if domain else None
    if domain is not None and not re.fullmatch(
        r"[a-z0-9][a-z0-9.-]{0,200}\.[a-z0-9-]{2,50}", domain
    ):
        raise InputError(f"A domain looks like example.edu, not {domain!r:.80}.", field="domain")
    end = int(expires.timestamp()) if expires else now() + DEFAULT_DAYS * _DAY
    if not now() < end <= now() + MAX_DAYS * _DAY:
        raise InputError(
            f"An invitation must end within the next {MAX_DAYS} days.", field="expires"
        )
    secret = new_secret()
    link = JoinLink(
        secret_hash=hash_token(secret), course_id=caller.course.id, domain=domain, expires=end
    )
    with arena.database.write() as session:
        credentials.delete_expired(session, JoinLink)
        session.add(link)
        whom = f"emails at {domain}" if domain else "anyone"
        record_action(session, caller, f"Made an invitation for {whom}, until {format_utc(end)}.")
    return NewInvitation(**dict(_terms(link, caller.course)), path=f"/join/{secret}")


@operation("DELETE", "/invitations", who=Role.ORGANISER)
def end_invitations(arena: Arena, caller: Caller, course: str | None = None) -> EndedInvitations:
    """Stop all of a course's invitations from working. Those who have joined stay."""
    with arena.database.write() as session:
        credentials.delete_expired(session, JoinLink)
        its_own = delete(JoinLink).where(col(JoinLink.course_id) == caller.course.id)
        if ended := session.connection().execute(its_own).rowcount:
            record_action(session, caller, f"Ended {plural(ended, 'invitation')}.")
    return EndedInvitations(ended=ended)


@operation(who=Role.ANYONE, scope=whole_arena)
def open_invitation(arena: Arena, caller: Caller, secret: str) -> InvitationTerms:
    """Say what an invitation is for."""
    with arena.database.read() as session:
        return _terms(*_find(session, secret))


@operation(who=Role.ANYONE, scope=whole_arena)
def join(arena: Arena, caller: Caller, secret: str, name: str, label: str) -> Joined:
    """Take up an invitation, under a name. Whoever has not signed in gets a token and a session."""
    name = clean_name(name, "user")
    with arena.database.read() as session:
        link, course = _find(session, secret)
        if caller.within(course).is_in_course:
            return Joined(course.name)
        proof = _proof_to_join_with(caller, link)
        try:
            require_distinct(session, course.id, name)
        except InputError:
            # The reason would tell a stranger who is in the course.
            raise _taken(name) from None
    token = None if proof else new_token()
    proof = proof or Proof(hash_token(token or ""))
    with arena.database.write() as session:
        _, course = _find(session, secret)
        _add_student(session, course, name, proof)
        if token:
            return Joined(course.name, token, add_session(session, proof, exact_now(), label))
    return Joined(course.name)


def _proof_to_join_with(caller: Caller, link: JoinLink) -> Proof | None:
    """Give the proof by which the caller will sign in, or None if they need a token."""
    proof = caller.proof
    if link.domain and not (proof and fits_domain(proof.email_key, link.domain)):
        raise Forbidden(f"This invitation is for emails at {link.domain}. Sign in with one first.")
    # A session may have outlived the token that started it.
    return proof if proof and (caller.is_signed_in or not proof.token_hash) else None


def _add_student(session: Session, course: CourseRef, name: str, proof: Proof) -> None:
    if any(user.course_id == course.id for user in credentials.users_with(session, proof)):
        raise Forbidden("You are in this course already. Log in again, or ask the organiser.")
    if users.find_by_name(session, course.id, name) or bots.find_by_name(session, course.id, name):
        raise _taken(name)
    if len(users.names(session, course.id)) >= MAX_USERS:
        raise Forbidden(f"The course has {MAX_USERS:,} users, and takes no more by invitation.")
    is_known = proof.email_key or proof.login_key
    person = Person(email=proof.email_key or "", login=proof.login_key or "") if is_known else None
    token_hash = proof.token_hash or hash_token(new_token())
    new = users.NewUser(name, name_key(name), token_hash, **users.person_columns(person))
    # An address that was given as a login has not been proved to be theirs.
    users.add(session, course.id, [new._replace(email_key=proof.email_key)], UserRole.STUDENT)
    actions.add(session, course.id, name, f"{name} joined by an invitation.")


def _find(session: Session, secret: str) -> tuple[JoinLink, CourseRef]:
    if not (link := credentials.open_invitation(session, hash_token(secret))):
        raise NotFound("That invitation has ended, or was not copied whole. Ask for a new one.")
    course = courses.by_id(session, link.course_id)
    if error := why_archived(course):
        raise error
    return link, course


def _terms(link: JoinLink, course: CourseRef) -> InvitationTerms:
    return InvitationTerms(
        course=course.name, domain=link.domain, expires=to_datetime(link.expires)
    )


def _taken(name: str) -> InputError:
    return InputError(f"The name {name} is taken, or looks like one that is.", field="name")
