"""Every shuffle, from a keyed hash. docs/fairness.md specifies this, so it can never change."""

import hashlib
import hmac
import secrets
import struct
from collections.abc import Iterable, Sequence

from arena_sdk._engine import CARDS, shuffle_by
from referee.common.errors import InputError

SHUFFLE = "shake256-sort-v1"
MAX_SEED_LENGTH = 200
_POSITION = struct.Struct(">QQ")
# Short enough to pass through JSON in any language.
_RNG_SEED_BYTES = 6


def make_seed(chosen: str | None = None) -> bytes:
    if chosen is None:
        return secrets.token_bytes(32)
    if len(chosen) > MAX_SEED_LENGTH:
        raise InputError(f"A seed may have at most {MAX_SEED_LENGTH} characters.")
    return hashlib.sha256(chosen.encode(errors="surrogateescape")).digest()


def seed_hash(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def deal_key(seed: bytes, lineup: Iterable[tuple[str, int]] = ()) -> bytes:
    """Derive the key from which all games of one lineup of names and versions are dealt."""
    text = "".join(f"{name}@{version}\n" for name, version in sorted(lineup))
    return hmac.digest(seed, text.encode(), "sha256")


def keyed_bytes(key: bytes, purpose: bytes, game: int, index: int, size: int) -> bytes:
    return hashlib.shake_256(key + purpose + _POSITION.pack(game, index)).digest(size)


def rng_seed(key: bytes, game: int, seat: int) -> int:
    return int.from_bytes(keyed_bytes(key, b"rng", game, seat, _RNG_SEED_BYTES))


class Deals:
    """The shuffles and dealer slips of one game."""

    __slots__ = ("_game", "_key", "_shuffles")

    def __init__(self, key: bytes, game: int) -> None:
        self._key = key
        self._game = game
        self._shuffles = 0

    def shuffle(self, cards: Sequence[int]) -> bytes:
        stream = keyed_bytes(self._key, b"shuffle", self._game, self._shuffles, 8 * len(CARDS))
        self._shuffles += 1
        return shuffle_by(stream, bytes(cards))

    def slips(self, seat: int, probability: float) -> bool:
        stream = keyed_bytes(self._key, b"slip", self._game, self._shuffles, 8 * seat + 8)
        return int.from_bytes(stream[-8:]) < probability * 2**64
