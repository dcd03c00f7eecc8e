"""The CPU time of each decision in a batch, in all of this process's threads."""

import time

from arena_sdk._proto import bot_pb2 as pb


class Stopwatch:
    def __init__(self) -> None:
        self._last = time.process_time()
        self._total = self._share_of_bulk = 0.0
        self._slowest = (0.0, 0)

    def lap_in_bulk(self, turns: int) -> None:
        """Time one call of `act_many`, and share that time equally among its decisions."""
        self._share_of_bulk = self._lap() / turns

    def lap(self, turn: int, is_decision: bool) -> None:
        seconds = self._lap() + self._share_of_bulk
        if is_decision:
            self._total += seconds
            self._slowest = max(self._slowest, (seconds, turn))

    def timing(self) -> pb.Timing:
        seconds, turn = self._slowest
        return pb.Timing(total_time=self._total, slowest_time=seconds, slowest_turn=turn)

    def _lap(self) -> float:
        before, self._last = self._last, time.process_time()
        return self._last - before
