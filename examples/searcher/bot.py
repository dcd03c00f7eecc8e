"""Tries each move in games that could be the real one, and keeps the move that does best."""

from arena_sdk import Bot, Game, Move, View, sample_game

# A fixed number of samples keeps games repeatable. The clock matters only on a slow machine.
RESERVE_SECONDS = 3.0


class Searcher(Bot):
    # Far below the limit the choice hardly matters, so the time is better saved.
    near = 15
    samples = 50

    def act(self, view: View) -> Move:
        # Suits make no difference, so one move of each rank and count is enough.
        moves = list({(move.card.rank, move.count): move for move in view.moves}.values())
        is_quiet = max(move.count for move in moves) < view.rules.limit - self.near
        if len(moves) == 1 or is_quiet or self.time_left() < RESERVE_SECONDS:
            return hoard(view)
        totals = [0.0] * len(moves)
        for _ in range(self.samples):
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
    survived = game.lives[me] == lives[me]
    score = 1.0 if survived else -1.0
    if not game.is_over and game.rules.after_bust == "continue":
        effects = [game.rules.cards[card.rank] for card in game.hand(me)]
        score += 0.3 * sum(effect.safe for effect in effects)
        # The seat that bust keeps its hand, so a jump to the limit will bust it again.
        score += 0.9 * survived * sum(effect.jump for effect in effects)
    return score
