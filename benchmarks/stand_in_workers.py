"""Many workers in one process. They join as real ones do, but answer with a recorded match.

Its arguments: a join file, a pickled `MatchResult`, how many workers, and the seconds of one core
that each pretends a match takes.
"""

import pickle
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import cast

from referee.cluster.join_file import read_join_file
from referee.cluster.membership import Destination, Membership
from referee.common.addresses import Address
from referee.common.limits import MB
from referee.play.match.messages import BotStatus, Status
from referee.play.match.sizing import decisions_per_game
from referee.play.match.spec import MatchResult
from referee.play.tasks.machine import STATUS_SECONDS, Machine
from referee.play.tasks.messages import (
    BlockOrder,
    DropMatches,
    Finished,
    HostSize,
    HostStatus,
    Played,
    Signal,
)

JOBS = 4
_STEP_SECONDS = 0.1


class StandIn:
    """It has what a `Membership` uses of a `Machine`."""

    def __init__(self, member: Membership, result: MatchResult, match_seconds: float) -> None:
        self.sizes = [HostSize(JOBS, 12_000 * MB)]
        self._member = member
        self._result = result
        self._match_seconds = match_seconds
        # By task: the ids of its matches that are left.
        self._left: dict[int, list[int]] = {}
        self._bots: dict[str, BotStatus] = {}
        self._earned = self._next_status = 0.0
        self._lock = threading.Lock()

    def do(self, task: int, order: BlockOrder) -> None:
        games = next(iter(order.matches.values())).games
        decisions = games * decisions_per_game(order.table.rules, order.table.seats)
        with self._lock:
            self._bots |= dict.fromkeys(
                order.bots, BotStatus(self._match_seconds / decisions, 40 * MB)
            )
            self._left[task] = list(order.matches)

    def signal(self, signal: Signal) -> None:
        with self._lock:
            if left := self._left.get(signal.task):
                gone = set(signal.ids if isinstance(signal, DropMatches) else left)
                left[:] = [id for id in left if id not in gone]

    def step(self, elapsed: float) -> None:
        """Report the matches that its cores would have played meanwhile. Idle time is lost."""
        with self._lock:
            self._earned = self._earned + JOBS * elapsed if self._left else 0
            played = defaultdict[int, dict[int, MatchResult]](dict)
            for task, left in list(self._left.items()):
                while left and self._earned >= self._match_seconds:
                    self._earned -= self._match_seconds
                    played[task][left.pop(0)] = self._result
                if played[task]:
                    self._member.report(Played(task, played[task]))
                if not left:
                    del self._left[task]
                    self._member.report(Finished(task, None))
            if time.monotonic() >= self._next_status:
                self._next_status = time.monotonic() + STATUS_SECONDS
                waited = dict.fromkeys(list(self._bots)[: 2 * JOBS], STATUS_SECONDS / 2)
                self._member.report(HostStatus(0, Status(self._bots, waited=waited)))


def main(join_file: str, recorded: str, count: str, match_seconds: str) -> None:
    file, result = read_join_file(Path(join_file)), pickle.loads(Path(recorded).read_bytes())
    address = Address.parse(file.address)
    stand_ins = []
    for number in range(int(count)):
        member = Membership(Destination(address, file.hub_certificate, file.identity, str(number)))
        stand_ins.append(StandIn(member, result, float(match_seconds)))
        member.join(cast(Machine, stand_ins[-1]))
    print("Joined.", flush=True)
    last = time.monotonic()
    while True:
        time.sleep(max(last + _STEP_SECONDS - time.monotonic(), 0))
        before, last = last, time.monotonic()
        for stand_in in stand_ins:
            stand_in.step(last - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
