"""Bots that follow the reference player, which ships with the package, too closely."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from referee.contest.integrity.reports import Finding
from referee.play.replay.replay import Replay
from referee.play.review.costs import Subject, judge

_GAMES_EACH = 40
_LEAST_DECISIONS, _CLOSE_SHARE = 200, 0.9


class ReferenceSample:
    """A few games of each of the named bots, kept to compare with the reference player."""

    def __init__(self, names: Sequence[str]) -> None:
        self._lacking = Counter(dict.fromkeys(names, _GAMES_EACH))
        self._subjects: list[Subject] = []

    def add(self, replays: Sequence[Replay]) -> None:
        for replay in replays:
            for seat, name in enumerate(replay.seats):
                if self._lacking[name]:
                    self._lacking[name] -= 1
                    self._subjects.append((replay, seat))

    def findings(self) -> Iterator[Finding]:
        decisions, agreed = Counter[str](), Counter[str]()
        for judged in judge(self._subjects):
            names = np.array([replay.seats for replay in judged.replays])[judged.game, judged.seat]
            decisions.update(names[judged.had_choice].tolist())
            agreed.update(names[judged.had_choice & (judged.costs == 0)].tolist())
        shares = {name: agreed[name] / n for name, n in decisions.items() if n >= _LEAST_DECISIONS}
        for name, share in sorted(shares.items()):
            if share >= _CLOSE_SHARE:
                yield Finding(
                    kind="plays-like-reference",
                    bots=[name],
                    evidence=f"{name} made the reference player's move in {agreed[name]:,} of "
                    f"{decisions[name]:,} choices, which is {share:.0%}. The median entry makes it "
                    f"in {np.median(list(shares.values())):.0%}.",
                )
