"""Adding, listing and renaming users, putting them in teams, and managing their tokens."""

from collections.abc import Mapping, Sequence

from sqlmodel import Session

from referee.accounts.reports import Identity, Team, Token, UserReport, Users
from referee.accounts.tokens import hash_token, new_token
from referee.core.access import Caller
from referee.core.actions import record_action
from referee.core.arena import Arena
from referee.core.lookup import find_tournament, find_user
from referee.errors import InputError, Unauthenticated
from referee.lookalikes import KnownNames
from referee.store import tournaments, users
from referee.store.tables import Tournament, User
from referee.text import clean_name, name_key, some_names, some_people

MAX_NAMED_MEMBERS = 100


def authenticate(arena: Arena, token: str) -> Caller:
    with arena.database.read() as session:
        user = users.find_by_token(session, hash_token(token.strip()))
        team_ids = users.team_ids(session, user.id) if user and user.team else frozenset()
    if not user:
        raise Unauthenticated("That token is wrong or was revoked. Ask the organiser for another.")
    return Caller(user.id, user.name, user.organiser, team_ids=team_ids)


def identity(caller: Caller) -> Identity:
    caller.require_authenticated()
    return Identity(name=caller.name or "", organiser=caller.organiser)


def add(arena: Arena, caller: Caller, name: str, organiser: bool = False) -> Token:
    token = new_token()
    add_many(arena, caller, {name: hash_token(token)}, organiser)
    return Token(name=clean_name(name, "user"), token=token)


def add_many(
    arena: Arena, caller: Caller, token_hashes: Mapping[str, str], organiser: bool = False
) -> None:
    """`token_hashes` is keyed by name. Either all are added or none is."""
    caller.require_organiser()
    names = [clean_name(name, "user") for name in token_hashes]
    new = list(map(users.NewUser, names, map(name_key, names), token_hashes.values()))
    keys = {user.key for user in new}
    if len(keys) < len(new):
        raise InputError("Two of those users have the same name.")
    with arena.database.read() as session:
        _require_distinct(names, [user for user in users.list_all(session) if user.key not in keys])
    with arena.database.write() as session:
        if taken := [name for name in users.names(session) if name_key(name) in keys]:
            raise InputError(f"{taken[0]} is already a user. For a new token: arena users reissue")
        require_unused_tokens(session, list(token_hashes.values()))
        users.add(session, new, organiser)
        role = "an organiser" if organiser else "a user"
        record_action(session, caller, f"Added {some_names(names)} as {role}.")


def require_unused_tokens(session: Session, token_hashes: Sequence[str]) -> None:
    holders = users.token_holders(session)
    if used := holders.keys() & token_hashes:
        raise InputError(f"One of those tokens is already {holders[used.pop()]}'s.")
    if len(set(token_hashes)) < len(token_hashes):
        raise InputError("Two of those users have the same token.")


def reissue(arena: Arena, caller: Caller, name: str) -> Token:
    caller.require_organiser()
    token = new_token()
    with arena.database.write() as session:
        user = find_user(session, name)
        user.token_hash = hash_token(token)
        record_action(session, caller, f"Gave {user.name} a new token.")
    return Token(name=user.name, token=token)


def revoke(arena: Arena, caller: Caller, name: str) -> None:
    caller.require_organiser()
    with arena.database.write() as session:
        user = find_user(session, name)
        user.token_hash = None
        record_action(session, caller, f"Revoked the token of {user.name}.")


def rename(arena: Arena, caller: Caller, old: str, new: str) -> Identity:
    """Their token, bots and record stay theirs."""
    caller.require_organiser()
    new = clean_name(new, "user")
    with arena.database.read() as session:
        id = find_user(session, old).id
        others = [user for user in users.list_all(session) if user.id != id]
    _require_distinct([new], [other for other in others if other.key != name_key(new)])
    with arena.database.write() as session:
        user = find_user(session, old)
        if (other := users.find_by_name(session, new)) and other.id != user.id:
            raise InputError(f"{other.name} is already a user. Choose another name.")
        record_action(session, caller, f"Renamed the user {user.name} to {new}.")
        user.name, user.key = new, name_key(new)
    return Identity(name=user.name, organiser=user.organiser)


def change_team(arena: Arena, caller: Caller, team: str, names: Sequence[str], leave: bool) -> Team:
    """A user is in one team at most. A bot that they entered first goes where they go."""
    caller.require_organiser()
    team = clean_name(team, "team")
    if not 1 <= len(names) <= MAX_NAMED_MEMBERS:
        raise InputError(f"Name from 1 to {MAX_NAMED_MEMBERS} users.")
    with arena.database.read() as session:
        ids = dict.fromkeys(find_user(session, name).id for name in names)
    with arena.database.write() as session:
        known = {name_key(each): each for each in users.team_names(session)}
        team = known.get(name_key(team), team)
        named = [session.get_one(User, id) for id in ids]
        for user in named:
            if leave and user.team != team:
                raise InputError(f"{user.name} is not in {team}.")
            user.team = None if leave else team
        who = some_people([user.name for user in named])
        text = f"Took {who} out of {team}." if leave else f"Put {who} in the team {team}."
        record_action(session, caller, text)
        return Team(team=team, members=list(users.member_names(session, team)))


def list_users(arena: Arena, caller: Caller, tournament: str | None) -> Users:
    """Each user with their entries in one tournament, or in any."""
    caller.require_organiser()
    with arena.database.read() as session:
        chosen = (
            [find_tournament(session, tournament)] if tournament else tournaments.list_all(session)
        )
        return Users(users=list(user_reports(session, chosen).values()))


def user_reports(session: Session, chosen: Sequence[Tournament]) -> dict[int, UserReport]:
    """By id, with their entries in these tournaments."""
    bots: dict[str | int | None, set[str]] = {}
    for entry in (entry for each in chosen for entry in tournaments.entries(session, each)):
        bots.setdefault(entry.team or entry.owner_id, set()).add(entry.name)
    return {
        user.id: UserReport(
            name=user.name,
            organiser=user.organiser,
            revoked=user.token_hash is None,
            bots=sorted(bots.get(user.team or user.id, ())),
            team=user.team,
            person=users.person_of(user),
        )
        for user in users.list_all(session)
    }


def _require_distinct(names: Sequence[str], others: Sequence[User]) -> None:
    """No name may look like another user's, or be their login, id or email."""
    known = KnownNames([user.name for user in others], trusts_ascii=True)
    directory = users.directory_of(others)
    for name in names:
        if holders := directory.with_identifier(name):
            raise InputError(f"{name} is the login, id or email of the user {holders[0].name}.")
        known.require_distinct(name, "user")
        known.add(name)
