"""Sample complete game states that are consistent with one seat's view."""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from functools import lru_cache

from arena_sdk._engine import codes
from arena_sdk._engine.cards import CARDS, Card, move_from_code
from arena_sdk._engine.chance import RandomChance
from arena_sdk._engine.core.engine import Engine
from arena_sdk._engine.game import Game, wrap_engine
from arena_sdk._engine.position import Position
from arena_sdk._engine.rules import Rules
from arena_sdk._engine.view import SeatHistory, View


@dataclass(slots=True)
class _FaceDown:
    """A card that another seat took and has not shown."""

    # How many reshuffles the round had had. It cannot be a card that a later one brought back.
    shuffles: int
    # The lowest count at which its holder has bust. It cannot be playable there.
    stuck_at: int | None = None


@dataclass(slots=True)
class _Round:
    """Where the cards are, as far as one seat can tell."""

    dealer: int
    # Each card that is out of sight, with the reshuffle that last put it in the stock.
    unseen: dict[int, int]
    hands: dict[int, list[_FaceDown]] = field(default_factory=dict)
    pile: list[int] = field(default_factory=list)
    aside: list[int] = field(default_factory=list)
    aside_face_down: list[_FaceDown] = field(default_factory=list)
    shuffles: int = 0


class _CardTracker:
    """Tracks where each card can be, from the events that one seat has seen."""

    def __init__(self, history: SeatHistory, length: int) -> None:
        self.rules, self.seat = history.rules, history.seat
        self.round = _Round(0, {})
        self.own: list[int] = []
        self.out: list[int] = []
        self.forfeited: list[int] = []
        self.count = self.plays = 0
        for event in history.events[:length]:
            self._follow(*codes.unpack(event))
        held = [card for hand in self.round.hands.values() for card in hand]
        self.options = [
            [card for card in self.round.unseen if self._could_be(face_down, card)]
            for face_down in held + self.round.aside_face_down
        ]

    def _follow(self, kind: int, seat: int, card: int, value: int) -> None:
        now = self.round
        match kind:
            case codes.ROUND:
                self.round = _Round(seat, dict.fromkeys(self.rules._codes, 0))
                self.own, self.count = [], 0
            case codes.DEAL | codes.DRAW if seat == self.seat:
                now.hands.setdefault(seat, [])
                del now.unseen[card]
                self.own.append(card)
            case codes.DEAL | codes.DRAW:
                now.hands.setdefault(seat, []).append(_FaceDown(now.shuffles))
            case codes.PLAY:
                self._played(seat, card)
                self.count = value
                self.plays += 1
            case codes.SHUFFLE:
                now.shuffles += 1
                now.unseen |= dict.fromkeys(now.pile[:-1] + now.aside, now.shuffles)
                now.pile, now.aside, now.aside_face_down = now.pile[-1:], [], []
            case codes.BUST:
                self._bust(seat, value)
            case codes.FORFEIT:
                self.forfeited.append(seat)
                self._goes_out(seat)

    def _played(self, seat: int, card: int) -> None:
        self.round.pile.append(card)
        if seat == self.seat:
            self.own.remove(card)
            return
        # Less is ruled out for a newer card, so taking the oldest that fits rules out no hand.
        hand = self.round.hands[seat]
        del hand[next(i for i, held in enumerate(hand) if self._could_be(held, card))]
        del self.round.unseen[card]

    def _bust(self, seat: int, lives: int) -> None:
        for held in self.round.hands[seat]:
            if held.stuck_at is None or self.count < held.stuck_at:
                held.stuck_at = self.count
        self.round.aside += self.round.pile
        self.round.pile, self.count = [], 0
        if not lives:
            self._goes_out(seat)

    def _goes_out(self, seat: int) -> None:
        self.round.aside_face_down += self.round.hands.pop(seat)
        if seat == self.seat:
            self.round.aside += self.own
            self.own = []
        if seat not in self.out:
            self.out.append(seat)

    def _could_be(self, held: _FaceDown, card: int) -> bool:
        if self.round.unseen[card] > held.shuffles:
            return False
        return held.stuck_at is None or not self.rules.counts_after(CARDS[card], held.stuck_at)


# A search samples one view many times.
_card_tracker = lru_cache(maxsize=1)(_CardTracker)


def unseen_cards(view: View) -> tuple[Card, ...]:
    """The cards that are out of this seat's sight: in other hands, the stock, or face down."""
    return tuple(
        CARDS[card] for card in sorted(_card_tracker(view._history, view._seen).round.unseen)
    )


def view_after(rules: Rules, events: list[int]) -> View:
    """Build a seat's view from all the events that it has seen, as if it were its turn."""
    fields = list(map(codes.unpack, events))
    deals = [(seat, card) for kind, seat, card, _ in fields if kind == codes.DEAL]
    viewers = {seat for seat, card in deals if card != codes.HIDDEN}
    if len(viewers) != 1:
        raise ValueError("A whole history shows the deal of one seat, and hides the others'.")
    history = SeatHistory(rules, viewers.pop())
    history.events = events
    lives, direction = bytearray([rules.lives] * (max(deals)[0] + 1)), 1
    try:
        known = _CardTracker(history, len(events))
        for kind, seat, card, value in fields:
            if kind in (codes.BUST, codes.FORFEIT):
                lives[seat] = value * (kind == codes.BUST)
            elif kind == codes.ROUND:
                direction = 1
            elif kind == codes.PLAY and rules.cards[CARDS[card].rank].reverse:
                direction = -direction
    except (LookupError, ValueError, StopIteration):
        raise ValueError("No game agrees with this history.") from None
    sizes = {seat: len(hand) for seat, hand in known.round.hands.items()}
    sizes[history.seat] = len(known.own)
    moves = (
        codes.pack(codes.PLAY, 0, card, count)
        for card in known.own
        for count in rules.counts_after(CARDS[card], known.count)
    )
    return View(
        history,
        bytes(known.own),
        known.count,
        tuple(map(move_from_code, moves)),
        bytes(lives),
        bytes(sizes.get(seat, 0) for seat in range(len(lives))),
        direction,
        len(known.round.unseen) - len(known.options),
    )


def sample_game(view: View, rng: random.Random) -> Game:
    """Make up a random whole game, at this seat's turn, that agrees with what the seat knows.

    A hand that is older than a reshuffle holds none of the cards that were shuffled, and a hand
    that has bust holds nothing that it could have played. `rng` also does any later shuffling.
    """
    return wrap_engine(sample_engine(view, rng)[0])


def sample_engine(view: View, rng: random.Random) -> tuple[Engine, dict[int, list[int]]]:
    """Sample a game, and list each face-down card of it with those that might be in its place."""
    if not view.moves:
        raise ValueError("A game can only be sampled from the view of the seat to play.")
    known = _card_tracker(view._history, view._seen)
    now = known.round
    chosen = _choose(known.options, rng)
    face_down = dict(zip(chosen, known.options, strict=True))
    stock = [card for card in now.unseen if card not in face_down]
    rng.shuffle(stock)
    hands: list[list[int]] = [[] for _ in view._lives]
    for seat, hand in now.hands.items():
        hands[seat], chosen = chosen[: len(hand)], chosen[len(hand) :]
    hands[view.seat] = list(view._hand)
    # The history of a position from `make_game` may not show how a seat went out.
    out = [seat for seat, lives in enumerate(view._lives) if not lives and seat not in known.out]
    position = Position(
        hands=hands,
        lives=view._lives,
        playing=list(now.hands),
        out=out + known.out,
        forfeited=known.forfeited,
        stock=stock,
        pile=now.pile,
        aside=now.aside + chosen,
        events=list(view._history.events[: view._seen]),
        count=view.count,
        plays=known.plays,
        turn=view.seat,
        dealer=now.dealer,
        direction=view.direction,
    )
    return Engine(view.rules, len(hands), RandomChance(rng)).set_position(position), face_down


def _choose(options: list[list[int]], rng: random.Random) -> list[int]:
    """A different random card from each list, by augmenting paths where the lists compete."""
    taken_by: dict[int, int] = {}

    def place(index: int, tried: set[int]) -> bool:
        if free := [card for card in options[index] if card not in taken_by]:
            taken_by[rng.choice(free)] = index
            return True
        for card in rng.sample(options[index], len(options[index])):
            if card not in tried:
                tried.add(card)
                if place(taken_by[card], tried):
                    taken_by[card] = index
                    return True
        return False

    for index in sorted(range(len(options)), key=lambda index: len(options[index])):
        if not place(index, set()):
            raise ValueError("No game agrees with this view.")
    return sorted(taken_by, key=taken_by.__getitem__)
