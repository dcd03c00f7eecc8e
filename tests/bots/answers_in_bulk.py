from faulty import DATA

from arena_sdk import Bot


class AnswersInBulk(Bot):
    @classmethod
    def act_many(cls, bots, views):
        print(len(views))
        if len(views) > DATA["most"]:
            raise MemoryError("too many at once")
        return [max(view.moves, key=lambda move: move.count) for view in views]
