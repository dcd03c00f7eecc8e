"""All bots of a tournament get one form of the engine."""

import pytest

from tests.support.bots import BOTS
from tests.support.marks import needs_a_compiler

pytestmark = needs_a_compiler


@pytest.fixture
def enter(arena, tmp_path):
    def enter(name, form, *options, status=0):
        (tmp_path / f"{name}.py").write_text((BOTS / "tells_its_engine.py").read_text())
        return arena("submit", f"{name}.py", *options, ARENA_ENGINE=form, status=status)

    arena("tournament", "create", "cup", "--games", 2, "--scoring", "wins")
    return enter


@pytest.mark.slow
def test_a_tournament_that_began_with_plain_python_keeps_it_but_its_copy_does_not(arena, enter):
    enter("first", "python", "-t", "cup", "--no-play")
    enter("second", "compiled", "-t", "cup")

    for name in ("first", "second"):
        log = arena("logs", name, "-t", "cup").stdout
        assert ("python" in log, "compiled" in log) == (True, False)
    arena("tournament", "create", "again", "--from", "cup")
    arena("run", "-t", "again", ARENA_ENGINE="compiled")
    assert "compiled" in arena("logs", "first", "-t", "again").stdout


@pytest.mark.slow
def test_a_compiled_tournament_and_its_copy_wait_for_a_machine_with_that_engine(arena, enter):
    for name in ("first", "second"):
        enter(name, "compiled", "-t", "cup", "--no-play")
    arena("tournament", "create", "again", "--from", "cup")

    for tournament in ("cup", "again"):
        said = arena("run", "-t", tournament, ARENA_ENGINE="python", status=1).stderr
        assert f"The bots of {tournament} have the compiled engine" in said
        assert "ARENA_ENGINE is set to python" in said
        progress = arena.json("tournament", "show", tournament)["progress"]
        assert (progress["matches_done"], progress["matches_failed"]) == (0, 0)
    arena("run", "-t", "cup", ARENA_ENGINE="compiled")
    assert "compiled" in arena("logs", "first", "-t", "cup").stdout
