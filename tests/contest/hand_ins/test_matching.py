"""Properties of reading a download, over classes that are full of similar names."""

import csv
import io
from datetime import datetime
from typing import NamedTuple

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from referee.contest.course_systems.brightspace import read_time
from referee.contest.course_systems.hand_in import DownloadedFile
from referee.contest.course_systems.students import Student, Students, letters_of
from referee.contest.hand_ins.finding import find_hand_ins
from referee.contest.hand_ins.owners import match_owners
from referee.contest.people.roster import read_roster
from tests.support.rosters import roster_file

WORDS = ["Li", "Bo", "Lee", "Anna", "Anna-Lee", "Zoë", "Zoe", "O'Hara", "de Vos", "Bob", "王"]


class Pupil(NamedTuple):
    number: int
    first: str
    last: str
    login: str

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def run_together(self):
        return "".join(filter(str.isalpha, f"{self.last}{self.first}".lower()))


@st.composite
def classes(draw):
    parts = st.lists(st.sampled_from(["al", "cy", "hw", "2"]), min_size=1, max_size=3)
    joined = st.builds(str.join, st.sampled_from("_-"), parts).filter(lambda text: text != "2")
    logins = draw(st.lists(joined, min_size=3, max_size=8, unique=True))
    words = st.sampled_from(WORDS)
    return [Pupil(500 + n, draw(words), draw(words), login) for n, login in enumerate(logins)]


# For each system: its roster's headings, a pupil's row, and the path of their hand-in.
# Where the download has only names, a stranger is told from a namesake only if both hand in.
SYSTEMS = {
    "canvas": (
        ["Student", "ID", "SIS Login ID"],
        lambda p: [f"{p.last}, {p.first}", p.number, p.login],
        lambda p: f"{p.run_together}_{p.number}_9{p.number}_bot.py",
    ),
    "canvas by name": (
        ["Name", "Login"],
        lambda p: [p.name, p.login],
        lambda p: f"{p.run_together}_{p.number}_9{p.number}_bot.py",
    ),
    "moodle": (
        ["Identifier", "Full name", "Login", "Grade"],
        lambda p: [f"Participant {p.number}", p.name, p.login, ""],
        lambda p: f"{p.name}_{p.number}_assignsubmission_file/bot.py",
    ),
    "moodle by name": (
        ["Name", "Login"],
        lambda p: [p.name, p.login],
        lambda p: f"{p.name}_{p.number}_assignsubmission_file/bot.py",
    ),
    "gradescope": (
        ["Name", "SID", "Login"],
        lambda p: [p.name, p.number, p.login],
        lambda p: f"submission_{p.number}/bot.py",
    ),
    "blackboard": (
        ["Last Name", "First Name", "Username", "Last Access"],
        lambda p: [p.last, p.first, p.login, ""],
        lambda p: f"hw_2_{p.login}_attempt_2025-03-28-17-00-00_bot.py",
    ),
    "brightspace": (
        ["OrgDefinedId", "Username", "Last Name", "First Name"],
        lambda p: [f"#7{p.number}", f"#{p.login}", p.last, p.first],
        lambda p: f"{p.number}-44 - {p.name} - Mar 28, 2025 500 PM/bot.py",
    ),
    "github classroom": (
        ["identifier", "github_username"],
        lambda p: [p.login, p.login.replace("_", "x")],
        lambda p: f"hw-2-{p.login.replace('_', 'x')}/bot.py",
    ),
    "folders": (["Name", "Login"], lambda p: [p.name, p.login], lambda p: f"{p.login}/bot.py"),
}


def file_with(text):
    return DownloadedFile(len(text), 0, text.encode)


def owners_by_login(system, enrolled, handing_in, wrapper=""):
    """For the login of each who handed in, the logins of those whom their hand-in went to."""
    headings, row_of, path_of = SYSTEMS[system]
    csv.writer(text := io.StringIO()).writerows([headings, *map(row_of, enrolled)])
    listings = read_roster(roster_file(text.getvalue())).listings
    students = Students([Student(each.user_name, None, each.person) for each in listings])
    files = {path_of(pupil): file_with(pupil.login) for pupil in handing_in}
    if system == "gradescope":
        index = {
            f"submission_{p.number}": {":submitters": [{":name": p.name, ":sid": p.number}]}
            for p in handing_in
        }
        files["submission_metadata.yml"] = file_with(yaml.dump(index))
    reading = find_hand_ins({wrapper + path: file for path, file in files.items()}, students)
    return {
        file.read().decode(): [owner.person.login for owner in match.owners]
        for match in match_owners(reading.hand_ins)
        for file in match.hand_in.files.values()
    }


@pytest.mark.parametrize("system", SYSTEMS)
@given(pupils=classes(), strangers=st.integers(0, 2), wrapper=st.sampled_from(["", "a_1_2_b/"]))
def test_a_hand_in_goes_to_its_student_or_to_nobody(system, pupils, strangers, wrapper):
    found = owners_by_login(system, pupils[strangers:], pupils, wrapper)
    assert found.keys() == {pupil.login for pupil in pupils}
    assert all(owners in ([], [login]) for login, owners in found.items())


@pytest.mark.parametrize("system", ["blackboard", "github classroom"])
@pytest.mark.parametrize("others", [0, 1], ids=["alone", "beside a similar login"])
def test_a_strangers_login_that_ends_as_a_students_does_goes_to_nobody(system, others):
    separator = "_" if system == "blackboard" else "-"
    logins = [f"anna{separator}lee", f"anna{separator}vos", "lee"]
    pupils = [Pupil(500 + n, "Bo", WORDS[n], login) for n, login in enumerate(logins)]
    found = owners_by_login(system, pupils[1:], pupils[: 1 + others])
    assert found[logins[0]] == []


@pytest.mark.parametrize("system", SYSTEMS)
@given(pupils=classes())
def test_a_student_with_no_namesake_is_found(system, pupils):
    # An account that begins as the assignment's name does could be read in two ways.
    distinct = {letters_of(p.name): p for p in pupils if not p.login.startswith("hw")}.values()
    assume(len(distinct) > 1)
    found = owners_by_login(system, distinct, distinct)
    assert found == {pupil.login: [pupil.login] for pupil in distinct}


@given(
    time=st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
    form=st.sampled_from(
        ["%b %-d, %Y %-I%M %p", "%d %B %Y %H%M", "%-d %B, %Y %-I_%M %p", "%Y-%m-%d %Hh%M"]
    ),
)
def test_brightspaces_times_are_read_in_each_form(time, form):
    assert read_time(time.strftime(form)) == time.replace(second=0, microsecond=0, fold=0)


@pytest.mark.parametrize(
    "months",
    [
        "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.",
        "ene. feb. mar. abr. may. jun. jul. ago. sep. oct. nov. dic.",
        "jan fev mar abr mai jun jul ago set out nov dez",
        "jan feb mrt apr mei jun jul aug sep okt nov dec",
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    ],
)
def test_brightspaces_months_are_read_in_other_languages(months):
    assert [read_time(f"3 {name} 2025 1700").month for name in months.split()] == [*range(1, 13)]


@given(time=st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)))
def test_a_date_whose_day_could_be_its_month_is_not_read(time):
    assert read_time(time.strftime("%d-%m-%Y %H%M")) is None
