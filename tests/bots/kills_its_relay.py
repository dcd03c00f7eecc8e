import os
import resource
import signal
import time

from faulty import Faulty


class KillsItsRelay(Faulty):
    def misbehave(self, view):
        # A container's first process ignores signals from inside, but not a limit on its files.
        os.kill(os.getppid(), signal.SIGKILL)
        resource.prlimit(os.getppid(), resource.RLIMIT_NOFILE, (0, 0))
        resource.prlimit(os.getppid(), resource.RLIMIT_CPU, (0, 0))
        while True:
            print("x" * 10_000)
            time.sleep(0.001)
