from faulty import Faulty


class Raises(Faulty):
    def misbehave(self, view):
        raise ValueError("no idea what to play")
