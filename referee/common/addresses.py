"""Network addresses, and whether what is sent to one can be read on its way."""

import ipaddress
import re
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from referee.common.errors import InputError

LOOPBACK = "127.0.0.1"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_exposed(url: str) -> bool:
    """Say whether a token sent to this URL would cross a network unencrypted."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not is_loopback(parts.hostname)


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str, field: str | None = None) -> Self:
        """Read HOST:PORT. An IPv6 address goes in brackets."""
        found = re.fullmatch(r"(?:([\w.-]{1,253})|\[([\da-fA-F:]{2,39})\]):(\d{1,5})", text, re.A)
        if not found or int(found[3]) > 65535:
            raise InputError(
                f"The address must be HOST:PORT, such as arena.example.org:8786, not {text!r:.80}.",
                field=field,
            )
        return cls(found[1] or found[2], int(found[3]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
