"""Every operation of the table, for every role, both locally and through the API."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import pytest
from pydantic import BaseModel

from referee.cluster.tls import new_identity
from referee.common.errors import ArenaError, Forbidden, NotFound, Unauthenticated
from referee.common.limits import Limits
from referee.contest.core.access import Role
from referee.contest.core.operations import all_operations
from referee.contest.membership import Proof, UserRole
from referee.contest.results.reports import GameFilter
from referee.contest.submissions.reports import FormUpload, SubmissionReport, Upload
from referee.contest.submissions.uploads import Permit
from referee.contest.tournaments.options import TournamentChanges, TournamentOptions
from referee.service.login import Login
from referee.service.remote import RemoteService
from tests.support.bots import GREEDY, greedy_copy
from tests.support.cluster import set_address
from tests.support.games import create
from tests.support.rosters import roster_file
from tests.support.uploads import set_aside, upload

TABLE = all_operations()
LATER, PERMIT = datetime(2099, 1, 1, tzinfo=UTC), Permit(2, "ace", Limits())
RUBRIC, INVITATION, WAITING = "[points]\nentered = 10", "open-sesame", "0" * 64
# Where `backup` writes.
FILE = Path("backup.db")


def quietly(done, total):
    pass


# The arguments to try each with. Ada owns `ace`, and the uploads 1 (entered) and 2 (set aside).
ARGUMENTS = {
    "abandon_form": ("cup", "It broke off.", 99, 1),
    "abandon_upload": (PERMIT, "It broke off."),
    "add_language": ("c",),
    "add_user": ("Zoë", True, None, "zoe@example.org", "main"),
    "allow_upload": ("cup", Upload("new"), 99, 1),
    "announce": ("Good *luck*.", "main"),
    "archive_course": ("main", False),
    "backup": (FILE,),
    "change_team": ("red & blue?", ["ada", "bob"], False, None, "main"),
    "check_uploads": ("cup",),
    "class_list": ("cup",),
    "close_tournament": ("cup",),
    "confirm_login": ("BCDF-GHJK",),
    "create_course": ("spring é",),
    "create_tournament": (
        TournamentOptions("new", copy_of="cup", deadline=LATER, seats=3, course="main"),
    ),
    "decisions": ("cup", "ace"),
    "delete_announcement": (1, "main"),
    "delete_tournament": ("cup", True),
    "edit_tournament": ("cup", TournamentChanges(limits={"cpus": 0.5}, title="Cup"), True),
    "edit_user": ("bob", UserRole.ASSISTANT, "bob@example.org", "b7", "main"),
    "end_invitations": ("main",),
    "end_session": (),
    "erase_user": ("bob", True, "main"),
    "export": ("cup",),
    "finish_mail": (1,),
    "grades": ("cup",),
    "highlights": ("cup", "ace", "spare"),
    "import_roster": (roster_file("name\nŁucja", token_hashes={"Łucja": "0" * 64}), "main"),
    "in_background": (1, lambda: False),
    "integrity": ("cup",),
    "invite": ("example.org", None, "main"),
    "invite_worker": ("lab 2",),
    "join": (INVITATION, "cy", "label"),
    "list_actions": ("cup", 3),
    "list_announcements": ("main",),
    "list_courses": (),
    "list_games": ("cup", GameFilter("ace", lost=True, limit=2)),
    "list_invitations": (),
    "list_languages": (),
    "list_submissions": ("cup",),
    "list_tournaments": (),
    "list_users": ("cup",),
    "login_state": (WAITING,),
    "logs": ("cup", "ace@1", 1),
    "look_at_link": ("secret",),
    "make_link": ("bob@example.org", None),
    "make_token": ("a script",),
    "me": (),
    "my_mark": ("cup",),
    "open_invitation": (INVITATION,),
    "open_tournament": ("cup",),
    "outline": ("cup",),
    "outlines": ("main",),
    "play_all": ("cup", None, quietly),
    "play_matches": ("cup", "ace", quietly),
    "progress": ("cup", "ace"),
    "ratings_kept_fresh": (),
    "receive_form": ("cup", FormUpload("bot.py", GREEDY.encode(), "", ""), 99, 1),
    "receive_upload": (PERMIT, b"no zip", 1),
    "record_rejection": ("cup", Upload("ace"), "There is no bot.py."),
    "regrade": ("cup", "ada"),
    "reissue_token": ("bob", "main"),
    "reject_upload": (2, True),
    "release_marks": ("cup", RUBRIC, True),
    "rematch": ("cup", "ace", True),
    "remove_user": ("bob", True, "main"),
    "rename_user": ("bob", "Bo Li", "main"),
    "reopen_tournament": ("closed", LATER, True),
    "replay": ("1-1",),
    "require_within_rate": ("cup", 99),
    "retry": ("other",),
    "reveal_tournament": ("closed",),
    "review": ("cup", "ace", 2),
    "revoke_credential": (1,),
    "revoke_token": ("bob", "main"),
    "revoke_worker": ("lab é?",),
    "roll_back": ("cup", "ace@1"),
    "run": ("cup", 50),
    "save_rubric": ("cup", RUBRIC),
    "set_deadline": ("cup", LATER, "bob"),
    "set_mail": (False, True),
    "set_precision": ("cup", 50, 200),
    "show_account": (),
    "show_bot": ("cup", "ace"),
    "show_rubric": ("cup",),
    "show_submission": (1,),
    "show_tournament": ("cup",),
    "sign_in": (Proof(email_key="bob@example.org"), "label", None),
    "source": ("ace@1", "cup"),
    "standings": ("cup",),
    "start_final": ("cup", "exam", 1000, True),
    "start_login": ("1" * 64, "a laptop"),
    "start_session": ("label",),
    "status": (),
    "submit": ("cup", Upload("new", note="é"), greedy_copy("new", "new")),
    "take_mails": (),
    "use_link": ("secret", "label"),
    "usual_final_name": ("cup",),
    "verify": ("cup", quietly),
    "wait_for_checks": ([SubmissionReport(id=1, tournament="cup", name="ace", state="waiting")],),
    "withdraw": ("cup", "ace"),
    "withhold_marks": ("cup",),
    "work": (1,),
}
OUTSIDERS = tuple(f"{role} of law" for role in UserRole)
# Bob is a student, `helper` is an assistant, and the boss organises both courses.
CALLERS = (None, *OUTSIDERS, "bob", "ada", "helper", "boss")
LET_IN = {
    Role.ANYONE: CALLERS,
    Role.SIGNED_IN: CALLERS[1:],
    Role.USER: ("bob", "ada", "helper", "boss"),
    Role.READER: ("ada", "helper", "boss"),
    Role.OWNER: ("ada", "boss"),
    Role.STAFF: ("helper", "boss"),
    Role.ORGANISER: ("boss",),
    Role.ORGANISER_OF_ALL: ("boss",),
    Role.LOCAL: (),
}
# Those who are let in, and then told that what they ask for does not exist.
FIND_NOTHING = {
    "confirm_login": CALLERS,
    "my_mark": ("helper", "boss"),
    "revoke_credential": CALLERS,
}


def expected_refusal(name, who):
    operation = TABLE[name]
    is_for_any_organiser = operation.who is Role.ORGANISER and not operation.has_course
    if who in LET_IN[operation.who] or (is_for_any_organiser and who == "organiser of law"):
        return NotFound if who in FIND_NOTHING.get(name, ()) else None
    return Forbidden if who else Unauthenticated


@pytest.fixture
def attempt(site, local, home, clock, monkeypatch, tmp_path):
    """Calls an operation on the same arena each time. Gives its outcome, and the rows after it."""
    monkeypatch.chdir(tmp_path)
    for module in ("app", "upload"):
        monkeypatch.setattr(f"referee.web.{module}.time", clock)
    local.edit_tournament(
        "cup", TournamentChanges(bots_per_user=2, deadline=LATER.replace(year=2098))
    )
    local.for_token(site.tokens["boss"]).create_course("law")
    for name, role in zip(OUTSIDERS, UserRole, strict=True):
        site.tokens[name] = local.add_user(name, role=role, course="law").token
    site.tokens["helper"] = local.add_user("helper", role=UserRole.ASSISTANT).token
    local.release_marks("cup", RUBRIC, confirm=True)
    local.announce("Welcome.")
    with monkeypatch.context() as patch:
        patch.setattr("referee.contest.sign_in.joining.new_secret", lambda: INVITATION)
        local.invite()
    same_code = local.arena.stock.bundle(local.show_bot("cup", "ace").versions[0].digest, "ace")
    ada = local.for_token(site.tokens["ada"])
    assert ada.submit("cup", Upload("ace"), same_code).state == "unchanged"
    create(local, tournament="other")
    set_aside(local, upload(ada, "ace", "new", tournament="other"))
    create(local, tournament="closed", hidden=True)
    local.close_tournament("closed")
    set_address(local)
    local.invite_worker("lab é?")
    identity = new_identity()
    monkeypatch.setattr("referee.contest.dispatch.invitations.new_identity", lambda: identity)

    with (
        closing(sqlite3.connect(home / "arena.db")) as live,
        closing(sqlite3.connect(":memory:")) as saved,
    ):
        live.backup(saved)

        def attempt(service, name):
            saved.backup(live)
            monkeypatch.setattr(secrets, "token_bytes", Random(0).randbytes)
            monkeypatch.setattr(secrets, "choice", Random(0).choice)
            FILE.write_bytes(b"")
            try:
                outcome = plain(getattr(service, name)(*ARGUMENTS[name]))
            except ArenaError as error:
                outcome = type(error), error.to_json()
            return outcome, FILE.stat().st_size, list(live.iterdump())

        yield attempt


def plain(result):
    if isinstance(result, BaseModel):
        return dict(result) | {"seconds": None}
    if isinstance(result, Iterator):
        return "".join(result)
    return result.to_json(None, True) if hasattr(result, "to_json") else [result]


def refusal_in(attempted):
    outcome, *_ = attempted
    return outcome[0] if isinstance(outcome, tuple) else None


def remote_for(site, who):
    return RemoteService(Login(site.url, site.tokens.get(who, "")), lambda text: None)


def test_each_role_is_let_in_as_declared_and_both_forms_agree(site, local, attempt):
    assert ARGUMENTS.keys() == TABLE.keys()
    locally = [local.for_token(site.tokens.get(who)) for who in CALLERS]
    remotely = [remote_for(site, who) for who in CALLERS]

    for name, operation in TABLE.items():
        outcomes = [attempt(service, name) for service in locally]
        assert [*map(refusal_in, outcomes)] == [expected_refusal(name, who) for who in CALLERS], (
            name
        )
        if operation.route:
            for who, remote, outcome in zip(CALLERS, remotely, outcomes, strict=True):
                assert attempt(remote, name) == outcome, (name, who)
        elif name in vars(RemoteService):
            # It waits for jobs. A local command does them, and a client asks until they are done.
            outcome = attempt(local, name)
            assert (refusal_in(outcome), attempt(remotely[-1], name)) == (None, outcome), name
        else:
            assert refusal_in(attempt(remotely[-1], name)) is Forbidden, name


def test_the_apis_reference_says_what_each_route_does_and_for_whom(site):
    paths = site.visitor().get("/api/v1/openapi.json").json()["paths"]
    described = {each["operationId"]: each for path in paths.values() for each in path.values()}

    assert described.keys() == {name for name, each in TABLE.items() if each.route}
    assert described["reveal_tournament"]["description"] == (
        "Show a hidden tournament's results to everyone.\n\nFor organisers."
    )
