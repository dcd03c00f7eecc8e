from arena_sdk import Bot

games = 0


class TellsItsAge(Bot):
    def act(self, view):
        return view.moves[0]

    def game_over(self, history):
        global games
        games += 1
        print(games)
