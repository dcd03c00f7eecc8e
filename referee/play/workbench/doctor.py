"""`arena doctor`: try each of the sandbox's limits for real."""

import json
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from arena_sdk import load_rules
from referee.common.errors import ArenaError, PlatformError
from referee.common.limits import MB, Limits
from referee.common.text import Notify
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import example
from referee.play.match.deals import make_seed
from referee.play.match.pool import MatchPool
from referee.play.match.spec import BotResult, MatchBot, MatchSpec, Table
from referee.play.sandbox.base import SandboxProvider
from referee.play.sandbox.engine_builds import EngineBuild, forget_failures, host_engine
from referee.play.sandbox.providers import open_provider

# Lower than the defaults, so that reaching them is quick.
_LIMITS = Limits(
    decision_time=30,
    clock_time=60,
    memory_size=128 * MB,
    processes=64,
    scratch_size=8 * MB,
    crashes=0,
)
_CPUS = 0.4
# As docs/performance.md measures it.
_COST_OF_PYTHON = (
    "That makes rollouts and VectorEnv about 100 times slower, and a match about 3 times."
)


class Finding(BaseModel):
    name: str
    ok: bool
    detail: str


class Diagnosis(BaseModel):
    ok: bool
    sandbox: str
    checks: list[Finding]


def diagnose(
    sandbox: str,
    describe_database: Callable[[], str],
    notify: Notify,
    watch: Callable[[Finding], None],
) -> Diagnosis:
    """Try the database and each of the sandbox's limits. `watch` gets each finding at once."""
    database = _database(describe_database)
    checks = []
    for name, steps in (("database", database), ("sandbox", _sandbox(sandbox, notify))):
        try:
            for finding in steps:
                checks.append(finding)
                watch(finding)
        except ArenaError as error:
            checks.append(Finding(name=name, ok=False, detail=str(error)))
            watch(checks[-1])
    return Diagnosis(ok=all(check.ok for check in checks), sandbox=sandbox, checks=checks)


def _database(describe: Callable[[], str]) -> Iterator[Finding]:
    yield Finding(name="database", ok=True, detail=describe())


def _sandbox(kind: str, notify: Notify) -> Iterator[Finding]:
    forget_failures()
    yield _engine("engine", "This machine", host_engine(notify))
    provider = open_provider(kind, notify)
    facts = _survey(provider)
    yield Finding(name="sandbox", ok=True, detail=f"A bot played a game under {kind}.")
    offered = provider.prepare(example("random"), _LIMITS).launch.engine
    yield _engine("bot engine", "A bot", offered._replace(form=facts["engine"]))
    yield from _judge(facts)
    memory = _try(provider, _LIMITS, name="memory", memory_mb=_LIMITS.memory_size // MB)
    yield _verdict("memory", memory, "memory", "Using twice its memory")
    late = _try(provider, replace(_LIMITS, decision_time=0.2), name="time")
    yield _verdict("time", late, "timeout", "Thinking without end")


def _engine(name: str, user: str, build: EngineBuild) -> Finding:
    """Either form plays the same games, so neither is a failure."""
    detail = f"{user} runs the engine compiled."
    if build.form == "python":
        detail = f"{user} runs the engine as plain Python. {build.reason} {_COST_OF_PYTHON}"
    return Finding(name=name, ok=True, detail=detail)


def _survey(provider: SandboxProvider) -> dict[str, Any]:
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.NamedTemporaryFile() as file:
        result = _try(
            provider,
            replace(_LIMITS, cpus=_CPUS),
            name="survey",
            port=listener.getsockname()[1],
            file=file.name,
            scratch_mb=_LIMITS.scratch_size // MB,
            processes=_LIMITS.processes,
        )
    for line in result.log.splitlines():
        if line.startswith('{"facts"'):
            return dict(json.loads(line)["facts"])
    cause = result.faults[0].message if result.faults else "It reported nothing."
    raise PlatformError(f"A bot could not play. {cause}\n{result.log[-1000:]}".strip())


def _judge(facts: dict[str, Any]) -> Iterator[Finding]:
    scratch, processes = _LIMITS.scratch_size // MB, _LIMITS.processes
    reach = {True: "was reached", False: "was out of reach"}
    confined = facts["uid"] != 0 and not facts["capabilities"] and facts["no_new_privileges"]
    for name, ok, detail in (
        (
            "network",
            facts["interfaces"] == ["lo"] and not facts["reached_listener"],
            f"Interfaces that are up: {', '.join(facts['interfaces'])}. "
            f"A listener on this machine's loopback {reach[facts['reached_listener']]}.",
        ),
        (
            "files",
            facts["read_only"] and not facts["read_file"],
            f"The root is {'read-only' if facts['read_only'] else 'writable'}. "
            f"A file on this machine {reach[facts['read_file']]}.",
        ),
        (
            "privileges",
            confined,
            f"It was user {facts['uid']}, and {'cannot' if confined else 'may'} gain privileges.",
        ),
        (
            "scratch",
            facts["scratch_mb"] <= scratch,
            f"It wrote {facts['scratch_mb']} MB, with a limit of {scratch}.",
        ),
        (
            "processes",
            facts["threads"] < processes,
            f"It started {facts['threads']} threads, with a limit of {processes}.",
        ),
        (
            "cpu",
            facts["cpus"] < 1.4 * _CPUS,
            f"It used {facts['cpus']:.2f} CPUs, with a limit of {_CPUS}.",
        ),
    ):
        yield Finding(name=name, ok=ok, detail=detail)


def _verdict(name: str, result: BotResult, due: str, doing: str) -> Finding:
    given = ", ".join(result.fault_counts)
    detail = f"{doing} was {f'stopped as {given}' if given else 'not stopped'}."
    return Finding(name=name, ok=given == due, detail=detail)


def _try(provider: SandboxProvider, limits: Limits, **task: object) -> BotResult:
    source = File(Path(__file__).with_name("doctor_bot.py").read_bytes())
    bundle = Bundle({"bot.py": source, "task.json": File(json.dumps(task).encode())}, "probe")
    group = secrets.token_hex(6)
    probe = provider.prepare(bundle, limits, group=group)
    opponent = provider.prepare(example("random"), limits)
    lineup = (MatchBot("probe", probe), MatchBot("opponent", opponent))
    try:
        spec = MatchSpec(Table(load_rules("classic"), 2, limits), lineup, make_seed(), 1, 1)
        with MatchPool(jobs=1, budget=2 * limits.memory_size) as pool:
            return pool.play(spec).bots[0]
    finally:
        provider.remove_images(group)
