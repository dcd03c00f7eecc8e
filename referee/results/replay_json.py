"""A replay's JSON as `arena replay` and the site give it: with each seat's luck, if known."""

from typing import Any

from referee.replay.replay import Replay


def replay_json(replay: Replay, seat: int | None) -> dict[str, Any]:
    """Luck is worked out from both hands, so one seat's view has none."""
    data = replay.to_json(seat)
    if seat is None:
        from referee.ratings.luck import luck_model

        if model := luck_model(replay.rules, len(replay.seats)):
            data["luck"] = model.luck([replay.events])[0].round(3).tolist()
    return data
