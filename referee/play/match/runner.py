"""Play one match, with all its games in flight at once."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from referee.common.ticks import Tick
from referee.play.match.games import MatchGames
from referee.play.match.player import BotPlayer
from referee.play.match.reference_player import ReferencePlayer
from referee.play.match.spec import BotResult, MatchProgress, MatchResult, MatchSpec, ReportProgress
from referee.play.match.warm import WarmSandboxes
from referee.play.models.luck import load_luck_model

_PROGRESS_SECONDS = 0.25


class Player(Protocol):
    def take_turns(self, games: MatchGames, position: int, tick: Tick) -> None:
        """Take at least one step with the games that wait for this player."""

    def finish(self) -> BotResult: ...

    def close(self) -> None: ...


class Supervisor(Protocol):
    """A watcher of a match, which may pause it between batches, when no bot's clock is running."""

    def report(self, progress: MatchProgress) -> None: ...

    def wants_pause(self) -> bool: ...

    def wait_until_resumed(self) -> None: ...


def play_match(spec: MatchSpec, warm: WarmSandboxes, supervisor: Supervisor) -> MatchResult:
    warm.prepare_for(spec)
    players = [BotPlayer(bot, spec, warm) for bot in spec.lineup]

    def pause_if_wanted() -> None:
        if supervisor.wants_pause():
            paused = [player for player in players if player.pause()]
            supervisor.wait_until_resumed()
            for player in paused:
                player.resume()

    others = [ReferencePlayer(spec.reference)] * spec.other_seats if spec.reference else []
    try:
        return play_among([*players, *others], spec, supervisor.report, pause_if_wanted)
    except BaseException:
        warm.close()
        raise


def play_among(
    players: Sequence[Player],
    spec: MatchSpec,
    report: ReportProgress = lambda progress: None,
    between_batches: Callable[[], None] = lambda: None,
) -> MatchResult:
    """Play a match, asking one player at a time, so it uses one core and each wait is one bot's."""
    games = MatchGames(spec, len(players))
    due = time.monotonic() + _PROGRESS_SECONDS

    def tick(position: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            report(MatchProgress(games.progress(), position))
            due = time.monotonic() + _PROGRESS_SECONDS

    try:
        while not games.is_finished:
            for position, player in enumerate(players):
                if games.waiting(position).size:
                    player.take_turns(games, position, partial(tick, position))
                    tick(position)
                    between_batches()
        results = tuple(player.finish() for player in players)
    finally:
        for player in players:
            player.close()

    for position, result in enumerate(results):
        result.wins = games.wins(position)
    model = spec.luck_model and load_luck_model(spec.luck_model, spec.rules, len(players))
    return MatchResult(
        results, games.encode(), games.winners(), games.luck(model) if model else None
    )
