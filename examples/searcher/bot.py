"""Tries each move in games that could be the real one, and keeps the move that does best."""

from arena_sdk import Bot, Game, Move, View, sample_game

SAMPLES = 40
# A fixed number of samples keeps games repeatable. The clock matters only on a slow machine.
RESERVE_SECONDS = 3.0


class Searcher(Bot):
    def act(self, view: View) -> Move:
        # Suits make no difference, so one move of each rank and count is enough.
        moves = list({(move.card.rank, move.count): move for move in view.moves}.values())
        if len(moves) == 1 or self.time_left() < RESERVE_SECONDS:
            return hoard(view)
        totals = [0.0] * len(moves)
        for _ in range(SAMPLES):
            world = sample_game(view, self.rng)
            for index, move in enumerate(moves):
                totals[index] += play_out(world.copy(), move)
        return moves[totals.index(max(totals))]


def hoard(position: View | Game) -> Move:
    is_safe = position.rules.is_safe
    return max(position.moves, key=lambda move: (not is_safe(move.card), move.count))


def play_out(game: Game, move: Move) -> float:
    """Play on to the next bust. Score that, and the safe cards left for the fight after it."""
    me, lives = game.turn, game.lives
    game.play(move)
    while game.lives == lives and not game.is_over:
        game.play(hoard(game))
    score = 1.0 if game.lives[me] == lives[me] else -1.0
    if not game.is_over:
        score += 0.3 * sum(map(game.rules.is_safe, game.hand(me)))
    return score
