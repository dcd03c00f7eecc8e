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
from referee.common.errors import ArenaError, Forbidden, Unauthenticated
from referee.common.limits import Limits
from referee.contest.core.access import Role
from referee.contest.core.operations import all_operations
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
# Where `backup` writes.
FILE = Path("backup.db")


def quietly(done, total):
    pass


# The arguments to try each with. Ada owns `ace`, and the uploads 1 (entered) and 2 (set aside).
ARGUMENTS = {
    "abandon_form": ("cup", "It broke off.", 99, 1),
    "abandon_upload": (PERMIT, "It broke off."),
    "add_language": ("c",),
    "add_user": ("Zoë", True),
    "allow_upload": ("cup", Upload("new"), 99, 1),
    "backup": (FILE,),
    "change_team": ("red & blue?", ["ada", "bob"]),
    "check_uploads": ("cup",),
    "class_list": ("cup",),
    "close_tournament": ("cup",),
    "create_tournament": (TournamentOptions("new", copy_of="cup", deadline=LATER, seats=3),),
    "decisions": ("cup", "ace"),
    "delete_tournament": ("cup", True),
    "edit_tournament": ("cup", TournamentChanges(limits={"cpus": 0.5}, title="Cup"), True),
    "export": ("cup",),
    "grades": ("cup",),
    "highlights": ("cup", "ace", "spare"),
    "import_roster": (roster_file("name\nŁucja", token_hashes={"Łucja": "0" * 64}),),
    "in_background": (1, lambda: False),
    "integrity": ("cup",),
    "invite_worker": ("lab 2",),
    "list_actions": ("cup", 3),
    "list_games": ("cup", GameFilter("ace", lost=True, limit=2)),
    "list_invitations": (),
    "list_languages": (),
    "list_submissions": ("cup",),
    "list_tournaments": (),
    "list_users": ("cup",),
    "logs": ("cup", "ace@1", 1),
    "me": (),
    "open_tournament": ("cup",),
    "outline": ("cup",),
    "outlines": (),
    "play_all": ("cup", None, quietly),
    "play_matches": ("cup", "ace", quietly),
    "progress": ("cup", "ace"),
    "ratings_kept_fresh": (),
    "receive_form": ("cup", FormUpload("bot.py", GREEDY.encode(), "", ""), 99, 1),
    "receive_upload": (PERMIT, b"no zip", 1),
    "record_rejection": ("cup", Upload("ace"), "There is no bot.py."),
    "reject_upload": (2, True),
    "remove_user": ("bob", True),
    "rename_user": ("bob", "Bo Li"),
    "reopen_tournament": ("closed", LATER, True),
    "replay": ("1-1",),
    "require_within_rate": (99,),
    "retry": ("other",),
    "reveal_tournament": ("closed",),
    "review": ("cup", "ace", 2),
    "revoke_token": ("bob",),
    "revoke_worker": ("lab é?",),
    "reissue_token": ("bob",),
    "roll_back": ("cup", "ace@1"),
    "run": ("cup", 50),
    "set_deadline": ("cup", LATER),
    "set_precision": ("cup", 50, 200),
    "show_bot": ("cup", "ace"),
    "show_submission": (1,),
    "show_tournament": ("cup",),
    "source": ("ace@1",),
    "standings": ("cup",),
    "start_final": ("cup", "exam", 1000, True),
    "status": (),
    "submit": ("cup", Upload("new", note="é"), greedy_copy("new", "new")),
    "verify": ("cup", quietly),
    "wait_for_checks": ([SubmissionReport(id=1, tournament="cup", name="ace", state="waiting")],),
    "withdraw": ("cup", "ace"),
    "work": (1,),
}
CALLERS = (None, "bob", "ada", "boss")
# What each of the callers gets. None is that they are let in.
REFUSALS = {
    Role.ANYONE: [None, None, None, None],
    Role.USER: [Unauthenticated, None, None, None],
    Role.OWNER: [Unauthenticated, Forbidden, None, None],
    Role.ORGANISER: [Unauthenticated, Forbidden, Forbidden, None],
    Role.LOCAL: [Unauthenticated, Forbidden, Forbidden, Forbidden],
}


@pytest.fixture
def attempt(site, local, home, clock, monkeypatch, tmp_path):
    """Calls an operation on the same arena each time. Gives its outcome, and the rows after it."""
    monkeypatch.chdir(tmp_path)
    for module in ("app", "upload"):
        monkeypatch.setattr(f"referee.web.{module}.time", clock)
    local.edit_tournament("cup", TournamentChanges(bots_per_user=2))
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
    remote = RemoteService(Login(site.url, site.tokens.get(who, "")), lambda text: None)
    if who is None:
        del remote._api._client.headers["Authorization"]
    return remote


def test_each_role_is_let_in_as_declared_and_both_forms_agree(site, local, attempt):
    assert ARGUMENTS.keys() == TABLE.keys()
    locally = [local.for_token(site.tokens.get(who)) for who in CALLERS]
    remotely = [remote_for(site, who) for who in CALLERS]

    for name, operation in TABLE.items():
        outcomes = [attempt(service, name) for service in locally]
        assert list(map(refusal_in, outcomes)) == REFUSALS[operation.who], name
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
