"""How much of the dispatcher's time each owner has had lately."""

import math

from referee.contest.dispatch.job import Owner

HALF_LIFE = 60.0
_FIRST_TIER_SECONDS = 15.0
_TIER_RATIO = 1.2
_NEGLIGIBLE_SECONDS = 0.01


class Usage:
    """Seconds that jobs spent waiting for each owner's bots, with exponential decay."""

    def __init__(self) -> None:
        self._seconds: dict[Owner | None, float] = {}

    def add(self, owner: Owner | None, seconds: float) -> None:
        self._seconds[owner] = self._seconds.get(owner, 0) + seconds

    def decay(self, elapsed: float) -> None:
        factor = 0.5 ** (elapsed / HALF_LIFE)
        self._seconds = {
            owner: seconds * factor
            for owner, seconds in self._seconds.items()
            if seconds > _NEGLIGIBLE_SECONDS
        }

    def of(self, owner: Owner | None) -> float:
        return self._seconds.get(owner, 0)

    def tier(self, owner: Owner | None) -> int:
        """Give an owner's tier of usage: 0 below 15 seconds, and one more for each further 20%.

        Owners in one tier count as equal, so that their matches can be played in dense blocks.
        """
        ratio = self.of(owner) / _FIRST_TIER_SECONDS
        return 0 if ratio < 1 else 1 + int(math.log(ratio, _TIER_RATIO))
