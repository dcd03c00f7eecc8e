"""The few matches that give a newcomer its first rating. They go ahead of a round under way."""

import numpy as np
from numpy.typing import NDArray

from referee.contest.dispatch.backlog import NOBODY, Backlog, Positions

FIRST_LINEUPS = 8


class FirstMatches:
    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        # By newcomer, in the order in which they came: the ids of its first matches.
        self._ids: dict[int, list[int]] = {}
        self._rng = np.random.default_rng(0)

    def choose(
        self, newcomer: int, is_rated: NDArray[np.bool_], is_slow: NDArray[np.bool_]
    ) -> None:
        """Choose a match from each of a few of the newcomer's lineups. The arrays go by bot.

        House bots come first, since they range from weak to strong. The other opponents are drawn
        from the whole field, if possible among those that are rated and quick.
        """
        backlog = self._backlog
        its_own = np.flatnonzero(backlog.is_waiting & (backlog.lineups == newcomer).any(axis=0))
        lineups, earliest = np.unique(backlog.lineups[:, its_own], axis=1, return_index=True)
        is_opponent = (lineups != newcomer) & (lineups != NOBODY)
        is_house = np.array([bot.owner is None for bot in backlog.bots])

        def opponents_that(has_trait: NDArray[np.bool_]) -> NDArray[np.intp]:
            counts: NDArray[np.intp] = (is_opponent & has_trait[lineups]).sum(axis=0)
            return counts

        # The last key counts most.
        order = np.lexsort(
            (
                self._rng.random(len(earliest)),
                opponents_that(is_slow),
                opponents_that(~is_rated),
                -opponents_that(is_house),
            )
        )
        self._ids[newcomer] = backlog.ids[its_own[earliest[order[:FIRST_LINEUPS]]]].tolist()

    def waiting(self) -> dict[int, Positions]:
        """Give each newcomer's first matches that are not over, and forget those who have none."""
        backlog = self._backlog
        found = {bot: backlog.positions(ids) for bot, ids in self._ids.items()}
        self._ids = {
            bot: ids for bot, ids in self._ids.items() if backlog.is_waiting[found[bot]].any()
        }
        return {bot: found[bot][backlog.is_waiting[found[bot]]] for bot in self._ids}
