from types import SimpleNamespace

import pytest

from referee.contest.dispatch.job import Task
from referee.contest.dispatch.queues import CheckQueue


@pytest.mark.parametrize(("seconds_each", "side_by_side"), [(0, 3), (11, 8)])
def test_checks_run_side_by_side_and_a_long_one_lets_another_start(seconds_each, side_by_side):
    uploads = [SimpleNamespace(id=id, user_id=id, name="bot") for id in range(20)]
    checks, running = CheckQueue(SimpleNamespace(submissions=lambda session: uploads)), []
    checks.refresh(None, set())

    while job := checks.next_check(running, 2, {task.job.ids[0] for task in running}):
        running.append(Task(job))
        running[-1].started -= seconds_each

    assert len(running) == side_by_side
