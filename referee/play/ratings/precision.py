"""How many games each lineup needs, for every interval to be within a number of Elo.

An interval shrinks with the square root of a bot's games, so its width now says how many the bot
needs in all. The fewer games that width rests on, the more cautious the next round is.
"""

import bisect
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from referee.play.ratings.elo import ELO_PER_ABILITY, Z95, Floats, Integers

# With fewer games than this, a bot's width says nothing.
_MEASURABLE_GAMES = 40
# Until something is measured: the gain from taking luck out, and the share of the need to play.
_GAIN_HEADS_UP, _GAIN_AT_MORE_SEATS = 4, 2.5
_FIRST_ROUND = 0.6
# A round gives a bot that is still too wide at least this many times its games.
_LEAST_GROWTH = 1.1
# The default cap is this many times what even bots need by wins alone.
_CAP = 6
# A bot is lopsided if its wins or its losses are under the first share of an even bot's. It is
# also lopsided under the second, if it needs this many times the usual games, and that is not few.
_HOPELESS, _UNEVEN = 0.1, 0.5
_TIMES_USUAL = 3
_FEW_GAMES = 20_000


@dataclass(frozen=True)
class Field:
    """A tournament's games so far. Bots are numbers from 0."""

    # A row for each lineup that has played, and its games.
    lineups: Integers
    lineup_games: Integers
    # How many lineups the round robin has, with those that have not played.
    due_lineups: int
    # By bot. A margin is half of its interval, or NaN if it has none.
    games: Integers
    wins: Integers
    margins: Floats
    removes_luck: bool


class Forecast:
    """A forecast of the games that each lineup needs. The field must have bots to fill a table."""

    def __init__(self, field: Field, target: float, cap: int | None, largest: int) -> None:
        """`cap` is the organiser's and `largest` the platform's, both in games a lineup."""
        self._field = field
        self._target = target
        self._bots, self._seats = len(field.games), int(field.lineups.shape[1])
        self._lineups_each = field.due_lineups * self._seats / self._bots
        default = self._in_whole_turns(_CAP * self._even_need / self._lineups_each)
        self.cap = min(cap or default, largest)

    @cached_property
    def is_wide(self) -> NDArray[np.bool_]:
        return ~(self._field.margins <= self._target)

    @cached_property
    def is_lopsided(self) -> NDArray[np.bool_]:
        """Whether each bot's results are so uneven that no round waits for its wide interval."""
        won = self._field.wins / np.maximum(self._field.games, 1)
        evenness = np.minimum(won * self._seats, (1 - won) * self._seats / (self._seats - 1))
        costly = max(_TIMES_USUAL * self._usual_need, _FEW_GAMES * self._seats / self._bots)
        is_uneven = (evenness < _HOPELESS) | ((evenness < _UNEVEN) & (self._needs > costly))
        is_lopsided: NDArray[np.bool_] = is_uneven & self._is_measured & self.is_wide
        return is_lopsided

    def next_round(self) -> int:
        """The number of games that every lineup should have after the next round."""
        games = np.maximum(self._field.games, 1)
        # Of each bot's need: half while it rests on few games, rising to a tenth over with many.
        share = np.where(self._is_measured, np.maximum(1.1 - 4 / np.sqrt(games), 0.5), 1)
        return self._games_to_reach(self._needs * (share if self._has_usual else _FIRST_ROUND))

    def last_round(self) -> int:
        """The games that every lineup will probably have in the end."""
        return self._games_to_reach(self._needs)

    def games_to_play(self, per_lineup: int) -> int:
        played = self._field.lineup_games
        unplayed = max(self._field.due_lineups - len(played), 0)
        return int(np.maximum(per_lineup - played, 0).sum()) + unplayed * per_lineup

    @property
    def _even_need(self) -> float:
        """The games that a bot needs among its equals, by wins alone."""
        variance = self._seats**2 / (self._seats - 1) * (1 - 1 / self._bots) ** 2
        return variance * (Z95 * ELO_PER_ABILITY / self._target) ** 2

    @cached_property
    def _is_measured(self) -> NDArray[np.bool_]:
        return (self._field.games >= _MEASURABLE_GAMES) & np.isfinite(self._field.margins)

    @property
    def _has_usual(self) -> bool:
        """A few bots that met only each other say little about the rest."""
        return bool(2 * self._is_measured.sum() > self._bots)

    @cached_property
    def _measured_needs(self) -> Floats:
        return self._field.games * (self._field.margins / self._target) ** 2

    @cached_property
    def _usual_need(self) -> float:
        if self._has_usual:
            usual = float(np.median(self._measured_needs[self._is_measured]))
            # Where most bots are lopsided, their need is no guide to a newcomer's.
            return min(usual, 2 * self._even_need)
        gain = _GAIN_HEADS_UP if self._seats == 2 else _GAIN_AT_MORE_SEATS
        return self._even_need / (gain if self._field.removes_luck else 1)

    @cached_property
    def _needs(self) -> Floats:
        return np.where(self._is_measured, self._measured_needs, self._usual_need)

    def _games_to_reach(self, needs: Floats) -> int:
        """The fewest games a lineup that give each bot its need, within the cap."""
        field = self._field
        needs = np.maximum(needs, _LEAST_GROWTH * field.games) * (self.is_wide & ~self.is_lopsided)
        needs = np.maximum(needs, _MEASURABLE_GAMES)
        bots = field.lineups.ravel()
        has_all = len(field.lineups) >= field.due_lineups
        played = np.bincount(bots, minlength=self._bots)
        unplayed = np.where(has_all & (played > 0), 0, np.maximum(self._lineups_each - played, 0))

        def is_enough(per_lineup: int) -> bool:
            games = np.maximum(field.lineup_games, per_lineup).repeat(self._seats)
            totals = np.bincount(bots, games, self._bots) + unplayed * per_lineup
            return bool((totals >= needs).all())

        fewest = bisect.bisect_left(range(self.cap), True, key=is_enough)
        everywhere = int(field.lineup_games.min()) if has_all else 0
        if has_all and fewest <= everywhere:
            return min(everywhere, self.cap)
        return min(self._in_whole_turns(fewest), self.cap)

    def _in_whole_turns(self, games: float) -> int:
        """So that every bot has every seat equally often."""
        return self._seats * max(math.ceil(games / self._seats), 1)
