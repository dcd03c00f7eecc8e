"""Tries each move in games that could be the real one, and keeps the move that wins most."""

from arena_sdk import Bot, Move, View, rollouts


class Searcher(Bot):
    # Far below the limit the choice hardly matters, so the time is better saved.
    near = 15
    # A fixed number of samples keeps games repeatable. The time is only a cap, for a slow machine.
    samples = 600

    def act(self, view: View) -> Move:
        habit = max(view.moves, key=lambda move: (not view.rules.is_safe(move.card), move.count))
        is_quiet = max(move.count for move in view.moves) < view.rules.limit - self.near
        if len(view.moves) == 1 or is_quiet:
            return habit
        # With many lives left, games are long, so fewer are played.
        samples = min(self.samples, 8 * self.samples // sum(view.lives) + 1)
        shares = rollouts(view, self.rng, samples, seconds=self.time_for_move())
        # Another move must beat hoarder's by more than the luck of the samples.
        shares[view.moves.index(habit)] += 0.35 / samples**0.5
        return view.moves[shares.index(max(shares))]
