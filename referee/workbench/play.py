"""`arena play`: a number of unrated games."""

import math
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import TextIO

from pydantic import BaseModel

from referee.match.player import BotPlayer
from referee.match.runner import Player, play_among
from referee.match.sizing import games_per_match
from referee.match.spec import MatchResult, MatchSpec
from referee.match.warm import WarmSandboxes
from referee.ratings.elo import share_interval
from referee.replay.files import json_line
from referee.replay.record import decode_games
from referee.replay.replay import Replay
from referee.text import ProgressCallback
from referee.workbench.series import ParticipantReport, PlaySetup, play_series

# Fewer games than this are not worth starting more sandboxes for.
_MIN_SHARE = 250


class PlayedBot(ParticipantReport):
    # The 95% interval of its share of wins.
    share_low: float = 0.0
    share_high: float = 1.0


class PlayReport(BaseModel):
    games: int
    decisions: int
    seconds: float
    seed: str
    rules: str
    seats: int
    bots: list[PlayedBot]


def play(
    setup: PlaySetup,
    games: int,
    replays: TextIO | None,
    show: ProgressCallback = lambda done, total: None,
    human: Callable[[], Player] | None = None,
) -> PlayReport:
    spec = replace(setup.spec(), measure_memory=True)
    reports = [PlayedBot(name=participant.name) for participant in setup.participants]
    lineup = [(participant.name, None) for participant in setup.participants]
    started = finished = time.monotonic()
    results = (
        _with_human(setup, spec, games, human) if human else _bots_only(setup, spec, games, show)
    )
    with closing(results):
        for result in results:
            finished = time.monotonic()
            for report, bot_result in zip(reports, result.bots, strict=True):
                report.add(bot_result)
            if replays:
                for game in decode_games(result.record):
                    replay = Replay.of(game, "play", setup.rules, lineup)
                    replays.write(json_line(replay.to_json()))
    for report in reports:
        report.share_low, report.share_high = (
            round(end, 5) for end in share_interval(report.wins, games)
        )
    return PlayReport(
        games=games,
        decisions=sum(report.decisions for report in reports),
        seconds=round(finished - started, 3),
        seed=setup.seed,
        rules=setup.rules.name,
        seats=len(reports),
        bots=reports,
    )


def _bots_only(
    setup: PlaySetup, spec: MatchSpec, games: int, show: ProgressCallback
) -> Generator[MatchResult, None, None]:
    pool = setup.pool(len(setup.participants))
    share = max(math.ceil(games / pool.jobs), _MIN_SHARE)
    size = min(share, games_per_match(setup.rules, len(setup.participants)))
    matches = (
        replace(spec, first=start + 1, games=min(size, games - start))
        for start in range(0, games, size)
    )
    return play_series(pool, matches, lambda done: show(done, games))


def _with_human(
    setup: PlaySetup, spec: MatchSpec, games: int, human: Callable[[], Player]
) -> Generator[MatchResult, None, None]:
    """One game at a time, in this process."""
    with closing(WarmSandboxes()) as warm:
        for number in range(1, games + 1):
            match, bots = replace(spec, first=number), iter(spec.lineup)
            players = [
                BotPlayer(next(bots), match, warm) if participant.bundle else human()
                for participant in setup.participants
            ]
            yield play_among(players, match)
