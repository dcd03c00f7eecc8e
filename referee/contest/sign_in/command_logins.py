"""`arena login` with no token: the command makes one, and its user confirms it in a browser."""

import re
import secrets

from sqlalchemy import func
from sqlmodel import Session, select

from referee.common.errors import InputError, NotFound, TooOften
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.operations import operation
from referee.contest.core.scoping import whole_arena
from referee.contest.core.timestamps import to_datetime
from referee.contest.sign_in.account import add_token
from referee.contest.sign_in.reports import LINK_MINUTES, LoginCode, LoginState
from referee.contest.sign_in.sessions import clean_label
from referee.contest.store import credentials
from referee.contest.store.tables import LoginRequest, now

MAX_WAITING = 10_000
# With no vowels, a code spells no word.
_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 8


@operation("POST", "/logins", who=Role.ANYONE, scope=whole_arena, status=201)
def start_login(arena: Arena, caller: Caller, token_hash: str, label: str = "") -> LoginCode:
    """Ask that a token of the client's own making may work. `token_hash` is its SHA-256, in hex.

    It does once someone who is signed in has typed the code at the site's page /confirm.
    """
    _check_hash(token_hash)
    with arena.database.write() as session:
        credentials.delete_expired(session, LoginRequest)
        if session.exec(select(func.count()).select_from(LoginRequest)).one() >= MAX_WAITING:
            raise TooOften("Too many logins wait to be confirmed. Try again in a few minutes.")
        if _waiting(session, token_hash) or credentials.find(session, token_hash):
            raise InputError("That token is known already. Make a new one.", field="token_hash")
        code = _new_code()
        while session.get(LoginRequest, code):
            code = _new_code()
        expires = now() + 60 * LINK_MINUTES
        session.add(
            LoginRequest(
                code=code, token_hash=token_hash, label=clean_label(label), expires=expires
            )
        )
    return LoginCode(code=f"{code[:4]}-{code[4:]}", expires=to_datetime(expires))


@operation("GET", "/logins/{token_hash}", who=Role.ANYONE, scope=whole_arena)
def login_state(arena: Arena, caller: Caller, token_hash: str) -> LoginState:
    """Say whether a login still waits to be confirmed."""
    _check_hash(token_hash)
    with arena.database.read() as session:
        return LoginState(waiting=_waiting(session, token_hash))


@operation(who=Role.SIGNED_IN, scope=whole_arena)
def confirm_login(arena: Arena, caller: Caller, code: str) -> None:
    """Make the token that goes with this code one of the caller's own."""
    letters = re.sub("[^A-Z]", "", code[:40].upper())
    with arena.database.write() as session:
        request = session.get(LoginRequest, letters)
        if not request or request.expires <= now():
            raise NotFound(
                f"That code is wrong, or is more than {LINK_MINUTES} minutes old.", field="code"
            )
        add_token(session, caller, request.token_hash, request.label)
        session.delete(request)


def _check_hash(token_hash: str) -> None:
    if not re.fullmatch("[0-9a-f]{64}", token_hash):
        raise InputError("A token is known by its SHA-256, in hex.", field="token_hash")


def _waiting(session: Session, token_hash: str) -> bool:
    query = select(LoginRequest.code).where(LoginRequest.token_hash == token_hash)
    return session.exec(query.where(LoginRequest.expires > now())).first() is not None


def _new_code() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
