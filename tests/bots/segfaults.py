import ctypes

from faulty import Faulty


class Segfaults(Faulty):
    def misbehave(self, view):
        ctypes.string_at(0)
