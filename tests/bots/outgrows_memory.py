from faulty import Faulty


class OutgrowsMemory(Faulty):
    def misbehave(self, view):
        hoard = []
        while True:
            hoard.append(b"x" * 2**24)
