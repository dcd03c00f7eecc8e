"""`arena compare`: play two bots until it is clear which is better.

With no field, NEW sits among copies of OLD. With a field, they share a table and the field takes
the other seats in turn. Heads-up there are none, so each plays the field itself, on the same deals.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np
from pydantic import BaseModel

from referee.common.errors import InputError
from referee.common.limits import check_games
from referee.play.match.deals import deal_key
from referee.play.match.sizing import games_per_match
from referee.play.match.spec import MatchResult, MatchSpec
from referee.play.models.catalogue import read_luck_model
from referee.play.ratings.sequential import Comparison, FieldComparison, Verdict
from referee.play.workbench.series import ParticipantReport, PlaySetup, play_series

MAX_FIELD = 20
_NEW, _OLD = 0, 1
_MIN_MATCH = 10
# Each round of matches is this share of the games before it, so little is played past the verdict.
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
    # NEW, OLD and the field. These count all the games that were played, which may be a few more
    # than the verdict needed. OLD's figures are those of all its copies together.
    bots: list[ParticipantReport]
    rules: str
    seats: int
    field: list[str]
    # Only with a field.
    old_score: float | None


@dataclass(frozen=True)
class _Table:
    # Indexes of participants, by position.
    lineup: tuple[int, ...]
    # Tables with the same number get the same deals.
    deals: int


def check_field(field: Sequence[object]) -> None:
    if len(field) > MAX_FIELD:
        raise InputError(f"A field may have at most {MAX_FIELD} bots, not {len(field)}.")


def compare(
    setup: PlaySetup,
    seats: int,
    exactly: int | None,
    at_most: int,
    watch: Callable[[CompareReport], None] = lambda report: None,
) -> CompareReport:
    """Play NEW and OLD until it is clear which is better, or for `exactly` so many games.

    The participants are NEW, OLD and the field. Every table plays equally many games.
    """
    stop_early, games = exactly is None, at_most if exactly is None else exactly
    check_games(games, "max_games" if stop_early else "games")
    setup.require_bots("compare")
    field, model = len(setup.participants) - 2, read_luck_model(setup.rules, seats)
    test = FieldComparison(stop_early, seats) if field else Comparison(stop_early, seats)
    bots = [ParticipantReport(name=participant.name) for participant in setup.participants]
    spec = setup.spec_at(seats=seats, luck_model=model)
    tables, pool = _tables(seats, field), setup.pool(spec.table)
    specs = [_at_table(spec, table) for table in tables]
    each, largest = -(-games // len(tables)), games_per_match(setup.rules, seats)
    matches = (
        one._replace(first=first, games=size)
        for first, size in _rounds(each, pool.jobs, largest)
        for one in specs
    )
    played = 0
    with closing(play_series(pool, matches)) as series:
        while results := list(islice(series, len(tables))):
            for table, result in zip(tables, results, strict=True):
                for index, bot_result in zip(table.lineup, result.bots, strict=True):
                    setup.require_started(index, bot_result)
                    bots[index].add(bot_result)
            played, is_known = _feed(test, tables, results, played, stop_early)
            watch(report := _report(test, setup, seats, played * len(tables), bool(model), bots))
            if is_known:
                break
    return report


def _tables(seats: int, field: int) -> list[_Table]:
    if not field:
        return [_Table((_NEW, *[_OLD] * (seats - 1)), 0)]
    if seats == 2:
        return [_Table((own, 2 + turn), turn) for turn in range(field) for own in (_NEW, _OLD)]
    others = {
        tuple(sorted(2 + (turn + seat) % field for seat in range(seats - 2)))
        for turn in range(field)
    }
    return [_Table((_NEW, _OLD, *some), turn) for turn, some in enumerate(sorted(others))]


def _at_table(spec: MatchSpec, table: _Table) -> MatchSpec:
    lineup = tuple(spec.lineup[index] for index in table.lineup)
    key = deal_key(spec.deal_key, [("table", table.deals)]) if table.deals else spec.deal_key
    return spec._replace(lineup=lineup, deal_key=key)


def _rounds(games: int, jobs: int, largest: int) -> Iterator[tuple[int, int]]:
    """The first game and the number of games, for one match at each table."""
    planned = 0
    while planned < games:
        size = min(max(int(planned * _GROWTH / jobs), _MIN_MATCH), largest, games - planned)
        yield planned + 1, size
        planned += size


def _feed(
    test: Comparison,
    tables: Sequence[_Table],
    results: Sequence[MatchResult],
    played: int,
    stop_early: bool,
) -> tuple[int, bool]:
    """Add the games in order, and test whenever every bot has had every seat at every table.

    Returns how many games each table has had, and whether there is a verdict.
    """
    new, old = (_scores(own, tables, results) for own in (_NEW, _OLD))
    for number, (of_new, of_old) in enumerate(zip(new, old, strict=True), start=played + 1):
        for one, other in zip(of_new, of_old, strict=True):
            if isinstance(test, FieldComparison):
                test.add_both(one, other)
            else:
                test.add(*one)
        if stop_early and number % len(tables[0].lineup) == 0 and test.verdict() != "undecided":
            return number, True
    return number, False


def _scores(
    participant: int, tables: Sequence[_Table], results: Sequence[MatchResult]
) -> list[list[tuple[float, float]]]:
    """By game, and by table at which it sits: its score and its luck. No winner is a tie."""
    columns = []
    for table, result in zip(tables, results, strict=True):
        if participant in table.lineup:
            position = table.lineup.index(participant)
            score = np.where(result.winners < 0, 1 / len(table.lineup), result.winners == position)
            luck = np.zeros_like(score) if result.luck is None else result.luck[:, position]
            columns.append(zip(score.tolist(), luck.tolist(), strict=True))
    return [list(game) for game in zip(*columns, strict=True)]


def _report(
    test: Comparison,
    setup: PlaySetup,
    seats: int,
    games: int,
    luck_removed: bool,
    bots: list[ParticipantReport],
) -> CompareReport:
    elo, low, high = test.elo()
    return CompareReport(
        verdict=test.verdict(),
        games=games,
        score=round(test.raw.mean, 5),
        score_error=round(test.raw.error, 5),
        adjusted_score=round(test.adjusted.mean, 5),
        adjusted_error=round(test.adjusted.error, 5),
        elo=round(elo, 2),
        low=round(low, 2),
        high=round(high, 2),
        luck_removed=luck_removed,
        seed=setup.seed,
        bots=bots,
        rules=setup.rules.name,
        seats=seats,
        field=[bot.name for bot in bots[2:]],
        old_score=round(test.old.raw.mean, 5) if isinstance(test, FieldComparison) else None,
    )
