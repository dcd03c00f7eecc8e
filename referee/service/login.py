"""The server that this machine's commands talk to, if any."""

import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from referee.common import settings
from referee.common.addresses import is_loopback
from referee.common.errors import InputError, Remedy


@dataclass(frozen=True)
class Login:
    url: str
    token: str = field(repr=False)
    # Whether the organiser's commands go to the server too.
    organiser: bool = False
    has_organisers_token: bool = False
    # The token was made for this login alone, so logging out revokes it.
    is_own_token: bool = False

    @classmethod
    def to(cls, url: str, *, organiser: bool = False) -> Self:
        """Check a server's address as it was typed, and make a login that has no token yet."""
        url = url.strip().rstrip("/")
        try:
            if "://" not in url:
                url = f"{'http' if is_loopback(urlsplit(f'//{url}').hostname) else 'https'}://{url}"
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or not url.isprintable():
            raise InputError(f"A server's address looks like https://arena.example, not {url!r}.")
        return cls(url, "", organiser)

    def with_token(self, token: str) -> Self:
        token = token.strip()
        if not (token.isascii() and token.isidentifier()):
            raise InputError("A token is a99_ and then letters and digits. Copy it again, whole.")
        return replace(self, token=token)

    def save(self) -> None:
        settings.make_home()
        settings.keep_private(_path())
        descriptor = os.open(_path(), os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with open(descriptor, "w") as file:
            json.dump(asdict(self), file)


def saved_login() -> Login | None:
    try:
        data = json.loads(_path().read_bytes())
        return replace(
            Login.to(data["url"], organiser=data.get("organiser") is True).with_token(
                data["token"]
            ),
            has_organisers_token=data.get("has_organisers_token") is True,
            is_own_token=data.get("is_own_token") is True,
        )
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{_path()} is damaged. Log in again.", Remedy.LOG_OUT) from None


def forget_login() -> bool:
    existed = _path().exists()
    _path().unlink(missing_ok=True)
    return existed


def _path() -> Path:
    return settings.home() / "login.json"
