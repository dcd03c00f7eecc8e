"""Requests to a running bot, one at a time, each with a timeout."""

import time
from collections.abc import Callable
from typing import NamedTuple

from google.protobuf.message import DecodeError

from arena_sdk import Rules
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.wire import rules_to_wire
from referee.common.ticks import Tick
from referee.play.match.clock import CpuMeter, CpuSpan, CpuWaits
from referee.play.match.spec import MatchSpec
from referee.play.match.stream import Stream
from referee.play.match.wire import fault_from_wire, limits_to_wire
from referee.play.sandbox.base import BotFailure, Sandbox

_POLL_SECONDS = 0.25
# A longer gap between two polls means that the referee itself was held up or suspended.
_MAX_GAP = 1.5
# The time limit is for one decision, so a batch of several gets this multiple of it.
_BATCH_ALLOWANCE = 1.5
# In a call that takes all of its time, the wait for a CPU is read this many times.
_WAIT_READINGS = 4


class _Allowed(NamedTuple):
    """The seconds that one call may take, and what to say if it takes more."""

    cpu: float
    # By the wall clock, less the time for which the sandbox waited for a CPU.
    wait: float
    if_busy: str
    if_late: str


def _excused(seconds: float, cpu_wait: float) -> float:
    """How many of these seconds are put down to a busy host.

    Docker and the file system also queue for a CPU on the sandbox's behalf, and their waits cannot
    be read. So a sandbox that waited for half of the time is excused that half, and half the rest.
    """
    # A call's first reading also has the waits before it, which are cut off here.
    cpu_wait = min(cpu_wait, seconds)
    return cpu_wait + (seconds - cpu_wait) * cpu_wait / seconds


class Connection:
    def __init__(self, sandbox: Sandbox, timer: Callable[[], float] = time.monotonic) -> None:
        self.sandbox = sandbox
        self.meter = CpuMeter(sandbox)
        # A call's limit and a match's each excuse every wait once.
        self._waits_in_calls, self.waits_in_matches = CpuWaits(sandbox), CpuWaits(sandbox)
        self.is_reused = False
        # By deal key: the games of each match that this process has been in.
        self._seen: dict[bytes, list[range]] = {}
        self._stream = Stream(sandbox)
        self._sequence = 0
        self._timer = timer

    def has_seen_any(self, spec: MatchSpec) -> bool:
        """Say whether this process of the bot has already been in any of the match's games.

        Matches can overlap, when a lineup's games were cut up again after a withdrawal.
        """
        end = spec.first + spec.games
        return any(
            seen.start < end and spec.first < seen.stop
            for seen in self._seen.get(spec.deal_key, ())
        )

    def assign(self, spec: MatchSpec) -> None:
        self.is_reused = bool(self._seen)
        self._seen.setdefault(spec.deal_key, []).append(range(spec.first, spec.first + spec.games))

    def start(self, rules: Rules, seats: int, tick: Tick, wants_timing: bool = False) -> float:
        """Send the bot the rules and its limits, and return the seconds it took to be ready."""
        limits = self.sandbox.limits
        start = pb.Start(rules=rules_to_wire(rules), seats=seats, limits=limits_to_wire(limits))
        start.wants_timing = wants_timing
        late = f"The bot did not start within {limits.startup_time:g} s."
        allowed = _Allowed(
            limits.startup_time * max(limits.cpus, 1), limits.startup_time, late, late
        )
        try:
            response, seconds = self._call(pb.Request(start=start), allowed, tick)
        except BotFailure as failure:
            advice = self.sandbox.start_advice() if failure.reason == "timeout" else ""
            raise BotFailure(failure.reason, f"{failure}\n{advice}".strip()) from None
        if response.HasField("unable"):
            raise fault_from_wire(response.unable)
        if not response.HasField("ready"):
            raise BotFailure("protocol", "The bot did not answer a Start with Ready.")
        return seconds

    def ask(self, request: pb.Request, tick: Tick) -> tuple[pb.Answers, float]:
        """Send the bot a batch of turns, and return its answers and the seconds that they took."""
        limits = self.sandbox.limits
        waiting = limits.decision_time * limits.waiting_factor
        spare = limits.decision_time * (_BATCH_ALLOWANCE - 1) * (len(request.batch.games) > 1)
        allowed = _Allowed(
            cpu=limits.decision_time + spare,
            wait=waiting + spare,
            if_busy=f"One decision took over {limits.decision_time:g} s of CPU.",
            if_late=f"The bot gave no answer in {waiting:g} s.",
        )
        response, seconds = self._call(request, allowed, tick)
        if not response.HasField("answers"):
            raise BotFailure("protocol", "The bot did not answer a Batch with Answers.")
        return response.answers, seconds

    def _call(
        self, request: pb.Request, allowed: _Allowed, tick: Tick
    ) -> tuple[pb.Response, float]:
        """The response, and the seconds that it took."""
        request.sequence = self._sequence = self._sequence + 1
        self._stream.send(request.SerializeToString())
        span, last = CpuSpan(self.meter), self._timer()
        waited = excused = waits_read_at = 0.0
        next_cpu_reading, was_late = allowed.cpu, False
        while True:
            message = self._stream.receive(_POLL_SECONDS)
            now = self._timer()
            waited += min(now - last, _MAX_GAP)
            last = now
            if message is not None:
                return self._parse(message), waited
            if waited > min(waits_read_at + allowed.wait / _WAIT_READINGS, allowed.wait + excused):
                excused += _excused(waited - waits_read_at, self._waits_in_calls.collect())
                waits_read_at, last = waited, self._timer()
                is_late = waited - excused > allowed.wait
                # Only the second time, since an answer may have been on its way at the first.
                if is_late and was_late:
                    raise BotFailure("timeout", allowed.if_late)
                was_late = is_late
            if waited > next_cpu_reading:
                if (used := span.used()) >= allowed.cpu:
                    raise BotFailure("timeout", allowed.if_busy)
                next_cpu_reading = waited + (self._timer() - now) + allowed.cpu - used
            tick()

    def _parse(self, message: bytes) -> pb.Response:
        try:
            response = pb.Response.FromString(message)
        except DecodeError:
            raise BotFailure("protocol", "The bot's answer is not a Response.") from None
        if response.sequence != self._sequence:
            numbers = f"{response.sequence} when request {self._sequence} was due"
            raise BotFailure("protocol", f"The bot answered request {numbers}.")
        return response
