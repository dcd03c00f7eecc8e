import csv
import io

import pytest

from referee.common.errors import InputError
from tests.support.rosters import CANVAS, enrol, roster_file, user_names

NAMES = ["Ash, Zoë", "Li, Bo (bli)", "Li, Bo (bli2)", "Núñez, Iker", "O'Hara, Maeve"]


def changes(report):
    return {user.name: user.changes for user in report.updated}


def test_a_second_import_adds_and_updates_and_says_which(on_either):
    _, tokens = enrol(on_either, CANVAS)
    later = CANVAS.replace("Ash, Zoë", "Birch, Zoë").replace("inunez,Evening", "inunez,Morning")
    later = later.replace('"O\'Hara, Maeve",505,U14,mohara', '"Vos, Pim",506,U15,pvos')

    report, new_tokens = enrol(on_either, later)

    assert (list(tokens), list(new_tokens)) == (NAMES, ["Vos, Pim"])
    assert changes(report) == {
        "Birch, Zoë": ["was Ash, Zoë"],
        "Núñez, Iker": ["new values in Section"],
    }
    assert (report.unchanged, report.absent) == (NAMES[1:3], ["O'Hara, Maeve"])
    assert on_either.for_token(tokens["Ash, Zoë"]).me().name == "Birch, Zoë"
    again, _ = enrol(on_either, later)
    assert (again.added, again.updated, len(on_either.list_actions(None, 10).actions)) == (
        [],
        [],
        2,
    )


def test_a_namesake_who_joins_later_is_another_user_and_the_name_is_then_neithers(local):
    enrol(local, "Name,Email\nBo Li,bli@example.org")
    enrol(local, 'Name,Email\n"Li, Bo",bo@example.org')
    assert user_names(local) == ["Bo Li (bli)", "Li, Bo (bo)"]
    with pytest.raises(InputError, match=r"could be Bo Li \(bli\) or Li, Bo \(bo\)"):
        local.reissue_token("Bo Li")


@pytest.mark.parametrize("given", ["zash", "u10", "501", "Z@example.org", "zoe ash", "Ash, Zoë"])
def test_a_user_can_be_named_by_anything_that_a_roster_gave(local, given):
    enrol(local, CANVAS)
    enrol(local, "First name,Last name,ID number,Email address\nZoë,Ash,U10,z@example.org")
    assert local.reissue_token(given).name == "Ash, Zoë"


def test_rosters_with_no_kind_of_id_in_common_are_joined_only_on_a_sign(local):
    enrol(local, CANVAS)

    report, _ = enrol(local, "Email,Name\nbli2@example.org,Bo Li\nmaeve@example.org,Maeve O'Hara")

    assert changes(report)["Li, Bo (bli2)"] == ["email bli2@example.org"]
    assert [user.name for user in report.added] == ["Maeve O'Hara (maeve)"]
    assert "no kind of id in common" in report.warnings[0]


def test_a_user_with_no_roster_is_matched_by_name_once(local):
    tokens = [local.add_user(name).token for name in ("Zoë Ash", "BLI2")]

    first, _ = enrol(local, CANVAS)
    second, _ = enrol(local, "Name,Student ID\nZoë Ash,U99")

    assert changes(first) == {"Zoë Ash": ["matched by name"], "BLI2": ["matched by name"]}
    assert (len(first.added), len(second.added)) == (3, 1)
    assert [local.for_token(token).me().name for token in tokens] == [
        "Zoë Ash (zash)",
        "BLI2",
    ]


def test_a_name_that_the_organiser_gave_outlasts_the_next_import(local):
    enrol(local, CANVAS)
    local.rename_user("zash", "Zo")
    enrol(local, CANVAS.replace("Ash, Zoë", "Birch, Zoë"))
    assert local.reissue_token("Zoë Birch").name == "Zo"


@pytest.mark.parametrize(
    ("later", "staff"),
    [
        ("Name,SID\nBo Li,71", True),
        ("Name,SID,Role\nBo Li,71,", True),
        ("Name,SID,Role\nBo Li,71,Student", False),
    ],
)
def test_staff_stay_staff_until_a_roster_gives_them_another_role(local, later, staff):
    enrol(local, "Name,SID,Role\nBo Li,71,TA")
    enrol(local, later)
    assert local.list_users(None).users[0].person.staff is staff


def test_the_right_encoding_mends_the_names_of_an_import_in_the_wrong_one(local):
    saved = "Name\nŁucja Żak\n".encode("cp1250")
    enrol(local, saved, encoding="cp1252")
    enrol(local, saved, encoding="cp1250")
    assert user_names(local) == ["Łucja Żak"]


def test_a_name_that_no_user_may_have_is_made_into_one_and_kept_whole(local):
    long = "Aru A/L " + "Subra" * 20
    enrol(
        local,
        f"Name,Login ID,Email\n{long},,a@example.org\nbli,,c@example.org\nBo Li,bli,b@example.org",
    )
    assert user_names(local) == [long.replace("/", "-")[:64], "bli (c)", "bli (bli)"]
    assert local.list_users(None).users[0].person.name == long


@pytest.mark.parametrize(
    ("later", "cause"),
    [
        ("Name\nBo Li", r"could be the user Li, Bo \(bli\) or Li, Bo \(bli2\)"),
        ("Name,Student ID,Login\nZoë Ash,U10,mohara", "could be the user Ash, Zoë or O'Hara"),
        ("Name,Student ID,Login\nPim Vos,U99,zash", "another name and another id"),
        (
            "Name,Student ID\nCy Orr,U20\nCy Orr,U21",
            "line 3 and line 2 could each be the user Cy Orr",
        ),
    ],
)
def test_a_row_that_could_be_someone_else_changes_nothing(local, later, cause):
    enrol(local, CANVAS)
    local.add_user("Cy Orr")
    before = local.list_users(None)
    with pytest.raises(InputError, match=cause):
        enrol(local, later)
    assert local.list_users(None) == before


def test_tokens_that_were_made_for_another_plan_are_refused(local):
    with pytest.raises(InputError, match="Import it again"):
        local.import_roster(roster_file("name\nada\nbob", token_hashes={"ada": "0" * 64}))
    assert user_names(local) == []


def test_a_dry_run_shows_what_was_understood_and_creates_nothing(arena, tmp_path, home):
    (tmp_path / "roster.csv").write_bytes(CANVAS.encode("cp1252"))

    question = arena("users", "import", "roster.csv", status=2).stderr
    done = arena("users", "import", "roster.csv", "--dry-run", "--encoding", "cp1252")

    for line in ("Login: the column SIS Login ID", "accents: Ash, Zoë; Núñez", "Would add 5 users"):
        assert line in done.stdout
    assert "cp1252 (Western European): Ash, Zoë; Núñez, Iker" in question
    assert not (home / "arena.db").exists()


def test_importing_again_prints_only_the_new_tokens_and_stores_none(arena, tmp_path, home):
    (roster := tmp_path / "roster.csv").write_text("name,email\nZoë Ash,z@example.org\n")
    first = arena("users", "import", "roster.csv").stdout
    roster.write_text(roster.read_text() + "=1+1,c@example.org\n")
    second = arena("users", "import", "roster.csv").stdout

    rows = [row for output in (first, second) for row in csv.DictReader(io.StringIO(output))]
    assert [(list(row), row["name"]) for row in rows] == [
        (["name", "token", "email"], name) for name in ("Zoë Ash", "'=1+1")
    ]
    stored = b"".join(path.read_bytes() for path in home.glob("arena.db*"))
    assert not any(row["token"].encode() in stored for row in rows)


def test_nobody_is_added_if_the_tokens_cannot_be_written(arena, tmp_path):
    (tmp_path / "roster.csv").write_text(CANVAS)
    arena("users", "import", "roster.csv", "--output", "missing/tokens.csv", status=2)
    assert arena.json("users", "list") == {"users": []}
