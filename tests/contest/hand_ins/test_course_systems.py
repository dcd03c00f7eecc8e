"""Each course system, from its roster and its download to the file that it takes back."""

import csv
import io
import time
from zoneinfo import ZoneInfo

import pytest

from referee.common.errors import InputError
from referee.common.times import read_deadline
from referee.contest.grades.file_layout import lay_out
from referee.contest.grades.grades_csv import grades_csv
from tests.support.bots import GREEDY, tar_of, zip_of
from tests.support.rosters import CANVAS, enrol, user_names
from tests.support.uploads import finish_check, upload

OURS = "bot,team,elo,low,high,rank,late,status,attempts,faults,user"
DEADLINE = read_deadline("2025-03-28 17:00 America/New_York")
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Bots [Total Pts: 20 Score] |310"
"Ash","Zoë","zash","710","2025-03-01 10:00:00","Yes","4.00"
"Li","Bo","b_li","711","2025-03-01 10:00:00","Yes",""
"Li","Bo","li","712","2025-03-01 10:00:00","Yes",""
"Vos_PreviewUser","Pim","pvos_previewuser","","2025-03-01 10:00:00","Yes",""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Bots Points Grade <Numeric MaxPoints:20>,\
End-of-Line Indicator
#0710,#zash,Ash,Zoë,4,#
#0711,#bli,Li,Bo,,#
#0712,#bli2,Li,Bo,,#
#,#ZZDemo.Student-61,Student,ZZDemo,,#
"""
GRADESCOPE = """\
First Name,Last Name,SID,Email,Role
Zoë,Ash,710,z@example.org,Student
Bo,Li,711,b@example.org,Student
Cy,Orr,712,c@example.org,Student
Pim,Vos,,p@example.org,Instructor
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade)
Participant 81,Bo Li,b@example.org,Submitted for grading,,4.00,20.00,"Monday, 3 March 2025, 9:00"
Participant 82,Bo Li,b2@example.org,Submitted for grading - 2 hours 5 mins late,,,20.00,-
Participant 83,Zoë Ash,z@example.org,Submitted for grading,Owls,,20.00,-
Participant 84,Cy Orr,c@example.org,Submitted for grading,Owls,,20.00,-
"""


def code(mark):
    return f"{GREEDY}# {mark}"


def graded(service):
    """By student: the mark in the code of the bot that grades them, and whether it was late."""
    entries = {entry.name: entry for entry in service.show_tournament("cup").entries}

    def mark_of(bot):
        files = service.arena.stock.bundle(entries[bot].digest, bot).files
        return files["bot.py"].data.decode().rpartition("# ")[2]

    return {
        each.user: mark_of(each.bot) + (", late" if each.late else "")
        for each in service.grades("cup").students
        if each.bot
    }


def grades_file(service, **options):
    """Its lines."""
    data = grades_csv(service.grades("cup"), provisional=True, **options)
    return data.decode("utf-8-sig").splitlines()


def starts(lines, width):
    return [row[:width] for row in csv.reader(io.StringIO("\n".join(lines[1:])))]


def gradescope_index(**submissions):
    """Each submission has a time, and the id and name of each who handed it in."""
    return "".join(
        f"{folder}:\n  :created_at: {when}.000000000 Z\n  :submitters:\n"
        + "".join(f"  - :name: {name}\n    :sid: '{id}'\n" for id, name in people.items())
        for folder, (when, people) in submissions.items()
    )


@pytest.fixture
def machine_zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


def test_canvas(hand_in, local):
    rows = [[row[4], *row[:4], *row[5:]] for row in csv.reader(io.StringIO(CANVAS))]
    csv.writer(shuffled := io.StringIO()).writerows(rows)
    enrol(local, shuffled.getvalue())
    enrol(local, "name,canvas_user_id,group_name\nIker Núñez,504,Owls\nMaeve O'Hara,505,Owls")

    report = hand_in(
        {
            "ashzoe_501_71_bot-0b1c2d3e-4f50-4a61-8b72-93a4b5c6d7e8.py": code("zoë"),
            "ashzoe_501_72_plan-1c2d3e4f-5061-4b72-8c83-a4b5c6d7e8f9.py": "",
            "libo_502_73_mybot.tar-1.gz": tar_of({"mybot/bot.py": code("bo")}),
            "libo_LATE_503_74_bot-2.py": code("the other bo"),
            "owls_505_75_work.zip": zip_of({"bot.py": code("owls")}),
        }
    )

    assert (report.system, report.unmatched, report.missing) == ("Canvas", [], [])
    assert list(graded(local).values()) == ["zoë", "bo", "the other bo, late", "owls", "owls"]
    lines = grades_file(local, column="bots")
    assert lines[0] == f"Student,ID,SIS User ID,SIS Login ID,Section,Bots (880),{OURS}"
    assert starts(lines, 6)[0] == ["Ash, Zoë", "501", "U10", "zash", "Morning", ""]


def test_moodle(hand_in, local):
    enrol(local, WORKSHEET, team_column="Group")
    local.add_user("guest")

    report = hand_in(
        {
            "Bo Li_81_assignsubmission_file/bot.py": code("bo"),
            "Bo Li_82_assignsubmission_file_bot.py": code("the other bo"),
            "Bo Li_99_assignsubmission_file/bot.py": code("a third bo"),
            # A group's number may be a student's too.
            "Owls_81_assignsubmission_file/bot.py": code("owls"),
            "Owls_81_assignsubmission_onlinetext/onlinetext.html": "<p>Enjoy.</p>",
        }
    )

    assert [each.path for each in report.unmatched] == ["Bo Li_99_assignsubmission_file"]
    assert list(graded(local).values()) == ["bo", "the other bo, late", "owls", "owls"]
    lines = grades_file(local)
    assert lines[0] == f"Identifier,Full name,Email address,Last modified (grade),Grade,{OURS}"
    assert starts(lines, 5)[0][::4] == ["Participant 81", ""]
    assert len(lines) == len(grades_file(local, all_columns=True)) - 1 == 5
    assert lay_out(local.grades("cup")).warning.endswith("stops the import: guest.")


def test_moodles_gradebook_takes_the_marks_if_its_column_is_named(hand_in, local):
    enrol(local, WORKSHEET)
    enrol(
        local, "Full name,ID number,Email address,Assignment: Bots (Real)\nCy Orr,7,c@example.org"
    )
    heading = grades_file(local, column="Bots")[0]
    assert heading.endswith(f"Email address,ID number,Assignment: Bots (Real),{OURS}")


def test_gradescope(hand_in, local):
    enrol(local, GRADESCOPE)
    local.set_deadline("cup", DEADLINE, confirm=True)
    index = gradescope_index(
        submission_1=("2025-03-28 21:00:59", {710: "Zoë Ash", 711: "Bo Li"}),
        submission_2=("2025-03-28 21:01:00", {712: "Cy Orr", 999: "Bo Li"}),
    )
    files = {f"assignment_5_export/submission_{n}/bot.py": code(f"bot {n}") for n in (1, 2)}
    files["assignment_5_export/submission_metadata.yml"] = index

    report, again = hand_in(files), hand_in(files)

    assert graded(local) == {"Zoë Ash": "bot 1", "Bo Li": "bot 1", "Cy Orr": "bot 2, late"}
    assert (report.teams_made, again.teams_made) == (["Zoë Ash & Bo Li"], [])
    assert [(each.late, each.repeated) for each in again.entered] == [
        (False, True),
        (False, True),
        (True, True),
    ]
    assert [each.reason for each in report.unmatched] == ["Of Bo Li: No user has its name or id."]
    lines = grades_file(local, column="Mark")
    assert (lines[0], len(lines)) == (f"First Name,Last Name,SID,Email,Mark,{OURS}", 4)


def test_grades_come_in_the_form_of_the_system_that_gradescope_is_linked_to(hand_in, local):
    enrol(local, GRADESCOPE)
    enrol(local, BLACKBOARD)
    lines = grades_file(local)
    assert lines[0].startswith('"Last Name","First Name","Username","Student ID","bot"')
    assert starts(lines, 3)[0] == ["Ash", "Zoë", "zash"]


def test_partners_are_never_taken_out_of_a_team_and_an_unnamed_member_is_pointed_out(
    hand_in, local
):
    def download(*ids):
        index = gradescope_index(submission_1=("2025-03-01 10:00:00", dict.fromkeys(ids, "")))
        return {"submission_1/bot.py": GREEDY, "submission_metadata.yml": index}

    enrol(local, GRADESCOPE)
    local.change_team("Owls", ["710", "711"])
    local.change_team("Larks", ["712"])

    (unmatched,) = hand_in(download(710, 712)).unmatched
    assert unmatched.reason == "Its partners are in different teams: Larks; Owls."
    assert "also grades Bo Li, whom it does not name" in hand_in(download(710)).warnings[0]


def test_partners_who_had_each_entered_a_bot_are_pointed_out(hand_in, local):
    enrol(local, GRADESCOPE)
    for bot, owner in {"ace": "710", "king": "711"}.items():
        finish_check(local, upload(local, bot, bot, owner=owner))
    index = gradescope_index(submission_1=("2025-03-01 10:00:00", {710: "", 711: ""}))
    report = hand_in({"submission_1/bot.py": GREEDY, "submission_metadata.yml": index})
    assert report.warnings[0].endswith("the best counts: Zoë Ash & Bo Li.")


def test_blackboard(hand_in, local, machine_zone):
    machine_zone("UTC")
    enrol(local, BLACKBOARD)
    local.set_deadline("cup", DEADLINE, confirm=True)
    stem = "HW_2_zash_attempt_2025-03-28-17-00-59"
    files = {
        f"{stem}.txt": "Name: Zoë Ash (zash)\nDate Submitted: 28 March 2025 5:00:59 PM EDT\n\n"
        f"Files:\n\tOriginal filename: règles.py\n\tFilename: {stem}_rc3a8gles.py\n",
        f"{stem}_bot.py": code("zoë"),
        f"{stem}_rc3a8gles.py": "",
        "HW_2_zash_attempt_2025-03-20-09-00-00_bot.py": code("a draft"),
        "HW_2_b_li_attempt_2025-03-28-17-01-00_bot.py": code("bo"),
        "HW_2_li_attempt_2025-03-27-08-00-00_bot.py": code("the other bo"),
        "HW_2_li_attempt_2025-03-29-08-00-00_report.pdf": "",
    }

    report = hand_in(files)

    assert graded(local) == {"zash": "zoë", "b_li": "bo, late", "li": "the other bo"}
    assert (len(report.passed_over), len(report.rejected), report.zones) == (1, 1, ["UTC-04:00"])
    entry = next(each for each in local.show_tournament("cup").entries if each.owner == "zash")
    assert "règles.py" in local.arena.stock.bundle(entry.digest, entry.name).files
    assert all(each.repeated for each in hand_in(files).entered)
    lines = grades_file(local, column="Bots")
    assert lines[0].startswith(
        '"Last Name","First Name","Username","Student ID","Bots [Total Pts: 20 Score] |310","bot"'
    )
    assert lines[1].startswith('"Ash","Zoë","zash","710","",')


def test_brightspace(hand_in, local):
    enrol(local, BRIGHTSPACE)
    local.set_deadline("cup", DEADLINE, confirm=True)
    namesake = "603-44 - Bo Li - 28 mars 2025 1701/bot.py"
    files = {
        "index.html": "<html></html>",
        "601-44 - Zoë Ash - Mar 28, 2025 500 PM/bot.py": code("zoë"),
        "601-44 - Zoë Ash - Mar 3, 2025 1115 AM/bot.py": code("a draft"),
        "602-44 - 0711 - Bo Li - Mar 28, 2025 1201 AM - bot.py": code("bo"),
    }

    (unmatched,) = hand_in(files | {namesake: code("the other bo")}, as_zip=True).unmatched
    assert unmatched.reason == "It could be from bli or bli2."
    assert hand_in(files | {f"bli2/{namesake}": code("the other bo")}).unmatched == []

    assert graded(local) == {"zash": "zoë", "bli": "bo", "bli2": "the other bo, late"}
    heading, first, *_ = csv.reader(grades_file(local, column="Bots"))
    assert heading[4:6] == ["Bots Points Grade <Numeric MaxPoints:20>", "bot Text Grade"]
    assert (first[:5], heading[-1], first[-1]) == (
        ["#0710", "#zash", "Ash", "Zoë", ""],
        "End-of-Line Indicator",
        "#",
    )
    assert ",New Points Grade," in grades_file(local, column="New")[0]
    assert grades_file(local, all_columns=True)[0].endswith(",End-of-Line Indicator")


def test_github_classroom(hand_in, local):
    enrol(
        local,
        "identifier,github_username,github_id,name,group_name\n"
        "z@example.org,Lee,1,Captain Z,\nb@example.org,bo-li,2,,\nc@example.org,,,,\n"
        "i@example.org,iker9,3,,Night Owls\nm@example.org,maeve9,4,,Night Owls\n",
    )
    names = ["lee", "anna-lee", "bo-li", "night-owls"]
    files = {f"hw-2-submissions/hw-2-{name}/bot.py": code(name) for name in names}

    report = hand_in(files | {"hw-2-submissions/hw-2-lee/.git/HEAD": "ref"})

    assert [each.path for each in report.unmatched] == ["hw-2-anna-lee"]
    assert report.missing == ["c@example.org"]
    assert list(graded(local).values()) == ["lee", "bo-li", "night-owls", "night-owls"]
    assert grades_file(local)[0].startswith("identifier,")
    assert starts(grades_file(local), 1) == [[name] for name in user_names(local)]


def test_a_lone_repository_is_entered_once_the_organiser_says_whose_it_is(hand_in, local):
    enrol(local, "identifier,github_username\nzash,lee")

    report = hand_in({"hw-2-lee/bot.py": code("zoë")}, as_zip=True)
    assert [(each.path, each.reason) for each in report.unmatched] == [
        ("hw-2-lee", "It could be from zash, or from someone whose name ends in the same way.")
    ]

    hand_in({"zash/hw-2-lee/bot.py": code("zoë")}, as_zip=True)
    assert graded(local) == {"zash": "zoë"}


def test_one_name_under_two_of_the_systems_ids_goes_to_nobody(hand_in, local):
    enrol(local, "Name,Email\nBo Li,b@example.org")
    report = hand_in({f"Bo Li_{n}_assignsubmission_file/bot.py": code(n) for n in (1, 2)})
    assert [each.reason for each in report.unmatched] == [
        "It could be from Bo Li, or from a namesake who is in no roster."
    ] * 2


@pytest.mark.parametrize(
    ("roster", "path"),
    [
        (BLACKBOARD, "HW_Night Owls_attempt_2025-03-28-17-00-00_bot.py"),
        (BRIGHTSPACE, "77-44 - Night Owls - Bo Li - Mar 28, 2025 500 PM/bot.py"),
        (BRIGHTSPACE, "Night Owls.py"),
    ],
    ids=["blackboard", "brightspace", "a plain file"],
)
def test_a_hand_in_that_is_named_after_a_group_grades_its_members(hand_in, local, roster, path):
    enrol(local, roster)
    members = local.change_team("Night Owls", ["710", "712"]).members
    hand_in({path: code("owls")})
    assert graded(local) == dict.fromkeys(members, "owls")


def test_the_same_files_again_after_the_deadline_are_not_late(hand_in, local):
    enrol(local, BLACKBOARD)
    local.set_deadline("cup", DEADLINE, confirm=True)
    hand_in({f"HW_zash_attempt_2025-03-{day}-10-00-00_bot.py": code("zoë") for day in (27, 29)})
    assert graded(local) == {"zash": "zoë"}


def test_an_older_download_replaces_no_newer_attempt(hand_in, local):
    enrol(local, BLACKBOARD)
    for day in (27, 26):
        hand_in({f"HW_zash_attempt_2025-03-{day}-10-00-00_bot.py": code(day)}, as_zip=True)
    assert graded(local) == {"zash": "27"}


def test_attempts_whose_times_cannot_be_read_are_not_put_in_order_by_a_guess(hand_in, local):
    enrol(local, BRIGHTSPACE)
    local.set_deadline("cup", DEADLINE, confirm=True)
    files = {
        f"601-44 - Zoë Ash - {date} 900 AM/bot.py": code(date) for date in ("3-4-2025", "4-3-2025")
    }
    report = hand_in(files)
    assert (len(report.unmatched), graded(local)) == (2, {})
    assert "a time that cannot be read" in report.warnings[0]


def test_a_zone_that_a_receipt_contradicts_is_refused_and_a_wrong_one_can_be_corrected(
    hand_in, local
):
    enrol(local, BLACKBOARD)
    local.set_deadline("cup", read_deadline("2025-03-28 21:00 UTC"), confirm=True)
    stem = "HW_zash_attempt_2025-03-28-18-00-00"
    receipt = "Name: Zoë Ash (zash)\nDate Submitted: 28 March 2025 6:00:00 PM EDT\n"
    files = {f"{stem}.txt": receipt, f"{stem}_bot.py": code("zoë")}

    with pytest.raises(InputError, match="receipts say EDT"):
        hand_in(files)
    hand_in(files, zone=ZoneInfo("Europe/London"))
    assert graded(local) == {"zash": "zoë"}
    assert hand_in(files, zone=ZoneInfo("America/New_York")).entered[0].late
    assert graded(local) == {"zash": "zoë, late"}


def test_an_extension_past_a_change_of_the_clocks_excuses_a_hand_in(hand_in, local, machine_zone):
    machine_zone("Europe/Berlin")
    enrol(local, BLACKBOARD)
    local.set_deadline("cup", read_deadline("2025-03-28 17:00"), confirm=True)
    hand_in({"HW_zash_attempt_2025-04-02-16-30-00_bot.py": code("zoë")})
    assert graded(local) == {"zash": "zoë, late"}
    local.set_deadline("cup", read_deadline("2025-04-02 17:00"), "zash")
    assert graded(local) == {"zash": "zoë"}


def test_a_name_that_fits_two_columns_of_marks_is_refused(hand_in, local):
    enrol(local, CANVAS.replace("Final Score", "Bots (881)"))
    with pytest.raises(InputError, match=r"'Bots \(880\)' or 'Bots \(881\)'"):
        grades_file(local, column="bots")
