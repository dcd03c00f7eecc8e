from faulty import Faulty


class ReturnsNone(Faulty):
    def misbehave(self, view):
        return None
