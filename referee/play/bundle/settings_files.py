"""The files in a bot that the arena reads itself."""

import unicodedata
from typing import Any

from arena_sdk._text import NotText, decode_text, parse_toml
from referee.common.errors import Rejected
from referee.common.limits import KB

_MAX_TOML_BYTES = 64 * KB


def read_text(name: str, data: bytes, max_bytes: int) -> str:
    if len(data) > max_bytes:
        raise Rejected(f"{name} may have at most {max_bytes // KB:,} KB.")
    try:
        return decode_text(data) if data else ""
    except NotText as error:
        raise Rejected(f"{name} {error}") from None


def read_toml(name: str, data: bytes) -> dict[str, Any]:
    try:
        # A bot's paths are in NFC, and a name that was pasted on a Mac may not be.
        return parse_toml(unicodedata.normalize("NFC", read_text(name, data, _MAX_TOML_BYTES)))
    except (ValueError, RecursionError) as error:
        raise Rejected(f"{name} is not valid TOML: {error}.") from None
