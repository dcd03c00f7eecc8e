"""The games of a `VectorEnv`: play their actions, deal them, and write what each seat sees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from arena_sdk._engine.arrays import cells
from arena_sdk._engine.codes import BUST, PLAY, ROUND, SHUFFLE
from arena_sdk._engine.core.engine import Engine
from arena_sdk._engine.core.shuffling import Keys
from arena_sdk._engine.core.table import Table

if TYPE_CHECKING:
    from arena_sdk._engine.rules import Rules

# How many random numbers are drawn at a time, and what they are all below.
_BLOCK, _ABOVE_ALL = 4096, 0x1_0000_0000_0000_0000
# Where each part of an observation begins. `learning.encode` says what they are.
_HELD, _PLAYED, _ROOM, _COUNT, _STOCK_SIZE, _DIRECTION, _LIVES = 0, 13, 26, 38, 39, 40, 41
# Any 12 of these in a row are zeros and then ones, as the numbers for the room left are.
_STEPS = [0.0] * 12 + [1.0] * 12
_WATCHED = ("played", "last_rank", "last_count", "busts_since")


class IllegalAction(Exception):
    """A step with an action that is not legal. Its argument is the row of the first such game."""


class WatchedGame(Engine):
    """A game that keeps no events, but only what observations need of them. That is all public."""

    def __init__(self, rules: Rules, seats: int) -> None:
        Engine.__init__(self, rules, seats, None)  # type: ignore[arg-type]
        # By rank: the share of its four cards that were played since the last shuffle.
        self.played = [0.0] * 13
        # By seat: 1 more than the rank of its last play in this round, or 0, and the count that it
        # made that play at, or 0 if that was lower.
        self.last_rank, self.last_count = [0] * 16, [0] * 16
        # By seat: a bit for each seat that has bust since its last play.
        self.busts_since = [0] * 16
        # By rank: the oldest card that the seat to play holds. `_observe` fills it in.
        self.oldest = [0] * 13

    def record(self, kind: int, seat: int, card: int, value: int) -> None:
        if kind == PLAY:
            self.played[card // 4] += 0.25
            self.last_rank[seat], self.last_count[seat] = card // 4 + 1, max(self.count, 0)
            self.busts_since[seat] = 0
        elif kind == SHUFFLE:
            self.played = [0.0] * 13
            self.played[self.pile[0] // 4] = 0.25
        elif kind == BUST:
            for other in range(self.seats):
                self.busts_since[other] |= 1 << seat
        elif kind == ROUND:
            self.played, self.last_rank, self.last_count = [0.0] * 13, [0] * 16, [0] * 16

    def __getstate__(self) -> dict[str, Any]:
        return Engine.__getstate__(self) | {name: getattr(self, name) for name in _WATCHED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Engine.__setstate__(self, state)
        for name in _WATCHED:
            setattr(self, name, state[name])


class Shuffler:
    """Shuffles and slips from one stream of random numbers, taken in the order of the calls."""

    def __init__(self, rng: np.random.Generator, unused: Any = ()) -> None:
        """`unused` has numbers that were drawn from `rng` before, and are to be taken first."""
        self._rng = rng
        self._keys = Keys()
        self._numbers = cells(np.array(unused, np.uint64))
        self._used = 0

    def _take(self, count: int) -> int:
        """Take some numbers, and return the index of the first."""
        if self._used + count > len(self._numbers):
            fresh = self._rng.integers(0, _ABOVE_ALL, _BLOCK, np.uint64)
            self._numbers = cells(np.append(self._numbers[self._used :], fresh))
            self._used = 0
        self._used += count
        return self._used - count

    def slip(self, table: Table) -> None:
        """Take a number for each seat, which decides whether it is dealt in by mistake."""
        first = self._take(table.seats)
        for seat in range(table.seats):
            if table.may_slip(seat):
                chance = (self._numbers[first + seat] >> 11) / 2.0**53
                table.is_playing[seat] = chance < table.book.dealer_slip

    def shuffle(self, table: Table) -> None:
        """Take a number for each of the 52 cards, and sort the stock by those."""
        first = self._take(52)
        for card in range(52):
            self._keys.of_card[card] = self._numbers[first + card]
        self._keys.sort(table.stock, table.stock_size)

    def unused(self) -> Any:
        return np.array(self._numbers[self._used :])


class TrainingGames:
    """Games that are dealt again as they end.

    `actions` lists the rank and the amount of each action. Each step makes a new `observation`,
    and overwrites the other public arrays.
    """

    def __init__(
        self,
        rules: Rules,
        seats: int,
        games: int,
        actions: Sequence[tuple[int, int]],
        observation_size: int,
        rng: np.random.Generator,
    ) -> None:
        self._arguments = rules, seats, games, actions, observation_size, rng
        self._shuffler = Shuffler(rng)
        self._games = [WatchedGame(rules, seats) for _ in range(games)]
        self._is_rich = observation_size > _LIVES + 2 * seats
        self._ranks, self._amounts, self._highest = [0] * 104, [0] * 104, [0] * 104
        for action in range(len(actions)):
            self._add_action(action, actions[action][0], actions[action][1])
        self.actions = np.zeros(games, np.int64)
        self._shape = games, observation_size
        self.is_legal = np.zeros((games, len(actions)), bool)
        self.turn = np.zeros(games, np.int64)
        self.rewards = np.zeros((games, seats), np.float32)
        self.terminated = np.zeros(games, bool)
        self.truncated = np.zeros(games, bool)
        self._actions, self._turn = cells(self.actions), cells(self.turn)
        self._rewards = cells(self.rewards)
        self._is_legal = cells(self.is_legal.view(np.uint8))
        self._terminated = cells(self.terminated.view(np.uint8))
        self._truncated = cells(self.truncated.view(np.uint8))

    def _add_action(self, action: int, rank: int, amount: int) -> None:
        if not (action < 104 and 0 <= rank < 13):
            raise ValueError("An action is one of 13 ranks, with one of its 8 amounts.")
        self._ranks[action], self._amounts[action] = rank, amount
        # The highest count at which the action is legal.
        self._highest[action] = self._game(0).book.limit - amount

    def reset(self) -> None:
        for array in (self.rewards, self.terminated, self.truncated):
            array.fill(0)
        self._new_observation()
        self._begin(list(range(len(self._games))))

    def step(self) -> None:
        """Play `actions`, one in each game. If any is illegal, raise `IllegalAction` and play none.

        A seed's games depend on the order of the shuffles: first all reshuffles, then all redeals,
        and then the deals of new games, each in the order of the rows.
        """
        for row in range(len(self._actions)):
            action = self._actions[row]
            if not (0 <= action < self._is_legal.shape[1] and self._is_legal[row, action]):
                raise IllegalAction(row)
        self._new_observation()
        stopped = []
        for row in range(len(self._games)):
            if self._terminated[row]:
                self._clear_result(row)
            game = self._game(row)
            self._play(game, self._actions[row])
            if game.needs_move:
                self._observe(row, game)
            else:
                stopped.append(row)
        if stopped:
            ended = self._deal(stopped)
            for row in ended:
                self._write_result(row, self._game(row))
            self._begin(ended)

    def __reduce__(self) -> tuple[Any, ...]:
        dealt = [game.__getstate__() for game in self._games if not game.is_over]
        return TrainingGames, self._arguments, (dealt, self._shuffler.unused())

    def __setstate__(self, state: tuple[list[dict[str, Any]], Any]) -> None:
        dealt, unused = state
        self._shuffler = Shuffler(self._arguments[5], unused)
        self._new_observation()
        for row in range(len(dealt)):
            self._games[row].__setstate__(dealt[row])
            self._observe(row, self._game(row))

    def _new_observation(self) -> None:
        self.observation = np.empty(self._shape, np.float32)
        self._observation = cells(self.observation)

    def _game(self, row: int) -> WatchedGame:
        return self._games[row]

    def _play(self, game: WatchedGame, action: int) -> None:
        """Of several cards of the action's rank, play the oldest, as `action_to_move` does."""
        card = game.oldest[self._ranks[action]]
        game.play_card(card, game.book.count_after(card, self._amounts[action], game.count), True)
        if game.needs_reshuffle:
            self._shuffler.shuffle(game)
            game.draw_after_reshuffle()

    def _begin(self, rows: list[int]) -> None:
        """Deal new games, in which seat 0 plays first. One that ends before any play is redone."""
        while rows:
            for row in rows:
                game = self._game(row)
                game.busts_since = [0] * 16
                game.begin(game.seats - 1)
            rows = self._deal(rows)

    def _deal(self, rows: list[int]) -> list[int]:
        """Deal these games until each has a turn to play or is over. Return those that are over."""
        waiting = [row for row in rows if self._game(row).needs_deal]
        while waiting:
            if self._draws_slips(waiting):
                for row in waiting:
                    self._shuffler.slip(self._game(row))
            for row in waiting:
                game = self._game(row)
                self._shuffler.shuffle(game)
                game.deal_round()
                if game.needs_move:
                    self._observe(row, game)
            waiting = [row for row in waiting if self._game(row).needs_deal]
        return [row for row in rows if not self._game(row).needs_move]

    def _draws_slips(self, rows: list[int]) -> bool:
        """If any of the games that are dealt together may have a slip, all take numbers for it."""
        for row in rows:
            game = self._game(row)
            if game.book.dealer_slip and game.seats_alive < game.seats:
                return True
        return False

    def _write_result(self, row: int, game: WatchedGame) -> None:
        self._terminated[row] = True
        self._truncated[row] = game.seats_alive > 1
        for seat in range(game.seats if game.seats_alive == 1 else 0):
            self._rewards[row, seat] = 1 if game.has_won(seat) else -1.0 / (game.seats - 1)

    def _clear_result(self, row: int) -> None:
        self._terminated[row] = self._truncated[row] = False
        for seat in range(self._rewards.shape[1]):
            self._rewards[row, seat] = 0

    def _observe(self, row: int, game: WatchedGame) -> None:
        """Write what the seat to play sees, and which of its actions are legal."""
        held, first = [0.0] * 13, game.turn * game.hand_size
        for place in range(first + game.cards_of[game.turn] - 1, first - 1, -1):
            card = game.held[place]
            held[card // 4] += 0.25
            game.oldest[card // 4] = card
        self._turn[row] = game.turn
        _write_mask(self._is_legal, row, self._ranks, self._highest, held, game.count)
        _write_observation(self._observation, row, game, held)
        if self._is_rich:
            _write_other_seats(self._observation, row, game)


def _write_mask(
    out: Any, row: int, ranks: Any, highest: Any, held: list[float], count: int
) -> None:
    for action in range(out.shape[1]):
        out[row, action] = (held[ranks[action]] > 0) * (count <= highest[action])


def _write_observation(out: Any, row: int, game: WatchedGame, held: list[float]) -> None:
    """Write the numbers that `learning.encode` gives."""
    limit, seats = game.book.limit, game.seats
    room_left = min(max(limit - game.count, 0), 12)
    for rank in range(13):
        out[row, _HELD + rank] = held[rank]
    for rank in range(13):
        out[row, _PLAYED + rank] = game.played[rank]
    for room in range(12):
        out[row, _ROOM + room] = _STEPS[12 - room_left + room]
    out[row, _COUNT] = max(game.count, 0) / limit
    out[row, _STOCK_SIZE] = game.stock_size / game.book.deck_size
    out[row, _DIRECTION] = (game.direction + 1) * 0.5
    one_life, one_card = 1.0 / game.book.lives, 1.0 / game.hand_size
    for seat in range(seats):
        step = (seat - game.turn) * game.direction
        step += seats * (step < 0)
        out[row, _LIVES + step] = game.lives_of[seat] * one_life
        out[row, _LIVES + seats + step] = game.cards_of[seat] * one_card


def _write_other_seats(out: Any, row: int, game: WatchedGame) -> None:
    """Write the numbers that `learning.encode_rich` adds."""
    others, seat = game.seats - 1, game.turn
    ranks = _LIVES + 2 * game.seats
    counts = ranks + 13 * others
    for column in range(ranks, counts):
        out[row, column] = 0
    for step in range(others):
        seat = game.neighbour(seat, game.direction)
        is_shown = game.lives_of[seat] > 0 and game.last_rank[seat] > 0
        if is_shown:
            out[row, ranks + 13 * step + game.last_rank[seat] - 1] = 1
        out[row, counts + step] = game.last_count[seat] * is_shown / game.book.limit
        out[row, counts + others + step] = game.busts_since[game.turn] >> seat & 1
