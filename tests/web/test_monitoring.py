import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from referee.contest.store.database import DatabaseFailed
from tests.support.command import ROOT
from tests.support.uploads import upload


def test_metrics_give_the_queue_and_the_requests_and_name_nobody(site, local):
    upload(local.for_token(site.tokens["ada"]), "ace", "new")
    for path in ("/t/cup", "/t/cup", "/t/no-such", "/no/such", "/api/v1/tournaments/cup"):
        site.visitor().get(path)

    text = (
        site.visitor()
        .get("/metrics", headers={"Authorization": f"Bearer {site.tokens['boss']}"})
        .text
    )

    figures = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    expected = {
        ("arena_submissions_waiting",): 1,
        ("arena_matches_failed",): 0,
        ("arena_requests_total", "/t/{tournament}", "200"): 2,
        ("arena_requests_total", "/t/{tournament}", "404"): 1,
        ("arena_requests_total", "/api/v1/tournaments/{tournament}", "200"): 1,
        ("arena_requests_total", "other", "404"): 1,
        ("arena_request_seconds_count", "/t/{tournament}"): 3,
    }
    assert figures.items() >= expected.items()
    assert not any(word in text for word in ("cup", "such", "ada"))


def test_healthz_fails_with_the_database(site, monkeypatch):
    def fail():
        raise DatabaseFailed("The disk is gone.")

    assert site.visitor().get("/healthz").text == "ok"
    monkeypatch.setattr(site.state.service.arena.database, "ping", fail)
    assert site.visitor().get("/healthz").status_code == 503


def test_systemd_takes_the_unit_and_its_command_serves_until_it_is_stopped(arena, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed.")
    text = (ROOT / "deploy/arena.service").read_text()
    unit = tmp_path / "arena.service"
    unit.write_text(text.replace("/opt/arena/bin", str(Path(sys.executable).parent)))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, "arena.service" in checked.stderr) == (0, False), checked.stderr

    settings = ConfigParser(strict=False, interpolation=None)
    settings.read_string(text)
    _, command, *flags = settings["Service"]["ExecStart"].split()
    server = arena.serve(*flags, "--sandbox", "process")
    server.terminate()
    allowed = ["0", *settings["Service"].get("SuccessExitStatus", "").split()]
    assert (command, str(server.wait(30)) in allowed) == ("serve", True)
