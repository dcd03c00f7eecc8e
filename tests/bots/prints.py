import sys

from faulty import DATA

from arena_sdk import Bot

print("first words")
print("more first words", file=sys.stderr)


class Prints(Bot):
    def act(self, view):
        print(DATA["text"] * DATA.get("times", 1), file=(sys.stdout, sys.stderr)[view.count % 2])
        return max(view.moves, key=lambda move: move.count)

    def game_over(self, history):
        print("last words")
