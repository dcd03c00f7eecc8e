import re

from faulty import Faulty


class HoldsTheGil(Faulty):
    def misbehave(self, view):
        re.match(r"(a+)+$", "a" * 100 + "b")
