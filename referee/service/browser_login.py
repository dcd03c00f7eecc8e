"""Logging in with no token: the command makes one, and its user confirms it in a browser."""

import platform
from collections.abc import Callable
from dataclasses import replace

from referee.common.errors import Unauthenticated
from referee.common.text import Notify
from referee.contest.people.tokens import hash_token, new_token
from referee.service.login import Login
from referee.service.remote import RemoteService


def confirm_in_browser(login: Login, ask: Callable[[str, str], None], notify: Notify) -> Login:
    """Give the login a token that works. `ask` is given the page to open, and the code to type."""
    token, server = new_token(), RemoteService(login, notify)
    started = server.start_login(hash_token(token), f"arena login on {platform.node()}")
    ask(f"{login.url}/confirm", started.code)
    server.wait_for_login(hash_token(token))
    confirmed = replace(login, token=token, is_own_token=True)
    try:
        RemoteService(confirmed, notify).me()
    except Unauthenticated:
        raise Unauthenticated("The code was not confirmed in time. Log in again.") from None
    return confirmed


def revoke_own_token(login: Login, notify: Notify) -> None:
    server = RemoteService(login, notify)
    for token in server.show_account().tokens:
        if token.is_current:
            server.revoke_credential(token.id)
