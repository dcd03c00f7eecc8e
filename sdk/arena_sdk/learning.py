"""Views as arrays and moves as numbers, the same in training and in a tournament. Needs NumPy.

An action is a rank with one of its amounts: `actions(rules)` lists them. Suits play no part.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine.cards import RANKS, SUITS, Move
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.view import View, bust_since_own_play, last_plays, played_since_shuffle

__all__ = [
    "action_mask",
    "action_to_move",
    "actions",
    "encode",
    "encode_rich",
    "observation_size",
    "rich_observation_size",
]

_ROOM_STEPS = 12


@lru_cache(maxsize=16)
def actions(rules: Rules) -> tuple[tuple[str, int | None], ...]:
    """List each action as a rank and an amount (None for a jump). No action forgets a draw."""
    return tuple((rank, add) for rank, e in rules.cards.items() for add in e.add or (None,))


def action_mask(view: View) -> NDArray[np.int8]:
    """Return an array with 1 for each legal action, and 0 for the others."""
    mask = np.zeros(len(actions(view.rules)), dtype=np.int8)
    mask[list(_legal(view))] = 1
    return mask


def action_to_move(view: View, action: int) -> Move:
    """Turn an action's number into one of `view.moves`. Raise `ValueError` if it is illegal."""
    legal = _legal(view)
    if int(action) not in legal:
        raise ValueError(f"Action {action} is not legal here. Legal: {sorted(legal)}.")
    return legal[int(action)]


def observation_size(rules: Rules, seats: int) -> int:
    """Return the length of the array that `encode` gives at a table of this size."""
    return 2 * len(RANKS) + _ROOM_STEPS + 3 + 2 * seats


def encode(view: View) -> NDArray[np.float32]:
    """Encode a view as numbers from 0 to 1, in the following order.

    13 for the cards held and 13 for the cards played since the last shuffle, by rank; 12 that
    say whether the room left under the limit is at most 0, 1, … 11; the count; the stock's size;
    the direction; then lives and hand sizes by seat, from this seat on in the direction of play.
    """
    rules, order = view.rules, _seats_in_order(view)
    ranks = [0.0] * (2 * len(RANKS))
    for card in view._hand:
        ranks[card // len(SUITS)] += 1 / len(SUITS)
    for card in played_since_shuffle(view):
        ranks[len(RANKS) + card // len(SUITS)] += 1 / len(SUITS)
    return np.array(
        [
            *ranks,
            *(rules.limit - view.count <= room for room in range(_ROOM_STEPS)),
            max(view.count, 0) / rules.limit,
            view.stock_size / len(rules.deck),
            view.direction == 1,
            *(view._lives[seat] / rules.lives for seat in order),
            *(view._hand_sizes[seat] / rules.hand_size for seat in order),
        ],
        dtype=np.float32,
    )


def rich_observation_size(rules: Rules, seats: int) -> int:
    """Return the length of the array that `encode_rich` gives at a table of this size."""
    return observation_size(rules, seats) + (len(RANKS) + 2) * (seats - 1)


def encode_rich(view: View) -> NDArray[np.float32]:
    """Encode a view as `encode` does, then add three groups on the other seats, in its seat order.

    13 a seat for the rank of its last play; one for the count that it made that play at; and one
    for whether it has bust since this seat last played. The first two are zeros for a seat that has
    not played since the cards were dealt, or has no life left.
    """
    others = _seats_in_order(view)[1:]
    plays = last_plays(view, {seat for seat in others if view._lives[seat]})
    ranks, counts = [0] * (len(RANKS) * len(others)), [0.0] * len(others)
    for place, seat in enumerate(others):
        if seat in plays:
            card, count = plays[seat]
            ranks[len(RANKS) * place + card // len(SUITS)] = 1
            counts[place] = max(count, 0) / view.rules.limit
    busts = bust_since_own_play(view)
    more = [*ranks, *counts, *(seat in busts for seat in others)]
    return np.concatenate([encode(view), more], dtype=np.float32)


def _seats_in_order(view: View) -> list[int]:
    seats = len(view._lives)
    return [(view.seat + step * view.direction) % seats for step in range(seats)]


def _legal(view: View) -> dict[int, Move]:
    rules = view.rules
    by_result = {(move.card.rank, move.count): move for move in reversed(view.moves)}
    legal = {}
    for action, (rank, add) in enumerate(actions(rules)):
        count = rules.limit if add is None else view.count + add
        if move := by_result.get((rank, max(count, 0) if rules.floor_at_zero else count)):
            legal[action] = move
    return legal
