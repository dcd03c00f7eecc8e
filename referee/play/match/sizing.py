"""How long a ruleset's games are, and so how many fit in one match."""

import itertools
import math
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

from arena_sdk import Game, Move, Rules
from arena_sdk._engine import Engine, engine_of
from referee.common.limits import Limits

MAX_GAMES_PER_MATCH = 1000
# A match is held in memory whole.
EVENTS_PER_MATCH = 1_500_000
# A sample ends after this many games or events, whichever comes first.
_SAMPLE_GAMES, _SAMPLE_EVENTS = 100, 100_000

Policy: TypeAlias = Callable[[Sequence[Move]], Move]


@lru_cache(maxsize=64)
def games_per_match(rules: Rules, seats: int) -> int:
    """Work out how many games fit in a match's budget of events, even if bots drag them out."""
    policies: list[Policy] = [_lowest_count, random.Random(0).choice]
    events = max(_upper_mean_events(rules, seats, policy) for policy in policies)
    return max(min(int(EVENTS_PER_MATCH / events), MAX_GAMES_PER_MATCH), 1)


@lru_cache(maxsize=64)
def decisions_per_game(rules: Rules, seats: int) -> float:
    """Estimate a game's decisions, from a few games between bots that play the highest count."""
    games = itertools.islice(_games(rules, seats, _highest_count), 20)
    return statistics.fmean(game.plays for game in games)


def seconds_per_game(rules: Rules, seats: int, limits: Limits) -> float:
    """Estimate what one game adds to the clock of one of its bots."""
    decisions = decisions_per_game(rules, seats) / seats
    return decisions * limits.clock_increment + limits.clock_per_game


def whole_clock_seconds(rules: Rules, seats: int, limits: Limits, games: int) -> float:
    """About how long the games would take on one core, if every bot used all its time."""
    return games * seats * seconds_per_game(rules, seats, limits)


def _upper_mean_events(rules: Rules, seats: int, policy: Policy) -> float:
    """The mean of a sample plus three standard errors, with an allowance for a tail that it missed.

    By the rule of three, what never happened in n games may still happen in 3 of every n. So three
    games that run to `max_plays` are added.
    """
    lengths, plays = list[int](), 0
    for game in itertools.islice(_games(rules, seats, policy), _SAMPLE_GAMES):
        lengths.append(len(game.events))
        plays += game.plays
        if sum(lengths) > _SAMPLE_EVENTS:
            break
    longest = max(*lengths, rules.max_plays * sum(lengths) / max(plays, 1))
    error = statistics.pstdev(lengths) / math.sqrt(len(lengths))
    return min(statistics.fmean([*lengths, *[longest] * 3]) + 3 * error, longest)


def _games(rules: Rules, seats: int, policy: Policy) -> Iterator[Engine]:
    rng = random.Random(0)
    while True:
        game = Game(rules, seats, rng)
        while not game.is_over:
            game.play(policy(game.moves))
        yield engine_of(game)


def _lowest_count(moves: Sequence[Move]) -> Move:
    return min(moves, key=lambda move: move.count)


def _highest_count(moves: Sequence[Move]) -> Move:
    return max(moves, key=lambda move: move.count)
