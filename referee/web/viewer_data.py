"""A replay as the viewer takes it. This needs none of the server's packages."""

from typing import Any

from referee.play.models.catalogue import find_models
from referee.play.replay.replay import Replay
from referee.play.review.one_game import review_game
from referee.play.review.replay_json import replay_json

# A longer game would keep its page waiting for seconds.
MAX_REVIEWED_TURNS = 1000


def viewer_data(replay: Replay, seat: int | None, with_notes: bool) -> dict[str, Any]:
    """Give the viewer a replay's JSON, with a `review` of its turns if the table has models."""
    data = replay_json(replay, seat, with_notes)
    if 0 < replay.plays <= MAX_REVIEWED_TURNS and find_models(replay.rules, len(replay.seats)):
        data["review"] = [
            {
                "turn": turn.turn,
                "seat": turn.seat,
                "chances": turn.chances,
                # Unlike `chances`, the rest depends only on what the seat knew.
                "own_chance": turn.played.chance if turn.played else 0,
                "cost": turn.cost,
                "best": turn.moves[0].model_dump(),
                "situation": turn.situation,
            }
            for turn in review_game(replay, seat).turns
        ]
    return data
