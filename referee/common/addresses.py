"""Whether what is sent to an address can be read on its way."""

import ipaddress
from urllib.parse import urlsplit


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_exposed(url: str) -> bool:
    """Say whether a token sent to this URL would cross a network unencrypted."""
    parts = urlsplit(url)
    return parts.scheme == "http" and not is_loopback(parts.hostname)
