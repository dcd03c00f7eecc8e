"""Bots that no model was fitted on, and tournaments of them in this process."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena_sdk import load_rules
from arena_sdk._engine import SUITS, codes
from referee.common.limits import MAX_GAMES
from referee.contest.results.tally import Entrant, Tally
from referee.contest.store.results import Scores
from referee.play.match.deals import deal_key, make_seed
from referee.play.models.catalogue import read_luck_model
from referee.play.models.features import rank_table
from referee.play.ratings.luck import luck_sums
from referee.play.ratings.precision import Forecast
from tests.support.games import InProcess, play_here

_BATCH = 1200


@dataclass(frozen=True)
class Style:
    # The share of its moves that it makes at random.
    slips: float = 0.0
    # It keeps its safe cards once the count is this high.
    hoards_from: int = 0
    # Below this count it plays its lowest card, and from there on its highest.
    pushes_from: int = 0
    # With this many safe cards in its hand, it jumps to the limit if it can.
    jumps_with: int = 99
    # The share of its games that it forfeits.
    crashes: float = 0.0


MIXED = [
    Style(jumps_with=3),
    Style(jumps_with=2, slips=0.05),
    Style(slips=0.1),
    Style(hoards_from=60),
    Style(pushes_from=70),
    Style(jumps_with=2, pushes_from=50, slips=0.15),
    Style(hoards_from=40, slips=0.25),
]


class StyledPlayer(InProcess):
    def __init__(self, style, rng):
        self._style, self._rng, self._has_begun = style, rng, None

    def take_turns(self, games, number):
        engine, style, waiting = games.engine, self._style, games.games_to_play(number)
        if self._has_begun is None:
            self._has_begun = np.zeros(len(engine.turn), bool)
        crashes = ~self._has_begun[waiting] & (self._rng.random(len(waiting)) < style.crashes)
        self._has_begun[waiting] = True
        if crashes.any():
            games.forfeit(waiting[crashes], "error")
        if (waiting := waiting[~crashes]).size:
            games.play(waiting, self._choose(engine, waiting))

    def _choose(self, engine, games):
        ranks, style = rank_table(engine.rules), self._style
        moves, count = engine.moves[games], engine.count[games, None]
        rank = codes.card_of(moves) // len(SUITS)
        is_safe = ranks.is_safe[rank] & (moves != 0)
        merit = codes.value_of(moves) * np.where(count < style.pushes_from, -1.0, 1.0)
        merit -= 1000 * is_safe * (count >= style.hoards_from)
        merit += 5000 * ranks.jumps[rank] * (is_safe.sum(axis=1, keepdims=True) >= style.jumps_with)
        slips = self._rng.random((len(games), 1)) < style.slips
        merit = np.where(slips, self._rng.random(moves.shape), merit)
        return moves[np.arange(len(games)), np.where(moves != 0, merit, -np.inf).argmax(axis=1)]


class RoundRobins:
    """Every lineup of some styles, played by the real match runner. No game is used twice."""

    def __init__(self, rules, seats, styles, seed=0):
        self.rules, self.bots, self._styles = load_rules(rules), len(styles), styles
        self.lineups = np.array(list(combinations(range(self.bots), seats)))
        self._model, self._rng = read_luck_model(self.rules, seats), np.random.default_rng(seed)
        self._seed = make_seed(str(seed))
        self._unused = [(np.zeros(0, int), np.zeros((0, seats)))] * len(self.lineups)
        self._all_wins = np.zeros_like(self.lineups)

    def play(self, games):
        """One more match of each lineup."""
        results = [self.take(row, games) for row in range(len(self.lineups))]
        seats = self.lineups.shape[1]
        wins = np.array([_wins(winners, seats) for winners, _ in results])
        sums = np.array([luck_sums(*result) for result in results])
        return Scores(self.lineups, wins, np.full(len(wins), games), [], sums)

    def tally(self, *rounds, with_luck=True):
        lineups, wins, games, sums = (
            np.concatenate([getattr(scores, name) for scores in rounds])
            for name in ("lineups", "wins", "games", "luck_sums")
        )
        return self._tally(Scores(lineups, wins, games, [], sums if with_luck else None))

    def play_to(self, precision, cap=None):
        """In rounds, as `arena run --precision` does. Returns the last tally and its forecast."""
        rounds, games = [self.play(0)], 0
        while True:
            tally = self.tally(*rounds)
            forecast = Forecast(tally.field(len(self.lineups)), precision, cap, MAX_GAMES)
            if (more := forecast.next_round() - games) <= 0:
                return tally, forecast
            rounds.append(self.play(more))
            games += more

    def long_run(self):
        """By bot: its standing by raw wins, in all the games so far."""
        wins = self._all_wins
        return self._tally(Scores(self.lineups, wins, wins.sum(axis=1), [])).standings

    def _tally(self, scores):
        return Tally(self.rules, {n: Entrant(f"bot{n:02}", 1) for n in range(self.bots)}, scores)

    def take(self, row, games):
        winners, luck = self._unused[row]
        while len(winners) < games:
            lineup = self.lineups[row].tolist()
            players = [StyledPlayer(self._styles[bot], self._rng) for bot in lineup]
            key = deal_key(self._seed, [("batch", int(self._rng.integers(2**62)))])
            result = play_here(self.rules, players, _BATCH, key, model=self._model)
            self._all_wins[row] += _wins(result.winners, len(lineup))
            winners, luck = np.append(winners, result.winners), np.vstack([luck, result.luck])
        self._unused[row] = winners[games:], luck[games:]
        return winners[:games], luck[:games]


def _wins(winners, seats):
    return np.bincount(winners[winners >= 0], minlength=seats)
