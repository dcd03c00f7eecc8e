import os

from faulty import Faulty


class FloodsTheRelay(Faulty):
    def misbehave(self, view):
        with open(f"/proc/{os.getppid()}/fd/1", "wb") as link:
            link.write(os.urandom(2**20))
