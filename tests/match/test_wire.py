"""What a seat is sent, and what is made of its answers."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_sdk import Bot
from arena_sdk._engine import codes
from arena_sdk._engine.game import wrap_engine
from arena_sdk._proto import bot_pb2 as pb
from arena_sdk._runtime.session import MatchSession
from arena_sdk._runtime.wire import rules_to_wire
from referee.core.lookup import find_tournament
from referee.limits import Limits
from referee.match import table as table_module
from referee.match.deals import Deals, deal_key, rng_seed
from referee.match.seating import seating
from referee.match.spec import MatchSpec
from referee.match.stream import Stream
from referee.match.table import Table
from referee.match.wire import build_batch, limits_to_wire, read_answers
from referee.sandbox.base import BotFailure
from referee.store import bots, tournaments
from referee.store import tables as store_tables
from tests.support.bots import KEY, command_bot
from tests.support.games import create, tables


def new_table(rules, seats, number):
    return Table(MatchSpec(rules, Limits(), (), KEY, 1, 1), number, [[] for _ in range(seats)])


def bytes_for_seat_0(table, moves):
    sent = []
    for move in moves:
        if table.engine.turn == 0:
            sent.append(build_batch([table.seat_states[0]]).SerializeToString())
        table.engine.play(move)
    return sent


@given(tables(), st.integers(1, 1000))
def test_games_that_differ_only_in_unseen_cards_send_a_seat_the_same_bytes(setting, number):
    rules, seats = setting
    rng, engine, moves = random.Random(number), new_table(rules, seats, number).engine, []
    # A bust or a reshuffle would tell something of the unseen cards, so this stops before one.
    while engine.moves and engine.stock and not any(e & 15 == codes.BUST for e in engine.events):
        moves.append(rng.choice(engine.moves))
        engine.play(moves[-1])
    shown = {codes.unpack(codes.AS_SEEN_BY[0](event))[2] for event in engine.events if event >> 8}
    unseen = [card._code for card in rules.deck if card._code not in shown | {0}]
    swap = dict(zip(unseen, rng.sample(unseen, len(unseen)), strict=True))

    class OtherDeals(Deals):
        def shuffle(self, cards):
            return [swap.get(card, card) for card in super().shuffle(cards)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_module, "Deals", OtherDeals)
        other = new_table(rules, seats, number)

    assert bytes_for_seat_0(other, moves) == bytes_for_seat_0(
        new_table(rules, seats, number), moves
    )


def test_a_tournament_sends_a_bot_no_seed_no_key_and_no_opponents_name(local):
    create(local, "rival", games=4)
    spy = command_bot("breaks_the_protocol.py", "tells_all")
    with local.arena.database.write() as session:
        version = bots.add_version(session, store_tables.Bot(name="spy", key="spy"), spy, ())
        tournaments.enter(session, find_tournament(session, "cup"), version)
    local.run("cup", None, lambda *_: None)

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
    table, players = (
        new_table(rules, seats, number),
        [MatchSession(Watcher, start) for _ in range(seats)],
    )
    engine, game = table.engine, wrap_engine(table.engine)
    while engine.moves and engine.plays < 60:
        answers = players[engine.turn].answer(build_batch([table.seat_states[engine.turn]]).batch)
        assert views[-1] == game.view()
        engine.play(engine.moves[answers.choices[0]])


_small = st.lists(st.integers(0, 6), max_size=6)


@given(_small, _small, _small, st.integers(0, 4), st.integers(1, 6))
def test_any_answers_fit_the_batch_or_are_a_protocol_fault(
    choices, forgets, turns, deferred, asked
):
    faults = [pb.Fault(turn=turn, reason=turn) for turn in turns]
    message = pb.Answers(choices=choices, forgets=forgets, faults=faults, deferred=deferred)
    try:
        answers = read_answers(message, asked)
    except BotFailure as failure:
        assert failure.reason == "protocol"  # noqa: PT017
    else:
        assert 1 <= len(answers.choices) == asked - deferred
        assert all(turn < len(choices) for turn in (*answers.forgets, *answers.faults))
        assert {fault.reason for fault in answers.faults.values()} <= {"error", "illegal", "memory"}


class Saying:
    def __init__(self, chunks):
        self._chunks = iter(chunks)

    def exchange(self, outgoing, timeout):
        return next(self._chunks)

    def flush(self, outgoing):
        outgoing.clear()


_frames = st.builds(
    lambda kind, flags, stream, body: (
        len(body).to_bytes(3) + bytes([kind, flags, 0, 0, 0, stream]) + body
    ),
    st.integers(0, 10),
    st.integers(0, 63),
    st.integers(0, 3),
    st.binary(max_size=20),
)


@given(st.lists(_frames | st.binary(max_size=30), max_size=8), st.booleans())
def test_any_bytes_on_the_stream_give_a_message_or_a_protocol_fault(chunks, starts_well):
    opening = bytes.fromhex("000000040000000000" + "00000101040000000188")
    chunks = [opening * starts_well, *chunks]
    stream = Stream(Saying(chunks))
    stream.send(b"request")
    try:
        outcomes = {type(stream.receive(0)) for _ in chunks}
    except BotFailure as failure:
        outcomes = {failure.reason}

    assert outcomes <= {bytes, type(None), "protocol"}
