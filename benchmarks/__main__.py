"""`make bench`, or `python -m benchmarks [PART...]`."""

import compileall
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks import (
    class_size,
    courses,
    engine_commands,
    fairness,
    hand_ins,
    integrity,
    languages,
    largest_field,
    league,
    luck_cost,
    precision,
    review_cost,
    training,
    workers,
)
from referee.common import settings
from referee.play.sandbox import daemon

PARTS = {
    "league": league.measure,
    "languages": languages.measure,
    "luck": luck_cost.measure,
    "precision": precision.measure,
    "review": review_cost.measure,
    "training": training.measure,
    "peers": training.measure_peers,
    "engine": engine_commands.measure,
    "class": class_size.measure,
    "courses": courses.measure,
    "hand-ins": hand_ins.measure,
    "integrity": integrity.measure,
    "fairness": fairness.measure,
    "largest": largest_field.measure,
    "worker": workers.measure_overhead,
    "hub": workers.measure_feeding,
}


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    docker = daemon.info()
    return (
        f"{models[0] if models else platform.machine()}, {settings.cores()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, load {os.getloadavg()[0]:.1f}\n"
        f"{platform.system()}, Python {platform.python_version()}, grpcio {version('grpcio')}, "
        f"Docker {docker['ServerVersion']} on {docker['Driver']}"
    )


def main(wanted: list[str]) -> None:
    if set(wanted) - PARTS.keys():
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    # An installed package has its bytecode, and a checkout may not.
    for package in ("referee", "sdk"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
    print(describe_machine(), flush=True)
    for name in wanted or PARTS:
        print()
        for row in PARTS[name]():
            print(f"{row.work:<50} {row.result}", flush=True)


main(sys.argv[1:])
