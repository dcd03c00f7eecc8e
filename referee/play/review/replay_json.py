"""A replay's JSON as `arena replay` and the site give it: with each seat's luck, if known."""

from typing import Any

from referee.play.models.catalogue import read_luck_model
from referee.play.replay.replay import Replay


def replay_json(replay: Replay, seat: int | None, with_notes: bool = False) -> dict[str, Any]:
    """Convert a game to JSON with luck. One seat's view has none, since luck needs every hand."""
    data, seats = replay.to_json(seat, with_notes), len(replay.seats)
    if seat is None and (model := read_luck_model(replay.rules, seats)):
        from referee.play.models.luck import load_luck_model

        luck = load_luck_model(model, replay.rules, seats).own_luck(replay.events)
        data["luck"] = luck.round(3).tolist()
    return data
