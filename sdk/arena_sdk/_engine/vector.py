"""The rules over many games at once, in NumPy. `state.py` has the same rules for one game.

Every array has a row for each game. A method takes `games`, the distinct rows to act on, and its
other arrays have an element for each of those. No bot imports this module.
"""

from __future__ import annotations

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena_sdk._engine import codes
from arena_sdk._engine.cards import CARDS
from arena_sdk._engine.events import FaultReason, reason_code
from arena_sdk._engine.rules import Effect, Rules

Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

# Fills the rest of a hand's row.
NO_CARD = len(CARDS)
NO_WINNER = -1
# An amount that passes any limit from any count.
_UNPLAYABLE = 2**40


class VectorChance(Protocol):
    def shuffle_keys(self, games: Ints) -> NDArray[np.uint64]:
        """Give each card a sort key for each game's next shuffle. The smallest goes on top."""

    def slips(self, games: Ints, probability: float) -> Bools:
        """Decide, by game and seat, whether the next deal takes that seat in by mistake."""


class RandomVectorChance:
    def __init__(self, rng: np.random.Generator, seats: int) -> None:
        self._rng = rng
        self._seats = seats

    def shuffle_keys(self, games: Ints) -> NDArray[np.uint64]:
        return self._rng.integers(1, 2**64, (len(games), len(CARDS)), np.uint64)

    def slips(self, games: Ints, probability: float) -> Bools:
        return self._rng.random((len(games), self._seats)) < probability


class Recorder(Protocol):
    """A listener that is told of every event, in each game's own order."""

    def record(
        self, games: Ints, kind: int, seats: Any = 0, cards: Any = 0, values: Any = 0
    ) -> None:
        """Record one event in each game. Each field is an array, or one number for all."""

    def record_deal(self, games: Ints, hands: Ints) -> None:
        """Record a deal. `hands` is indexed by game, seat and place in the hand."""


class CardTable:
    """What each card does, in arrays with a row for each card and one for `NO_CARD`."""

    def __init__(self, rules: Rules) -> None:
        absent = Effect(add=(_UNPLAYABLE,))
        effects = [*(rules.cards.get(card.rank, absent) for card in CARDS), absent]
        self.in_deck = np.array([card.rank in rules.cards for card in CARDS])
        self.jumps = np.array([effect.jump for effect in effects])
        self.turns = np.array([-1 if effect.reverse else 1 for effect in effects])
        self.skips = np.array([effect.skip for effect in effects])
        choices = [sorted(set(effect.add)) or [0] for effect in effects]
        # Lowest first. For a jump, 0 is added to the limit.
        self.amounts = np.full((len(effects), max(map(len, choices))), _UNPLAYABLE)
        for row, amounts in zip(self.amounts, choices, strict=True):
            row[: len(amounts)] = amounts


class VectorEngine:
    """The state of many games. Tables start empty, and `deal` begins a game at any time."""

    def __init__(
        self, rules: Rules, seats: int, games: int, chance: VectorChance, recorder: Recorder
    ) -> None:
        self.rules = rules
        self.seats = seats
        self._cards = CardTable(rules)
        self._chance = chance
        self._recorder = recorder
        # By game.
        self.count = np.zeros(games, np.int64)
        self.turn = np.zeros(games, np.int64)
        self.direction = np.ones(games, np.int64)
        self.dealer = np.zeros(games, np.int64)
        self.plays = np.zeros(games, np.int64)
        self.is_over = np.ones(games, bool)
        self.winner = np.full(games, NO_WINNER)
        # The top card is the last of the first `stock_size`. The pile and the cards set aside
        # are not kept: they are the rest of the deck.
        self.stock = np.zeros((games, len(CARDS)), np.int64)
        self.stock_size = np.zeros(games, np.int64)
        # By game and seat. A hand has its oldest card first.
        self.lives = np.zeros((games, seats), np.int64)
        self.is_playing = np.zeros((games, seats), bool)
        self.has_forfeited = np.zeros((games, seats), bool)
        self.hands = np.full((games, seats, rules.hand_size), NO_CARD)
        self.hand_sizes = np.zeros((games, seats), np.int64)
        # The legal moves of seat `turn`, in the plain engine's order, with zeros between them.
        self.moves = np.zeros((games, rules.hand_size * self._cards.amounts.shape[1]), np.int64)

    def deal(self, games: Ints, dealers: Ints) -> None:
        self.lives[games] = self.rules.lives
        self.has_forfeited[games] = self.is_over[games] = False
        self.winner[games] = NO_WINNER
        self.plays[games] = 0
        self._new_round(games, dealers)
        self._find_moves(games)

    def play(self, games: Ints, moves: Ints, forgets: Bools | None = None) -> None:
        """Play one move in each game. The caller has checked that each is legal."""
        seats, cards, counts = self.turn[games], codes.card_of(moves), codes.value_of(moves)
        self._discard(games, seats, cards)
        self.count[games] = counts
        self._recorder.record(games, codes.PLAY, seats, cards, counts)
        if forgets is None:
            self._draw(games, seats, cards)
        else:
            self._recorder.record(games[forgets], codes.FORGET, seats[forgets])
            self._draw(games[~forgets], seats[~forgets], cards[~forgets])
        self._pass_turn(games, seats, cards)
        self._find_moves(self._count_play(games))

    def forfeit(self, games: Ints, reason: FaultReason) -> None:
        """Put the seat whose turn it is out of each game, taking all its lives."""
        seats = self.turn[games]
        self._recorder.record(games, codes.FORFEIT, seats, 0, reason_code(reason))
        self.has_forfeited[games, seats] = True
        self.lives[games, seats] = 0
        self._go_out(games, seats)
        games = games[~self.is_over[games]]
        self.turn[games] = self._next_in_play(games, self.turn[games])
        self._find_moves(games)

    # A turn

    def _discard(self, games: Ints, seats: Ints, cards: Ints) -> None:
        hands = self.hands[games, seats]
        kept = hands[hands != cards[:, None]].reshape(len(games), self.rules.hand_size - 1)
        hands[:, :-1], hands[:, -1] = kept, NO_CARD
        self.hands[games, seats] = hands
        self.hand_sizes[games, seats] -= 1

    def _draw(self, games: Ints, seats: Ints, just_played: Ints) -> None:
        if not (has_stock := self.stock_size[games] > 0).all():
            self._reshuffle(games[~has_stock], just_played[~has_stock])
        self.stock_size[games] = top = self.stock_size[games] - 1
        cards, held = self.stock[games, top], self.hand_sizes[games, seats]
        self.hands[games, seats, held] = cards
        self.hand_sizes[games, seats] = held + 1
        self._recorder.record(games, codes.DRAW, seats, cards)

    def _pass_turn(self, games: Ints, seats: Ints, cards: Ints) -> None:
        """A card that reverses and skips reverses first."""
        self.direction[games] *= self._cards.turns[cards]
        seats = self._next_in_play(games, seats)
        if (skips := self._cards.skips[cards]).any():
            seats[skips] = self._next_in_play(games[skips], seats[skips])
        self.turn[games] = seats

    def _count_play(self, games: Ints) -> Ints:
        """End the games that have reached `max_plays`, and return the others."""
        self.plays[games] = plays = self.plays[games] + 1
        if (goes_on := plays < self.rules.max_plays).all():
            return games
        self._end(games[~goes_on], NO_WINNER)
        return games[goes_on]

    def _find_moves(self, games: Ints) -> None:
        """List the moves of seat `turn`. A seat with none busts, and the search goes on."""
        while games.size:
            self.moves[games] = moves = self._legal_moves(games)
            if (can_play := moves.any(axis=1)).all():
                return
            games = self._bust(games[~can_play])

    def _legal_moves(self, games: Ints) -> Ints:
        """The arrays here go by game, card in the hand, and amount that the card may add."""
        rules, hands = self.rules, self.hands[games, self.turn[games]]
        before = np.where(self._cards.jumps[hands], rules.limit, self.count[games, None])
        counts = before[:, :, None] + self._cards.amounts.take(hands, axis=0)
        is_legal = counts <= rules.limit
        if rules.floor_at_zero:
            counts = np.maximum(counts, 0)
            # Equal moves are listed once.
            is_legal[:, :, 1:] &= counts[:, :, 1:] != counts[:, :, :-1]
        moves: Ints = codes.pack(codes.PLAY, 0, hands[:, :, None], counts) * is_legal
        return moves.reshape(len(games), -1)

    def _next_in_play(self, games: Ints, seats: Ints) -> Ints:
        return self._next(self.is_playing, games, seats, self.direction[games])

    def _next(self, is_wanted: Bools, games: Ints, seats: Ints, directions: Ints | int) -> Ints:
        """Go round each table from `seats`, as far as the next seat that is wanted."""
        seats = (seats + directions) % self.seats
        while not (has_arrived := is_wanted[games, seats]).all():
            seats = (seats + directions * ~has_arrived) % self.seats
        return seats

    # Losing

    def _bust(self, games: Ints) -> Ints:
        """Take a life from seat `turn`, and return the games that go on."""
        seats = self.turn[games]
        self.lives[games, seats] = lives = np.maximum(self.lives[games, seats] - 1, 0)
        self._recorder.record(games, codes.BUST, seats, 0, lives)
        if not lives.all():
            self._go_out(games[lives == 0], seats[lives == 0])
            games = games[~self.is_over[games]]
        if self.rules.after_bust == "redeal":
            self._new_round(games, self._next(self.lives > 0, games, self.dealer[games], 1))
        else:
            self.count[games] = 0
            self.turn[games] = self._next_in_play(games, self.turn[games])
        return games

    def _go_out(self, games: Ints, seats: Ints) -> None:
        """The hand is set aside. The last seat with a life wins."""
        self.is_playing[games, seats] = False
        self.hands[games, seats], self.hand_sizes[games, seats] = NO_CARD, 0
        is_alive = self.lives[games] > 0
        is_won = is_alive.sum(axis=1) == 1
        self._end(games[is_won], is_alive[is_won].argmax(axis=1))

    def _end(self, games: Ints, winners: Ints | int) -> None:
        self.is_over[games], self.winner[games], self.moves[games] = True, winners, 0

    # Dealing

    def _new_round(self, games: Ints, dealers: Ints) -> None:
        self.dealer[games], self.direction[games], self.count[games] = dealers, 1, 0
        self.is_playing[games] = self._dealt_in(games)
        self._recorder.record(games, codes.ROUND, dealers)
        self._shuffle(games, self._cards.in_deck[None, :])
        self._deal_hands(games)
        self.turn[games] = self._next_in_play(games, dealers)

    def _dealt_in(self, games: Ints) -> Bools:
        is_alive = self.lives[games] > 0
        if not self.rules.dealer_slip or is_alive.all():
            return is_alive
        slips = self._chance.slips(games, self.rules.dealer_slip)
        return is_alive | (slips & ~self.has_forfeited[games])

    def _deal_hands(self, games: Ints) -> None:
        """Each seat in the round takes its whole hand from the top, from the lowest seat up."""
        size, is_playing = self.rules.hand_size, self.is_playing[games]
        seats_before = is_playing.cumsum(axis=1) - is_playing
        depths = size * seats_before[:, :, None] + np.arange(size)
        dealt = self.stock[games[:, None, None], len(self.rules.deck) - 1 - depths]
        self.hands[games] = hands = np.where(is_playing[:, :, None], dealt, NO_CARD)
        self.hand_sizes[games] = size * is_playing
        self.stock_size[games] -= size * is_playing.sum(axis=1)
        self._recorder.record_deal(games, hands)

    def _reshuffle(self, games: Ints, just_played: Ints) -> None:
        """The stock is empty, so it takes all but the hands and the top card of the pile."""
        rows, is_kept = np.arange(len(games)), np.zeros((len(games), NO_CARD + 1), bool)
        is_kept[rows[:, None, None], self.hands[games]] = is_kept[rows, just_played] = True
        self._shuffle(games, self._cards.in_deck & ~is_kept[:, :NO_CARD])
        self._recorder.record(games, codes.SHUFFLE)

    def _shuffle(self, games: Ints, is_included: Bools) -> None:
        """The other cards get the smallest key, which puts them beyond the top of the stock."""
        keys = self._chance.shuffle_keys(games) * is_included
        self.stock[games] = keys.argsort(axis=1)[:, ::-1]
        self.stock_size[games] = is_included.sum(axis=1)
