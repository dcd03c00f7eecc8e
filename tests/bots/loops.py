from faulty import Faulty


class Loops(Faulty):
    def misbehave(self, view):
        while True:
            pass
