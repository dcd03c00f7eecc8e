import pytest

from referee.common.errors import InputError
from referee.contest.dispatch import run_tournament
from referee.play.bundle import layout
from referee.service.source_folders import write_sources
from tests.support.bots import GREEDY, tar_of, write_files, zip_of
from tests.support.languages import take_languages
from tests.support.rosters import CANVAS, enrol
from tests.support.uploads import checks_that_end, finish_check, upload

BOT = {"bot.py": GREEDY}
GRADESCOPE = """\
submission_81:
  :submitters:
  - :name: Bo Li
    :sid: U12
    :email: b@example.org
  :created_at: 2030-01-01 10:00:00.000000000 Z
"""


@pytest.fixture
def hand_in(hand_in, local):
    enrol(local, CANVAS)
    return hand_in


def files_of(service, bot):
    return sorted(
        service.arena.stock.bundle(service.show_bot("cup", bot).versions[-1].digest, bot).files
    )


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("files", "user"),
    [
        (
            {"libo_503_9001_work-2.zip": zip_of({"hw/bot/bot.py": GREEDY, "hw/a.pdf": ""})},
            "Li, Bo (bli2)",
        ),
        ({"libo_502_9001_strategy.py": GREEDY, "libo_502_9002_report.pdf": ""}, "Li, Bo (bli)"),
        (
            {
                "submissions/núñeziker_504_9_a.zip": zip_of(BOT),
                "submissions/núñeziker_504_8_b.zip": zip_of({"a.pdf": ""}),
            },
            "Núñez, Iker",
        ),
        ({"Zoe\u0308 Ash_77_assignsubmission_file/mybot.zip": zip_of(BOT)}, "Ash, Zoë"),
        ({"Maeve OHara_502_assignsubmission_file_bot.py": GREEDY}, "O'Hara, Maeve"),
        (
            {"export/submission_81/bot.py": GREEDY, "export/submission_metadata.yml": GRADESCOPE},
            "Li, Bo (bli2)",
        ),
        ({"bli/bot.py": GREEDY, "__MACOSX/bli/._bot.py": ""}, "Li, Bo (bli)"),
        ({"U14.zip": zip_of(BOT)}, "O'Hara, Maeve"),
    ],
    ids=["canvas", "a script", "two zips", "moodle", "flat moodle", "gradescope", "login", "id"],
)
def test_each_course_systems_download_is_matched_to_its_student(
    hand_in, local, files, user, as_zip
):
    report = hand_in(files, as_zip)
    assert ([each.user for each in report.entered], report.rejected, report.unmatched) == (
        [user],
        [],
        [],
    )
    assert (files_of(local, report.entered[0].bot)[0], len(report.missing)) == ("bot.py", 4)


def test_a_download_may_be_a_tar_and_is_told_from_a_7z(hand_in):
    files = {"hw/zash/bot.py": GREEDY, "hw/bli.tar.xz": tar_of(BOT, "xz")}
    assert len(hand_in(files, as_zip=True, pack=tar_of).entered) == 2
    with pytest.raises(InputError, match="This is a 7z archive"):
        hand_in(files, as_zip=True, pack=lambda _: b"7z\xbc\xaf\x27\x1c\0\4")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        (["bot (1).py", "util.py"], ["bot.py", "util.py"]),
        (["plan.py", "weights.npy.gz"], ["bot.py", "weights.npy.gz"]),
    ],
)
def test_the_bots_script_is_found_under_another_name(hand_in, local, given, kept):
    (entered,) = hand_in({f"zash/{name}": GREEDY for name in given}).entered
    assert files_of(local, entered.bot) == kept


def test_loose_files_get_back_the_names_that_the_student_gave(hand_in, local):
    (entered,) = hand_in({"ashzoe_501_1_bot-1.py": GREEDY, "ashzoe_501_2_my_util-1.py": ""}).entered
    assert files_of(local, entered.bot) == ["bot.py", "my_util.py"]


def test_it_goes_on_past_what_is_broken_and_never_guesses(hand_in, local, tmp_path):
    (tmp_path / "download/inunez").mkdir(parents=True)
    (tmp_path / "download/inunez/bot.py").symlink_to(write_files(tmp_path, BOT) / "bot.py")
    files = {
        "Bo Li_3_assignsubmission_file/bot.py": GREEDY,
        "ashzoe_501_1_bot.zip": "not a zip",
        "inunez/bot.rar": b"Rar!\x1a\x07\x01\x00",
        "oharamaeve_LATE_505_2_bot.py": GREEDY,
        "oharamaeve_777_3_bot.py": GREEDY,
    }

    report = hand_in(files)

    assert [(each.user, each.late) for each in report.entered] == [("O'Hara, Maeve", True)]
    assert [each.reason[:17] for each in report.rejected] == [
        "The zip is broken",
        "This is a RAR arc",
    ]
    assert [each.reason for each in report.unmatched] == [
        "It could be from Li, Bo (bli) or Li, Bo (bli2).",
        "No user has its name or id.",
    ]
    grades = [(each.status, each.late) for each in local.grades("cup").students]
    assert grades == [
        ("rejected", False),
        *[("never tried", False)] * 2,
        ("rejected", False),
        ("entered", True),
    ]


def test_canvas_hand_ins_go_by_name_where_the_roster_has_no_canvas_ids(hand_in, local):
    enrol(local, "Name,Email\nPim de Vos,p@example.org\nCy Orr,c@example.org\nCy Orr,d@example.org")
    report = hand_in({"devospim_601_1_bot.py": GREEDY, "orrcy_602_2_bot.py": GREEDY})
    assert [each.user for each in report.entered] == ["Pim de Vos"]
    assert report.unmatched[0].reason == "It could be from Cy Orr (c) or Cy Orr (d)."


def test_running_it_again_changes_nothing_and_a_new_hand_in_replaces_the_entry(hand_in, local):
    def state():
        return (
            local.show_tournament("cup"),
            local.list_submissions(None, None, 99),
            local.list_actions(None, 99),
        )

    files = {"zash/bot.py": GREEDY, "bli/notes.txt": "Nothing yet."}
    (first,), before = hand_in(files).entered, state()

    again = hand_in(files, as_zip=True)

    assert (state(), again.entered[0].repeated, again.rejected[0].repeated) == (before, True, True)
    assert not hand_in(files, retry=True).rejected[0].repeated
    hand_in({"zash/bot.py": GREEDY + "# better"})
    assert [(each.name, each.version) for each in local.show_tournament("cup").entries] == [
        (first.bot, 2)
    ]


def test_a_bot_has_its_authors_name_for_it_unless_that_gives_anyone_away(hand_in):
    wishes = {
        "bli": "comet",
        "bli2": "Comet",
        "inunez": "IkerBot",
        "mohara": "Zoe Ash",
        "zash": "u10-v2",
    }
    files = {f"{user}/bot.toml": f'name = "{wish}"' for user, wish in wishes.items()}

    first, *others = (
        each.bot for each in hand_in(files | {f"{u}/bot.py": GREEDY for u in wishes}).entered
    )

    assert (first, len(set(others))) == ("comet", 4)
    assert all(
        name.replace("-", "", 1).isalpha() and name.islower() and "-" in name for name in others
    )


def test_a_team_gets_one_entry_and_a_hand_in_that_differs_is_pointed_out(hand_in, local):
    local.change_team("Red", ["zash", "inunez", "mohara"])
    sources = {"Iker Núñez": GREEDY, "Maeve O'Hara": GREEDY, "Zoë Ash": GREEDY + "# other"}
    files = {f"Red-{name}_1_assignsubmission_file/bot.py": text for name, text in sources.items()}

    for report in (hand_in(files), hand_in(files)):
        assert (len(report.entered), len({each.bot for each in report.entered})) == (2, 1)
        assert report.unmatched[0].reason.startswith("Red also handed in Red-Iker Núñez_1_")


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_download_with_too_many_files_is_refused(hand_in, monkeypatch, as_zip):
    monkeypatch.setattr(layout, "MAX_ENTRIES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        hand_in({f"{login}/bot.py": GREEDY for login in ("zash", "bli", "bli2")}, as_zip)


def test_it_lifts_no_ban_and_leaves_a_closed_tournament_alone(hand_in, local):
    local.withdraw("cup", hand_in({"zash/bot.py": GREEDY}).entered[0].bot)
    assert "banned" in hand_in({"zash/bot.py": GREEDY + "# again"}).rejected[0].reason
    local.close_tournament("cup")
    with pytest.raises(InputError, match="cup is closed"):
        hand_in({"bli/bot.py": GREEDY})


def test_sources_are_written_a_folder_each_and_overwrite_nothing(hand_in, local, tmp_path):
    (entered,) = hand_in({"zash/bot.py": GREEDY, "zash/data/a.txt": "1"}).entered

    (written,) = write_sources(local, "cup", tmp_path / "code").sources

    assert (written.owner, (tmp_path / "code" / entered.bot / "data/a.txt").read_text()) == (
        "Ash, Zoë",
        "1",
    )
    with pytest.raises(InputError, match="exists already"):
        write_sources(local, "cup", tmp_path / "code")


def entered_code(service):
    (entry,) = service.show_tournament("cup").entries
    return service.arena.stock.bundle(entry.digest, entry.name).files["bot.py"].data.decode()


@pytest.mark.parametrize("name", ["zash/bot.py", "ashzoe_501_{}_bot.py"])
def test_the_newest_hand_in_is_the_entry_even_if_it_was_handed_in_before(hand_in, local, name):
    for number, code in enumerate([GREEDY, GREEDY + "# b", GREEDY], start=1):
        download = {name.format(number): code}
        assert not hand_in(download, as_zip=True).entered[0].repeated
        assert entered_code(local) == code

    bot = local.show_tournament("cup").entries[0].name
    finish_check(local, upload(local, bot, "on the site", owner="zash"))
    assert hand_in(download, as_zip=True).entered[0].repeated
    assert "on the site" in entered_code(local)


def test_an_older_canvas_download_replaces_no_newer_hand_in(hand_in, local):
    hand_in({"ashzoe_501_9_bot.py": GREEDY + "# new"}, as_zip=True)
    assert hand_in({"ashzoe_501_8_bot.py": GREEDY}, as_zip=True).entered[0].repeated
    assert "# new" in entered_code(local)


def test_a_retry_replaces_no_later_upload(hand_in, local, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(run_tournament, "wait_for_checks", checks_that_end(local, "No."))
        hand_in({"zash/bot.py": GREEDY})
    finish_check(local, upload(local, "ace", "on the site", owner="zash"))
    assert hand_in({"zash/bot.py": GREEDY}, retry=True).rejected[0].repeated
    assert "on the site" in entered_code(local)


@pytest.mark.parametrize(
    ("handed_in", "files"),
    [
        ({"libo_502_1_Bot-2.java": "", "libo_502_2_report.pdf": ""}, ["Bot.java", "report.pdf"]),
        ({"libo_502_1_work.zip": zip_of({"hw/src/Main.java": ""})}, ["Main.java"]),
        (
            {"libo_502_1_a.c": '#include "t-1.h"\nint main() {}', "libo_502_2_t-1.h": ""},
            ["a.c", "t-1.h"],
        ),
        (
            {"bli/a.c": "int main() {}", "bli/plot.py": "", "bli/w.gz": ""},
            ["a.c", "plot.py", "w.gz"],
        ),
        ({"bli/a.c": "int main() {}", "bli/data.zip": zip_of({"w": ""})}, ["a.c", "data.zip"]),
        ({"bli/a.zip": zip_of({"plot.js": ""}), "bli/b.zip": zip_of(BOT)}, ["bot.py"]),
        ({"bli/player.py": GREEDY, "bli/fast.c": "int main() {}"}, ["bot.py", "fast.c"]),
    ],
)
def test_source_in_another_language_is_a_hand_in(hand_in, local, handed_in, files):
    take_languages(local, "c", "java")
    (entered,) = hand_in(handed_in).entered
    assert files_of(local, entered.bot) == files


def test_a_hand_in_in_a_missing_language_is_entered_once_that_is_added(hand_in, local):
    download = {"bli/bot.go": "package main"}
    assert "does not take Go. It takes Python." in hand_in(download).rejected[0].reason
    take_languages(local, "go")
    assert len(hand_in(download, retry=True).entered) == 1
