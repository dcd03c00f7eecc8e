"""From matches whose games are all over to their results: winners, luck, and the stored record."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from referee.play.match.games import GamesInPlay, LiveMatch
from referee.play.match.spec import MatchResult
from referee.play.models.luck import load_luck_model
from referee.play.replay.record import encode_games


def score(games: GamesInPlay, matches: Sequence[LiveMatch]) -> list[MatchResult]:
    """Score several matches together, which costs far less than one at a time."""
    engine, table = games.engine, games.table
    rows = np.concatenate([match.rows for match in matches])
    lengths, events, seats = engine.lengths[rows], engine.events(rows), engine.winner[rows]
    positions, rng_seeds = games.positions[rows], games.rng_seeds[rows]
    winners = np.where(seats < 0, -1, positions[np.arange(len(rows)), seats])
    luck = None
    if table.luck_model:
        by_seat = load_luck_model(table.luck_model, table.rules, table.seats).luck(events, lengths)
        luck = np.take_along_axis(by_seat, positions.argsort(axis=1), axis=1)

    results, event_starts = [], np.append(0, lengths.cumsum())
    for match, end in zip(matches, accumulate(m.spec.games for m in matches), strict=True):
        own = slice(end - match.spec.games, end)
        won = winners[own].tolist()
        for position, result in enumerate(match.results):
            result.wins = won.count(position)
        its_events = events[event_starts[own.start] : event_starts[end]]
        record = encode_games(
            match.spec.first, lengths[own], seats[own], positions[own], rng_seeds[own], its_events
        )
        its_luck = None if luck is None else luck[own]
        results.append(MatchResult(tuple(match.results), record, winners[own], its_luck))
    return results
