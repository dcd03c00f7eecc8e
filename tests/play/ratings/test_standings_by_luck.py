"""The statistics of standings, on really played games between bots that no model was fitted on."""

from dataclasses import replace

import numpy as np
import pytest

from referee.play.ratings import elo, luck
from referee.play.ratings.luck import luck_sums
from referee.play.ratings.sequential import Comparison
from tests.support.marks import soak
from tests.support.styles import MIXED, RoundRobins, Style

LOPSIDED = {
    "plays at random": Style(slips=1),
    "often crashes": Style(crashes=0.5),
    "nearly always crashes": Style(crashes=0.97),
    "always crashes": Style(crashes=1),
}


def widths(tally):
    return np.array([bot.high - bot.low for _, bot in sorted(tally.standings.items())])


def gains(field, games):
    """By bot: how many times fewer games give the same interval."""
    scores = field.play(games)
    return (widths(field.tally(scores, with_luck=False)) / widths(field.tally(scores))) ** 2


@pytest.mark.parametrize(
    ("rules", "seats", "bots", "games", "least"),
    [
        ("classic", 2, 4, 1200, 4),
        ("classic", 4, 4, 3600, 2.5),
        soak("classic", 2, 7, 4800, 4),
        soak("family", 2, 7, 4800, 4),
        soak("classic", 4, 7, 1200, 2.5),
        soak("family", 4, 7, 1200, 2.5),
    ],
)
def test_standings_need_far_fewer_games(rules, seats, bots, games, least):
    gain = gains(RoundRobins(rules, seats, MIXED[:bots]), games)
    print(f"{rules}, {seats} seats: mean {gain.mean():.2f}, by bot {gain.round(2)}")
    assert gain.mean() >= least


@pytest.mark.parametrize("style", LOPSIDED, ids=LOPSIDED)
@pytest.mark.parametrize(
    ("rules", "seats"), [("classic", 2), soak("family", 2), soak("classic", 4)]
)
def test_a_lopsided_bot_loses_next_to_nothing(rules, seats, style):
    gain = gains(RoundRobins(rules, seats, [LOPSIDED[style], *MIXED[: seats - 1]]), 2400)
    print(
        f"{rules}, {seats} seats: {gain[0]:.2f} for a bot that {style}, {gain.min():.2f} at least"
    )
    assert gain.min() >= 0.9


def check_coverage(field, tallies, label):
    """The long-run rating is that of raw wins, in the games of all the tournaments together."""
    truth = field.long_run()
    pairs = [(bot, truth[id]) for tally in tallies for id, bot in tally.standings.items()]
    intervals = np.mean([bot.low <= true.elo <= bot.high for bot, true in pairs])
    places = np.mean([bot.rank_low <= true.rank <= bot.rank_high for bot, true in pairs])
    print(f"{label}: intervals cover {intervals:.1%} and places {places:.1%} of {len(pairs):,}")
    # With 400 intervals, the share varies by 1.6 points from seed to seed.
    assert intervals == pytest.approx(0.95, abs=0.02 if len(pairs) >= 1000 else 0.05)
    assert places >= 0.95


@pytest.mark.parametrize(
    ("rules", "seats", "bots", "games", "tournaments"),
    [
        ("classic", 2, 6, 4, 300),
        soak("classic", 4, 6, 4, 300),
        soak("classic", 2, 7, 4, 1200),
        soak("family", 4, 7, 4, 600),
        soak("family", 2, 5, 200, 300),
        soak("classic", 4, 5, 200, 240),
    ],
)
def test_the_intervals_and_places_cover_the_long_run(rules, seats, bots, games, tournaments):
    field = RoundRobins(rules, seats, MIXED[-bots:])
    tallies = [field.tally(field.play(games)) for _ in range(tournaments)]
    check_coverage(field, tallies, f"{rules}, {seats} seats, {games} games a lineup")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "precision", "tournaments"),
    [(2, 25, 80), soak(2, 10, 400), soak(4, 20, 400)],
)
def test_a_run_to_a_precision_still_covers_and_hardly_overshoots(seats, precision, tournaments):
    field = RoundRobins("classic", seats, MIXED[-5:])
    tallies = [field.play_to(precision)[0] for _ in range(tournaments)]

    check_coverage(field, tallies, f"{seats} seats, to ±{precision}")
    played = np.array([tally.standings[0].games for tally in tallies])
    margins = np.array([widths(tally) / 2 for tally in tallies])
    needed = (played[:, None] * (margins / precision) ** 2).mean(axis=0).max()
    print(f"Of the need: {played.mean() / needed:.2f} on average, {played.max() / needed:.2f} most")
    assert margins.max() <= precision + 0.05
    assert played.max() <= 1.5 * needed


@pytest.mark.parametrize("style", ["nearly always crashes", "always crashes"])
def test_a_run_to_a_precision_does_not_wait_for_a_lopsided_bot(style):
    tally, forecast = RoundRobins("classic", 2, [*MIXED[:3], LOPSIDED[style]]).play_to(20)
    assert forecast.is_lopsided.tolist() == forecast.is_wide.tolist() == [0, 0, 0, 1]
    assert tally.standings[0].games / 3 < forecast.cap / 5


def test_the_default_cap_is_six_times_what_even_bots_need_by_wins():
    field = RoundRobins("classic", 2, [Style()] * 2)
    by_wins = field.tally(field.play(1000), with_luck=False)
    needed = 1000 * (widths(by_wins).max() / 2 / 20) ** 2
    assert field.play_to(20)[1].cap == pytest.approx(6 * needed, rel=0.02)


@pytest.mark.parametrize("each", [-0.5, 0, 0.5, 3])
def test_200_to_0_is_finite_whatever_the_luck(each):
    lineups, wins = np.array([[0, 1]]), np.array([[200, 0]])
    sums = luck_sums(np.zeros(200, int), np.full((200, 2), [each, -each]))[None].astype(float)
    fit = luck.fit(elo.fit(2, lineups, wins), lineups, wins, sums).fit
    assert 500 < fit.elo[0] - fit.elo[1] < 3000
    assert ((fit.elo_errors > 50) & (fit.elo_errors < 1000)).all()


def test_the_order_of_the_matches_makes_no_difference():
    field = RoundRobins("classic", 2, MIXED[:3])
    rounds = [field.play(games) for games in (4, 50, 10)]
    backwards = [
        replace(r, lineups=r.lineups[::-1], wins=r.wins[::-1], luck_sums=r.luck_sums[::-1])
        for r in reversed(rounds)
    ]
    assert field.tally(*backwards).standings == field.tally(*rounds).standings


@pytest.mark.parametrize(("runs", "within"), [(24, 0.4), soak(600, 0.1)])
def test_the_error_that_compare_reports_matches_the_spread_of_its_runs(runs, within):
    field, comparisons = RoundRobins("classic", 2, MIXED[:2]), [Comparison() for _ in range(runs)]
    for comparison in comparisons:
        for winner, both in zip(*field.take(0, 200), strict=True):
            comparison.add(winner == 0, both[0])
    spread = np.std([run.adjusted.mean for run in comparisons], ddof=1)
    reported = np.mean([run.adjusted.error for run in comparisons])
    print(f"{runs} runs: spread {spread:.4f}, reported error {reported:.4f}")
    assert spread == pytest.approx(reported, rel=within)
    assert reported < 0.6 * np.mean([run.raw.error for run in comparisons])
