"""What the arena keeps on disk is bounded, and can be cleared."""

import io
import json
import os
import resource
import secrets
import shutil
import tarfile

import httpx
import pytest

from referee.common.errors import PlatformError
from referee.common.limits import MB
from referee.play.bundle.bundle import Bundle, File
from referee.play.sandbox import daemon
from referee.play.sandbox.image_removal import PACKAGES_LABEL
from tests.support.bots import GREEDY, write_files
from tests.support.command import wait_until
from tests.support.games import create, enter, play_waiting
from tests.support.proxy import DaemonProxy, replacing
from tests.support.uploads import upload
from tests.support.wheels import add_wheel, cached_wheels, install


def images(**filters):
    return [tag for image in daemon.api().images(filters=filters) for tag in image["RepoTags"]]


def digests_with_images(local):
    return {
        tag.split("-")[2]
        for tag in images(reference=f"arena99-bot:{local.arena.stock.image_group}*")
    }


def entered_digests(local):
    return {entry.digest for entry in local.show_tournament("main").entries}


@pytest.mark.resilience
def test_only_entered_versions_keep_their_images_and_rejected_bots_keep_no_wheels(
    arena, docker, local, index, home, tmp_path
):
    arena.env["ARENA_SANDBOX"] = "docker"
    create(local, tournament="main")
    for name in ("cards", "dice"):
        add_wheel(index, name, f"1.{secrets.randbelow(10**9)}", {f"{name}.py": ""})

    def submit(source, requirements, status=0):
        write_files(tmp_path / "ace", {"bot.py": source, "requirements.txt": requirements})
        arena("submit", "ace", "--no-play", status=status)
        assert digests_with_images(local) == entered_digests(local)

    submit(f"import cards\n{GREEDY}", "cards")
    (with_wheels,) = images(
        reference=f"arena99-bot:{local.arena.stock.image_group}*", label=PACKAGES_LABEL
    )
    layer = daemon.api().inspect_image(with_wheels)["Config"]["Labels"][PACKAGES_LABEL]
    submit("def (", "cards\ndice", status=1)
    assert (cached_wheels(home), images(reference=layer)) == (["cards"], [layer])
    submit(GREEDY, "")
    assert images(reference=layer) == []

    arena("rollback", "ace")
    enter(local, "rival", tournament="main", remark="rival")
    assert [bot["faults"] for bot in arena.json("run")["bots"]] == [{}, {}]
    arena("withdraw", "ace")
    assert digests_with_images(local) == entered_digests(local)


@pytest.mark.resilience
def test_a_server_drops_the_image_of_a_withdrawn_bot(arena, docker, local):
    create(local, tournament="main")
    upload(local, "ace", tournament="main")
    server = arena.serve()
    wait_until(lambda: entered_digests(local))
    assert digests_with_images(local)

    local.withdraw("main", "ace")

    wait_until(lambda: not digests_with_images(local))
    server.terminate()
    server.wait()


def test_play_leaves_no_image_of_ones_own_bot(arena, docker, tmp_path):
    source = f"{GREEDY}# {secrets.token_hex()}"
    write_files(tmp_path, {"ace.py": source})
    arena("play", "ace.py", "greedy", "--games", 1, "--sandbox", "docker")

    digest = Bundle({"bot.py": File(source.encode())}, "ace").digest
    assert images(reference=f"arena99-bot:*{digest}*") == []


@pytest.mark.parametrize("command", ["play a b --games 1", "submit a", "debug 1-1 a --seat 0"])
def test_a_budget_that_is_too_small_for_a_match_still_lets_it_play(
    arena, local, index, home, tmp_path, command
):
    create(local, "x", "y", tournament="main")
    play_waiting(local, "main")
    for name in "ab":
        add_wheel(index, name, "1.0", {f"{name}.py": ""})
        write_files(
            tmp_path / name, {"bot.py": f"import {name}\n{GREEDY}", "requirements.txt": name}
        )
    install(["b"])

    said = arena(*command.split(), ARENA_CACHE_BUDGET="0").stderr

    assert "Trying again" not in said
    assert cached_wheels(home) == (["a"] if "debug" in command else [])


def test_clean_clears_the_cache_and_the_images(arena, docker, index, home, tmp_path):
    """Other tests need the real images, so the proxy turns the arena's label into another."""
    add_wheel(index, "cards", "1.0", {"cards.bin": bytes(3 * MB)})
    write_files(tmp_path / "ace", {"bot.py": GREEDY, "requirements.txt": "cards"})
    write_files(home, {"cache/packages-old/site/cards.bin": bytes(2 * MB)})
    arena("play", "ace", "greedy", "--games", 1)
    with tarfile.open(fileobj=(empty := io.BytesIO()), mode="w"):
        pass
    daemon.api().import_image_from_data(empty.getvalue(), "arena98", changes=["LABEL arena98=x"])

    with DaemonProxy(requests=replacing(b"%22arena99%22", b"%22arena98%22")) as proxy:
        said = arena("clean", DOCKER_HOST=proxy.url).stdout

    assert said == "Cleared 5 MB from the cache.\nRemoved 1 image.\n"
    assert images(reference="arena98") == []
    assert not any(path.is_dir() or path.stat().st_size for path in (home / "cache").iterdir())
    assert "no image was removed" in arena("clean", DOCKER_HOST="unix:///none").stdout


@pytest.mark.resilience
def test_an_upload_that_the_disk_has_no_room_for_gives_its_space_back(arena, local, home):
    create(local, tournament="main")
    token = local.add_user("ada").token
    server = arena.serve("--sandbox", "process")
    files = {"bot.py": File(GREEDY.encode()), "weights": File(os.urandom(8 * MB))}
    archive = Bundle(files, "ace").to_zip()
    # Room for the zip, but not for it and the log's own overhead.
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (len(archive) + 1000, -1))

    def send():
        url = f"{server.url}/api/v1/tournaments/main/submissions?name=ace"
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.post(url, content=archive, headers=headers, trust_env=False, timeout=60)

    assert send().status_code == 503
    assert sum(path.stat().st_size for path in home.glob("arena.db*")) < MB
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (-1, -1))
    assert json.loads(send().text)["state"] == "waiting"


def test_an_upload_that_would_fill_the_disk_is_refused_unwritten(local, monkeypatch):
    create(local)
    nearly_full = shutil.disk_usage("/")._replace(free=10 * MB)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)

    with pytest.raises(PlatformError, match=r"too full.*10 MB is free"):
        upload(local, "ace")
