"""Training and search: against the last release, the uncompiled engine, and other libraries."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.environments import RELEASE, environment_with, last_release
from benchmarks.harness import Row

_HERE = Path(sys.executable).parent
# Rules, seats, games, and whether observations are rich.
_VECTOR_ENVS = [
    ("classic", 2, 1024, False),
    ("classic", 2, 16, False),
    ("family", 4, 1024, False),
    ("family", 4, 16, False),
    ("family", 4, 1024, True),
    ("classic+ten-either+three-skips", 3, 1024, False),
    ("junior", 8, 1024, False),
    ("family+dealer-slip", 6, 128, False),
    ("classic", 5, 16_384, False),
]
_ROLLOUTS = [("classic", 2), ("family", 4), ("classic+ten-either", 3), ("junior", 8)]
_PEERS = ("pgx==2.6.0", "open_spiel==2.0.2")
_PGX_CARD_GAMES = ("kuhn_poker", "leduc_holdem")
_OPEN_SPIEL_CARD_GAMES = ("kuhn_poker", "leduc_poker", "blackjack", "crazy_eights", "gin_rummy")


def measure() -> Iterator[Row]:
    release = last_release()
    for table in _VECTOR_ENVS:
        rules, seats, games, rich = table
        ours, theirs = _rates((_HERE, "vector_env", *table), (release, "vector_env", *table))
        work = f"VectorEnv, {games:,} of {rules}, {seats} seats{', rich' if rich else ''}"
        yield Row(work, f"{ours:,.0f} steps a second, {ours / theirs:.1f}× {RELEASE}")
    for game in _ROLLOUTS[:2]:
        ours, theirs = _rates((_HERE, "pettingzoo", *game), (release, "pettingzoo", *game))
        work = f"PettingZoo, {game[0]}, {game[1]} seats"
        yield Row(work, f"{ours:,.0f} steps a second, {ours / theirs:.1f}× {RELEASE}")
    for game in _ROLLOUTS:
        ours, by_hand, theirs = _rates(
            (_HERE, "rollouts", *game, False),
            (_HERE, "rollouts", *game, True),
            (release, "rollouts", *game, True),
        )
        ratios = (
            f"{ours / by_hand:.0f}× a loop on Game, {ours / theirs:.0f}× that loop on {RELEASE}"
        )
        yield Row(f"rollouts, {game[0]}, {game[1]} seats", f"{ours:,.0f} games a second, {ratios}")
    for job in (("vector_env", *_VECTOR_ENVS[0]), ("rollouts", *_ROLLOUTS[0], False)):
        slowdown = _rate(_HERE, *job) / _rate(_HERE, *job, form="python")
        yield Row(f"{job[0]}, not compiled", f"{slowdown:.0f} times slower")


def measure_peers() -> Iterator[Row]:
    """The peers play other games than 99, so this compares what a learner gets, not engines."""
    peers = environment_with(*_PEERS)
    jobs: list[tuple[object, ...]] = [("pgx", name, 1024) for name in _PGX_CARD_GAMES]
    jobs += [("open_spiel", name) for name in _OPEN_SPIEL_CARD_GAMES]
    ours, *others = _rates(
        (_HERE, "vector_env", *_VECTOR_ENVS[0]), *((peers, *job) for job in jobs)
    )
    for job, theirs in zip(jobs, others, strict=True):
        result = f"{theirs:,.0f} steps a second. VectorEnv makes {ours / theirs:.1f}× that."
        yield Row(f"{job[0]}, {job[1]}", result)


def _rates(*jobs: tuple[object, ...]) -> list[float]:
    """Give each job's median of three. The jobs take turns, so that a busy spell hits them all."""
    rounds = [[_rate(*job) for job in jobs] for _ in range(3)]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


def _rate(programs: object, function: object, *arguments: object, form: str = "compiled") -> float:
    script = Path(__file__).with_name("rates.py")
    command = [f"{programs}/python", "-P", str(script), str(function), json.dumps(arguments)]
    return float(subprocess.check_output(command, env=os.environ | {"ARENA_ENGINE": form}))
