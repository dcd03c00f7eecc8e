"""How long a bot takes over a decision, and so how many games it should have in flight."""

from referee.play.match.wire import MAX_BATCH

# In seconds a decision. A bot that takes longer is slow: the calls to it cost little beside that.
SLOW_PACE = 0.0002
# A bot's games in flight. More would save no calls, and each may take memory in the bot.
MAX_GAMES = MAX_BATCH
# A slow bot has only as many as it can give a turn each in this time, though never fewer than the
# least. So its matches end one after another, and a kill loses little.
_ROUND_SECONDS, _MIN_GAMES = 0.1, 12
# What a call may take, with no decision in it: in CPU time, and by the wall clock in a busy block.
_CALL_CPU, _CALL_WAIT = 0.001, 0.03
# The weight that the past keeps at each reading.
_MEMORY = 0.8
_DECISIONS_TO_KNOW, _SECONDS_TO_KNOW = 30, 0.1


class Pace:
    def __init__(self) -> None:
        self.seconds = 0.0
        self.is_known = False
        self._all_decisions = 0
        # Since the last reading.
        self._calls, self._decisions, self._waited = 0, 0, 0.0
        self._weighted_seconds = self._weighted_decisions = 0.0

    @property
    def is_slow(self) -> bool:
        return self.seconds > SLOW_PACE

    @property
    def games(self) -> int:
        """How many games the bot should have in flight. It grows as the bot becomes known."""
        by_time = _ROUND_SECONDS / max(self.seconds, 1e-9)
        by_trust = 8 * self._all_decisions if self.is_known else 0
        return int(max(min(by_time, by_trust, MAX_GAMES), _MIN_GAMES))

    @property
    def wants_reading(self) -> bool:
        """Whether its decisions have doubled since the last reading, or taken a while."""
        return self._decisions > self._all_decisions or self._waited > _ROUND_SECONDS

    def add_batch(self, seconds: float, decisions: int) -> None:
        self._calls += 1
        self._decisions += decisions
        self._waited += seconds

    def add_reading(self, cpu_seconds: float) -> None:
        """Take in the batches since the last reading, given the CPU time that they took."""
        spent = max(
            cpu_seconds - self._calls * _CALL_CPU, self._waited - self._calls * _CALL_WAIT, 0
        )
        self._weighted_seconds = _MEMORY * self._weighted_seconds + spent
        self._weighted_decisions = _MEMORY * self._weighted_decisions + self._decisions
        self._all_decisions += self._decisions
        self.seconds = self._weighted_seconds / max(self._weighted_decisions, 1)
        self.is_known |= self._all_decisions >= _DECISIONS_TO_KNOW or spent > _SECONDS_TO_KNOW
        self._calls, self._decisions, self._waited = 0, 0, 0.0
