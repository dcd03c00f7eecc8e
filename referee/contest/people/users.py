"""Adding, listing and renaming users, and managing their tokens."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session

from referee.common.errors import InputError, Remedy, Unauthenticated
from referee.common.text import clean_name, name_key
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena
from referee.contest.core.lookalikes import KnownNames
from referee.contest.core.lookup import find_tournament, find_user
from referee.contest.core.operations import operation
from referee.contest.people.reports import Identity, Token, UserReport, Users
from referee.contest.people.tokens import hash_token, new_token
from referee.contest.store import teams, tournaments, users
from referee.contest.store.tables import Tournament, User
from referee.contest.store.teams import Group


def authenticate(arena: Arena, token: str) -> Caller:
    """Find whose token this is."""
    with arena.database.read() as session:
        user = users.find_by_token(session, hash_token(token.strip()))
        team_ids = users.team_ids(session, user.id) if user and user.team else frozenset()
    if not user:
        raise Unauthenticated("That token is wrong or was revoked. Ask the organiser for another.")
    return Caller(user.id, user.name, user.organiser, team_ids=team_ids)


@operation("GET", "/me", who=Role.USER)
def me(arena: Arena, caller: Caller) -> Identity:
    """Say whose token this is."""
    return Identity(name=caller.name or "", organiser=caller.organiser)


@operation("POST", "/users", who=Role.ORGANISER, status=201)
def add_user(arena: Arena, caller: Caller, name: str, organiser: bool = False) -> Token:
    """Add a user, and give their token, which cannot be shown again."""
    name, token = clean_name(name, "user"), new_token()
    key = name_key(name)
    with arena.database.read() as session:
        _require_distinct(name, [user for user in users.list_all(session) if user.key != key])
    with arena.database.write() as session:
        if taken := users.find_by_name(session, name):
            raise InputError(
                f"{taken.name} is already a user.", Remedy.REISSUE_TOKEN, user=taken.name
            )
        users.add(session, [users.NewUser(name, key, hash_token(token))], organiser)
        role = "an organiser" if organiser else "a user"
        record_action(session, caller, f"Added {name} as {role}.")
    return Token(name=name, token=token)


def require_unused_tokens(session: Session, token_hashes: Sequence[str]) -> None:
    holders = users.token_holders(session)
    if used := holders.keys() & token_hashes:
        raise InputError(f"One of those tokens is already {holders[used.pop()]}'s.")
    if len(set(token_hashes)) < len(token_hashes):
        raise InputError("Two of those users have the same token.")


@operation("POST", "/users/{user}/token", who=Role.ORGANISER)
def reissue_token(arena: Arena, caller: Caller, user: str) -> Token:
    """Give a user a new token. The old one stops working."""
    token = new_token()
    with arena.database.write() as session:
        found = find_user(session, user)
        found.token_hash = hash_token(token)
        record_action(session, caller, f"Gave {found.name} a new token.")
    return Token(name=found.name, token=token)


@operation("DELETE", "/users/{user}/token", who=Role.ORGANISER, status=204)
def revoke_token(arena: Arena, caller: Caller, user: str) -> None:
    """Stop a user's token from working. Their bots stay."""
    with arena.database.write() as session:
        found = find_user(session, user)
        require_another_organiser(session, caller, found)
        found.token_hash = None
        record_action(session, caller, f"Revoked the token of {found.name}.")


def require_another_organiser(session: Session, caller: Caller, leaving: User) -> None:
    """Refuse to shut out the last organiser, except at the machine that can make a new one."""
    if caller.is_local or not leaving.organiser:
        return
    others = (user for user in users.list_all(session) if user.id != leaving.id)
    if not any(user.organiser and user.token_hash for user in others):
        raise InputError(
            f"{leaving.name} is the last organiser with a token, so nobody could manage the arena. "
            "Add another organiser first. If the token has leaked, replace it with a new one."
        )


@operation("PATCH", "/users/{user}", who=Role.ORGANISER)
def rename_user(arena: Arena, caller: Caller, user: str, name: str) -> Identity:
    """Rename a user. Their token, bots and record stay theirs."""
    name = clean_name(name, "user")
    with arena.database.read() as session:
        id = find_user(session, user).id
        others = [each for each in users.list_all(session) if each.id != id]
    _require_distinct(name, [other for other in others if other.key != name_key(name)])
    with arena.database.write() as session:
        found = find_user(session, user)
        if (other := users.find_by_name(session, name)) and other.id != found.id:
            raise InputError(f"{other.name} is already a user. Choose another name.")
        record_action(session, caller, f"Renamed the user {found.name} to {name}.")
        found.name, found.key = name, name_key(name)
    return Identity(name=found.name, organiser=found.organiser)


@operation("GET", "/users", who=Role.ORGANISER)
def list_users(arena: Arena, caller: Caller, tournament: str | None = None) -> Users:
    """List the users, each with their entries in one tournament, or in any."""
    with arena.database.read() as session:
        chosen = (
            [find_tournament(session, tournament)] if tournament else tournaments.list_all(session)
        )
        return Users(users=list(user_reports(session, chosen).values()))


def user_reports(session: Session, chosen: Sequence[Tournament]) -> dict[int, UserReport]:
    """By id, each with the entries that they share in these tournaments."""
    everyone = users.list_all(session)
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
            organiser=user.organiser,
            revoked=user.token_hash is None,
            bots=sorted(bots[user.id]),
            team=user.team,
            person=users.person_of(user),
        )
        for user in everyone
    }


def _require_distinct(name: str, others: Sequence[User]) -> None:
    """Refuse a name that looks like another user's, or is their login, id or email."""
    if holders := users.directory_of(others).with_identifier(name):
        raise InputError(f"{name} is the login, id or email of the user {holders[0].name}.")
    KnownNames([user.name for user in others], trusts_ascii=True).require_distinct(name, "user")
