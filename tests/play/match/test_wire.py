"""What a seat is sent, and what is made of its answers."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_sdk import Bot, Effect, load_rules
from arena_sdk._engine import RANKS, codes
from arena_sdk._engine.game import wrap_engine
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.session import Session
from arena_sdk._runtime.wire import rules_to_wire
from referee.common.limits import MB, Limits
from referee.contest.core.lookup import find_tournament
from referee.contest.store import bots, tournaments
from referee.contest.store import tables as store_tables
from referee.play.match import games as games_module
from referee.play.match.deals import Deals, deal_key, rng_seed
from referee.play.match.seating import seating
from referee.play.match.wire import GameKeys, build_batch, limits_to_wire, read_answers
from referee.play.sandbox.base import BotFailure
from tests.support.bots import command_bot
from tests.support.games import create, match_games, plain_game, tables


def batch_of(turns):
    return build_batch(turns, turns.serials)


def play_opening(games, moves):
    """What seat 0 is sent while the moves are made."""
    sent = []
    for move in moves:
        if games.engine.turn[0] == 0:
            sent.append(batch_of(games.tell(np.array([0]))).SerializeToString())
        games.play(np.array([0]), np.array([move]))
    return sent


@given(tables(), st.integers(1, 1000))
def test_games_that_differ_only_in_unseen_cards_send_a_seat_the_same_bytes(setting, number):
    rules, seats = setting
    rng, engine, moves = random.Random(number), plain_game(rules, seats, number), []
    # A bust or a reshuffle would tell something of the unseen cards, so this stops before one.
    while (
        engine.moves and engine.stock_size and not any(e & 15 == codes.BUST for e in engine.events)
    ):
        moves.append(rng.choice(engine.moves))
        engine.play(moves[-1])
    seen = map(codes.AS_SEEN_BY[0], engine.events)
    shown = {
        codes.card_of(e) for e in seen if codes.kind_of(e) in (codes.DEAL, codes.DRAW, codes.PLAY)
    }
    unseen = [card._code for card in rules.deck if card._code not in shown]

    swaps, swapped = dict(zip(unseen, unseen[1:] + unseen[:1], strict=True)), []

    class OtherDeals(Deals):
        def shuffle(self, cards):
            swapped.append(cards)
            return [swaps.get(card, card) for card in super().shuffle(cards)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(games_module, "Deals", OtherDeals)
        other = match_games(rules, seats, number)
    games = match_games(rules, seats, number)

    assert swapped
    assert play_opening(other, moves) == play_opening(games, moves)


def test_a_tournament_sends_a_bot_no_seed_no_key_and_no_opponents_name(local):
    create(local, "rival", games=4)
    spy = command_bot("breaks_the_protocol.py", "tells_all")
    with local.arena.database.write() as session:
        version = bots.add_version(
            session, store_tables.Bot(name="spy", key="spy", course_id=1), spy, ()
        )
        tournaments.enter(session, find_tournament(session, "cup"), version)
    local.play_all("cup", None, lambda *_: None)

    lines = local.logs("cup", "spy", 1, None).matches[0].text.split()
    requests = [pb.Request.FromString(bytes.fromhex(line)) for line in lines]
    seed = local.open_tournament("cup").seed
    key = deal_key(seed, [("rival", 1), ("spy", 1)])
    # This is the key that dealt the match, and the spy's own rng seeds are all that comes of it.
    assert sorted(each for request in requests for each in request.batch.new_rng_seeds) == sorted(
        rng_seed(key, game, seating(2, game).index(1)) for game in range(1, 5)
    )
    sent = bytes.fromhex("".join(lines))
    pieces = [secret[start : start + 6] for secret in (seed, key) for start in range(27)]
    assert not any(p in sent or p.hex().encode() in sent for p in [b"rival", *pieces])


@given(tables(), st.integers(1, 1000))
def test_the_view_that_arrives_is_the_seats_own_view(setting, number):
    (rules, seats), views = setting, []

    class Watcher(Bot):
        def act(self, view):
            views.append(view)
            return self.rng.choice(view.moves)

    start = pb.Start(rules=rules_to_wire(rules), seats=seats, limits=limits_to_wire(Limits()))
    games, players = (
        match_games(rules, seats, number, 3),
        [Session(Watcher, start) for _ in range(seats)],
    )
    plain = [wrap_engine(plain_game(rules, seats, number + game)) for game in range(3)]
    for position in itertools.islice(itertools.cycle(range(seats)), 60):
        turns, views[:] = games.tell(games.waiting(position + 1)), []
        games.dismiss(turns.places[turns.move_totals == 0])
        choices = np.array(players[position].answer(batch_of(turns).batch).choices, int)
        asked = np.flatnonzero(turns.move_totals)
        games.play(turns.games[asked], games.engine.moves[turns.games[asked], choices[asked]])
        for turn, view in zip(asked, views, strict=True):
            game = plain[turns.games[turn]]
            assert view == game.view()
            game.play(game.moves[choices[turn]])


def test_a_batch_of_long_games_told_afresh_fits_what_a_grpc_server_accepts():
    endless = replace(load_rules(), cards=dict.fromkeys(RANKS, Effect((-10_000,))), max_plays=900)
    games, rows = match_games(endless, 2, 1, 400), np.arange(400)
    while not games.engine.is_over.all():
        games.engine.play(rows, games.engine.moves[:, 0])

    turns = games.tell(2 * rows)

    assert len(turns.games) > 20
    assert batch_of(turns).ByteSize() < 2 * MB


_small = st.lists(st.integers(0, 6), max_size=6)


@given(_small, _small, _small, st.integers(0, 4), st.integers(1, 6))
def test_any_answers_fit_the_batch_or_are_a_protocol_fault(
    choices, forgets, turns, deferred, asked
):
    faults = [pb.Fault(turn=turn, reason=turn) for turn in turns]
    message = pb.Answers(choices=choices, forgets=forgets, faults=faults, deferred=deferred)
    try:
        answers = read_answers(message, np.full(asked, 3), may_forget=False)
    except BotFailure as failure:
        assert failure.reason == "protocol"  # noqa: PT017
    else:
        assert 1 <= len(answers.choices) == asked - deferred
        too_high = {turn for turn, choice in enumerate(choices) if choice >= 3}
        assert list(answers.faults) == sorted({*forgets, *turns, *too_high})
        assert all(turn < len(choices) for turn in answers.faults)
        assert {fault.reason for fault in answers.faults.values()} <= {"error", "illegal", "memory"}


def test_two_bots_know_a_game_by_unrelated_keys_and_each_key_is_unique():
    serials = np.arange(100_000)
    mine, yours = GameKeys().of(serials), GameKeys().of(serials)

    assert len(set(mine.tolist())) == len(serials)
    assert 0 <= mine.min() < mine.max() < 2**31
    assert np.count_nonzero(mine == yours) < 100
