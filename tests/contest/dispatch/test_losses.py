from types import SimpleNamespace

from referee.contest.dispatch import losses
from referee.contest.dispatch.job import Job, Kind

BLOCK = Job(Kind.MATCH, (1, 2, 3))


def lost_three_times():
    counted = losses.Losses()
    for unfinished in ([1, 2, 3], [2, 3], [2, 3]):
        counted.add(BLOCK, unfinished)
    return counted


def test_each_match_that_was_lost_three_times_is_a_suspect_by_itself_until_it_is_played():
    counted = lost_three_times()
    assert [job.ids for job in counted.suspects[Kind.MATCH].values()] == [(2,), (3,)]
    counted.forget(Kind.MATCH, [2])
    assert list(counted.suspects[Kind.MATCH]) == [3]
    assert counted.count(Job(Kind.MATCH, (2,))) == 0


def test_suspects_wait_while_workers_are_lost_for_other_reasons(monkeypatch):
    now = 1000
    monkeypatch.setattr(losses, "time", SimpleNamespace(monotonic=lambda: now))
    counted = lost_three_times()
    assert not counted.is_calm

    now += losses.CALM_SECONDS
    counted.add(counted.suspects[Kind.MATCH][2], [2])
    assert counted.is_calm

    counted.add(Job(Kind.MATCH, (7, 8)), [7, 8])
    assert not counted.is_calm
