"""From the results of matches to a ranking. It reads nothing else, so `verify` can use it too."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from arena_sdk import Rules
from arena_sdk._engine import coins
from referee.ratings import elo
from referee.results.reports import Meeting, Standing
from referee.store.results import PlayedMatch


class Entrant(NamedTuple):
    name: str
    version: int
    house: bool = False
    owner: str | None = None


class Tally:
    """`entrants` is keyed by the ids used in lineups, and ordered by name."""

    def __init__(
        self,
        rules: Rules,
        seats: int,
        entrants: Mapping[int, Entrant],
        played: Iterable[PlayedMatch],
    ) -> None:
        self._entrants = entrants
        self._games: dict[tuple[int, ...], int] = {}
        self._wins: dict[tuple[int, ...], Sequence[int]] = {}
        self._faults: dict[int, Counter[str]] = {id: Counter() for id in entrants}
        for match in played:
            self._add(match)
        self.standings = self._rank(rules, seats)

    def meetings(self, bots: Collection[int], opponents: Collection[int]) -> list[Meeting]:
        """The head-to-head record of each of `bots` against each of `opponents` that it has met."""
        totals: dict[tuple[int, int], list[int]] = {}
        wanted = set(bots)
        for lineup, wins in self._wins.items():
            if wanted.isdisjoint(lineup):
                continue
            for bot, won in zip(lineup, wins, strict=True):
                for other, lost in zip(lineup, wins, strict=True):
                    if bot != other and bot in wanted and other in opponents:
                        total = totals.setdefault((bot, other), [0, 0, 0])
                        total[:] = total[0] + self._games[lineup], total[1] + won, total[2] + lost
        names = {id: entrant.name for id, entrant in self._entrants.items()}
        meetings = (
            Meeting(bot=names[a], opponent=names[b], games=games, wins=won, opponent_wins=lost)
            for (a, b), (games, won, lost) in totals.items()
        )
        return sorted(meetings, key=lambda meeting: (meeting.bot, meeting.opponent))

    def _add(self, match: PlayedMatch) -> None:
        before = self._wins.get(match.lineup)
        self._wins[match.lineup] = (
            [sum(pair) for pair in zip(before, match.wins, strict=True)] if before else match.wins
        )
        self._games[match.lineup] = self._games.get(match.lineup, 0) + match.games
        for position, faults in match.faults.items():
            self._faults[match.lineup[position]].update(faults)

    def _rank(self, rules: Rules, seats: int) -> dict[int, Standing]:
        games, wins, decided = (dict.fromkeys(self._entrants, 0) for _ in range(3))
        for lineup, results in self._wins.items():
            played, won_by_any = self._games[lineup], sum(results)
            for id, won in zip(lineup, results, strict=True):
                games[id] += played
                wins[id] += won
                decided[id] += won_by_any
        number = {id: n for n, id in enumerate(id for id in self._entrants if decided[id])}
        ratings, apart = self._rate(number)
        gain, loss = coins(rules, seats, winner=0)[:2]

        standings = {}
        for rank, id in enumerate([*ratings, *(id for id in games if id not in number)], start=1):
            rating, low, high = ratings.get(id, (None, None, None))
            standings[id] = Standing(
                **self._entrants[id]._asdict(),
                rank=rank,
                elo=rating,
                low=low,
                high=high,
                games=games[id],
                wins=wins[id],
                faults=dict(sorted(self._faults[id].items())),
                coins=gain * wins[id] + loss * (decided[id] - wins[id]) if rules.betting else None,
                ahead_of_next=apart.get(id),
            )
        return standings

    def _rate(
        self, number: Mapping[int, int]
    ) -> tuple[dict[int, tuple[float, float, float]], dict[int, bool]]:
        """Each rating with its interval, best first, and whether it stands clear of the next."""
        if not number:
            return {}, {}
        decided = {tuple(map(number.__getitem__, k)): w for k, w in self._wins.items() if any(w)}
        fit = elo.fit(len(number), decided)
        rating, margin = fit.elo.tolist(), (elo.Z95 * fit.elo_errors).tolist()
        # Rounding keeps equal bots in the order of their names on every machine.
        order = sorted(number.items(), key=lambda item: -round(rating[item[1]], 6))
        ratings = {
            id: (
                round(rating[n], 1),
                round(rating[n] - margin[n], 1),
                round(rating[n] + margin[n], 1),
            )
            for id, n in order
        }
        pairs = itertools.pairwise(order)
        return ratings, {id: fit.tells_apart(n, below) for (id, n), (_, below) in pairs}
