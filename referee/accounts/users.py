"""Adding and listing users, and managing their tokens."""

from collections.abc import Mapping

from referee.accounts.reports import Identity, Token, UserReport, Users
from referee.accounts.tokens import hash_token, new_token
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.core.lookup import find_tournament, find_user
from referee.errors import InputError, Unauthenticated
from referee.lookalikes import KnownNames
from referee.store import tournaments, users
from referee.text import clean_name, name_key


def authenticate(arena: Arena, token: str) -> Caller:
    with arena.database.read() as session:
        user = users.find_by_token(session, hash_token(token.strip()))
    if not user:
        raise Unauthenticated("That token is wrong or was revoked. Ask the organiser for another.")
    return Caller(user.id, user.name, user.organiser)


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
    new = list(map(users.Credentials, names, map(name_key, names), token_hashes.values()))
    keys, hashes = {user.key for user in new}, set(token_hashes.values())
    if not len(keys) == len(hashes) == len(new):
        raise InputError("Two of those users have the same name or the same token.")
    with arena.database.read() as session:
        existing = [name for name in users.names(session) if name_key(name) not in keys]
    known = KnownNames(existing, trusts_ascii=True)
    for name in names:
        known.require_distinct(name, "user")
        known.add(name)
    with arena.database.write() as session:
        for name, key, token_hash in users.credentials(session):
            if key in keys:
                raise InputError(f"{name} is already a user. For a new token: arena users reissue")
            if token_hash in hashes:
                raise InputError(f"One of those tokens is already {name}'s.")
        users.add(session, new, organiser)


def reissue(arena: Arena, caller: Caller, name: str) -> Token:
    caller.require_organiser()
    token = new_token()
    with arena.database.write() as session:
        user = find_user(session, name)
        user.token_hash = hash_token(token)
    return Token(name=user.name, token=token)


def revoke(arena: Arena, caller: Caller, name: str) -> None:
    caller.require_organiser()
    with arena.database.write() as session:
        find_user(session, name).token_hash = None


def list_users(arena: Arena, caller: Caller, tournament: str | None) -> Users:
    """Each user with their entries in one tournament, or in any."""
    caller.require_organiser()
    with arena.database.read() as session:
        chosen = (
            [find_tournament(session, tournament)] if tournament else tournaments.list_all(session)
        )
        bots: dict[int | None, set[str]] = {}
        for entry in (entry for each in chosen for entry in tournaments.entries(session, each)):
            bots.setdefault(entry.owner_id, set()).add(entry.name)
        reports = [
            UserReport(
                name=user.name,
                organiser=user.organiser,
                revoked=user.token_hash is None,
                bots=sorted(bots.get(user.id, ())),
            )
            for user in users.list_all(session)
        ]
    return Users(users=reports)
