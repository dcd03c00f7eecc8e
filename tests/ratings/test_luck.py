import random

import numpy as np
import pytest

from arena_sdk import Game, load_rules
from referee.ratings.luck import luck_model
from referee.ratings.sequential import Comparison


def greedy(game):
    return max(game.moves, key=lambda move: move.count)


def hoarder(game):
    return max(game.moves, key=lambda move: (not game.rules.is_safe(move.card), move.count))


def spendthrift(game):
    """Unlike any bot that the model was fitted on: it wastes safe cards, and may not pick up."""
    move = min(game.moves, key=lambda move: (not game.rules.is_safe(move.card), move.card.suit))
    return move.without_draw() if game.rules.manual_draw and move.count % 7 == 0 else move


def scores_and_luck(name, bots, games, seed=0):
    rules, rng = load_rules(name), random.Random(seed)
    played = [Game(rules, 2, rng) for _ in range(games)]
    for number, game in enumerate(played):
        while not game.is_over:
            game.play(bots[(game.turn + number) % 2](game))
    luck = luck_model(rules, 2).luck([game._engine.events for game in played])
    return [
        (game.winner == n % 2, luck[n, n % 2] - luck[n, 1 - n % 2]) for n, game in enumerate(played)
    ]


def compared(results):
    comparison = Comparison()
    for score, luck in results:
        comparison.add(score, luck)
    return comparison


@pytest.mark.parametrize("rules", ["classic", "family"])
@pytest.mark.parametrize("games", [1000, pytest.param(20_000, marks=pytest.mark.soak)])
def test_hoarder_against_greedy_needs_far_fewer_games(rules, games):
    comparison = compared(scores_and_luck(rules, (hoarder, greedy), games))
    saving = (comparison.raw.error / comparison.adjusted.error) ** 2
    print(f"{rules}, {games:,} games: {saving:.2f} times fewer games")
    assert saving >= 2.5


@pytest.mark.parametrize("rules", ["classic", "family"])
@pytest.mark.parametrize("games", [1000, pytest.param(20_000, marks=pytest.mark.soak)])
def test_luck_averages_zero_for_a_bot_unlike_those_it_was_fitted_on(rules, games):
    results = scores_and_luck(rules, (spendthrift, greedy), games)
    luck, comparison = np.array(results)[:, 1], compared(results)
    assert abs(luck.mean()) < 3 * luck.std() / games**0.5
    assert comparison.adjusted.error < 1.1 * comparison.raw.error


@pytest.mark.parametrize(
    ("seeds", "within"), [(20, 0.4), pytest.param(300, 0.12, marks=pytest.mark.soak)]
)
def test_the_reported_error_matches_the_spread_across_seeds(seeds, within):
    runs = [compared(scores_and_luck("classic", (hoarder, greedy), 200, s)) for s in range(seeds)]
    spread = np.std([run.adjusted.mean for run in runs], ddof=1)
    reported = np.mean([run.adjusted.error for run in runs])
    print(f"{seeds} seeds: spread {spread:.4f}, reported error {reported:.4f}")
    assert spread == pytest.approx(reported, rel=within)


def test_other_tables_have_no_model():
    assert luck_model(load_rules("classic+betting"), 2)
    assert not luck_model(load_rules("classic"), 3)
    assert not luck_model(load_rules("classic+ten-either"), 2)
