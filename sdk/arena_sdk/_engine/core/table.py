"""The rules of 99. Every game is played by this file: in a match, a search, training or a check.

A card is a number from 0 to 51, and a move or an event is a code of `codes`. Each list has a fixed
length, because it becomes a C array when compiled. A size beside it says how much of it is in use.

A table draws no random numbers. When it needs a shuffle it stops, with the cards in its stock, and
sets `needs_deal` or `needs_reshuffle`. Its owner shuffles them, and tells it to go on.

A table trusts its arguments, so when compiled, only this package can call it. A choice that
depends on the cards is often written as arithmetic, since a processor cannot predict such a branch.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from arena_sdk._engine.cards import CARDS
from arena_sdk._engine.codes import BUST, DEAL, DRAW, FORFEIT, FORGET, PLAY, ROUND, SHUFFLE

if TYPE_CHECKING:
    from arena_sdk._engine.rules import Rules


class Rulebook:
    """A ruleset as numbers. Its lists go by card."""

    def __init__(self, rules: Rules) -> None:
        self.limit = rules.limit
        self.lives = rules.lives
        self.hand_size = rules.hand_size
        self.max_plays = rules.max_plays
        self.redeals = rules.after_bust == "redeal"
        self.floor_at_zero = rules.floor_at_zero
        self.manual_draw = rules.manual_draw
        self.dealer_slip = rules.dealer_slip
        self.deck, self.deck_size = [0] * 52, 0
        self.jumps = [False] * 52
        self.reverses = [False] * 52
        self.skips = [False] * 52
        # How many amounts the card may add. `amounts` has 8 places for each card, lowest first.
        # A jump has the one amount 0.
        self.choices = [0] * 52
        self.amounts = [0] * 416
        for card in range(52):
            if effect := rules.cards.get(CARDS[card].rank):
                self.deck[self.deck_size] = card
                self.deck_size += 1
                self.jumps[card] = effect.jump
                self.reverses[card] = effect.reverse
                self.skips[card] = effect.skip
                for amount in (sorted(set(effect.add)) or [0])[:8]:
                    self.amounts[8 * card + self.choices[card]] = amount
                    self.choices[card] += 1

    def count_after(self, card: int, amount: int, count: int) -> int:
        """Work out the count that a card leads to. The move is legal up to the limit."""
        after = count + amount + self.jumps[card] * (self.limit - count)
        return max(after, 0) if self.floor_at_zero else after

    def can_play(self, card: int, count: int) -> bool:
        return count + self.amounts[8 * card] <= self.limit

    def add_moves(self, card: int, count: int, moves: Moves) -> None:
        """Add a card's legal moves to a list, lowest first. Equal moves are listed once."""
        previous = self.limit + 1
        for choice in range(self.choices[card]):
            after = self.count_after(card, self.amounts[8 * card + choice], count)
            moves.cards[moves.size] = card
            moves.counts[moves.size] = after
            moves.size += (after <= self.limit) & (after != previous)
            previous = after

    def counts_after(self, card: int, count: int) -> tuple[int, ...]:
        """List the counts that a card may lead to. Anyone may call this."""
        if not 0 <= card < 52:
            raise ValueError(f"{card} is not the number of a card.")
        moves = Moves()
        self.add_moves(card, count, moves)
        return tuple([moves.counts[index] for index in range(moves.size)])


class Moves:
    """A list of moves, each a card and the count after it. It has room for 25 cards of 8 moves."""

    def __init__(self) -> None:
        self.cards = [0] * 200
        self.counts = [0] * 200
        self.size = 0


def _check_room(book: Rulebook, seats: int) -> None:
    """Refuse a table that the lists have no room for. `Rules.check_seats` has better words."""
    if book is None or not (book.lives > 0 and book.limit > 0 and 1 <= book.hand_size <= 25):
        raise ValueError("These rules cannot be played.")
    if not 2 <= seats <= 16 or seats * book.hand_size + 2 > book.deck_size:
        raise ValueError(f"These rules cannot be played at {seats} seats.")


def _require(is_due: bool) -> None:
    """Refuse a step that is not due, as after an interrupt or when two threads share a game."""
    if not is_due:
        raise RuntimeError("The game was left in the middle of a step. Start a new one.")


class Table:
    """One game: where each card is, and whose turn it is. `begin` starts it."""

    def __init__(self, book: Rulebook, seats: int) -> None:
        _check_room(book, seats)
        self.book = book
        self.seats = self.seats_alive = seats
        self.hand_size = self.book.hand_size
        # At most one of these holds, and none once the game is over.
        self.needs_move = self.needs_deal = self.needs_reshuffle = False
        self.count = self.plays = self.turn = self.dealer = 0
        self.direction = 1
        # The top card of each is its last.
        self.stock, self.stock_size = [0] * 52, 0
        self.pile, self.pile_size = [0] * 52, 0
        self.aside, self.aside_size = [0] * 52, 0
        # The hands, one after another. Each has `hand_size` places, with its oldest card first.
        self.held = [0] * 52
        # By seat.
        self.cards_of = [0] * 16
        self.lives_of = [0] * 16
        self.place_of = [0] * 16
        self.is_playing = [False] * 16
        self.has_forfeited = [False] * 16

    def record(self, kind: int, seat: int, card: int, value: int) -> None:
        """Take note of an event. A subclass keeps what it needs of them."""

    def card_at(self, seat: int, place: int) -> int:
        return self.held[seat * self.hand_size + place]

    # Dealing

    def begin(self, dealer: int) -> None:
        for seat in range(self.seats):
            self.lives_of[seat] = self.book.lives
            self.place_of[seat] = 1
            self.has_forfeited[seat] = False
        self.seats_alive = self.seats
        self.plays = 0
        self._gather_for_deal(dealer)

    def _gather_for_deal(self, dealer: int) -> None:
        self.dealer = dealer
        self.stock, self.stock_size = self.book.deck[:], self.book.deck_size
        self.pile_size = self.aside_size = 0
        for seat in range(self.seats):
            self.cards_of[seat] = 0
            self.is_playing[seat] = self.lives_of[seat] > 0
        self.needs_move = self.needs_reshuffle = False
        self.needs_deal = True

    def may_slip(self, seat: int) -> bool:
        """Whether the dealer might take this seat in by mistake. If so, set `is_playing`."""
        is_out = self.lives_of[seat] == 0
        return self.book.dealer_slip > 0 and is_out and not self.has_forfeited[seat]

    def deal_round(self) -> None:
        """Deal the shuffled stock. Each seat takes its whole hand, from the lowest seat up."""
        _require(self.needs_deal)
        self.needs_deal = False
        self.record(ROUND, self.dealer, 0, 0)
        for seat in range(self.seats):
            if self.is_playing[seat]:
                for _ in range(self.hand_size):
                    self._take_card(DEAL, seat)
        self.count = 0
        self.direction = 1
        self.begin_turn(self._next_in_play(self.dealer))

    def _take_card(self, kind: int, seat: int) -> None:
        self.stock_size -= 1
        card = self.stock[self.stock_size]
        self.held[seat * self.hand_size + self.cards_of[seat]] = card
        self.cards_of[seat] += 1
        self.record(kind, seat, card, 0)

    # A turn

    def begin_turn(self, seat: int) -> None:
        """Give a seat the turn. One with no legal move busts, and the turn goes on."""
        self.turn = seat
        self.needs_move = self.seats_alive > 1 and self.plays < self.book.max_plays
        while self.needs_move and not self._has_move():
            self._bust()

    def _has_move(self) -> bool:
        has_move = False
        for place in range(self.cards_of[self.turn]):
            has_move |= self.book.can_play(self.card_at(self.turn, place), self.count)
        return has_move

    def list_moves(self, moves: Moves) -> None:
        """Fill a list with the legal moves of the seat to play, in the order of its hand."""
        moves.size = 0
        for place in range(self.cards_of[self.turn] if self.needs_move else 0):
            self.book.add_moves(self.card_at(self.turn, place), self.count, moves)

    def play_card(self, card: int, count: int, draws: bool) -> None:
        """Make a legal move for the seat to play, and then draw."""
        _require(self.needs_move)
        self._discard(card)
        self.record(PLAY, self.turn, card, count)
        self.count = count
        self.plays += 1
        if not draws:
            self.record(FORGET, self.turn, 0, 0)
            self._pass_turn()
        elif self.stock_size:
            self._take_card(DRAW, self.turn)
            self._pass_turn()
        else:
            self._gather_for_reshuffle()

    def _discard(self, card: int) -> None:
        """Move a card from the hand to the pile. The newer cards close the gap."""
        first = self.turn * self.hand_size
        kept = first
        for place in range(first, first + self.cards_of[self.turn]):
            held = self.held[place]
            self.held[kept] = held
            kept += held != card
        self.cards_of[self.turn] -= 1
        self.pile[self.pile_size] = card
        self.pile_size += 1

    def _gather_for_reshuffle(self) -> None:
        """Make a stock of the pile without its top card, and of all the cards set aside."""
        self.stock, self.stock_size = self.pile[:], self.pile_size - 1
        for place in range(self.aside_size):
            self.stock[self.stock_size] = self.aside[place]
            self.stock_size += 1
        self.pile[0] = self.pile[self.pile_size - 1]
        self.pile_size, self.aside_size = 1, 0
        self.needs_move, self.needs_reshuffle = False, True

    def draw_after_reshuffle(self) -> None:
        _require(self.needs_reshuffle)
        self.needs_reshuffle = False
        self.record(SHUFFLE, 0, 0, 0)
        self._take_card(DRAW, self.turn)
        self._pass_turn()

    def _pass_turn(self) -> None:
        """Pass the turn as the pile's top card says. One that reverses and skips reverses first."""
        card = self.pile[self.pile_size - 1]
        self.direction *= 1 - 2 * self.book.reverses[card]
        seat = self._next_in_play(self.turn)
        self.begin_turn(self._next_in_play(seat) if self.book.skips[card] else seat)

    def _next_in_play(self, seat: int) -> int:
        seat = self.neighbour(seat, self.direction)
        while not self.is_playing[seat]:
            seat = self.neighbour(seat, self.direction)
        return seat

    def neighbour(self, seat: int, direction: int) -> int:
        """Find the seat beside this one, in play or not. Direction 1 is to the left."""
        seat += direction
        return seat + self.seats * ((seat < 0) - (seat == self.seats))

    # Losing

    def _bust(self) -> None:
        """Take a life from the seat to play. One that was dealt in by mistake has none to lose."""
        self._set_lives(max(self.lives_of[self.turn] - 1, 0))
        self.record(BUST, self.turn, 0, self.lives_of[self.turn])
        if self.seats_alive == 1:
            self.needs_move = False
        elif self.book.redeals:
            dealer = self.neighbour(self.dealer, 1)
            while not self.lives_of[dealer]:
                dealer = self.neighbour(dealer, 1)
            self._gather_for_deal(dealer)
        else:
            for place in range(self.pile_size):
                self._set_aside(self.pile[place])
            self.pile_size = self.count = 0
            self.turn = self._next_in_play(self.turn)

    def forfeit_turn(self, reason: int) -> None:
        """Take all the lives of the seat to play. The count, the pile and the direction stay."""
        self.has_forfeited[self.turn] = True
        self._set_lives(0)
        self.record(FORFEIT, self.turn, 0, reason)
        self.begin_turn(self._next_in_play(self.turn) if self.seats_alive > 1 else self.turn)

    def _set_lives(self, lives: int) -> None:
        """Set the lives of the seat to play. With none it is out, and its hand is set aside."""
        seat = self.turn
        if not lives:
            if self.lives_of[seat]:
                self.place_of[seat] = self.seats_alive
                self.seats_alive -= 1
            for place in range(self.cards_of[seat]):
                self._set_aside(self.card_at(seat, place))
            self.cards_of[seat] = 0
            self.is_playing[seat] = False
        self.lives_of[seat] = lives

    def _set_aside(self, card: int) -> None:
        self.aside[self.aside_size] = card
        self.aside_size += 1

    def has_won(self, seat: int) -> bool:
        """Whether this is the last seat with a life."""
        return self.seats_alive == 1 and self.lives_of[seat] > 0

    def copy_from(self, other: Table) -> None:
        """Become a copy of another table that is not waiting for a shuffle."""
        self.book, self.hand_size = other.book, other.hand_size
        self.seats, self.seats_alive = other.seats, other.seats_alive
        self.needs_move, self.needs_deal, self.needs_reshuffle = other.needs_move, False, False
        self.count, self.plays = other.count, other.plays
        self.turn, self.dealer, self.direction = other.turn, other.dealer, other.direction
        self.stock, self.stock_size = other.stock[:], other.stock_size
        self.pile, self.pile_size = other.pile[:], other.pile_size
        self.aside, self.aside_size = other.aside[:], other.aside_size
        self.held = other.held[:]
        self.cards_of = other.cards_of[:]
        self.lives_of = other.lives_of[:]
        self.place_of = other.place_of[:]
        self.is_playing = other.is_playing[:]
        self.has_forfeited = other.has_forfeited[:]
