"""Users and their tokens. Only a token's hash is stored."""

import hashlib
import secrets
from collections.abc import Callable, Sequence

from sqlmodel import Session

from referee.accounts.reports import UserReport
from referee.core.access import Caller
from referee.core.arena import Arena
from referee.core.lookup import find_tournament, find_user
from referee.errors import InputError, Unauthenticated
from referee.store import tournaments, users
from referee.store.tables import User
from referee.text import clean_name, name_key


def add(arena: Arena, name: str, organiser: bool = False) -> str:
    name = clean_name(name, "user")
    with arena.database.write() as session:
        if user := users.find_by_name(session, name):
            raise InputError(f"{user.name} is already a user. For a new token: arena users reissue")
        return _add(session, name, organiser)


def add_many(arena: Arena, names: Sequence[str], deliver: Callable[[dict[str, str]], None]) -> None:
    """Names that are users already are left alone. If `deliver` fails, nobody is added."""
    with arena.database.write() as session:
        taken = {user.key for user in users.list_all(session)}
        tokens = {name: _add(session, name) for name in names if name_key(name) not in taken}
        session.flush()
        deliver(tokens)


def reissue(arena: Arena, name: str) -> str:
    with arena.database.write() as session:
        return _issue(find_user(session, name))


def revoke(arena: Arena, name: str) -> None:
    with arena.database.write() as session:
        find_user(session, name).token_hash = None


def identify(arena: Arena, token: str) -> Caller:
    with arena.database.read() as session:
        user = users.find_by_token(session, _hash(token.strip()))
    if not user:
        raise Unauthenticated("That token is wrong or was revoked. Ask the organiser for another.")
    return Caller(user.id, user.name, user.organiser)


def listing(arena: Arena, tournament: str | None) -> list[UserReport]:
    """Each user with their entries in one tournament, or in any."""
    with arena.database.read() as session:
        chosen = (
            [find_tournament(session, tournament)] if tournament else tournaments.list_all(session)
        )
        bots: dict[int | None, set[str]] = {}
        for entry in (entry for each in chosen for entry in tournaments.entries(session, each)):
            bots.setdefault(entry.owner_id, set()).add(entry.name)
        return [
            UserReport(
                name=user.name,
                organiser=user.organiser,
                revoked=user.token_hash is None,
                bots=sorted(bots.get(user.id, ())),
            )
            for user in users.list_all(session)
        ]


def _add(session: Session, name: str, organiser: bool = False) -> str:
    session.add(user := User(name=name, key=name_key(name), organiser=organiser))
    return _issue(user)


def _issue(user: User) -> str:
    # Letters and digits only: a double click selects it, and no spreadsheet alters it.
    token = f"a99_{secrets.token_hex(24)}"
    user.token_hash = _hash(token)
    return token


def _hash(token: str) -> str:
    """A token is random and long, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
