"""A bot's packages, from its upload to its matches."""

import pytest

from referee.common.limits import Limits
from referee.play.bundle.pack import pack
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import GREEDY, bot, otter, play, write_files
from tests.support.command import wait_until
from tests.support.games import create
from tests.support.uploads import as_user, finish_check, upload
from tests.support.wheels import add_wheel


def pyproject(*names):
    return {"pyproject.toml": f"[project]\ndependencies = {list(names)}"}


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "arena99 @ file:///x\ntyping_extensions=99.0=pyh_0"},
        pyproject("typing-extensions"),
    ],
    ids=["requirements", "pyproject"],
)
def test_the_listed_version_is_installed_even_where_the_sdk_has_another(
    submit, index, files, tmp_path
):
    add_wheel(
        index,
        "typing_extensions",
        "99.0",
        {"typing_extensions.py": "OURS = 1"},
    )

    report = submit(files | {"bot.py": otter("from typing_extensions import OURS")})

    assert (report.state, report.warnings) == ("accepted", []), report.reason
    assert submit.service.source("otter@1").pins == ["typing-extensions==99.0"]
    as_process = play(
        ProcessProvider(print), [pack(tmp_path / "otter", Limits()), bot("greedy")], 1
    )
    assert as_process.bots[0].faults == []


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (pyproject("cards"), "cannot be met from wheels"),
        ({"pyproject.toml": "[x"}, "not valid TOML"),
    ],
)
def test_a_pyproject_that_cannot_be_met_is_refused_but_a_stored_entry_plays_on(
    local, index, files, cause
):
    create(local, "rival")
    ada = as_user(local, "ada")
    # A stored version has its pins, here none, and may have files with standard modules' names.
    unused = {f"{name}.py": "raise SystemExit" for name in ("logging", "select", "signal", "ssl")}
    finish_check(ada, upload(ada, "ace", **files, **unused))
    new = upload(ada, "ace", "new", **files)

    local.play_all("cup", None, lambda done, total: None)

    assert cause in ada.show_submission(new).reason
    assert [(bot.games, bot.faults) for bot in local.standings("cup").bots] == [(10, {})] * 2


@pytest.mark.parametrize("sandbox", ["process"])
def test_a_dead_index_gets_a_bot_neither_rejected_nor_entered_without_its_packages(
    submit, dead_index, quick_retries
):
    report = submit(pyproject("cards") | {"bot.py": GREEDY})
    assert (report.state, report.set_aside) == ("set_aside", True)
    assert "could not fetch the wheels" in report.reason


@pytest.mark.slow
def test_a_server_checks_an_upload_again_once_the_index_is_back(
    local, index_server, clock, quick_retries
):
    create(local, deadline=clock.after(10))
    ada, sent = as_user(local, "ada"), clock.after(0)
    index_server.add("fox")
    index_server.failure = lambda *_: 403
    id = upload(ada, "ace", **{"requirements.txt": "fox"})

    with local.in_background(None, lambda: False):
        assert "error 403" in wait_until(lambda: ada.show_submission(id).reason)
        index_server.failure = lambda *_: None
        clock.now += 60
        wait_until(lambda: ada.show_submission(id).is_entered)

    (attempt,), (version,) = (
        ada.list_submissions("cup", None, 9).submissions,
        ada.show_bot("cup", "ace").versions,
    )
    assert (attempt.time, attempt.late) == (sent, False)
    assert version.submitted == version.created == sent


def test_play_and_submit_print_the_warnings(arena, tmp_path):
    write_files(tmp_path, {"hw/my/bot.py": GREEDY, "hw/my/Pipfile": "", "hw/report.pdf": ""})
    for command in (["play", "hw", "random", "--games", 1], ["submit", "hw", "--no-play"]):
        said = arena(*command).stderr
        assert "hw is taken from my/" in said
        assert "Passed over: Pipfile" in said
