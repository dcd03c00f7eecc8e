from contextlib import closing

from referee.contest.core.arena import Arena
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from tests.support.games import create, enter, play_waiting


def test_one_command_moves_the_whole_arena_to_postgres(arena, local, postgres):
    create(local, "a", "b", "c")
    play_waiting(local)
    token = local.add_user("ada").token
    url = postgres.new_database()

    assert arena.json("move", url)["matches"] == 3

    moved = LocalService(Arena(url, Isolation.NONE))
    with closing(moved.arena.database):
        assert list(moved.export("cup")) == list(local.export("cup"))
        assert moved.source("a@1") == local.source("a@1")
        assert moved.for_token(token).caller.name == "ada"
        enter(moved, "d")
        assert play_waiting(moved) == 3
    assert "already holds an arena" in arena("move", url, status=2).stderr
