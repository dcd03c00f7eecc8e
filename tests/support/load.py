"""A busy host."""

import itertools
import os
import subprocess
import sys
from contextlib import contextmanager

from referee.common import settings


@contextmanager
def loaded_host(per_core):
    """Each spinner has a session of its own, since Linux may share the CPUs out by session."""
    spin = [sys.executable, "-S", "-c", "import time\nwhile time.process_time() < 600: pass"]
    busy = [
        subprocess.Popen(spin, start_new_session=True) for _ in range(per_core * settings.cores())
    ]
    try:
        if sys.platform == "linux":
            # Or they may all start on one CPU, and leave another to the bot.
            for process, cpu in zip(busy, itertools.cycle(os.sched_getaffinity(0))):
                os.sched_setaffinity(process.pid, {cpu})
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()
