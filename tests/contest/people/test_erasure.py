"""After `users erase`, nothing that the arena holds or writes names the person."""

import json
import re
import zipfile
from io import BytesIO

import pytest
from sqlmodel import SQLModel, select

from referee.common.errors import NeedsConfirmation, NotFound, Unauthenticated
from referee.contest.people.tokens import hash_token
from referee.contest.results.verify import verify_file
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentChanges
from tests.support.games import InProcess, create, play_out, play_waiting
from tests.support.rosters import enrol
from tests.support.uploads import finish_check, upload

ROSTER = """\
Name,Email,Login,Student ID,Partner
Quilla Vantongeren,qvt@example.edu,qvantong,S9914027,Bo Li
Bo Li,bli@example.edu,bli,S1,Quilla Vantongeren
"""
TRACES = re.compile(rb"quilla|vantong|qvt@|s9914027|her-own-code", re.IGNORECASE)


class Printing(InProcess):
    def amend(self, result):
        result.log = "Quilla Vantongeren wrote this."


def leave_traces(service, clock):
    """Have her do, and have done to her, all that is stored. Give a token of her own."""
    create(service, "rival", deadline=clock.after(600))
    _, tokens = enrol(service, ROSTER)
    she, bo = (service.for_token(tokens[name]) for name in ("qvantong", "bli"))
    she.set_mail(rejections=True)
    finish_check(service, upload(bo, "bee"))
    finish_check(service, upload(she, "quilla-bot", "her-own-code"))
    finish_check(service, upload(she, "quilla-bot", "her-own-code 2"), "/home/qvantong is missing.")
    she.record_rejection("cup", Upload("vantongeren2", note="by Quilla"), "Quilla's has no bot.py.")
    play_waiting(service, player=lambda name: Printing() if "quilla" in name else InProcess())
    service.set_deadline("cup", clock.after(900), "qvantong")
    service.rematch("cup", "quilla-bot", confirm=True)
    play_waiting(service)
    service.rename_user("qvantong", "Quilla V")
    service.announce("Quilla Vantongeren leads, with quilla-bot.")
    service.edit_tournament("cup", TournamentChanges(description="Thanks to qvt@example.edu."))
    service.make_link("qvt@example.edu", None)
    she.start_session("a browser")
    she.confirm_login(service.start_login(hash_token("a99_own"), "Quilla's laptop").code)
    clock.now += 1000
    service.start_final("cup", precision=1000, confirm=True)
    play_out(service, "final")
    service.release_marks("final", "[points]\nentered = 1", confirm=True)
    return "a99_own"


def every_cell(service):
    """All that the tables hold, with the bots' archives unpacked."""
    with service.arena.database.read() as session:
        for table in SQLModel.metadata.sorted_tables:
            for row in session.connection().execute(select(table)):
                for cell in row:
                    if isinstance(cell, bytes) and zipfile.is_zipfile(BytesIO(cell)):
                        archive = zipfile.ZipFile(BytesIO(cell))
                        cell = b"".join(map(archive.read, archive.namelist()))
                    yield table.name, cell if isinstance(cell, bytes) else str(cell).encode()


def test_no_table_backup_or_export_names_them_and_their_games_stay(
    on_either, clock, tmp_path, home
):
    token = leave_traces(on_either, clock)
    before = on_either.standings("final").bots
    with pytest.raises(NeedsConfirmation, match="erases Quilla V for good"):
        on_either.erase_user("qvt@example.edu")
    assert len({table for table, cell in every_cell(on_either) if TRACES.search(cell)}) >= 10

    on_either.erase_user("qvt@example.edu", confirm=True)

    assert [(table, cell) for table, cell in every_cell(on_either) if TRACES.search(cell)] == []
    (backup := tmp_path / "backup.db").touch()
    on_either.backup(backup)
    assert TRACES.findall(backup.read_bytes()) == []
    for tournament in ("cup", "final"):
        (file := tmp_path / "export.jsonl").write_text("".join(on_either.export(tournament)))
        assert TRACES.findall(file.read_bytes()) == []
        assert verify_file(file, lambda *_: None).problems == []
    after = on_either.standings("final").bots
    assert [(bot.games, bot.elo) for bot in after] == [(bot.games, bot.elo) for bot in before]
    assert [each.user for each in on_either.grades("final").students] == ["bli"]
    with pytest.raises(Unauthenticated):
        on_either.for_token(token)
    with pytest.raises(NotFound, match="erased"):
        on_either.source(next(bot.name for bot in after if bot.name.startswith("erased")))


def test_the_databases_own_file_keeps_no_trace_either(local, clock, home):
    leave_traces(local, clock)
    local.erase_user("Quilla V", confirm=True)
    local.arena.database.close()
    files = [file for file in home.rglob("*") if file.is_file()]
    assert {
        file.name: found for file in files if (found := TRACES.findall(file.read_bytes()))
    } == {}


def test_a_team_keeps_its_bot_and_a_namesake_keeps_their_record(local):
    create(local, "rival")
    ada = local.for_token(local.add_user("Ada").token)
    local.add_user("Ada Li")
    local.change_team("owls", ["Ada", "Ada Li"])
    finish_check(local, upload(ada, "ace"))

    assert local.erase_user("Ada", confirm=True).passed_on == ["ace"]

    assert [(each.user, each.bot) for each in local.grades("cup").students] == [("Ada Li", "ace")]
    record = json.dumps([each.action for each in local.list_actions().actions])
    assert "Added Ada Li as a student." in record
    assert not re.search("Ada(?! Li)", record)


def test_an_organiser_erases_a_person_only_from_their_own_courses(local):
    boss = local.add_user("boss", organiser=True).token
    local.for_token(boss).create_course("spring")
    local.create_course("law")
    for course in ("main", "spring", "law"):
        local.add_user("ada", email="ada@example.edu", course=course)
    local.archive_course("spring")

    assert local.for_token(boss).erase_user("ada", confirm=True).courses == ["main", "spring"]
    assert [user.name for user in local.list_users(course="law").users] == ["ada"]


def test_someone_who_was_removed_can_still_be_erased(local):
    local.add_user("Quilla", email="qvt@example.edu")
    local.remove_user("Quilla", confirm=True)
    local.erase_user("Quilla", confirm=True)
    assert not any(TRACES.search(cell) for _, cell in every_cell(local))
