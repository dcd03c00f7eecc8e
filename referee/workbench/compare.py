"""`arena compare`: play two bots until it is clear which is better."""

from collections.abc import Callable, Iterator
from contextlib import closing

from pydantic import BaseModel

from referee.match.sizing import games_per_match
from referee.match.spec import MatchResult
from referee.ratings.luck import LuckModel, luck_model
from referee.ratings.sequential import Comparison, Verdict
from referee.replay.record import decode_games
from referee.workbench.series import ParticipantReport, PlaySetup, play_series

_MIN_MATCH = 10
# Each match is this share of the games before it, so that little is played past the verdict.
_GROWTH = 1 / 4


class CompareReport(BaseModel):
    verdict: Verdict
    games: int
    score: float
    score_error: float
    adjusted_score: float
    adjusted_error: float
    elo: float
    low: float
    high: float
    luck_removed: bool
    seed: str
    # These count all the games that were played, which may be a few more than the verdict needed.
    bots: list[ParticipantReport]


def compare(
    setup: PlaySetup, games: int, stop_early: bool, watch: Callable[[CompareReport], None]
) -> CompareReport:
    model, comparison = luck_model(setup.rules, 2), Comparison(watched=stop_early)
    bots = [ParticipantReport(name=participant.name) for participant in setup.participants]
    spec, pool = setup.spec(), setup.pool()
    sizes = _sizes(games, pool.jobs, games_per_match(setup.rules, 2))
    with closing(play_series(pool, spec, sizes)) as results:
        for result in results:
            for bot, bot_result in zip(bots, result.bots, strict=True):
                bot.add(bot_result)
            is_known = _feed(comparison, result, model, stop_early)
            watch(report := _report(comparison, bool(model), setup.seed, bots))
            if is_known:
                break
    return report


def _sizes(games: int, jobs: int, largest: int) -> Iterator[int]:
    planned = 0
    while planned < games:
        size = min(max(int(planned * _GROWTH / jobs), _MIN_MATCH), largest, games - planned)
        planned += size
        yield size


def _feed(
    comparison: Comparison, result: MatchResult, model: LuckModel | None, stop_early: bool
) -> bool:
    """Add the games in order, and test after each pair, when both bots have had both seats."""
    games = decode_games(result.record)
    lucks = model.luck([game.events for game in games]).tolist() if model else [[0, 0]] * len(games)
    for game, luck in zip(games, lucks, strict=True):
        seat = game.seating.index(0)
        score = 0.5 if game.winner is None else float(game.winner == seat)
        comparison.add(score, luck[seat] - luck[1 - seat])
        if stop_early and game.number % 2 == 0 and comparison.verdict() != "undecided":
            return True
    return False


def _report(
    test: Comparison, luck_removed: bool, seed: str, bots: list[ParticipantReport]
) -> CompareReport:
    elo, low, high = test.elo()
    return CompareReport(
        verdict=test.verdict(),
        games=test.raw.count,
        score=round(test.raw.mean, 5),
        score_error=round(test.raw.error, 5),
        adjusted_score=round(test.adjusted.mean, 5),
        adjusted_error=round(test.adjusted.error, 5),
        elo=round(elo, 2),
        low=round(low, 2),
        high=round(high, 2),
        luck_removed=luck_removed,
        seed=seed,
        bots=bots,
    )
