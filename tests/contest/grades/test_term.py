"""A whole term, from a lecturer's laptop against a real server."""

import csv
import io

import pytest

from tests.support.bots import GREEDY, write_files, zip_of
from tests.support.command import ROOT, Command
from tests.support.rosters import CANVAS

HOARDER = (ROOT / "examples/hoarder/bot.py").read_text()
OWN = HOARDER + "".join(f"# Idea {number}: to do.\n" for number in range(5))
FILES = {
    "gradebook.csv": CANVAS,
    "teams.csv": "Login ID,Team\nzash,Night Owls\nmohara,Night Owls\n",
    "owl/bot.py": GREEDY,
    "empty/notes.txt": "To do.",
    "hand-ins.zip": zip_of(
        {
            "libo_502_1_hw.zip": zip_of({"hw/bot/bot.py": OWN, "hw/report.pdf": ""}),
            "libo_LATE_503_2_bot.py": OWN,
            "nuneziker_504_3_bot.py": "def (",
            "vospim_777_4_bot.py": GREEDY,
        }
    ),
}


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.slow
def test_a_term_from_the_gradebook_and_back_to_it(arena, local, tmp_path):
    write_files(tmp_path, FILES)
    token = local.add_user("lecturer", organiser=True).token
    url = arena.serve("--sandbox", "process").url
    lecturer, student = (
        Command(tmp_path, ARENA_HOME=str(tmp_path / n)) for n in ("hers", "theirs")
    )
    lecturer("login", url, "--token", token, "--organiser")

    lecturer("tournament", "delete", "main", "--yes")
    lecturer("tournament", "create", "main", "--games", 2, "--deadline", "2099-05-01", "--seats", 4)
    tokens = {
        row["login"]: row["token"]
        for row in rows(lecturer("users", "import", "gradebook.csv").stdout)
    }
    assert (
        "joins Night Owls"
        in lecturer("users", "import", "teams.csv", "--team-column", "Team").stderr
    )
    lecturer("tournament", "edit", "main", "--seats", 2)
    lecturer("tournament", "extend", "main", "2099-05-08", "--user", "U13")

    student("login", url, "--token", tokens["zash"])
    student("submit", "empty", status=1)
    student("submit", "owl", "--no-play")
    student("login", url, "--token", tokens["mohara"])
    write_files(tmp_path, {"owl/bot.py": HOARDER})
    assert student.json("submit", "owl", "--no-play")["version"] == 2

    assert "2 entered, 1 rejected, 1 unmatched." in lecturer("submit-all", "hand-ins.zip").stdout
    record = lecturer("submissions").stdout
    assert all(each["repeated"] for each in lecturer.json("submit-all", "hand-ins.zip")["entered"])
    assert lecturer("submissions").stdout == record
    assert "SyntaxError" in lecturer("submissions", "--user", "inunez").stdout
    assert "Li, Bo" not in student("submissions").stdout

    assert "Núñez, Iker (until" in lecturer("tournament", "close", "main", status=2).stderr
    lecturer("tournament", "extend", "main", "2099-05-01", "--user", "U13")
    lecturer("tournament", "edit", "main", "--house-bots")
    lecturer("final", "--precision", 90, "--yes")
    suspects = [f for f in lecturer.json("integrity", "-t", "final")["findings"] if not f["common"]]
    assert [(f["kind"], sorted(f["owners"])) for f in suspects] == [
        ("same-code", ["Li, Bo (bli)", "Li, Bo (bli2)"])
    ]
    lecturer("sources", "code", "-t", "final")
    assert sorted(path.read_text() for path in tmp_path.glob("code/*/bot.py")) == sorted(
        [HOARDER, OWN, OWN]
    )

    done = lecturer("grades", "--csv", "-t", "final", "--column", "Bots (880)")

    heading = "Student,ID,SIS User ID,SIS Login ID,Section,Bots (880),bot,team,"
    assert (done.stdout.startswith("\ufeff" + heading), done.stderr) == (True, "")
    keys = ("Student", "SIS Login ID", "team", "late", "beats_random", "status", "attempts")
    assert [tuple(row[key] for key in keys) for row in rows(done.stdout)] == [
        ("Ash, Zoë", "zash", "Night Owls", "no", "yes", "entered", "3"),
        ("Li, Bo", "bli", "", "no", "yes", "entered", "1"),
        ("Li, Bo", "bli2", "", "yes", "yes", "entered", "1"),
        ("Núñez, Iker", "inunez", "", "no", "no", "rejected", "1"),
        ("O'Hara, Maeve", "mohara", "Night Owls", "no", "yes", "entered", "3"),
    ]
    assert "Gave Núñez, Iker an extension" in lecturer("actions", "-t", "main").stdout
    assert not (tmp_path / "hers/arena.db").exists()
