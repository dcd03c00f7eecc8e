"""Real servers and workers, and a league that lasts for as long as a test needs."""

import re
import secrets
from contextlib import closing, suppress
from functools import cached_property

import psutil

from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.contest.dispatch.hub_notice import own_identity
from referee.contest.store import cluster
from referee.play.bundle.bundle import Bundle, File
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from scripts.scratch_postgres import free_port
from tests.support.bots import GREEDY
from tests.support.command import wait_until
from tests.support.games import create, enter, games_of, play_waiting


class Cluster:
    """An arena at `url`, or on SQLite for None."""

    def __init__(self, command, url):
        self.command = command
        self.service = LocalService(Arena(url, Isolation.NONE))
        self.address = f"127.0.0.1:{free_port()}"
        command.env["ARENA_DATABASE_URL"] = url or ""

    def server(self, *options):
        """It takes workers at `address`, and runs no bots."""
        return self.command.serve("--cluster-address", self.address, "--jobs", 0, *options)

    def invite(self, name="lab"):
        self.command("cluster", "invite", name, "--output", f"{name}.json")
        return self.command.folder / f"{name}.json"

    def start_worker(self, sandbox="process", jobs=1, join=None, **env):
        """With a file to `join` with, it has a home of its own, and no database."""
        options = ["--sandbox", sandbox, "-j", jobs]
        if join:
            home = self.command.folder / f"home-{secrets.token_hex(4)}"
            env |= {"ARENA_HOME": str(home), "ARENA_DATABASE_URL": ""}
            options += ["--join", join]
        return self.command.start("worker", *options, **env)

    def worker(self, *arguments, **options):
        return joined(self.start_worker(*arguments, **options))

    def workers(self):
        return [each.name for each in self.service.status().workers]

    def done(self):
        return self.service.progress("main").matches_done


def joined(worker):
    wait_until(lambda: re.search(r"has \d+ jobs?, for", worker.said()) or worker.poll() is not None)
    assert worker.poll() is None, worker.said()
    return worker


def bots_of(process):
    """The bots that run as plain processes below it."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if child.cmdline()[1:2] == ["-P"] and "arena_sdk._runtime.server" in child.cmdline():
                found.append(child)
    return found


def set_address(service, address="arena.example.org:8786"):
    """As if a server had once taken workers there. Nothing dials it."""
    own_identity(service.arena)
    with service.arena.database.write() as session:
        cluster.find(session).address = address


class League:
    """The tournament `main`. Its bots play as greedy does, but take minutes until `finish`."""

    # What each decision does until then.
    delay = "time.sleep(0.01)"

    def __init__(self, service, folder, bots="abcdef", games=400, games_per_match=1000):
        self._service, self._bots, self._games = service, bots, games
        self._games_per_match = games_per_match
        self._folder = folder
        self._hurry = folder / "hurry"

    def begin(self):
        dawdle = f"os.path.exists({str(self._hurry)!r}) or {self.delay}\n        return "
        source = "import os, time\n" + GREEDY.replace("return ", dawdle)
        self._create(self._service)
        bundle = Bundle({"bot.py": File(source.encode())}, "slow")
        enter(self._service, *self._bots, tournament="main", bundle=bundle)

    def hurry(self):
        self._hurry.touch()

    def finish(self):
        """Let it end, and assert that it has the games and the standings of one machine."""
        self.hurry()
        games, standings = self._on_one_machine
        wait_until(lambda: not self._service.progress("main").waiting, seconds=240)
        assert games_of(self._service, "main") == games
        assert results(self._service) == standings

    def _create(self, service):
        create(service, tournament="main", games=self._games, seed="1")
        with service.arena.database.write() as session:
            find_tournament(session, "main").games_per_match = self._games_per_match

    @cached_property
    def _on_one_machine(self):
        alone = LocalService(Arena(f"sqlite:///{self._folder}/alone.db", Isolation.NONE))
        with closing(alone.arena.database):
            self._create(alone)
            enter(alone, *self._bots, tournament="main")
            play_waiting(alone, "main")
            return games_of(alone, "main"), results(alone)


def results(service):
    return [(b.name, b.games, b.wins, b.elo, b.faults) for b in service.standings("main").bots]
