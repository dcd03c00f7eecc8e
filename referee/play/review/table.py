"""The table of decisions, with what each one cost."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from arena_sdk._engine import CARDS, codes
from referee.play.replay.decisions import Row, columns_of
from referee.play.replay.replay import Replay
from referee.play.review.costs import judge

_ADDED = ("chance", "cost", "best", "best_count", "situation")


def reviewed_columns(replays: Iterable[Replay], bot: str | None) -> dict[str, list[Any]]:
    """Build the table of decisions with their costs. `bot`, if given, must sit in every game."""
    table: dict[str, list[Any]] = {name: [] for name in (*Row._fields, *_ADDED)}
    for judged in judge((r, None if bot is None else r.seat_of(bot)) for r in replays):
        costly = np.flatnonzero(judged.costs)
        situations = dict(zip(costly.tolist(), judged.situations(costly), strict=True))
        added = [
            judged.chance_after.round(5).tolist(),
            judged.costs.round(5).tolist(),
            [str(CARDS[card]) for card in codes.card_of(judged.best).tolist()],
            codes.value_of(judged.best).tolist(),
            [situations.get(row, "") for row in range(len(judged.costs))],
        ]
        some = [*columns_of(judged.replays, bot).values(), *added]
        for column, cells in zip(table.values(), some, strict=True):
            column += cells
    return table
