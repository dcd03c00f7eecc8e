import time

from faulty import Faulty


class Sleeps(Faulty):
    def misbehave(self, view):
        time.sleep(3600)
