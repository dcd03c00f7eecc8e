"""Games played in this process: generated rulesets, and stored results with no sandbox."""

import json
import random
from dataclasses import replace
from itertools import chain

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from arena_sdk import Effect, Game, Rules, RulesError, load_rules
from arena_sdk._engine import Engine, codes
from arena_sdk._engine.cards import RANKS
from arena_sdk._rulefile import rules_json
from referee.common.limits import Limits
from referee.common.text import name_key
from referee.contest.core.lookup import find_tournament, rules_of
from referee.contest.dispatch import rounds
from referee.contest.dispatch.block_job import pack_result
from referee.contest.results.export import header_of, stored_replays
from referee.contest.results.stored_games import lineup_of
from referee.contest.store import bots, matches, results, tournaments
from referee.contest.store.tables import WAITING, Bot, Match
from referee.contest.tournaments import planning
from referee.contest.tournaments.options import TournamentOptions
from referee.play.match.deals import Deals, deal_key
from referee.play.match.games import GamesInPlay
from referee.play.match.runner import play_among
from referee.play.match.seating import dealer
from referee.play.match.spec import MatchSpec, Table
from referee.play.models.catalogue import read_luck_model
from referee.play.models.luck import load_luck_model
from referee.play.replay.record import decode_games
from referee.play.replay.replay import Replay
from tests.support.bots import KEY, greedy_copy

NAMED = [
    "classic",
    "family",
    "junior",
    "family+nine-pass",
    "classic+ten-either",
    "classic+three-skips",
    "classic+betting",
    "family+dealer-slip",
]
_CLASSIC = load_rules()
# Rules at the edges, each with a number of seats.
ODD_TABLES = {
    "a count that falls without end": (
        replace(_CLASSIC, cards=dict.fromkeys(RANKS, Effect((-10_000,))), max_plays=200),
        3,
    ),
    "games that end before any play": (
        replace(_CLASSIC, limit=1, cards=dict.fromkeys(RANKS, Effect((2,))) | {"A": Effect((1,))}),
        2,
    ),
    "amounts that are repeated, or equal at the floor": (
        replace(
            _CLASSIC, floor_at_zero=True, cards={**_CLASSIC.cards, "2": Effect((3, -9, 3, -20))}
        ),
        2,
    ),
    "the most moves": (
        replace(
            _CLASSIC, hand_size=25, max_plays=60, cards=dict.fromkeys(RANKS, Effect((*range(8),)))
        ),
        2,
    ),
    "the most seats": (replace(load_rules("family"), dealer_slip=1.0, lives=1), 16),
}
_amounts = (
    st.lists(st.integers(-10, 20), min_size=1, max_size=3, unique=True).map(sorted).map(tuple)
)
_effects = st.builds(Effect, add=_amounts, reverse=st.booleans(), skip=st.booleans())


@st.composite
def tables(draw):
    """A playable ruleset, and a number of seats for it."""
    redeal = draw(st.booleans())
    cards = st.dictionaries(
        st.sampled_from(RANKS), _effects | st.just(Effect(jump=True)), min_size=4
    )
    try:
        rules = Rules(
            name="generated",
            limit=draw(st.integers(20, 120)),
            lives=draw(st.integers(1, 3)),
            hand_size=draw(st.integers(1, 5)),
            after_bust="redeal" if redeal else "continue",
            floor_at_zero=draw(st.booleans()),
            manual_draw=redeal and draw(st.booleans()),
            dealer_slip=draw(st.sampled_from([0.0, 0.5, 1.0])) if redeal else 0.0,
            betting=draw(st.booleans()),
            max_plays=300,
            cards=draw(cards),
        )
    except RulesError:
        assume(False)
    rules = draw(st.just(rules) | st.sampled_from(NAMED).map(load_rules))
    return rules, draw(st.integers(2, rules.max_seats))


def random_play(rules, seats, seed):
    """The game before each move and at its end. Seats sometimes forget to draw, or forfeit."""
    rng = random.Random(seed)
    game = Game(rules, seats, rng)
    yield game
    while not game.is_over:
        move, roll = rng.choice(game.moves), rng.random()
        if roll < 0.004:
            game._engine.forfeit("error")
        else:
            game.play(move.without_draw() if rules.manual_draw and roll < 0.05 else move)
        yield game


def random_replay(rules, seats, seed):
    """With forgotten draws and forfeits."""
    *_, game = random_play(rules, seats, seed)
    names, events = tuple(f"bot{seat}" for seat in range(seats)), game._engine.events
    return Replay("1-1", None, rules, 1, names, (1,) * seats, (0,) * seats, game.winner, events)


class InProcess:
    """A player for the real match runner that needs no sandbox."""

    def __init__(self, choose=max):
        """`choose` takes the moves and a key that gives each one's count."""
        self._choose = choose

    def take_turns(self, games, number):
        waiting = games.games_to_play(number)
        rows = games.engine.moves[waiting].tolist()
        moves = [self._choose(filter(None, row), key=codes.value_of) for row in rows]
        games.play(waiting, np.array(moves, int))

    def amend(self, result):
        """Add to its result whatever a real bot's might have."""


class Forfeiting(InProcess):
    def take_turns(self, games, number):
        games.forfeit(games.games_to_play(number), "error")


def match_games(rules, seats, first, games=1):
    """One match, with all its games dealt. A player's number is its position, plus 1."""
    in_play = GamesInPlay(table := Table(rules, seats, Limits()), games)
    match = in_play.join(MatchSpec(table, (), KEY, first, games), range(1, seats + 1))
    in_play.deal([(match, games)])
    return in_play


def plain_game(rules, seats, number):
    """The game of that number in `match_games`, played by itself."""
    return Engine(rules, seats, Deals(KEY, number)).deal(dealer(seats, number))


def play_here(rules, players, games, key=KEY, first=1, model=None):
    table = Table(rules, len(players), Limits(), model)
    result = play_among(players, MatchSpec(table, (), key, first, games))
    for player, own in zip(players, result.bots, strict=True):
        player.amend(own)
    return result


def store_result(session, id, result):
    return results.commit(session, {id: pack_result(result, Limits.log_size)}, Limits.log_size)


def shipped_luck_model(rules="classic", seats=2):
    rules = load_rules(rules)
    return load_luck_model(read_luck_model(rules, seats), rules, seats)


def some_replays(rules="classic", seats=2, games=3):
    rules = load_rules(rules)
    result = play_here(rules, [InProcess() for _ in range(seats)], games)
    lineup = [(f"bot{position}", 1) for position in range(seats)]
    return [Replay.of(game, 1, rules, lineup) for game in decode_games(result.record)]


def enter(service, *names, tournament="cup", remark="", owner_id=None, bundle=None):
    """Enter copies of greedy, or of `bundle`, with no check."""
    with service.arena.database.write() as session:
        found = find_tournament(session, tournament)
        for name in names:
            bot = bots.find_by_name(session, found.course_id, name) or Bot(
                course_id=found.course_id, name=name, key=name_key(name), owner_id=owner_id
            )
            version = bots.add_version(session, bot, bundle or greedy_copy(name, remark), ())
            tournaments.enter(session, found, version)


def create(service, *names, tournament="cup", **options):
    if "rules" in options:
        options["rules"] = rules_json(options["rules"])
    service.create_tournament(TournamentOptions(tournament, **{"games": 10} | options))
    enter(service, *names, tournament=tournament)


def play_waiting(service, tournament="cup", player=lambda name: InProcess()):
    """Store real games for every waiting match, and say how many matches that was."""
    found = service.open_tournament(tournament)
    planning.plan(service.arena, found.id)
    with service.arena.database.write() as session:
        waiting = matches.active(session, found, WAITING)
        model = tournaments.luck_model(session, found)
        for id, slot in waiting.items():
            lineup = [(v.name, v.number) for v in lineup_of(session, session.get_one(Match, id))]
            players, key = [player(name) for name, _ in lineup], deal_key(found.seed, lineup)
            result = play_here(rules_of(found), players, slot.games, key, slot.first, model)
            store_result(session, id, result)
    return len(waiting)


def play_out(service, tournament):
    """Store real games until nothing is left to play, also under a precision."""
    while True:
        rounds.plan(service.arena, service.open_tournament(tournament).id)
        if not play_waiting(service, tournament):
            return


def exported(service, tournament="cup"):
    return [json.loads(line) for line in "".join(service.export(tournament)).splitlines()]


def games_of(service, tournament):
    """Every stored game, without its id, which depends on the order of scheduling."""
    found = service.open_tournament(tournament)
    with service.arena.database.read() as session:
        header = header_of(session, found, service.caller)
    return sorted(
        (replay.seats, replay.number, bytes(replay.events))
        for match in header.matches
        for replay in stored_replays(service.arena, found, match.id)
    )


def cards_of(game):
    """Every card of a game, wherever it is, in order of number."""
    at = game._engine.position()
    return sorted(chain(*at.hands, at.stock, at.pile, at.aside))
