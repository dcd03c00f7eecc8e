"""How long threads have waited for a CPU, as Linux counts it. It needs only the stdlib.

As a program it runs inside a container. It then prints the waits of every thread there as JSON,
with the CPU time that it took itself.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable


def thread_waits(pids: Iterable[int]) -> dict[str, float]:
    """The seconds that each thread of these processes was ready to run, and was not run."""
    waits = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                path = f"/proc/{pid}/task/{thread}/schedstat"
                with contextlib.suppress(OSError), open(path) as file:
                    waits[thread] = int(file.read().split()[1]) / 1e9
    return waits


if __name__ == "__main__":
    others = {int(name) for name in os.listdir("/proc") if name.isdecimal()} - {os.getpid()}
    print(json.dumps({"waits": thread_waits(others), "own_cpu": time.process_time()}))
