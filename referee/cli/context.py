"""What a command works on: the arena on this machine, or the server that it is logged in to."""

from __future__ import annotations

import gc
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from arena_sdk import Rules, load_rules
from referee import settings
from referee.cli.output import notify
from referee.errors import NotFound
from referee.limits import Limits
from referee.replay.files import find_replay
from referee.replay.replay import Replay, parse_rules
from referee.service.login import Login, saved_login
from referee.text import name_key

if TYPE_CHECKING:
    from referee.sandbox.base import SandboxProvider
    from referee.sandbox.providers import Isolation
    from referee.service.interface import Service
    from referee.service.local import LocalService
    from referee.workbench.participants import Participant


class Table(NamedTuple):
    rules: Rules
    seats: int
    limits: Limits


def service(sandbox: str | None = None) -> Service:
    """The server, if this machine is logged in to one."""
    login = saved_login()
    return _remote(login) if login else local(isolation_for(sandbox))


def organiser_service(
    sandbox: str | None = None, jobs: int | None = None, obeys_flag: bool = False
) -> Service:
    """The server only after `arena login --organiser`."""
    login = saved_login()
    if not (login and login.organiser):
        return local(isolation_for(sandbox, obeys_flag), jobs)
    if sandbox or jobs:
        notify(f"--jobs and --sandbox are ignored: {login.url} has its own settings.")
    return _remote(login)


def _remote(login: Login) -> Service:
    from referee.service.remote import RemoteService

    return RemoteService(login, notify)


def isolation_for(sandbox: str | None, obeys_flag: bool = False) -> Isolation:
    """Only some commands' own --sandbox flag takes users' bots out of Docker."""
    from referee.sandbox.providers import Isolation

    if obeys_flag and sandbox == "process":
        return Isolation.NONE
    return Isolation.for_kind(sandbox or settings.sandbox() or "docker")


def local(isolation: Isolation, jobs: int | None = None, here: bool = False) -> LocalService:
    """The arena on this machine, whatever the login."""
    # Looking for cycles while the database's libraries load takes a tenth of a short command.
    gc.disable()
    from referee.service.local import LocalService

    gc.freeze()
    gc.enable()
    if login := saved_login():
        notify(f"This works on this machine's arena, and not on {login.url}.")
    return LocalService.open(isolation, notify, jobs, here)


def provider_for(
    participants: Sequence[Participant], sandbox: str | None, obeys_flag: bool = False
) -> SandboxProvider:
    """For unrated games."""
    from referee.sandbox.providers import Providers
    from referee.workbench.participants import default_sandbox

    kind = sandbox or settings.sandbox() or default_sandbox(participants)
    providers = Providers(isolation_for(kind, obeys_flag and bool(sandbox)), notify)
    return providers.choose({participant.name: participant.owner for participant in participants})


def table_of(rules: str | None, tournament: str | None) -> Table:
    """The tournament's, or else the default. `rules` overrides either."""
    if tournament is None:
        return Table(load_rules("classic" if rules is None else rules), 2, Limits())
    report = service().tournament(tournament)
    chosen = load_rules(rules) if rules else parse_rules(report.rules)
    return Table(chosen, report.seats, Limits.from_json(report.limits))


def open_replay(game: str, in_file: str | None, tournament: str | None) -> Replay:
    if os.path.exists(game) or "." in game or "/" in game:
        return find_replay(Path(game), in_file)
    replay = service().replay(game)
    if tournament and name_key(tournament) != name_key(replay.tournament or ""):
        raise NotFound(f"Game {game} is in {replay.tournament}, and not in {tournament}.")
    return replay
