"""A bot's prints and its notes reach its owner and organisers, and nobody else."""

import csv
import io

import pytest

from referee.contest.results.reports import GameFilter
from referee.contest.submissions.reports import Upload
from referee.play.bundle.bundle import Bundle, File
from tests.support.bots import otter, write_files
from tests.support.command import Command

SOURCE = otter(act="self.note(f'=hush {view.count}\\n\\x1b[2J'); print('hush\\x1b[2J')")


@pytest.mark.slow
def test_notes_are_in_nothing_that_others_can_get(site, local, tmp_path):
    bundle = Bundle({"bot.py": File(SOURCE.encode())}, "ace")
    local.wait_for_checks(
        [local.submit("cup", Upload("ace", "ada", "hush: keeps\nits kings"), bundle)]
    )
    local.play_matches("cup", "ace", lambda *_: None)
    game = local.list_games("cup", GameFilter("ace")).games[0]
    other = 1 - game.seats.index("ace")

    visitors = {"anyone": site.visitor()} | {name: site.visitor(name) for name in site.tokens}

    def readers(path):
        return {name for name, visitor in visitors.items() if "hush" in visitor.get(path).text}

    for path in (f"games/{game.id}", "tournaments/cup/decisions", "tournaments/cup/bots/ace"):
        assert readers(f"/api/v1/{path}") == {"ada", "boss"}, path
    for path in (f"/api/v1/games/{game.id}?seat={other}", "/api/v1/tournaments/cup/export"):
        assert readers(path) == set(), path
    for path in (f"/games/{game.id}", "/t/cup/bots/ace", "/t/cup"):
        assert readers(path) <= {"ada", "boss"}, path

    write_files(tmp_path, {"ace/bot.py": SOURCE})
    with Command(tmp_path, ARENA_HOME=str(tmp_path / "laptop")) as ada:
        ada("login", site.url, "--token", site.tokens["ada"])
        # Under `debug` the bot runs in its author's process, and prints straight to the terminal.
        debugged = ada("debug", game.id, "ace").stdout.replace("hush\x1b[2J\n", "")
        shown = ada("replay", game.id).stdout + debugged
        assert "hush" not in ada("replay", game.id, "--seat", other).stdout
        ada("replay", game.id, "--html", "shared.html")
        table = ada("export", "--decisions", "--bot", "ace@2", "-t", "cup").stdout
        relabelled = ada("submit", "ace", "--note", "=final\x1b", "-t", "cup", "--no-play").stdout
        versions = ada("versions", "ace", "-t", "cup").stdout.splitlines()
        fresh = ada.json("review", "ace", "--games", 2, "-t", "cup")
        stored = ada.json("review", "ace", "--stored", "-t", "cup")

    rows = list(csv.DictReader(io.StringIO(table)))
    assert [row["note"] for row in rows] == [f"'=hush {row['count']} | \\x1b[2J" for row in rows]
    assert shown.count("note: =hush") == 2 * sum(row["game"] == game.id for row in rows) > 0
    assert shown.count("printed: hush") == sum(row["game"] == game.id for row in rows)
    assert "\x1b" not in shown + table
    assert "hush" not in (tmp_path / "shared.html").read_text()
    assert "Only its note is new" in relabelled
    assert [line.split()[0] for line in versions[1:3]] == ["ace@1", "ace@2"]
    assert (versions[2].split()[1], versions[2].split()[-1]) == ("entry", "=final\\x1b")
    assert (fresh["games"], fresh["stored"], stored["version"]) == (2, stored, 2)
