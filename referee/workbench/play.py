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
from referee.match.spec import MatchResult, MatchSpec, games_per_match
from referee.match.warm import WarmSandboxes
from referee.replay.files import json_line
from referee.replay.record import decode_games
from referee.replay.replay import Replay
from referee.text import Show
from referee.workbench.series import GuestReport, Setting, play_series

# Fewer games than this are not worth starting more sandboxes for.
_SMALLEST_SHARE = 250


class PlayReport(BaseModel):
    games: int
    decisions: int
    seconds: float
    seed: str
    rules: str
    bots: list[GuestReport]


def play(
    setting: Setting,
    games: int,
    replays: TextIO | None,
    show: Show = lambda done, total: None,
    person: Callable[[], Player] | None = None,
) -> PlayReport:
    spec = replace(setting.spec(), measure_memory=True)
    reports = [GuestReport(name=guest.name) for guest in setting.guests]
    lineup = [(guest.name, None) for guest in setting.guests]
    started = finished = time.monotonic()
    results = (
        _with_person(setting, spec, games, person) if person else _alone(setting, spec, games, show)
    )
    with closing(results):
        for result in results:
            finished = time.monotonic()
            for report, share in zip(reports, result.bots, strict=True):
                report.add(share)
            if replays:
                for game in decode_games(result.record):
                    replay = Replay.of(game, "play", setting.rules, lineup)
                    replays.write(json_line(replay.to_json()))
    return PlayReport(
        games=games,
        decisions=sum(report.decisions for report in reports),
        seconds=round(finished - started, 3),
        seed=setting.seed,
        rules=setting.rules.name,
        bots=reports,
    )


def _alone(
    setting: Setting, spec: MatchSpec, games: int, show: Show
) -> Generator[MatchResult, None, None]:
    pool = setting.pool()
    share = max(math.ceil(games / pool.jobs), _SMALLEST_SHARE)
    size = min(share, games_per_match(setting.rules, len(setting.guests)))
    sizes = (min(size, games - start) for start in range(0, games, size))
    return play_series(pool, spec, sizes, lambda done: show(done, games))


def _with_person(
    setting: Setting, spec: MatchSpec, games: int, person: Callable[[], Player]
) -> Generator[MatchResult, None, None]:
    """One game at a time, in this process."""
    with closing(WarmSandboxes()) as warm:
        for number in range(1, games + 1):
            match, bots = replace(spec, first=number), iter(spec.lineup)
            players = [
                BotPlayer(next(bots), match, warm) if guest.bundle else person()
                for guest in setting.guests
            ]
            yield play_among(players, match, lambda games: None)
