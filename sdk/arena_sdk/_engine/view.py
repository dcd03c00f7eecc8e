"""What one seat may know."""

from __future__ import annotations

from collections.abc import Iterator, MutableSequence, Sequence, Set
from typing import Any, NamedTuple

from arena_sdk._engine import codes
from arena_sdk._engine.cards import CARDS, Card, Move, move_from_code
from arena_sdk._engine.events import Event, decode_events
from arena_sdk._engine.rules import Rules


class SeatHistory:
    """One seat in one game, with the events that it has seen. Its views share it."""

    __slots__ = ("_decoded", "_decoded_from", "events", "rules", "seat")

    def __init__(self, rules: Rules, seat: int) -> None:
        self.rules = rules
        self.seat = seat
        self.events: MutableSequence[int] = []
        self._decoded: list[Event] = []
        self._decoded_from = 0

    def history(self, length: int) -> tuple[Event, ...]:
        """Return the first `length` codes as events. Each is decoded once, on demand."""
        if length < self._decoded_from:
            return tuple(decode_events(self.events[:length]))
        self._decoded += decode_events(self.events[self._decoded_from : length])
        self._decoded_from = length
        return tuple(self._decoded)


class Tables(NamedTuple):
    """The parts of many turns' views that a bot may never read. Each is cut out when it does."""

    seats: int
    # These three have one turn's bytes after another.
    lives: bytes
    hand_sizes: bytes
    hands: bytes
    directions: Sequence[int]
    stock_sizes: Sequence[int]
    # With the end of the last.
    hand_starts: Sequence[int]


class View:
    """What a seat may know at its turn. It never changes.

    The arena makes views. In a test, use `arena_sdk.testing.make_view`.
    """

    __slots__ = ("_count", "_history", "_moves", "_seen", "_tables", "_turn")

    def __init__(
        self,
        history: SeatHistory,
        hand: bytes,
        count: int,
        moves: tuple[Move, ...],
        lives: bytes,
        hand_sizes: bytes,
        direction: int,
        stock_size: int,
    ) -> None:
        self._history = history
        self._seen = len(history.events)
        self._count = count
        self._moves = moves
        self._tables = Tables(
            len(lives), lives, hand_sizes, hand, (direction,), (stock_size,), (0, len(hand))
        )
        self._turn = 0

    @property
    def _hand(self) -> bytes:
        tables, turn = self._tables, self._turn
        return tables.hands[tables.hand_starts[turn] : tables.hand_starts[turn + 1]]

    @property
    def _lives(self) -> bytes:
        seats = self._tables.seats
        return self._tables.lives[self._turn * seats : (self._turn + 1) * seats]

    @property
    def _hand_sizes(self) -> bytes:
        seats = self._tables.seats
        return self._tables.hand_sizes[self._turn * seats : (self._turn + 1) * seats]

    @property
    def seat(self) -> int:
        """This seat's number, from 0."""
        return self._history.seat

    @property
    def hand(self) -> tuple[Card, ...]:
        """This seat's cards, oldest first."""
        return tuple([CARDS[card] for card in self._hand])

    @property
    def count(self) -> int:
        """The running total that each played card changes."""
        return self._count

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves. Never empty when a bot is asked to act."""
        return self._moves

    @property
    def lives(self) -> tuple[int, ...]:
        """The lives that each seat has left, indexed by seat."""
        return tuple(self._lives)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The number of cards that each seat holds, indexed by seat."""
        return tuple(self._hand_sizes)

    @property
    def direction(self) -> int:
        """The direction of play: 1 towards higher seats, and -1 towards lower ones."""
        return self._tables.directions[self._turn]

    @property
    def stock_size(self) -> int:
        """The number of cards left to draw before the next reshuffle."""
        return self._tables.stock_sizes[self._turn]

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event that this seat has seen, from the first deal on."""
        return self._history.history(self._seen)

    @property
    def rules(self) -> Rules:
        """The ruleset that this game is played under."""
        return self._history.rules

    def _state(self) -> tuple[object, ...]:
        table = (self._count, self._lives, self._hand_sizes, self.direction, self.stock_size)
        return (self.seat, self._hand, self._moves, table, self.history, self.rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._state() == other._state()

    def __hash__(self) -> int:
        return hash(self._state())

    def __copy__(self) -> View:
        return self

    def __deepcopy__(self, memo: object) -> View:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """It leaves out the events that came later."""
        past = (self.rules, self.seat, list(self._history.events[: self._seen]))
        table = (self._lives, self._hand_sizes, self.direction, self.stock_size)
        return restore_view, (past, self._hand, self._count, [m._code for m in self._moves], table)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """Load a view that a stored bot's pickle holds attribute by attribute."""
        names = (
            "witness",
            "hand",
            "count",
            "moves",
            "lives",
            "hand_sizes",
            "direction",
            "stock_size",
        )
        View.__init__(self, *(state[1][f"_{name}"] for name in names))
        self._seen = state[1]["_seen"]

    def __repr__(self) -> str:
        return (
            f"<View seat {self.seat}, hand {' '.join(map(str, self.hand))}, count {self.count}, "
            f"lives {self.lives}, moves {', '.join(map(str, self.moves))}>"
        )


# The name that such a pickle gives the history.
Witness = SeatHistory


def restore_view(
    past: tuple[Rules, int, list[int]],
    hand: bytes,
    count: int,
    moves: list[int],
    table: tuple[bytes, bytes, int, int],
) -> View:
    """Rebuild a pickled view. Pickles name it, so its name, module and parameters must stay."""
    rules, seat, events = past
    history = SeatHistory(rules, seat)
    history.events = events
    return View(history, hand, count, tuple(map(move_from_code, moves)), *table)


def played_since_shuffle(view: View) -> list[int]:
    """The codes of the cards played since the last deal or reshuffle, newest first."""
    cards = []
    events = view._history.events
    for index in range(view._seen - 1, -1, -1):
        kind = events[index] & 15
        if kind == codes.PLAY:
            cards.append(events[index] >> 8 & 255)
        elif kind == codes.SHUFFLE:
            # The card that was played just before stayed on the pile.
            return [*cards, events[index - 1] >> 8 & 255]
        elif kind == codes.ROUND:
            break
    return cards


def last_plays(view: View, seats: Set[int]) -> dict[int, tuple[int, int]]:
    """Find each seat's last play in this round, if any: the card, and the count before it."""
    plays: dict[int, tuple[int, int]] = {}
    # The play that was met last, if it is wanted. The event before it tells the count.
    later: tuple[int, int] | None = None
    for kind, seat, card, value in _newest_first(view):
        if kind not in (codes.PLAY, codes.BUST, codes.ROUND):
            continue
        if later:
            plays[later[0]] = later[1], value if kind == codes.PLAY else 0
        if kind == codes.ROUND or len(plays) == len(seats):
            break
        later = (seat, card) if kind == codes.PLAY and seat in seats and seat not in plays else None
    return plays


def bust_since_own_play(view: View) -> set[int]:
    seats = set()
    for kind, seat, _, _ in _newest_first(view):
        if kind == codes.PLAY and seat == view.seat:
            break
        if kind == codes.BUST:
            seats.add(seat)
    return seats


def _newest_first(view: View) -> Iterator[tuple[int, int, int, int]]:
    events = view._history.events
    return map(codes.unpack, map(events.__getitem__, range(view._seen - 1, -1, -1)))
