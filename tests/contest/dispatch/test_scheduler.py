"""The real scheduler and backlog, with a simulated host. Each bot takes a set time a decision."""

import itertools
from collections import Counter
from dataclasses import replace

import pytest

from referee.common.limits import MB
from referee.contest.dispatch.backlog import Backlog
from referee.contest.dispatch.first_matches import FIRST_LINEUPS
from referee.contest.dispatch.job import JobBot
from referee.contest.dispatch.scheduler import HostView, Scheduler
from referee.contest.store.matches import MatchPlan
from referee.contest.tournaments.schedule import choose_lineups
from referee.play.match.messages import BotStatus, Status

STEP, CORES, DECISIONS, BOT_MEMORY = 0.5, 2, 30, 50 * MB
QUICK, THINKER, SLEEPER = 5e-6, 0.001, 0.02
HOUSE = 1


class Simulation:
    """Its host shares the cores equally among its matches, and stops bots as the real one does."""

    def __init__(self, window=250):
        self.now, self.window = 0.0, window
        self.backlog = Backlog()
        self.scheduler = Scheduler(self.backlog)
        self.bots, self.paces = {HOUSE: JobBot("1", None)}, {HOUSE: QUICK}
        self.ids, self.plans = itertools.count(1), {}
        self.given, self.live, self.finished, self.blocks = {}, {}, set(), []
        self.used, self.starts, self.wasted, self.most_given = Counter(), 0, 0.0, 0

    def bot(self, owner, pace=QUICK):
        id = len(self.bots) + 1
        self.bots[id], self.paces[id] = JobBot(str(id), owner), pace
        return id

    def add(self, lineups, games=1000):
        plans = {next(self.ids): MatchPlan(tuple(lineup), 1, games) for lineup in lineups}
        known = len(self.backlog.bots)
        self.backlog.add(1, plans, self.bots, DECISIONS)
        if known > 1:
            self.scheduler.welcome(self.backlog.bots[known:], self.backlog.bots[:known])
        self.plans |= plans
        return set(plans)

    def enter(self, owner, pace=QUICK, matches=4):
        """A bot with its matches against the house."""
        return self.add([(HOUSE, self.bot(owner, pace))] * matches)

    def round_robin(self, size, pace=QUICK, games=12, seats=2):
        field = [self.bot(f"student {number}", pace) for number in range(size)]
        return self.add([[field[n] for n in one] for one in choose_lineups(size, seats)], games)

    def join(self, owners, pace=QUICK, games=1000):
        """New bots, with a match against each bot of the field."""
        field = list(self.bots)
        newcomers = [self.bot(owner, pace) for owner in owners]
        self.add(itertools.product(field, newcomers), games)
        return newcomers

    def opponents_met(self, bot):
        lineups = (self.plans[id].lineup for id in self.finished)
        return {other for lineup in lineups if bot in lineup for other in lineup} - {bot}

    def run(self, seconds):
        for _ in range(int(seconds / STEP)):
            self.step()

    def time_to_finish(self, ids, at_most=5000):
        started = self.now
        while not ids <= self.finished:
            assert self.now < started + at_most
            self.step()
        return self.now - started

    def step(self):
        self.now += STEP
        self.scheduler.usage.decay(STEP)
        status = Status({str(bot): BotStatus(self.paces[bot], BOT_MEMORY) for bot in self.live})
        view = HostView(CORES, self.window * BOT_MEMORY, status, self.given)
        for id in self.scheduler.surplus(view):
            self.wasted += (self.given.pop(id) or 0) * self.seconds_a_game(id)
        if block := self.scheduler.next_block(view, self.given.keys()):
            self.blocks.append(block)
            self.given |= dict.fromkeys(block)
        self.scheduler.observe(replace(status, waited=self.play()))
        self.most_given = max(self.most_given, len(self.given))

    def seconds_a_game(self, id):
        return DECISIONS * sum(self.paces[bot] + 5e-6 for bot in self.plans[id].lineup)

    def play(self):
        playing = [id for id in self.given if self.seat(self.plans[id].lineup)]
        waited = Counter()
        for id in playing:
            plan, seconds = self.plans[id], STEP * min(CORES / len(playing), 1)
            self.given[id] = (self.given[id] or 0) + seconds / self.seconds_a_game(id)
            slowest = max(plan.lineup, key=self.paces.get)
            waited[str(slowest)] += seconds
            self.used[self.bots[slowest].owner] += seconds
            if self.given[id] >= plan.games:
                del self.given[id]
                self.finished.add(id)
        self.backlog.remove([id for id in playing if id in self.finished])
        return waited

    def seat(self, lineup):
        for bot in lineup:
            if bot not in self.live and len(self.live) >= self.window:
                wanted = {each for id in self.given for each in self.plans[id].lineup}
                counts = dict(zip(self.backlog.bots, self.backlog.matches_by_bot(), strict=True))
                to_come = {each: counts[self.bots[each]] for each in self.live.keys() - wanted}
                if not to_come:
                    return False
                del self.live[min(to_come, key=lambda each: (to_come[each] > 0, -to_come[each]))]
            self.starts += bot not in self.live
            self.live[bot] = None
        return True


@pytest.mark.parametrize("owners", [["tom", "tom"], ["tom", "una"], list("abcdefghijklmnop")])
@pytest.mark.parametrize("head_start", [0, 5, 300])
def test_a_quick_bot_plays_the_house_within_seconds_whoever_holds_the_cores(owners, head_start):
    arena = Simulation()
    for owner in owners:
        arena.enter(owner, SLEEPER)
    arena.run(head_start)

    assert arena.time_to_finish(arena.enter("ada")) < 20


def test_so_do_two_quick_bots_in_a_tournament_with_no_house_bots():
    arena = Simulation()
    tom, una = arena.bot("tom", SLEEPER), arena.bot("una", SLEEPER)
    arena.add([(tom, una)] * 30)
    arena.run(100)
    ada, bob = arena.bot("ada"), arena.bot("bob")
    arena.add(itertools.product((tom, una), (ada, bob)))

    assert arena.time_to_finish(arena.add([(ada, bob)])) < 10


def test_a_slow_owner_gets_a_turn_while_anothers_long_matches_are_in_play():
    arena = Simulation()
    for _ in range(6):
        arena.enter("tom", SLEEPER, matches=10)
    arena.run(200)
    arena.enter("una", SLEEPER, matches=1)
    arena.run(100)

    assert arena.used["una"] > 20


def test_owners_get_similar_time_however_many_bots_they_have():
    arena = Simulation()
    for _ in range(6):
        arena.enter("many", THINKER, matches=30)
    arena.enter("one", THINKER, matches=180)
    arena.run(1000)

    assert 0.7 < arena.used["many"] / arena.used["one"] < 1.4


def test_an_owner_is_not_charged_for_a_slow_opponent():
    arena = Simulation()
    ada = arena.bot("ada")
    arena.add([(ada, arena.bot("tom", SLEEPER)), (ada, arena.bot("una", SLEEPER))])
    arena.run(200)

    usage = arena.scheduler.usage
    assert (usage.tier("ada"), usage.tier("tom") > 0) == (0, True)


@pytest.mark.parametrize("window", [250, 60])
@pytest.mark.parametrize("seconds_used", [0, 100])
def test_a_newcomer_soon_meets_the_house_and_bots_from_all_over_a_large_field(window, seconds_used):
    arena = Simulation(window)
    arena.round_robin(200, games=1000)
    arena.run(20)
    arena.scheduler.usage.add("ada", seconds_used)
    [ada] = arena.join(["ada"])
    arena.run(30)

    house, *others = sorted(arena.opponents_met(ada))
    assert house == HOUSE
    assert len(others) >= FIRST_LINEUPS - 1
    assert others[0] < 70 < 140 < others[-1]
    assert arena.backlog.games_waiting > 19_000_000


def test_slow_newcomers_are_all_rated_early_and_leave_the_round_its_share():
    arena = Simulation()
    the_round = arena.round_robin(60, THINKER, games=200)
    arena.run(60)
    newcomers, before = arena.join("abcdefghij", THINKER, games=200), len(arena.finished)
    arena.run(300)

    assert all(arena.opponents_met(bot) for bot in newcomers)
    assert len(arena.finished & the_round) - before > (len(arena.finished) - before) / 3


def test_a_crowd_of_newcomers_changes_only_the_order_of_the_matches():
    arena = Simulation()
    arena.round_robin(120)
    arena.run(5)
    newcomers = arena.join(range(40), games=12)
    arena.time_to_finish(set(arena.plans))

    assert sorted(itertools.chain(*arena.blocks)) == sorted(arena.plans)
    assert len(arena.blocks) < 2 * len(newcomers)


def test_a_class_of_slow_bots_has_few_matches_in_flight_and_wastes_little():
    arena = Simulation()
    matches = arena.round_robin(16, THINKER, games=1000)
    arena.run(20)
    arena.most_given = 0

    assert (
        arena.time_to_finish(matches) < 1.05 * len(matches) * arena.seconds_a_game(1) * 1000 / CORES
    )
    assert arena.most_given <= 16
    assert arena.wasted < 20


@pytest.mark.parametrize(("window", "most_starts"), [(250, 120), (60, 220), (30, 400)])
def test_a_round_robin_takes_few_starts_in_any_window(window, most_starts):
    arena = Simulation(window)
    arena.time_to_finish(arena.round_robin(120))

    assert arena.starts <= most_starts


@pytest.mark.parametrize(("size", "seats", "least"), [(150, 2, 35), (40, 4, 20)])
def test_in_a_usual_block_each_bot_has_many_matches(size, seats, least):
    arena = Simulation()
    matches = arena.round_robin(size, seats=seats)
    arena.time_to_finish(matches)

    bots = sum(
        len({bot for id in block for bot in arena.plans[id].lineup}) for block in arena.blocks
    )
    assert len(matches) * seats / bots > least
    assert sorted(itertools.chain(*arena.blocks)) == sorted(matches)
