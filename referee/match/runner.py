"""Play one match, with all its games in flight at once."""

import time
from collections.abc import Sequence
from typing import Protocol

from referee.match.connection import Tick
from referee.match.player import BotPlayer
from referee.match.spec import BotResult, GamesCallback, MatchResult, MatchSpec
from referee.match.table import SeatState, Table
from referee.match.warm import WarmSandboxes
from referee.replay.record import encode_games

_PROGRESS_SECONDS = 0.25


class Player(Protocol):
    queue: list[SeatState]

    def take_turns(self, tick: Tick) -> None: ...

    def finish(self) -> BotResult: ...

    def close(self) -> None: ...


def play_match(spec: MatchSpec, warm: WarmSandboxes, progress: GamesCallback) -> MatchResult:
    warm.make_room(spec)
    try:
        return play_among([BotPlayer(bot, spec, warm) for bot in spec.lineup], spec, progress)
    except BaseException:
        warm.close()
        raise


def play_among(players: Sequence[Player], spec: MatchSpec, progress: GamesCallback) -> MatchResult:
    """Bots are asked one at a time, so a match uses one core and each wait is one bot's."""
    queues = [player.queue for player in players]
    tables = [Table(spec, spec.first + index, queues) for index in range(spec.games)]
    due = time.monotonic() + _PROGRESS_SECONDS

    def tick() -> None:
        nonlocal due
        if time.monotonic() > due:
            progress(sum(table.progress() for table in tables))
            due = time.monotonic() + _PROGRESS_SECONDS

    try:
        while any(queues):
            for player in players:
                if player.queue:
                    player.take_turns(tick)
                    tick()
        results = tuple(player.finish() for player in players)
    finally:
        for player in players:
            player.close()

    games = [table.finish() for table in tables]
    for game in games:
        if game.winner is not None:
            results[game.seating[game.winner]].wins += 1
    return MatchResult(results, encode_games(games))
