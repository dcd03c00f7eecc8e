"""How long a bot takes over a decision, and so how many games it should have in flight."""

from referee.common.limits import Limits
from referee.play.match.headroom import MIN_GAMES, Headroom
from referee.play.match.wire import MAX_BATCH

# In seconds a decision. A bot that takes longer is slow: the calls to it cost little beside that.
SLOW_PACE = 0.0002
# A bot's games in flight. The manual promises that it has no more.
MAX_GAMES = MAX_BATCH
# A game's notes stay in the host's memory until its match ends.
_MAX_GAMES_WITH_NOTES = 256
# A slow bot has only as many as it can give a turn each in this time. So its matches end one
# after another, and a kill loses little.
_ROUND_SECONDS = 0.1
# The CPU time of a call with no decision in it, and what a new process takes on top of that.
_CALL_CPU, _FIRST_CPU = 0.0015, 0.01
# A busy host delays calls too. So a bot is taken to sleep only after a run of late calls.
# These are the seconds that make a call late, and that the run must last.
_LATE_CALL, _LATE_IN_A_ROW = 0.05, 1.5
# The seconds a decision that a bot counts at, while one call or restart lasts as long as that run.
_STALLED_PACE = 0.02
# A bot's CPU time is read again after its calls have taken this long.
_READING_SECONDS = 0.25
# The weight that the past keeps at each reading.
_WEIGHT_OF_THE_PAST = 0.8
# After this many prompt decisions, a bot is trusted to be quick.
_DECISIONS_TO_KNOW = 20
# A quick bot's games in flight, for each decision that has been timed. A slow one gets one.
_TRUST = 32


class Pace:
    def __init__(self, limits: Limits) -> None:
        # Games that begin together may all want their time together, before they have earned it.
        self._round_seconds = min(_ROUND_SECONDS, limits.clock_time / 100)
        self.seconds = 0.0
        self.makes_notes = self._has_answered_promptly = False
        self._all_decisions = 0
        self.headroom = Headroom()
        # Since the last reading.
        self._calls, self._decisions, self._waited = 0, 0, 0.0
        self._weighted_seconds, self._weighted_decisions = -_FIRST_CPU, 0.0
        self._late_seconds, self._late_decisions = 0.0, 0

    @property
    def is_slow(self) -> bool:
        return self.seconds > SLOW_PACE

    @property
    def is_known(self) -> bool:
        return self.is_slow or self._has_answered_promptly

    @property
    def games(self) -> int:
        """How many games the bot should have in flight. It grows as the bot becomes known."""
        by_time = self._round_seconds / max(self.seconds, 1e-9)
        by_trust = (1 if self.is_slow else _TRUST) * self._all_decisions if self.is_known else 0
        most = _MAX_GAMES_WITH_NOTES if self.makes_notes else MAX_GAMES
        return int(max(min(by_time, by_trust, self.headroom.games, most), MIN_GAMES))

    @property
    def wants_weighing(self) -> bool:
        """Whether memory holds the bot back, or was last measured with too few games to tell."""
        if self.headroom.games >= MAX_GAMES:
            return False
        return self.headroom.is_rough or self.games >= int(self.headroom.games)

    @property
    def wants_reading(self) -> bool:
        """Whether its decisions have doubled since the last reading, or taken a while."""
        return self._decisions > self._all_decisions or self._waited > _READING_SECONDS

    def add_batch(self, seconds: float, decisions: int) -> None:
        self._calls += 1
        self._decisions += decisions
        self._waited += seconds
        if seconds > _LATE_CALL or seconds > self._by_wall_clock * decisions / 2 > 0:
            self._late_seconds += seconds
            self._late_decisions += decisions
        elif decisions:
            self._late_seconds, self._late_decisions = 0.0, 0

    def add_stall(self, seconds: float) -> None:
        """Take in that the bot has been so long over a step that has not ended."""
        if seconds > _LATE_IN_A_ROW:
            self.seconds = max(self.seconds, _STALLED_PACE)

    def add_reading(self, cpu_seconds: float) -> None:
        """Take in the batches since the last reading, given the CPU time that they took."""
        if not self._calls:
            return
        spent = max(cpu_seconds - self._calls * _CALL_CPU, 0)
        self._weighted_seconds = _WEIGHT_OF_THE_PAST * self._weighted_seconds + spent
        self._weighted_decisions = _WEIGHT_OF_THE_PAST * self._weighted_decisions + self._decisions
        self._all_decisions += self._decisions
        by_cpu = self._weighted_seconds / max(self._weighted_decisions, 1)
        self.seconds = max(by_cpu, self._by_wall_clock, 0)
        if self._all_decisions >= _DECISIONS_TO_KNOW and not self._late_seconds:
            self._has_answered_promptly = True
        self._calls, self._decisions, self._waited = 0, 0, 0.0

    @property
    def _by_wall_clock(self) -> float:
        """The seconds a decision of a bot that sleeps or blocks, and 0 for any other."""
        if self._late_seconds < _LATE_IN_A_ROW:
            return 0.0
        return self._late_seconds / max(self._late_decisions, 1)
