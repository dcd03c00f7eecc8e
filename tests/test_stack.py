"""docker-compose.yml for real, on stand-ins for the two base images. Run by `make stack`."""

import json
import os
import re
import secrets
import subprocess
from contextlib import suppress

import pytest

from referee.common.errors import PlatformError
from referee.play.sandbox import daemon
from scripts import stand_in_images
from scripts.scratch_postgres import find_programs, free_port
from tests.support.command import ROOT, wait_until
from tests.support.site import Visitor

pytestmark = pytest.mark.stack


def compose_program():
    for program in (["docker", "compose"], ["docker-compose"]):
        with suppress(FileNotFoundError):
            version = subprocess.run([*program, "version"], capture_output=True, text=True).stdout
            if version.startswith("Docker Compose version"):
                return program
    return pytest.skip("Compose v2 is not installed.")


@pytest.fixture
def compose(docker):
    program, name = compose_program(), f"arena99-test-{secrets.token_hex(4)}"
    images = {f"ARENA_{kind.upper()}_IMAGE": f"{name}:{kind}" for kind in ("python", "postgres")}
    images["ARENA_IMAGE"] = f"{name}:arena"
    env = {
        "ARENA_PORT": str(free_port()),
        "ARENA_WORKER_JOBS": "1",
        "ARENA_BASE_IMAGE": docker.base(),
    }

    def compose(*arguments):
        done = subprocess.run(
            [*program, "--project-name", name, *arguments],
            cwd=ROOT,
            # BuildKit would ask a registry about the base image.
            env=os.environ | images | env | {"DOCKER_BUILDKIT": "0"},
            stdout=subprocess.PIPE,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    compose.url = f"http://127.0.0.1:{env['ARENA_PORT']}"
    try:
        stand_in_images.make_python(images["ARENA_PYTHON_IMAGE"])
        stand_in_images.make_postgres(images["ARENA_POSTGRES_IMAGE"], find_programs())
        yield compose
    finally:
        print(compose("logs", "--tail=30"))
        compose("down", "--volumes")
        for image in reversed(images.values()):
            with suppress(PlatformError), daemon.operation("remove an image") as client:
                client.remove_image(image)


def test_an_author_enters_through_the_stack_and_a_restart_loses_nothing(compose, arena):
    compose("up", "--detach", "--wait", "--scale", "worker=3")
    for id in compose("ps", "--quiet").split():
        found = daemon.api().inspect_container(id)
        service = found["Config"]["Labels"]["com.docker.compose.service"]
        assert ("docker.sock" in json.dumps(found["Mounts"])) == (service == "worker")
        published = (found["HostConfig"]["PortBindings"] or {}).values()
        assert [port["HostIp"] for ports in published for port in ports] == (
            ["127.0.0.1"] if service == "site" else []
        )

    token = compose("exec", "-T", "site", "arena", "users", "add", "ada").strip()
    arena("login", compose.url, "--token", token)
    wait_until(lambda: len(arena.json("status")["workers"]) == 3)
    with Visitor(compose.url) as visitor:
        wheel = re.search(r"pip install (http\S+?)<", visitor.get("/t/main/enter").text)[1]
        assert b"referee/bundled/docs/site.md" in visitor.get(wheel).content
    arena("new", "mybot")
    arena("submit", "mybot")
    wait_until(lambda: not arena.json("status")["matches_waiting"], seconds=120)
    standings, replay = arena.json("standings"), arena("replay", "1-1").stdout
    assert [(bot["games"], bot["faults"]) for bot in standings["bots"]] == [(4000, {})] * 5

    compose("exec", "-T", "site", "arena", "users", "add", "bob")
    compose("exec", "-T", "site", "arena", "new", "/tmp/bobs")
    compose("exec", "-T", "site", "arena", "submit", "/tmp/bobs", "--owner", "bob")
    standings = arena.json("standings")
    assert ("bobs", None, 5000) in [(b["name"], b["owner"], b["games"]) for b in standings["bots"]]
    assert "bob" in compose("exec", "-T", "site", "arena", "standings").split()
    backups = ["exec", "-T", "--workdir=/tmp/arena/backups", "site", "python", "-c"]
    compose(*backups, "open('kept', 'w')")

    compose("restart", "site", "database")
    compose("up", "--detach", "--wait", "--scale", "worker=3")
    wait_until(lambda: len(arena.json("status")["workers"]) == 3)

    compose("down")
    compose("up", "--detach", "--wait")

    assert (arena.json("standings"), arena("replay", "1-1").stdout) == (standings, replay)
    assert compose(*backups, "import os; print(*os.listdir())") == "kept\n"
