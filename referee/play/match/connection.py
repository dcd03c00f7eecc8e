"""Requests to a running bot, one at a time, each with a timeout."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple, NoReturn, Self

from google.protobuf.message import DecodeError

from arena_sdk import Rules
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.wire import rules_to_wire
from referee.common.errors import PlatformError
from referee.common.limits import Limits
from referee.play.match.meters import CpuMeter, CpuSpan, CpuWaits
from referee.play.match.stream import Stream
from referee.play.match.wire import inability_from_wire, limits_to_wire
from referee.play.sandbox.base import BotFailure, PreparedBot, Sandbox

_POLL_SECONDS = 0.25
# A longer gap between two polls means that the referee itself was held up or suspended.
_MAX_GAP = 1.5
# The time limit is for one decision, so a batch of several gets this multiple of it.
_BATCH_ALLOWANCE = 1.5
# In a call that takes all of its time, the wait for a CPU is read this many times.
_WAIT_READINGS = 4
# Up to this much of a call's time is put down to the referee, if it was busy with other bots.
_MAX_OWN_DELAY = 0.1


class _Allowed(NamedTuple):
    """The seconds that one call may take, and what to say if it takes more."""

    cpu: float
    # By the wall clock, less the time for which the sandbox waited for a CPU.
    wait: float
    if_busy: str
    if_late: str


class _Call:
    """A request that waits for its response."""

    def __init__(self, allowed: _Allowed, cpu: CpuSpan) -> None:
        self.allowed = allowed
        self.cpu = cpu
        self.counted_at = time.monotonic()
        self._waited = 0.0

    def count_wait(self) -> float:
        """Give the seconds that it has waited so far."""
        before, self.counted_at = self.counted_at, time.monotonic()
        self._waited += min(self.counted_at - before, _MAX_GAP)
        return self._waited


def _excused(seconds: float, cpu_wait: float) -> float:
    """How many of these seconds are put down to a busy host.

    Docker and the file system also queue for a CPU on the sandbox's behalf, and their waits cannot
    be read. So a sandbox that waited for half of the time is excused that half, and half the rest.
    """
    # A call's first reading also has the waits before it, which are cut off here.
    cpu_wait = min(cpu_wait, seconds)
    return cpu_wait + (seconds - cpu_wait) * cpu_wait / seconds


class Connection:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.meter = CpuMeter(sandbox)
        # A call's limit and the clock each excuse every wait once.
        self._waits_in_calls, self.waits_on_clock = CpuWaits(sandbox), CpuWaits(sandbox)
        self._stream = Stream(sandbox)
        self._sequence = 0
        self._memory_checked_at = 0.0

    @classmethod
    async def open(cls, prepared: PreparedBot, limits: Limits) -> Self:
        """Start a sandbox and connect to it. If this is cancelled, the sandbox is removed."""
        starting = asyncio.ensure_future(asyncio.to_thread(prepared.start, limits))
        try:
            return cls(await asyncio.shield(starting))
        except (asyncio.CancelledError, OSError):
            with suppress(PlatformError):
                await asyncio.to_thread((await starting).close)
            raise

    @property
    def is_broken(self) -> bool:
        return self._stream.is_broken

    async def close(self) -> None:
        """Stop the bot and remove its sandbox, even if this is cancelled meanwhile."""
        try:
            await self._stream.close()
        finally:
            await asyncio.shield(asyncio.to_thread(self.sandbox.close))

    async def start(self, rules: Rules, seats: int, wants_timing: bool = False) -> float:
        """Send the bot the rules and its limits, and return the seconds it took to be ready."""
        limits = self.sandbox.limits
        start = pb.Start(rules=rules_to_wire(rules), seats=seats, limits=limits_to_wire(limits))
        start.wants_timing = wants_timing
        late = f"The bot did not start within {limits.startup_time:g} s."
        allowed = _Allowed(
            limits.startup_time * max(limits.cpus, 1), limits.startup_time, late, late
        )
        try:
            response, seconds = await self._call(pb.Request(start=start), allowed)
        except BotFailure as failure:
            advice = self.sandbox.start_advice() if failure.reason == "timeout" else ""
            raise (await self.locate(failure)).with_detail(advice) from None
        if not response.HasField("ready"):
            raise BotFailure("protocol", "The bot did not answer a Start with Ready.")
        return seconds

    async def ask(self, request: pb.Request) -> tuple[pb.Answers, float]:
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
        response, seconds = await self._call(request, allowed)
        if not response.HasField("answers"):
            raise BotFailure("protocol", "The bot did not answer a Batch with Answers.")
        return response.answers, seconds

    async def locate(self, failure: BotFailure) -> BotFailure:
        """Add to a call's timeout the lines that the bot was in. Other failures stay the same."""
        return failure.with_detail(await asyncio.to_thread(self.sandbox.wait_for_lines))

    async def _call(self, request: pb.Request, allowed: _Allowed) -> tuple[pb.Response, float]:
        """The response, and the seconds that it took."""
        request.sequence = self._sequence = self._sequence + 1
        call, own_cpu = _Call(allowed, CpuSpan(self.meter)), time.thread_time()
        watching: list[asyncio.Task[None]] = []
        # Most calls end long before there is anything to watch.
        timer = asyncio.get_running_loop().call_later(
            _POLL_SECONDS, lambda: watching.append(asyncio.create_task(self._watch(call)))
        )
        try:
            message = await self._stream.exchange(request.SerializeToString())
        finally:
            timer.cancel()
            for task in watching:
                task.cancel()
        waited = call.count_wait()
        own_delay = min(time.thread_time() - own_cpu, _MAX_OWN_DELAY, waited)
        await self._check_memory()
        return self._parse(message), waited - own_delay

    async def _watch(self, call: _Call) -> None:
        """Break the stream off, with the reason, once the call has gone past a limit."""
        try:
            await self._wait_for_limit(call)
        except Exception as reason:
            self._stream.break_off(reason)
            if isinstance(reason, BotFailure) and reason.reason == "timeout":
                self.sandbox.ask_for_lines()

    async def _wait_for_limit(self, call: _Call) -> NoReturn:
        allowed, excused, waits_read_at = call.allowed, 0.0, 0.0
        next_cpu_reading, was_late = allowed.cpu, False
        while True:
            waited, now = call.count_wait(), time.monotonic()
            if waited > min(waits_read_at + allowed.wait / _WAIT_READINGS, allowed.wait + excused):
                excused += _excused(waited - waits_read_at, await self._waits_in_calls.collect())
                waits_read_at, call.counted_at = waited, time.monotonic()
                is_late = waited - excused > allowed.wait
                # Only the second time, since an answer may have been on its way at the first.
                if is_late and was_late:
                    raise BotFailure("timeout", allowed.if_late)
                was_late = is_late
            if waited > next_cpu_reading:
                if (used := await call.cpu.used()) >= allowed.cpu:
                    raise BotFailure("timeout", allowed.if_busy)
                next_cpu_reading = waited + (time.monotonic() - now) + allowed.cpu - used
            await self._check_memory()
            await asyncio.sleep(_POLL_SECONDS)

    async def _check_memory(self) -> None:
        is_due = time.monotonic() > self._memory_checked_at + _POLL_SECONDS
        if is_due and self.sandbox.needs_memory_checks:
            await asyncio.to_thread(self.sandbox.check_memory)
            self._memory_checked_at = time.monotonic()

    def _parse(self, message: bytes) -> pb.Response:
        try:
            response = pb.Response.FromString(message)
        except DecodeError:
            raise BotFailure("protocol", "The bot's answer is not a Response.") from None
        if response.sequence != self._sequence:
            numbers = f"{response.sequence} when request {self._sequence} was due"
            raise BotFailure("protocol", f"The bot answered request {numbers}.")
        if response.HasField("unable"):
            raise inability_from_wire(response.unable)
        return response
