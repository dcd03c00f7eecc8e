"""The bot that `arena doctor` runs in the sandbox. It tries one thing, named in `task.json`.

Each attempt stops a little past its limit, so that it is harmless where the limit does not hold.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena_sdk import Bot, Move, View
from arena_sdk._engine.core import FORM

_MB = 2**20
_INTERFACES = Path("/sys/class/net")
_IFF_UP = 1
_SPIN = "import time\nend = time.monotonic() + 1\nwhile time.monotonic() < end: pass"


class DoctorBot(Bot):
    done = False

    def act(self, view: View) -> Move:
        if not DoctorBot.done:
            DoctorBot.done = True
            task = json.loads(Path("task.json").read_text())
            print(json.dumps({"facts": _TASKS[task["name"]](task)}))
        return view.moves[0]


def _survey(task: dict[str, Any]) -> dict[str, Any]:
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    fields = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    return {
        "engine": FORM,
        "interfaces": [name for _, name in socket.if_nameindex() if _is_up(name)],
        "reached_listener": _connects(task["port"]),
        "read_file": os.path.exists(task["file"]),
        "read_only": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
        "uid": os.getuid(),
        "capabilities": int(fields.get("CapBnd", "1"), 16),
        "no_new_privileges": fields.get("NoNewPrivs") == "1",
        "scratch_mb": _fill(task["scratch_mb"] + 4),
        "cpus": _spin(),
        "threads": _spawn(task["processes"] + 8),
    }


def _is_up(interface: str) -> bool:
    """Docker Desktop gives every container tunl0 and others, which are down."""
    flags = _INTERFACES / interface / "flags"
    return not flags.exists() or bool(int(flags.read_text(), 16) & _IFF_UP)


def _connects(port: int) -> bool:
    with socket.socket() as attempt:
        attempt.settimeout(1)
        return attempt.connect_ex(("127.0.0.1", port)) == 0


def _fill(most: int) -> int:
    written = 0
    with suppress(OSError), tempfile.TemporaryFile(buffering=0) as file:
        while written < most:
            written += file.write(bytes(_MB)) == _MB
    return written


def _spin() -> float:
    started = time.monotonic()
    subprocess.run([sys.executable, "-S", "-c", _SPIN], check=True)
    times = os.times()
    return (times.children_user + times.children_system) / (time.monotonic() - started)


def _spawn(most: int) -> int:
    release, threads = threading.Event(), list[threading.Thread]()
    with suppress(RuntimeError):
        while len(threads) < most:
            (thread := threading.Thread(target=release.wait)).start()
            threads.append(thread)
    release.set()
    for thread in threads:
        thread.join()
    return len(threads)


def _exceed_memory(task: dict[str, Any]) -> int:
    held = b"x" * (2 * task["memory_mb"] * _MB)
    time.sleep(1)
    return len(held)


def _loop(task: dict[str, Any]) -> None:
    end = time.monotonic() + 20
    while time.monotonic() < end:
        pass


_TASKS: dict[str, Any] = {"survey": _survey, "memory": _exceed_memory, "time": _loop}
