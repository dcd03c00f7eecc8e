"""Play sampled games to their end, for `rollouts`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from arena_sdk._engine.core.table import Moves, Table

# More than any two counts differ by.
_SPARE_CARD_BONUS = 0x4_0000_0000_0000
_64_BITS = 0xFFFF_FFFF_FFFF_FFFF
_STEP, _FIRST_MIX, _SECOND_MIX = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


class Dice:
    """The generator SplitMix64 (Steele, Lea and Flood, 2014). Both forms give the same numbers."""

    def __init__(self, seed: int) -> None:
        self.state = seed

    def roll(self) -> int:
        """Draw 64 random bits."""
        self.state = (self.state + _STEP) & _64_BITS
        mixed = ((self.state ^ self.state >> 30) * _FIRST_MIX) & _64_BITS
        mixed = ((mixed ^ mixed >> 27) * _SECOND_MIX) & _64_BITS
        return mixed ^ mixed >> 31

    def below(self, limit: int) -> int:
        return (self.roll() >> 32) * limit >> 32


class Playouts:
    """A source of games that differ from `world` only in the cards that the seat cannot see.

    `face_down` has each such card of `world` that is not in the stock, with the cards that might be
    in its place. Those with the fewest should come first.
    """

    def __init__(
        self, world: Table, face_down: Mapping[int, Sequence[int]], policy: str, seed: int
    ) -> None:
        self._is_random = policy == "random"
        self._sampling_dice, self._dice = Dice(seed), Dice(0)
        self._moves, self._first_moves = Moves(), Moves()
        self._world, self._sample, self._game = _copy(world), _copy(world), _copy(world)
        self._world.list_moves(self._first_moves)
        # By card: what a move of it is worth beyond its count. A hoarder spends a safe one last.
        self._bonuses = [0] * 52
        for card in range(52 if policy == "hoarder" else 0):
            if not self._world.book.can_play(card, self._world.book.limit):
                self._bonuses[card] = _SPARE_CARD_BONUS
        self._unseen = 0
        for place in range(self._world.stock_size):
            self._unseen |= _bit(self._world.stock[place])
        # By face-down card: the card of `world`, and a bit for each that might be in its place.
        self._face_down, self._options, self._face_down_size = [0] * 52, [0] * 52, 0
        # By card of `world`: the card that a sample has in its place.
        self._stand_ins = list(range(52))
        for hidden, options in list(face_down.items())[:52]:
            self._add_face_down(hidden, options)

    def _add_face_down(self, card: int, options: Sequence[int]) -> None:
        if not 0 <= card < 52:
            raise ValueError(f"{card} is not the number of a card.")
        self._unseen |= _bit(card)
        self._face_down[self._face_down_size] = card
        for option in options:
            self._options[self._face_down_size] |= _bit(option)
        self._face_down_size += 1

    def wins(self, moves: Sequence[int], samples: int) -> list[int]:
        """Count the wins after each move, given as an index into the legal moves.

        The moves share their samples, and the random numbers with which those are played out.
        """
        wins = [0] * len(moves)
        for _ in range(samples):
            self._draw_sample()
            seed = self._sampling_dice.roll()
            for index in range(len(moves)):
                self._dice.state = seed
                if self._wins_after(moves[index]):
                    wins[index] += 1
        return wins

    def _draw_sample(self) -> None:
        """Deal the unseen cards anew. After a dead end, the last sample keeps its hands."""
        world, sample, free = self._world, self._sample, self._unseen
        for index in range(self._face_down_size):
            if not self._options[index] & free:
                break
            card = self._any_card(self._options[index] & free)
            self._stand_ins[self._face_down[index]] = card
            free ^= _bit(card)
        else:
            for place in range(world.seats * world.hand_size):
                sample.held[place] = self._stand_ins[world.held[place]]
            for place in range(world.aside_size):
                sample.aside[place] = self._stand_ins[world.aside[place]]
            filled = 0
            for card in range(52):
                sample.stock[filled] = card
                filled += free >> card & 1
        _shuffle(sample, self._sampling_dice)

    def _any_card(self, cards: int) -> int:
        """Pick one of some cards, which are given as a bit for each."""
        card = self._sampling_dice.below(52)
        while not cards & _bit(card):
            card = self._sampling_dice.below(52)
        return card

    def _wins_after(self, move: int) -> bool:
        game, seat, moves = self._game, self._sample.turn, self._moves
        if not 0 <= move < self._first_moves.size:
            raise ValueError(f"There is no move {move}.")
        game.copy_from(self._sample)
        game.play_card(self._first_moves.cards[move], self._first_moves.counts[move], True)
        while game.lives_of[seat]:
            if game.needs_move:
                game.list_moves(moves)
                move = self._choose(moves)
                game.play_card(moves.cards[move], moves.counts[move], True)
            elif game.needs_reshuffle:
                _shuffle(game, self._dice)
                game.draw_after_reshuffle()
            elif game.needs_deal:
                self._deal(game)
            else:
                break
        return game.has_won(seat)

    def _deal(self, game: Table) -> None:
        for seat in range(game.seats):
            if game.may_slip(seat):
                game.is_playing[seat] = (self._dice.roll() >> 11) / 2.0**53 < game.book.dealer_slip
        _shuffle(game, self._dice)
        game.deal_round()

    def _choose(self, moves: Moves) -> int:
        """Choose as the house bot of the policy's name does. Of equal moves, it takes the first."""
        if self._is_random:
            return self._dice.below(moves.size)
        best, best_merit = 0, self._merit(moves, 0)
        for index in range(1, moves.size):
            merit = self._merit(moves, index)
            best = index if merit > best_merit else best
            best_merit = max(merit, best_merit)
        return best

    def _merit(self, moves: Moves, index: int) -> int:
        return moves.counts[index] + self._bonuses[moves.cards[index]]


def _bit(card: int) -> int:
    """Give a card's bit in a set of cards. Any other number has none."""
    one = 1
    return one << card if 0 <= card < 52 else 0


def _copy(table: Table) -> Table:
    if table is None or not table.needs_move:
        raise ValueError("Only a game with a turn to play can be sampled.")
    twin = Table(table.book, table.seats)
    twin.copy_from(table)
    return twin


def _shuffle(table: Table, dice: Dice) -> None:
    """Shuffle a stock by the method of Fisher and Yates."""
    for place in range(1, table.stock_size):
        other = dice.below(place + 1)
        table.stock[place], table.stock[other] = table.stock[other], table.stock[place]
