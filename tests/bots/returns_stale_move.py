from faulty import Faulty

from arena_sdk import Move, Play


class ReturnsStaleMove(Faulty):
    def misbehave(self, view):
        last = [event for event in view.history if isinstance(event, Play)][-1]
        return Move(last.card, last.count)
