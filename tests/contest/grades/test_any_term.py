"""Terms in which things happen in any order, against a plain account of who sent what when."""

import itertools
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from referee.common.errors import Forbidden, InputError
from referee.contest.core.arena import Arena
from referee.contest.dispatch import run_tournament
from referee.contest.submissions.reports import FormUpload
from referee.play.bundle.pack import read_stored_zip
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from referee.service.submit_all import submit_all
from tests.support.bots import GREEDY, write_files
from tests.support.games import create, play_out
from tests.support.marks import soak
from tests.support.rosters import enrol
from tests.support.uploads import finish_check, set_aside

CANVAS_IDS = {"ada": 501, "bob": 502, "cyd": 503}
students = st.sampled_from(list(CANVAS_IDS))
is_open = precondition(lambda term: not term.closed_grades)


class Sent(NamedTuple):
    step: int
    student: str
    code: str


class Term(RuleBasedStateMachine):
    def __init__(self, folder, clock):
        super().__init__()
        self.folder, self.clock = Path(tempfile.mkdtemp(dir=folder)), clock
        self.arena = LocalService(Arena(f"sqlite:///{self.folder}/arena.db", Isolation.NONE))
        self.deadline = clock.now + 100
        create(self.arena, "x", "y", games=2, scoring="wins", deadline=clock.after(100))
        rows = "".join(f"{name},{id},{name}\n" for name, id in CANVAS_IDS.items())
        _, self.tokens = enrol(self.arena, f"Student,ID,SIS Login ID\n{rows}")
        self.steps = itertools.count(1)
        self.teams, self.team_changed = dict.fromkeys(CANVAS_IDS), dict.fromkeys(CANVAS_IDS, 0)
        self.extensions = dict.fromkeys(CANVAS_IDS, 0)
        # Those that were on time, and that pass their check.
        self.good = []
        self.failing_ids, self.downloads = set(), []
        self.closed_grades = {}

    def teardown(self):
        """Every term ends with a final, and a change of team after it."""
        try:
            self.clock.now = max(self.clock.now, *self.extensions.values()) + 1
            self.final()
            assert "final" in self.closed_grades
            self.change_team("ada", "blue", None)
            self.closed_tournaments_keep_their_grades()
        finally:
            self.arena.arena.database.close()

    def mates(self, student):
        team = self.teams[student]
        return [
            each for each in CANVAS_IDS if each == student or (team and self.teams[each] == team)
        ]

    def unchecked(self):
        attempts = self.arena.list_submissions("cup", None, 1000).submissions
        return [each for each in attempts if each.state == "waiting" or each.set_aside]

    def check(self, id):
        finish_check(self.arena, id, "It crashed." if id in self.failing_ids else None)

    @rule(seconds=st.sampled_from([1, 60]))
    def wait(self, seconds):
        self.clock.now += seconds

    @rule(student=students, passes=st.booleans())
    def upload(self, student, passes):
        step = next(self.steps)
        form = FormUpload("bot.py", (code := f"{GREEDY}# {step}\n").encode(), "", "")
        sender = self.arena.for_token(self.tokens[student])
        due = max(self.deadline, *(self.extensions[each] for each in self.mates(student)))
        if self.closed_grades or self.clock.now > due:
            for tournament in self.closed_grades or ["cup"]:
                with pytest.raises((InputError, Forbidden)):
                    sender.receive_form(tournament, form, 1000, self.clock.now)
        elif (id := sender.receive_form("cup", form, 1000, self.clock.now).id) and passes:
            self.good.append(Sent(step, student, code))
        else:
            self.failing_ids.add(id)

    @is_open
    @rule(student=students, version=st.sampled_from("AB"))
    def hand_in(self, student, version):
        step, code = next(self.steps), f"{GREEDY}# {student} {version}\n"
        name = f"{student}_{CANVAS_IDS[student]}_{step}_bot.py"
        self.downloads.append(write_files(self.folder / f"download-{step}", {name: code}))
        report = submit_all(self.arena, "cup", self.downloads[-1], False, lambda *_: None)
        assert len(report.entered) == 1, report
        self.good.append(Sent(step, student, code))

    @precondition(lambda term: term.downloads)
    @rule(data=st.data())
    def run_a_download_again(self, data):
        before = self.arena.list_submissions(None, None, 1000)
        download = data.draw(st.sampled_from(self.downloads))
        submit_all(self.arena, "cup", download, False, lambda *_: None)
        assert self.arena.list_submissions(None, None, 1000) == before

    @precondition(lambda term: term.unchecked())
    @rule(data=st.data(), platform_fails=st.booleans())
    def check_any_upload(self, data, platform_fails):
        upload = data.draw(st.sampled_from(self.unchecked()))
        if upload.set_aside:
            self.arena.retry("cup")
        elif platform_fails:
            set_aside(self.arena, upload.id)
        else:
            self.check(upload.id)

    @rule(
        student=students,
        team=st.sampled_from(["red", "blue", None]),
        correcting=st.sampled_from([None, None, "cup", "final"]),
    )
    def change_team(self, student, team, correcting):
        if not (team or self.teams[student]):
            return
        correcting = correcting if correcting in self.closed_grades else None
        before, step = self.mates(student), next(self.steps)
        self.arena.change_team(team or self.teams[student], [student], not team, correcting)
        self.teams[student] = team
        self.team_changed |= dict.fromkeys([*before, *self.mates(student)], step)
        if correcting:
            self.closed_grades[correcting] = self.arena.grades(correcting).students

    @is_open
    @rule(student=students, seconds=st.sampled_from([0, 30, 200]))
    def extend(self, student, seconds):
        self.extensions[student] = self.deadline + seconds
        end = self.clock.after(self.extensions[student] - self.clock.now)
        self.arena.set_deadline("cup", end, student)

    def has_running_extension(self):
        return max(self.extensions.values()) > max(self.deadline, self.clock.now)

    @precondition(lambda term: not term.closed_grades and len(term.good) > 1)
    @rule()
    def close(self):
        must_stop = bool(self.has_running_extension() or self.unchecked())
        with suppress(InputError):
            self.arena.close_tournament("cup")
        assert self.arena.show_tournament("cup").closed != must_stop
        if not must_stop:
            self.note_closed("cup")

    @precondition(lambda term: len(term.good) > 2 or term.closed_grades)
    @rule()
    def final(self):
        self.arena.retry("cup")
        for upload in self.unchecked():
            self.check(upload.id)
        if self.has_running_extension():
            with pytest.raises(InputError, match="cut off"):
                self.arena.start_final("cup", "final", 1000, confirm=True)
            return
        self.arena.start_final("cup", "final", 1000, confirm=True)
        if not self.closed_grades:
            self.note_closed("cup")
        if "final" not in self.closed_grades:
            play_out(self.arena, "final")
            self.closed_grades["final"] = self.arena.grades("final").students
            assert self.graded_code("final") == self.graded_code("cup")
            assert self.arena.grades("final").provisional == []

    def graded_code(self, tournament):
        """By student, the code of each entry that they share."""
        entries = {
            each.name: each.version for each in self.arena.show_tournament(tournament).entries
        }
        return {
            user.name: {self.code_of(f"{bot}@{entries[bot]}") for bot in user.bots}
            for user in self.arena.list_users(tournament).users
        }

    def code_of(self, version):
        bundle = read_stored_zip(self.arena.source(version).archive, "bot")
        return bundle.files["bot.py"].data.decode()

    def note_closed(self, tournament):
        play_out(self.arena, tournament)
        self.closed_grades[tournament] = self.arena.grades(tournament).students
        for student, graded in self.graded_code(tournament).items():
            theirs = [sent for sent in self.good if sent.student in self.mates(student)]
            if not self.team_changed[student]:
                assert graded == {sent.code for sent in theirs[-1:]}
            elif theirs and theirs[-1].step > self.team_changed[student]:
                # A team may have been formed with more than one bot.
                assert theirs[-1].code in graded

    @invariant()
    def closed_tournaments_keep_their_grades(self):
        for tournament, grades in self.closed_grades.items():
            assert self.arena.grades(tournament).students == grades


@pytest.mark.slow
@pytest.mark.parametrize("terms", [8, soak(500)])
def test_the_newest_good_upload_is_graded_and_closed_grades_stay(
    tmp_path, monkeypatch, clock, terms
):
    def pass_at_once(arena, caller, reports, show=None):
        return [finish_check(LocalService(arena), sent.id) for sent in reports]

    monkeypatch.setattr(run_tournament, "wait_for_checks", pass_at_once)
    run_state_machine_as_test(
        lambda: Term(tmp_path, clock),
        settings=settings(max_examples=terms, stateful_step_count=30),
    )
