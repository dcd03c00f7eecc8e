"""Games in flight, and the queues in which their seats wait to be asked."""

from __future__ import annotations

from collections.abc import Sequence

from arena_sdk._engine import AS_SEEN_BY, Engine
from referee.match.deals import Deals, rng_seed
from referee.match.seating import dealer, seating
from referee.match.spec import MatchSpec
from referee.replay.record import GameRecord


class SeatState:
    """One seat of one game. It is in its player's queue at its turn, and once at the end."""

    __slots__ = ("as_seen", "engine", "number", "queue", "rng_seed", "seat", "seat_states", "sent")

    def __init__(
        self,
        engine: Engine,
        number: int,
        seat: int,
        seed: int,
        queue: list[SeatState],
        seat_states: list[SeatState],
    ) -> None:
        self.engine = engine
        self.seat_states = seat_states
        self.number = number
        self.seat = seat
        self.rng_seed = seed
        self.queue = queue
        self.as_seen = AS_SEEN_BY[seat]
        # How many of the game's events the player has been told.
        self.sent = 0

    def pass_turn(self) -> None:
        if self.engine.moves:
            seat_state = self.seat_states[self.engine.turn]
            seat_state.queue.append(seat_state)
        else:
            for seat_state in self.seat_states:
                seat_state.queue.append(seat_state)


class Table:
    """A game, dealt and waiting for its first play. `queues` go by position in the lineup."""

    def __init__(self, spec: MatchSpec, number: int, queues: Sequence[list[SeatState]]) -> None:
        seats = len(queues)
        self.number = number
        self.seating = seating(seats, number)
        self.engine = Engine(spec.rules, seats, Deals(spec.deal_key, number))
        self.engine.deal(dealer(seats, number))
        self.seat_states: list[SeatState] = []
        for seat, position in enumerate(self.seating):
            seed = rng_seed(spec.deal_key, number, seat)
            self.seat_states.append(
                SeatState(self.engine, number, seat, seed, queues[position], self.seat_states)
            )
        self.seat_states[0].pass_turn()

    def progress(self) -> float:
        """From 0 to 1, by the lives lost."""
        lives = self.engine.lives
        return 1 - sum(lives) / (len(lives) * self.engine.rules.lives) if self.engine.moves else 1

    def finish(self) -> GameRecord:
        seeds = [seat_state.rng_seed for seat_state in self.seat_states]
        # Break the reference cycle, so that the game is freed without the garbage collector.
        self.seat_states.clear()
        return GameRecord(self.number, self.seating, seeds, self.engine.winner, self.engine.events)
