"""Tokens and other secrets. Only their hashes are stored."""

import hashlib
import secrets


def new_token() -> str:
    # Letters and digits only: a double click selects it, and no spreadsheet alters it.
    return f"a99_{secrets.token_hex(24)}"


def new_secret() -> str:
    """Make the secret of a session or a link."""
    return secrets.token_hex(24)


def hash_token(token: str) -> str:
    """A token is random and long, so a fast hash with no salt is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
