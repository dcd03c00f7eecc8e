"""Which live process takes each seat of a match, and how many more games each may be dealt."""

from collections import Counter
from collections.abc import Mapping, Sequence

from referee.play.match.games import GamesInPlay, LiveMatch
from referee.play.match.live import Identity, LiveBot, LiveBots, identity_of
from referee.play.match.pace import MAX_GAMES, SLOW_PACE
from referee.play.match.spec import MatchSpec

# A bot is jammed when more than this many of its games wait on slower opponents.
_JAMMED = 0.9 * MAX_GAMES


class Seats:
    """The room that the live bots have at one moment.

    A match's games count against the pace of its slowest bots only, so that they take no room from
    a quicker bot's other matches.
    """

    def __init__(self, live: LiveBots, open_games: Mapping[LiveMatch, int]) -> None:
        self._live = live
        self._games_each = {bot: bot.pace.games for bot in live}
        self._open, self._paced = Counter[LiveBot](), Counter[LiveBot]()
        self._thinking = sum(bot.pace.is_slow and bool(bot.cards) for bot in live)
        for match, games in open_games.items():
            self.take(live.among(match.players), games)

    def room_at(self, bots: Sequence[LiveBot]) -> int:
        """How many more games these bots may be dealt together."""
        by_pace = (self._room(bot) for bot in _pace_setters(bots))
        return min(*by_pace, *(MAX_GAMES - self._open[bot] for bot in bots))

    def take(self, bots: Sequence[LiveBot], games: int) -> None:
        for bot in bots:
            self._open[bot] += games
        for bot in _pace_setters(bots):
            self._paced[bot] += games

    def full(self) -> set[Identity]:
        """The bots that have no room in any match, and would gain nothing by another process."""
        return {bot.identity for bot in self._live if self.is_full(bot)}

    def is_full(self, bot: LiveBot) -> bool:
        is_alone = len(self._live.copies(bot.identity)) == 1
        return is_alone and self._room(bot) <= 0 and not self._wants_another(bot)

    def is_jammed(self, bots: Sequence[LiveBot]) -> bool:
        """Whether slower opponents hold up nearly all the games of a bot that sets their pace."""
        return any(self._open[bot] - self._paced[bot] > _JAMMED for bot in _pace_setters(bots))

    def choose(self, spec: MatchSpec, games: GamesInPlay) -> list[LiveBot | None]:
        """Choose a process for each position of a lineup. None means that one must be started.

        No process serves two seats of a game, or is dealt a game twice.
        """
        chosen: list[LiveBot | None] = []
        for bot in spec.lineup:
            copies = self._live.copies(identity_of(bot, games))
            free = [each for each in copies if each not in chosen and not each.has_seen_any(spec)]
            chosen.append(max(free, key=self._room, default=None))
        return chosen

    def wanted_twice(self, bots: Sequence[LiveBot]) -> LiveBot | None:
        """Find one of these bots that has no room, and should get a further process."""
        cramped = (bot for bot in bots if self._room(bot) <= 0 or self.is_jammed([bot]))
        return next(filter(self._wants_another, cramped), None)

    def _wants_another(self, bot: LiveBot) -> bool:
        """Whether slower opponents hold up most of its games, or it could use an idle core."""
        if self._open[bot] - self._paced[bot] > MAX_GAMES // 2:
            return True
        is_few = len(self._live.copies(bot.identity)) < self._live.cores
        return bot.pace.is_slow and is_few and self._has_idle_core

    @property
    def _has_idle_core(self) -> bool:
        """A slow bot waits for its opponents for about half of the time."""
        starting = sum(not bot.is_ready for bot in self._live)
        return self._thinking + starting < 2 * self._live.cores

    def _room(self, bot: LiveBot) -> int:
        by_pace = self._games_each.get(bot, bot.pace.games) - self._paced[bot]
        return min(by_pace, MAX_GAMES - self._open[bot])


def _pace_setters(bots: Sequence[LiveBot]) -> Sequence[LiveBot]:
    slowest = max([bot.pace.seconds for bot in bots], default=0)
    if slowest <= SLOW_PACE:
        return bots
    return [bot for bot in bots if 2 * bot.pace.seconds >= slowest]
