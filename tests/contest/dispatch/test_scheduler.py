"""The real scheduler and backlog, on a simulated clock. Each bot takes a set time in a match."""

import itertools
from collections import Counter

import pytest

from referee.contest.dispatch.backlog import Backlog
from referee.contest.dispatch.job import HOUSE, JobBot, Needs, State
from referee.contest.dispatch.scheduler import Lane, Scheduler
from referee.contest.store.matches import MatchPlan
from referee.contest.tournaments.schedule import choose_lineups

STEP = 0.25
SLEEPER = 600
ONE_PLACE = Needs(memory=1, cpus=1)


class Simulation:
    def __init__(self, slots=2, memory=12, slots_are_cores=False):
        self.now = 0.0
        self.backlog = Backlog()
        self.lane = Lane(self, slots, slots_are_cores)
        self.started = []
        self.scheduler = Scheduler([self.lane], memory, start=self.started.append)
        self.bots, self.seconds = {0: HOUSE}, {HOUSE: STEP}
        self.ids = itertools.count(1)
        self.left, self.finished, self.cancelled, self.used = {}, [], [], Counter()
        self.most_running = self.most_memory = 0

    def peek(self, usage, avoid):
        return self.backlog.peek(usage, avoid, {task.job.id for task in self.lane.tasks})

    def take(self, job):
        self.backlog.note_started(job)
        return True

    def bot(self, owner, seconds=1):
        self.bots[len(self.bots)] = bot = JobBot(str(len(self.bots)), owner)
        self.seconds[bot] = seconds
        return len(self.bots) - 1

    def add(self, lineups, needs=ONE_PLACE):
        plans = {next(self.ids): MatchPlan(tuple(lineup), 1, 1) for lineup in lineups}
        self.backlog.add(plans, self.bots, needs)
        self.backlog.jump_next()
        return set(plans)

    def enter(self, owner, seconds=1, matches=4, needs=ONE_PLACE):
        """A bot with its matches against the house."""
        return self.add([(0, self.bot(owner, seconds))] * matches, needs)

    def round_robin(self, size, seconds=1):
        field = [self.bot(f"student {number}", seconds) for number in range(size)]
        return self.add([[field[n] for n in lineup] for lineup in choose_lineups(size, 2)])

    def run(self, seconds):
        for _ in range(int(seconds / STEP)):
            self.step()

    def time_to_finish(self, ids, at_most=50_000):
        started = self.now
        while not ids.issubset(self.finished):
            assert self.now < started + at_most
            self.step()
        return self.now - started

    def step(self):
        self.now += STEP
        self.scheduler.step(self.now)
        resident = self.lane.in_state(State.RUNNING, State.PAUSED)
        self.most_memory = max(self.most_memory, sum(task.job.needs.memory for task in resident))
        self.most_running = max(self.most_running, len(self.lane.in_state(State.RUNNING)))
        for task in self.lane.in_state(State.CANCELLED):
            self.cancelled.append(task)
            self.scheduler.remove(task)
        for task in self.lane.in_state(State.RUNNING):
            left = self.left.setdefault(task, {bot: self.seconds[bot] for bot in task.job.bots})
            bot = max(left, key=left.get)
            task.waiting_on = (bot,)
            left[bot] -= STEP
            self.used[bot.owner] += STEP
            if max(left.values()) <= 0:
                self.finished.append(task.job.id)
                self.scheduler.remove(task)
                self.backlog.note_ended(task.job.id)


@pytest.mark.parametrize("owners", [["tom", "tom"], ["tom", "una"], list("abcdefghijklmnop")])
@pytest.mark.parametrize("memory", [1, 2, 3, 12])
@pytest.mark.parametrize("head_start", [0, 5, 300])
def test_a_quick_bot_plays_the_house_within_a_minute_whoever_holds_the_jobs(
    owners, memory, head_start
):
    arena = Simulation(memory=memory)
    for owner in owners:
        arena.enter(owner, SLEEPER)
    arena.run(head_start)

    assert arena.time_to_finish(arena.enter("ada")) < 60
    assert arena.most_running <= 2
    assert arena.most_memory <= memory


def test_so_do_two_quick_bots_in_a_tournament_with_no_house_bots():
    arena = Simulation()
    tom, una = arena.bot("tom", SLEEPER), arena.bot("una", SLEEPER)
    arena.add([(tom, una)] * 3)
    arena.run(100)
    ada, bob = arena.bot("ada"), arena.bot("bob")
    arena.add(itertools.product((tom, una), (ada, bob)))

    assert arena.time_to_finish(arena.add([(ada, bob)])) < 20


def test_slow_bots_take_turns_of_thirty_seconds():
    arena = Simulation(slots=1)
    for owner in ("tom", "una"):
        arena.enter(owner, SLEEPER, matches=1)
    arena.run(120)

    running = []
    for _ in range(200):
        arena.run(1)
        running += [task.job.id for task in arena.lane.in_state(State.RUNNING)]

    whole_turns = [len(list(turn)) for _, turn in itertools.groupby(running)][1:-1]
    assert len(whole_turns) >= 5
    assert set(whole_turns) <= {30, 31}


def test_with_memory_to_spare_a_slow_match_is_paused_and_loses_nothing():
    arena = Simulation()
    slow = arena.enter("tom", SLEEPER, matches=2)
    for _ in range(5):
        arena.run(60)
        arena.time_to_finish(arena.enter("ada"))
    arena.time_to_finish(slow)

    assert (arena.cancelled, arena.used["tom"]) == ([], 2 * SLEEPER)


def test_without_it_the_match_with_least_to_lose_is_cancelled_and_the_other_finishes():
    arena = Simulation(memory=2)
    oldest = arena.enter("tom", SLEEPER, matches=1)
    arena.run(100)
    newer = arena.enter("una", SLEEPER, matches=1)
    while not oldest.issubset(arena.finished):
        arena.run(30)
        arena.enter("ada", matches=1)

    assert {task.job.id for task in arena.cancelled} == newer
    assert arena.now < SLEEPER + 60
    arena.time_to_finish(newer)


def test_owners_get_equal_time_however_many_bots_they_have_and_however_slow():
    arena = Simulation()
    for _ in range(6):
        arena.enter("many", seconds=2, matches=200)
    arena.enter("slow", SLEEPER, matches=10)
    arena.enter("quick", seconds=1, matches=2000)
    arena.run(1500)

    shares = [arena.used[owner] for owner in ("many", "slow", "quick")]
    assert max(shares) < 1.5 * min(shares)


def test_an_owner_is_not_charged_for_a_slow_opponent():
    arena = Simulation()
    ada = arena.bot("ada")
    arena.add([(ada, arena.bot("tom", SLEEPER)), (ada, arena.bot("una", SLEEPER))])
    arena.run(200)

    assert arena.time_to_finish(arena.add([(0, ada)] * 4)) < 20


def test_a_newcomer_does_not_wait_for_a_whole_round_robin():
    arena = Simulation()
    arena.round_robin(60)
    arena.run(60)
    ada = arena.bot("ada")
    against_house, others = arena.add([(0, ada)] * 4), arena.add([(n, ada) for n in range(1, 61)])

    assert arena.time_to_finish(against_house) < 10
    arena.run(20)
    assert len(others.intersection(arena.finished)) >= 5


@pytest.mark.parametrize("memory", [2, 4, 12])
def test_a_class_of_slow_bots_wastes_little_time(memory):
    arena = Simulation(memory=memory)
    matches = arena.round_robin(10, seconds=60)

    assert arena.time_to_finish(matches) < 1.05 * len(matches) * 60


@pytest.mark.parametrize("slots", [2, 5])
def test_each_slot_keeps_to_a_stretch_of_the_schedule_where_its_sandboxes_are_warm(slots):
    arena = Simulation(slots)
    matches = arena.round_robin(30, seconds=STEP)
    arena.time_to_finish(matches)

    steps = {task.job.id: index // slots for index, task in enumerate(arena.started)}
    jumps = [id for id in matches if steps.get(id - 1) != steps[id] - 1]
    assert len(jumps) <= 5 * slots


def test_large_and_small_matches_share_the_memory_and_neither_starves():
    arena = Simulation(slots=4, memory=8)
    small = arena.enter("small", matches=400, needs=Needs(2, 1))
    arena.run(5)

    assert arena.time_to_finish(arena.enter("large", needs=Needs(8, 1))) < 30
    arena.time_to_finish(small)
    assert (arena.most_memory, arena.most_running) == (8, 4)


def test_a_match_that_needs_more_than_all_the_memory_is_played_alone():
    arena = Simulation(memory=2)
    arena.time_to_finish(arena.enter("ada", needs=Needs(5, 1)))
    assert arena.most_running == 1


@pytest.mark.parametrize(("slots_are_cores", "at_once"), [(True, 2), (False, 8)])
def test_bots_with_four_cpus_take_four_cores_unless_the_jobs_were_chosen(slots_are_cores, at_once):
    arena = Simulation(slots=8, slots_are_cores=slots_are_cores)
    arena.time_to_finish(arena.enter("ada", matches=20, needs=Needs(1, 4)))
    assert arena.most_running == at_once
