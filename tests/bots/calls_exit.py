import sys

from faulty import Faulty


class CallsExit(Faulty):
    def misbehave(self, view):
        sys.exit(3)
