"""From matches whose games are all over to their results: winners, luck, and the stored record."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from referee.play.match.games import GamesInPlay, LiveMatch
from referee.play.match.spec import MatchResult
from referee.play.models.luck import load_luck_model
from referee.play.replay.record import encode_games


class FinishedGames:
    """A copy of several matches' games, end to end. Scoring them together costs far less."""

    def __init__(self, games: GamesInPlay, matches: Sequence[LiveMatch]) -> None:
        engine, rows = games.engine, np.concatenate([match.rows for match in matches])
        self._events, self._lengths = engine.events(rows), engine.lengths[rows]
        self._table, self._matches = games.table, matches
        self._winning_seats = engine.winner[rows]
        self._positions, self._rng_seeds = games.positions[rows], games.rng_seeds[rows]

    def score(self) -> list[MatchResult]:
        table, seats, positions, luck = self._table, self._winning_seats, self._positions, None
        winners = np.where(seats < 0, -1, positions[np.arange(len(seats)), seats])
        if table.luck_model:
            model = load_luck_model(table.luck_model, table.rules, table.seats)
            luck = np.take_along_axis(
                model.luck(self._events, self._lengths), positions.argsort(axis=1), axis=1
            )
        results, event_starts = [], np.append(0, self._lengths.cumsum())
        ends = accumulate(match.spec.games for match in self._matches)
        for match, end in zip(self._matches, ends, strict=True):
            own = slice(end - match.spec.games, end)
            won = winners[own].tolist()
            for position, result in enumerate(match.results):
                result.wins = won.count(position)
            record = encode_games(
                match.spec.first,
                self._lengths[own],
                seats[own],
                positions[own],
                self._rng_seeds[own],
                self._events[event_starts[own.start] : event_starts[end]],
            )
            its_luck = None if luck is None else luck[own]
            results.append(MatchResult(tuple(match.results), record, winners[own], its_luck))
        return results
