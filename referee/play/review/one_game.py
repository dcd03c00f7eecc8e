"""One game, turn by turn: each move's cost, and each seat's chance to win."""

from collections.abc import Iterator

import numpy as np

from arena_sdk._engine import codes
from referee.common.errors import InputError
from referee.play.models.catalogue import require_models
from referee.play.models.luck import load_luck_model
from referee.play.replay.replay import Replay
from referee.play.review.costs import judge
from referee.play.review.reports import GameReview, ReviewedTurn


def review_game(replay: Replay, seat: int | None = None) -> GameReview:
    """Judge a game's moves. With `seat`, nothing depends on a card that the seat could not see."""
    (judged,), seats = judge([(replay, seat)]), range(len(replay.seats))
    everyones = list(chances_after_each_turn(replay)) if seat is None else []
    turns = []
    for decision in map(judged.decision, range(len(judged.turn))):
        own = decision.played.chance if decision.played else 0.0
        chances = (
            [round(chance, 4) for chance in everyones[decision.turn - 1]]
            if everyones
            else [own if other == seat else None for other in seats]
        )
        fields = decision._asdict() | {"cost": round(decision.cost, 4), "chances": chances}
        turns.append(ReviewedTurn.model_validate(fields))
    totals = np.bincount(judged.seat, judged.costs, len(seats)).round(4).tolist()
    return GameReview(costs=[totals[s] if seat in (None, s) else None for s in seats], turns=turns)


def find_turn(replay: Replay, review: GameReview, number: int) -> ReviewedTurn:
    if turn := next((each for each in review.turns if each.turn == number), None):
        return turn
    if 1 <= number <= (turns := len(replay.turn_seats)):
        raise InputError(
            f"Turn {number} is another seat's, so this seat did not see its hand.", field="seat"
        )
    raise InputError(f"Game {replay.label} has turns 1 to {turns:,}, and no turn {number}.")


def chances_after_each_turn(replay: Replay) -> Iterator[list[float]]:
    """Yield every seat's chance to win after each turn.

    The chances come from the luck model, which sees every hand and renews them at each card taken.
    """
    seats = len(replay.seats)
    data = require_models(replay.rules, seats).luck.read_bytes()
    at_each_card = iter(load_luck_model(data, replay.rules, seats).chances(replay.events))
    latest, is_alive, has_begun = np.ones(seats), np.ones(seats, bool), False

    def now() -> list[float]:
        weights = np.maximum(latest, 1e-9) * is_alive
        return list(map(float, weights / weights.sum()))

    for kind, seat, _, lives in map(codes.unpack, replay.events):
        if kind in (codes.PLAY, codes.FORFEIT):
            if has_begun:
                yield now()
            has_begun = True
        if kind == codes.FORFEIT or (kind == codes.BUST and not lives):
            is_alive[seat] = False
        elif kind in (codes.DEAL, codes.DRAW) and is_alive[seat]:
            latest = next(at_each_card)
    yield now()
