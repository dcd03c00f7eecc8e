"""Luck averages zero however a bot plays, and a stored model always gives the same luck."""

import random
from itertools import pairwise

import numpy as np
import pytest

from arena_sdk import load_rules
from arena_sdk._engine import RANKS, SUITS, Engine, codes
from arena_sdk._engine.chance import RandomChance
from referee.common.errors import InputError
from referee.play.models.features import rank_table
from referee.play.models.luck import input_size, load_luck_model
from referee.play.models.network import Network
from tests.support.games import shipped_luck_model, some_replays
from tests.support.marks import soak


def greedy(model, engines, rng):
    for engine in engines:
        engine.play(max(engine.moves, key=codes.value_of))


def forfeits_with_bad_cards(model, engines, rng):
    is_safe = rank_table(model.rules).is_safe
    for engine in engines:
        if engine.count > 60 and not any(is_safe[c // len(SUITS)] for c in engine.hand(0)):
            engine.forfeit("error")
        else:
            greedy(model, [engine], rng)


def maximises_luck(model, engines, rng, knows_the_stock=False):
    """It sees every hand, guesses the next card, and makes the move that makes that luckiest."""
    futures = []
    for engine in engines:
        guess = engine.copy()
        guess.chance = RandomChance(random.Random(rng.random()))
        if not knows_the_stock:
            rng.shuffle((position := guess.position()).stock)
            guess.set_position(position)
        for move in engine.moves:
            (future := guess.copy()).play(move)
            futures.append(future.events)
    luck = iter(model.luck_in(futures)[:, 0])
    for engine in engines:
        engine.play(max(engine.moves, key=lambda _: next(luck)))


def luck_of(bot, rules, seats, games, **options):
    """Of seat 0, in standard errors. The other seats are greedy."""
    model, rng = shipped_luck_model(rules, seats), random.Random(0)
    engines = [Engine(model.rules, seats, RandomChance(rng)).deal(n % seats) for n in range(games)]
    while playing := [engine for engine in engines if engine.moves]:
        if own := [engine for engine in playing if engine.turn == 0]:
            bot(model, own, rng, **options)
        greedy(model, [engine for engine in playing if engine.moves and engine.turn], rng)
    luck = model.luck_in([engine.events for engine in engines])[:, 0]
    error = luck.std() / games**0.5
    print(
        f"{bot.__name__}, {rules}, {seats} seats, {games:,} games: {luck.mean():+.4f} ± {error:.4f}"
    )
    return luck.mean() / error


@pytest.mark.parametrize(
    ("bot", "rules", "seats", "games"),
    [
        (forfeits_with_bad_cards, "classic", 2, 2000),
        (forfeits_with_bad_cards, "family", 4, 400),
        (maximises_luck, "classic", 2, 200),
        soak(forfeits_with_bad_cards, "classic", 2, 100_000),
        soak(forfeits_with_bad_cards, "family", 4, 30_000),
        soak(maximises_luck, "classic", 2, 10_000),
        soak(maximises_luck, "family", 4, 1000),
    ],
)
def test_no_way_of_playing_earns_luck(bot, rules, seats, games):
    assert abs(luck_of(bot, rules, seats, games)) < 3


def test_a_bot_that_could_read_the_stock_would_earn_luck():
    assert luck_of(maximises_luck, "classic", 2, 200, knows_the_stock=True) > 3


def test_luck_is_the_same_alone_or_among_many_games_and_sums_to_zero():
    model, games = shipped_luck_model("family", 3), some_replays("family", 3, 200)
    together = model.luck_in([game.events for game in games])
    assert together[-1] == pytest.approx(model.luck_in([games[-1].events])[0], abs=1e-5)
    assert together.sum(axis=1) == pytest.approx(0, abs=1e-4)


def arbitrary_model(seats):
    sizes = [input_size(seats), 8, seats * len(RANKS)]
    layers = [
        np.sin(np.arange(rows * (columns + 1)) ** 2).reshape(rows, -1) / 2
        for columns, rows in pairwise(sizes)
    ]
    return Network(seats, layers).to_bytes()


@pytest.mark.parametrize(
    ("rules", "seats", "luck"),
    [
        ("classic", 2, [-4.68898, 4.68898]),
        ("family", 4, [1.49549, 1.42194, -3.20409, 0.28665]),
        ("family+dealer-slip", 3, [7.86353, -8.07561, 0.21207]),
        ("classic+three-skips", 3, [2.81665, -0.54656, -2.2701]),
    ],
)
def test_a_stored_model_gives_the_luck_that_it_always_gave(rules, seats, luck):
    """Tournaments and exports hold models, so these figures never change."""
    model = load_luck_model(arbitrary_model(4), load_rules(rules), seats)
    games = [game.events for game in some_replays(rules, seats, 5)]
    assert model.luck_in(games).sum(axis=0) == pytest.approx(luck, abs=2e-4)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model: b"", "damaged"),
        (lambda model: model[:-2], "damaged"),
        (lambda model: model[:-2] + np.float16("nan").tobytes(), "damaged"),
        (lambda model: b"\x02" + model[1:], "newer release"),
        (lambda model: arbitrary_model(2), "not a luck model for 3 seats"),
    ],
)
def test_a_damaged_or_unsuitable_model_is_refused(damage, cause):
    with pytest.raises(InputError, match=cause):
        load_luck_model(damage(arbitrary_model(3)), load_rules(), 3)
