from types import SimpleNamespace

import pytest

from referee.common.limits import MB
from referee.contest.dispatch.first_matches import FIRST_LINEUPS
from referee.contest.dispatch.job import Task
from referee.contest.dispatch.queues import CheckQueue, MatchQueue
from referee.contest.dispatch.scheduler import HostView
from referee.contest.dispatch.scope import Scope
from referee.contest.store import matches, tournaments
from referee.contest.tournaments import planning
from referee.contest.tournaments.options import TournamentChanges
from referee.play.match.messages import Status
from tests.support.games import create, enter, play_waiting


@pytest.mark.parametrize(("seconds_each", "side_by_side"), [(0, 3), (11, 8)])
def test_checks_run_side_by_side_and_a_long_one_lets_another_start(seconds_each, side_by_side):
    uploads = [SimpleNamespace(id=id, user_id=id, name="bot") for id in range(20)]
    checks, running = CheckQueue(SimpleNamespace(submissions=lambda session: uploads)), []
    checks.refresh(None, set())

    while job := checks.next_check(running, 2, {task.job.ids[0] for task in running}):
        running.append(Task(job))
        running[-1].started -= seconds_each

    assert len(running) == side_by_side


@pytest.mark.parametrize("name", ["newcomer", "bot0"])
@pytest.mark.parametrize("after_a_restart", [False, True])
def test_a_new_entry_or_version_gets_the_next_block(local, name, after_a_restart):
    create(local, *(f"bot{number}" for number in range(12)), games=1)
    cup, queue = local.open_tournament("cup"), MatchQueue(Scope())
    play_waiting(local)

    def refresh():
        with local.arena.database.read() as session:
            queue.refresh(session, [cup], set())

    local.edit_tournament("cup", TournamentChanges(games=3000))
    planning.plan(local.arena, cup.id)
    if not after_a_restart:
        refresh()
    enter(local, name, remark="new")
    planning.plan(local.arena, cup.id)
    refresh()
    block = queue.scheduler.next_block(HostView(2, 8000 * MB, Status(), {}), ())

    with local.arena.database.read() as session:
        [new] = [each.id for each in tournaments.entries(session, cup) if each.name == name]
        lineups = [each.lineup for each in matches.waiting_among(session, block).values()]
    assert len(block) == len(set(lineups)) == FIRST_LINEUPS
    assert all(new in lineup for lineup in lineups)
