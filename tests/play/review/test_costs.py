"""What a move costs, and that it adds up to the games that are lost."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena99
from arena_sdk import Bot, Forget, load_rules
from arena_sdk._engine import codes
from arena_sdk._engine.cards import move_code
from arena_sdk._engine.chance import RandomChance
from arena_sdk.testing import make_view
from referee.common.limits import Limits
from referee.play.match.reference_player import ReferencePlayer
from referee.play.match.runner import play_among
from referee.play.match.spec import MatchSpec, Table
from referee.play.models.catalogue import require_models
from referee.play.replay.record import decode_games
from referee.play.replay.reenact import BrokenReplay, check_rules, reenact
from referee.play.replay.replay import Replay
from referee.play.review.costs import judge
from referee.play.review.one_game import review_game
from referee.play.review.recorded_games import RecordedGames
from referee.play.review.situations import situation
from referee.play.review.summary import Summary
from tests.support.bots import KEY
from tests.support.games import random_replay, tables
from tests.support.styles import Style, StyledPlayer


def against_the_reference(style, games, rules="classic", seats=2):
    rules = load_rules(rules)
    network = require_models(rules, seats).reference.read_bytes()
    players = [StyledPlayer(style, np.random.default_rng(1))]
    players += [ReferencePlayer(network)] * (seats - 1)
    result = play_among(
        players, MatchSpec(Table(rules, seats, Limits(), reference=network), (), KEY, 1, games)
    )
    lineup = [("bot", None), *((f"reference{n}", None) for n in range(1, seats))]
    return [Replay.of(game, "play", rules, lineup) for game in decode_games(result.record)]


def review_of(replays, name="bot"):
    summary = Summary(name, replays[0].rules, len(replays[0].seats))
    summary.add(replays)
    return summary.report()


@settings(max_examples=40)
@given(tables(), st.integers(0, 10**6))
def test_recorded_games_are_played_again_event_for_event(table, seed):
    replays = [random_replay(*table, seed + game) for game in range(3)]
    recorded = RecordedGames(replays)
    turns = np.bincount([g for games, *_ in recorded.turns() for g in games], None, 3)
    assert recorded.engine.events(np.arange(3)).tolist() == [
        event for r in replays for event in r.events
    ]
    assert turns.tolist() == [len(replay.turn_seats) for replay in replays]


def with_other_hidden_cards(replay, turn, rng):
    """Twice the game up to the turn, after which the seats forfeit. In the second, the cards that
    the others hold change places with cards of the stock."""
    engine, action = next(step for n, step in enumerate(reenact(replay), start=1) if n == turn)
    seat, events, at = engine.turn, engine.events[:], engine.position()
    held = [card for other, hand in enumerate(at.hands) if other != seat for card in hand]
    shuffled = max(
        i for i, e in enumerate(events) if codes.kind_of(e) in (codes.ROUND, codes.SHUFFLE)
    )
    taken = {
        codes.card_of(e): i
        for i, e in enumerate(events)
        if codes.kind_of(e) in (codes.DEAL, codes.DRAW)
    }
    held = [card for card in held if taken[card] > shuffled]
    swaps = dict(zip(held, rng.sample(at.stock[:-1], len(at.stock[:-1])), strict=False))
    for old, new in swaps.items():
        at.events[taken[old]] += codes.pack(0, 0, new) - codes.pack(0, 0, old)
        at.stock[at.stock.index(new)] = old
    at.hands = [[swaps.get(card, card) for card in hand] for hand in at.hands]
    twin = engine.copy().set_position(at)
    games = []
    for each in (engine.copy(), twin):
        each.chance = RandomChance(rng)
        each.play(codes.move_of(action))
        while each.moves:
            each.forfeit("error")
        games.append(replace(replay, events=each.events, winner=each.winner))
    return seat, games, bool(swaps)


@pytest.mark.parametrize(("rules", "seats"), [("classic", 2), ("family", 4)])
def test_a_cost_does_not_change_when_only_hidden_cards_do(rules, seats):
    rng, compared, costly = random.Random(1), 0, 0
    for replay in against_the_reference(Style(slips=1), 40, rules, seats):
        turn = rng.randrange(1, min(len(replay.turn_seats), 60))
        seat, (game, twin), differs = with_other_hidden_cards(replay, turn, rng)
        try:
            check_rules(twin)
        except BrokenReplay:
            # The new cards would have saved a seat from an earlier bust.
            continue
        ours, theirs = (
            [each for each in review_game(one, seat).turns if each.turn <= turn]
            for one in (game, twin)
        )
        assert ours == theirs
        compared += differs
        costly += sum(each.cost > 0 for each in ours)
    assert (compared > 20, costly > 30) == (True, True)


@pytest.mark.parametrize(
    ("style", "rules", "seats"),
    [(Style(), "classic", 2), (Style(slips=1), "classic", 2), (Style(slips=0.3), "family", 4)],
    ids=["hoarder", "random", "four seats"],
)
def test_the_cost_is_near_the_shortfall_in_wins(style, rules, seats):
    replays = against_the_reference(style, 2000, rules, seats)
    won = np.mean([replay.seats[replay.winner] == "bot" for replay in replays])
    review = review_of(replays[:1000])

    assert review.cost == pytest.approx(1 / seats - won, abs=0.05)
    assert style != Style() or review.cost_error <= 0.01
    assert sum(each.cost for each in review.situations) == pytest.approx(review.cost, abs=1e-3)
    assert review.worst[0] == max((s.worst for s in review.situations), key=lambda m: m.cost)
    reference = review_of(replays[:20], "reference1")
    assert (reference.cost, reference.agreement, reference.worst) == (0, 1, [])


class Mixed(Bot):
    slips = 0.0
    spends_tens_first = False

    def act(self, view):
        if self.rng.random() < self.slips:
            return self.rng.choice(view.moves)
        if spare := [move for move in view.moves if not view.rules.is_safe(move.card)]:
            return max(spare, key=lambda move: move.count)
        return (min if self.spends_tens_first else max)(view.moves, key=lambda move: move.count)


@pytest.mark.soak
@pytest.mark.parametrize(
    "bot",
    [
        "random",
        arena99.bot(Mixed, slips=0.5),
        arena99.bot(Mixed, slips=0.2),
        "greedy",
        "hoarder",
        "counter",
        arena99.bot(Mixed, spends_tens_first=True),
        arena99.bot("searcher", near=5, samples=4),
        "learner",
    ],
    ids=str,
)
def test_the_cost_from_400_games_is_near_the_shortfall_in_20_000(bot):
    review = arena99.review(bot, games=400, seed=1)
    shortfall = 0.5 - arena99.review(bot, games=20_000, seed=2).wins / 20_000
    print(f"\n{bot}: cost {review.cost:.3f} ± {review.cost_error:.3f}, shortfall {shortfall:.3f}")
    assert review.cost == pytest.approx(shortfall, abs=0.05)
    assert bot != "hoarder" or review.cost_error <= 0.01


def test_a_games_costs_do_not_depend_on_the_games_that_are_judged_with_it():
    subjects = [(replay, None) for replay in against_the_reference(Style(), 20)]
    alone = [judged.chances for subject in subjects for judged in judge([subject])]
    assert np.array_equal(np.concatenate(alone), next(judge(subjects)).chances)


def test_a_forfeit_costs_all_the_chance_that_was_left():
    review = review_of(against_the_reference(Style(crashes=1), 20))
    ((kind,), worst) = review.situations, review.worst[0]
    assert (kind.name, kind.decisions, worst.played) == ("forfeits the game", 20, "forfeit")
    # The reference expects some weak opponents, so it starts at more than half.
    assert 0.55 < review.cost < 0.62


def test_forgotten_draws_are_counted():
    replays = [random_replay(load_rules("family"), 2, seed) for seed in range(5)]
    forgotten = sum(replay.history().count(Forget(0)) for replay in replays)
    assert review_of(replays, "bot0").forgotten_draws == forgotten > 0


def test_cards_that_do_the_same_cost_the_same():
    (judged,) = judge((replay, None) for replay in against_the_reference(Style(slips=1), 30))
    decisions = map(judged.decision, range(len(judged.turn)))
    worths = [{move.card[:-1]: move.chance for move in each.moves} for each in decisions]
    for one, other in ("JQ", "49"):
        assert {each[one] - each[other] for each in worths if one in each and other in each} == {0}


@pytest.mark.parametrize(("rules", "seats"), [("classic", 2), ("family", 5)])
def test_the_chances_add_up_and_end_with_the_winner(rules, seats):
    for seed in range(5):
        replay = random_replay(load_rules(rules), seats, seed)
        whole, own = review_game(replay), review_game(replay, 1)

        assert [turn.seat for turn in whole.turns] == replay.turn_seats
        assert [sum(turn.chances) for turn in whole.turns] == pytest.approx(
            [1] * len(whole.turns), abs=1e-3
        )
        assert whole.turns[-1].chances[replay.winner] == 1
        assert [t.cost for t in own.turns] == pytest.approx(
            [t.cost for t in whole.turns if t.seat == 1], abs=2e-4
        )
        shown = [own.costs, *(turn.chances for turn in own.turns)]
        assert {seat for row in shown for seat, cell in enumerate(row) if cell is not None} == {1}


@pytest.mark.parametrize(
    ("rules", "hand", "count", "name"),
    [
        ("classic", "KH 5S", 79, "spends a king below 80"),
        ("classic", "5S KH", 80, "holds back a king from 80 to 89"),
        ("classic", "9S 10H", 90, "spends another safe card instead of a ten at 90 or more"),
        ("classic", "AS", 10, "leaves the count too low below 80"),
        ("family", "9S 2H", 10, "leaves the count too high below 80"),
        ("classic+three-skips", "3S 2H", 85, "spends a three from 80 to 89"),
        ("junior", "KS 10H", 30, "spends a king below 31"),
    ],
)
def test_a_situation_is_named_from_the_rules(rules, hand, count, name):
    view = make_view(hand, count, rules=rules)
    assert situation(view.rules, count, *map(move_code, view.moves)) == name
