"""A match's games as one compressed blob.

Format 1 is that byte and then, under zlib, a list of little-endian int64 written as eight byte
planes. Cards, counts and kinds then each lie together, which is what makes it small. The list:
the first game's number, games, seats; each game's event count; each game's winner (255 for none);
each game's seating; each game's rng seeds; and all events, coded as in bot.proto.
"""

from __future__ import annotations

import sys
import zlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from referee.common.errors import ArenaError
from referee.common.limits import MB

if TYPE_CHECKING:
    from arena_sdk._engine.arrays import Ints

_FORMAT = b"\x01"
_NO_WINNER = 255
_MAX_BYTES = 2000 * MB


class DamagedReplay(ArenaError):
    pass


@dataclass(frozen=True, slots=True)
class GameRecord:
    number: int
    # By seat: the position in the lineup of the bot that sat there.
    seating: Sequence[int]
    rng_seeds: Sequence[int]
    winner: int | None
    events: Sequence[int]


def encode_games(
    first: int, lengths: Ints, winners: Ints, seatings: Ints, rng_seeds: Ints, events: Ints
) -> bytes:
    """Pack a match's games into a blob. `events` has them end to end. A winner below 0 is none."""
    import numpy as np

    parts = [lengths, np.where(winners < 0, _NO_WINNER, winners), seatings, rng_seeds, events]
    raw = np.concatenate([[first, *seatings.shape], *parts], axis=None).astype("<i8").tobytes()
    # Shuffled cards have no long repeats, so run-length encoding is as small and is faster.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    planes = [packer.compress(raw[i::8]) + packer.flush(zlib.Z_BLOCK) for i in range(8)]
    return b"".join([_FORMAT, *planes, packer.flush()])


def decode_games(blob: bytes) -> list[GameRecord]:
    numbers = _numbers(blob)
    first, games, seats = numbers[:3]
    seatings = 3 + 2 * games
    seeds = seatings + games * seats
    events = seeds + games * seats
    if games < 1 or seats < 2 or events > len(numbers):
        raise DamagedReplay("The stored games are damaged: their sizes do not add up.")
    lengths = numbers[3 : 3 + games]
    starts = list(accumulate(lengths, initial=events))
    if starts[-1] != len(numbers) or min(lengths) < 1:
        raise DamagedReplay("The stored games are damaged: their sizes do not add up.")
    return [
        GameRecord(
            first + i,
            numbers[seatings + i * seats : seatings + (i + 1) * seats],
            numbers[seeds + i * seats : seeds + (i + 1) * seats],
            None if winner == _NO_WINNER else winner,
            numbers[starts[i] : starts[i + 1]],
        )
        for i, winner in enumerate(numbers[3 + games : seatings])
    ]


def _numbers(blob: bytes) -> array[int]:
    if blob[:1] != _FORMAT:
        raise DamagedReplay("The stored games are damaged, or from a newer release.")
    unpacker = zlib.decompressobj()
    try:
        planes = unpacker.decompress(blob[1:], _MAX_BYTES)
    except zlib.error as error:
        raise DamagedReplay(f"The stored games are damaged: {error}.") from None
    size, rest = divmod(len(planes), 8)
    if rest or size < 3 or not unpacker.eof:
        raise DamagedReplay("The stored games are damaged: they are cut short.")
    raw = bytearray(len(planes))
    for i in range(8):
        raw[i::8] = planes[i * size : (i + 1) * size]
    numbers = array("q", raw)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
