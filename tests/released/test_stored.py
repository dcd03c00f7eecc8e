"""What each release stored still opens whole. The files in these folders never change."""

import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/arena.db"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def holds(now, then):
    """Objects may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def lines(text):
    return list(map(json.loads, text.splitlines()))


@pytest.mark.slow
def test_its_database_opens_whole_and_its_bots_still_play(release, arena, home, database_url):
    home.mkdir()
    shutil.copy(release / "arena.db", home)
    if database_url:
        arena("move", database_url)
        arena.env["ARENA_DATABASE_URL"] = database_url

    assert holds(lines(arena("export").stdout), lines((release / "export.jsonl").read_text()))
    assert holds(arena.json("logs", "moody"), json.loads((release / "logs.json").read_text()))
    for file in release.glob("reports/*.json"):
        assert holds(arena.json(*file.stem.split("-")), json.loads(file.read_text())), file.name
    arena("tournament", "create", "again", "--from", "main")
    bots = arena.json("run", "-t", "again", "--here", "--sandbox", "process")["bots"]
    assert all(bot["games"] and (bot["name"] == "moody" or not bot["faults"]) for bot in bots)


def test_its_seed_and_its_bots_give_the_very_same_games(release, arena, home):
    def games(text):
        replays = (line for line in lines(text) if "events" in line)
        return {(*r["seats"], *r["versions"], r["number"]): r["events"] for r in replays}

    home.mkdir()
    shutil.copy(release / "arena.db", home)
    arena("tournament", "create", "again", "--from", "main", "--seed", "3")
    arena("run", "-t", "again", "--sandbox", "process")

    again = games(arena("export", "-t", "again").stdout)

    assert len(again) >= 10
    assert again.items() <= games((release / "export.jsonl").read_text()).items()


def test_its_export_verifies_and_replays(release, arena):
    assert arena.json("verify", release / "export.jsonl")["shuffles_checked"]
    assert "wins" in arena("replay", release / "export.jsonl").stdout
