"""Adding, listing and changing a course's users."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session

from referee.common.errors import InputError, Remedy
from referee.common.text import MAX_EMAIL, clean_email, clean_name, name_key
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookalikes import KnownNames
from referee.contest.core.lookup import find_tournament, find_user
from referee.contest.core.operations import operation
from referee.contest.membership import Proof, UserRole
from referee.contest.people.reports import Identity, Token, UserReport, Users
from referee.contest.people.tokens import hash_token, new_token
from referee.contest.person import Person
from referee.contest.store import credentials, teams, tournaments, users
from referee.contest.store.tables import Tournament, User
from referee.contest.store.teams import Group

# The record's words. An erasure finds a person's earlier names by them.
RENAMED = "Renamed the user {old} to {new}."


@operation("POST", "/users", who=Role.ORGANISER, status=201)
def add_user(
    arena: Arena,
    caller: Caller,
    name: str,
    organiser: bool = False,
    role: UserRole | None = None,
    email: str | None = None,
    course: str | None = None,
) -> Token:
    """Add a user, and give their token, which cannot be shown again.

    With an `email` they can also sign in without it. `organiser` is short for that `role`.
    """
    if organiser and role not in (None, UserRole.ORGANISER):
        raise InputError(
            f"A user cannot be both an organiser and {role.with_article}.", field="role"
        )
    role = UserRole.ORGANISER if organiser else role or UserRole.STUDENT
    name, token = clean_name(name, "user"), new_token()
    person = Person(email=clean_email(email)) if email else None
    with arena.database.read() as session:
        require_distinct(session, caller.course.id, name)
    with arena.database.write() as session:
        if taken := users.find_by_name(session, caller.course.id, name):
            raise InputError(
                f"{taken.name} is already a user.", Remedy.REISSUE_TOKEN, user=taken.name
            )
        if person:
            _require_unshared(session, caller.course.id, person)
        new = users.NewUser(name, name_key(name), hash_token(token), **users.person_columns(person))
        users.add(session, caller.course.id, [new], role)
        record_action(session, caller, f"Added {name} as {role.with_article}.")
    return Token(name=name, token=token)


def require_another_organiser(session: Session, caller: Caller, leaving: User) -> None:
    """Refuse to shut out the last organiser, except at the machine that can make a new one."""
    if caller.is_local or leaving.role != UserRole.ORGANISER:
        return
    if all(user.id == leaving.id for user in users.organisers(session, leaving.course_id)):
        raise InputError(
            f"{leaving.name} is the last organiser with a token, so nobody could manage the arena. "
            "Add another organiser first. If the token has leaked, replace it with a new one."
        )


@operation("PATCH", "/users/{user}", who=Role.ORGANISER)
def rename_user(
    arena: Arena, caller: Caller, user: str, name: str, course: str | None = None
) -> Identity:
    """Rename a user. Their token, bots and record stay theirs."""
    name, course_id = clean_name(name, "user"), caller.course.id
    with arena.database.read() as session:
        require_distinct(session, course_id, name, but=find_user(session, course_id, user).id)
    with arena.database.write() as session:
        found = find_user(session, course_id, user)
        if (other := users.find_by_name(session, course_id, name)) and other.id != found.id:
            raise InputError(f"{other.name} is already a user. Choose another name.")
        record_action(session, caller, RENAMED.format(old=found.name, new=name))
        found.name, found.key = name, name_key(name)
    return _identity(found)


@operation("PUT", "/users/{user}/details", who=Role.ORGANISER)
def edit_user(
    arena: Arena,
    caller: Caller,
    user: str,
    role: UserRole | None = None,
    email: str | None = None,
    login: str | None = None,
    course: str | None = None,
) -> Identity:
    """Change a user's role, or the email or the login by which they sign in. "" removes one."""
    if login and not (len(login) <= MAX_EMAIL and login.isprintable()):
        raise InputError(f"A login is up to {MAX_EMAIL} plain characters.", field="login")
    typed = {"email": email and clean_email(email), "login": login and login.strip()}
    with arena.database.write() as session:
        found = find_user(session, caller.course.id, user)
        if role and role != found.role:
            require_another_organiser(session, caller, found)
            found.role = role
            record_action(session, caller, f"Made {found.name} {role.with_article}.")
        old = users.person_of(found) or Person()
        changed = {key: new for key, new in typed.items() if new not in (None, getattr(old, key))}
        if changed:
            person = old.model_copy(update=changed)
            _require_unshared(session, found.course_id, person, but=found.id)
            found.sqlmodel_update(users.person_columns(person))
            record_action(session, caller, f"Changed the {' and '.join(changed)} of {found.name}.")
    return _identity(found)


@operation("GET", "/users", who=Role.STAFF)
def list_users(
    arena: Arena, caller: Caller, tournament: str | None = None, course: str | None = None
) -> Users:
    """List a course's users, each with their entries in one tournament, or in any."""
    course_id = caller.course.id
    with arena.database.read() as session:
        chosen = (
            [find_tournament(session, tournament)]
            if tournament
            else tournaments.list_all(session, course_id)
        )
        return Users(users=list(user_reports(session, course_id, chosen).values()))


def user_reports(
    session: Session, course_id: int, chosen: Sequence[Tournament]
) -> dict[int, UserReport]:
    """Describe a course's users by id, each with the entries that they share in the tournaments."""
    everyone = users.list_all(session, course_id)
    bots: dict[int, set[str]] = {user.id: set() for user in everyone}
    for tournament in chosen:
        its_teams, by_group = teams.of(session, tournament), defaultdict[Group, set[str]](set)
        for entry in tournaments.entries(session, tournament):
            by_group[its_teams.group_of(its_teams.owner_of(entry))].add(entry.name)
        for id, names in bots.items():
            names |= by_group[its_teams.group_of(id)]
    return {
        user.id: UserReport(
            name=user.name,
            role=UserRole(user.role),
            revoked=user.token_hash is None,
            bots=sorted(bots[user.id]),
            team=user.team,
            person=users.person_of(user),
        )
        for user in everyone
    }


def require_distinct(session: Session, course_id: int, name: str, but: int | None = None) -> None:
    """Refuse a name that looks like another user's, or is their login, id or email.

    The very same name is for the caller to refuse, under the write lock.
    """
    key = name_key(name)
    others = [u for u in users.list_all(session, course_id) if u.id != but and u.key != key]
    if holders := users.directory_of(others).with_identifier(name):
        raise InputError(f"{name} is the login, id or email of the user {holders[0].name}.")
    KnownNames([user.name for user in others], trusts_ascii=True).require_distinct(name, "user")


def _require_unshared(
    session: Session, course_id: int, person: Person, but: int | None = None
) -> None:
    """Refuse an email or a login with which another user of the course signs in."""
    for other in credentials.users_with(session, Proof(**person.sign_in_keys())):
        if other.course_id == course_id and other.id != but:
            raise InputError(f"{other.name} signs in with that email or login already.")


def _identity(user: User) -> Identity:
    return Identity(name=user.name, role=UserRole(user.role))
