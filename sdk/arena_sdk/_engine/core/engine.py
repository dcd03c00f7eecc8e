# cython: nonecheck=True
"""One game for Python code to play: it checks each request, keeps the events, and does shuffles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from arena_sdk._engine.chance import Chance
from arena_sdk._engine.codes import LOWEST_COUNT, PLAY
from arena_sdk._engine.core.table import Moves, Table
from arena_sdk._engine.events import FaultReason, reason_code
from arena_sdk._engine.position import Position

if TYPE_CHECKING:
    from arena_sdk._engine.rules import Rules


def _has_same_cards(given: bytes, distinct: bytes) -> bool:
    return len(given) == len(distinct) and not distinct.translate(None, given)


class Engine(Table):
    """A game's whole state. It starts as an empty table: call `deal` or `set_position`."""

    def __init__(self, rules: Rules, seats: int, chance: Chance) -> None:
        Table.__init__(self, rules._book, seats)
        self.rules = rules
        self.chance = chance
        self.events: list[int] = []

    def record(self, kind: int, seat: int, card: int, value: int) -> None:
        self.events.append(self.event_code(kind, seat, card, value))

    def event_code(self, kind: int, seat: int, card: int, value: int) -> int:
        """Do what `codes.pack` does, at the speed of C."""
        return kind | seat << 4 | card << 8 | value << 16

    def move_code(self, moves: Moves, index: int) -> int:
        return self.event_code(PLAY, 0, moves.cards[index], moves.counts[index])

    # Playing

    def deal(self, dealer: int) -> Engine:
        if not 0 <= dealer < self.seats:
            raise ValueError(f"There is no seat {dealer} to deal.")
        self.begin(dealer)
        self._shuffle_as_needed()
        return self

    def play(self, move: int, draws: bool = True) -> None:
        """Play one of `moves` for seat `turn`. Raise `ValueError` for anything else."""
        self.play_checked(move, draws, Moves())

    def play_checked(self, move: int, draws: bool, moves: Moves) -> None:
        """Play a move as `play` does. `moves` is a list to work in, which saves making one."""
        self.list_moves(moves)
        chosen = -1
        for index in range(moves.size):
            chosen = index if move == self.move_code(moves, index) else chosen
        if chosen < 0 or not (draws or self.book.manual_draw):
            raise ValueError("The move is not legal.")
        self.play_card(moves.cards[chosen], moves.counts[chosen], draws)
        self._shuffle_as_needed()

    def forfeit(self, reason: FaultReason) -> None:
        """Put the seat whose turn it is out of the game, taking all its lives."""
        code = reason_code(reason)
        if not self.needs_move:
            raise ValueError("It is nobody's turn.")
        self.forfeit_turn(code)
        self._shuffle_as_needed()

    def _shuffle_as_needed(self) -> None:
        while self.needs_deal or self.needs_reshuffle:
            slipped = [
                seat
                for seat in range(self.seats if self.needs_deal else 0)
                if self.may_slip(seat) and self.chance.slips(seat, self.book.dealer_slip)
            ]
            stock = bytes(self.chance.shuffle(bytes(self.stock[: self.stock_size])))
            self._replace_stock(stock)
            if self.needs_deal:
                for seat in slipped:
                    self.is_playing[seat] = True
                self.deal_round()
            elif self.needs_reshuffle:
                self.draw_after_reshuffle()

    def _replace_stock(self, shuffled: bytes) -> None:
        if not _has_same_cards(shuffled, bytes(self.stock[: self.stock_size])):
            raise ValueError("A shuffle must give back the cards that it was given.")
        for place in range(self.stock_size):
            self.stock[place] = shuffled[place]

    # Looking

    @property
    def moves(self) -> tuple[int, ...]:
        """The legal moves of seat `turn`. There are none once the game is over."""
        moves = Moves()
        self.list_moves(moves)
        return tuple([self.move_code(moves, index) for index in range(moves.size)])

    @property
    def is_over(self) -> bool:
        return not self.needs_move

    @property
    def winner(self) -> int | None:
        for seat in range(self.seats):
            if self.has_won(seat):
                return seat
        return None

    @property
    def places(self) -> tuple[int, ...]:
        """Each seat's finishing place. All seats that still have a life share first place."""
        return tuple(bytes(self.place_of[: self.seats]))

    @property
    def lives(self) -> bytes:
        return bytes(self.lives_of[: self.seats])

    @property
    def hand_sizes(self) -> bytes:
        return bytes(self.cards_of[: self.seats])

    def hand(self, seat: int) -> bytes:
        """List a seat's cards, oldest first. As in a list, -1 is the last seat."""
        if not -self.seats <= seat < self.seats:
            raise IndexError(f"There is no seat {seat} at a table of {self.seats}.")
        seat = seat + self.seats if seat < 0 else seat
        first = seat * self.hand_size
        return bytes(self.held[first : first + self.cards_of[seat]])

    # Copying and setting up

    def copy(self) -> Engine:
        twin = Engine.__new__(Engine)
        twin.copy_from(self)
        twin.rules, twin.chance, twin.events = self.rules, self.chance, self.events[:]
        return twin

    def position(self) -> Position:
        seats = range(self.seats)
        out = [seat for seat in seats if not self.lives_of[seat]]
        return Position(
            hands=[list(self.hand(seat)) for seat in seats],
            stock=list(bytes(self.stock[: self.stock_size])),
            pile=list(bytes(self.pile[: self.pile_size])),
            aside=list(bytes(self.aside[: self.aside_size])),
            events=self.events[:],
            lives=self.lives,
            playing=[seat for seat in seats if self.is_playing[seat]],
            out=sorted(out, key=self.places.__getitem__, reverse=True),
            forfeited=[seat for seat in seats if self.has_forfeited[seat]],
            count=self.count,
            plays=self.plays,
            turn=self.turn,
            dealer=self.dealer,
            direction=self.direction,
        )

    def set_position(self, at: Position) -> Engine:
        """Go on from a position. If the seat to play has no move, it busts at once."""
        self.needs_move = self.needs_deal = self.needs_reshuffle = False
        hands = [bytes(hand) for hand in at.hands]
        self._set_cards(hands, bytes(at.stock), bytes(at.pile), bytes(at.aside))
        self._set_seats(bytes(at.lives), bytes(at.playing), bytes(at.out), bytes(at.forfeited))
        self._set_turn(at.turn, at.dealer, at.direction, at.count)
        self.plays, self.events = at.plays, list(at.events)
        if self.plays < 0:
            raise ValueError("A position cannot have had fewer than 0 plays.")
        self.begin_turn(self.turn)
        self._shuffle_as_needed()
        return self

    def _set_cards(self, hands: list[bytes], stock: bytes, pile: bytes, aside: bytes) -> None:
        deck = bytes(self.book.deck[: self.book.deck_size])
        if not _has_same_cards(b"".join([*hands, stock, pile, aside]), deck):
            raise ValueError("A position must have each card of the deck in one place.")
        if len(hands) != self.seats or max(map(len, hands)) > self.hand_size:
            raise ValueError(
                f"A position needs {self.seats} hands of up to {self.hand_size} cards."
            )
        self.stock_size, self.pile_size, self.aside_size = len(stock), len(pile), len(aside)
        for place in range(self.stock_size):
            self.stock[place] = stock[place]
        for place in range(self.pile_size):
            self.pile[place] = pile[place]
        for place in range(self.aside_size):
            self.aside[place] = aside[place]
        for seat in range(self.seats):
            self.cards_of[seat] = len(hands[seat])
            for place in range(self.cards_of[seat]):
                self.held[seat * self.hand_size + place] = hands[seat][place]

    def _set_seats(self, lives: bytes, playing: bytes, out: bytes, forfeited: bytes) -> None:
        alive = [seat for seat in range(len(lives)) if lives[seat]]
        if sorted([*alive, *out]) != list(range(self.seats)) or not set(alive) <= set(playing):
            raise ValueError("In a position, each seat is either out, or has a life and plays.")
        self.seats_alive = len(alive)
        for seat in range(self.seats):
            self.lives_of[seat] = lives[seat]
            self.place_of[seat] = self.seats - out.index(seat) if seat in out else 1
            self.is_playing[seat] = seat in playing
            self.has_forfeited[seat] = seat in forfeited

    def _set_turn(self, turn: int, dealer: int, direction: int, count: int) -> None:
        if not (0 <= turn < self.seats and 0 <= dealer < self.seats and direction in (1, -1)):
            raise ValueError("A position needs a seat to play, a dealer and a direction.")
        if not LOWEST_COUNT <= count <= self.book.limit:
            raise ValueError(f"The count must be from {LOWEST_COUNT:,} to {self.book.limit:,}.")
        self.turn, self.dealer, self.direction, self.count = turn, dealer, direction, count

    def __getstate__(self) -> dict[str, Any]:
        return {"rules": self.rules, "chance": self.chance, **vars(self.position())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Engine.__init__(self, state["rules"], len(state["lives"]), state["chance"])
        self.set_position(Position(*[state[name] for name in Position.__match_args__]))
