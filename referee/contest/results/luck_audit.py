"""For `verify`: work out the luck of every game again, with the model that the export carries."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from arena_sdk import Rules
from referee.common.errors import InputError
from referee.contest.results.export import Header
from referee.contest.store.results import pack_sums
from referee.contest.tournaments.scoring import decode_model, model_hash
from referee.play.models.luck import load_luck_model
from referee.play.ratings.luck import luck_sums
from referee.play.replay.replay import Replay

# In wins, for each game of a match. CPUs round the model's sums differently.
TOLERANCE = 0.0001
_EVENTS_AT_ONCE = 50_000


class _Game(NamedTuple):
    match_id: int
    # By seat.
    positions: Sequence[int]
    replay: Replay


class LuckAudit:
    def __init__(self, header: Header, rules: Rules) -> None:
        if header.luck_model is None:
            raise InputError("It is scored by luck, and lacks its luck model.")
        model, seats = decode_model(header.luck_model, rules, header.seats), header.seats
        self._header = header
        self._is_published_model = model_hash(model) == header.model_hash
        self._model = load_luck_model(model, rules, seats)
        self._rows = {match.id: row for row, match in enumerate(header.matches)}
        self._sums = np.zeros((len(self._rows), 1 + 2 * seats, seats))
        self._pending: list[_Game] = []
        self._pending_events = 0

    def add(self, match_id: int, positions: Sequence[int], replay: Replay) -> None:
        """Add a game's luck to the sums of its match. The game must follow the rules."""
        self._pending.append(_Game(match_id, positions, replay))
        self._pending_events += len(replay.events)
        if self._pending_events > _EVENTS_AT_ONCE:
            self._flush()

    def packed_sums(self, match_id: int) -> bytes:
        self._flush()
        return pack_sums(self._sums[self._rows[match_id]])

    def wrong_matches(self) -> Iterator[str]:
        self._flush()
        if not self._is_published_model:
            yield "The luck model is not the one whose hash was published."
        for match, due in zip(self._header.matches, self._sums[:, 0], strict=True):
            stated = match.luck or []
            if len(stated) != len(due) or not (abs(due - stated) <= TOLERANCE * match.games).all():
                given = due.round(5).tolist()
                yield f"Match {match.id} records luck of {stated[:12]}, but its games give {given}."

    def _flush(self) -> None:
        games, self._pending, self._pending_events = self._pending, [], 0
        if not games:
            return
        by_seat = self._model.luck_in([game.replay.events for game in games])
        luck = np.take_along_axis(by_seat, np.argsort([game.positions for game in games]), axis=1)
        winners = np.array(
            [-1 if g.replay.winner is None else g.positions[g.replay.winner] for g in games]
        )
        for match_id, run in groupby(range(len(games)), lambda index: games[index].match_id):
            rows = list(run)
            self._sums[self._rows[match_id]] += luck_sums(winners[rows], luck[rows])
