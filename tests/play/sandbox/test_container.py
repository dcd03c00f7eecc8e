import json
import secrets
import socket

import pytest

from referee.common.errors import PlatformError
from referee.common.limits import MB, Limits
from referee.play.bundle.bundle import Bundle, File
from referee.play.sandbox import daemon
from referee.play.sandbox.images import ContainerProvider
from tests.support.bots import GREEDY, bot, play


def test_a_bot_touches_nothing_outside_its_sandbox(docker, tmp_path, monkeypatch):
    monkeypatch.setenv("REFEREES_SECRET", "hush")
    (tmp_path / "grades.txt").write_text("A")
    neighbour = Bundle({"bot.py": File(GREEDY.encode()), "strategy.txt": File(b"mine")}, "other")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        nosy = bot(
            "looks_around", port=listener.getsockname()[1], file=str(tmp_path / "grades.txt")
        )
        result = play(docker, [nosy, neighbour], 2, scratch_size=8 * MB, processes=48)
    seen = json.loads(result.bots[0].log)

    assert seen["interfaces"] == ["lo"]
    assert not seen["listener"]
    assert not seen["file"]
    assert "hush" not in seen["environment"].values()
    assert "ARENA_HOME" not in seen["environment"]
    assert seen["own_files"] == ["bot.py", "data.json", "faulty.py"]
    assert seen["writable"] == []
    assert seen["uid"] != 0
    assert 7 * MB < seen["scratch"] <= 8 * MB
    assert 10 < seen["children"] < 48
    assert result.bots[0].fault_counts == {}


def test_the_chosen_runtime_is_asked_for_and_its_absence_is_no_bots_fault(docker, monkeypatch):
    monkeypatch.setenv("ARENA_DOCKER_RUNTIME", "no-such-runtime")

    with pytest.raises(PlatformError, match="no-such-runtime"):
        play(docker, [bot("greedy"), bot("greedy")], 1)


def test_bots_run_on_the_chosen_base_image(docker, monkeypatch):
    """The image of one bot serves as the base, so its file shows in another's sandbox."""
    marker = secrets.token_hex()
    base = Bundle({"bot.py": File(GREEDY.encode()), "marker": File(marker.encode())}, "base")
    reader = Bundle({"bot.py": File(f"print(open('marker').read())\n{GREEDY}".encode())}, "reader")
    monkeypatch.setenv("ARENA_BASE_IMAGE", docker.prepare(base, Limits()).image)
    provider = ContainerProvider(print)

    try:
        result = play(provider, [reader, bot("greedy")], 1)
    finally:
        daemon.api().remove_image(provider.runtime().image)

    assert result.bots[0].log == f"{marker}\n"
