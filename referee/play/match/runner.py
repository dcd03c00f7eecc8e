"""Play one match in this process, one player at a time: for a table with a person at it."""

import asyncio
from collections.abc import Sequence
from contextlib import closing
from typing import Protocol

from referee.play.match.games import GamesInPlay
from referee.play.match.player import BotPlayer
from referee.play.match.scoring import FinishedGames
from referee.play.match.spec import MatchBot, MatchResult, MatchSpec


class LocalPlayer(Protocol):
    """A player with no sandbox and no clock."""

    def take_turns(self, games: GamesInPlay, number: int) -> None:
        """Take at least one step with the turns that wait for the player with that number."""


def play_among(players: Sequence[MatchBot | LocalPlayer], spec: MatchSpec) -> MatchResult:
    """Play a match among these players, who take the place of its lineup."""
    games, numbers = GamesInPlay(spec.table, spec.games), range(1, len(players) + 1)
    seated = {
        number: BotPlayer(number, player, games) if isinstance(player, MatchBot) else player
        for number, player in zip(numbers, players, strict=True)
    }
    bots = [player for player in seated.values() if isinstance(player, BotPlayer)]
    match = games.join(spec, numbers)
    games.deal([(match, spec.games)])
    # Unlike `asyncio.run`, a bare loop lets Ctrl-C interrupt a person's turn.
    with closing(asyncio.new_event_loop()) as loop:
        try:
            for bot in bots:
                bot.join(match)
            while games.open_games()[match]:
                for number, player in seated.items():
                    if isinstance(player, BotPlayer):
                        loop.run_until_complete(player.take_turns())
                    elif games.waiting(number).size:
                        player.take_turns(games, number)
            for bot in bots:
                loop.run_until_complete(bot.measure())
                bot.leave(match)
        finally:
            for bot in bots:
                loop.run_until_complete(bot.stop())
    return FinishedGames(games, [match]).score()[0]
