"""A match's batch of games, against the same games played one at a time."""

import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena_sdk import Effect, load_rules
from arena_sdk._engine import FAULT_REASONS, RANKS, codes
from referee.common.limits import MB
from referee.play.match.deals import rng_seed
from referee.play.match.scoring import FinishedGames
from referee.play.match.seating import seating
from referee.play.match.wire import build_batch
from referee.play.replay.record import decode_games
from referee.play.workbench.debug_command import single_turn
from tests.support.bots import KEY
from tests.support.games import ODD_TABLES, match_games, plain_game, tables

GAMES = 5


def check_together_and_apart(rules, seats, first):
    """Random moves, forfeits and forgotten draws, in batches of any size."""
    rng, games = random.Random(first), match_games(rules, seats, first, GAMES)
    plain = [plain_game(rules, seats, first + game) for game in range(GAMES)]
    told = np.zeros((GAMES, seats), int)
    while any(games.open_games().values()):
        position = rng.choice([each for each in range(seats) if games.has_turns(each + 1)])
        turns = games.tell(games.waiting(position + 1)[: rng.randint(1, GAMES)])
        games.dismiss(turns.places[turns.move_totals == 0])
        sent = build_batch(turns, first + turns.games).batch
        expected, played = type(sent)(), []
        for game in turns.games.tolist():
            engine, number = plain[game], first + game
            seat = seating(seats, number).index(position)
            one = single_turn(engine, number, seat, rng_seed(KEY, number, seat), told[game, seat])
            for field in ("lives", "hand_sizes", "hands"):
                setattr(one, field, getattr(expected, field) + getattr(one, field))
            expected.MergeFrom(one)
            told[game, seat] = len(engine.events)
            if engine.moves and rng.random() < 0.01:
                engine.forfeit(reason := rng.choice(FAULT_REASONS))
                games.forfeit(np.array([game]), reason)
            elif engine.moves:
                move, forgets = rng.choice(engine.moves), rules.manual_draw and rng.random() < 0.1
                engine.play(move, draws=not forgets)
                played.append((game, move, forgets))
        assert sent == expected
        if played:
            games.play(*map(np.array, zip(*played, strict=True)))

    (result,) = FinishedGames(games, list(games.open_games())).score()
    stored = [(list(game.events), game.winner) for game in decode_games(result.record)]
    assert stored == [(engine.events, engine.winner) for engine in plain]
    assert told.tolist() == [[len(engine.events)] * seats for engine in plain]


@pytest.mark.slow
@settings(max_examples=60)
@given(tables(), st.integers(1, 10**6))
@example(ODD_TABLES["a count that falls without end"], 1)
@example(ODD_TABLES["games that end before any play"], 1)
@example(ODD_TABLES["amounts that are repeated, or equal at the floor"], 1)
@example(ODD_TABLES["the most moves"], 1)
def test_games_make_the_same_events_and_batches_together_as_apart(table, first):
    check_together_and_apart(*table, first)


def test_one_very_long_game_costs_the_others_no_memory():
    endless = replace(load_rules(), cards=dict.fromkeys(RANKS, Effect((0,))), max_plays=5000)
    engine, longest = match_games(endless, 2, 1, games=1000).engine, np.array([7])
    tracemalloc.start()
    while not engine.is_over[7]:
        engine.play(longest, engine.moves[longest, 0])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert codes.count_plays(engine.events(np.arange(1000)).tolist()) == 5000
    assert peak < MB
