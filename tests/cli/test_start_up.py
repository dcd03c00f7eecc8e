"""A command that only reads imports only what it needs."""

import re

import pytest

from tests.support.games import create, play_waiting

FOR_PLAYING_OR_SERVING = {
    "alembic", "docker", "fastapi", "google.protobuf", "grpc", "h2", "httpx", "jinja2",
    "referee.play.bundle.pack", "referee.contest.dispatch.dispatcher", "referee.play.match.pool",
    "scipy",
}  # fmt: skip


@pytest.mark.parametrize(
    ("command", "also_unused"),
    [
        ("--help", {"sqlalchemy", "numpy", "psutil"}),
        ("rules", {"numpy", "psutil"}),
        ("standings", set()),
        ("games --bot a", {"numpy"}),
        ("replay 1-1", set()),
        ("replay 1-1 --seat 0", {"numpy"}),
        ("logs a", {"numpy"}),
        ("status", {"numpy"}),
        ("tournament list", {"numpy"}),
    ],
)
def test_it_leaves_the_rest_unimported(arena, local, command, also_unused):
    create(local, "a", "b", tournament="main")
    play_waiting(local, "main")

    said = arena(*command.split(), PYTHONPROFILEIMPORTTIME="1").stderr

    imported = set(re.findall(r"^import time:.*\| +(\S+)$", said, re.MULTILINE))
    assert "typer" in imported
    assert imported & (FOR_PLAYING_OR_SERVING | also_unused) == set()
