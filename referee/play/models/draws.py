"""The position at each moment when a card comes off the stock, worked out from events alone.

A hand or the stock is one integer here, with four bits for its number of cards of each rank.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from arena_sdk import Rules
from arena_sdk._engine import RANKS, SUITS, codes
from arena_sdk._engine.arrays import Bools, Ints
from referee.play.models.features import neighbours, rank_table
from referee.play.models.network import Floats

_BITS = 4
# By rank: one card of it.
_ONE_CARD = 1 << _BITS * np.arange(len(RANKS))


@dataclass(frozen=True)
class Draws:
    """The position at each card that a living seat is dealt or draws, a column for each, in order.

    Only `rank` depends on that card, or on anything after it.
    """

    game: Ints
    rank: Ints
    stock: Ints
    count: Ints
    is_deal: Bools
    # How many turns after the drawing seat the one comes that plays next.
    to_play: Ints
    # These have a row for each place that `neighbours` gives, so the drawing seat is first.
    seats: Ints
    turns: Ints
    hands: Ints
    lives: Ints

    def __len__(self) -> int:
        return len(self.game)

    def __getitem__(self, columns: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[..., columns] for field in fields(self)))


def by_rank(cards: Ints) -> Floats:
    """Unpack hands or stocks into a count for each rank, along a new axis before the last."""
    octets = np.ascontiguousarray(cards, "<i8").view(np.uint8).reshape(*cards.shape, 8)
    pairs = np.ascontiguousarray(octets.swapaxes(-1, -2))
    counts = np.empty((*cards.shape[:-1], len(RANKS), cards.shape[-1]), np.float32)
    counts[..., 0::2, :] = pairs[..., :7, :] & 15
    counts[..., 1::2, :] = pairs[..., :6, :] >> _BITS
    return counts


def draws_in(rules: Rules, seats: int, events: Ints, lengths: Ints) -> Draws:
    """Find the position at each draw, from games' `events` end to end and each game's length."""
    ranks, kind, value = rank_table(rules), codes.kind_of(events), codes.value_of(events)
    rank = codes.card_of(events) // len(SUITS)
    is_play, is_round, is_bust = kind == codes.PLAY, kind == codes.ROUND, kind == codes.BUST
    is_taken = (kind == codes.DEAL) | (kind == codes.DRAW)
    is_own = codes.seat_of(events) == np.arange(seats)[:, None]
    at = np.flatnonzero(is_taken)
    seat, game = codes.seat_of(events[at]), np.arange(len(lengths)).repeat(lengths)[at]

    # A life is lost at a bust, and all of them at a forfeit.
    losses = is_bust + rules.lives * (kind == codes.FORFEIT)
    is_out = (is_bust & (value == 0)) | (kind == codes.FORFEIT)
    changes = _ONE_CARD[rank] * is_taken - _ONE_CARD[rank] * is_play
    game_start, round_start = (lengths.cumsum() - lengths)[game], _last(is_round)[at]
    lives = np.array([rules.lives - _sum_between(losses * own, game_start, at) for own in is_own])
    hands = np.array(
        [_sum_between(changes * own, _last(is_round | (is_out & own))[at], at) for own in is_own]
    )

    last_count = _last(is_play | is_round | is_bust)[at]
    reverses = _sum_between(is_play & ranks.reverses[rank], round_start, at)
    order, turns = neighbours(lives > 0, seat, 1 - 2 * (reverses & 1))
    is_deal, is_used, columns = kind[at] == codes.DEAL, turns >= 0, np.arange(len(at))
    living, alive_up_to = is_used.sum(axis=0), (lives > 0).cumsum(axis=0)
    dealer = codes.seat_of(events[round_start])
    to_left_of_dealer = alive_up_to[dealer, columns] - alive_up_to[seat, columns] + 1
    draws = Draws(
        game=game,
        rank=rank[at],
        stock=_stocks(ranks.in_deck, kind, rank, at, hands.sum(axis=0)),
        count=(value * is_play)[last_count],
        is_deal=is_deal,
        to_play=np.where(is_deal, to_left_of_dealer, 1 + ranks.skips[rank[last_count]]) % living,
        seats=order,
        turns=turns,
        hands=hands[order, columns] * is_used,
        lives=lives[order, columns] * is_used,
    )
    # A seat that is out is dealt in only by the dealer's slip.
    return draws[lives[seat, columns] > 0] if rules.dealer_slip else draws


def _stocks(in_deck: Bools, kind: Ints, rank: Ints, at: Ints, held: Ints) -> Ints:
    """A shuffle takes all but the hands, and in the middle of a round the card just played."""
    is_reshuffled = kind[at - 1] == codes.SHUFFLE
    shuffled = len(SUITS) * _ONE_CARD[in_deck].sum() - held
    shuffled -= _ONE_CARD[rank[at - 2]] * is_reshuffled
    first = _last(is_reshuffled | (kind[at - 1] == codes.ROUND))
    stocks: Ints = shuffled[first] - _sum_between(_ONE_CARD[rank[at]], first, np.arange(len(at)))
    return stocks


def _last(is_wanted: Bools) -> Ints:
    """For each index, the last wanted one up to it."""
    return np.maximum.accumulate(np.arange(len(is_wanted)) * is_wanted)


def _sum_between(values: Ints | Bools, starts: Ints, ends: Ints) -> Ints:
    """Of each `values[start:end]`. The running total may overflow, which the difference undoes."""
    totals = values.cumsum() - values
    sums: Ints = totals[ends] - totals[starts]
    return sums
