"""`arena worker`: Procrastinate's workers, kept running, and the chores that it leaves to us."""

import asyncio
import logging
import math
import os
import signal
import socket
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import psycopg
from procrastinate import App, JobContext, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ProcrastinateException

from referee import settings
from referee.core.arena import Arena
from referee.core.retrying import Outage
from referee.dispatch import worker_jobs
from referee.errors import ArenaError
from referee.limits import Limits
from referee.match.pool import MatchPool
from referee.store import queue
from referee.text import plural
from referee.tournament import planning

_MISSED_HEARTBEATS = 4
_SECONDS_TO_STOP = 8
_QUEUE_FAILURES = (ProcrastinateException, psycopg.Error, ArenaError)


def work(arena: Arena, job_count: int | None, heartbeat: float) -> None:
    """Until SIGTERM or Ctrl-C. Raises `Outage` if the Docker daemon goes."""
    # It logs a traceback for each job that is given back, and for each try to reconnect.
    for name in ("procrastinate", "psycopg"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    pool = MatchPool.sized(arena.provider, job_count, Limits(), seats=2)
    with pool, MatchPool(jobs=1, budget=0) as checks:
        asyncio.run(_Worker(arena, {queue.MATCHES: pool, queue.CHECKS: checks}, heartbeat).run())


class _Worker:
    """Checks have a queue and a slot of their own, so none waits behind a round robin."""

    def __init__(self, arena: Arena, pools: dict[str, MatchPool], heartbeat: float) -> None:
        self._arena = arena
        self._pools = pools
        self._heartbeat = heartbeat
        self._patience = _MISSED_HEARTBEATS * heartbeat
        self._name = f"{socket.gethostname()}-{os.getpid()}"
        self._stop = asyncio.Event()
        self._outage: Outage | None = None
        self._threads = ThreadPoolExecutor(sum(pool.jobs for pool in pools.values()) + 2)
        url = arena.database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._app = App(connector=PsycopgConnector(conninfo=url, min_size=1, max_size=4, timeout=5))
        self._register(queue.MATCHES, worker_jobs.play_matches)
        self._register(queue.CHECKS, worker_jobs.check_submission)

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop.set)
        slots = plural(self._pools[queue.MATCHES].jobs, "job")
        self._arena.notify(f"Worker {self._name} has {slots}, for {self._arena.database.location}.")
        async with self._app.open_async():
            tasks = [asyncio.create_task(self._take_jobs(name)) for name in self._pools]
            chores = asyncio.create_task(self._do_chores())
            await self._stop.wait()
            await self._wind_down([*tasks, chores])
        if self._outage:
            raise self._outage
        self._arena.notify("Stopped. Its unfinished matches go to other workers.")

    def _register(self, name: str, do: Callable[..., None]) -> None:
        """A job that raises goes back to the queue."""

        @self._app.task(name=name, queue=name, retry=RetryStrategy(), pass_context=True)
        async def task(context: JobContext, /, **arguments: Any) -> None:
            pool, attempts = self._pools[name], context.job.attempts
            try:
                await self._in_thread(partial(do, self._arena, pool, attempts, **arguments))
            except Outage as outage:
                self._outage = outage
                self._stop.set()
                # Or this worker would take the job again before it stops.
                await self._in_thread(pool.closed.wait)
                raise

    async def _take_jobs(self, name: str) -> None:
        """Procrastinate's worker ends when it loses the database, or was given up for dead."""
        while not self._stop.is_set():
            with suppress(*_QUEUE_FAILURES):
                await self._app.run_worker_async(
                    queues=[name],
                    concurrency=self._pools[name].jobs,
                    fetch_job_polling_interval=min(self._heartbeat, 1),
                    update_heartbeat_interval=self._heartbeat,
                    stalled_worker_timeout=self._patience,
                    install_signal_handlers=False,
                    delete_jobs="always",
                )
            if not self._stop.is_set():
                await asyncio.sleep(1)

    async def _do_chores(self) -> None:
        manager, was_cut_off = self._app.job_manager, False
        while True:
            try:
                await self._in_thread(self._report_in)
                for job in await manager.get_stalled_jobs(seconds_since_heartbeat=self._patience):
                    await manager.retry_job(job)
                    self._arena.notify(f"Job {job.id} lost its worker, and is queued again.")
                was_cut_off = False
            except _QUEUE_FAILURES as error:
                if not was_cut_off and isinstance(error, ArenaError):
                    self._arena.notify(f"{error} Waiting for it.")
                    was_cut_off = True
            await asyncio.sleep(self._heartbeat)

    def _report_in(self) -> None:
        with self._arena.database.write(shared_lock=True) as session:
            slots = self._pools[queue.MATCHES].jobs
            queue.mark_alive(session, self._name, slots, math.ceil(self._patience))
        # A container's health check looks at how old this is.
        (settings.cache() / "worker-alive").touch()
        planning.catch_up(self._arena)

    async def _wind_down(self, tasks: Sequence[asyncio.Task[None]]) -> None:
        """Cancelled, Procrastinate takes no more jobs, and waits for those that it has."""
        for task in tasks:
            task.cancel()
        for pool in self._pools.values():
            await self._in_thread(pool.close)
        await asyncio.wait(tasks, timeout=_SECONDS_TO_STOP)
        with suppress(ArenaError), self._arena.database.write(shared_lock=True) as session:
            queue.mark_gone(session, self._name)

    async def _in_thread(self, function: Callable[[], object]) -> None:
        await asyncio.get_running_loop().run_in_executor(self._threads, function)
